"""Which closes are still wanted, and whether a vendor is worth asking for them today."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import median

from canary.common.calendars.nyse import DAY, is_weekday, previous_session
from canary.common.record import rounded
from canary.prices.model.book import BENCHMARK_LISTINGS, Fetched
from canary.prices.model.closes import NeededCloses
from canary.prices.model.packed import Closes, Packed, pack
from canary.prices.model.venues import calendar_of
from canary.prices.vendors.source import VendorCloses, Wanted

LATE = timedelta(days=10)
"""No holiday or vendor's delay lasts longer, so a series that is short by more stays short."""

_WAITS = (1, 1, 3, 9, 27, 81)
"""Days before asking again, by the number of misses."""
_UNKNOWN = 4
"""A vendor that says it has no such symbol has missed this often."""
_SEAM_DAYS = 5
_SEAM_TOLERANCE = Decimal("0.002")


def due_needs(needs: Sequence[NeededCloses], today: date) -> list[NeededCloses]:
    """One need for each contract and benchmark, over the trading days that have ended."""
    merged: dict[str, NeededCloses] = {}
    for need in needs:
        other = merged.get(need.listing.conid, need)
        merged[need.listing.conid] = need._replace(
            first=min(need.first, other.first), last=max(need.last, other.last)
        )
    wanted = [need for need in merged.values() if need.listing not in BENCHMARK_LISTINGS]
    if merged:
        # Market context starts from the close before the trade.
        first = previous_session(min(need.first for need in needs))
        last = max(need.last for need in needs)
        wanted += [NeededCloses(listing, first, last) for listing in BENCHMARK_LISTINGS]
    trimmed = (_on_trading_days(need, today) for need in wanted)
    return [need for need in trimmed if need.first <= need.last]


def covers(days: Iterable[date], need: NeededCloses, slack: timedelta = timedelta()) -> bool:
    """Whether closes on these days, in order, span the need without a long gap."""
    within = [day for day in days if need.first - LATE <= day <= need.last + LATE]
    return (
        bool(within)
        and within[0] <= need.first + slack
        and within[-1] >= need.last - slack
        and all(two - one <= LATE for one, two in pairwise(within))
    )


def spans(held: Fetched | None, need: NeededCloses, slack: timedelta = timedelta()) -> bool:
    return bool(held and held.asked_on and covers(held.packed.dates, need, slack))


def is_due(held: Fetched | None, need: NeededCloses, today: date) -> bool:
    """Whether asking this vendor again could bring anything that is needed."""
    if held is None or not (held.asked_on and held.first and held.last):
        return True
    if held.symbol != need.listing.symbol and held.misses:
        return True
    if held.packed.days:
        if need.first < held.first:
            return True
        asked_in_good_time = held.last >= need.last and held.asked_on > need.last + LATE
        if held.packed.last >= need.last or (asked_in_good_time and held.misses != 1):
            return False
        if not held.misses and held.last < need.last:
            return True
    return (today - held.asked_on).days >= _WAITS[min(held.misses, len(_WAITS) - 1)]


def after_answer(
    held: Fetched, wanted: Wanted, answer: VendorCloses | None, today: date
) -> Fetched:
    """The answer replaces the series, without losing closes that are still wanted."""
    asked = held._replace(
        symbol=wanted.listing.symbol,
        tried_on=today,
        asked_on=today,
        first=wanted.first,
        last=wanted.last,
        misses=held.misses + 1,
    )
    if answer is None:
        return asked._replace(misses=max(asked.misses, _UNKNOWN))
    packed = pack(answer.closes)
    if not answer.closes or _is_cut_short(packed, held.packed, wanted):
        # One bad reply does not yet prove that the earlier days cannot be had.
        return asked._replace(first=held.first) if held.packed.days and not held.misses else asked
    if held.packed.days and held.vendor_symbol == answer.symbol:
        packed = pack({**_out_of_reach(held.packed, answer.closes, wanted), **answer.closes})
    recent = packed.last >= wanted.last - LATE
    return asked._replace(
        packed=packed,
        adjusted=pack(answer.adjusted),
        vendor_symbol=answer.symbol,
        misses=0 if recent else asked.misses,
    )


def _out_of_reach(held: Packed, new: Closes, wanted: Wanted) -> Closes:
    """Wanted days before the answer's first, as when a plan has only a year, on the new basis.

    They are kept only if the first shared days differ by one factor, which is 1 or a split.
    """
    first = min(new)
    if first <= max(held.first, wanted.first):
        return {}
    old = held.unpack()
    factors = [new[day] / old[day] for day in sorted(new.keys() & old.keys())[:_SEAM_DAYS]]
    if not factors or max(factors) / min(factors) - 1 > _SEAM_TOLERANCE:
        return {}
    factor = median(factors)
    earlier = {day: rounded(old[day] * factor) for day in old if wanted.first <= day < first}
    return {day: close for day, close in earlier.items() if close}


def _is_cut_short(new: Packed, held: Packed, wanted: Wanted) -> bool:
    """A vendor may withdraw a last bar or two, but a reply that lacks a week is a fault."""
    return bool(held.days) and new.last < min(held.last, wanted.last) - timedelta(days=4)


def _on_trading_days(need: NeededCloses, today: date) -> NeededCloses:
    calendar = calendar_of(need.listing)
    trades = calendar.is_session if calendar else is_weekday
    first, last = need.first, min(need.last, today - DAY)
    while not trades(first):
        first += DAY
    while not trades(last):
        last -= DAY
    return need._replace(first=first, last=last)
