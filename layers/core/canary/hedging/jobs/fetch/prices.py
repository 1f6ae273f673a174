"""The pool's adjusted prices, from the configured vendors."""

from collections.abc import Mapping, Sequence
from datetime import date

from canary.common.calendars.nyse import DAY, next_session, previous_session
from canary.common.errors import Unreadable
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.jobs.market import replace_prices
from canary.hedging.model.market.records import DEFAULT_POOL, Bar, Holding
from canary.hedging.model.runs.result_file import is_price
from canary.hedging.store.market import fetch_log
from canary.hedging.store.market.views import market_contents, open_market
from canary.hedging.store.runs import StoredRuns
from canary.prices.vendors.source import PriceSource, SourceError, wanted_symbol

_FAILURES_ALLOWED = 3
_MOST_DAYS_LOST = 0.05

Bars = Mapping[date, Bar]


def fetch_prices(fetch: Fetch, sources: Sequence[PriceSource]) -> None:
    store, view, vendors = fetch.store, open_market(fetch.store), _Vendors(sources)
    fresh: dict[str, Bars] = {}
    suspect: dict[str, list[date]] = {}
    answered, unanswered = [], []
    try:
        for symbol in filter(fetch.may_go_on, _wanted(fetch)):
            try:
                stored = view.prices(symbol).bars()
            except Unreadable as damage:
                fetch.failed(SourceError(damage.message), symbol)
                continue
            first = min(fetch.start or date.max, min(stored, default=fetch.first_day))
            bars = vendors.more_than(stored, symbol, first, fetch.today - DAY)
            if bars:
                fresh[symbol] = bars
                suspect[symbol] = view.suspect_days(symbol, date.min, vendors.reach[symbol])
                fetch.count(symbol, len(bars.keys() - stored.keys()))
                fetch.progress(f"{symbol}: {len(bars):,} prices, {min(bars)} to {max(bars)}")
            elif bars is None:
                unanswered.append(symbol)
                continue
            elif max(stored, default=date.min) < previous_session(fetch.today):
                fetch.unavailable.append(symbol)
                if not stored:
                    fetch.warnings.append(f"No price source has {symbol}. Check its spelling.")
            answered.append(symbol)
    finally:
        vendors.close()
        if fresh:
            replace_prices(store, fresh, suspect)
    for symbol in answered if fetch.start else ():
        fetch_log.write_progress(store, "prices", symbol, {"asked_from": str(fetch.start)})
    fetch.left += unanswered
    for symbol, error in vendors.errors():
        if unanswered:  # A failure that a later source made good does not count.
            fetch.failed(error, symbol)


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
    earlier = {
        day: Bar(bar.price * scale, bar.volume) for day, bar in stored.items() if day < joint
    }
    return earlier | dict(fetched)


def _wanted(fetch: Fetch) -> list[str]:
    """Of the pool, of live runs and SPY; the stalest first, as quotas are small."""
    contents = market_contents(fetch.store)
    live = [summary for summary in StoredRuns(fetch.store).summaries() if summary.live]
    also = {"SPY", *(leg for summary in live for leg in (summary.left, summary.right))}
    # Somebody who loaded two of the benchmark's symbols has not asked for the other six.
    fills = fetch.start is not None or tuple(contents.pool) != DEFAULT_POOL.symbols

    def lacks_days(held: Holding) -> bool:
        if held.first is None or held.last is None:
            return held.in_pool and fills
        if held.last < previous_session(fetch.today):
            return True
        if fetch.start is None or held.first <= next_session(fetch.start - DAY):
            return False
        asked = fetch_log.read_progress(fetch.store, "prices", held.symbol).get("asked_from")
        return asked is None or fetch.start < date.fromisoformat(asked)

    wanted = [
        (held.last or date.min, held.symbol)
        for held in contents.symbols
        if (held.in_pool or held.symbol in also) and lacks_days(held)
    ]
    return [symbol for _, symbol in sorted(wanted)]


class _Vendors:
    """Tried in order. One that is out of quota, or keeps failing, is left alone."""

    def __init__(self, sources: Sequence[PriceSource]) -> None:
        self._errors: dict[PriceSource, dict[str, SourceError]] = {each: {} for each in sources}
        self.reach: dict[str, date] = {}

    def more_than(self, stored: Bars, symbol: str, first: date, last: date) -> Bars | None:
        """A longer history. Empty if no vendor has one, and None if some vendor could not say."""
        all_answered = True
        for source, errors in self._errors.items():
            if not source.covers(wanted_symbol(symbol, first, last)):
                continue
            if len(errors) >= _FAILURES_ALLOWED or any(e.ends_the_run for e in errors.values()):
                all_answered = False
                continue
            try:
                rows = source.daily_rows(symbol, first, last)
            except SourceError as error:
                errors[symbol], all_answered = error, False
                continue
            fetched = {
                row.day: Bar(row.adj_close, None if row.volume is None else round(row.volume))
                for row in rows
                if is_price(row.adj_close)
            }
            bars = on_new_basis(stored, fetched) if stored else fetched
            if bars and _is_longer(bars, stored):
                self.reach[symbol] = min(fetched)
                return bars
        return {} if all_answered else None

    def errors(self) -> list[tuple[str, SourceError]]:
        return [each for errors in self._errors.values() for each in errors.items()]

    def close(self) -> None:
        for source in self._errors:
            source.close()


def _is_longer(bars: Bars, stored: Bars) -> bool:
    if not stored or max(bars) > max(stored):
        return True
    return max(bars) == max(stored) and min(bars) < min(stored)
