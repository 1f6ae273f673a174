"""Screening a large pool finds what testing every pair, one by one, would find."""

import math
from datetime import date

import pytest

from canary.hedging.deciders.factory import make_decider
from canary.hedging.deciders.rules import cointegration, distance
from canary.hedging.deciders.rules.engle_granger import Centred, engle_granger, half_life
from canary.hedging.deciders.rules.screen import engle_granger_of_all
from tests.support.backtests import select, view_of, walks

FIRST, DAY = date(2024, 6, 3), date(2025, 1, 3)
SYMBOLS = [f"S{number:02}" for number in range(14)]


def logs(prices):
    return [Centred.of([math.log(price) for price in by.values()]) for by in prices.values()]


@pytest.mark.parametrize("lags", [0, 1, 4])
def test_all_pairs_at_once_have_the_statistics_of_each_alone(lags):
    series = logs(walks(2, FIRST, DAY, SYMBOLS[:5]))

    rows = engle_granger_of_all([each.gaps for each in series], lags).to_pylist()

    assert len(rows) == 20
    for row in rows:
        alone = engle_granger(series[row["left"]], series[row["right"]], lags)
        assert (row["slope"], row["statistic"]) == pytest.approx(
            (alone.hedge_ratio, alone.statistic), abs=1e-9
        )
        if life := half_life(alone.spread):
            assert row["persistence"] == pytest.approx(0.5 ** (1 / life))


@pytest.mark.parametrize("module", [cointegration, distance])
def test_screening_changes_no_selection(module, monkeypatch):
    prices = walks(3, FIRST, DAY, SYMBOLS)
    prices["FLAT"] = dict.fromkeys(prices["S01"], 4.2)
    prices["TWIN"] = {day: 2 * price for day, price in prices["S05"].items()}
    del prices["S00"][date(2024, 11, 5)]
    decider = make_decider(module.__name__.rpartition(".")[2], {"formation_days": 200})

    screened = select(view_of(prices), decider, DAY)
    monkeypatch.setattr(module, "SHORTLIST", 1000)

    assert screened == select(view_of(prices), decider, DAY)
    assert set(screened.pair) == {"S00", "S01"}


def test_the_best_of_many_unrelated_pairs_is_not_called_significant():
    prices = walks(4, FIRST, DAY, [f"S{number:02}" for number in range(61)])
    del prices["S00"]

    chosen = select(view_of(prices), make_decider("cointegration", {"formation_days": 200}), DAY)

    assert chosen.figures["p_value"] < 0.001 < 0.05 < chosen.figures["adjusted_p_value"]
    assert (chosen.figures["pairs_tested"], chosen.figures["pairs_by_chance"]) == (3540, 177)
    assert "could be chance" in chosen.reason


@pytest.mark.peers
def test_all_pairs_at_once_agree_with_statsmodels():
    from statsmodels.tsa.stattools import coint

    series = [each.gaps for each in logs(walks(5, FIRST, DAY, SYMBOLS))]

    for row in engle_granger_of_all(series, 1).to_pylist():
        theirs, _, _ = coint(series[row["left"]], series[row["right"]], maxlag=1, autolag=None)
        assert row["statistic"] == pytest.approx(theirs, abs=1e-9)
