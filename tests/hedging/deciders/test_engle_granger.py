import random
from itertools import accumulate

import pytest

from canary.hedging.deciders.rules.engle_granger import (
    Centred,
    critical_value,
    engle_granger,
    half_life,
    p_value,
)


def walk(chance, days=250):
    return list(accumulate(chance.gauss(0, 1) for _ in range(days)))


def fitted(y, x, lags=1):
    return engle_granger(Centred.of(y), Centred.of(x), lags)


def test_a_tied_pair_is_found_with_its_line():
    chance = random.Random(1)
    x = walk(chance)
    test = fitted([3 + 2 * value + chance.gauss(0, 0.1) for value in x], x)

    assert (test.hedge_ratio, test.intercept) == pytest.approx((2, 3), abs=0.05)
    assert test.statistic < critical_value(0.01, len(test.spread))


def test_unrelated_walks_pass_one_time_in_twenty():
    chance = random.Random(2)
    tests = [fitted(walk(chance, 120), walk(chance, 120)) for _ in range(1000)]

    # Dickey and Fuller's own -2.89 would pass about 150.
    assert (
        30 <= sum(test.statistic < critical_value(0.05, len(test.spread)) for test in tests) <= 70
    )


@pytest.mark.parametrize(("statistic", "level"), [(-3.896, 0.01), (-3.336, 0.05), (-3.044, 0.1)])
def test_p_values_agree_with_the_asymptotic_critical_values(statistic, level):
    assert p_value(statistic) == pytest.approx(level, abs=0.001)


def test_constant_and_exactly_related_series_have_no_test():
    x = walk(random.Random(3))

    assert fitted(x, [4.2] * 250) is None
    assert fitted([4.2] * 250, x) is None
    assert fitted([2 * value + 1 for value in x], x) is None


def test_half_life_is_the_time_that_a_gap_takes_to_halve():
    assert half_life([16, 8, 4, 2, 1]) == pytest.approx(1)
    assert half_life([1, 2, 4, 8, 16]) is None


@pytest.mark.peers
@pytest.mark.parametrize("lags", [0, 1, 4])
def test_the_test_agrees_with_statsmodels(lags):
    from statsmodels.tsa.stattools import coint

    for seed in range(30):
        chance = random.Random(seed)
        days = chance.choice([40, 250, 750])
        x, drift = walk(chance, days), walk(chance, days)
        y = [a + seed % 3 * b + chance.gauss(0, 2) for a, b in zip(x, drift, strict=True)]
        statistic, p, critical = coint(y, x, maxlag=lags, autolag=None)
        ours = fitted(y, x, lags)

        assert (ours.statistic, p_value(ours.statistic)) == pytest.approx((statistic, p), abs=1e-8)
        assert [critical_value(at, len(ours.spread)) for at in (0.01, 0.05, 0.1)] == pytest.approx(
            critical
        )
