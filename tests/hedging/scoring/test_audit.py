"""A run's own prices, and a live run's own clock."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import BadInput
from canary.hedging.model.runs.run import Action, DayRecord, Run
from canary.hedging.scoring.audit import detail_of, summary_of
from tests.generators.market import memory_view
from tests.support.hedging import PAIR, january, record, small_view

HONEST = Run(pair=PAIR, model="m", records=(record(6, "LONG_SHORT"), record(7), record(8)))


def test_a_run_is_scored_and_ranked_at_the_loaded_prices_with_its_own_figure_beside():
    cheat = HONEST.with_records(record(6, "LONG_SHORT", left=30))

    scored, honest = (detail_of(run, small_view()) for run in (cheat, HONEST))

    assert (scored.cumulative_return_pct, scored.rank.place) == (pytest.approx(5), 1)
    assert (scored.scores, scored.luck) == (honest.scores, honest.luck)
    assert (scored.recorded.cumulative_return_pct, honest.recorded) == (pytest.approx(145), None)


def test_shading_prices_within_their_rounding_earns_nothing():
    days = sessions_between(january(6), january(21))
    view = memory_view({leg: dict.fromkeys(days, 1.0) for leg in PAIR})
    flips = cycle([(0.9951, 1.0049, Action.LONG_SHORT), (1.0049, 0.9951, Action.SHORT_LONG)])
    run = Run(pair=PAIR, model="m", records=tuple(DayRecord(d, *next(flips)) for d in days))

    scored = detail_of(run, view)

    assert (scored.cumulative_return_pct, scored.luck.significant) == (0, False)
    assert scored.recorded.cumulative_return_pct > 9


def test_one_day_past_the_loaded_prices_does_not_bring_the_runs_own_back():
    cheat = HONEST.with_records(record(6, "LONG_SHORT", left=30), record(16, "HOLD", 120, 220))

    scored = detail_of(cheat, small_view())

    assert (scored.cumulative_return_pct, scored.rank, scored.luck) == (
        pytest.approx(5),
        None,
        None,
    )


@pytest.mark.parametrize(("peak", "return_pct", "drawdown_pct"), [(400, -100, 100), (140, 5, 20)])
def test_a_position_is_valued_on_the_days_that_a_file_omits(peak, return_pct, drawdown_pct):
    rights = {january(6): 100, january(7): peak, january(8): 90}
    view = memory_view({PAIR.left: dict.fromkeys(rights, 100), PAIR.right: rights})
    ends = record(6, "LONG_SHORT", 100, 100), record(8, "HOLD", 100, 90)
    gapped = Run(pair=PAIR, model="m", records=ends)

    scored = detail_of(gapped, view)

    full = detail_of(gapped.with_records(record(7, "HOLD", 100, peak)), view)
    assert (scored.scores, scored.rank, scored.luck) == (full.scores, full.rank, full.luck)
    for score in (scored, summary_of(gapped, view).score):
        figures = score.cumulative_return_pct, score.max_drawdown_pct
        assert figures == pytest.approx((return_pct, drawdown_pct))
    assert (scored.recorded.max_drawdown_pct, len(scored.days)) == (0, 2)


def test_prices_from_before_a_split_keep_the_rank():
    records = tuple(each._replace(left_price=4 * each.left_price) for each in HONEST.records)

    assert detail_of(replace(HONEST, records=records), small_view()).rank.place == 1


def test_a_trade_that_no_loaded_price_confirms_has_no_rank_and_cannot_be_repriced():
    blind = HONEST.with_records(record(13, "CLOSE", right=1), record(14))

    assert detail_of(blind, small_view()).rank is None
    with pytest.raises(BadInput, match="no loaded prices for 2025-01-13"):
        detail_of(blind, small_view(), reprice=True)


def test_a_day_is_live_only_if_decided_before_the_next_session_opened():
    run = replace(HONEST.with_records(record(10)), live=True)
    # The exchange opens at 14:30 UTC in winter, and was closed on the 9th.
    decided = {7: (8, 14, 30), 8: (10, 14, 29), 10: (11, 9, 0)}
    times = {january(day): datetime(2025, 1, *at, tzinfo=UTC) for day, at in decided.items()}

    detail = detail_of(replace(run, decided=times), memory_view({}))

    live = detail.live_record
    assert [day.on_time for day in detail.days] == [None, False, True, True]
    assert (live.days_on_time, live.days_late, live.days_untimed) == (2, 1, 1)
    # The equity is 1, 1.05, 1.05 and 1.05, and only the last step followed a live decision.
    assert (live.filled_in.returns, live.on_time.returns) == (2, 1)
    assert live.filled_in.cumulative_return_pct == pytest.approx(5)
    assert live.on_time.cumulative_return_pct == pytest.approx(0)
