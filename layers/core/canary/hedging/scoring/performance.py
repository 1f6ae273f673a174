"""A run's figures in both cost views, and the yardsticks that show how much could be luck."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple, TypeVar

from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.positions import LEG_WEIGHT
from canary.hedging.model.runs.report import Costs, Curves, Performance, Rank, Views
from canary.hedging.model.runs.run import DayRecord
from canary.hedging.scoring.benchmark import Curve, daily_returns, drawdowns, held, score_curve
from canary.hedging.scoring.costs import Account, benchmark_account, realistic_account
from canary.hedging.scoring.statistics import beta, sharpe_error

MARKET = "SPY"
TIE = 1e-5
"""Returns closer than this are equal: result files may hold rounded prices."""

T = TypeVar("T")


class Accounts(NamedTuple):
    benchmark: Account
    realistic: Account
    held_benchmark: Account
    held_realistic: Account

    def each(self, measure: Callable[[Account], T]) -> dict[str, T]:
        return dict(zip(self._fields, map(measure, self), strict=True))


def accounts_of(records: Sequence[DayRecord], costs: Costs) -> Accounts:
    baseline = held(records)
    return Accounts(
        benchmark_account(records),
        realistic_account(records, costs),
        benchmark_account(baseline),
        realistic_account(baseline, costs),
    )


def scores_of(accounts: Accounts, view: MarketView | None) -> Views[Performance]:
    dates = accounts.benchmark.curve.dates
    market = view.prices(MARKET, dates[0], dates[-1]) if view and dates else None
    closes = dict(zip(market.dates, market.prices, strict=True)) if market else {}
    return Views[Performance](**accounts.each(lambda account: _performance(account, closes)))


def curves_of(accounts: Accounts) -> Curves:
    dates = accounts.benchmark.curve.dates

    def equity(account: Account) -> list[float]:
        # A run that opens on a closed day has one point more than its pair held.
        values = account.curve.equity
        return [1.0] * (len(dates) - len(values)) + values

    def falls(account: Account) -> list[float]:
        return [round(100 * fall, 4) for fall in drawdowns(equity(account))]

    return Curves(
        dates=dates,
        equity=Views[list[float]](**accounts.each(lambda a: [round(v, 6) for v in equity(a)])),
        drawdown_pct=Views[list[float]](**accounts.each(falls)),
    )


def thinned(curves: Curves, points: int) -> Curves:
    """Evenly spaced days, with the last one and the depth of each curve's worst drawdown."""
    count = len(curves.dates)
    if count <= points:
        return curves
    deepest = (falls.index(max(falls)) for _, falls in curves.drawdown_pct)
    kept = sorted({*range(0, count, -(-count // points)), count - 1, *deepest})

    def thin(views: Views[list[float]]) -> Views[list[float]]:
        return Views[list[float]](**{name: [values[at] for at in kept] for name, values in views})

    return Curves(
        dates=[curves.dates[at] for at in kept],
        equity=thin(curves.equity),
        drawdown_pct=thin(curves.drawdown_pct),
        thinned=True,
    )


def rank_of(curve: Curve, view: MarketView | None) -> Rank | None:
    """Pairs count only if both legs are priced on the run's first and last trading day."""
    if view is None or len(curve.dates) < 2:
        return None
    first, last = curve.dates[0], curve.dates[-1]
    series = (view.prices(symbol, first, last) for symbol in view.pool)
    growths = [
        prices[-1] / prices[0]
        for dates, prices, _ in series
        if dates and dates[0] == first and dates[-1] == last
    ]
    if len(growths) < 2:
        return None
    gain = curve.equity[-1] - 1
    pairs = len(growths) * (len(growths) - 1)
    better = _pairs_ahead(growths, (gain + TIE) / LEG_WEIGHT)
    beaten = _pairs_ahead(growths, -(gain - TIE) / LEG_WEIGHT)  # Reversed, such a pair is ahead.
    percentile = 50 * (pairs - better + beaten) / pairs
    return Rank(place=min(better + 1, pairs), pairs=pairs, beaten=beaten, percentile=percentile)


def _pairs_ahead(growths: list[float], lead: float) -> int:
    """The ordered pairs whose left leg grew by more than `lead` beyond their right."""
    ordered = sorted(growths)
    with_themselves = sum(bisect_left(ordered, left - lead) for left in ordered)
    return with_themselves - len(ordered) * (lead < 0)


def chain(accounts: Sequence[Account]) -> Account:
    """One account that trades window after window, and is flat between them."""
    dates, equity, sides = curve = Curve([], [], [])
    capital, trades, turnover, paid = 1.0, 0, 0.0, 0.0
    for account in (account for account in accounts if account.curve.dates):
        if dates and account.curve.dates[0] <= dates[-1]:
            raise ValueError("Overlapping windows cannot be chained.")
        if capital <= 0:
            account = _idle(account)
        if sides:
            sides[-1] = 0
        dates += account.curve.dates
        equity += [capital * value for value in account.curve.equity]
        sides += account.curve.sides
        # Added up, because the curve loses a position opened on a window's last day.
        trades += account.trades
        turnover, paid = turnover + account.turnover, paid + capital * account.paid
        capital = equity[-1]
    return Account(curve, trades, turnover, paid)


def _idle(account: Account) -> Account:
    dates = account.curve.dates
    return Account(Curve(dates, [1.0] * len(dates), [0] * len(dates)))


def _performance(account: Account, market: dict[date, float]) -> Performance:
    score, returns = score_curve(account.curve), daily_returns(account.curve.equity)
    both = [
        (gain, market[day] / market[before] - 1)
        for gain, (before, day) in zip(returns, pairwise(account.curve.dates), strict=False)
        if before in market and day in market
    ]
    return Performance(
        **dict(score) | {"trades": account.trades},
        sharpe_error=None if score.sharpe is None else sharpe_error(returns),
        turnover=account.turnover,
        costs_pct=100 * account.paid,
        beta=beta([ours for ours, _ in both], [theirs for _, theirs in both]),
    )
