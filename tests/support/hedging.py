"""A market small enough to check on paper: AAPL and MSFT around Thursday 2025-01-09, a closure.

January   Mon 6  Tue 7  Wed 8  Thu 9  Fri 10  Mon 13  Tue 14  Wed 15
AAPL       100    110    120     -     130     140     150     160
MSFT       200    200    220     -     240      -      260     280
"""

import io
from datetime import date

from canary.common.errors import StoreUnavailable
from canary.common.files.intake import FileOptions
from canary.hedging.data.files import read_stream, view_of
from canary.hedging.jobs.market import keep_market, load_market
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.records import PriceSeries
from canary.hedging.model.market.splits import Download
from canary.hedging.model.runs.run import Action, DayRecord, Pair
from canary.hedging.store.market.versions import publish
from tests.support.files import zipped

PAIR = Pair("AAPL", "MSFT")
CLOSES = {
    "AAPL": {6: 100, 7: 110, 8: 120, 10: 130, 13: 140, 14: 150, 15: 160},
    "MSFT": {6: 200, 7: 200, 8: 220, 10: 240, 14: 260, 15: 280},
}
FILES = {
    "prices.csv": "symbol,date,close,adj_close,volume\n"
    + "".join(
        f"{symbol},2025-01-{day:02},{price + 1},{price},{1000 + day}\n"
        for symbol, closes in CLOSES.items()
        for day, price in closes.items()
    ),
    "news.csv": "id,symbol,date,highlights\n"
    "10,AAPL,2025-01-07,Second by id\n"
    '3,AAPL,2025-01-07,"Café 📈, first by id"\n'
    "4,AAPL,2025-01-11,\n"
    "5,AAPL,2025-01-14,Later news\n"
    "6,MSFT,2025-01-07,Of another ticker\n",
    "filings.csv": "symbol,date,document_type,mda_content,risk_content\n"
    "AAPL,2024-11-01,10-K,0123456789,Risks\n"
    "AAPL,2025-01-14,10-Q,Later filing,\n",
}

_RANGE = {"date_start": "2024-01-01", "date_end": "2025-01-08"}
_DAY = {"left": "AAPL", "right": "MSFT", "target_date": "2025-01-08"}
CALLS = {
    "get_stock_pool": {},
    "get_prices": {"symbol": "AAPL", **_RANGE},
    "get_common_trading_dates": {"symbols": ["AAPL", "MSFT"], **_RANGE},
    "get_pair_prices": _DAY,
    "is_pair_trading_day": _DAY,
    "list_news": {"symbol": "AAPL", "preview_chars": 6, **_RANGE},
    "get_news_by_id": {"symbol": "AAPL", "id": "3"},
    "list_filings": {"symbol": "AAPL", **_RANGE},
    "get_filing_section": {
        "symbol": "AAPL",
        "date": "2024-11-01",
        "document_type": "10-K",
        "section": "mda",
        "limit": 4,
    },
    "apply_pair_action": {
        "left": "AAPL",
        "right": "MSFT",
        "action": "LONG_SHORT",
        "prices": {"AAPL": 100, "MSFT": 200},
    },
}
"""One good call of each tool, with a reply that is not empty."""


def january(day):
    return date(2025, 1, day)


def record(day, action="HOLD", left=None, right=None):
    left, right = left or CLOSES["AAPL"][day], right or CLOSES["MSFT"][day]
    return DayRecord(january(day), float(left), float(right), Action(action))


def load(store, name, text, **options):
    return load_market(store, name, io.BytesIO(text.encode()), FileOptions(**options))


def replace_prices(store, prices):
    """As a vendor's adjusted histories replace the stored ones."""
    downloads = {name: [Download(name, PriceSeries.of(bars))] for name, bars in prices.items()}
    return keep_market(store, MarketBatch(prices=downloads), replace=True)


def as_released(store):
    """Leaves the market's manifest as the releases that checked no load wrote it."""

    def bare(entry):
        return {key: entry[key] for key in entry if key not in ("suspect", "same_day")}

    def change(old):
        kinds = old.symbols.items()
        return old._replace(symbols={s: {k: bare(e) for k, e in own.items()} for s, own in kinds})

    publish(store, change)


def load_small_market(store):
    for name, text in FILES.items():
        load(store, name, text)
    return store


def small_view(as_of=None):
    batch = read_stream("market", io.BytesIO(zipped(**FILES)))
    return view_of(batch).until(as_of)


def write_small_market(folder):
    folder.mkdir(exist_ok=True)
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


class WatchedStore:
    """Lists its calls. Call number `fail_at` fails, before it lands or with its reply lost."""

    def __init__(self, store, fail_at=None, landed=False):
        self.store, self.fail_at, self.landed = store, fail_at, landed
        self.calls = []

    def __getattr__(self, name):
        def call(*arguments, **options):
            self.calls.append((name, arguments[0]))
            failing = len(self.calls) == self.fail_at
            if failing and not self.landed:
                raise StoreUnavailable("The call did not land.")
            result = getattr(self.store, name)(*arguments, **options)
            if failing:
                raise StoreUnavailable("The reply was lost.")
            return result

        return call
