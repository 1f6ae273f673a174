"""Traders with no edge, whose exits decide which of their opens are left alone."""

import random
from datetime import date
from decimal import Decimal

import pytest

from canary.common.calendars.nyse import sessions_between
from tests.support.account import built, cents, evidence_of
from tests.support.flex import broker_close, buy, sell, stock
from tests.support.review import letters

DAYS = sessions_between(date(2025, 3, 3), date(2025, 12, 31))


def traded(seed, exits, has_a_price_file=True):
    """A stock for each entry, in a market without drift, and each open's true impact."""
    chance, rows, closes, impacts = random.Random(seed), [], {}, []
    for number in range(60):
        contract, start, price = stock(f"S{letters(number)}"), chance.randrange(150), 100.0
        path = [
            Decimal(f"{(price := price * (1 + chance.gauss(0, 0.015))):.2f}") for _ in range(22)
        ]
        days = DAYS[start : start + 22]
        closes[contract["symbol"]] = dict(zip(days, path, strict=True))
        rows.append(buy(str(days[0]), 100, path[0], contract))
        if out := next((at for at in range(1, 21) if exits(path[at] / path[0] - 1)), None):
            rows.append(sell(str(days[out]), 100, path[out], contract))
        if not has_a_price_file:
            held = closes[contract["symbol"]].items()
            closes[contract["symbol"]] = {days[0]: path[0]} if number % 2 else {}
            rows += [broker_close(str(d), c, contract) for d, c in list(held)[1 : (out or 21) + 1]]
        impacts.append(100 * (path[20] - path[0]))
    closes = {symbol: each for symbol, each in closes.items() if each}
    return built(evidence_of(*rows, last="12-31"), closes).review.figures, sum(impacts)


@pytest.mark.parametrize(
    "exits", [lambda gain: gain >= 0.05, lambda gain: gain <= -0.05], ids=["profits", "losses"]
)
def test_the_leading_figure_is_the_true_total_of_all_the_opens(exits):
    views = [
        (review.horizons[20], true) for review, true in (traded(seed, exits) for seed in range(8))
    ]

    for view, true in views:
        assert f"{true:+,.2f}" in view.headline.split(" over ")[0]
        if view.review_action:
            assert (view.review_action, view.headline_total_base) == ("open", cents(true))
    assert {bool(view.review_action) for view, _ in views} == {True, False}


@pytest.mark.parametrize("seed", range(3))
def test_closes_that_stop_at_the_sale_make_no_headline_of_the_losers(seed):
    review, _ = traded(seed, lambda gain: gain >= 0.05, has_a_price_file=False)

    view = review.horizons[20]
    assert view.headline_total_base is None
    assert "long opens have no close after 20 sessions" in view.headline
