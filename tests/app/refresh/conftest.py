from datetime import date

import pytest

from tests.generators.account import SampleAccount
from tests.support.flex_service import FlexService
from tests.support.nights import Clock, Owner, configure, quiet_statement, sample_services


@pytest.fixture
def owner(store, home_folder, monkeypatch):
    """Has a token and one query, and has never refreshed."""
    clock = Clock()
    with FlexService(quiet_statement, clock=clock) as ibkr:
        configure(monkeypatch, ibkr.environment)
        yield Owner(store, ibkr, clock, home_folder)
    assert not ibkr.too_fast
    assert not ibkr.locked


@pytest.fixture
def trader(store, home_folder, monkeypatch):
    """Has a year of the sample account's trades, and EODHD as the price source."""
    clock = Clock()
    account = SampleAccount(first=date(2025, 3, 1), last=date(2026, 3, 31))
    with sample_services(account, clock) as (ibkr, vendors):
        configure(monkeypatch, ibkr.environment | vendors.environment("eodhd"))
        trader = Owner(store, ibkr, clock, home_folder)
        trader.vendors = vendors
        yield trader
