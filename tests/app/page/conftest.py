"""Stores are built once. Each module has a browser, as Playwright holds its thread's event loop."""

from contextlib import ExitStack
from typing import NamedTuple

import pytest

from canary.common.store.folder import FolderStore
from canary.hedging.model.runs.run import Pair, Run
from canary.hedging.store.runs import StoredRuns
from tests.app.page.browser import DESKTOP, PHONE, NoBrowser, Visit, chromium
from tests.app.page.sample import load_sample_account
from tests.support import backtests
from tests.support.api import TOKEN, ApiClient, serving


class Site(NamedTuple):
    store: FolderStore
    api: ApiClient
    url: str

    def link(self, fragment=""):
        """As `canary serve` prints it."""
        return f"{self.url}/#token={TOKEN}&{fragment}".removesuffix("&")


@pytest.fixture(scope="module")
def browser():
    with ExitStack() as stack:
        try:
            found = stack.enter_context(chromium())
        except NoBrowser as error:
            pytest.skip(str(error))
        yield found


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    store = FolderStore(folder)
    load_sample_account(store)
    backtests.load(store)
    backtests.run(store, "rules", strategies=["cointegration", "momentum"])
    backtests.run(store, "overlap", step_days=2)
    model = backtests.FollowingModel(broken=["2025-02-05"])
    backtests.run(store, "agent", model, strategies=["agent"], end="2025-02-07")
    played = backtests.runs(store, "rules")[0]
    StoredRuns(store).update(played.model, lambda _: played)
    StoredRuns(store).update("unstarted", lambda _: Run(pair=Pair("CCC", "DDD"), model="unstarted"))
    return folder


@pytest.fixture
def serve(browser):
    with ExitStack() as stack:

        def start(store, api=None):
            api = api or ApiClient.of(store)
            return Site(store, api, stack.enter_context(serving(api.handler)))

        yield start


@pytest.fixture(scope="session")
def sample_api(sample_folder):
    """One for all tests, so that each period is worked out once."""
    return ApiClient.of(FolderStore(sample_folder))


@pytest.fixture
def sample(serve, sample_api):
    return serve(sample_api.services.store, sample_api)


def _visit(browser, viewport, **options):
    """Its fixtures name `serve`, so that no server stops while the page may still be asking."""
    visit = Visit(browser, viewport, **options)
    yield visit
    visit.context.close()
    assert visit.errors == []


@pytest.fixture
def desktop(browser, serve):
    """West of Greenwich and with a decimal comma, neither of which may change a date or figure."""
    yield from _visit(browser, DESKTOP, timezone_id="America/Los_Angeles", locale="de-DE")


@pytest.fixture
def phone(browser, serve):
    yield from _visit(browser, PHONE, color_scheme="dark", has_touch=True)


@pytest.fixture(params=["phone", pytest.param("desktop", marks=pytest.mark.soak)])
def visit(request):
    """A phone in the dark theme. `make soak` repeats the test on a desktop in the light one."""
    return request.getfixturevalue(request.param)
