"""Every later version must open each store-N.zip whole, and must leave a newer store alone.

Only figures are compared, so the wording of results is free to change.
"""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from canary.common.store.base import FORMAT, put_by_content, update
from canary.common.store.folder import FolderStore
from canary.edge.store.accounts import read_catalog
from canary.hedging.jobs.market import set_pool
from canary.hedging.store.market.versions import current_version, read_manifest
from tests.faults.desk import MARCH, price_file, record_file
from tests.faults.harness import dangling
from tests.formats.answers import kept_answers, leaves
from tests.support import hedging
from tests.support.api import ApiClient
from tests.support.flex import buy, equity, statement, stock

HERE = Path(__file__).parent
KEPT = sorted(int(path.stem.removeprefix("store-")) for path in HERE.glob("store-*.zip"))


def unpack(version, folder):
    with zipfile.ZipFile(HERE / f"store-{version}.zip") as archive:
        archive.extractall(folder)
    return FolderStore(folder)


def figures(canary):
    review, changes = canary("edge", "--json").json, canary("changes", "--json").json["changes"]
    first = changes[0]
    return {
        "as of": review["as_of"],
        "profit": review["account"]["profit_loss_base"],
        "changes": len(changes),
        "first": (first["symbol"], first["delta_quantity"], first["execution_vwap"]),
        "first is scored": first["scores"][0]["decision_impact_base"] is not None,
        "linked": sum(each["protection_context"]["status"] == "linked" for each in changes),
    }


FIGURES = {
    "as of": "2025-03-31",
    # Equity went from 258,472 to 280,377.536544, of which 20,000 was paid in.
    "profit": 1905.536544,
    "changes": 29,
    "first": ("TANNE", 230, 70.685),
    "first is scored": True,
    "linked": 4,
}
# The sample account of format 3 also runs a wheel, and ends with 280,406.552864.
WITH_A_WHEEL = FIGURES | {"profit": 1934.552864, "changes": 32}
OF_A_BUILD = (".snapshot_id", ".built_at", ".fingerprint")
# Its headline held only for the decisions that were left alone.
OF_A_BUILD += (".review_", ".market_context", ".headline")
WITHDRAWN = re.compile(r"\.(account_fingerprint|across|fallbacks|beaten|\w*percentile)\b")


def same(kept, now):
    """An old backtest is added up again, in another order."""
    return now == (pytest.approx(kept, rel=1e-12) if type(kept) is float else kept)


@pytest.mark.parametrize("version", KEPT)
class TestAStoreOfEachFormat:
    @pytest.fixture(autouse=True)
    def store(self, version, home_folder):
        return unpack(version, home_folder)

    @pytest.fixture
    def stored(self, version):
        return FIGURES if version < 3 else WITH_A_WHEEL

    def test_its_review_and_history_read_as_they_were_stored(self, canary, store, stored, tmp_path):
        assert not dangling(store)
        assert figures(canary) == stored
        latest, earlier = canary("edge", "--snapshots", "--json").json["snapshots"]
        assert (latest["current"], earlier["current"]) == (True, False)
        assert canary("edge", "--snapshot", earlier["id"], "--json").json["as_of"] == "2025-02-14"
        assert canary("edge", "--since", "previous", "--window", "90d", "--json").json["since"]
        exported = canary("export", tmp_path / "rows", "--json").json["rows"]
        assert exported["changes"] == stored["changes"]
        api = ApiClient.of(store)
        assert api.get("/api/edge/equity").json["points"][-1]["day"] == "2025-03-31"
        assert api.get("/api/edge/prices", symbol="TANNE").json["lines"]
        assert len(api.get("/api/reporting").json["local"]["refused_files"]) == 1

    def test_its_review_is_said_to_be_an_earlier_versions_until_it_is_rebuilt(self, canary):
        assert "An earlier version built" in canary("edge").out
        assert canary("rebuild").status == 0
        assert "An earlier version built" not in canary("edge").out

    def test_its_months_and_habits_are_worked_out_before_any_rebuild(self, canary, version):
        february, adds = ("-4,450.19", "-1,636.45") if version < 3 else ("-4,436.32", "-1,526.35")
        assert f"2025-02  {february}" in canary("edge", "--months").out
        assert f"Adding at a gain: 4 orders made {adds}" in canary("habits").out

    @pytest.mark.parametrize("rebuilt", [False, True])
    def test_every_field_and_figure_that_it_gave_is_still_given(self, canary, version, rebuilt):
        if rebuilt:
            assert canary("rebuild").status == 0
        for command, kept in kept_answers(version).items():
            answer = canary(*command.split(), "--json").json
            # The figure at a run's own prices stands beside since format 3.
            for run in answer.get("runs", ()) if version < 3 else ():
                run["score"] = run["recorded"]
            if version >= 3 and "90d" in command:  # worked out now, and with any newer field
                kept.pop("fingerprint", None)
            now = dict(leaves(answer))
            differing = {
                path: (value, now.get(path, "gone"))
                for path, value in leaves(kept)
                if not same(value, now.get(path, "gone"))
                and not WITHDRAWN.search(path)
                and not (rebuilt and path.startswith(OF_A_BUILD))
            }
            assert differing == {}, command

    def test_its_closes_are_all_there(self, canary, version):
        held = canary("prices", "list", "--json").json
        sources = {each["symbol"]: (each["source"], each["closes"]) for each in held["series"]}
        assert len(sources) == (14 if version < 3 else 15)
        assert (sources["ALDER"], sources["SPY.US"]) == (("file", 69), ("eodhd", 69))
        assert [(each["symbol"], each["use"]) for each in held["mappings"]] == [("OLD", "NEW")]

    def test_its_market_data_run_and_backtest_are_all_there(self, canary, store):
        api = ApiClient.of(store)
        whole = {"symbol": "AAPL", "date_start": "2024-11-01", "date_end": "2025-01-31"}
        for tool, rows in {"get_prices": 61, "list_news": 5, "list_filings": 1}.items():
            answer = api.post(f"/api/hedging/tools/{tool}", whole).json
            assert len(answer) == rows, answer
        (run,) = canary("hedging", "runs", "list", "--json").json["runs"]
        # Half of the equity is long a leg that goes from 100 to 110.
        assert run["recorded"]["cumulative_return_pct"] == pytest.approx(5)
        assert api.get("/api/hedging/runs/sample").status == 200
        report = canary("backtest", "show", "sample", "--json").json
        assert [row["days_recorded"] for row in report["windows"]["rows"]] == [11, 11]
        for part in ("", "/days/2025-01-03"):
            assert api.get(f"/api/hedging/backtests/sample/windows/2025-01-02{part}").status == 200

    def test_its_evidence_and_its_originals_give_the_same_review(self, canary, stored):
        assert canary("rebuild").status == 0
        assert canary("verify", "--json").json["identical"]
        assert figures(canary) == stored

    def test_it_takes_further_imports(self, canary, store, stored, tmp_path):
        closing = 258_472 + 20_000 + stored["profit"] + 100
        rows = buy("04-02", 10, 50, stock("ZZZ")), equity("04-30", f"{closing:.6f}")
        files = {
            "import": statement(*rows, first="04-01", account="U0001234"),
            "prices import": price_file(51, of="ZZZ"),
            "protection import": record_file("r").replace(b"U5550123", b"U0001234"),
            "hedging load": b"symbol,date,adj_close\nAAPL,2025-02-03,120\n",
        }
        for command, content in files.items():
            (tmp_path / "file").write_bytes(content)
            assert canary(*command.split(), tmp_path / "file").status == 0
        after = figures(canary)
        assert (after["as of"], after["changes"]) == ("2025-04-30", stored["changes"] + 1)
        assert after["profit"] == pytest.approx(stored["profit"] + 100)
        assert canary("hedging", "pool", "--json").json["symbols"][0]["prices"] == 62
        assert canary("verify", "--json").json["identical"]
        assert len(read_catalog(store).accounts) == 1


COMMANDS = [
    *("edge", "changes", "verify", "rebuild", "rebuild --from-originals", "refresh"),
    *("import statement.xml", "export rows", "protection import records.jsonl"),
    *("prices import closes.csv", "prices list", "prices map A B", "prices remove ALDER"),
    *("prices repair", "hedging load prices.csv", "hedging pool", "hedging pool AAPL,MSFT"),
    *("hedging runs list", "hedging runs delete sample", "hedging step --store --model sample"),
    *("backtest list", "backtest --start 2025-01-06 --end 2025-01-31 --formation-days 60"),
    *("setup --query-id 123456 --no-check", "reporting status"),
]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_newer_store_is_refused_and_left_untouched(
    canary, home_folder, tmp_path, monkeypatch, command
):
    unpack(KEPT[-1], home_folder)
    with closing(sqlite3.connect(home_folder / "index.sqlite")) as index:
        index.execute(f"PRAGMA user_version = {FORMAT + 1}")
    monkeypatch.chdir(tmp_path)
    if command.startswith("setup"):
        monkeypatch.setenv("CANARY_FLEX_TOKEN", "1" * 24)
    hedging.write_small_market(tmp_path)
    Path("statement.xml").write_bytes(MARCH)
    Path("closes.csv").write_bytes(price_file(5))
    Path("records.jsonl").write_bytes(record_file("r"))
    before = contents(home_folder)

    refused = canary(*command.split())

    assert refused.status == 1
    said = " ".join((refused.err + refused.out).split())
    assert f"has format {FORMAT + 1}" in said
    assert "Upgrade Canary" in said
    assert contents(home_folder) == before


def test_repair_does_not_take_a_newer_object_for_a_damaged_one(canary, home_folder):
    store = unpack(KEPT[-1], home_folder)
    key = put_by_content(store, "closes", json.dumps({"format": FORMAT + 1}).encode(), "json")
    update(store, "edge", "closes", lambda _: {"manifest": key})
    before = contents(home_folder)

    assert "Upgrade Canary" in canary("prices", "repair").err
    assert contents(home_folder) == before


def test_the_first_write_raises_the_format_and_keeps_every_id(canary, home_folder):
    store = unpack(1, home_folder)
    version, snapshots = current_version(store), canary("edge", "--snapshots", "--json").json
    symbols = read_manifest(store, version).pool.symbols

    set_pool(store, symbols[:2])
    set_pool(store, symbols)

    assert current_version(store) == version
    assert canary("edge", "--snapshots", "--json").json == snapshots
    with closing(sqlite3.connect(home_folder / "index.sqlite")) as index:
        assert index.execute("PRAGMA user_version").fetchone() == (FORMAT,)
        assert set(index.execute("SELECT format FROM items")) == {(1,), (FORMAT,)}
