"""Something absent must not be read as zero."""

import pytest

from tests.support.built import built, why, year
from tests.support.flex import (
    CALL,
    buy,
    equity,
    held,
    sell,
)
from tests.support.review import column, pick


def test_a_models_zeros_and_empty_positions_are_not_believed(case):
    result = case("model-zero-realized")
    edge, options = result.edge, result.edge["options"]

    assert pick(edge, "state reason") == ("degraded", "evidence_contradictory")
    assert "no model chosen" in edge["next_step"]
    assert edge["realized_stocks"]["known_pnl_base"] is None
    assert (options["realized"]["known_pnl_base"], options["open"]["snapshot_date"]) == (None, None)
    assert ("BRCH", "open", "long") in column(result.changes, "symbol action direction")
    assert len(edge["warnings"]) == 2


@pytest.mark.parametrize(
    ("rows", "known"),
    [
        ([buy("03-03", 9, 40), sell("03-05", 9, 50)], None),
        ([sell("03-03", 9, 40), buy("03-05", 9, 50, openCloseIndicator="")], None),
        ([sell("03-05", 9, 50, ibCommission=-1), held(0)], None),
        ([buy("03-03", 9, 50), sell("03-05", 9, 50)], 0),
        ([buy("03-03", 9, 50, ibCommission=-1)], 0),
        ([buy("03-03", 9, 40), sell("03-05", 4, 50), sell("03-06", 5, 41, fifoPnlRealized=5)], 5),
    ],
)
def test_zeros_are_believed_only_where_they_can_be_true(rows, known):
    assert year(built(*rows)).realized_stocks.known_pnl_base == known


@pytest.mark.parametrize(
    ("positions", "lines", "reason", "knows_options"),
    [
        (
            [held(0), held(1, CALL)],
            {"stock": 5000, "options": 90},
            "position_path_unbalanced",
            True,
        ),
        ([held(100)], {"stock": 5000, "options": 90}, None, False),
        ([held(100)], {"stock": 5000, "options": 0}, None, True),
    ],
)
def test_equity_contradicts_positions_line_by_line(positions, lines, reason, knows_options):
    result = built(buy("03-03", 100, 50), *positions, equity("04-30", 100_000, **lines))

    assert why(result) == [reason] * 3
    assert bool(year(result).options.open.snapshot_date) == knows_options


def test_options_on_futures_are_options(case):
    options = case("futures-options").edge["options"]

    assert [options[scope]["known_pnl_base"] for scope in ("realized", "open")] == [-6002, -2500]


def test_trades_without_a_class_are_called_that(case):
    result = case("no-asset-class")

    assert result.edge["headline"].endswith("Not scored: 2 trades of unknown asset class.")
    assert result.edge["coverage"]["reason_counts"] == {"query_field_missing": 2}
    assert "Realized unknown" in result.stored.run("edge")[1]


def test_a_position_tells_the_class_of_its_trades():
    assert why(built(buy("03-03", 9, 50, assetCategory=None), held(9))) == [None] * 3
