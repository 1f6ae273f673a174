"""Cutting a range of dates into the windows of a backtest."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise

from canary.common.calendars.nyse import is_session, next_session
from canary.common.errors import BadInput
from canary.common.record import Record


class Window(Record):
    start: date
    end: date
    short: bool = False
    """The range ended before this window did."""


def cut_windows(
    start: date, end: date, window_days: int | None = None, step_days: int | None = None
) -> list[Window]:
    """Windows of calendar days, up to the first that reaches `end`; that one may be short.

    A window in which the exchange never opens is left out.
    """
    days = (end - start).days + 1
    length = window_days or days
    step = step_days or length
    needed = min(-(-max(days - length, 0) // step), (days - 1) // step) + 1
    windows = []
    for number in range(needed):
        first = start + timedelta(number * step)
        last = first + timedelta(length - 1)
        if first_session(first) <= min(last, end):
            windows.append(Window(start=first, end=min(last, end), short=last > end))
    if not windows:
        raise BadInput(f"No window from {start} to {end} holds a day on which the exchange opens.")
    return windows


def first_session(day: date) -> date:
    return day if is_session(day) else next_session(day)


def overlap(windows: Sequence[Window]) -> bool:
    return any(later.start <= earlier.end for earlier, later in pairwise(windows))


def one_after_another(windows: Sequence[Window]) -> list[Window]:
    """The windows, less any that overlap an earlier one of those kept."""
    kept: list[Window] = []
    for window in windows:
        if not kept or window.start > kept[-1].end:
            kept.append(window)
    return kept
