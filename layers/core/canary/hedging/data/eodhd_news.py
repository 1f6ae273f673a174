"""EODHD's news of one symbol, page by page."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from canary.common.calendars.nyse import DAY
from canary.common.errors import NotFound
from canary.hedging.model.market.digest import Story
from canary.hedging.model.market.spans import Days
from canary.prices.vendors.eodhd import Eodhd
from canary.prices.vendors.source import SourceError

PAGE = 1000
"""The most that it gives. A request costs the same quota whatever its size."""


def story_pages(vendor: Eodhd, symbol: str, days: Days) -> Iterator[list[Story]]:
    """Every story that becomes visible on those days, and some on either side of them.

    Only the last page is shorter than `PAGE`. Raises `NotFound` for an unknown symbol.
    """
    offset, before = 0, None
    while True:
        # Its dates are UTC's, and a day's news begins at the close of the day before.
        rows = vendor.news(symbol, days.first - DAY, days.last + DAY, offset, PAGE)
        if rows is None:
            raise NotFound(f"EODHD does not know {symbol}.")
        page = [_story(row) for row in rows]
        if page == before:
            raise SourceError("EODHD sent the same page of news twice.")
        yield page
        if len(page) < PAGE:
            return
        offset, before = offset + len(page), page


def _story(row: dict[str, Any]) -> Story:
    try:
        stamp = row["date"]
        # A story with only a date may have come at its very end.
        moment = datetime.fromisoformat(stamp if len(stamp) > 10 else f"{stamp}T23:59:59")
        symbols = len(row.get("symbols") or ())
    except (KeyError, TypeError, ValueError):
        raise SourceError("EODHD answered with something other than dated news.") from None
    published = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return Story.of(published, str(row.get("title") or ""), str(row.get("content") or ""), symbols)
