"""Each state, and an empty store, says what it is and what to do next."""

import re
from datetime import date

import pytest
from playwright.sync_api import expect

from canary.common.health import Problem, RefreshHealth
from canary.common.store.health import update_health
from canary.edge.store.accounts import read_catalog, set_notice
from tests.app.page.browser import fact
from tests.formats.test_stored_formats import unpack
from tests.generators.account import SampleAccount
from tests.generators.activity.statement import activity_csv
from tests.support.flex import buy, statement
from tests.support.review import NOW, Reviewed, decisions

EXPIRED = Problem(code="token_expired", message="The token expired.", next_step="Make a new one.")


def unreadable(held):
    held.add(decisions(300))
    for found in list(held.store.objects("snapshots/")):
        held.store.put(found.key, b"damaged")


def with_expired_token(held):
    held.add(decisions(300))
    health = RefreshHealth(configured=True, attempted_at=NOW, permanent_failure=EXPIRED)
    update_health(held.store, lambda _: health)


# How the store comes about, its state, and words that both tabs must show.
CASES = {
    "empty": (lambda held: None, "Action required", "canary import"),
    "no trades": (lambda held: held.add(statement()), "Current", "No position changed"),
    "unbuilt": (lambda held: held.add(statement(), build=False), "Backfilling", "canary rebuild"),
    "no closes": (lambda held: held.add(buy("03-03", 100, 50)), "Degraded", "closes for ACME"),
    "no section": (lambda held: held.add(without=["Trades"]), "Insufficient evidence", "tick"),
    "expired": (with_expired_token, "Action required", "Make a new one."),
    "unreadable": (unreadable, "Unavailable", "damaged or missing"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_state_shows_its_cause_and_next_step(visit, serve, tmp_path, case):
    prepare, state, words = CASES[case]
    held = Reviewed(tmp_path)
    prepare(held)
    page = visit.go(serve(held.store).link()).page

    expect(page.locator(".pill")).to_contain_text(state)
    expect(page.locator("main")).to_contain_text(words)
    # The others are drawn as these are.
    visit.check() if case in ("no closes", "unreadable") else visit.check_text()

    visit.follow("Setup", "Setup")
    expect(page.locator(".pill")).to_contain_text(state)
    expect(page.locator("main")).to_contain_text(words)


def test_an_empty_store_says_how_to_start_a_backtest(visit, serve, store):
    page = visit.go(serve(store).link("tab=hedging")).page

    expect(page.locator("main")).to_contain_text("canary backtest --start")
    visit.check()


def test_setup_lists_the_last_refresh_and_what_is_missing(visit, serve, tmp_path):
    held = Reviewed(tmp_path).add(buy("03-03", 100, 50), without=["Transfers"])
    update_health(held.store, lambda _: RefreshHealth(succeeded_at=NOW, partial_failure=EXPIRED))

    page = visit.go(serve(held.store).link("tab=setup")).page

    expect(fact(page, "Last success")).to_have_text("2026-06-01 12:00 UTC")
    expect(visit.rows("Missing Flex fields")).to_contain_text(["Transfers"])
    expect(visit.rows("Missing closes")).to_contain_text(["ACME"])
    visit.check()


def test_setup_says_where_the_query_is_made_in_the_portals_words(desktop, serve, store):
    page = desktop.go(serve(store).link("tab=setup")).page
    page.get_by_text("Sections and fields that Canary reads").click()

    for words in ("Performance & Reports > Flex Queries", "IB Order ID*", "Deposits/Withdrawals"):
        expect(page.locator("main")).to_contain_text(words)
    expect(page.locator("main")).not_to_contain_text("ibOrderID")


def test_every_tab_of_a_generated_store_says_so(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(statement())
    set_notice(held.store, "SAMPLE DATA")
    served = serve(held.store)

    for tab in ("edge", "hedging", "setup"):
        page = desktop.go(served.link(f"tab={tab}")).page
        expect(page).to_have_title(f"{tab.title()} · Canary")
        expect(page.locator("main:not([aria-busy])")).to_contain_text("SAMPLE DATA")


def test_one_day_of_statements_is_not_called_a_year(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(statement(first="03-03", last="03-03"))

    main = desktop.go(serve(held.store).link()).page.locator("main")

    expect(main).to_contain_text("The statements cover 1 of the 365 days, beginning on 2025-03-03.")
    expect(main).not_to_contain_text("last 365 days")


@pytest.mark.parametrize(
    "held",
    [{"without": ["Trades"]}, {"rows": [buy("03-03", 100, 50, conid="")]}],
    ids=["no section", "no conid"],
)
def test_trades_that_are_not_listed_are_not_counted_as_none(desktop, serve, tmp_path, held):
    xml = statement(*held.get("rows", ()), without=held.get("without", ()))
    page = desktop.go(serve(Reviewed(tmp_path).add(xml).store).link()).page

    expect(desktop.region("Options").locator(".lead").first).to_have_text("Unknown realized")
    expect(desktop.card("Every change")).to_contain_text("so changes are unknown")
    expect(fact(page, "In the period")).to_have_count(0)
    expect(fact(page, "Stock decisions scored")).to_have_count(0)
    assert not re.search("[Nn]o (position changed|trade changed|trade in)", page.inner_text("main"))
    desktop.follow("Setup", "Setup")
    expect(fact(page, "Changes in 365 days")).to_have_text("unknown")
    expect(desktop.card("Missing closes")).to_contain_text("Unknown")


def test_an_incomplete_activity_csv_is_not_called_complete(desktop, serve, tmp_path):
    lines = activity_csv(SampleAccount(last=date(2025, 1, 31))).splitlines(keepends=True)
    cut = b"".join(each for each in lines if not each.startswith(b"Open Positions"))

    page = desktop.go(serve(Reviewed(tmp_path).add(cut).store).link("tab=setup")).page

    expect(desktop.card("Missing from the Activity CSV")).to_contain_text("Open Positions")
    expect(page.locator("main")).not_to_contain_text("every section")


@pytest.mark.parametrize("version", [1, pytest.param(2, marks=pytest.mark.soak)])
def test_a_review_of_an_earlier_release_is_shown_until_it_is_rebuilt(
    phone, serve, tmp_path, version
):
    store = unpack(version, tmp_path)
    [held] = read_catalog(store).accounts
    twin = held.model_copy(update={"key": f"account_{'0' * 16}", "version": 0})
    store.commit(twin.put(masked="U****999"))

    page = phone.go(serve(store).link()).page

    expect(page.locator("main")).to_contain_text(
        "cannot be added up yet, so this is U****234 alone"
    )
    expect(phone.region("Account").locator(".lead").first).to_contain_text("+1,905.54")
    expect(phone.card("Habits")).to_contain_text("did not work it out")
    expect(phone.open_row("Findings").locator("canvas")).to_be_visible()
    phone.choose("Period", "Year to date", "No such review")
    expect(page.get_by_role("alert")).to_contain_text("was built by an earlier version")
    phone.expect_refusal(400)
