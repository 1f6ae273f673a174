"""Draws the README's picture of the sample account: `python -m tests.app.page.screenshot FILE`."""

import sys
import tempfile
from pathlib import Path

from canary.common.store.folder import FolderStore
from tests.app.page.browser import NoBrowser, Visit, chromium
from tests.app.page.sample import load_sample_account
from tests.support.api import TOKEN, ApiClient, serving

WIDTH = 1280


def draw(browser, url, target):
    """From the top of the page to the end of the card with the waterfall."""
    visit = Visit(browser, {"width": WIDTH, "height": 1800}, device_scale_factor=1.5)
    page = visit.go(f"{url}/#token={TOKEN}").page
    page.locator(".news summary").wait_for()
    last = page.locator(".card", has=visit.table("From opening to closing equity")).bounding_box()
    height = last["y"] + last["height"] + 14
    page.screenshot(path=target, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    visit.context.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store = FolderStore(Path(folder))
        load_sample_account(store)
        try:
            with serving(ApiClient.of(store).handler) as url, chromium() as browser:
                draw(browser, url, sys.argv[1])
        except NoBrowser as error:
            sys.exit(f"Error: {error}.")
