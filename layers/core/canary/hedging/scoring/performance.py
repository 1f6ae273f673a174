"""A run's figures in both cost views, and the yardsticks that show how much could be luck."""

from bisect import bisect_left
from collections.abc import Callable
from datetime import date
from itertools import pairwise
from typing import NamedTuple, TypeVar

from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import Costs, Curves, Effects, Performance, Rank, Views
from canary.hedging.model.runs.run import LEG_WEIGHT, Run
from canary.hedging.scoring.account import (
    Account,
    daily_returns,
    drawdowns,
    positions,
    score_of,
    trade,
)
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
    return Curves(
        dates=accounts.benchmark.dates,
        equity=Views[list[float]](**equity),
        drawdown_pct=Views[list[float]](**falls),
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
