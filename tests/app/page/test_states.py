"""Each state, and an empty store, says what it is and what to do next."""

import re

import pytest
from playwright.sync_api import expect

from canary.common.health import Problem, RefreshHealth
from canary.common.store.health import update_health
from canary.edge.store.accounts import set_notice
from tests.app.page.browser import fact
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
    visit.check()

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


def test_one_of_several_accounts_is_chosen_and_kept_in_the_address(visit, serve, tmp_path):
    held = Reviewed(tmp_path).add(statement(), statement(account="U5550999", base="EUR"))
    page = visit.go(serve(held.store).link()).page
    expect(page.locator("h1")).to_have_text("Choose an account")

    visit.follow("U****999", "365 days")
    expect(page.locator(".heading").first).to_contain_text("Amounts in EUR")
    expect(page).to_have_url(re.compile("#account="))
    page.get_by_role("combobox", name="Account").select_option("U****123")
    expect(page.locator(".heading").first).to_contain_text("Amounts in USD")
    visit.check()


def test_accounts_that_end_alike_are_told_apart_and_never_mixed(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(buy("03-03", 100, 50), statement(account="U7770123"))
    site = serve(held.store)
    accounts = site.api.get("/api/edge").json["accounts"]
    traded, idle = sorted(accounts, key=lambda each: "(1 change to" not in each["label"])
    page = desktop.go(site.link(f"account={traded['key']}&symbol=ACME&sort=notional")).page
    waiting = []
    page.route(f"**/api/edge?*{idle['key']}*", lambda route: waiting.append(route), times=1)

    page.get_by_role("combobox", name="Account").select_option(label=idle["label"])

    expect(page.get_by_role("region", name="Account")).to_be_hidden()
    expect(page.get_by_role("combobox", name="Account")).to_be_visible()
    assert page.url.endswith(f"#account={idle['key']}")
    waiting[0].continue_()
    expect(page.locator(".heading .note").first).to_contain_text("(0 changes to")
    expect(page.get_by_role("region", name="Account")).to_be_visible()


def test_one_day_of_statements_is_not_called_a_year(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(statement(first="03-03", last="03-03"))

    main = desktop.go(serve(held.store).link()).page.locator("main")

    expect(main).to_contain_text("The statements cover 1 of these 365 days, from 2025-03-03.")
    expect(main).not_to_contain_text("last 365 days")


def test_without_a_trades_section_nothing_is_counted_as_zero(desktop, serve, tmp_path):
    page = desktop.go(serve(Reviewed(tmp_path).add(without=["Trades"]).store).link()).page

    expect(page.get_by_role("region", name="Options").locator(".lead")).to_have_text("Unknown")
    expect(fact(page, "In the window")).to_have_count(0)
    expect(fact(page, "Stock decisions scored")).to_have_count(0)
