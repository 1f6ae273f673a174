from datetime import date

import pytest

from canary.common.errors import BadInput
from canary.hedging.model.backtests.windows import cut_windows, overlap


def march(first, last, *days):
    windows = cut_windows(date(2025, 3, first), date(2025, 3, last), *days)
    return [(each.start.day, each.end.day, each.short) for each in windows], overlap(windows)


def test_without_a_length_there_is_one_window():
    assert march(3, 28) == ([(3, 28, False)], False)


def test_a_last_shorter_window_is_kept_and_labelled():
    assert march(3, 26, 10) == ([(3, 12, False), (13, 22, False), (23, 26, True)], False)


def test_overlapping_windows_stop_with_the_first_that_reaches_the_end():
    assert march(3, 20, 10, 5) == ([(3, 12, False), (8, 17, False), (13, 20, True)], True)


def test_a_step_longer_than_the_window_leaves_gaps():
    assert march(3, 16, 3, 7) == ([(3, 5, False), (10, 12, False)], False)


def test_a_window_without_a_session_is_left_out():
    assert march(6, 11, 2)[0] == [(6, 7, False), (10, 11, False)]
    with pytest.raises(BadInput, match="exchange opens"):
        march(8, 9)
