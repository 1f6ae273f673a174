"""What did I make this year, each month, since the start, and over all accounts? Asked on a phone,
and compared with the household's separate calculation."""

from calendar import monthrange
from datetime import date

import pytest
from playwright.sync_api import expect

from tests.app.page.browser import fact, signed
from tests.generators.account import SampleAccount
from tests.generators.activity.statement import activity_csv
from tests.generators.household import FIRST, LAST, Household
from tests.support.review import Reviewed


@pytest.fixture(scope="module")
def household():
    return Household(1)


@pytest.fixture(scope="module")
def held(household, tmp_path_factory):
    return Reviewed(tmp_path_factory.mktemp("household")).add(*household.statements())


def month(year, number):
    return date(year, number, 1), date(year, number, monthrange(year, number)[1])


def expect_result(visit, household, first, last, currency="USD"):
    gain, _, percent = household.result(first, last, currency)
    summary = visit.region("Account")
    expect(summary.locator(".lead").first).to_have_text(f"{signed(gain)} {currency}")
    places = 4 if abs(percent) < 1 else 2
    expect(fact(summary, "Return, time-weighted").locator("b")).to_have_text(
        f"{signed(percent, places)}%"
    )


def expect_every_month_and_year(visit, household, currency):
    cells = []
    for year in range(LAST.year, FIRST.year - 1, -1):
        for days in (
            (date(year, 1, 1), date(year, 12, 31)),
            *(month(year, n + 1) for n in range(12)),
        ):
            gain, _, percent = household.result(*days, currency)
            cells += [signed(gain, 0), f"{signed(percent)}%"]
    expect(visit.page.locator(".cell > b, .cell > b + small")).to_have_text(cells)


def trades_of(household, year):
    rows = (row for each in household.accounts for row in each.rows if row.tag == "Trade")
    return sorted(
        (row["tradeDate"] for row in rows if row["tradeDate"][:4] == str(year)), reverse=True
    )


def expect_orders_of_its_own_account(visit):
    """Two of the accounts trade ACME."""
    trip = visit.rows("Round trips").filter(has_text="ACME").first
    trip.locator(".opener").click()
    owners = trip.locator("+ tr").get_by_role("table", name="Orders").get_by_text("U****")
    owners.first.wait_for()
    assert set(owners.all_inner_texts()) == {trip.locator(".under").inner_text()}


def test_this_year_each_month_since_the_start_and_over_all_accounts(phone, serve, household, held):
    page = phone.go(serve(held.store).link()).page
    expect(page.get_by_role("combobox", name="Account")).to_have_value("All accounts")
    this_year = household.result(date(2025, 1, 1), LAST)[0]
    expect(fact(page, "Year to date")).to_contain_text(signed(this_year))
    expect(fact(page, "Year to date")).to_be_in_viewport(ratio=1)

    expect_result(phone.choose("Period", "All time", "All time"), household, FIRST, LAST)
    expect_every_month_and_year(phone, household, "USD")
    for at, own in enumerate(household.accounts):
        gain = own.equity[LAST] - own.equity[min(own.equity)] - own.flows.total()
        expect(phone.rows("By account").nth(at)).to_contain_text(f"{signed(gain)} {own.base}")
    expect(phone.rows("From opening to closing equity")).to_contain_text(["Currency on accounts"])
    phone.check()

    expect_result(phone.choose("Currency", "EUR"), household, FIRST, LAST, "EUR")
    expect_every_month_and_year(phone, household, "EUR")
    march = page.get_by_role("group", name="2023").get_by_role("link", name="Mar")
    march.click()
    expect(page.locator("h1")).to_have_text("March 2023")
    expect(page.locator("h1")).to_be_in_viewport()
    expect_result(phone, household, *month(2023, 3), "EUR")
    page.reload()
    expect_result(phone, household, *month(2023, 3), "EUR")
    page.go_back()
    expect(march).to_be_in_viewport()

    page.go_forward()
    expect_result(phone.follow("Next month, Apr", "April 2023"), household, *month(2023, 4), "EUR")
    phone.follow("2023", "2023")
    expect(phone.rows("Every change").locator(".opener")).to_have_text(trades_of(household, 2023))
    expect(phone.rows("Every change").first).to_contain_text("U****")
    expect_orders_of_its_own_account(phone)
    phone.rows("By account").get_by_role("link", name="U****111").click()
    expect(page.locator(".heading .note").first).to_have_text(
        "U****111 · 2023-01-01 to 2023-12-31, in USD"
    )


def test_a_period_that_is_not_held_gets_the_apis_words_and_a_way_on(phone, serve, household, held):
    site = serve(held.store)
    page = phone.go(site.link("year=1999")).page

    for asked in ({"year": 1999}, {"period": "decade"}, {"currency": "JPY"}):
        page.goto(f"{site.url}/#{'='.join(map(str, *asked.items()))}")
        said = site.api.get("/api/edge", account="all", **asked).json["message"]
        expect(page.get_by_role("alert")).to_have_text(said.replace("`", ""))
    phone.expect_refusal(400)

    phone.follow("Show the latest 365 days", "365 days").choose("Period", "Other days…")
    page.get_by_label("First day").fill("2025-11-12")
    page.get_by_label("Last day").fill("2026-02-01")
    phone.press("Show")
    expect_result(phone, household, date(2025, 11, 12), LAST)
    expect(page.locator(".heading .note").first).to_contain_text("cut to the days held")
    phone.follow("Setup", "Setup").follow("Edge", "2025-11-12 to 2025-12-31")
    expect(page.get_by_role("link", name="Hedging")).to_have_attribute("href", "#tab=hedging")


def test_dates_reach_changes_outside_the_period(desktop, serve, household, held):
    desktop.go(serve(held.store).link("period=mtd&from=2023-01-01&to=2023-12-31"))

    expect(desktop.rows("Every change").locator(".opener")).to_have_text(trades_of(household, 2023))
    expect(desktop.open_row("Every change")).to_contain_text("no daily closes for this contract")


def test_a_saved_page_has_every_month_of_all_accounts(phone, household, held, tmp_path):
    file = tmp_path / "all.html"
    assert held.run("edge", "--account", "all", "--period", "all", "--html", file)[0] == 0

    page = phone.go(file.as_uri()).page

    expect_result(phone, household, FIRST, LAST)
    expect_every_month_and_year(phone, household, "USD")
    expect_orders_of_its_own_account(phone)
    page.get_by_role("group", name="2023").get_by_role("button", name="2023").click()
    expect(phone.rows("Every change").locator(".opener")).to_have_text(trades_of(household, 2023))
    expect(phone.card("Every change")).to_be_focused()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_without_daily_equity_each_statement_opens_and_no_month_is_invented(
    desktop, serve, tmp_path
):
    account = SampleAccount(last=date(2025, 2, 28))
    files = activity_csv(account, last=date(2025, 1, 21)), activity_csv(account, date(2025, 1, 22))
    site = serve(Reviewed(tmp_path).add(*files).store)
    first, _ = site.api.get("/api/edge").json["calendar"]["statements"]

    page = desktop.go(site.link()).page

    expect(page.locator(".cell")).to_have_count(0)
    expect(page.get_by_role("img", name="Daily equity")).to_have_count(0)
    desktop.follow(first["period"], "2025-01-01 to 2025-01-21")
    expect(page.locator(".lead").first).to_contain_text(signed(first["profit_loss_base"]))
