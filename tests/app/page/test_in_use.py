"""The page in use: accounts are switched, statements arrive, fields are half typed, and it is
reloaded."""

import pytest
from playwright.sync_api import expect

from tests.support.flex import buy, statement
from tests.support.review import Reviewed, decisions

OTHER = "U5550999"


@pytest.fixture
def two(tmp_path):
    return Reviewed(tmp_path).add(buy("03-03", 100, 50), statement(account=OTHER))


def test_an_import_while_the_page_is_open_never_passes_for_an_empty_list(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(decisions(300))
    page = desktop.go(serve(held.store).link()).page

    held.add(statement(account=OTHER))
    page.get_by_label("Direction").select_option("long")
    expect(desktop.settle().rows("Every change")).to_have_count(1)
    expect(desktop.open_row("Findings")).to_contain_text("+300.00")

    # A total has no snapshot to hold on to.
    page.reload()
    expect(desktop.rows("By account")).to_have_count(2)
    desktop.settle()
    held.add(statement(account="U5550777"))
    page.get_by_label("Direction").select_option("short")
    expect(page.get_by_role("alert")).to_contain_text("have changed since this page was loaded")
    desktop.press("Reload")
    expect(desktop.rows("By account")).to_have_count(3)


def test_accounts_that_end_alike_are_told_apart_and_never_mixed(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(buy("03-03", 100, 50), statement(account="U7770123"))
    site = serve(held.store)
    accounts = site.api.get("/api/edge").json["accounts"]
    traded, idle = sorted(accounts, key=lambda each: "(1 change to" not in each["label"])
    page = desktop.go(site.link(f"account={traded['key']}&symbol=ACME&sort=notional")).page
    menu, waiting = page.get_by_role("combobox", name="Account"), []
    page.route("**/api/edge?*", lambda route: waiting.append(route), times=2)

    with page.expect_request(f"**/api/edge?*{idle['key']}*"):
        menu.select_option(label=idle["label"])
    expect(desktop.region("Account")).to_be_hidden()
    expect(menu).to_be_visible()
    assert page.url.endswith(f"#account={idle['key']}")

    with page.expect_request(f"**/api/edge?*{traded['key']}*"):
        page.go_back()
    expect(menu).to_have_value(idle["label"])
    expect(desktop.region("Account")).to_be_hidden()
    while len(waiting) < 2:
        page.wait_for_timeout(10)
    for route in reversed(waiting):
        route.continue_()
    expect(menu).to_have_value(traded["label"])
    expect(desktop.settle().page.locator(".heading .note").first).to_contain_text("(1 change to")


def test_a_link_to_an_archived_account_offers_the_others(desktop, serve, two):
    key = two.ask("accounts", "archive", "999") and two.ask("accounts")["archived"][0]["key"]

    page = desktop.go(serve(two.store).link(f"account={key}")).page

    expect(page.locator("h1")).to_have_text("This account is archived")
    desktop.follow("U****123", "365 days")


def test_an_account_number_in_the_address_is_not_repeated(desktop, serve, two):
    site = serve(two.store)
    page = desktop.go(site.link()).page

    for typed, words in {
        f"account={OTHER}": "U****999 ·",
        "account=U5550888": "No such account",
        f"account={OTHER}&year=1999": "No statement covers",
        f"account={OTHER[1:]}&tab=setup": "The Flex query",
    }.items():
        page.goto(f"{site.url}/#{typed}")
        expect(page.locator("main:not([aria-busy])")).to_contain_text(words)
        assert "5550" not in page.url + page.content()
    desktop.expect_refusal(400)


def test_dates_that_make_no_sense_leave_nothing_of_the_old_list(desktop, sample):
    card = desktop.go(sample.link("from=2025-06-01")).card("Every change")
    first, last = (card.get_by_label(name, exact=True) for name in ("From", "To"))
    every = sample.api.get("/api/edge/changes", limit=0).json["total_count"]
    expect(card.get_by_role("status").first).to_contain_text("1–25")

    last.fill("2025-05-01")
    expect(card.get_by_role("alert")).to_contain_text("is after the last")
    expect(card.locator(".pager:visible, table")).to_have_count(0)
    desktop.expect_refusal(400)

    first.press("Backspace")
    last.press("Backspace")
    expect(card.get_by_role("status").first).to_have_text(f"1–25 of {every}")
    assert "from=" not in desktop.page.url


def test_a_reload_returns_to_the_same_place_with_the_same_rows_open(phone, sample):
    page = phone.go(sample.link()).page
    phone.card("Round trips").get_by_role("button", name="Next").click()
    expect(phone.card("Round trips").get_by_role("status")).to_contain_text("11–20")
    phone.card("Habits").get_by_text("Opening").click()
    trip = phone.settle().open_row("Round trips", 3)
    text, top = trip.inner_text(), trip.bounding_box()["y"]

    page.reload()

    expect(trip).to_have_text(text, use_inner_text=True)
    expect(phone.table("Opening")).to_be_visible()
    page.locator(".news summary").wait_for()
    assert trip.bounding_box()["y"] == pytest.approx(top, abs=2)
