"""On random walks the measures of skill seldom find any, and on a planted pair they do."""

import math
import random
from datetime import date
from itertools import product

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.hedging.deciders import make_decider, play, select, weekdays
from canary.hedging.model.backtests.backtest import StrategyChoice
from canary.hedging.model.backtests.windows import cut_windows
from canary.hedging.model.runs.report import Costs
from canary.hedging.model.runs.run import Pair, Run
from canary.hedging.scoring.comparison import Outcome
from canary.hedging.scoring.luck import draws_of, luck_of
from canary.hedging.scoring.performance import accounts_of
from canary.hedging.scoring.sweep import report_sweep
from tests.support.backtests import view_of, walks

pytestmark = pytest.mark.soak

FIRST, START, END = date(2023, 6, 1), date(2024, 1, 2), date(2024, 12, 30)
TIED, UNRELATED = Pair("A", "B"), Pair("B", "C")
HALVES, QUARTERS = cut_windows(START, END, 182), cut_windows(START, END, 91)
# Costs would make every setting a loser, and the test too easy.
FREE = Costs(cost_bps=0, borrow_pct=0, fill_delay=0)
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
    return play(view, decider, run, weekdays(window.start, window.end)).onto(run)


def deflated(seed, pair):
    view, trials = market(seed), []
    for number, setting in enumerate(GRID):
        runs = {window: traded(view, pair, window, "cointegration", setting) for window in HALVES}
        outcomes = {
            w: Outcome(pair, accounts_of(run.records, FREE), None) for w, run in runs.items()
        }
        trials.append((StrategyChoice(name="c", label=str(number), setting=setting), outcomes))
    best = report_sweep(trials).best
    return best.deflated_sharpe if best else 0


def luck(seed, pair, windows, rule):
    view = market(seed)
    return luck_of(draws_of(traded(view, pair, window, *RULES[rule])) for window in windows)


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

    def adjusted(seed):
        chance, prices = random.Random(seed), {}
        for number in range(50):
            level = 0.0
            prices[f"S{number}"] = {
                d: math.exp(level := level + chance.gauss(0, 0.02)) for d in days
            }
        return select(view_of(prices), decider, START).figures["adjusted_p_value"]

    at_most_5_pct("Adjusted p", [adjusted(seed) <= 0.05 for seed in range(100)])
