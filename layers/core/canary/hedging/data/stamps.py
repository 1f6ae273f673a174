"""The day from which each row of news or filings is visible, from all that it says of its time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, closing_time, new_york
from canary.common.errors import BadInput
from canary.common.files.cells import heading_key
from canary.common.files.dates import DateOrder, read_times
from canary.common.files.table import Column, Table
from canary.hedging.data.columns import DATE, PUBLISHED

_CLOCK = re.compile(r"\s*\d\d?:\d\d")


class Stamp(NamedTuple):
    day: date
    checked: bool
    """Whether it had a time and a zone, to hold against the close."""


def visible_from(moment: datetime) -> date:
    """The first decision date that may see what came out at this moment.

    That is its day in New York, or the next if the session had closed: decisions fill there.
    A time without a zone is read as New York's, which is not too early for one meant as UTC.
    """
    local = moment.astimezone(new_york()) if moment.tzinfo else moment.replace(tzinfo=new_york())
    close = closing_time(local.date())
    return local.date() + DAY if close and local >= close else local.date()


def stamps_of(table: Table, order: DateOrder | None, *, same_day: bool) -> list[Stamp]:
    """`same_day` is the benchmark's rule: an item with only a date is visible on that date."""
    main = table.require(*DATE)
    moments = _moments(_with_clock(main), order)
    others = list(_other_times(table, main, order))
    stamps = []
    for row, moment in enumerate(moments):
        known = [(binding, other) for binding, times in others if (other := times[row])]
        if moment is None and not known:
            raise BadInput(f"{table.where(row)}: the row has no date.")
        first = moment or known[0][1]
        # A `created_at` far from the date is when somebody saved the row.
        counted = (t for binding, t in known if binding or abs(t.date() - first.date()).days <= 1)
        stamps.append(_stamp([first, *counted], same_day))
    return stamps


def _stamp(moments: Sequence[datetime], same_day: bool) -> Stamp:
    """Where columns differ, the latest day stands. Data sets pad a bare date to midnight."""
    timed = [moment for moment in moments if moment.time() != time()]
    checked = any(moment.tzinfo for moment in timed)
    wait = DAY * (not (same_day or checked))
    days = [moment.date() + wait for moment in moments if moment not in timed]
    days += [visible_from(m) if m.tzinfo or same_day else m.date() + DAY for m in timed]
    return Stamp(max(days), checked)


def _other_times(
    table: Table, main: Column, order: DateOrder | None
) -> Iterator[tuple[bool, Sequence[datetime | None]]]:
    """Each with whether it tells when the text came out. A vendor's is as of its last update."""
    is_vendors = heading_key(main.heading) != "date"
    binding = (*PUBLISHED, "filing_date", *(["updated_at"] if is_vendors else []))
    for name in dict.fromkeys((*DATE, *binding)):
        with suppress(BadInput):  # Such as a `day` that holds the weekday.
            if (column := table.find(name)) and column.position != main.position:
                yield name in binding, _moments(column, order)


def _with_clock(days: Column) -> Column:
    """The dates, each joined with the time of day from a column beside it."""
    clocks = days.table.find("time")
    if clocks is None:
        return days
    cells = [
        f"{day} {clock}" if _CLOCK.match(clock) and day.strip() and ":" not in day else day
        for day, clock in zip(days, clocks, strict=True)
    ]
    return days.with_cells(cells)


def _moments(column: Column, order: DateOrder | None) -> Sequence[datetime | None]:
    moments = read_times(column.with_cells(c.removesuffix(" ET") for c in column), order=order)
    # EDGAR's ends in Z even where its digits are New York's time.
    is_edgars = heading_key(column.heading) == "acceptancedatetime"

    def moment_in(cell: str) -> datetime | None:
        moment = moments.get(cell.removesuffix(" ET"))
        in_new_york = moment and not moment.utcoffset() and (is_edgars or cell.endswith(" ET"))
        return moment.replace(tzinfo=new_york()) if moment and in_new_york else moment

    return list(map(moment_in, column))
