"""What is new: the result of the days since, what happened on them, and what was revised."""

from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from canary.common.calendars.nyse import DAY
from canary.common.checking import iso_day
from canary.common.errors import BadInput
from canary.edge.model.history import Since
from canary.edge.model.queries import EdgeQuery, PeriodQuery
from canary.edge.queries.locate import Located, Locator, standing_on
from canary.edge.queries.revisions import MAX_LISTED, latest_decisions, revisions
from canary.edge.review.arithmetic import ZERO, sum_if_known
from canary.edge.review.period import Period, last_weekday
from canary.edge.store.accounts import Snapshot
from canary.edge.store.snapshots import Contents, SnapshotTooOld


def since(locator: Locator, found: Located, query: EdgeQuery) -> Since | None:
    """`None` when `previous` is asked of the first snapshot."""
    assert found.published and query.since  # noqa: PT018
    window, day = found.published.contents, iso_day(query.since)
    earlier, last = _earlier(locator, found, query.since, day), window.figures.as_of
    if earlier and (day is None or day > last or _lacks_equity(window, day)):
        day = earlier.as_of
    if day is None:
        return None
    days = Period(min(day, last) + DAY, last)
    fields = _happened(window, days) | _from_equity(window, days)
    if any(days.weekdays()):
        currency = window.figures.base_currency
        asked = query.as_query(PeriodQuery, window="365d", start=days.first, currency=currency)
        with suppress(SnapshotTooOld):
            if published := locator.locate(asked, (), found.catalog).published:
                fields = _happened(published.contents, days) | _result(published.contents)
    if earlier and found.account:
        then = locator.reviews.of(found.account, earlier, query)
        fields |= revisions(then, window) | {
            "snapshot_id": earlier.id,
            "built_at": earlier.built_at,
        }
    return Since(as_of=days.opening, **fields)


def _lacks_equity(window: Contents, day: date) -> bool:
    """Inside a statement that has equity only at its ends."""
    days = [row.day for row in window.rows("equity")]
    return bool(days) and days[0] < day and last_weekday(day) not in days and day not in days


def _earlier(locator: Locator, found: Located, name: str, day: date | None) -> Snapshot | None:
    account, latest = found.account, found.published and found.published.snapshot
    if not account or not latest:
        if day is None:
            raise BadInput("For all accounts together, since takes a date: YYYY-MM-DD.")
        return None
    older = [each for each in locator.history(account) if each.sequence <= latest.sequence]
    if day:
        return standing_on(day, older)
    if name == "previous":
        return next(iter(older[1:]), None)
    if (earlier := locator.find(account, name)) not in older:
        raise BadInput(f"{earlier.id} is later than the review that it is to be compared with.")
    return earlier


def _happened(contents: Contents, days: Period) -> dict[str, Any]:
    changes = [row for row in contents.rows("changes") if days.holds(row.statement_day)]
    trades = latest_decisions(changes)
    moved = [row for row in contents.rows("movements") if days.holds(row.date)]
    ended = [row for row in contents.rows("ended_options") if days.holds(row.ended_on)]
    ended.sort(key=lambda row: row.ended_on)
    episodes = [row.id for row in contents.rows("episodes") if row.activity_to >= str(days.first)]
    return {
        "trade_count": len(changes),
        "trades": trades,
        "new_count": len(changes),
        "new_changes": trades,
        "ended_count": len(ended),
        "ended_options": ended[-MAX_LISTED:],
        "new_movement_count": len(moved),
        "new_movements": moved[-MAX_LISTED:],
        "new_option_ids": episodes[-MAX_LISTED:],
    }


def _result(contents: Contents) -> dict[str, Any]:
    figures, result = contents.figures, contents.figures.attribution
    paid = (each for each in contents.details().payments if each.day > result.period_from)
    payments = sorted(paid, key=lambda each: each.day)
    reasons = [*(e.reason for e in figures.by_account), *(e.reason for e in result.unvalued)]
    return {
        "first": result.period_from + DAY,
        "last": result.period_to,
        "profit_loss_since_base": result.profit_loss_base,
        "reason": next(filter(None, reasons), None) if result.profit_loss_base is None else None,
        "rebuilt": result.rebuilt,
        "time_weighted_pct": figures.returns.time_weighted_pct,
        "flows_base": result.external_flows_base,
        "payment_count": len(payments),
        "payments": payments[-MAX_LISTED:],
        "income_base": figures.income and figures.income.total_base,
        "costs_base": figures.costs and figures.costs.total_base,
    }


def _from_equity(window: Contents, days: Period) -> dict[str, Any]:
    """For no trading days at all, and for a snapshot that has only its windows."""
    rows = [row for row in window.rows("equity") if row.day >= last_weekday(days.opening)]
    gain: Decimal | None = None if any(days.weekdays()) else ZERO
    if rows and rows[0].day <= days.opening:
        moved = sum_if_known(row.flow_base for row in rows[1:])
        gain = sum_if_known([rows[-1].equity_base - rows[0].equity_base, moved and -moved])
    reason = "not_in_snapshot" if gain is None else None
    return {
        "first": days.first,
        "last": days.last,
        "profit_loss_since_base": gain,
        "reason": reason,
    }
