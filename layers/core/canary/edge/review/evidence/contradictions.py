"""What a statement prints as nothing, although the rest of it shows that there was something."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from operator import attrgetter

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import Evidence, Fill
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import grouped
from canary.edge.review.evidence.fills import (
    booked_as,
    in_time_order,
    is_cancel,
    is_remainder,
    side_of,
)

UnlistedHoldings = Mapping[date, frozenset[str]]
"""By day, the lines of equity (`stock`, `options`) that have a value and no position."""

_source = attrgetter("query", "model")
_realized = attrgetter("realized_pnl")


def equity_line(asset_class: str | None) -> str | None:
    if asset_class in OPTION_CLASSES:
        return "options"
    return "stock" if asset_class in ("STK", "ETF") else None


def unlisted_holdings(evidence: Evidence) -> UnlistedHoldings:
    listed: dict[date, set[str | None]] = defaultdict(set)
    for position in evidence.open_positions:
        asset_class = position.asset_class
        # Equity may count a warrant or a fund under either line.
        could_be_either = asset_class in (None, "WAR", "IOPT", "FUND")
        listed[position.day] |= (
            {"stock", "options"} if could_be_either else {equity_line(asset_class)}
        )
    equity = {row.day: row for row in sorted(evidence.equity, key=attrgetter("generated"))}
    found = {}
    for day in {each.last for each in evidence.statements if "open_positions" in each.present}:
        valued = day
        while valued not in equity and not is_weekday(valued):
            valued -= DAY
        if row := equity.get(valued):
            shown = {line for line in ("stock", "options") if abs(getattr(row, line) or 0) >= 1}
            if lines := shown - listed[day]:
                found[day] = frozenset(lines)
    return found


def without_false_zeros(evidence: Evidence) -> tuple[Evidence, list[Fill]]:
    """Makes realized P/L unknown where a query prints 0 throughout, and lists the rows it changed.

    Statements of a model portfolio do that. No fill of theirs says whether it opens or closes.
    """
    trusted = set(map(_source, filter(_realized, evidence.trades)))
    doubted = set(map(_source, evidence.trades)) - trusted
    fills = (fill for fill in evidence.trades if doubted and _source(fill) in doubted)
    zeros = grouped((_source(fill), fill) for fill in fills if fill.realized_pnl is not None)
    false = {source for source, fills in zeros.items() if _cannot_all_be_zero(fills)}
    if not false:
        return evidence, []
    trades = [f._replace(realized_pnl=None) if _source(f) in false else f for f in evidence.trades]
    evidence = replace(evidence, trades=trades)
    if not any(map(_realized, trades)):
        events = [
            row._replace(realized_pnl=row.realized_pnl or None) for row in evidence.option_events
        ]
        evidence = replace(evidence, option_events=events)
    return evidence, [fill for source in sorted(false, key=str) for fill in zeros[source]]


def _cannot_all_be_zero(fills: Iterable[Fill]) -> bool:
    opened: dict[tuple[str | None, int], set[Decimal | None]] = defaultdict(set)
    for fill in sorted((fill for fill in fills if fill.day), key=in_time_order):
        if fill.asset_class == "CASH" or is_cancel(fill) or is_remainder(fill):
            continue
        side = side_of(fill)
        prices = opened[fill.conid, -side]
        if fill.model and not fill.open_close:
            return True
        if not ("C" in fill.open_close if fill.open_close else prices):
            opened[fill.conid, side].add(fill.price)
            continue
        # An option that ends in a delivery hands its result on, and a round trip can break even.
        is_option = fill.asset_class in OPTION_CLASSES
        is_delivered = is_option and booked_as(fill) not in (None, "expiration")
        may_break_even = not fill.commission and (len(prices) != 1 or fill.price in prices)
        if not is_delivered and (fill.model or not may_break_even):
            return True
    return False
