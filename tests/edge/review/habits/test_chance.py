"""How often a habit is called beyond chance: in markets without an edge, and with one planted."""

from datetime import date
from random import Random

import pytest

from canary.common.calendars.nyse import sessions_between
from tests.support.account import built, evidence_of
from tests.support.flex import buy, held, sell, stock
from tests.support.review import letters

EXITS = {
    "takes profits": lambda gain, chance: gain >= 0.05,
    "cuts losses": lambda gain, chance: gain <= -0.05,
    "tosses coins": lambda gain, chance: chance.random() < 0.04,
}


def traded(seed, exits, years=1, planted=0.0):
    """Ten stocks that move with SPY. After an add at a loss, `planted` is a daily drift."""
    chance, days = Random(seed), sessions_between(date(2025 - years, 12, 31), date(2025, 12, 31))
    market, level, rows = [chance.gauss(0.0003, 0.01) for _ in days], 500.0, []
    closes = {
        "SPY": {
            day: round(level := level * (1 + m), 2) for day, m in zip(days, market, strict=True)
        }
    }
    for contract in (stock(f"S{letters(number)}") for number in range(10)):
        price, shares, cost, drifting = 100.0, 0, 0.0, 0
        own = closes[contract["symbol"]] = {days[0]: price}
        for day, move in zip(days[1:], market[1:], strict=True):
            drifting -= 1
            price = own[day] = round(
                price * (1 + move + chance.gauss(planted * (drifting > 0), 0.015)), 2
            )
            if shares and exits(price / cost - 1, chance):
                rows.append(sell(str(day), shares, price, contract))
                shares = 0
            elif chance.random() < (0.02 if shares else 0.1):
                size, drifting = (
                    round(5_000 / price) + 1,
                    21 if shares and price < cost else drifting,
                )
                rows.append(buy(str(day), size, price, contract))
                cost, shares = (cost * shares + price * size) / (shares + size), shares + size
        rows.append(held(shares, contract, markPrice=price))
    evidence = evidence_of(*rows, first=str(days[1]), last="12-31")
    review = built(evidence, closes, since=days[1]).review.figures
    return {row.key: row.beyond_chance for row in review.habits.rows}


def test_a_planted_habit_is_found():
    assert traded(0, EXITS["tosses coins"], years=3, planted=-0.004)["adding_at_loss"] is True


@pytest.mark.soak
def test_a_planted_habit_is_found_in_nine_accounts_of_ten():
    found = [traded(seed, EXITS["tosses coins"], 3, -0.004)["adding_at_loss"] for seed in range(80)]

    print(f"found in {found.count(True)} of {len(found)}")
    assert found.count(True) >= 0.9 * len(found)


@pytest.mark.soak
@pytest.mark.parametrize("trader", EXITS)
def test_without_an_edge_some_row_is_flagged_in_at_most_one_year_of_twenty(trader):
    years = [list(traded(seed, EXITS[trader]).values()) for seed in range(400)]

    flagged = sum(True in each for each in years)
    print(f"{trader}: flagged in {flagged} of {len(years)}")
    assert all(False in each for each in years)
    assert flagged <= 0.05 * len(years)
