"""What the review says when its statements do not fit together."""

from tests.support.flex import buy, held, sell, statement


def in_base(currency, generated, **period):
    return statement(base=currency, generated=generated, **period)


def test_days_held_only_in_a_former_base_currency_are_warned_of(example):
    old = in_base("EUR", "2025-04-01", first="03-01", last="03-31")
    new = in_base("USD", "2025-05-01", first="04-01", last="04-30")

    [warning] = example(old, new).edge["warnings"]

    assert "base currency other than USD" in warning


def test_downloading_the_whole_period_again_clears_that_warning(example):
    old = in_base("EUR", "2025-04-01", first="03-01", last="03-31")
    new = in_base("USD", "2025-05-01", first="03-01", last="04-30")

    assert example(old, new).edge["warnings"] == []


def test_a_week_that_no_statement_covers_is_named(example):
    march = statement(first="03-01", last="03-31")
    april = statement(first="04-08", last="04-30")

    [warning] = example(march, april).edge["warnings"]

    assert "2025-04-07" in warning


def test_realized_results_have_no_total_across_a_gap_and_open_ones_name_their_day(example):
    rows = buy("03-03", 20, 50), sell("03-04", 10, 55, fifoPnlRealized=50)
    march = statement(*rows, held(10, markPrice=52, fifoPnlUnrealized=20), last="03-14")
    april = statement(first="04-01", without=["OpenPositions"])

    review = example(march, april).edge

    assert review["sentences"]["stocks"] == "Realized unknown. Open +20.00 (ACME) on 2025-03-14."
    assert review["options"]["realized"]["total_base"] is None
    assert "the trades of 2025-03-15 to 2025-03-31" in review["warnings"][0]
