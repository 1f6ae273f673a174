from datetime import date
from itertools import groupby, pairwise
from random import Random

import pytest

from canary.hedging.model.runs.run import Action, DayRecord, Pair, Run
from canary.hedging.scoring.luck import _random_trades, draws_of, luck_of
from tests.support.backtests import walks

PRICES = walks(1, date(2025, 1, 2), date(2025, 3, 31))
DAYS = [(day, left, PRICES["DDD"][day]) for day, left in PRICES["CCC"].items()]
AHEAD = [b[1] / a[1] > b[2] / a[2] for a, b in pairwise(DAYS)]


def luck(actions):
    records = [DayRecord(*day, Action(a)) for day, a in zip(DAYS, actions, strict=False)]
    return luck_of(draws_of(Run(pair=Pair("CCC", "DDD"), model="m", records=tuple(records))))


def test_foresight_beats_every_stream_and_its_opposite_none():
    right = luck("LONG_SHORT" if ahead else "SHORT_LONG" for ahead in AHEAD)
    wrong = luck("SHORT_LONG" if ahead else "LONG_SHORT" for ahead in AHEAD)

    assert (right.share_pct, right.streams, right.significant) == (0.1, 999, True)
    assert (wrong.share_pct, wrong.significant) == (100, False)


def test_holding_throughout_is_a_coin_toss():
    shares = sorted(luck([side] * 60).share_pct for side in ("LONG_SHORT", "SHORT_LONG"))

    assert shares == [pytest.approx(50, abs=5), 100]


def test_a_run_that_never_trades_has_no_luck():
    assert luck(["HOLD"] * 60) is None


def test_one_good_day_is_not_significant():
    gaps = [abs(b[1] / a[1] - b[2] / a[2]) for a, b in pairwise(DAYS)]
    best = gaps.index(max(gaps))

    found = luck(["HOLD"] * best + ["LONG_SHORT" if AHEAD[best] else "SHORT_LONG"] + ["CLOSE"] * 60)

    assert (found.share_pct < 5, found.significant) == (True, False)


@pytest.mark.parametrize(("days_in", "days_out", "trades"), [(9, 0, 4), (5, 7, 5), (1, 3, 1)])
def test_every_stream_has_the_runs_time_in_the_market_and_trades(days_in, days_out, trades):
    for seed in range(50):
        sides = [0] * (days_in + days_out)
        for first, last, side in _random_trades(Random(seed), days_in, days_out, trades):
            sides[first:last] = [side] * (last - first)

        assert (len(sides), sides.count(0)) == (days_in + days_out, days_out)
        assert sum(bool(side) for side, _ in groupby(sides)) == trades


def test_a_run_that_was_ruined_on_the_way_beats_no_stream():
    days = zip(DAYS, [100, 400, 50], ["LONG_SHORT", "HOLD", "HOLD"], strict=False)
    records = tuple(DayRecord(day[0], 100, short, Action(action)) for day, short, action in days)

    assert luck_of(draws_of(Run(pair=Pair("A", "B"), model="m", records=records))).share_pct == 100
