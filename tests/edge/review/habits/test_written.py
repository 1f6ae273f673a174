"""Written options beside holding the shares, and the wheel's cycles."""

from datetime import date

import pytest

from canary.edge.review.coverage.closes import needed_stock_closes
from canary.edge.review.ledger.post import post
from tests.support.account import built, evidence_of, year
from tests.support.closes import path
from tests.support.flex import (
    ACME,
    booked,
    buy,
    cancel,
    corporate_action,
    held,
    instrument,
    option,
    sell,
    statement,
    transfer,
)
from tests.support.review import column


def wheel():
    put = option("P", 45, expiry="2025-03-21", underlyingConid=ACME["conid"])
    call = option("C", 46, expiry="2025-04-17", underlyingConid=ACME["conid"])
    return (
        sell("03-03", 1, 1, put),
        *(booked("03-21", 1, 0, put, notes="A"), booked("03-21", 100, 45, notes="A")),
        sell("03-24", 1, 2, call),
        *(booked("04-17", 1, 0, call, notes="A"), booked("04-17", -100, 46, notes="A")),
    )


def test_a_wheel_stands_beside_holding_the_shares():
    review = year(*wheel(), closes={"ACME": path(47, d0321=44, d0410=50, d0417=54, d0422=60)})
    [row] = review.written_options.rows

    assert (row.result, row.holding, row.difference, row.premium) == (400, 700, -300, 300)
    assert (row.assigned_count, row.expired_count, row.bought_back_count) == (2, 0, 0)
    assert [(str(e.opened_on), str(e.closed_on), e.result) for e in row.cycles] == [
        ("2025-03-03", "2025-04-17", 400)
    ]
    assert review.round_trips.assigned_count == 1


@pytest.mark.parametrize(("bought_back", "cycles"), [(2, []), (1, [(date(2025, 3, 3), None)])])
def test_puts_that_brought_no_shares_are_an_open_cycle_only_while_one_is_open(bought_back, cycles):
    put = option("P", 45, underlyingConid=ACME["conid"])
    left = [held(bought_back - 2, put, markPrice=1)] * (bought_back < 2)
    trades = sell("03-03", 2, 2, put), buy("03-10", bought_back, 1, put)

    [row] = year(*trades, *left, instrument(ACME), closes={"ACME": path(47)}).written_options.rows

    assert row.reason is None
    assert [(each.opened_on, each.closed_on) for each in row.cycles] == cycles


@pytest.mark.parametrize("then", [held(7, markPrice=47), sell("04-15", 7, 47)])
@pytest.mark.parametrize(
    "came",
    [
        buy("04-10", 7, 47),
        transfer("04-10", 7, worth=329),
        corporate_action("04-10", 7, type="TC", value=329),
    ],
)
def test_shares_that_come_after_the_puts_ended_are_no_cycle(came, then):
    put = option("P", 45, underlyingConid=ACME["conid"])
    trades = sell("03-03", 2, 2, put), buy("03-10", 2, 1, put), came

    [row] = year(*trades, then, instrument(ACME), closes={"ACME": path(47)}).written_options.rows

    assert row.cycles == []


@pytest.mark.parametrize("days", [{"as_of": date(2025, 3, 31)}, {"since": date(2025, 4, 1)}])
def test_a_put_that_is_cancelled_across_the_edge_is_no_result_of_writing(days):
    put = option("P", 45, underlyingConid=ACME["conid"])
    wrong = sell("03-10", 1, 2, put)
    evidence = evidence_of(
        statement(
            sell("03-03", 1, 2, put),
            wrong,
            held(-2, put, markPrice=7),
            instrument(ACME),
            last="03-31",
        ),
        statement(cancel(wrong, "04-02"), held(-1, put, markPrice=7), first="04-01"),
    )

    [row] = built(evidence, {"ACME": path(44)}, **days).review.figures.written_options.rows

    assert (row.result, row.difference, row.premium) == (None, None, None)
    assert row.reason == "cancelled_later"


def test_a_wheel_without_closes_asks_for_them(review):
    edge = review(*wheel()).edge

    assert column(edge["written_options"]["rows"], "result holding reason") == [
        (400, None, "market_data_unavailable")
    ]
    assert column(edge["setup"]["missing_closes"], "symbol") == ["ACME"]


def test_a_naked_call_is_named_and_not_compared():
    call = option("C", 50, underlyingConid=ACME["conid"])

    [row] = year(sell("03-03", 1, 2, call), buy("03-10", 1, 1, call)).written_options.rows

    assert (row.symbol, row.reason, row.difference) == ("ACME", "other_options", None)


def test_closes_are_needed_from_the_first_option_on_a_stock():
    put = option("P", 45, underlyingConid=ACME["conid"])
    ledger = post(evidence_of(sell("03-03", 1, 2, put), buy("04-10", 100, 45)), None)

    assert [need.first for need in needed_stock_closes(ledger)] == [date(2025, 3, 3)]


PUT = option("P", 45, underlyingConid=ACME["conid"])


@pytest.mark.parametrize("day", ["03-05", "03-12"])
@pytest.mark.parametrize(
    "row",
    [
        lambda day: buy(day, 7, 47),
        lambda day: sell(day, 1, 5, PUT),
        lambda day: booked(day, 1, 0, PUT, notes="A"),
    ],
    ids=["shares", "put", "assignment"],
)
def test_a_cancelled_fill_leaves_a_wheel_as_it_was(row, day):
    later = option("P", 44, underlyingConid=ACME["conid"])
    puts = sell("03-03", 1, 2, PUT), buy("03-10", 1, 1, PUT), sell("03-20", 1, 3, later)
    rows = *puts, (fill := row(day)), cancel(fill, day), instrument(ACME)

    [wheel] = year(*rows, closes={"ACME": path(47)}).written_options.rows

    [cycle] = wheel.cycles
    assert (cycle.opened_on, cycle.closed_on) == (date(2025, 3, 3), None)
    assert (cycle.put_count, cycle.premium) == (2, 400)
    assert (wheel.assigned_count, wheel.bought_back_count) == (0, 1)
