"""The span and the gaps of each symbol's prices, news and filings."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from canary.common.calendars.nyse import DAY, next_session, previous_session
from canary.common.store.base import Store
from canary.hedging.model.market.records import Coverage, Gap, Kind, MarketContents
from canary.hedging.model.market.view import MarketView
from canary.hedging.store.market.versions import current_version, read_manifest
from canary.hedging.store.market.views import open_market

NEWS_GAP_DAYS = 4
"""Longer than a holiday weekend."""
FILINGS_GAP_DAYS = 140
"""Longer than from a third quarter's report to the latest annual one."""

_Spans = Iterable[tuple[date, date]]


def market_contents(store: Store) -> MarketContents:
    version = current_version(store)
    view = open_market(store, version=version)
    symbols = [
        held.model_copy(update={"coverage": _by_kind(view, held.symbol)})
        for held in read_manifest(store, version).holdings()
    ]
    return MarketContents(
        version=version, pool_name=view.pool_name, pool=view.pool, symbols=symbols
    )


def _by_kind(view: MarketView, symbol: str) -> dict[Kind, Coverage]:
    prices, filings = view.prices(symbol).dates, view.filings(symbol)
    news, filed = [item.date for item in view.news(symbol)], [each.date for each in filings]
    missed = ((next_session(one), previous_session(two)) for one, two in pairwise(prices))
    lacking = [each.date for each in filings if not (each.mda_chars and each.risk_chars)]
    return {
        "prices": _coverage(prices, missed),
        "news": _coverage(news, _silences(news, NEWS_GAP_DAYS)),
        "filings": _coverage(filed, _silences(filed, FILINGS_GAP_DAYS), lacking),
    }


def _silences(days: Sequence[date], at_least: int) -> _Spans:
    return ((one + DAY, two - DAY) for one, two in pairwise(days) if (two - one).days > at_least)


def _coverage(days: Sequence[date], gaps: _Spans, incomplete: Sequence[date] = ()) -> Coverage:
    return Coverage(
        rows=len(days),
        first=min(days, default=None),
        last=max(days, default=None),
        gaps=[Gap(first=first, last=last) for first, last in gaps if first <= last],
        incomplete=incomplete,
    )
