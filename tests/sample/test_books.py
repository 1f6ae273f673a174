"""The sample broker's books add up, so that a review of them has a true answer."""

from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import pairwise

import pytest

from canary.sample.books import Lots
from canary.sample.contracts import EURO, MAPLE
from tests.generators import events
from tests.generators.account import SampleAccount, between
from tests.generators.eventful import EventfulAccount


@pytest.fixture(scope="module", params=[1, 2, 3])
def account(request):
    return SampleAccount(request.param, first=date(2024, 6, 1))


def lots_after(*moves):
    lots = Lots()
    return lots, [lots.move(Decimal(quantity), Decimal(paid)) for quantity, paid in moves]


def test_a_sale_closes_the_oldest_lot_first():
    lots, realized = lots_after((10, 100), (10, 200), (-15, -450))

    # $450 for ten shares that cost $10 and five that cost $20.
    assert realized == [0, 0, 250]
    assert (lots.quantity, lots.cost) == (5, 100)


def test_a_reversal_realizes_only_the_part_that_closes():
    lots, realized = lots_after((-10, -300), (25, 500))

    assert realized == [0, 100]
    assert (lots.quantity, lots.cost) == (15, 300)


def test_a_split_multiplies_the_shares_and_keeps_their_cost():
    lots, _ = lots_after((10, 1000))

    lots.split(2)

    assert lots.move(Decimal(-5), Decimal(-300)) == 50
    assert (lots.quantity, lots.cost) == (15, 750)


def test_positions_follow_from_fills_transfers_and_splits(account):
    for before, end in pairwise(account.ledger.days):
        day = between(account.ledger, end.day, end.day)
        held = Counter({position.contract: position.quantity for position in before.positions})
        for fill in day.fills:
            held[fill.contract] += fill.quantity
        for delivery in day.transfers + day.splits:
            held[delivery.stock] += delivery.quantity

        expected = {c: quantity for c, quantity in held.items() if quantity and c != EURO}
        assert {position.contract: position.quantity for position in end.positions} == expected


def test_equity_grows_by_realized_and_unrealized_results_and_by_what_came_in(account):
    ledger, opening, closing = account.ledger, account.ledger.days[0], account.ledger.days[-1]
    made = Counter(USD=sum(p.amount for p in ledger.payments))
    made["USD"] += sum(transfer.value for transfer in ledger.transfers)
    for fill in ledger.fills:
        made[fill.contract.currency] += fill.realized
        if fill.contract == EURO:
            made["EUR"] += fill.quantity
            made["USD"] += fill.proceeds + fill.commission
    for position in closing.positions:
        made[position.contract.currency] += position.value - position.cost

    gain = made["USD"] + made["EUR"] * account.quotes.rate("EUR", closing.day)
    assert closing.equity - opening.equity == gain


@pytest.mark.parametrize("single_currency", [True, False])
def test_an_eventful_account_has_every_event_and_its_totals_add_up(single_currency):
    account = EventfulAccount(single_currency=single_currency)
    ledger = account.ledger

    nav = events.change_in_nav(ledger, events.mark_to_market(ledger, account.quotes))

    assert Counter(leg.event.kind for leg in ledger.legs) == {"SO": 1, "TC": 3, "RS": 2}
    assert {"FracShare", "BookTrade", "TradeCancel"} <= {fill.kind for fill in ledger.fills}
    assert nav["grantActivity"] > 0
    assert set(ledger.days[-1].balances) == ({"USD"} if single_currency else {"USD", "EUR", "GBP"})
    # Currency translation is the remainder, so with one currency the other lines explain all.
    assert (nav["fxTranslation"] == 0) == (nav["transactionTax"] == 0) == single_currency


def test_an_assigned_put_hands_its_premium_to_the_stock():
    fills = SampleAccount().ledger.fills
    put, stock = [fill for fill in fills if fill.note == "A"][:2]
    sale = next(fill for fill in fills if fill.contract == put.contract)

    assert put.realized == 0
    assert stock.price == put.contract.strike
    assert stock.basis == stock.quantity * stock.price - sale.proceeds - sale.commission


def test_the_long_term_holding_is_held_through_every_split(account):
    assert [(split.stock, split.day) for split in account.ledger.splits] == [
        (MAPLE, split.day) for split in account.splits
    ]
    assert len(account.splits) == 2


def test_a_longer_life_extends_the_same_history():
    short, long = SampleAccount(last=date(2025, 8, 15)), SampleAccount(last=date(2026, 3, 1))

    assert long.statement(last=date(2025, 8, 15)) == short.statement()
    assert long.closes_csv(through=date(2025, 8, 15)) == short.closes_csv()
