"""The history on which a pair is selected, and the refusal when there is too little of it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import BadInput
from canary.hedging.deciders.base import today
from canary.hedging.model.backtests.backtest import DEFAULT_FORMATION_DAYS, MIN_FORMATION_DAYS
from canary.hedging.model.market.view import History, MarketView
from canary.hedging.model.runs.run import Pair

_COVERAGE = 0.9
"""The share of the formation's sessions on which a symbol needs a price."""
_GRACE = 4
"""Sessions by which its first price may come late."""
_MAX_NAMED = 8
SHORTLIST = 60
"""Pairs that are tested one by one. A pool that has more is screened first."""


def formation(view: MarketView, pair: Pair, days: int) -> History:
    """Both legs over that many calendar days, up to and including the view's own."""
    return view.history(pair, today(view) - timedelta(days))


def side_by_side(view: MarketView, days: int) -> dict[str, Sequence[float]]:
    """Each symbol's formation on the same dates. A missing price is the one before it."""
    series = {name: view.prices(name, today(view) - timedelta(days)) for name in sorted(view.pool)}
    dates = sorted(set().union(*(each.dates for each in series.values())))
    return {
        symbol: prices
        if len(own) == len(dates)
        else [prices[max(bisect_right(own, day) - 1, 0)] for day in dates]
        for symbol, (own, prices, _) in series.items()
    }


def prices_begin(view: MarketView, symbols: Iterable[str]) -> date | None:
    """The day by which two of the symbols have begun. No window can have history before it."""
    begins = sorted(dates[0] for symbol in symbols if (dates := view.prices(symbol).dates))
    return max(begins[:2], default=None)


def fitted_days(view: MarketView, symbols: Sequence[str]) -> int:
    """The formation when none is asked for: the usual one, or less if the prices are younger."""
    day, days = today(view), DEFAULT_FORMATION_DAYS
    begin = prices_begin(view, symbols) or day
    if begin <= sessions_between(day - timedelta(days), day)[_GRACE]:
        return days
    return max((day - begin).days, MIN_FORMATION_DAYS)


def short_formation(view: MarketView, symbols: Sequence[str], days: int) -> list[str]:
    """A warning, if the prices allowed no more than these days."""
    if not fitted_days(view, symbols) == days < DEFAULT_FORMATION_DAYS:
        return []
    return [
        f"The formation is {days} days and not the usual {DEFAULT_FORMATION_DAYS}, because the "
        f"prices begin on {prices_begin(view, symbols)}. Start later, or load "
        "earlier prices."
    ]


def with_history(view: MarketView, symbols: Sequence[str], days: int) -> list[str]:
    """The symbols that may be selected on the view's day. It takes two, or this is refused."""
    sessions = sessions_between(today(view) - timedelta(days), today(view))
    eligible = [symbol for symbol in symbols if not _lack(view, symbol, sessions)]
    if len(eligible) < 2:
        require_history(view, symbols, days)
    return eligible


def require_history(view: MarketView, symbols: Iterable[str], days: int) -> None:
    day = today(view)
    sessions = sessions_between(day - timedelta(days), day)
    lacking: dict[str, list[str]] = {}
    for symbol in symbols:
        if lack := _lack(view, symbol, sessions):
            lacking.setdefault(lack, []).append(symbol)
    if lacks := [f"those of {', '.join(names)} {lack}" for lack, names in lacking.items()]:
        more = f"; and {len(lacks) - _MAX_NAMED} more" if len(lacks) > _MAX_NAMED else ""
        shorten = "shorten --formation-days, " if days > MIN_FORMATION_DAYS else ""
        raise BadInput(
            f"Too little history to select a pair on {day}: a formation of {days} days needs "
            f"prices from {sessions[0]}, but {'; '.join(lacks[:_MAX_NAMED])}{more}. Start later, "
            f"{shorten}or load more prices.",
            code="too_little_history",
        )


def _lack(view: MarketView, symbol: str, sessions: list[date]) -> str | None:
    dates = view.prices(symbol, sessions[0]).dates
    if not dates:
        return "are missing"
    if dates[0] > sessions[_GRACE]:
        return f"start on {dates[0]}"
    if len(dates) < _COVERAGE * len(sessions):
        return f"cover {len(dates)} of {len(sessions)} sessions"
    return None
