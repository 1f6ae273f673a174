"""On random walks the measures of skill seldom find any, and on a planted pair they do."""

import math
import random
from datetime import date
from functools import reduce
from itertools import product

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.hedging.deciders.driver import advance
from canary.hedging.deciders.factory import make_decider
from canary.hedging.model.backtests.experiments import Difference
from canary.hedging.model.backtests.windows import cut_windows
from canary.hedging.model.runs.days import weekdays
from canary.hedging.model.runs.run import Pair, Run
from canary.hedging.scoring.comparison import adjusted, measure
from canary.hedging.scoring.luck import chain_draws, draws_of, luck_of
from tests.support.backtests import select, sweep_of, tally_of, view_of, walks

pytestmark = pytest.mark.soak

FIRST, START, END = date(2023, 6, 1), date(2024, 1, 2), date(2024, 12, 30)
TIED, UNRELATED = Pair("A", "B"), Pair("B", "C")
HALVES, QUARTERS = cut_windows(START, END, 182), cut_windows(START, END, 91)
GRID = [
    {"entry": entry, "exit": leave, "stop": stop}
    for entry, leave, stop in product(
        (0.75, 1, 1.25, 1.5, 2), (0, 0.1, 0.25, 0.4, 0.5), (2.5, 3, 4, 8)
    )
]
RULES = {
    "default": ("cointegration", {}),
    "eager": ("cointegration", {"entry": 1, "exit": 0}),
    "distance": ("distance", {"entry": 0.5}),
    "momentum": ("momentum", {"lookback_days": 10}),
}


def market(seed):
    """A is tied to B, and C is a random walk of its own, as B is."""
    return view_of(walks(seed, FIRST, END, ("A", "B", "C")))


def traded(view, pair, window, name, parameters):
    run, decider = (
        Run(pair=pair, model="m"),
        make_decider(name, parameters | {"formation_days": 180}),
    )
    return advance(view, decider, run, weekdays(window.start, window.end))


def deflated(seed, pair):
    view = market(seed)
    settings = {
        str(number): {w: traded(view, pair, w, "cointegration", setting) for w in HALVES}
        for number, setting in enumerate(GRID)
    }
    best = sweep_of(settings).best  # Without costs, which would make the test too easy.
    return best.deflated_sharpe if best else 0


def luck(seed, pair, windows, rule):
    view = market(seed)
    draws = (draws_of(traded(view, pair, window, *RULES[rule])) for window in windows)
    return luck_of(reduce(chain_draws, draws))


def at_most_5_pct(what, claims):
    """With room for two standard errors of the count itself."""
    print(f"{what}: {sum(claims)} of {len(claims)}")
    assert sum(claims) <= 0.05 * len(claims) + 2 * math.sqrt(0.05 * 0.95 * len(claims))


def test_the_best_of_100_settings_is_seldom_significant_on_random_walks():
    assert len(GRID) == 100
    at_most_5_pct("Deflated", [deflated(seed, UNRELATED) >= 0.95 for seed in range(100)])


def test_the_best_of_100_settings_is_significant_on_a_planted_pair():
    found = sum(deflated(seed, TIED) >= 0.95 for seed in range(10))

    print(f"Deflated, planted: {found} of 10")
    assert found >= 9


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("windows", [QUARTERS[:1], HALVES], ids=["quarter", "year"])
def test_luck_is_seldom_taken_for_skill_on_random_walks(rule, windows):
    found = [luck(seed, UNRELATED, windows, rule) for seed in range(200)]

    print(f"A share of 5% or less: {sum(bool(each and each.share_pct <= 5) for each in found)}")
    at_most_5_pct(f"Luck, {rule}", [bool(each and each.significant) for each in found])


def test_skill_is_not_taken_for_luck_on_a_planted_pair():
    found = sum(luck(seed, TIED, HALVES, "eager").significant for seed in range(20))

    print(f"Luck, planted: {found} of 20")
    assert found >= 19


@pytest.mark.parametrize("formation_days", [90, 365])
def test_the_most_cointegrated_of_many_random_walks_is_seldom_significant(formation_days):
    days = sessions_between(date(2023, 1, 1), START)
    decider = make_decider("cointegration", {"formation_days": formation_days})

    def adjusted_p(seed):
        chance, prices = random.Random(seed), {}
        for number in range(50):
            level = 0.0
            prices[f"S{number}"] = {
                d: math.exp(level := level + chance.gauss(0, 0.02)) for d in days
            }
        return select(view_of(prices), decider, START).figures["adjusted_p_value"]

    at_most_5_pct("Adjusted p", [adjusted_p(seed) <= 0.05 for seed in range(100)])


def called_different(seed, pair, windows, baseline, *others):
    view = market(seed)
    against, *curves = (
        tally_of("x", {w: traded(view, pair, w, *rule) for w in windows})[0].curves
        for rule in (baseline, *others)
    )
    about = {"backtest": "", "canary_version": None, "source_hash": None, "served_models": []}
    differences = [
        Difference(label=str(at), **about, **measure(own, against, "benchmark"))
        for at, own in enumerate(curves)
    ]
    return any(each.significant for each in adjusted(differences))


HOLD = "hold", {}
STAGGERED = cut_windows(START, END, 91, 14)


@pytest.mark.parametrize(
    ("windows", "seeds"),
    [(QUARTERS[:1], 400), (HALVES, 200), (STAGGERED, 100)],
    ids=["quarter", "year", "staggered"],
)
@pytest.mark.parametrize(
    "rules",
    [
        (HOLD, RULES["momentum"]),
        (RULES["default"], RULES["eager"]),
        (RULES["distance"], *RULES.values(), HOLD),
    ],
    ids=["hold-momentum", "two-settings", "five-at-once"],
)
def test_strategies_are_seldom_called_different_on_random_walks(rules, windows, seeds):
    claims = [called_different(seed, UNRELATED, windows, *rules) for seed in range(seeds)]

    at_most_5_pct("Different", claims)


def test_a_planted_difference_is_found():
    found = sum(called_different(seed, TIED, HALVES, HOLD, RULES["eager"]) for seed in range(20))

    print(f"Different, planted: {found} of 20")
    assert found >= 19
