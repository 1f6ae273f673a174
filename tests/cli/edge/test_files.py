"""The commands that read and write files: import, protection, export and the demo."""

import csv
import json
import re
from pathlib import Path

import duckdb
import pytest

from tests.edge.review.test_protection import SOLD, execution, proposal
from tests.support.edge_sample import everything_in, printed
from tests.support.flex import CALL, buy, sell, statement, stock
from tests.support.review import Reviewed, column, decision, pick

TABLES = ["changes", "scores", "option_episodes", "option_legs", "option_cycles", "open_options"]
TABLES += ["round_trips", "payments"]


def rows_in(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_an_import_says_what_it_read_and_what_to_do_next(own, tmp_path):
    (tmp_path / "s.xml").write_bytes(statement(buy("03-03", 100, 50)))

    first, again = (printed(own, "import", tmp_path / "s.xml") for _ in range(2))

    assert first.startswith("U****123: 2025-03-01 to 2025-04-30, 1 execution in 1 file.")
    assert "Add daily closes for ACME" in first
    assert "nothing changed" in again


def test_a_refused_file_does_not_stop_the_others(own, tmp_path):
    (tmp_path / "good.xml").write_bytes(statement(buy("03-03", 100, 50)))
    (tmp_path / "bad  one.xml").write_text("a,b\n")
    (tmp_path / "empty").mkdir()
    names = ["bad  one.xml", "absent.xml", "empty", "good.xml"]

    status, out, err = own.run("import", *(tmp_path / name for name in names), "--json")

    assert status == 1
    assert [name in err for name in names] == [True, True, True, False]
    assert len(json.loads(out)["refused"]) == 3
    assert len(own.changes) == 1


def test_protection_records_are_linked_at_once(own, tmp_path):
    file = tmp_path / "records.jsonl"
    file.write_text("\n".join(map(json.dumps, [execution(), proposal()])))
    own.add(SOLD)

    assert printed(own, "protection", "import", file) == "Kept 1 execution record and 1 proposal."
    assert "1 of 1 fill came from a protection proposal (trailing stop)." in printed(
        own, "edge", "--change", own.change["id"]
    )


@pytest.fixture(scope="module")
def exported(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "new"
    printed(sample, "export", folder)
    return folder


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_duckdb_finds_the_reviews_totals_in_an_export(sample, exported, suffix):
    def one(query):
        files = {name: f"'{exported / name}.{suffix}'" for name in TABLES}
        return float(duckdb.sql(query.format(**files)).fetchall()[0][0])

    adds, options = sample.edge["action_rollups"][1], sample.edge["options"]
    assert one(
        "select sum(decision_impact_base) from {scores} join {changes} on change_id = id "
        "where action = 'add' and sessions = 20"
    ) == pytest.approx(adds["horizons"][2]["total_base"])
    for query, scope in {
        "select sum(realized_pnl_base) from {option_episodes}": "realized",
        "select sum(realized_pnl_base) from {option_legs}": "realized",
        "select sum(realized_pnl_base) from {option_cycles}": "cycles",
        "select sum(open_pnl_base) from {open_options}": "open",
    }.items():
        assert one(query) == pytest.approx(options[scope]["known_pnl_base"])


def test_the_manual_names_every_exported_column(exported):
    manual = (Path(__file__).resolve().parents[3] / "docs" / "edge.md").read_text(encoding="utf-8")

    for table in TABLES:
        row = next(line for line in manual.splitlines() if line.startswith(f"| `{table}` |"))
        assert re.findall(r"`(\w+)`", row.split("|")[3]) == [*rows_in(exported / f"{table}.csv")[0]]


def test_an_export_holds_one_window(sample, tmp_path):
    review = sample.ask("edge", "--window", "90")

    rows = sample.ask("export", tmp_path, "--window", "90")["rows"]

    assert rows["changes"] == rows["scores"] / 3 == review["coverage"]["trade_changes"]
    assert rows["option_episodes"] == review["options"]["realized"]["total_count"]


def test_withheld_links_leave_an_exports_columns_in_place(own, tmp_path):
    own.add(SOLD, execution(), proposal())
    printed(own, "export", tmp_path)
    [linked] = rows_in(tmp_path / "changes.csv")

    own.add(proposal(revision="4"), build=False)
    printed(own, "export", tmp_path)

    [withheld] = rows_in(tmp_path / "changes.csv")
    assert withheld.keys() == linked.keys()
    assert pick(linked, "protection_status protection_bucket") == ("linked", "trailing_stop")
    assert pick(withheld, "protection_status protection_bucket") == ("unavailable", "")


def test_an_export_needs_a_review_but_no_trades(own, tmp_path):
    assert own.run("export", tmp_path / "out")[0] == 1
    assert not (tmp_path / "out").exists()

    rows = own.add(statement()).ask("export", tmp_path / "out")["rows"]
    assert [table for table, count in rows.items() if count] == ["attribution"]
    assert duckdb.sql(f"select id from '{tmp_path}/out/changes.parquet'").fetchall() == []


def test_a_symbol_never_becomes_a_formula(own, tmp_path):
    symbol = '=HYPERLINK("x","y")'
    call = CALL | {"underlyingSymbol": "@SUM(1)"}
    own.add(sell("03-03", 1, 50, stock(symbol)), buy("03-04", 1, 2, call, fifoPnlRealized=-5))

    printed(own, "export", tmp_path)

    assert pick(rows_in(tmp_path / "changes.csv")[0], "symbol delta_quantity") == (
        f"'{symbol}",
        "-1",
    )
    assert column(rows_in(tmp_path / "option_legs.csv"), "underlying") == ["'@SUM(1)"]
    assert "\"'=HYPERLINK" in printed(own, "changes", "--csv")
    assert duckdb.sql(f"select symbol from '{tmp_path}/changes.parquet'").fetchall()[0] == (symbol,)


def test_a_symbol_never_acts_on_the_terminal(own, tmp_path):
    # XML cannot hold ESC, but it can hold its one-character form, a line break and a reversal.
    own.add(decision("OAK", 100))
    own.add(buy("03-03", 100, 50, stock("[red]A\x9b2J\r\n\u202eB")), generated="05-05")
    change = next(each["id"] for each in own.changes if each["symbol"] != "OAK")
    printed(own, "export", tmp_path)
    commands = ["edge --all", f"edge --change {change}", "edge --since previous", "changes"]
    commands += ["changes --csv", "changes --json", "reporting status"]

    outputs = [own.run(*command.split())[1] for command in commands]

    for out in [*outputs, (tmp_path / "changes.csv").read_bytes().decode()]:
        assert "[red]A" in out
        assert not set(out) & set("\x1b\x9b\r\u202e")


def test_the_real_years_seven_combinations_are_each_one_row(real_year, tmp_path):
    printed(real_year, "export", tmp_path)

    times = duckdb.sql(
        f"select activity_from from '{tmp_path}/option_episodes.parquet' as episode "
        f"join '{tmp_path}/option_legs.parquet' on episode_id = episode.id "
        "group by episode.id, activity_from having count(distinct symbol) > 1"
    ).fetchall()

    assert len(times) == 7
    assert ("2025-03-14T10:31:36",) in times


def test_the_demo_is_labelled_and_leaves_the_users_store_alone(own, sample, tmp_path):
    before = everything_in(own.add(buy("03-03", 100, 50)).store)

    text = printed(own, "demo", "--keep", tmp_path / "demo")

    assert text.startswith("SAMPLE DATA")
    assert sample.edge["headline"] in text
    assert "SAMPLE DATA: a backtest" in text
    assert Reviewed(tmp_path / "demo").edge["fingerprint"] == sample.edge["fingerprint"]
    assert own.run("demo", "--keep", own.folder)[0] == 1
    assert everything_in(own.store) == before


def test_the_demo_needs_no_store_and_makes_none(canary, home_folder):
    result = canary("demo", "--json").json

    assert result["sample"].startswith("SAMPLE DATA")
    assert result["review"]["state"] == "current"
    assert not home_folder.exists()


def test_a_kept_sample_store_still_says_that_it_is_one(canary, home_folder):
    canary("demo", "--keep", home_folder)

    assert canary("edge", "--json").json["warnings"][0].startswith("SAMPLE DATA")
    assert "SAMPLE DATA" in canary("edge").out
