"""Night after night with an injected clock, against one import of the final truth."""

import io
import re
from datetime import date, datetime, time
from statistics import median

import pytest

from canary.app.wiring.prices import price_sources
from canary.common.calendars.nyse import DAY, previous_session, sessions_between
from canary.common.store.folder import FolderStore
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import needed_closes, publish
from canary.edge.store.accounts import read_catalog
from canary.edge.store.evidence import get_evidence
from canary.prices.jobs.fetch import fetch_closes
from tests.generators.account import Restatement, SampleAccount
from tests.support import flex_service as flex
from tests.support.loopback import Answer
from tests.support.nights import Clock, Owner, WatchedStore, configure, sample_services

OPENED = date(2024, 11, 12)

# By the night's place in each forty.
FLEX_OUTAGES = {
    3: flex.error(1001),
    4: flex.MAINTENANCE_PAGE,
    5: flex.HANG_UP,
    17: flex.error(1018),
    26: flex.error(1005),
    27: flex.error(1025),
}
VENDOR_OUTAGES = {8: Answer(status=503), 9: Answer("Out of calls", 402), 22: Answer("")}
FAULTY_REPLIES = {11: [flex.error(1019)] * 6, 19: [flex.cut_short], 34: [flex.CSV]}
SWITCHED_OFF = {13, 14, 15}


class AgeingStore(FolderStore):
    """Its objects age by the injected clock, so that clean-up has work to do."""

    def __init__(self, folder, clock):
        super().__init__(folder)
        self._clock, self._written = clock, {}

    def put(self, key, body):
        super().put(key, body)
        self._written[key] = self._clock()

    def objects(self, prefix):
        for found in super().objects(prefix):
            yield found._replace(written_at=self._written[found.key])


def rows_held(store):
    [account] = read_catalog(store).accounts
    evidence = get_evidence(store, account.evidence)
    return len(evidence.trades), len(evidence.cash_transactions), len(evidence.equity)


def commissions(account, day, seen):
    statement = account.statement(day, day, generated=datetime.combine(seen, time(6)))
    return re.findall(rb'ibCommission="(.*?)"', statement)


@pytest.mark.parametrize("nights", [40, pytest.param(400, marks=pytest.mark.soak)])
def test_many_nights_end_at_the_review_of_one_import(nights, tmp_path, monkeypatch):
    split = SampleAccount(first=OPENED).splits[0].day
    traded = sessions_between(OPENED, split)[-11]  # the sample buys ten sessions before its split
    first_night = traded - 5 * DAY
    last_night = first_night + (nights - 1) * DAY
    account = SampleAccount(first=OPENED, last=last_night)
    account.restatements += (Restatement(traded, corrected=traded + 9 * DAY),)
    assert commissions(account, traded, seen=traded + DAY) != commissions(
        account, traded, last_night
    )
    assert first_night < split < last_night

    clock = Clock(first_night)
    store = AgeingStore(tmp_path / "nightly", clock)
    with sample_services(account, clock) as (ibkr, vendors):
        configure(monkeypatch, ibkr.environment | vendors.environment("eodhd"))
        owner, calls = Owner(store, ibkr, clock, tmp_path), {}
        for night in range(nights):
            clock.wake(first_night + night * DAY)
            turn = night % 40
            ibkr.outage, vendors.outage = FLEX_OUTAGES.get(turn), VENDOR_OUTAGES.get(turn)
            ibkr.on_collect = list(FAULTY_REPLIES.get(turn, []))
            if turn in SWITCHED_OFF:
                continue
            owner.store = WatchedStore(store)
            run = owner.refresh()
            if not (run.failures or turn in FAULTY_REPLIES):
                calls[night] = len(owner.store.calls)
            assert owner.review().as_of is not None
            assert run.failures or owner.review().as_of == previous_session(clock.today)

        truth = Owner(FolderStore(tmp_path / "truth"), ibkr, clock, tmp_path)
        whole = io.BytesIO(account.statement(last=previous_session(last_night)))
        import_statements(truth.store, "truth.xml", whole, now=clock())
        sources = price_sources(truth.services.home, sleep=clock.sleep)
        fetch_closes(truth.store, needed_closes(truth.store), sources, today=last_night)
        publish(truth.store, now=clock())

    assert (owner.state, ibkr.too_fast, ibkr.locked) == (("current", None), 0, False)
    for window in ("90d", "365d"):
        assert owner.review(window=window).fingerprint == truth.review(window=window).fingerprint
    assert owner.review().coverage.scored_by_horizon["20"] > 0
    assert clock.today - owner.health.full_year_fetched_at.date() <= 35 * DAY
    # A night reads the merged rows, and those are no more than the truth has.
    assert rows_held(store) == rows_held(truth.store)
    counts = list(calls.values())
    quarter = len(counts) // 4
    assert median(counts[-quarter:]) <= 1.1 * median(counts[quarter : 2 * quarter])
