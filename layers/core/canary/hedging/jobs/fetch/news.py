"""The pool's news, from EODHD: one digest for each symbol and day, written once the day is over."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import partial
from itertools import pairwise
from typing import Any

from canary.common.calendars.nyse import DAY
from canary.hedging.data.stamps import visible_from
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.model.market.digest import Story, digest
from canary.hedging.model.market.records import Days, NewsItem
from canary.prices.vendors.eodhd import Eodhd
from canary.prices.vendors.source import SourceError

PAGE = 1000
"""The most that EODHD gives. A request costs the same quota whatever its size."""


def fetch_news(fetch: Fetch, vendor: Eodhd) -> None:
    for symbol, days in _wanted(fetch):
        if symbol not in fetch.unavailable:
            fetch.ask(vendor.name, [symbol], partial(_fetch_days, fetch, vendor, symbol, days))


def _wanted(fetch: Fetch) -> list[tuple[str, Days]]:
    """Quotas are small. So recent days come before older ones, and the stalest symbol first."""
    ended = Days(fetch.first_day, visible_from(fetch.clock()) - DAY)
    wanted = []
    for symbol in fetch.view.pool:
        covered = _covered(fetch, symbol)
        stalest = covered[-1].last if covered else date.min
        wanted += [
            (days.last < ended.last, stalest, symbol, days) for days in _uncovered(ended, covered)
        ]
    return [(symbol, days) for *_, symbol, days in sorted(wanted)]


def _fetch_days(fetch: Fetch, vendor: Eodhd, symbol: str, days: Days) -> None:
    """Pages come newest first, so the days after the oldest story so far are complete already."""
    stories: list[Story] = []
    complete = None
    try:
        while not complete:
            # Its dates are UTC's, and a day's news begins at the close of the day before.
            rows = vendor.news(symbol, days.first - DAY, days.last + DAY, len(stories), PAGE)
            if rows is None:
                fetch.unavailable.append(symbol)
                break
            if (page := list(map(_story, rows))) and page == stories[-PAGE:]:
                raise SourceError("EODHD sent the same page of news twice.")
            stories += page
            fetch.progress(f"{symbol}: {len(stories):,} stories of {days.first} to {days.last}")
            if len(rows) < PAGE:
                complete = days
            elif not fetch.requests.has_time():
                fetch.left.append(symbol)
                break
    finally:
        if not complete and stories and _newest_first(stories):
            complete = Days(max(days.first, visible_from(stories[-1].published) + DAY), days.last)
        if complete and complete.first <= complete.last:
            _keep(fetch, symbol, complete, stories)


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


def _newest_first(stories: list[Story]) -> bool:
    return all(one.published >= two.published for one, two in pairwise(stories))


def _keep(fetch: Fetch, symbol: str, days: Days, stories: list[Story]) -> None:
    by_day: dict[date, list[Story]] = defaultdict(list)
    for story in stories:
        if story.headline and days.first <= (day := visible_from(story.published)) <= days.last:
            by_day[day].append(story)
    items = [NewsItem(day, f"{symbol}|{day}|eodhd", digest(told)) for day, told in by_day.items()]
    if items:
        fetch.batch.news[symbol].add(symbol, items)
        fetch.added[symbol] += len(items)
    elif days.last - days.first >= 7 * DAY:
        fetch.warnings.append(f"EODHD has no news of {symbol} for {days.first} to {days.last}.")
    covered = [list(map(str, span)) for span in _joined([*_covered(fetch, symbol), days])]
    fetch.log(symbol, {"covered": covered})


def _covered(fetch: Fetch, symbol: str) -> list[Days]:
    spans = fetch.log_of(symbol).get("covered", ())
    return [Days(*map(date.fromisoformat, span)) for span in spans]


def _joined(spans: Iterable[Days]) -> list[Days]:
    """Oldest first, with those that touch or overlap made one."""
    runs: list[Days] = []
    for span in sorted(spans):
        if runs and span.first <= runs[-1].last + DAY:
            runs[-1] = Days(runs[-1].first, max(runs[-1].last, span.last))
        else:
            runs.append(span)
    return runs


def _uncovered(wanted: Days, covered: Iterable[Days]) -> list[Days]:
    """`covered` is oldest first."""
    gaps, first = [], wanted.first
    for span in covered:
        gaps.append(Days(first, min(span.first - DAY, wanted.last)))
        first = max(first, span.last + DAY)
    return [gap for gap in (*gaps, Days(first, wanted.last)) if gap.first <= gap.last]
