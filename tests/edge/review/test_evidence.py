"""What a statement proves, and what it does not."""

import pytest

from canary.common.errors import BadInput
from tests.support.flex import (
    ACME,
    BAUM,
    CONTAINERS,
    Row,
    broker_close,
    buy,
    cash,
    corporate_action,
    equity,
    held,
    instrument,
    rate,
    sell,
    statement,
    stock,
    transfer,
)
from tests.support.review import closes, column, impacts, pick, reasons

SECTION_KEYS = {
    "Trades": "trades",
    "OpenPositions": "open_positions",
    "EquitySummaryInBase": "equity",
    "CashTransactions": "cash_transactions",
    "Transfers": "transfers",
    "CorporateActions": "corporate_actions",
    "OptionEAE": "option_events",
    "SecuritiesInfo": "instruments",
}


def missing(result):
    setup = result.edge["setup"]
    return setup["missing_requirements"] if setup else []


def test_older_spellings_give_the_same_change(example):
    old = {"dateTime": None, "tradeTime": "100000", "ibCommission": None, "ibOrderID": None}
    old |= {"IBCommission": -1, "IBCommissionCurrency": "USD", "orderID": "7"}

    result = example(sell("03-03", 60, 50, **old), sell("03-03", 40, 50, **old).but(quantity=40))

    assert column(result.changes, "delta_quantity direct_costs_base") == [(-100, 2)]
    assert result.change["executed_at"].startswith("2025-03-03T10:00:00")
    assert missing(result) == []


@pytest.mark.parametrize(("ids", "changes"), [(("7", "7"), 1), (("007", "7"), 2), (("0", "0"), 2)])
def test_identifiers_are_text_and_zero_means_none(example, ids, changes):
    result = example([buy("03-03", 10, 50, ibOrderID=order) for order in ids])

    assert len(result.changes) == changes


@pytest.mark.parametrize(
    "named_by", [{"isin": "US0000000001", "symbol": "ACME.OLD"}, {"symbol": "ACME"}]
)
def test_a_close_without_a_conid_finds_its_contract_by_isin_or_symbol(example, named_by):
    close = broker_close("03-04", 52, conid=None, **named_by)

    result = example(buy("03-03", 100, 50, isin="US0000000001"), close)

    assert impacts(result.change)[0] == 200


def test_a_close_without_a_conid_needs_the_contracts_currency(example):
    result = example(buy("03-03", 100, 50), broker_close("03-04", 52, conid=None, currency="CAD"))

    assert reasons(result.change)[0] == "market_data_unavailable"


def test_a_close_that_fits_two_contracts_serves_neither(example):
    twins = [buy("03-03", 100, 50, conid=n, openCloseIndicator="O") for n in ("1", "2")]

    result = example(
        twins, held(100, conid="1"), held(100, conid="2"), broker_close("03-04", 52, conid=None)
    )

    assert [reasons(change)[0] for change in result.changes] == ["market_data_unavailable"] * 2


def test_a_position_without_a_conid_anchors_the_contract_that_it_fits(example):
    result = example(buy("03-03", 100, 50), held(130, conid=None))

    assert pick(result.change, "action position_before") == ("add", 30)


def test_positions_that_fit_no_contract_are_no_snapshot(example):
    nameless = held(100, conid=None).but(symbol=None)

    result = example(buy("03-03", 100, 50), held(0), nameless, closes(50))

    assert reasons(result.change) == ["query_field_missing"] * 3


def test_a_row_dated_after_the_statement_is_kept_with_a_warning(review):
    late = statement(buy("04-02", 100, 50), held(0), last="03-31")

    result = review(late, statement(held(100), first="04-01"))

    assert column(result.changes, "action delta_quantity") == [("open", 100)]
    assert len(result.warnings) == 1


def test_empty_sections_prove_that_nothing_happened(example):
    result = example(statement())

    assert missing(result) == result.edge["coverage"]["missing_sections"] == []
    assert set(result.edge["coverage"]["present_sections"]) >= set(SECTION_KEYS.values())
    assert result.edge["account"]["external_flows_base"] == 0


@pytest.mark.parametrize("container", CONTAINERS.values())
def test_an_absent_section_is_named(example, container):
    result = example(statement(without=[container]))

    assert missing(result) == result.edge["coverage"]["missing_sections"]
    assert missing(result) == [SECTION_KEYS[container]]


def test_empty_equity_counts_as_absent_and_is_named_first(example):
    result = example(statement(worth=None, without=["Trades", "Transfers"]))

    assert missing(result) == ["equity", "trades", "transfers"]


def test_an_attribute_is_missing_only_when_no_row_carries_it(example):
    bare = buy("03-03", 100, 50, tradePrice=None)

    assert missing(example(bare)) == ["trades.tradePrice"]
    assert missing(example(bare, buy("03-04", 100, 50))) == []


def test_a_transfer_of_cash_alone_lacks_no_field(example):
    assert missing(example(transfer("03-05", cashTransfer=500))) == []


@pytest.mark.parametrize(
    ("row", "key"),
    [
        (buy("03-03", 100, 50, levelOfDetail="ORDER"), "trades"),
        (Row("Trade", ACME | {"quantity": 5, "levelOfDetail": "CLOSED_LOT"}), "trades"),
        (held(100, levelOfDetail="LOT"), "open_positions"),
        (cash("03-05", 500, levelOfDetail="SUMMARY"), "cash_transactions"),
        (cash("03-05", 500, levelOfDetail="", accountId="-"), "cash_transactions"),
        (corporate_action("03-05", 100, levelOfDetail="SUMMARY"), "corporate_actions"),
    ],
)
def test_rows_of_another_level_alone_leave_a_section_absent(example, row, key):
    result = example(row)

    assert missing(result) == [f"{key}.levelOfDetail"]
    assert key not in result.edge["coverage"]["present_sections"]


def test_a_blank_level_is_the_right_one_and_other_levels_are_passed_over(example):
    result = example(
        buy("03-03", 100, 50, levelOfDetail="", openCloseIndicator="O"),
        buy("03-03", 100, 50, levelOfDetail="ORDER"),
        held(60, levelOfDetail="LOT"),
        held(100, levelOfDetail=None),
        cash("03-05", 500, levelOfDetail=None),
        cash("03-05", 500, levelOfDetail=None, accountId="-", transactionID=""),
    )

    assert column(result.changes, "position_before position_after") == [(0, 100)]
    assert result.edge["account"]["external_flows_base"] == 500


def test_conversion_rates_are_asked_for_only_when_a_score_lacks_a_rate(example):
    evidence = [buy("03-03", 100, 50, BAUM), closes(50, of=BAUM)]

    assert "conversion_rates" in missing(example(evidence))
    assert missing(example(evidence, rate("03-31", "1.2"))) == []


def test_the_instrument_section_supplies_the_listing(example):
    # In dollars, but in London, which is closed on Easter Monday.
    fund = stock("FUND", listingExchange="LSEETF")
    trade = buy("04-17", 100, 50, fund, listingExchange=None)

    result = example(trade, instrument(fund), closes(50, of=fund))

    assert result.change["scores"][0]["horizon_day"] == "2025-04-22"


@pytest.mark.parametrize(
    ("damaged", "named"),
    [
        (statement(buy("03-04", 1, "NaN")), "tradePrice"),
        (statement(buy("03-04", 1, "Infinity")), "tradePrice"),
        (statement(buy("03-04", 1, 50), cash("03-05", "5oo")), "amount"),
        (statement(buy("03-04", 1, 50, reportDate="2025-02-30")), "reportDate"),
        (b"<!DOCTYPE FlexQueryResponse>" + statement(buy("03-04", 1, 50)), "DOCTYPE"),
        (statement(buy("03-04", 1, 50))[:-30], "example.xml"),
    ],
    ids=["nan", "infinite", "malformed", "no such day", "doctype", "cut short"],
)
def test_a_damaged_statement_is_refused_whole(review, damaged, named):
    result = review(buy("03-03", 100, 50))
    before = result.edge

    with pytest.raises(BadInput, match=named):
        result.add(damaged)

    assert result.add().edge == before


def test_a_malformed_value_that_nothing_reads_is_no_reason_to_refuse(example):
    assert len(example(buy("03-03", 100, 50, accruedInt="lots")).changes) == 1


def test_each_account_has_a_review_of_its_own(review):
    result = review(
        statement(buy("03-03", 100, 50, transactionID="1"), account="U1110001"),
        statement(buy("03-03", 7, 50, transactionID="1"), account="U2220002"),
    )

    assert pick(result.edge, "state reason") == ("action_required", "account_required")
    keys = column(result.edge["accounts"], "key")
    lists = [result.ask("changes", "--account", key)["changes"] for key in keys]
    assert sorted(column(changes, "delta_quantity") for changes in lists) == [[7], [100]]
    assert "1110001" not in str(result.edge)


def test_a_row_belongs_to_the_account_of_its_statement(example):
    result = example(buy("03-03", 100, 50, accountId="U7770007"))

    assert len(result.changes) == 1


def test_an_accounts_key_is_stable_in_one_store_and_differs_in_another(review):
    one, other = review(statement()), review(statement())
    key = one.edge["account_key"]

    assert one.add(statement(last="05-30")).edge["account_key"] == key != other.edge["account_key"]


IN_YEN = [equity("02-28", 1, currency="JPY"), equity("04-30", 1, currency="JPY")]
MOSTLY_TO_FRANCS = [
    rate("03-03", 1, "EUR", "CHF"),
    rate("03-04", 1, "EUR", "CHF"),
    rate("03-05", 1),
]
AT_PAR_IN_POUNDS = [cash("03-05", 5, currency="GBP"), cash("03-05", 5, fxRateToBase="0.8")]


@pytest.mark.parametrize(
    ("stated", "rows", "base"),
    [
        ("SEK", MOSTLY_TO_FRANCS + AT_PAR_IN_POUNDS, "SEK"),
        (None, IN_YEN + MOSTLY_TO_FRANCS + AT_PAR_IN_POUNDS, "JPY"),
        (None, MOSTLY_TO_FRANCS + AT_PAR_IN_POUNDS, "CHF"),
        (None, AT_PAR_IN_POUNDS, "GBP"),
        (None, [*AT_PAR_IN_POUNDS, cash("03-06", 5, currency="EUR")], None),
    ],
)
def test_the_base_currency_comes_from_the_best_evidence_there_is(example, stated, rows, base):
    assert example(rows, base=stated).edge["account"]["base_currency"] == base


def test_equity_in_yen_is_no_result_for_a_statement_in_kronor(example):
    edge = example(IN_YEN, MOSTLY_TO_FRANCS, AT_PAR_IN_POUNDS, base="SEK").edge

    assert pick(edge, "base_currency account") == ("SEK", None)
