import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from canary.hedging.tools import TOOLS
from tests.support.api import ApiClient
from tests.support.hedging import write_small_market

RESULT = Path("results/hedging/hedging_AAPL_MSFT_gpt-5_4.json")


def flags(day=6, **changes):
    values = {"left": " aapl", "right": "MSFT", "target_date": f"2025-01-{day:02}"}
    values |= {"left_price": 100, "right_price": 200, "action": "HOLD", "model": "GPT-5.4"}
    return [f"--{name.replace('_', '-')}={value}" for name, value in (values | changes).items()]


def two_days(hedging, action="LONG_SHORT", **changes):
    hedging("upsert", *flags(6, action=action, **changes))
    hedging("upsert", *flags(7, left_price=110, **changes))


def test_load_says_what_the_store_holds_and_a_refused_file_keeps_nothing(hedging, tmp_path):
    folder = write_small_market(tmp_path / "data")
    Path("bad.csv").write_text("symbol,date,close\nAAPL,2025-01-06,x\n")
    refused = hedging("load", folder, "bad.csv")
    assert refused.status == 1
    assert "bad.csv, line 2" in refused.err
    assert hedging("pool", "--json").json["version"] is None
    assert re.search(r"AAPL +yes +7 +2025-01-06 +2025-01-15 +4 +2", hedging("load", folder).out)
    assert hedging("load", folder, "--json").json["changed"] is False


def test_the_pool_can_be_set_and_reset(hedging):
    assert hedging("pool", "ko,pep", "xom", "--json").json["pool"] == ["KO", "PEP", "XOM"]
    assert hedging("pool", "KO").status == 1
    assert len(hedging("pool", "--reset", "--json").json["pool"]) == 8


def test_upsert_prints_the_scripts_one_line_and_needs_no_store(hedging, home_folder):
    hedging("upsert", *flags(7))
    assert hedging("upsert", *flags(6, action="CLOSE")).out == (
        f'{{"path": "{RESULT}", "pair": "AAPL, MSFT", "action_recorded": "CLOSE", '
        '"date_recorded": "2025-01-06", "total_records": 2, "start_date": "2025-01-06", '
        '"end_date": "2025-01-07"}\n'
    )
    assert list(RESULT.parent.glob("[!.]*")) == [RESULT]
    assert not home_folder.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"left": ""},
        {"left": "msft"},
        {"target_date": "20250301"},
        {"target_date": "0225-03-01"},
        {"left_price": "nan"},
        {"left_price": "inf"},
        {"right_price": 0},
        {"action": "hold"},
        {"status": "done"},
        {"model": " "},
    ],
)
def test_upsert_exits_2_on_wrong_usage(hedging, change):
    assert hedging("upsert", *flags(**change)).status == 2
    assert not RESULT.parent.exists()


def test_date_offset_prints_as_it_goes(hedging):
    assert hedging("date-offset", "2025-03-03", 7, 0, 365).out == (
        "7\t2025-02-24\n0\t2025-03-03\n365\t2024-03-03\n"
    )
    for bad in ("-1", "1.5", "99999999999"):
        assert hedging("date-offset", "2025-03-03", 7, bad)[:2] == (2, "7\t2025-02-24\n")
    assert hedging("date-offset", "2025-03-03").status == 2
    assert hedging("date-offset", "20250303", 1).status == 2


def test_one_files_figures_are_top_level_keys_and_need_no_data(hedging):
    two_days(hedging, "SHORT_LONG")
    score = hedging("score", RESULT, "--json").json
    assert (score["cumulative_return_pct"], score["max_drawdown_pct"]) == pytest.approx((-5, 5))
    assert (score["sharpe"], score["rank"], score["trades"]) == (None, None, 1)
    assert score["curves"]["equity"]["held_benchmark"] == [1, 1.05]
    assert re.search(r"Benchmark +-5.000%.*\n.*\nPair held +\+5.000%", hedging("score", RESULT).out)


def test_several_files_make_one_table_best_first(hedging, market):
    two_days(hedging, "SHORT_LONG", model="a")
    two_days(hedging, model="a model with a name that is too long for its column", right_price=199)
    table = hedging("score", RESULT.parent)
    assert re.findall(r"AAPL/MSFT +(\S+)", table.out) == ["+5.00%", "-5.00%"]
    assert "199 recorded" in " ".join(table.err.split())
    assert len(hedging("score", RESULT.parent, "--json").json["runs"]) == 2


def test_runs_go_into_the_store_and_come_out_the_same(hedging):
    two_days(hedging)
    for _ in range(2):
        assert hedging("runs", "import", RESULT, "--json").json["total"] == 1
    assert hedging("runs", "show", "GPT-5.4", "--json").json["trading_days"] == 2
    exported = hedging("runs", "export", "gpt-5_4", "--output-root", "out").out.strip()
    assert Path(exported).read_bytes() == RESULT.read_bytes()
    assert hedging("upsert", *flags(8), "--store").json["total_records"] == 3
    assert [hedging("runs", "delete", "gpt-5_4").status for _ in range(2)] == [0, 1]
    assert "no runs" in hedging("runs", "list").out


def test_two_files_of_one_model_are_not_mixed(hedging):
    two_days(hedging, output_root="a")
    two_days(hedging, "SHORT_LONG", output_root="b")
    assert "its own --model" in hedging("runs", "import", "a", "b").err
    assert hedging("runs", "list", "--json").json["runs"] == []


def test_the_skills_scripts_run_in_a_python_that_cannot_import_canary(hedging):
    assert hedging("skill", "my skill").status == 0
    Path("canary.py").write_text("raise SystemExit('a stray module was imported')")

    def script(name, *arguments):
        command = [sys.executable, "-I", "-S", f"my skill/scripts/{name}.py", *arguments]
        env = os.environ | {"PYTHONPATH": ".", "PATH": ""}
        return subprocess.run(command, capture_output=True, text=True, env=env)

    offsets = script("date_offset", "2025-03-03", "7", "x")
    assert (offsets.returncode, offsets.stdout) == (2, "7\t2025-02-24\n")
    assert json.loads(script("upsert_hedging_decision", *flags()).stdout)["path"] == str(RESULT)


def test_the_skill_lists_every_tool_with_its_exact_arguments(hedging):
    hedging("skill", "skill")
    text = Path("skill/SKILL.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|(.*)\|(.*)\|$", text, re.MULTILINE)
    listed = {name: [set(re.findall(r"`(\w+)`", cell)) for cell in cells] for name, *cells in rows}
    for name, tool in TOOLS.items():
        required = set(tool.input_schema.get("required", ()))
        assert listed[name] == [required, tool.input_schema["properties"].keys() - required]


def test_an_edited_skill_is_replaced_only_by_force(hedging):
    assert [hedging("skill", "skill").status for _ in range(2)] == [0, 0]
    Path("skill/SKILL.md").write_text("mine")
    assert hedging("skill", "skill").status == 1
    assert Path("skill/SKILL.md").read_text() == "mine"
    assert hedging("skill", "skill", "--force").status == 0


def test_an_imported_run_is_listed_at_the_loaded_prices_with_its_own_beside(hedging, market, store):
    hedging("upsert", *flags(6, action="LONG_SHORT", left_price=99.8))
    hedging("upsert", *flags(7, left_price=110.2))

    imported = hedging("runs", "import", RESULT, "--json").json
    (listed,) = hedging("runs", "list", "--json").json["runs"]

    assert imported["runs"] == ApiClient.of(store).get("/api/hedging/runs").json["runs"] == [listed]
    gains = [listed[which]["cumulative_return_pct"] for which in ("score", "recorded")]
    assert gains == pytest.approx([5, 5.21], abs=0.001)
    assert re.search(r"\+5.00% +- +\+5.21%", hedging("runs", "list").out)


def test_a_score_says_when_news_of_its_own_day_could_be_read(hedging, market):
    two_days(hedging)

    assert "visible on their own date" in " ".join(hedging("score", RESULT).err.split())
