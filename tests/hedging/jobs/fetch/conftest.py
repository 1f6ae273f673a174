from datetime import date

import pytest

from canary.app.wiring.home import Home
from canary.app.wiring.pool import fetcher_for
from canary.common.store.secrets import LocalSecrets
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.jobs.market import set_pool
from tests.support.documents import Sources
from tests.support.nights import Clock, configure


@pytest.fixture
def clock():
    """Tuesday 2026-03-03, at 06:30 in New York."""
    return Clock()


@pytest.fixture
def sources(store, monkeypatch):
    set_pool(store, ("KO", "PEP"))
    with Sources() as sources:
        configure(monkeypatch, sources.environment)
        yield sources


@pytest.fixture
def fetch(store, home_folder, clock, sources):
    home = Home(store=store, secrets=LocalSecrets(home_folder), clock=clock)

    def run(kind, start=date(2025, 1, 1), **options):
        fetching = Fetch(store, kind, clock, **options)
        fetching.keep_up(start)
        return fetching.run(fetcher_for(home, kind, sleep=clock.sleep))

    return run
