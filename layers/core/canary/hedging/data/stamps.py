"""The day from which each row of news or filings is visible, from all that it says of its time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder, read_times
from canary.common.files.table import Column, Table, heading_key
from canary.hedging.data.columns import DATE, PUBLISHED, with_cells
from canary.hedging.model.market.visibility import visible_from

_CLOCK = re.compile(r"\s*\d\d?:\d\d")


class Stamp(NamedTuple):
    day: date
    timed: bool
    """Whether it could be checked against the close."""
    zoned: bool


def stamps_of(table: Table, order: DateOrder | None) -> list[Stamp]:
    """Where columns differ, the latest day stands."""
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
        found = map(_stamp, (first, *counted))
        stamps.append(Stamp(*map(max, zip(*found, strict=True))))
    return stamps


def _stamp(moment: datetime) -> Stamp:
    # Data sets pad a bare date to midnight, in UTC or in no zone.
    if moment.time() == time() and not moment.utcoffset():
        return Stamp(moment.date(), timed=False, zoned=False)
    return Stamp(visible_from(moment), timed=True, zoned=moment.tzinfo is not None)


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
        for day, clock in zip(days.cells, clocks.cells, strict=True)
    ]
    return with_cells(days, cells)


def _moments(column: Column, order: DateOrder | None) -> Sequence[datetime | None]:
    # ET is New York's time, as which a time without a zone is read.
    cells = [cell.removesuffix(" ET") for cell in column.cells]
    moments = read_times(with_cells(column, cells), order=order)
    if heading_key(column.heading) != "acceptancedatetime":
        return moments
    # EDGAR's ends in Z even where its digits are New York's time.
    return [m.replace(tzinfo=None) if m and not m.utcoffset() else m for m in moments]
