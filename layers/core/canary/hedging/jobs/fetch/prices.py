"""The pool's adjusted prices, from the configured vendors."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial

from canary.common.calendars.nyse import DAY, next_session, previous_session
from canary.common.errors import Unreadable
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.model.market.records import DEFAULT_POOL, Bar, Holding, PriceSeries
from canary.hedging.model.market.splits import Download, rescaled
from canary.hedging.model.runs.result_file import is_price
from canary.hedging.store.market.versions import current_version, read_manifest
from canary.hedging.store.runs import StoredRuns
from canary.prices.vendors.plan import LATE
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.requests import Unanswered
from canary.prices.vendors.source import SourceError, pool_symbol

_MOST_DAYS_LOST = 0.05

Bars = Mapping[date, Bar]


def fetch_prices(fetch: Fetch, sources: Sequence[PriceSource]) -> None:
    """Each history is replaced whole, since every split and dividend changes it."""
    try:
        for symbol in _wanted(fetch):
            try:
                if download := _longer_history(fetch, sources, symbol):
                    fetch.batch.prices[symbol].append(download)
            except Unreadable as damage:
                fetch.leave([symbol], Unanswered(SourceError(damage.message), asked=True))
            if fetch.start and symbol not in fetch.left:
                fetch.log(symbol, {"asked_from": str(fetch.start)})
    finally:
        for source in sources:
            source.close()


def on_new_basis(stored: Bars, fetched: Bars) -> Bars | None:
    """The fetched history, led by any stored days that the vendor's plan does not reach.

    Those are scaled to meet it on the first day that both have, so every return stays as it was.
    None if the two cannot be joined, or the vendor lacks many of the stored days.
    """
    shared = stored.keys() & fetched.keys()
    if not shared:
        return None
    joint = min(shared)
    if len(shared) < (1 - _MOST_DAYS_LOST) * sum(day >= joint for day in stored):
        return None
    scale = fetched[joint].price / stored[joint].price
    earlier = {day: rescaled(bar, scale) for day, bar in stored.items() if day < joint}
    return earlier | dict(fetched)


def _longer_history(fetch: Fetch, sources: Sequence[PriceSource], symbol: str) -> Download | None:
    """From the first vendor that has one. A failure that a later one makes good does not count."""
    stored = fetch.view.prices(symbol).bars()
    first = min(fetch.start or date.max, min(stored, default=fetch.first_day))
    wanted, unanswered = pool_symbol(symbol, first, fetch.today - DAY), []
    for source in (source for source in sources if source.covers(wanted)):
        answer = fetch.requests.ask(source.name, partial(source.closes, wanted))
        if isinstance(answer, Unanswered):
            unanswered.append(answer)
        elif answer:
            prices = {day: float(close) for day, close in answer.adjusted.items()}
            fetched = {d: Bar(p, answer.volumes.get(d)) for d, p in prices.items() if is_price(p)}
            bars = on_new_basis(stored, fetched) if stored else fetched
            if answer.limit and min(bars or stored, default=date.max) > first + LATE:
                fetch.warnings.append(answer.limit)
            if bars and (not stored or (max(bars), min(stored)) > (max(stored), min(bars))):
                fetch.added[symbol] += len(bars.keys() - stored.keys())
                fetch.progress(f"{symbol}: {len(bars):,} prices, {min(bars)} to {max(bars)}")
                suspect = fetch.view.suspect_days(symbol, date.min, min(fetched))
                return Download(source.name, PriceSeries.of(bars), suspect=suspect)
    for each in unanswered:
        fetch.leave([symbol], each)
    if not unanswered and max(stored, default=date.min) < previous_session(fetch.today):
        fetch.unavailable.append(symbol)
        if not stored:
            fetch.warnings.append(f"No price source has {symbol}. Check its spelling.")
    return None


def _wanted(fetch: Fetch) -> list[str]:
    """Of the pool, of live runs and SPY; the stalest first, as quotas are small."""
    live = [summary for summary in StoredRuns(fetch.store).summaries() if summary.live]
    also = {"SPY", *(leg for summary in live for leg in (summary.left, summary.right))}
    # Somebody who loaded two of the benchmark's symbols has not asked for the other six.
    fills = fetch.start is not None or fetch.view.pool != DEFAULT_POOL.symbols

    def lacks_days(held: Holding) -> bool:
        if held.first is None or held.last is None:
            return held.in_pool and fills
        if held.last < previous_session(fetch.today):
            return True
        if fetch.start is None or held.first <= next_session(fetch.start - DAY):
            return False
        asked = fetch.log_of(held.symbol).get("asked_from")
        return asked is None or fetch.start < date.fromisoformat(asked)

    wanted = [
        (held.last or date.min, held.symbol)
        for held in read_manifest(fetch.store, current_version(fetch.store)).holdings()
        if (held.in_pool or held.symbol in also) and lacks_days(held)
    ]
    return [symbol for _, symbol in sorted(wanted)]
