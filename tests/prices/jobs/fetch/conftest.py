import pytest

from canary.common.store.secrets import LocalSecrets
from canary.prices.jobs.series import mark_without_source
from canary.prices.model.closes import BENCHMARKS
from tests.support.fetching import Desk, rising
from tests.support.vendors import Vendors


@pytest.fixture
def vendors(monkeypatch):
    with Vendors({symbol: rising() for symbol in ("ACME", *BENCHMARKS)}) as server:
        for name, value in server.environment("none").items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def desk(store, vendors, tmp_path):
    return Desk(store, vendors, LocalSecrets(tmp_path / "secrets"))


@pytest.fixture
def no_benchmarks(store):
    for symbol in BENCHMARKS:
        mark_without_source(store, symbol)
