"""A small store with something of everything in it, the jobs that change it, and what it shows."""

import io
import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.jobs.upkeep.cleanup import clean_up
from canary.edge.jobs.upkeep.originals import refold
from canary.edge.model.queries import ChangeFilter, EdgeQuery
from canary.edge.queries.reader import EdgeReader
from canary.edge.store.accounts import read_catalog
from canary.edge.store.evidence import get_records
from canary.hedging.jobs.backtest.cleanup import clean_up_backtests
from canary.hedging.jobs.market import clean_up_market
from canary.hedging.jobs.runs import upsert
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.store.market.versions import current_version
from canary.hedging.store.market.views import open_market
from canary.hedging.store.runs import StoredRuns
from canary.prices.jobs.series import map_symbol, unmap_symbol
from canary.prices.store.closes import read_book
from tests.faults.harness import age, dangling
from tests.support import backtests, hedging
from tests.support.closes import keep
from tests.support.files import zipped
from tests.support.flex import ACCOUNT, ACME, buy, held, sell, statement
from tests.support.review import closes

# Clean-up compares its clock with the times of real files.
NOW = datetime.now(UTC)


def _ids(number):
    """Fixed, since a killed process and its rerun have to import the very same statement."""
    return dict.fromkeys(("transactionID", "tradeID", "ibExecID", "ibOrderID"), f"66000000{number}")


FIRST_FILL = buy("03-03", 100, 50, **_ids(1))
MARCH = statement(FIRST_FILL, last="03-31")
APRIL = statement(sell("04-02", 40, 55, **_ids(2)), held(60), first="04-01", last="04-30")
MAY = statement(sell("05-05", 10, 56, **_ids(3)), held(50), first="05-01", last="05-30")
ANOTHER_ACCOUNT = statement(buy("03-04", 5, 50, **_ids(4)), account="U5550999")


def price_file(price, **terms):
    return "\n".join(["symbol,date,close", *closes(price, **terms).lines]).encode()


def record_file(reference):
    order = {"account": ACCOUNT, "mode": "live", "order_reference": reference, "preview_token": "t"}
    fill = {"kind": "execution", "execution_id": FIRST_FILL["ibExecID"], "conid": ACME["conid"]}
    return json.dumps(order | fill).encode()


def importing(content):
    return lambda store: import_statements(store, "statement", io.BytesIO(content), now=NOW)


def pricing(content, *, replace=False):
    return lambda store: keep(store, content, "closes.csv", replace=replace)


def protecting(content):
    return lambda store: import_protection(store, "records", io.BytesIO(content), now=NOW)


def loading(rows):
    return lambda store: hedging.load(store, "prices.csv", "symbol,date,adj_close\n" + rows)


def recording(day):
    return lambda store: upsert(StoredRuns(store), "m", hedging.PAIR, hedging.record(day))


def publishing(store):
    publish(store, now=NOW)


def cleaning(store):
    """By age alone: the desk has too few days of snapshots for any to be thinned otherwise."""
    removed = clean_up(store, now=NOW, keep_from=NOW.date() - timedelta(days=90))
    return removed + clean_up_market(store, now=NOW) + clean_up_backtests(store, now=NOW)


def backtesting(store):
    backtests.run(store, start="2025-01-02", end="2025-01-31", window_days=15, formation_days=60)


def then(*jobs):
    return lambda store: [job(store) for job in jobs]


JOBS = {
    "statement": importing(APRIL),
    "two accounts": importing(zipped(april=APRIL, other=ANOTHER_ACCOUNT)),
    "refold": refold,
    "prices": pricing(price_file(53, first="04-01", last="05-30")),
    "mapping": lambda store: map_symbol(store, "ACME", "ACMF"),
    "protection": protecting(record_file("second")),
    "publish": publishing,
    "clean-up": cleaning,
    "market": loading("AAA,2025-02-03,101\nBBB,2025-02-03,99\n"),
    "upsert": recording(8),
    "backtest": backtesting,
}


def furnish(store):
    """Leaves a publish due, a snapshot to thin, and old objects that nothing points to."""
    importing(MARCH)(store)
    for days_ago, job in enumerate(
        (pricing(price_file(51)), pricing(price_file(52), replace=True))
    ):
        job(store)
        publish(store, now=NOW.replace(day=2) - timedelta(days=366, minutes=-days_ago))
    pricing(price_file(54), replace=True)(store)
    map_symbol(store, "ACME", "ACMF")
    unmap_symbol(store, "ACME")
    protecting(record_file("first"))(store)
    backtests.load(store, backtests.walks(first=date(2024, 10, 1), last=date(2025, 1, 31)))
    recording(6)(store)
    recording(7)(store)
    age(store, NOW)
    return store


def shown(store):
    """What readers get, part by part. It fails unless every part can be read whole."""
    assert not dangling(store)
    reader, accounts = EdgeReader(store), read_catalog(store).accounts
    market, runs, book = open_market(store), StoredRuns(store), read_book(store)
    return {
        "evidence": {each.masked: each.evidence for each in accounts},
        "reviews": {each.masked: _review(reader, each.key) for each in accounts},
        "records": {each.masked: get_records(store, each.protection_key) for each in accounts},
        "closes": replace(book, imports=sorted(book.imports)),
        "market": (current_version(store), [market.last_date(name) for name in market.pool]),
        "runs": [runs.find(model) for model in runs.models()],
        "backtests": [
            BacktestReader(store).report(entry.id).results
            for entry in BacktestReader(store).listing().backtests
            if entry.status == "completed"
        ],
    }


def _review(reader, key):
    review = reader.review(EdgeQuery(account=key))
    assert review.reason != "snapshot_unreadable"
    return review.fingerprint, reader.changes(ChangeFilter(account=key)).totals
