import statistics

import pytest

from canary.hedging.model.runs.report import Costs
from canary.hedging.model.runs.result_file import parse_result
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.account import positions, score_of, score_records, trade
from canary.hedging.scoring.audit import detail_of
from canary.hedging.scoring.report import SAME_DAY_WARNING
from tests.support.hedging import PAIR, january, record, small_view


def test_the_reconstructed_run_scores_as_published(shared_data):
    path = shared_data / "hedging" / "hedging_NVDA_TSLA_reconstructed.json"
    score = score_records(parse_result(path.name, path.read_bytes()).records)
    figures = score.cumulative_return_pct, score.sharpe, score.max_drawdown_pct
    assert figures == pytest.approx((3.746, 1.084, 3.909), abs=5e-4)


def test_shares_stay_fixed_and_an_action_earns_from_the_next_day():
    records = [record(6, "LONG_SHORT"), record(7, "LONG_SHORT"), record(8), record(10)]
    # Half of (+10% - 0%), of (+20% - 10%), and of (+30% - 20%).
    assert trade(positions(records)).equity == pytest.approx([1, 1.05, 1.05, 1.05])
    assert score_records(records).trades == 1


def test_a_flip_is_sized_on_the_equity_of_its_day_and_flat_days_count():
    records = [
        record(6, "LONG_SHORT", 100, 100),
        record(7, "SHORT_LONG", 120, 100),  # +10%
        record(8, "CLOSE", 168, 100),  # short a leg that gains 40%: 1.1 x 0.8
        record(10, "HOLD", 999, 1),
    ]
    score, returns = score_records(records), [0.1, -0.2, 0]
    assert trade(positions(records)).equity == pytest.approx([1, 1.1, 0.88, 0.88])
    assert (score.cumulative_return_pct, score.max_drawdown_pct) == pytest.approx((-12, 20))
    assert score.sharpe == pytest.approx(
        statistics.mean(returns) / statistics.stdev(returns) * 252**0.5
    )
    assert (score.trades, score.time_in_market_pct) == (2, pytest.approx(200 / 3))


def test_weekends_and_holidays_add_no_return():
    records = [record(7, "LONG_SHORT"), record(8), record(10)]
    closed = [record(9, "HOLD", 120, 220), record(11, "HOLD", 130, 240)]
    assert score_records(sorted(records + closed)) == score_records(records)


def test_an_entry_on_a_holiday_earns_from_the_previous_close():
    records = [record(9, "LONG_SHORT", 100, 100), record(10, "HOLD", 110, 100)]
    assert trade(positions(records)).equity == pytest.approx([1, 1.05])


@pytest.mark.parametrize("records", [[], [record(6, "LONG_SHORT")], [record(d) for d in (6, 7, 8)]])
def test_without_variation_there_is_no_sharpe_ratio(records):
    score = score_records(records)
    assert (score.sharpe, score.cumulative_return_pct, score.max_drawdown_pct) == (None, 0, 0)


def test_a_ruined_run_says_so_and_cannot_trade_on():
    records = [
        record(6, "LONG_SHORT", 100, 100),
        record(7, "SHORT_LONG", 100, 400),
        record(8, "HOLD", 100, 100),
    ]
    score = score_records(records)
    assert (score.cumulative_return_pct, score.sharpe, score.ruined_on) == (-100, None, january(7))


@pytest.mark.parametrize("costs", [None, Costs(fill_delay=0)], ids=["benchmark", "realistic"])
def test_a_position_that_would_recover_stays_at_zero(costs):
    records = [
        record(6, "LONG_SHORT", 100, 100),
        record(7, "HOLD", 100, 450),
        record(8, "HOLD", 140, 100),
    ]

    account = trade(positions(records), costs)

    assert account.equity[1:] == [0, 0]
    assert (account.return_pct, score_of(account).max_drawdown_pct) == (-100, 100)


def warnings_of(*records):
    return " ".join(detail_of(Run(pair=PAIR, model="m", records=records), small_view()).warnings)


def test_prices_rounded_to_cents_raise_no_doubt_but_news_of_the_same_day_does():
    warnings = warnings_of(record(8, "LONG_SHORT", 120.004), record(9, "HOLD", 120, 220))

    assert warnings == SAME_DAY_WARNING


def test_missing_days_and_other_prices_are_named():
    warnings = warnings_of(record(6), record(8, "HOLD", 121), record(9, "CLOSE", 120, 220))
    assert "Trading days are missing: 2025-01-07." in warnings
    assert "on 1 of 3 days, most for AAPL on 2025-01-08: 121 recorded, 120 loaded" in warnings
    assert "while the market was closed: 2025-01-09" in warnings
