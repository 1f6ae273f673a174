"""Model portfolios, and sections that an Activity statement may carry beside its own."""

import re
from pathlib import Path

import pytest

from canary.common.errors import BadInput
from canary.edge.statements.files import read_file
from tests.support.review import pick

CASES = Path(__file__).parents[3] / "cases"
MODELS = (CASES / "models.xml").read_bytes()
INDEPENDENT, GROWTH = re.findall(rb"<FlexStatement .*?</FlexStatement>", MODELS, re.DOTALL)


def file_of(*statements):
    return b"<FlexQueryResponse><FlexStatements>%s</FlexStatements></FlexQueryResponse>" % b"".join(
        statements
    )


def read(xml):
    return read_file("s.xml", lambda: [xml]).accounts["U0001234"]


def test_the_models_of_one_file_are_summed(review):
    assert review(MODELS).edge["account"]["profit_loss_base"] == -501


@pytest.mark.parametrize("second", [b"060000", b"060001"])
def test_a_contract_that_two_models_hold_is_one_position(second):
    growth = GROWTH.replace(b'"9003"', b'"9001"').replace(b"060001", second)

    evidence = read(file_of(INDEPENDENT, growth))

    assert [(row.conid, row.quantity, row.fx) for row in evidence.open_positions] == [
        ("9001", 110, 1)
    ]
    assert (evidence.equity[0].total, len(evidence.trades)) == (100_000, 1)


def test_models_beside_a_whole_that_they_do_not_make_are_refused():
    with pytest.raises(BadInput, match="do not add up to the account"):
        read(file_of(INDEPENDENT.replace(b"Independent", b""), GROWTH))


def test_models_in_separate_files_withhold_the_account_until_one_file_has_both(review):
    result = review(file_of(GROWTH), file_of(INDEPENDENT))

    assert pick(result.edge, "account state") == (None, "degraded")
    assert "different model portfolios" in " ".join(result.edge["warnings"])

    result.add(MODELS.replace(b"20250501;", b"20250502;"))

    assert result.edge["account"]["profit_loss_base"] == -501


@pytest.mark.parametrize("rows", [b"", b'<TradeConfirm symbol="ALDR" quantity="5" />'])
def test_an_activity_statement_with_trade_confirmations_is_kept(rows):
    xml = (CASES / "empty-tradeconfirms.xml").read_bytes()
    bare = re.sub(rb"<TradeConfirms\s*/>|<TradeConfirms>\s*</TradeConfirms>", b"@", xml)

    assert b"@" in bare
    assert read(bare.replace(b"@", b"<TradeConfirms>%s</TradeConfirms>" % rows)) == read(
        bare.replace(b"@", b"")
    )
