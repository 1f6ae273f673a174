"""What the whole account says where a figure could mislead, or a cause could be mistaken."""

from datetime import date
from pathlib import Path

import pytest

from canary.edge.review.coverage.closes import needed_fund_closes
from canary.edge.review.ledger.post import post
from canary.edge.statements.files import read_file
from tests.support.account import built, evidence_of, year
from tests.support.activity import edited, saved
from tests.support.flex import CALL, buy, cash, corporate_action, held, marked, sell

CASES = Path(__file__).parents[3] / "cases"
SOLD_OUT = marked((100, 50), (0, None)), sell("03-10", 100, 50, closePrice=50), held(0)


@pytest.mark.parametrize(("close", "effect"), [(40, None), (42, 800)])
def test_a_fall_that_may_be_a_split_after_an_exit_withholds_the_effect(close, effect):
    review = year(*SOLD_OUT, closes={"ACME": {"03-10": 50, "03-11": close, "04-30": close}})

    assert review.against_not_trading.total_base == effect


def test_the_result_of_a_statement_that_does_not_add_up_is_doubted():
    csv = saved(edited("Ending Value,18217.5", "Ending Value,19217.5"))
    [evidence] = read_file("x", lambda: [csv]).accounts.values()

    assert "may be wrong" in built(evidence).review.figures.attribution.notes[0]


def test_an_option_that_a_merger_pays_out_is_realized():
    paid = corporate_action("04-10", -1, CALL, type="TC", proceeds=1000, fifoPnlRealized=800)

    assert year(buy("03-10", 1, 2, CALL), paid).options.realized.known_pnl_base == 800


def test_positions_that_equity_contradicts_are_not_blamed_on_a_missing_field():
    xml = (CASES / "model-zero-realized.xml").read_bytes()

    tables = built(evidence_of(xml)).tables

    assert {s.reason for s in tables.scores} == {"position_path_unbalanced", "unsupported_asset"}
    assert {row.effect_reason for row in tables.holdings} == {"position_path_unbalanced"}


def test_days_held_only_in_an_earlier_base_currency_have_no_effect_rather_than_zero():
    evidence = evidence_of((CASES / "base-currency-change.xml").read_bytes())

    period = built(evidence, since=date(2025, 3, 3), as_of=date(2025, 3, 20))

    assert period.review.figures.against_not_trading.total_base is None


def test_no_funds_closes_are_needed_where_there_can_be_no_result():
    assert needed_fund_closes(post(evidence_of(cash("03-05", 1)), None))
    assert not needed_fund_closes(post(evidence_of(cash("03-05", 1), worth=None), None))
