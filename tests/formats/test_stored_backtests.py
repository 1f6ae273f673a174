"""`backtests-2.zip` holds generated prices, and three backtests that the release of format 2 ran.

It scored `ruined` as recovering, `halted` at the leg's last price, and `overlapping` not at all.
"""

import zipfile
from pathlib import Path

import pytest

from canary import Canary
from canary.hedging.jobs.market import set_pool
from tests.formats.answers import leaves


@pytest.fixture
def released(home_folder):
    with zipfile.ZipFile(Path(__file__).with_name("backtests-2.zip")) as archive:
        archive.extractall(home_folder)
    return Canary(home=home_folder)


def figures(report):
    return dict(leaves(report.model_dump(mode="json", include={"results", "windows", "warnings"})))


@pytest.mark.parametrize("name", ["ruined", "halted", "overlapping"])
def test_an_old_report_reads_as_the_same_backtest_run_today(released, name):
    old = released.backtest_report(name)

    again = released.backtest(**old.request.model_dump(mode="json"))

    assert figures(old) == pytest.approx(figures(again))
    assert released.compare(name, again.id).differences[-1].difference_pct is not None


def test_a_rebuild_stores_them_and_a_read_writes_nothing(released, canary, store):
    before = set(store.objects("backtests/"))
    ruined = released.backtest_report("ruined")
    assert ruined.results[0].overall.realistic.cumulative_return_pct == -100
    assert set(store.objects("backtests/")) == before

    assert canary("rebuild").status == 0
    set_pool(store, ["AAA", "BBB"])

    assert set(store.objects("backtests/")) > before
    assert figures(released.backtest_report("ruined")) == figures(ruined)


def test_a_damaged_backtest_does_not_stop_a_rebuild(released, canary, store):
    next((store.root / "objects/backtests/halted/windows").iterdir()).write_text("{")

    assert canary("rebuild").status == 0
