"""Holdings that move without a trade."""

import pytest

from tests.support.built import built, why, year
from tests.support.flex import (
    ACME,
    BAUM,
    Row,
    buy,
    corporate_action,
    held,
    iso,
    sell,
    stock,
)
from tests.support.review import column, impacts, pick, reasons

CHILD = stock("KIDD")


def grant(day, quantity, description):
    row = {"reportDate": iso(day), "quantity": quantity, "activityDescription": description}
    return Row("StockGrantActivity", ACME | row)


def test_a_spin_off_cuts_its_parents_scores_short(case):
    change = case("spin-off").change

    assert impacts(change) == [-1, None, None]
    assert reasons(change) == [None, "corporate_action", "corporate_action"]
    assert column(change["scores"], "overlapping_impact_base") == [-1, None, None]


@pytest.mark.parametrize("quantity", [100, -100])
@pytest.mark.parametrize(
    ("kind", "description", "is_blocked"),
    [
        ("SO", "OLDNAME(US0000000011) SPINOFF  1 FOR 1 (KIDD, KIDD INC, US0000000037)", True),
        (None, "ACME (US9999999999) Spinoff 1 for 4 (KIDD, KIDD INC, US0000000037)", True),
        ("RI", "ACME(US0000000011) SUBSCRIBABLE RIGHTS ISSUE  1 FOR 1 (KIDD, X, US03)", True),
        ("SO", None, True),
        ("SO", "BAUM(DE0000000022) SPINOFF  1 FOR 1 (KIDD, KIDD INC, US0000000037)", False),
    ],
)
def test_the_parent_is_found_by_isin_or_symbol(quantity, kind, description, is_blocked):
    action = corporate_action("03-06", quantity, CHILD, type=kind, description=description)

    result = built(buy("03-03", quantity, 50, isin="US0000000011"), action, held(5, BAUM))

    assert why(result) == [None, *["corporate_action" if is_blocked else None] * 2]
    assert any("parent" in each for each in year(result).warnings) == (description is None)


def test_the_parent_falls_on_the_day_after_the_stamp_however_late_the_shares_arrive():
    text = "ACME(US0000000011) SPINOFF  1 FOR 1 (KIDD, KIDD INC, US0000000037)"
    action = corporate_action(
        "03-12", 9, CHILD, type="SO", description=text, dateTime="20250307;202500"
    )

    assert why(built(buy("03-03", 9, 50), action))[:2] == [None, "corporate_action"]


def test_a_merger_realizes_a_result(case):
    realized = case("cash-merger").edge["realized_stocks"]

    assert pick(realized, "known_pnl_base pnl_status") == (1669, "complete")


@pytest.mark.parametrize(("pnl", "known"), [(100, 110), (None, None)])
def test_a_merger_counts_for_a_stock_that_was_never_traded(pnl, known):
    merger = corporate_action("03-06", -10, BAUM, type="TC", proceeds=900, fifoPnlRealized=pnl)

    [row] = year(built(merger, held(0, BAUM))).realized_stocks.by_symbol

    assert (row.symbol, row.realized_pnl_base) == ("BAUM", known)


@pytest.mark.parametrize("lacking", ["transactionType", "tradeDate", "reportDate"])
def test_a_remainder_is_known_by_its_stamp_too(lacking):
    sale = sell(
        "03-18 20:25", "0.5", 50, tradeID="", openCloseIndicator="C", reportDate=iso("03-19")
    )
    rows = [corporate_action("03-19", "10.5", type="RS"), buy("03-25", 100, 50)]

    [change] = built(sale.but(**{lacking: None}), *rows).tables.changes

    assert (change.action, change.position_before) == ("add", 10)


def test_a_grant_moves_the_position_on_its_own_day(case):
    change = case("stock-grant").change

    assert pick(change, "action position_before") == ("open", 0)
    assert reasons(change) == [None, None, "intervening_change"]


def test_a_vesting_moves_nothing_and_a_withholding_does():
    rows = [
        grant("03-05", 10, "Stock Award Vesting"),
        grant("04-20", -3, "Stock Award Withholding"),
    ]

    result = built(buy("03-03", 100, 50), held(107), *rows)

    assert (result.tables.changes[0].position_before, why(result)) == (10, [None] * 3)


def test_a_forced_buy_in_is_no_decision(case):
    result = case("buy-in")

    assert result.changes == []
    assert result.edge["coverage"]["booked_movements"] == 1
    assert result.edge["realized_stocks"]["known_pnl_base"] == -200
