"""Manifest entries that were written before loads were checked for splits and for look-ahead.

Versions are immutable and may be pinned, so such an entry is brought up to date as it is read.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from canary.common.calendars.nyse import DAY
from canary.common.store.base import Data, Store
from canary.hedging.model.market.records import Days, Kind, PriceSeries, news_order, spanning
from canary.hedging.model.market.splits import unexplained_jumps
from canary.hedging.store.market import fetch_log, files


def suspect_days(entry: Data, series: PriceSeries) -> list[date]:
    """Nothing tells whether older prices were adjusted, or where two downloads met."""
    if "suspect" not in entry:
        return unexplained_jumps(series)
    return list(map(date.fromisoformat, entry["suspect"]))


def same_day_span(store: Store, symbol: str, kind: Kind, entry: Data) -> Days | None:
    if not entry or "same_day" in entry:
        return spanning(map(date.fromisoformat, entry.get("same_day", ())))
    if kind == "news":
        listing = files.read_file(store, entry["key"], files.LISTINGS[files.NEWS])
        return spanning(item.date for item in listing if item.id.isdecimal())
    log = fetch_log.read_progress(store, kind, symbol)
    if "passed_over" in log and "since_format" not in log:
        return None  # That release fetched them, and dated EDGAR's by their acceptance.
    return Days(date.fromisoformat(entry["first"]), date.fromisoformat(entry["last"]))


def delay_of(entry: Data, news_id: str) -> timedelta:
    """An older item's time was not kept, so it is taken to have had only a date.

    The benchmark's ids are whole numbers, and fetched digests were dated by their stories' times.
    """
    is_dated_right = "same_day" in entry or news_id.isdecimal() or news_id.endswith("|eodhd")
    return timedelta() if is_dated_right else DAY


def delayed(entry: Data, news: Sequence[Any]) -> Sequence[Any]:
    """Items or a listing's entries, each on the day from which it is visible."""
    if "same_day" in entry:
        return news
    rows = (row._replace(date=row.date + delay_of(entry, row.id)) for row in news)
    return sorted(rows, key=news_order)
