"""The span and the gaps of each symbol's prices, news and filings."""

from collections.abc import Sequence
from datetime import date

from canary.common.store.base import Store
from canary.hedging.model.market.records import Coverage, Gap, Kind, MarketContents
from canary.hedging.model.market.spans import Days, missed_sessions, silences
from canary.hedging.model.market.view import MarketView
from canary.hedging.store.market.views import market_contents, open_market

NEWS_GAP_DAYS = 4
"""Longer than a holiday weekend."""
FILINGS_GAP_DAYS = 140
"""Longer than from a third quarter's report to the latest annual one."""


def contents_with_coverage(store: Store) -> MarketContents:
    """Slower than `market_contents`, since it reads each symbol's prices and listings."""
    contents = market_contents(store)
    view = open_market(store, version=contents.version)
    symbols = [
        held.model_copy(update={"coverage": _coverage(view, held.symbol)})
        for held in contents.symbols
    ]
    return contents.model_copy(update={"symbols": symbols})


def _coverage(view: MarketView, symbol: str) -> dict[Kind, Coverage]:
    prices, filings = view.prices(symbol).dates, view.filings(symbol)
    news, filed = [item.date for item in view.news(symbol)], [each.date for each in filings]
    lacking = [each.date for each in filings if not (each.mda_chars and each.risk_chars)]
    return {
        "prices": _spanning(prices, missed_sessions(prices)),
        "news": _spanning(news, silences(news, NEWS_GAP_DAYS)),
        "filings": _spanning(filed, silences(filed, FILINGS_GAP_DAYS), lacking),
    }


def _spanning(days: Sequence[date], gaps: list[Days], incomplete: Sequence[date] = ()) -> Coverage:
    return Coverage(
        rows=len(days),
        first=days[0] if days else None,
        last=days[-1] if days else None,
        gaps=[Gap(first=gap.first, last=gap.last) for gap in gaps],
        incomplete=list(incomplete),
    )
