"""Which outside closes a review needs, which it lacks, and how much money waits on each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session
from canary.common.record import rounded
from canary.edge.model.reporting import MissingCloses
from canary.edge.model.rows import Scored
from canary.edge.model.terms import ELIGIBLE_CLASSES, Reason
from canary.edge.review.arithmetic import ZERO, known
from canary.edge.review.decisions.orders import orders_in
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.ledger.ledger import History, Ledger
from canary.edge.review.period import Period
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.prices import PriceBook
from canary.prices.model.book import BENCHMARK_LISTINGS
from canary.prices.model.closes import INDEX_FUNDS, Listing, NeededCloses

LONGEST_HORIZON = timedelta(days=45)
"""Twenty sessions, with room for holidays."""
_NO_CLOSES: Reason = "market_data_unavailable"
_ABOUT_CLOSES: set[Reason | None] = {
    _NO_CLOSES,
    "price_gap",
    "price_mismatch",
    "price_shifted",
    "suspected_split",
}


def stock_listings(ledger: Ledger) -> list[Listing]:
    """Of every stock and ETF that the account ever held."""
    contracts = (each.contract for each in ledger.histories.values())
    return [each.listing for each in contracts if each.asset_class in ELIGIBLE_CLASSES]


def needed_stock_closes(ledger: Ledger) -> list[NeededCloses]:
    """For each stock, from the day on which it, or an option on it, was first held or traded."""
    needs, (first, last) = [], ledger.held
    for listing in stock_listings(ledger):
        history = ledger.histories[listing.conid]
        own = [history, *ledger.options_by_underlying.get(listing.conid, ())]
        ends = (posting for each in own for posting in (*each.postings[:1], *each.postings[-1:]))
        days = sorted(posting.day for posting in ends) or [first]
        was_held = any(each.replay.initial for each in own)
        start = min(days[0], previous_session(first)) if was_held else days[0]
        # What was held when a period opened needs its close at the end too, to be left untouched.
        needs.append(NeededCloses(listing, start, max(last, days[-1])))
    return needs


def needed_fund_closes(ledger: Ledger) -> list[NeededCloses]:
    """For the same flows in an index fund, which an account needs though it traded nothing."""
    if not (ledger.equity.on or ledger.reports.cash_balances or ledger.reports.mark_to_market):
        return []  # there can be no result to compare
    first, last = ledger.held
    funds = [each for each in BENCHMARK_LISTINGS if each.symbol in INDEX_FUNDS]
    return [NeededCloses(fund, previous_session(first), last) for fund in funds]


def stock_money(changes: Iterable[Scored]) -> Decimal:
    stocks = [row.change for row in changes if row.change.asset_class in ELIGIBLE_CLASSES]
    return rounded(sum(known([change.execution_notional_base for change in stocks]), ZERO))


def missing_closes(
    holdings: Holdings,
    period: Period,
    changes: Sequence[Scored],
    more: Mapping[str, Sequence[date]],
) -> list[MissingCloses]:
    """Those that would score a decision or value a holding, and `more`. The most money first."""
    book, histories = holdings.book, list(holdings.ledger.histories.values())
    lacking: dict[tuple[int, Reason | None], list[Scored]] = defaultdict(list)
    unpriced = [row for row in changes for score in row.scores if score.reason in _ABOUT_CLOSES]
    for row in {row.change.id: row for row in unpriced}.values():
        for reason in dict.fromkeys(score.reason for score in row.scores):
            if reason in _ABOUT_CLOSES:
                lacking[row.change.contract, reason].append(row)
    unmarked = _unmarked_days(book, holdings.period)
    for conid, needed in more.items():
        unmarked[conid] += needed
    found = []
    for (place, reason), rows in lacking.items():
        history = histories[place]
        days = unmarked.pop(history.contract.conid, [])
        if reason != _NO_CLOSES or days or _could_score(history, period):
            days += _days_of(rows, period.last)
            found.append(_missing(history.contract, reason, days, rows, book))
    for conid, days in unmarked.items():
        found.append(_missing(book.ledger.contract(conid), _NO_CLOSES, days, [], book))
    return sorted(
        found, key=lambda row: (row.marked_no_source, -(row.traded_base or ZERO), row.symbol or "")
    )


def _unmarked_days(book: PriceBook, period: Period) -> dict[str, list[date]]:
    """By conid, before a stock has outside closes. What was held at the opening needs a closing
    mark too, to be left untouched."""
    days, positions = defaultdict(list), book.ledger.positions
    for listing in stock_listings(book.ledger):
        prices, ends = book.of(listing.conid), (period.opening, period.last)
        begins = min(series.begins for series in prices.series)
        if begins > period.opening:
            first, last = (positions.may_hold(prices.contract, day) for day in ends)
            for day, is_held in zip(ends, (first, first or last), strict=True):
                if is_held and begins > day and not prices.is_marked(day):
                    days[listing.conid].append(prices.last_session(day))
    return days


def _missing(
    contract: Contract,
    reason: Reason | None,
    days: Sequence[date],
    rows: Sequence[Scored],
    book: PriceBook,
) -> MissingCloses:
    return MissingCloses(
        symbol=contract.symbol,
        exchange=contract.exchange,
        currency=contract.currency,
        first=min(days),
        last=max(days),
        changes=len(rows),
        reason=reason,
        marked_no_source=contract.conid in book.outside.without_source,
        traded_base=stock_money(rows),
    )


def _days_of(rows: Sequence[Scored], last: date) -> Iterator[date]:
    for change, scores in rows:
        yield change.trading_day
        yield scores[-1].horizon_day or min(change.trading_day + LONGEST_HORIZON, last)


def _could_score(history: History, period: Period) -> bool:
    """Whether some decision was left alone until the next session's close."""
    calendar = history.contract.calendar
    for order, blockers in orders_in(history, period):
        day = order[-1].day
        if calendar and calendar.covers(day):
            horizon = calendar.next_session(day)
        else:
            horizon = next(Period(day + DAY, day + 3 * DAY).weekdays())
        if horizon < blockers.moved_on and horizon <= period.last:
            return True
    return False
