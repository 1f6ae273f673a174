import math
import random
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canary.common.calendars.nyse import DAY, sessions_between
from canary.common.errors import BadInput
from canary.hedging.deciders.driver import advance, open_run
from canary.hedging.deciders.factory import DECIDERS, make_decider
from canary.hedging.model.runs.days import weekdays
from tests.support.backtests import FollowingModel, select, view_of, walks

START, END = date(2025, 1, 2), date(2025, 3, 31)
BUILT_IN = [name for name in DECIDERS if name != "command"]
SESSIONS = sessions_between(START, END)


def decider(name, **parameters):
    return make_decider(
        name, {"formation_days": 120} | parameters, models=lambda *_: ("m", FollowingModel())
    )


def whole_run(prices, name, end=END, **parameters):
    view, chosen = view_of(prices), decider(name, **parameters)
    run = open_run(view, chosen, START, name=name, model=name)
    return advance(view, chosen, run, weekdays(START, end))


def sides_along(name, scores):
    """The actions when the tied pair's z-score takes these values, from the second day on."""
    prices = {symbol: walks()[symbol] for symbol in ("AAA", "BBB")}
    view, chosen = view_of(prices).until(START), decider(name)
    left, right = pair = select(view, chosen, START).pair
    fit = chosen.form(view, pair)
    for day, z in zip(SESSIONS[1:], scores, strict=False):
        other = prices[right][day]
        prices[left][day] = (
            math.exp(z * fit.deviation + fit.intercept + fit.hedge_ratio * math.log(other))
            if name == "cointegration"
            else fit.left * (z * fit.deviation + other / fit.right)
        )
    run = whole_run(prices, name)
    return [record.action for record in run.records if record.date in SESSIONS[1:]][: len(scores)]


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=8)
@given(seed=st.integers(0, 10_000), day=st.sampled_from(SESSIONS[:-1]))
def test_changing_data_after_a_day_changes_no_decision_up_to_it(name, seed, day):
    prices, chance = walks(seed), random.Random(seed)
    changed = {
        symbol: {d: p if d <= day else p * chance.uniform(0.3, 3) for d, p in series.items()}
        for symbol, series in prices.items()
    }
    gone = chance.choice(["AAA", "BBB", "DDD"])
    changed[gone] = {d: p for d, p in changed[gone].items() if d <= day}

    one, other = whole_run(prices, name), whole_run(changed, name)

    def known(run):
        return run.pair, [(r, run.figures.get(r.date)) for r in run.records if r.date <= day]

    assert known(one) == known(other)
    assert known(one)[1][-1][0].date == day


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_fresh_decider_each_day_makes_the_same_run(name):
    prices = walks(6)
    view = view_of(prices)
    run = open_run(view, decider(name), START, name=name, model=name)
    for day in weekdays(START, END):
        run = advance(view, decider(name), run, [day])

    assert run == whole_run(prices, name)
    assert {record.action for record in run.records} != {"HOLD"}


@pytest.mark.parametrize("name", ["cointegration", "distance"])
def test_the_tied_pair_is_selected(name):
    selection = select(view_of(walks()), decider(name), START)

    assert (set(selection.pair), selection.passed) == ({"AAA", "BBB"}, True)


def test_where_no_pair_passes_the_best_is_taken_and_says_so():
    selection = select(view_of(walks()), decider("cointegration", max_half_life=0.01), START)

    assert (set(selection.pair), selection.passed) == ({"AAA", "BBB"}, False)
    assert selection.reason.startswith("No pair passed")


def test_cointegration_enters_exits_and_flips_on_its_z_score():
    assert sides_along("cointegration", [0, -1.9, -2.1, -0.6, -0.4, 2.5, -2.5])[1:] == [
        *("HOLD", "LONG_SHORT", "HOLD", "CLOSE", "SHORT_LONG", "LONG_SHORT")
    ]


def test_after_a_stop_cointegration_waits_for_the_spread_to_come_back():
    assert sides_along("cointegration", [0, 2.5, 4.1, 3.5, 2.2, 1.5, 2.2])[1:] == [
        *("SHORT_LONG", "CLOSE", "HOLD", "HOLD", "HOLD", "SHORT_LONG")
    ]


def test_distance_opens_at_two_deviations_and_closes_on_crossing():
    assert sides_along("distance", [1.9, 2.1, 9, 0.1, -0.1, -2.1]) == [
        *("HOLD", "SHORT_LONG", "HOLD", "HOLD", "CLOSE", "LONG_SHORT")
    ]


def test_momentum_buys_the_strongest_and_turns_when_it_fades():
    days = sessions_between(date(2024, 6, 3), END)
    peak = days.index(START)
    prices = {
        "AAA": dict.fromkeys(days, 100.0),
        "BBB": {day: 300.0 - abs(at - peak) for at, day in enumerate(days)},
        "CCC": {day: 100.0 + abs(at - peak) for at, day in enumerate(days)},
    }
    run = whole_run(prices, "momentum", lookback_days=10)

    assert run.pair == ("BBB", "CCC")
    assert [r.action for r in run.records if r.action != "HOLD"] == ["LONG_SHORT", "SHORT_LONG"]


def test_hold_trades_once_and_a_holiday_is_recorded_without_a_decision():
    run = whole_run(walks(), "hold")

    assert [record.action for record in run.records] == ["LONG_SHORT", *["HOLD"] * 62]
    assert date(2025, 1, 20) in [record.date for record in run.records]
    assert date(2025, 1, 20) not in run.figures


def test_a_symbol_with_too_little_history_is_left_out_and_a_lone_one_is_refused():
    prices = walks()
    prices["CCC"] = {day: p for day, p in prices["CCC"].items() if day >= START - 30 * DAY}

    assert whole_run(prices, "distance").selection["left_out"] == ["CCC"]
    with pytest.raises(BadInput, match="from 2024-09-04, but those of CCC start on 2024-12-03"):
        whole_run({symbol: prices[symbol] for symbol in ("AAA", "CCC")}, "distance")


@pytest.mark.parametrize(
    ("name", "parameters", "told"),
    [
        ("cointegraton", {}, "Did you mean cointegration"),
        ("distance", {"entri": 1}, "Did you mean entry"),
        ("distance", {"entry": "wide"}, "entry should be a valid number, not 'wide'"),
        ("cointegration", {"entry": 5}, "should rise in that order"),
        ("cointegration", {"level": 0.2}, "level should be 0.01, 0.05 or 0.1, not 0.2"),
        ("mine:Decider", {}, "without --stack"),
    ],
)
def test_a_wrong_name_or_parameter_is_refused_with_the_way_out(name, parameters, told):
    with pytest.raises(BadInput, match=told):
        make_decider(name, parameters)
