"""A trade's costs and size, and how an option was settled."""

import pytest

from tests.support.built import built, year
from tests.support.flex import (
    ACME,
    CALL,
    Row,
    booked,
    buy,
    cancel,
    event,
    iso,
    sell,
)
from tests.support.review import column, pick


def costs(result):
    return [change.direct_costs_base for change in result.tables.changes]


def tax(day, amount, **attributes):
    row = {"date": iso(day), "taxAmount": amount, "source": "STANDALONE"}
    return Row("TransactionTax", ACME | row | attributes)


@pytest.mark.parametrize(("name", "right"), [("rebook-commission", 6), ("french-ftt", 16)])
def test_costs_outside_the_trades_row_count(case, name, right):
    assert case(name).change["direct_costs_base"] == right


@pytest.mark.parametrize(("returned", "again", "right"), [(6, -6, 6), (4, 0, 2), (0, -1, 7)])
def test_a_rebooking_carries_what_the_cancel_did_not_reverse(returned, again, right):
    first = sell("03-03", 100, 50, ibCommission=-6, openCloseIndicator="O")
    rebooked = sell("03-03", 100, 51, ibCommission=again, reportDate=iso("03-05"))
    other = sell("03-03 15:00", 7, 50, ibCommission=-1)

    result = built(rebooked, other, cancel(first, "03-05", ibCommission=returned), first)

    assert costs(result) == [right, 1]


def test_a_days_tax_is_shared_by_its_purchases():
    rows = [buy("03-03", 100, 50), buy("03-03 11:00", 50, 50), sell("03-03 12:00", 10, 50)]

    assert costs(built(*rows, buy("03-04", 1, 50), tax("03-03", -15))) == [10, 5, 0, 0]


@pytest.mark.parametrize(("in_the_row", "right"), [(-25, [25, 0]), (0, [25, 0])])
def test_stamp_duty_counts_once_for_the_trade_that_it_names(in_the_row, right):
    taxed = buy("03-03", 100, 50, taxes=in_the_row)
    duty = tax("03-03", -25, tradeId=taxed["tradeID"], source="EXCHTRADE")

    assert costs(built(taxed, buy("03-03 11:00", 50, 50), duty)) == right


def test_a_bill_is_priced_in_per_cent(case):
    result = case("t-bill")

    assert sorted(column(result.changes, "execution_notional_base")) == [5000, 9850]
    assert result.edge["realized_stocks"]["known_pnl_base"] == 0


def test_a_bond_without_proceeds_is_too():
    [change] = built(sell("03-03", 2000, 101, assetCategory="BOND")).tables.changes

    assert change.execution_notional_base == 2020


def test_an_option_settled_in_cash_has_no_note_about_a_stock(case):
    [episode] = case("cash-settled").edge["options"]["realized"]["episodes"]

    assert pick(episode, "realized_pnl_base note") == (-701, None)


@pytest.mark.parametrize(
    ("asset_class", "events", "ending"),
    [("FOP", [], "the future's result."), ("OPT", [event("03-21", "Cash Settlement", 0)], "")],
)
def test_an_assignments_note_follows_what_was_delivered(asset_class, events, ending):
    call = CALL | {"assetCategory": asset_class}

    result = built(sell("03-03", 1, 2, call), booked("03-21", 1, 0, call, notes="A"), *events)

    [episode] = year(result).options.realized.episodes
    assert (episode.note or "").partition("into ")[2] == ending
