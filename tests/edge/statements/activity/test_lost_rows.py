"""Rows that an edit lost or changed are named, though every subtotal still holds."""

import csv

import pytest

from canary.common.errors import BadInput
from canary.edge.statements.files import read_file
from tests.support.activity import MARCH, edited, saved, without
from tests.support.built import CASES


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (without("Trades", "Mark-to-Market"), "-2.50 of commissions, and no order"),
        (without("Trades,Data,Order,Equity"), "trading in ACME  250321C00060000"),
        (edited('Summary,Stocks,USD,BOLT,"1,000"', "Summary,Stocks,USD,BOLT,900"), "900 BOLT"),
    ],
    ids=["every trade", "a round trip", "part of a position"],
)
def test_the_file_does_not_add_up(text, named):
    [evidence] = read_file("x", lambda: [saved(text)]).accounts.values()

    assert named in evidence.statements[0].discrepancies[0]


@pytest.mark.parametrize("section", ["Trades", "Dividends", "Financial Instrument Information"])
@pytest.mark.parametrize(
    "moved",
    [lambda row: row[::-1], lambda row: ["", *row], lambda row: [row[0], *row[2:], row[1]]],
    ids=["reversed", "indented", "its kind last"],
)
def test_a_section_whose_first_columns_were_moved_is_refused(section, moved):
    rows = (moved(row) if row[0] == section else row for row in csv.reader(MARCH.splitlines()))
    text = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)

    with pytest.raises(BadInput, match=f"{section}: its columns were moved"):
        read_file("x", lambda: [saved(text)])


def test_income_whose_rows_are_lost_is_unknown_and_not_none(review):
    found = review(saved(without("Dividends"))).edge

    assert found["sentences"]["income"] == "Income: unknown."


def test_without_a_cash_report_a_stamp_duty_is_still_counted_once(review):
    text = (CASES / "accounts" / "tax-counted-twice.csv").read_text("utf-8-sig")

    found = review(saved(without("Cash Report", text=text))).edge

    assert found["costs"]["total_base"] == pytest.approx(-123.6)
    assert found["attribution"]["positions_base"] == pytest.approx(1076.4)
