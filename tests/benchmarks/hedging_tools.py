"""Each hedging tool's warm time, on a stored pool of 8 with three years of prices.

    .venv/bin/python tests/benchmarks/hedging_tools.py

"Tool" is the index read, the argument check and the reply. "HTTP" and "MCP" are the API's whole
handler with a dated token, and no socket. Every range is the widest that an agent would ask for.
"""

import json
import random
import statistics
import tempfile
import time
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path

from canary.app.api import Api
from canary.app.loopback import http_event
from canary.app.tokens import issue_dated_token
from canary.app.wiring.home import folder_home
from canary.common.calendars.nyse import sessions_between
from canary.hedging.jobs.market import keep_market
from canary.hedging.model.market.batch import MarketBatch, News
from canary.hedging.model.market.records import DEFAULT_POOL, Bar, Filing, NewsItem, PriceSeries
from canary.hedging.model.market.splits import Download
from canary.hedging.store.market.views import MarketReader
from canary.hedging.tools import TOOLS

FIRST, LAST = date(2023, 1, 1), date(2025, 12, 31)
TARGET_MS = 3
REPEATS = 200

ALL = {"date_start": str(FIRST), "date_end": str(LAST)}
DAY = {"left": "META", "right": "MSFT", "target_date": str(LAST)}
CALLS = {
    "get_stock_pool": {},
    "get_prices": {"symbol": "META", **ALL},
    "get_common_trading_dates": ALL,
    "get_pair_prices": DAY,
    "is_pair_trading_day": DAY,
    "list_news": {"symbol": "META", "date_start": "2025-10-01", "date_end": str(LAST)},
    "get_news_by_id": {"symbol": "META", "id": "1"},
    "list_filings": {"symbol": "META", **ALL},
    "get_filing_section": {
        "symbol": "META",
        "date": str(FIRST),
        "document_type": "10-Q",
        "section": "mda",
    },
    "apply_pair_action": {
        "left": "META",
        "right": "MSFT",
        "action": "LONG_SHORT",
        "prices": {"META": 650.0, "MSFT": 480.0},
    },
}


def generated_market():
    """A digest of 3,000 characters each day, and a filing of 120,000 each quarter."""
    dice, batch = random.Random(1), MarketBatch()
    days = [FIRST + timedelta(offset) for offset in range((LAST - FIRST).days + 1)]

    def text(chars):
        return dice.randbytes(chars // 2).hex()

    for symbol in DEFAULT_POOL.symbols:
        bars = {
            day: Bar(round(dice.uniform(100, 500), 6), dice.randrange(10**8))
            for day in sessions_between(FIRST, LAST)
        }
        batch.prices[symbol].append(Download(symbol, PriceSeries.of(bars)))
        items = [NewsItem(day, str(at), text(3000)) for at, day in enumerate(days, 1)]
        batch.news[symbol] = News(items)
        filings = [Filing(day, "10-Q", text(60_000), text(60_000)) for day in days[::91]]
        batch.filings[symbol] = {filing[:2]: filing for filing in filings}
    return batch


def median_ms(call):
    times = []
    for _ in range(REPEATS + 1):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[1:])


def main(folder):
    home = folder_home(folder)
    keep_market(home.store, generated_market())
    reader, api = MarketReader(home.store), Api(home)
    token = issue_dated_token(home.secrets, LAST, now=datetime.now(UTC))
    headers = [("authorization", f"Bearer {token}"), ("host", "127.0.0.1")]

    def direct(name):
        return TOOLS[name].call(reader.view(LAST), CALLS[name])

    def post(path, body):
        answer = api(http_event("POST", path, headers, json.dumps(body).encode()))
        assert answer["statusCode"] == 200, answer
        assert '"isError":true' not in answer["body"], answer

    print(f"{'Median of ' + str(REPEATS) + ', in ms':<26}{'Tool':>7}{'HTTP':>7}{'MCP':>7}")
    slowest = 0
    for name, arguments in CALLS.items():
        assert direct(name), name
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        message["params"] = {"name": name, "arguments": arguments}
        times = [
            median_ms(partial(direct, name)),
            median_ms(partial(post, f"/api/hedging/tools/{name}", arguments)),
            median_ms(partial(post, "/mcp/hedging", message)),
        ]
        slowest = max(slowest, times[0])
        print(f"{name:<26}" + "".join(f"{each:>7.2f}" for each in times))
    print(f"The slowest tool takes {slowest:.2f} ms. The target is under {TARGET_MS} ms.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
