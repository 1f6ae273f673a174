from datetime import date

import pytest
from playwright.sync_api import expect

from tests.support.api import TOKEN


def sign_in(visit, token):
    visit.page.get_by_label("Token").fill(token)
    visit.page.keyboard.press("Enter")


def test_a_wrong_token_is_named_and_the_right_one_is_asked_for_once(visit, sample):
    page = visit.go(f"{sample.url}/#tab=setup").page
    assert not any("/api/" in url for url in visit.requests)

    sign_in(visit, "not-the-token")
    expect(page.get_by_role("alert")).to_contain_text("The token is wrong")
    visit.expect_refusal(401)
    visit.check()

    sign_in(visit, f" {TOKEN} ")
    expect(page.locator("h1")).to_have_text("Setup")
    page.reload()
    expect(page.locator("h1")).to_have_text("Setup")


def test_the_printed_link_signs_in_and_leaves_no_token_in_the_address(desktop, sample):
    page = desktop.go(sample.link()).page

    expect(page.locator("h1")).to_have_text("365 days to 2025-12-31")
    assert page.url == f"{sample.url}/"
    assert not any(TOKEN in url for url in desktop.requests)

    desktop.press("Sign out")
    page.reload()
    expect(page.locator("h1")).to_have_text("Sign in")


def test_signing_out_signs_out_every_tab(desktop, sample):
    desktop.go(sample.link("tab=setup"))
    other = desktop.context.new_page()
    other.goto(f"{sample.url}/#tab=setup")
    expect(other.locator("h1")).to_have_text("Setup")

    desktop.press("Sign out")

    expect(other.locator("h1")).to_have_text("Sign in")


def test_an_old_link_leaves_the_remembered_token_in_place(desktop, sample):
    page = desktop.go(sample.link("tab=hedging")).page

    page.goto(f"{sample.url}/#token=an-old-one&tab=setup")

    expect(page.locator("h1")).to_have_text("Setup")
    desktop.expect_refusal(401)
    page.reload()
    expect(page.locator("h1")).to_have_text("Setup")


def test_a_token_that_is_not_to_be_remembered_ends_with_its_tab(desktop, sample):
    desktop.go(f"{sample.url}/#tab=setup").page.get_by_label("Remember").uncheck()
    sign_in(desktop, TOKEN)
    expect(desktop.page.locator("h1")).to_have_text("Setup")

    other = desktop.context.new_page()
    other.goto(sample.url)
    expect(other.locator("h1")).to_have_text("Sign in")


@pytest.mark.parametrize("kind", ["dated", "curly"])
def test_a_token_that_cannot_open_the_page_says_why(desktop, sample, kind):
    token, why = {
        "dated": (sample.api.dated_token(date(2025, 1, 8)), "A dated token opens only"),
        "curly": (f"“{TOKEN}”", "That is not a token"),
    }[kind]

    sign_in(desktop.go(sample.url), token)

    expect(desktop.page.get_by_role("alert")).to_contain_text(why)
    if kind == "dated":
        desktop.expect_refusal(403)


def test_a_tab_loads_its_data_only_when_opened(desktop, sample):
    def asked():
        urls = [url.removeprefix(sample.url) for url in desktop.requests]
        desktop.requests.clear()
        return {url.partition("?")[0] for url in urls if url.startswith("/api/")}

    desktop.go(sample.link("tab=setup"))
    assert asked() == {"/api/reporting"}
    desktop.follow("Hedging", "Hedging")
    assert asked() == {"/api/hedging/backtests", "/api/hedging/runs", "/api/reporting"}
    desktop.follow("Edge", "365 days")
    assert all(path.startswith("/api/edge") for path in asked())


def test_a_lost_connection_can_be_tried_again(desktop, sample):
    page = desktop.go(sample.link("tab=hedging")).page
    desktop.context.set_offline(True)

    desktop.follow("Setup", "This view did not load")
    expect(page.get_by_role("alert")).to_contain_text("Canary did not answer")
    assert "ERR_INTERNET_DISCONNECTED" in desktop.errors.pop()

    desktop.context.set_offline(False)
    desktop.press("Try again")
    expect(page.locator("h1")).to_have_text("Setup")


def test_a_bad_address_names_its_fault_and_the_way_back(desktop, sample):
    page = desktop.go(sample.link("horizon=7")).page

    expect(page.get_by_role("alert")).to_contain_text("horizon_sessions")
    desktop.expect_refusal(400)
    desktop.follow("Show the latest 365 days", "365 days")


def test_the_theme_follows_the_system_until_another_is_chosen(phone, sample):
    page = phone.go(sample.link("tab=setup")).page
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 18, 21)")

    phone.press("Light theme")
    page.reload()

    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 245, 242)")


def test_a_wrong_token_leaves_remember_unticked(desktop, sample):
    page = desktop.go(sample.url).page
    page.get_by_label("Remember").uncheck()

    sign_in(desktop, "not-the-token")

    expect(page.get_by_role("alert")).to_contain_text("The token is wrong")
    desktop.expect_refusal(401)
    expect(page.get_by_label("Remember")).not_to_be_checked()
