"""One row's details, the supporting tables, and the list of changes."""

import csv
import io
import re
from decimal import ROUND_HALF_UP, Decimal

import pytest

from tests.support.edge_sample import printed
from tests.support.flex import CALL, PUT, booked, buy, held, sell, statement
from tests.support.review import closes, column, decision


def test_a_change_shows_arithmetic_that_can_be_followed(own):
    own.add(sell("03-03", 40, 50, ibCommission=-1), buy("03-07", 40, 48), closes(50, {"03-04": 47}))

    text = printed(own, "edge", "--change", own.change["id"])

    assert "ACME: open short, 2025-03-03 10:00:00" in text
    assert "Sold 40 at an average of 50 USD (1 fill) Position 0 to -40" in text
    assert "-40 × 1 × (47 - 50) × 1 - 1 = +119.00 USD, or +5.95% of 2,000.00" in text
    assert "Not scored: the position changed again. Ignoring later trades: -40 × 1" in text
    assert "no closes for SPY, QQQ, DIA, VIX" in text


def test_the_printed_terms_give_the_printed_result_to_the_cent(own):
    order = {"ibOrderID": 7, "ibCommission": "-0.33333"}
    own.add(buy("03-03", 10_000, 50, **order), buy("03-03", 20_000, "50.01", **order), closes(51))

    text = printed(own, "edge", "--change", own.change["id"]).replace(",", "")

    terms = re.search(r"(\S+) × (\S+) × \(([\d.]+) - (\S+)\) × (\S+) - (\S+) = (\S+)", text)
    quantity, multiplier, close, price, fx, costs, result = map(Decimal, terms.groups())
    reached = quantity * multiplier * (close - price) * fx - costs
    assert reached.quantize(Decimal("0.01"), ROUND_HALF_UP) == result == Decimal("29799.33")


def test_a_rebate_is_subtracted_as_a_negative_cost(own):
    own.add(decision("ACME", 100, ibCommission="0.5"))

    assert "× 1 - (-0.5) = +100.50 USD" in printed(own, "edge", "--change", own.change["id"])


def test_a_change_of_an_option_is_said_once_to_be_unscored(own):
    own.add(buy("03-03", 1, 2, CALL))

    assert printed(own, "edge", "--change", own.change["id"]).count("Not scored") == 1


def test_an_id_may_be_shortened_as_the_tables_shorten_it(sample):
    whole = sample.change["id"]

    for typed in (whole[:15], whole[7:15], whole.upper()):
        assert sample.ask("edge", "--change", typed)["change"]["id"] == whole


def test_an_option_row_shows_the_brokers_figures(own):
    own.add(
        buy("03-03", 2, 3, CALL),
        sell("03-10", 2, 5, CALL, fifoPnlRealized=398, ibCommission=-2),
        held(-1, PUT, fifoPnlUnrealized=-25, markPrice="1.5"),
    )
    options = own.edge["options"]

    closed = printed(own, "edge", "--option", options["realized"]["episodes"][0]["id"])
    still_open = printed(own, "edge", "--option", options["open"]["positions"][0]["id"])

    assert "Realized +398.00 USD, as the broker booked it" in closed
    assert "ACME 2025-06-20 50 call: sell 2 at 5 USD, closing" in closed
    assert "Open P/L -25.00 USD" in still_open
    assert "Short 1, multiplier 100, marked at 1.5; cost basis unknown" in still_open


def test_all_shows_every_part_of_the_sample_within_80_columns(sample, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    out = sample.run("edge", "--all")[1]

    assert max(map(len, out.splitlines())) <= 80
    for part in (
        "Where the result came from",
        "Positions by symbol",
        "Against not trading",
        "time-weighted",
        "Nasdaq-100 proxy (QQQ)",
        "Stocks, open on 2025-12-31",
        "Movements",
        "Options that expired",
        "positive,",
        "Findings",
        "different sample of decisions",
        "without the largest",
        "1 vs 20",
        "Months Scored Total Median",
        "VIX",
        "linked",
        "Overlapping view",
        "Stocks, by the broker's figures",
        "Options, realized",
        "Options, open on 2025-12-31",
        "Options, completed positions",
    ):
        assert part in " ".join(out.split())


@pytest.mark.parametrize("columns", [80, 100])
def test_the_table_has_a_line_for_every_change_within_the_width(sample, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))

    lines = sample.run("changes")[1].splitlines()

    assert max(map(len, lines)) <= columns
    assert sorted(line[-8:] for line in lines if re.match("2025-.* (long|short) ", line)) == sorted(
        change["id"][7:15] for change in sample.changes
    )


def test_the_table_explains_its_marks_and_gives_the_totals(own):
    own.add(buy("03-03", 100, 50), sell("03-07", 100, 53), closes(50, {"03-04": 52}))

    text = printed(own, "changes", "--symbol", "acme", "--action", "open", "--to", "2025-03-03")

    assert "2025-03-03 ACME open long +100 50 +200.00 moved moved" in text
    assert "moved: the position changed again" in text
    assert "1 session +200.00 1 100% +200.00 (1)" in text
    assert printed(own, "changes", "--symbol", "OAK").startswith("No changes match from 2025-03-01")


def test_all_prints_no_table_of_dashes(own):
    text = printed(own.add(buy("03-03", 100, 50)), "edge", "--all")

    assert " - " not in text
    assert "Overlapping view" not in text


def test_movements_are_listed_beside_the_changes_and_have_a_csv_of_their_own(own):
    own.add(buy("03-03", 100, 50), booked("03-21", -100, 55, notes="A"))

    [moved] = csv.DictReader(io.StringIO(own.run("changes", "--csv", "--movements")[1]))

    assert "2025-03-21 ACME assignment -100 55" in printed(own, "changes")
    assert (moved["kind"], Decimal(moved["quantity"])) == ("delivery", -100)
    assert len(own.run("changes", "--csv")[1].splitlines()) == 2


def test_a_period_before_the_window_is_reviewed_listed_and_exported(own, tmp_path):
    old = statement(buy("2023-03-03", 100, 50), first="2023-03-01", last="2023-04-28")
    own.add(old, statement(held(100)))

    review = own.ask("edge", "--year", 2023)
    exported = own.ask("export", tmp_path / "out", "--to", "2023-12-31")

    assert (review["window"], review["coverage"]["trade_changes"]) == ("period", 1)
    assert printed(own, "edge", "--year", 2023, "--all").startswith("2023-03-01 to 2023-04-28, in")
    assert "2023-03-03 ACME open long" in printed(own, "changes", "--year", 2023)
    assert exported["rows"]["changes"] == exported["rows"]["holdings"] == 1


def test_unproved_trading_is_not_listed_as_no_changes(own):
    assert "No executions are held." in printed(own.add(without=["Trades"]), "changes")


@pytest.mark.parametrize("flags", [[], ["--stocks", "--sort", "impact_5", "--descending"]])
def test_csv_and_json_hold_the_same_changes_in_the_same_order(sample, flags):
    changes = sample.ask("changes", *flags)["changes"]

    rows = list(csv.DictReader(io.StringIO(sample.run("changes", "--csv", *flags)[1])))

    assert column(rows, "id executed_at") == column(changes, "id executed_at")
    assert [float(text) if text else None for text in column(rows, "decision_impact_base_5")] == [
        change["scores"][1]["decision_impact_base"] for change in changes
    ]


def test_a_list_from_a_review_that_is_not_current_says_so(own):
    own.add(buy("03-03", 100, 50))

    assert "State: degraded (some daily closes are missing)." in printed(own, "changes")
    assert "degraded" in own.run("changes", "--csv")[2]


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        ("edge --horizon 3", 2, "--horizon"),
        ("edge --window 30", 2, "--window"),
        ("edge --limit 4", 2, "--limit"),
        ("edge --change MSTR", 2, "such as change_1a2b3c4d"),
        ("edge --change change_1 --option option_1", 2, "not both"),
        ("edge --as-of 30/06/2025", 2, "YYYY-MM-DD"),
        ("edge --as-of 2025-06-30 --since previous", 2, "its own days"),
        ("edge --year 2025 --from 2025-03-01", 2, "not both"),
        ("edge --year 2025 --since previous", 2, "its own days"),
        ("edge --months --since previous", 2, "--months"),
        ("habits --currency euro", 2, "--currency"),
        ("habits --currency JPY", 1, "They have EUR, USD"),
        ("edge --year 2019", 1, "No statement covers"),
        ("changes --json --csv", 2, "not both"),
        ("changes --action sell", 2, "--action"),
        ("changes --sort luck", 2, "--sort"),
        ("changes --from 2025-03-02 --to 2025-03-01", 2, "after the last"),
        ("import", 2, "FILE"),
        ("edge --change change_00000000", 1, "no change change_00000000"),
        ("edge --change change_", 1, "no change"),
        ("edge --option option_00000000 --json", 1, "no option row"),
        ("edge --snapshot yesterday", 1, "neither a snapshot's id nor a date"),
        ("edge --snapshot 2025-06-30", 1, "canary edge --as-of 2025-06-30"),
        ("edge --as-of 2024-06-30", 1, "do not reach 2024-06-30"),
        ("verify --account other", 1, "of that account"),
    ],
)
def test_wrong_usage_exits_2_and_refused_input_exits_1(sample, arguments, status, named):
    outcome = sample.run(*arguments.split())

    assert outcome[:2] == (status, "")
    assert named in outcome[2]
