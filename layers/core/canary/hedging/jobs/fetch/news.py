"""The pool's news, from EODHD: one digest for each symbol and day, written once the day is over."""

from collections import defaultdict
from datetime import date
from functools import partial
from itertools import pairwise

from canary.common.calendars.nyse import DAY
from canary.common.errors import NotFound
from canary.hedging.data.eodhd_news import PAGE, story_pages
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.model.market.digest import Story, digest
from canary.hedging.model.market.records import NewsItem
from canary.hedging.model.market.spans import Days, joined, uncovered
from canary.hedging.model.market.visibility import visible_from
from canary.hedging.store.market.views import market_contents
from canary.prices.vendors.eodhd import Eodhd


def fetch_news(fetch: Fetch, vendor: Eodhd) -> None:
    try:
        for symbol, days in _wanted(fetch):
            if symbol not in fetch.unavailable:
                fetch.ask(vendor.name, [symbol], partial(_fetch_days, fetch, vendor, symbol, days))
    finally:
        fetch.save()


def _wanted(fetch: Fetch) -> list[tuple[str, Days]]:
    """Quotas are small. So recent days come before older ones, and the stalest symbol first."""
    ended = Days(fetch.first_day, visible_from(fetch.clock()) - DAY)
    wanted = []
    for symbol in market_contents(fetch.store).pool:
        covered = _covered(fetch, symbol)
        stalest = covered[-1].last if covered else date.min
        wanted += [
            (days.last < ended.last, stalest, symbol, days) for days in uncovered(ended, covered)
        ]
    return [(symbol, days) for *_, symbol, days in sorted(wanted)]


def _fetch_days(fetch: Fetch, vendor: Eodhd, symbol: str, days: Days) -> None:
    """Pages come newest first, so the days after the oldest story so far are complete already."""
    stories: list[Story] = []
    complete = None
    try:
        for page in story_pages(vendor, symbol, days):
            stories += page
            fetch.progress(f"{symbol}: {len(stories):,} stories of {days.first} to {days.last}")
            if len(page) < PAGE:
                complete = days
            elif not fetch.requests.has_time():
                fetch.left.append(symbol)
                break
    except NotFound:
        fetch.unavailable.append(symbol)
    finally:
        if not complete and stories and _newest_first(stories):
            complete = Days(max(days.first, visible_from(stories[-1].published) + DAY), days.last)
        if complete and complete.first <= complete.last:
            _keep(fetch, symbol, complete, stories)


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
        fetch.count(symbol, len(items))
    elif days.last - days.first >= 7 * DAY:
        fetch.warnings.append(f"EODHD has no news of {symbol} for {days.first} to {days.last}.")
    covered = [list(map(str, span)) for span in joined([*_covered(fetch, symbol), days])]
    fetch.log(symbol, {"covered": covered})


def _covered(fetch: Fetch, symbol: str) -> list[Days]:
    spans = fetch.log_of(symbol).get("covered", ())
    return [Days(*map(date.fromisoformat, span)) for span in spans]
