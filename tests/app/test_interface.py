"""`Canary()` gives what the commands and the API give, and its manual's examples run."""

import inspect
import re
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from canary import BadInput, Canary, NotFound
from canary.hedging.model.market.view import MarketView
from canary.sample.market import sample_market
from tests.generators.account import SampleAccount
from tests.support.api import ApiClient
from tests.support.flex import buy, statement
from tests.support.stack import deployed

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


@pytest.fixture
def one_trade(tmp_path):
    (tmp_path / "one.xml").write_bytes(statement(buy("03-03", 100, 50)))
    return tmp_path / "one.xml"


def test_the_manuals_examples_run(tmp_path):
    account = SampleAccount(first=date(2025, 6, 2))
    (tmp_path / "statement.xml").write_bytes(account.statement())
    (tmp_path / "closes.csv").write_bytes(account.closes_csv())
    (tmp_path / "prices.csv").write_bytes(sample_market().prices)
    program = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL))

    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)

    lines = printed.splitlines()
    assert re.fullmatch(r"current -?\d+\.\d+ USD", lines[0])
    # Three windows of two strategies, each in four views.
    assert lines[-3:] == ["period_not_held", "completed ['hold', 'reversal']", "24"]


@pytest.mark.parametrize("documented", [Canary, MarketView])
def test_the_manual_names_every_member_and_argument(documented):
    members = {name: each for name, each in vars(documented).items() if not name.startswith("_")}
    functions = filter(inspect.isfunction, members.values())
    arguments = {name for each in functions for name in inspect.signature(each).parameters}
    in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", MANUAL))))

    assert (members.keys() | arguments) - in_code <= {"self", "settings"}


def test_importing_the_package_imports_nothing_else():
    program = "import sys; had = {*sys.modules}; import canary; print(*{*sys.modules} - had)"

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "canary\n"


def test_the_default_store_is_the_commands_and_the_review_is_the_apis(one_trade, store):
    Canary().import_statements(one_trade)

    assert Canary().review().model_dump(mode="json") == ApiClient.of(store).get("/api/edge").json


def test_a_refused_file_raises_the_commands_message_and_stops_no_other(one_trade, canary):
    bad = one_trade.with_name("bad.xml")
    bad.write_text("<html/>")

    with pytest.raises(BadInput) as refused:
        Canary().import_statements(bad, one_trade)

    assert refused.value.message in canary("import", bad).err
    assert Canary().review().coverage.trade_changes == 1


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda c: c.review(window="7d"), BadInput, "window should be '90d' or '365d'"),
        (lambda c: c.review(year=2025, end="2025-03-01"), BadInput, "not both"),
        (lambda c: c.review(change_id="change_00000000"), BadInput, "change_00000000"),
        (lambda c: c.backtest_tables("none"), NotFound, "none"),
        (lambda c: c.changes(start="March"), BadInput, "start should be a valid date"),
        (lambda c: c.import_prices(), BadInput, "at least one file"),
        (lambda c: c.import_prices("none.csv"), BadInput, "none.csv"),
        (lambda c: c.load_market("none.csv"), BadInput, "none.csv"),
        (lambda c: c.backtest("2025-01-02", "2025-02-03", window=7), BadInput, "window_days"),
    ],
)
def test_bad_arguments_raise_named_errors(one_trade, call, error, cause):
    Canary().import_statements(one_trade)

    with pytest.raises(error, match=cause):
        call(Canary())


def test_a_table_says_when_the_review_is_missing_or_not_current(one_trade):
    with pytest.raises(BadInput, match="There is no review"):
        Canary().changes()
    Canary().import_statements(one_trade)

    with pytest.warns(UserWarning, match="The review is degraded"):
        assert Canary().changes()["delta_quantity"].to_pylist() == [100]


def test_a_stack_is_opened_by_name(one_trade, home_folder):
    with deployed() as stack:
        Canary(stack="trading").import_statements(one_trade)

        assert stack.api.get("/api/edge").json["coverage"]["trade_changes"] == 1
    assert not home_folder.exists()


@pytest.mark.filterwarnings("ignore:The review is")
def test_the_real_year_gives_its_known_answers(shared_data, tmp_path):
    canary = Canary(home=tmp_path / "year")
    canary.import_statements(shared_data / "flex/year-stocks-options-chf.xml")
    canary.import_prices(shared_data / "prices/MSTR.csv")

    review, changes = canary.review(), canary.changes()

    counts = review.coverage
    assert (len(changes), counts.eligible_changes, counts.booked_movements) == (144, 64, 9)
    assert counts.scored_by_horizon == {"1": 19, "5": 10, "20": 5}
    impacts = (changes[f"decision_impact_base_{n}"].drop_null().to_pylist() for n in (1, 5, 20))
    totals = [sum(round(impact, 2) for impact in each) for each in impacts]
    assert totals == [Decimal("-460.11"), Decimal("578.74"), Decimal("1422.37")]
    assert round(review.realized_stocks.known_pnl_base, 2) == Decimal("-164563.34")
    assert round(canary.review(year=2025).attribution.profit_loss_base, 2) == Decimal("-191854.80")
