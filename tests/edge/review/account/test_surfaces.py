"""The views of the whole account, through the store to every way of asking."""

import csv
from datetime import date

import pytest

from canary.common.checking import checked
from canary.common.errors import BadInput
from canary.edge.model.queries import (
    ChangeFilter,
    EdgeQuery,
    PeriodQuery,
    PricesQuery,
    SymbolsQuery,
)
from canary.edge.queries.reader import EdgeReader
from tests.generators.account import SampleAccount
from tests.support.account import built, evidence_of, lines_of
from tests.support.flex import CALL, booked, buy, equity, held, marked, sell, statement, transfer
from tests.support.review import closes, column, pick

Y2023 = statement(
    marked((0, 0), (10, 60)),
    buy("2023-01-02", 10, 50),
    held(10, markPrice=60),
    equity("2022-12-30", 1000),
    equity("2023-12-29", 1100),
    first="2023-01-01",
    last="2023-12-31",
)
Y2024 = statement(
    held(10, markPrice=70),
    equity("2023-12-29", 1100),
    equity("2024-01-02", 1100),
    equity("2024-12-31", 1200),
    first="2024-01-01",
    last="2024-12-31",
)
SPRING = statement(
    transfer("03-03", 100, worth=5000),
    sell("03-05", 1, 2, CALL),
    booked("03-21", 1, 0, CALL, notes="A"),
    booked("03-21", -100, 50, notes="A"),
    held(10, markPrice=40),
    equity("2024-12-31", 1200),
    equity("04-30", 6100),
    first="01-01",
)


@pytest.fixture(scope="module")
def held_years(review):
    spy = closes(10, of="SPY", first="2024-12-02")
    return review(Y2023, Y2024, spy).add(SPRING)


def test_movements_are_listed_and_paged_beside_the_changes(held_years):
    reader = EdgeReader(held_years.store)

    listing = held_years.ask("changes", "--symbol", "acme")
    first = reader.changes(ChangeFilter(), limit=1)
    second = reader.changes(ChangeFilter(), first.next_offset, 1)

    assert column(listing["movements"], "date kind quantity") == [
        ("2025-03-03", "transfer", 100),
        ("2025-03-21", "delivery", -100),
    ]
    assert (len(first.changes), first.movement_count) == (1, 2)
    assert (second.changes, second.movements[0].kind, second.next_offset) == ([], "delivery", None)
    assert reader.changes(ChangeFilter(action="open")).movements == []


def test_a_symbol_opens_into_its_contracts(held_years):
    [acme] = EdgeReader(held_years.store).symbols(SymbolsQuery(symbol="acme")).symbols

    assert [(c.symbol, c.result_base) for c in acme.contracts] == [
        ("ACME", -300),
        (CALL["symbol"], 200),
    ]
    assert acme.result.total_base == held_years.edge["attribution"]["profit_loss_base"] == -100


def test_a_stock_that_was_only_held_has_a_chart(review):
    result = review(held(10), closes(50, {"04-01": 55}))

    [line] = EdgeReader(result.store).prices(PricesQuery(symbol="ACME")).lines

    assert (line.closes[0], line.closes[-1], line.marks) == (50, 55, [])


def test_the_curve_has_the_same_flows_in_spy(held_years):
    curve = EdgeReader(held_years.store).equity(PeriodQuery())

    values = {str(point.day): point.value_base for point in curve.same_flows}
    assert pick(values, "2024-12-31 2025-02-28 2025-03-03 2025-04-30") == (1200, 1200, 6200, 6200)


def test_since_reports_new_movements_and_the_change_in_the_result(held_years):
    since = held_years.ask("edge", "--since", "previous")["since"]

    assert column(since["new_movements"], "kind") == ["transfer", "delivery"]
    figures = "profit_loss_before_base profit_loss_change_base profit_loss_since_base"
    assert pick(since, figures) == (100, -200, -100)


def test_the_export_has_the_whole_account(held_years, tmp_path):
    rows = held_years.ask("export", tmp_path)["rows"]

    with (tmp_path / "attribution.csv").open(encoding="utf-8-sig") as file:
        figures = {row["figure"]: row["value"] for row in csv.DictReader(file)}
    assert pick(rows, "holdings movements ended_options") == (2, 2, 1)
    assert float(figures["profit_loss_base"]) == -100


def test_the_fingerprint_depends_on_a_mark():
    def fingerprint(mark):
        return built(evidence_of(buy("03-05", 10, 50), held(10, markPrice=mark))).review.fingerprint

    assert fingerprint(55) == fingerprint(55) != fingerprint(56)


def review_of(reviewed, **period):
    return EdgeReader(reviewed.store).review(checked(EdgeQuery, period))


class TestAnyPeriod:
    def test_an_earlier_year_includes_its_first_day(self, held_years):
        review = review_of(held_years, year=2023)
        listing = EdgeReader(held_years.store).changes(ChangeFilter(year=2023, cut_at_end=True))

        assert (review.window, review.attribution.period_from) == ("period", date(2022, 12, 30))
        assert lines_of(review.attribution) == {"positions": 100}
        assert [change.to_end_base for change in listing.changes] == [100]

    def test_it_may_be_longer_than_a_year_and_is_cut_to_what_is_held(self, held_years):
        review = review_of(held_years, start=date(2019, 1, 1))

        assert (review.covered_from, review.as_of) == (date(2023, 1, 1), date(2025, 4, 30))
        assert (review.account.profit_loss_base, review.attribution.unexplained_base) == (100, 0)

    @pytest.mark.parametrize(
        ("asked", "message"),
        [
            ({"end": date(2019, 12, 31)}, "run from 2023-01-01 to 2025-04-30"),
            ({"start": date(2025, 5, 1)}, "No statement covers the days from 2025-05-01"),
            ({"start": date(2024, 2, 1), "end": date(2024, 1, 1)}, "is after the last"),
        ],
    )
    def test_one_that_is_not_held_is_refused(self, held_years, asked, message):
        with pytest.raises(BadInput, match=message):
            review_of(held_years, **asked)


def test_the_sample_account_shows_every_part():
    account = SampleAccount()

    result = built(evidence_of(account.statement()), account.closes())

    review = result.review.figures
    assert lines_of(review.attribution).keys() >= {"dividends", "interest", "fees", "cash_currency"}
    assert any(row.currency_base for row in review.attribution.by_symbol)
    assert any(row.deliveries_base for row in review.against_not_trading.by_symbol)
    assert review.against_not_trading.covered_pct == 100
    assert review.returns.time_weighted_pct != review.returns.money_weighted_pct
    assert all(fund.profit_loss_base for fund in review.returns.benchmarks)
    assert review.open_stocks.known_pnl_base
    assert review.options.ended.count_by_ending.keys() == {"assignment", "expiration"}
    assert {row.kind for row in result.tables.movements} == {
        "delivery",
        "transfer",
        "corporate_action",
    }
