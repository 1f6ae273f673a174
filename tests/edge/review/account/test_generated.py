"""The whole account, on generated accounts with several currencies, splits, corporate actions,
transfers, grants, assignments, shorts and a future."""

from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from random import Random

import pytest

from tests.generators.account import between
from tests.generators.eventful import EventfulAccount
from tests.support.account import built, by_symbol, cents, evidence_of, lines_of

DAY = timedelta(days=1)
SEEDS = [31, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(32, 72))]
WINDOWS = ["90d", "365d"]


@pytest.fixture(scope="module", params=SEEDS)
def account(request):
    """Some thirteen months, ending on any day of the week."""
    last = date(2025, 1, 1) + DAY * Random(request.param).randrange(365)
    return EventfulAccount(request.param, first=last - 390 * DAY, last=last)


@pytest.fixture(scope="module")
def evidence(account):
    return evidence_of(
        account.statement(generated=datetime.combine(account.last + 10 * DAY, time()))
    )


@pytest.fixture(scope="module")
def result(account, evidence):
    return built(evidence, account.closes())


@pytest.mark.parametrize("window", WINDOWS)
def test_nothing_is_left_unexplained(account, evidence, window):
    review = built(evidence, account.closes(), window=window).review.figures
    attribution = review.attribution

    assert attribution.unvalued == []
    assert attribution.unexplained_base == cents(0)
    assert sum(lines_of(attribution).values()) == cents(review.account.profit_loss_base)
    assert sum(row.total_base for row in attribution.by_symbol) == cents(attribution.positions_base)


def without_trades(account, opening, closing):
    """By symbol, what trading added: the true books, less a replay of them with no fill."""
    period, quotes = between(account.ledger, opening + DAY, closing), account.quotes
    untouched = Counter({each.contract: each.quantity for each in period.days[0].positions})
    for day in (end.day for end in period.days[1:]):
        for split in account.splits:
            untouched[split.stock] *= split.ratio if split.day == day else 1
        for event in account.reorganizations:
            if event.day == day and event.kind == "RS":
                untouched[event.into] += untouched.pop(event.stock, 0) * event.ratio
        for moved in (*period.transfers, *period.grants):
            untouched[moved.stock] += moved.quantity * (moved.day == day)

    effects = Counter()
    for option in [each for each in untouched if each.underlying and each.expiry <= closing]:
        side, stock = 1 if option.kind == "C" else -1, option.underlying
        shares = untouched.pop(option) * side * 100
        if side * (quotes.close(stock, option.expiry) - option.strike) >= Decimal("0.01"):
            untouched[stock] += shares
            effects[stock] += shares * option.strike
    held = Counter({each.contract: each.quantity for each in period.days[-1].positions})
    for contract in held.keys() | untouched.keys():
        if more := held[contract] - untouched[contract]:
            price = quotes.close(contract, closing) * quotes.rate(contract.currency, closing)
            effects[contract] += more * contract.multiplier * price
    for fill in period.fills:
        is_future = fill.contract.category == "FUT"
        rate = quotes.rate(fill.contract.currency, closing) if is_future else fill.rate
        effects[fill.contract] += (fill.proceeds + fill.commission) * rate
    for tax in period.taxes:
        effects[tax.stock] += tax.amount * tax.rate
    return effects


@pytest.mark.parametrize("window", WINDOWS)
def test_the_effects_equal_a_second_replay_with_no_trades(account, evidence, window):
    result = built(evidence, account.closes(), window=window)
    review = result.review.figures
    period = review.attribution.period_from, review.attribution.period_to
    effects, expected = without_trades(account, *period), Counter()
    rows = result.tables.holdings
    reasons = {row.symbol: row.effect_reason for row in rows if row.effect_reason}
    groups = {row.symbol: row.group for row in rows}
    for contract, effect in effects.items():
        if contract.symbol not in reasons and effect:
            expected[groups[contract.symbol]] += effect

    found = by_symbol(review.against_not_trading)

    assert {s: row.total_base for s, row in found.items() if row.total_base} == {
        symbol: cents(effect) for symbol, effect in expected.items()
    }
    assert review.against_not_trading.known_base == cents(sum(expected.values()))
    # Only what the method says it cannot compare is left out.
    reorganized = {
        contract.symbol
        for event in account.reorganizations
        for contract in (event.stock, event.into)
        if contract and event.kind != "RS" and period[0] < event.day <= period[1]
    }
    opened = between(account.ledger, period[0] + DAY, period[1]).days[0].positions
    unlisted = {each.contract.symbol for each in opened if each.contract.category != "STK"}
    assert {groups[each] for each in reasons} <= {groups.get(e) for e in reorganized | unlisted}


def test_each_symbols_changes_and_movements_add_up_to_its_effect(result):
    review, tables = result.review.figures, result.tables
    opening, sums = review.attribution.period_from, Counter()
    rows = [(c.statement_day, c) for c in tables.changes] + [(m.date, m) for m in tables.movements]
    for day, row in rows:
        if day > opening and row.asset_class != "OPT":
            sums[row.symbol] += row.to_end_base or 0

    # What an option from before would have delivered, had it not been closed, has no row.
    from_before = {row.symbol for row in tables.holdings if row.opening_quantity}
    forgone = {c.underlying for c in tables.changes if c.symbol in from_before}
    valued = [row for row in review.against_not_trading.by_symbol if row.complete]
    valued = [row for row in valued if row.purchases_base is not None]

    assert len(valued) > 5
    for row in valued:
        assert row.purchases_base + row.sales_base + row.deliveries_base == cents(row.shares_base)
        assert sums[row.symbol] == cents(row.shares_base) or row.symbol in forgone, row.symbol


def test_a_dividend_removed_from_the_file_shows_as_not_explained(account, evidence):
    paid = [row for row in evidence.cash_transactions if row.kind == "DIVIDENDS"]
    gone = max(paid, key=lambda row: (row.currency != "USD", row.report_day))
    kept = [row for row in evidence.cash_transactions if row is not gone]

    review = built(replace(evidence, cash_transactions=kept), account.closes()).review.figures

    rate = account.quotes.rate(gone.currency, review.attribution.period_to)
    assert review.attribution.unexplained_base == cents(gone.amount * rate)


def test_the_time_weighted_return_is_the_brokers(result):
    check = result.review.figures.returns.broker_check

    assert check.time_weighted_pct == pytest.approx(
        check.broker_time_weighted_pct, abs=Decimal("1e-6")
    )
