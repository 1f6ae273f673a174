from functools import partial

import pytest

from tests.support.hedging import january, load_small_market
from tests.support.outside_agent import agent


@pytest.fixture
def hedging(canary, tmp_path, monkeypatch):
    """`canary hedging`, run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return partial(canary, "hedging")


@pytest.fixture
def market(store):
    return load_small_market(store)


@pytest.fixture
def run(hedging, market, monkeypatch):
    monkeypatch.setattr("canary.app.agent._LONGEST_PAUSE", 0)

    def running(first, last, body, *flags):
        days = "--start", january(first), "--end", january(last)
        return hedging("run", *days, "--agent-cmd", agent(body), *flags)

    return running
