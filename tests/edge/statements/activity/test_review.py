"""The review of an Activity CSV: alone, beside other CSVs, and beside Flex."""

import io
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import permutations
from random import Random

import pytest

from canary.app.inbox import kind_by_content
from canary.common.calendars.nyse import sessions_between
from canary.edge.review.evidence.merge import fold
from canary.edge.review.evidence.reconcile import reconcile
from canary.edge.statements.files import read_file
from tests.faults.desk import zipped
from tests.generators.activity.statement import activity_csv
from tests.generators.eventful import EventfulAccount
from tests.support.account import built
from tests.support.activity import OWNER, edited, saved, without
from tests.support.flex import buy, cash, statement
from tests.support.review import Closes, closes, column, impacts, pick, reasons

DAY = timedelta(days=1)
BOLT = {"conid": 1002, "symbol": "BOLT", "assetCategory": "STK", "currency": "USD"}


def evidence_of(*files):
    return fold([e for f in files for e in read_file("s", lambda f=f: [f]).accounts.values()])


def counted(*files):
    """The quantities and amounts that count, which no order of arrival may change."""
    [found] = {
        (
            tuple(sorted(fill.quantity for fill in evidence.trades)),
            tuple(sorted(row.amount for row in evidence.cash_transactions)),
        )
        for evidence in (reconcile(evidence_of(*order)) for order in permutations(files))
    }
    return found


ALONE = ((-100, -1, 1, 1000), (20, 750, 750))


def test_a_csv_alone_gives_every_answer(review):
    result = review(saved(), closes(6, {"03-04": 5.5, "03-05": 6}, "BOLT"))
    edge = result.edge

    assert pick(edge["account"], "profit_loss_base external_flows_base") == (1717.5, 1500)
    assert edge["returns"]["time_weighted_pct"] == 10.8125
    lines = "positions_base dividends_base unexplained_base"
    assert pick(edge["attribution"], lines) == (1697.5, 20, 0)
    assert column(edge["attribution"]["by_symbol"], "symbol total_base") == [
        ("ACME", 1199),
        ("BOLT", 498.5),
    ]
    assert edge["realized_stocks"]["known_pnl_base"] == 2199
    assert edge["open_stocks"]["known_pnl_base"] == 498.5
    assert column(edge["options"]["ended"]["positions"], "ending") == ["assignment"]
    assert impacts(result.change)[:2] == [498.5, 498.5]
    assert "Flex query would add" in edge["setup"]["steps"][-1]
    assert not any(OWNER in result.run(command, "--json")[1] for command in ("edge", "changes"))


def test_a_foreign_trade_has_no_rate_and_no_flex_query_is_demanded(review):
    result = review(saved(edited("USD,BOLT", "EUR,BOLT")), closes(5.5, of="BOLT"))

    assert reasons(result.change)[0] == "missing_fx"
    assert result.edge["attribution"]["source"] == "broker_summary"
    assert "tick" not in " ".join(result.edge["setup"]["steps"])


def test_a_file_that_does_not_add_up_is_not_current_until_a_good_one_covers_it(review):
    result = review(saved(edited("Ending Value,18", "Ending Value,19")), closes(5.5, of="BOLT"))

    assert pick(result.edge, "state reason") == ("degraded", "evidence_contradictory")
    assert "its Ending Value is 19,217.50" in " ".join(result.edge["warnings"])

    result.add(saved())

    assert pick(result.edge, "state warnings") == ("current", [])
    assert result.edge["account"]["profit_loss_base"] == 1717.5


@pytest.mark.parametrize("year", [2024, 2025])
def test_an_annual_statement_gives_its_year_and_no_window_inside_it(year):
    period = f"January 1, {year} - December 31, {year}"
    annual = edited("March 1, 2025 - March 31, 2025", period, "2025-0", f"{year}-0")

    year, quarter = (built(evidence_of(saved(annual)), window=w) for w in ("365d", "90d"))

    assert year.review.figures.account.profit_loss_base == Decimal("1717.5")
    assert quarter.review.figures.account is None


def test_a_second_saving_of_a_statement_counts_nothing_twice():
    assert counted(saved(), saved(edited("10:30:15", "10:30", "5.5,5.5", "5.50001,5.5"))) == ALONE


def test_overlapping_csvs_count_each_row_once():
    later = edited(
        *("March 1, 2025 - March 31", "March 6, 2025 - April 30", "2025-04-02", "2025-05-02"),
        text=without("Trades,Data,Order,Stocks,USD,BOLT", "Trades,Data,Trade"),
    )
    option = 'Trades,Data,Order,Equity and Index Options,USD,ACME 21MAR25 60.0 C,"2025-03-05'

    assert counted(saved(), saved(without(option, text=later))) == ALONE


def test_flex_wins_on_its_days():
    fills = [buy("03-04 10:30:15", 600, 5.5, BOLT), buy("03-04 10:30:17", 400, 5.5, BOLT)]
    flex = statement(*fills, cash("03-04", 9), last="03-04")

    assert counted(saved(), flex) == ((-100, -1, 1, 400, 600), (9, 20, 750, 750))


def test_rows_that_flex_reports_on_another_day_count_once():
    evening = saved(edited("2025-03-04, 10:30", "2025-03-04, 19:30"))
    next_day = buy("03-04 19:30:15", 1000, 5.5, BOLT, tradeDate="20250305", reportDate="20250305")
    early = statement(cash("03-04", 750, settleDate="20250307"), last="03-04")

    assert counted(evening, early) == ALONE
    assert counted(evening, statement(next_day, first="03-05", last="03-05"))[0] == (-100, 1, 1000)


def test_a_contract_that_a_csv_does_not_list_is_the_one_that_flex_names():
    flex = statement(buy("04-04", 5, 6, BOLT), first="04-01")

    fills = reconcile(evidence_of(saved(without("Financial")), flex)).trades

    assert {fill.conid for fill in fills if fill.symbol == "BOLT"} == {"1002"}


def test_it_is_found_in_an_archive_a_folder_and_the_inbox(canary, tmp_path):
    archive = zipped(**{"U5550123.txt": saved(), "README.txt": b"hello"})
    (tmp_path / "all").mkdir()
    for name, content in {"a.csv": saved(), "b.zip": archive, "ACME.csv": b"date,close"}.items():
        (tmp_path / "all" / name).write_bytes(content)

    assert (
        column(canary("import", tmp_path / "all", "--json").json["statements"], "last")
        == ["2025-03-31"] * 2
    )
    assert kind_by_content("a.zip", io.BytesIO(archive)) == "statements"
    checked = canary("reporting", "check", tmp_path / "all" / "a.csv", "--json").json
    assert (checked["complete"], checked["statements"][0]["source"]) == (True, "activity_csv")


def test_a_first_import_on_a_terminal_ends_with_the_review(canary, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_bytes(saved())
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)

    assert "+1,717.50" in canary("import", tmp_path / "a.csv").out
    assert "+1,717.50" not in canary("import", tmp_path / "a.csv").out


# A CSV has a row for each order, with no ids, and no daily equity or closes.
ONLY_IN_FLEX = ("id", "_ids", "executed_at", "execution_count", "close_source", "horizon_close")
ANSWERS = "attribution against_not_trading options realized_stocks open_stocks action_rollups"


def comparable(value, number=float):
    if isinstance(value, dict):
        return {k: comparable(v, number) for k, v in value.items() if not k.endswith(ONLY_IN_FLEX)}
    if isinstance(value, list):
        return [comparable(each, number) for each in value]
    return number(value) if isinstance(value, float) else value


@pytest.mark.parametrize(
    "seed", [11, *(pytest.param(n, marks=pytest.mark.soak) for n in range(2, 30) if n != 11)]
)
def test_both_forms_of_one_account_give_one_review(review, seed):
    chance = Random(seed)
    last = chance.choice(sessions_between(date(2025, 7, 31), date(2025, 12, 31)))
    account = EventfulAccount(seed, last=last, single_currency=True)
    prices = Closes(tuple(account.closes_csv().decode().splitlines()[1:]))
    cut = account.first + DAY * chance.randrange(30, 200)

    def flex(first=None):
        return account.statement(first, generated=datetime(2026, 2, 1))

    def answers(*files):
        result = review(*files, prices)
        assert not result.warnings
        profit = result.edge["account"]["profit_loss_base"]
        return [profit, result.changes, *pick(result.edge, ANSWERS)]

    expected = comparable(answers(flex()), lambda figure: pytest.approx(figure, abs=0.0005))
    parts = activity_csv(account, cut - 20 * DAY), activity_csv(account, last=cut)
    for files in ([activity_csv(account)], parts, [flex(cut), activity_csv(account)]):
        assert expected == comparable(answers(*files))
