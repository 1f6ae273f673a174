"""Headless Chromium, and what every visit to the page is checked for."""

import os
import re
import shutil
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from canary.common.figures import rounded

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}

# The shell comes first: it opens no window of its own for each test.
_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_SERIOUS_FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`)"""
_TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll(".card, .scroller")]
    .filter((each) => each.scrollWidth > each.clientWidth)
    .map((each) => each.innerText.slice(0, 60))"""

expect.set_options(timeout=20_000)


class NoBrowser(Exception):
    pass


@contextmanager
def chromium():
    """The program that CHROMIUM names, else one on PATH, else Playwright's own."""
    with sync_playwright() as playwright:
        named = os.environ.get("CHROMIUM")
        places = [*map(shutil.which, _PROGRAMS), playwright.chromium.executable_path]
        program = named or next((each for each in places if each and Path(each).exists()), None)
        if program is None:
            raise NoBrowser(
                "the web page's tests need Chromium: put it on PATH, set CHROMIUM to it, "
                "or run `.venv/bin/playwright install chromium`"
            )
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()


class Visit:
    """One browser profile, with the console's errors and the requests that it made."""

    def __init__(self, browser, viewport=DESKTOP, **options):
        self.context = browser.new_context(viewport=viewport, **options)
        self.page = self.context.new_page()
        self.errors = []
        self.requests = []
        self.page.on("console", self._hear)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def go(self, address):
        self.page.goto(address)
        return self.settle()

    def settle(self):
        expect(self.page.locator("h1")).to_be_visible()
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
        expect(self.page.locator(".plot:visible:not(:has(canvas))")).to_have_count(0)
        return self

    def table(self, name):
        return self.page.locator(f'table[aria-label="{name}"]').first

    def rows(self, name):
        return self.table(name).locator("> tbody > tr:not(.detail)")

    def open_row(self, name, at=0):
        """What the row opens into."""
        row = self.rows(name).nth(at)
        row.locator(".opener").click()
        self.settle()
        return row.locator("+ tr.detail")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, menu, label, heading=None):
        self.page.get_by_role("combobox", name=menu, exact=True).select_option(label=label)
        if heading:
            expect(self.page.locator("h1")).to_have_text(heading)
        return self.settle()

    def card(self, title):
        return self.page.locator(f'.card:has(> h2:text-is("{title}"))')

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def follow(self, name, heading):
        self.page.get_by_role("link", name=name, exact=True).first.click()
        expect(self.page.locator("h1")).to_contain_text(heading)
        return self.settle()

    def expect_refusal(self, status):
        """The browser itself reports a refused request in the console."""
        assert any(f"status of {status}" in error for error in self.errors)
        self.errors = [error for error in self.errors if f"status of {status}" not in error]

    def check_text(self):
        """Nothing is too wide, and nothing leaked from the code."""
        self.settle()
        assert self.page.evaluate(_TOO_WIDE) == []
        words = set(self.page.locator("main").inner_text().replace(".", " ").split())
        assert not words & {"undefined", "null", "NaN", "false", "[object"}

    def check(self):
        """And axe finds nothing serious, which takes seconds on a full review."""
        self.check_text()
        if not self.page.evaluate("() => 'axe' in window"):
            self.page.evaluate(AXE_SCRIPT)
        assert self.page.evaluate(_SERIOUS_FINDINGS) == []

    def _hear(self, message):
        if message.type == "error":
            self.errors.append(message.text)


def fact(within, name):
    """The value beside a name in a list of facts."""
    return within.locator(f'dt:text-is("{name}") + dd')


def signed(value, places=2):
    return f"{rounded(Decimal(str(value)), places):+,f}".replace("-", "−")


def as_shown(sentence):
    """With the page's minus sign, and without the backticks around a command."""
    return re.sub(r"(^|[ (])-(?=\d)", r"\1−", sentence).replace("`", "")
