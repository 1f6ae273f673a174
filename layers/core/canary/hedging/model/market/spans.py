"""Runs of calendar days: what was fetched, and where data has gaps."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, next_session, previous_session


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


def missed_sessions(days: Sequence[date]) -> list[Days]:
    """The runs of NYSE sessions between these sorted days."""
    runs = (Days(next_session(one), previous_session(two)) for one, two in pairwise(days))
    return [run for run in runs if run.first <= run.last]


def silences(days: Sequence[date], at_least: int) -> list[Days]:
    """The runs of so many days or more between these sorted days."""
    return [
        Days(one + DAY, two - DAY) for one, two in pairwise(days) if (two - one).days > at_least
    ]
