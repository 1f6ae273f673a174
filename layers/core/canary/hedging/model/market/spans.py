"""Runs of calendar days, such as those that were fetched."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from canary.common.calendars.nyse import DAY


class Days(NamedTuple):
    """Both ends are included."""

    first: date
    last: date


def spanning(days: Iterable[date]) -> Days | None:
    ordered = sorted(days)
    return Days(ordered[0], ordered[-1]) if ordered else None


def joined(spans: Iterable[Days]) -> list[Days]:
    """Oldest first, with those that touch or overlap made one."""
    runs: list[Days] = []
    for span in sorted(spans):
        if runs and span.first <= runs[-1].last + DAY:
            runs[-1] = Days(runs[-1].first, max(runs[-1].last, span.last))
        else:
            runs.append(span)
    return runs


def uncovered(wanted: Days, covered: Iterable[Days]) -> list[Days]:
    gaps, first = [], wanted.first
    for span in joined(covered):
        gaps.append(Days(first, min(span.first - DAY, wanted.last)))
        first = max(first, span.last + DAY)
    return [gap for gap in (*gaps, Days(first, wanted.last)) if gap.first <= gap.last]
