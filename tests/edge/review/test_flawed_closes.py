"""Eventful accounts with spoiled closes: every score is the true one, or withheld with a reason."""

from datetime import date, timedelta

import pytest

from canary.edge.review.account.stocks import realized_stocks
from canary.edge.review.decisions.changes import changes_in
from canary.edge.review.ledger.post import post
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.review.valuation.to_end import ToEnd
from canary.edge.statements.files import read_file
from canary.prices.model.closes import CloseSeries, OutsideCloses
from canary.sample.chance import Chance
from tests.generators.eventful import EventfulAccount
from tests.generators.flawed_closes import flawed
from tests.support import oracle

ABOUT_CLOSES = {"price_gap", "price_mismatch", "price_shifted", "suspected_split"}
SEEDS = [1, 2, 3, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(4, 1001))]


def near(amount):
    return None if amount is None else pytest.approx(float(amount), abs=1e-6)


def as_floats(*amounts):
    return [None if amount is None else float(amount) for amount in amounts]


def has_slipped_without_a_trace(account, stock, closes, sound):
    """A series moved by a row that, by chance, still has the right close for every trade.

    Nothing could tell it from a sound one. It takes a stock traded once, on a flat day.
    """
    days = {fill.time.date() for fill in account.ledger.fills if fill.contract == stock}
    has_slipped = closes.keys() <= sound.keys() and not closes.items() <= sound.items()
    return has_slipped and all(closes.get(day) == sound.get(day) for day in days)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_score_is_the_true_one_or_withheld_with_a_reason(seed):
    chance = Chance(seed, "flaws")
    first = date(2024, 1, 1) + timedelta(days=chance.between(0, 600))
    account = EventfulAccount(seed, first, first + timedelta(days=210))
    statement = account.statement()
    if chance.fraction() < 0.5:  # without the broker's daily closes, every score needs outside ones
        statement = statement.replace(b"PriorPeriodPosition", b"Unread")
    sound = account.closes(split_adjusted=chance.fraction() < 0.5)
    spoiled = {stock: flawed(sound[stock.symbol], chance) for stock in account.stocks}
    for stock, closes in spoiled.items():
        if has_slipped_without_a_trace(account, stock, closes, sound[stock.symbol]):
            spoiled[stock] = sound[stock.symbol]
    outside = OutsideCloses(
        by_conid={
            str(stock.conid): [CloseSeries(source="file", split_adjusted=False, closes=closes)]
            for stock, closes in spoiled.items()
        }
    )
    [evidence] = read_file("generated", lambda: [statement]).accounts.values()
    book = PriceBook(post(evidence, None), outside)
    ledger, year = book.ledger, book.ledger.year

    scored, _ = changes_in(book, year, ToEnd(book, year))

    stocks = [(change, scores) for change, scores in scored if change.asset_class == "STK"]
    truth = oracle.stock_changes(account)
    assert [(c.symbol, c.action, c.direction, c.delta_quantity) for c, _ in stocks] == [
        (true.symbol, true.action, true.direction, true.delta) for true in truth
    ]
    is_sound = {stock.symbol: closes is sound[stock.symbol] for stock, closes in spoiled.items()}
    is_sound["LINDEN"] = False  # two contracts, each with a flaw of its own
    for (change, scores), true in zip(stocks, truth, strict=True):
        assert float(change.direct_costs_base) == near(true.costs), true
        for score, reason, impact, overlapping in zip(
            scores, true.reasons, true.impacts, true.overlapping, strict=True
        ):
            found = as_floats(score.decision_impact_base, score.overlapping_impact_base)
            if score.reason in ABOUT_CLOSES and not is_sound[change.symbol]:
                assert found == [None, None], true
                continue
            assert (score.reason, found[0]) == (reason, near(impact)), true
            assert found[1] in (near(overlapping), None), true
    assert float(realized_stocks(ledger, year).known_pnl_base) == near(
        oracle.realized(account, "STK")
    )
