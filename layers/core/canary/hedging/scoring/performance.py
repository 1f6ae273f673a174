"""An account's figures in both cost views: whole, either side of a cut-off, or as decided live."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple, TypeVar

from canary.common.calendars.nyse import new_york, next_session
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import (
    Costs,
    Curves,
    CutoffSide,
    Effects,
    LiveRecord,
    Part,
    Performance,
    Rank,
    Split,
    Views,
)
from canary.hedging.model.runs.run import LEG_WEIGHT, Run
from canary.hedging.scoring.account import (
    Account,
    daily_returns,
    drawdowns,
    positions,
    score_of,
    trade,
)
from canary.hedging.scoring.statistics import beta, sharpe_error, sharpe_ratio

MARKET = "SPY"
TIE = 1e-5
"""Returns closer than this are equal: result files may hold rounded prices."""

T = TypeVar("T")
_Lines = Views[list[float]]
_OPENING = time(9, 30)


class Accounts(NamedTuple):
    benchmark: Account
    realistic: Account
    held_benchmark: Account
    held_realistic: Account
    with_costs: Account
    """The realistic view without its delay."""

    def each(self, measure: Callable[[Account], T]) -> dict[str, T]:
        return {view: measure(getattr(self, view)) for view in Views.model_fields}


def accounts_of(run: Run, costs: Costs) -> Accounts:
    days = positions(run.scored)
    held = [(day, left, right, 1) for day, left, right, _ in days]
    at_once = costs.model_copy(update={"fill_delay": 0})
    return Accounts(
        trade(days), trade(days, costs), trade(held), trade(held, costs), trade(days, at_once)
    )


def scores_of(accounts: Accounts, view: MarketView | None) -> Views[Performance]:
    dates = accounts.benchmark.dates
    market = view.prices(MARKET, dates[0], dates[-1]) if view and dates else None
    closes = dict(zip(market.dates, market.prices, strict=True)) if market else {}
    return Views[Performance](**accounts.each(lambda account: _performance(account, closes)))


def effects_of(accounts: Accounts) -> Effects:
    with_costs = accounts.with_costs.return_pct
    return Effects(
        with_costs_pct=with_costs,
        cost_effect_pct=with_costs - accounts.benchmark.return_pct,
        delay_effect_pct=accounts.realistic.return_pct - with_costs,
    )


def curves_of(accounts: Accounts) -> Curves:
    equity = accounts.each(lambda account: [round(value, 6) for value in account.equity])
    falls = accounts.each(lambda account: [round(100 * f, 4) for f in drawdowns(account.equity)])
    dates = accounts.benchmark.dates
    return Curves(dates=dates, equity=_Lines(**equity), drawdown_pct=_Lines(**falls))


def thinned(curves: Curves, points: int) -> Curves:
    """Evenly spaced days, with the last one and the depth of each curve's worst drawdown."""
    count = len(curves.dates)
    if count <= points:
        return curves
    deepest = (falls.index(max(falls)) for _, falls in curves.drawdown_pct)
    kept = sorted({*range(0, count, -(-count // points)), count - 1, *deepest})

    def thin(views: _Lines) -> _Lines:
        return _Lines(**{name: [values[at] for at in kept] for name, values in views})

    dates, falls = [curves.dates[at] for at in kept], thin(curves.drawdown_pct)
    return Curves(dates=dates, equity=thin(curves.equity), drawdown_pct=falls, thinned=True)


def rank_of(account: Account, view: MarketView | None) -> Rank | None:
    """Pairs count only if both legs are priced on the run's first and last trading day."""
    if view is None or len(account.dates) < 2:
        return None
    first, last = account.dates[0], account.dates[-1]
    sound = (symbol for symbol in view.pool if not view.suspect_days(symbol, first, last))
    series = (view.prices(symbol, first, last) for symbol in sound)
    growths = sorted(
        prices[-1] / prices[0]
        for dates, prices, _ in series
        if dates and dates[0] == first and dates[-1] == last
    )
    if len(growths) < 2:
        return None
    lead, pairs = (account.equity[-1] - 1 + TIE) / LEG_WEIGHT, len(growths) * (len(growths) - 1)
    # The pairs whose left leg grew by more than `lead` beyond their right. None is its own pair.
    better = sum(bisect_left(growths, left - lead) - (lead < 0) for left in growths)
    return Rank(place=min(better + 1, pairs), pairs=pairs)


def _performance(account: Account, market: dict[date, float]) -> Performance:
    score, returns = score_of(account), daily_returns(account.equity)
    both = [
        (gain, market[day] / market[before] - 1)
        for gain, (before, day) in zip(returns, pairwise(account.dates), strict=False)
        if before in market and day in market
    ]
    return Performance(
        **dict(score),
        sharpe_error=None if score.sharpe is None else sharpe_error(returns),
        turnover=account.turnover,
        costs_pct=100 * account.paid,
        beta=beta([ours for ours, _ in both], [theirs for _, theirs in both]),
    )


def split_at(accounts: Accounts, cutoff: date) -> Split:
    """The cut-off's own return falls before it."""
    dates = accounts.benchmark.dates
    at = bisect_right(dates, cutoff)

    def side(first: int, stop: int) -> CutoffSide | None:
        # The first day may open at a cost, so the whole curve is measured from 1.
        paths = accounts.each(lambda account: [1.0, *account.equity][first : stop + 1])
        if first == stop or not all(path[0] for path in paths.values()):
            return None
        parts = {view: _part(path, opens=not first) for view, path in paths.items()}
        return CutoffSide(start=dates[first], end=dates[stop - 1], scores=Views[Part](**parts))

    return Split(cutoff=cutoff, before=side(0, at), after=side(at, len(dates)))


def on_time(day: date, decided_at: datetime) -> bool:
    """Whether the day was decided before the next session opened."""
    return decided_at < datetime.combine(next_session(day), _OPENING, new_york())


def live_record(run: Run) -> LiveRecord | None:
    """A day's return belongs to the decision of the day before it."""
    if not (run.live or run.decided):
        return None
    dates, equity, *_ = trade(positions(run.records))
    timely = [day in run.decided and on_time(day, run.decided[day]) for day in dates]
    untimed = sum(day not in run.decided for day in dates)

    def part(wanted: bool) -> Part | None:
        earned = zip(daily_returns(equity), timely, strict=False)
        growths = [1 + gain for gain, was in earned if was is wanted]
        return _part(list(accumulate(growths, mul, initial=1.0))) if growths else None

    return LiveRecord(
        days_on_time=sum(timely),
        days_late=len(dates) - sum(timely) - untimed,
        days_untimed=untimed,
        on_time=part(True),
        filled_in=part(False),
    )


def _part(path: Sequence[float], *, opens: bool = False) -> Part:
    """With `opens`, the path's first step leads into a run's first day, and is no daily return."""
    equity = [value / path[0] for value in path]
    returns = daily_returns(equity[opens:])
    sharpe = sharpe_ratio(returns)
    return Part(
        returns=len(equity) - 1 - opens,
        cumulative_return_pct=100 * (equity[-1] - 1),
        sharpe=sharpe,
        sharpe_error=None if sharpe is None else sharpe_error(returns),
        max_drawdown_pct=100 * max(drawdowns(equity)),
    )
