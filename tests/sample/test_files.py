"""The generated files look like the broker's, and are the same bytes everywhere."""

import csv
import io
import json
import statistics
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from hashlib import sha256
from xml.etree import ElementTree

import pytest

from canary.sample import account as demo
from canary.sample.market import COINTEGRATED_PAIRS, sample_market
from tests.generators.account import SampleAccount
from tests.generators.bulk import BulkAccount

DAY = timedelta(days=1)


@pytest.fixture(scope="module")
def account():
    return SampleAccount()


def rows(statement, tag):
    return [row.attrib for row in ElementTree.fromstring(statement).iter(tag) if row.attrib]


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def bulk_statement(executions, symbols, **options):
    stream = io.BytesIO()
    BulkAccount(executions, symbols).write_statement(stream, **options)
    return stream.getvalue()


def test_every_python_generates_the_same_bytes(account):
    files, extensible = (
        (each.statement(), each.closes_csv(), each.protection_jsonl())
        for each in (demo.SampleAccount(), account)
    )
    everything = b"".join((*files, *sample_market(), bulk_statement(300, 7)))

    assert sha256(everything).hexdigest()[:16] == "aa8ca3cb6d508329"
    assert extensible == files


def test_another_seed_gives_another_account(account):
    assert SampleAccount(seed=2).ledger.days[-1].equity != account.ledger.days[-1].equity


def test_a_statement_says_that_it_is_generated(account):
    assert ElementTree.fromstring(account.statement()).get("queryName").startswith("Generated")


def test_a_trade_row_has_the_attributes_of_a_real_one_in_their_order(account, shared_data):
    real = rows((shared_data / "flex/year-stocks-options-chf.xml").read_bytes(), "Trade")[0]

    assert {tuple(row) for row in rows(account.statement(), "Trade")} == {tuple(real)}


def test_two_periods_hold_the_rows_of_the_whole(account):
    halves = account.statement(last=date(2025, 7, 5)), account.statement(first=date(2025, 7, 6))

    for tag in ("Trade", "CashTransaction", "Transfer", "OptionEAE", "PriorPeriodPosition"):
        assert rows(halves[0], tag) + rows(halves[1], tag) == rows(account.statement(), tag)


def test_equity_begins_on_the_weekday_before_the_period(account):
    statement = account.statement(date(2025, 3, 3), date(2025, 3, 4))

    equity = rows(statement, "EquitySummaryByReportDateInBase")
    [nav] = rows(statement, "ChangeInNAV")

    assert [row["reportDate"] for row in equity] == ["20250228", "20250303", "20250304"]
    assert (nav["startingValue"], nav["endingValue"]) == (equity[0]["total"], equity[-1]["total"])


def test_a_period_is_cut_to_the_life_of_the_account(account):
    assert account.statement(date(2020, 1, 1), date(2030, 1, 1)) == account.statement()
    with pytest.raises(ValueError, match="no day"):
        account.statement(date(2026, 1, 1), date(2026, 1, 5))


def test_a_commission_is_overstated_until_the_day_of_its_restatement(account):
    [(day, corrected)] = account.restatements
    draft, final = (
        account.statement(day, day, generated=datetime.combine(when, time(5)))
        for when in (corrected - DAY, corrected)
    )

    def total(statement, tag, attribute):
        return sum(Decimal(row[attribute]) for row in rows(statement, tag))

    assert total(final, "Trade", "ibCommission") - total(draft, "Trade", "ibCommission") == 25
    assert total(final, "ChangeInNAV", "endingValue") > total(draft, "ChangeInNAV", "endingValue")
    assert total(final, "Trade", "transactionID") == total(draft, "Trade", "transactionID")


def test_closes_are_adjusted_only_for_splits_that_have_happened(account):
    [split] = account.splits
    day = date(2025, 1, 2)
    raw = account.closes(split_adjusted=False)["MAPLE"][day]

    assert account.closes(through=split.day - DAY)["MAPLE"][day] == raw
    assert account.closes(through=split.day)["MAPLE"][day] == raw / 2


def test_protection_records_name_executions_of_the_statement(account):
    records = [json.loads(line) for line in account.protection_jsonl().splitlines()]
    placed = [row for row in rows(account.statement(), "Trade") if row["orderReference"]]

    assert [(r["execution_id"], r["conid"]) for r in records if r["kind"] == "execution"] == [
        (row["ibExecID"], row["conid"]) for row in placed
    ]
    assert {r["order_reference"] for r in records if r["kind"] == "proposal"} == {
        row["orderReference"] for row in placed
    }


@pytest.mark.parametrize(("executions", "symbols"), [(0, 3), (1, 1), (700, 1), (501, 40)])
def test_a_bulk_statement_has_exactly_the_executions_and_symbols_asked_for(executions, symbols):
    trades = rows(bulk_statement(executions, symbols), "Trade")

    assert len({row["transactionID"] for row in trades}) == len(trades) == executions
    assert len({row["symbol"] for row in trades}) == min(executions, symbols)
    assert all(len(row) == 85 for row in trades)


@pytest.mark.peers
def test_ibflex_parses_the_generated_statements(account):
    from ibflex import parser

    [year] = parser.parse(account.statement()).FlexStatements
    [bulk] = parser.parse(bulk_statement(500, 20, broker_closes=True)).FlexStatements

    assert [trade.quantity for trade in year.Trades] == [f.quantity for f in account.ledger.fills]
    assert len(bulk.Trades) == 500


def test_the_hedging_market_prices_the_pool_and_spy_on_every_session():
    prices = table(sample_market().prices)

    symbols = sorted({row["symbol"] for row in prices})
    assert " ".join(symbols) == "AAPL ADBE AMZN GOOGL META MSFT NVDA SPY TSLA"
    assert len(prices) == 9 * (250 + 252 + 250)
    for row in prices:
        assert 0 < Decimal(row["low"]) <= Decimal(row["close"]) <= Decimal(row["high"])


def test_tied_prices_keep_their_ratio_and_others_drift_apart():
    prices = table(sample_market().prices)

    def deviation_of_ratio(*pair):
        left, right = ([float(r["adj_close"]) for r in prices if r["symbol"] == s] for s in pair)
        return statistics.stdev(a / b for a, b in zip(left, right, strict=True))

    assert all(deviation_of_ratio(*pair) < 0.03 for pair in COINTEGRATED_PAIRS)
    assert deviation_of_ratio("NVDA", "TSLA") > 0.1


def test_every_text_of_the_hedging_market_says_that_it_is_generated():
    market = sample_market()
    texts = [row["highlights"] for row in table(market.news)]
    texts += [
        row[part] for row in table(market.filings) for part in ("mda_content", "risk_content")
    ]

    assert {text.split()[0] for text in texts} == {"[GENERATED]"}
