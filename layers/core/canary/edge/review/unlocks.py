"""What is worth asking for, and how much of the traded money each thing would unlock."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded
from canary.edge.model.evidence import Fill
from canary.edge.model.reporting import RATES, MissingCloses
from canary.edge.model.rows import Scored
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES, Reason
from canary.edge.review.account.needs import unmarked_days
from canary.edge.review.arithmetic import ZERO, known
from canary.edge.review.contracts import Contract
from canary.edge.review.fills import booked_as
from canary.edge.review.ledger import History, Ledger, Span
from canary.edge.review.scoring import blockers_of
from canary.prices.model.closes import OutsideCloses
from canary.prices.model.venues import calendar_of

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
_EVENTS = "option_events"
_FRIDAY = 4


def still_needed(requirements: list[str], trades: Sequence[Fill]) -> list[str]:
    """Without the option events, where Trades carries them."""
    if _EVENTS in requirements and _carries_events(trades):
        return [each for each in requirements if each != _EVENTS]
    return requirements


def stock_money(changes: Iterable[Scored]) -> Decimal:
    stocks = [row.change for row in changes if row.change.asset_class in ELIGIBLE_CLASSES]
    return rounded(sum(known([change.execution_notional_base for change in stocks]), ZERO))


def query_money(requirements: Sequence[str], changes: Sequence[Scored]) -> Decimal | None:
    """`None` when the whole account waits on what the query lacks. Where the result can be rebuilt
    without equity, that only sizes the decisions that are scored."""
    if not requirements or not {RATES, "equity"}.issuperset(requirements):
        return None
    waiting = {"missing_fx", None} if "equity" in requirements else {"missing_fx"}
    return stock_money(row for row in changes if any(s.reason in waiting for s in row.scores))


def missing_closes(
    ledger: Ledger, year: Span, changes: Sequence[Scored], outside: OutsideCloses
) -> list[MissingCloses]:
    """Those that would score a decision or value a holding. The most money comes first."""
    lacking: dict[tuple[int, Reason | None], list[Scored]] = defaultdict(list)
    unpriced = [row for row in changes for score in row.scores if score.reason in _ABOUT_CLOSES]
    for row in {row.change.id: row for row in unpriced}.values():
        for reason in dict.fromkeys(score.reason for score in row.scores):
            if reason in _ABOUT_CLOSES:
                lacking[row.change.contract, reason].append(row)
    unmarked = {
        conid: days
        for conid, days in unmarked_days(ledger, [year]).items()
        if not outside.by_conid.get(conid)
    }
    found = []
    for (number, reason), rows in lacking.items():
        history = ledger.histories[number]
        days = unmarked.pop(history.contract.conid, [])
        if reason != _NO_CLOSES or days or _could_score(history, year):
            days += _days_of(rows, year.last)
            found.append(_missing(history.contract, reason, days, rows, outside))
    for conid, days in unmarked.items():
        found.append(_missing(ledger.contracts[conid], _NO_CLOSES, days, [], outside))
    return sorted(
        found, key=lambda row: (row.marked_no_source, -(row.traded_base or ZERO), row.symbol or "")
    )


def _missing(
    contract: Contract,
    reason: Reason | None,
    days: Sequence[date],
    rows: Sequence[Scored],
    outside: OutsideCloses,
) -> MissingCloses:
    return MissingCloses(
        symbol=contract.symbol,
        exchange=contract.exchange,
        currency=contract.currency,
        first=min(days),
        last=max(days),
        changes=len(rows),
        reason=reason,
        marked_no_source=contract.conid in outside.without_source,
        traded_base=stock_money(rows),
    )


def _days_of(rows: Sequence[Scored], last: date) -> Iterator[date]:
    for change, scores in rows:
        yield change.trading_day
        yield scores[-1].horizon_day or min(change.trading_day + LONGEST_HORIZON, last)


def _could_score(history: History, year: Span) -> bool:
    """Whether some decision was left alone until the next session's close."""
    calendar, movements = calendar_of(history.contract.listing), history.movements
    for movement, (moved_on, _, _) in zip(movements, blockers_of(movements), strict=True):
        if movement.order and year.holds(movement.statement_day) and movement.day < moved_on:
            if calendar and calendar.covers(movement.day):
                horizon = calendar.next_session(movement.day)
            else:
                horizon = movement.day + DAY * (3 if movement.day.weekday() == _FRIDAY else 1)
            if horizon < moved_on and horizon <= year.last:
                return True
    return False


def _carries_events(trades: Sequence[Fill]) -> bool:
    """An option that settles in cash delivers nothing, and only its event has that cash."""
    booked = [(fill, cause) for fill in trades if (cause := booked_as(fill)) not in (None, "other")]
    deliveries = {fill.day for fill, _ in booked if fill.asset_class not in OPTION_CLASSES}
    options = [(fill, cause) for fill, cause in booked if fill.asset_class in OPTION_CLASSES]
    return bool(options) and all(c == "expiration" or f.day in deliveries for f, c in options)
