"""The account's return over the period, weighted by time and by money."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from math import exp, expm1, fsum, sinh

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import ReturnCheck, Returns, SameFlows
from canary.edge.model.evidence import Evidence
from canary.edge.review.account.result import Result
from canary.edge.review.arithmetic import ONE, ZERO
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import Period, last_weekday, spanning
from canary.edge.review.unknown import Unknown, amount_of, attempt, or_raise, reason_of

_LONG_WEEKEND = timedelta(days=5)
_MAX_DISTORTION = Decimal("0.1")
_AGREES_WITHIN = Decimal("0.005")
# Logarithms of growth from a millionth to a millionfold, closest together around no change.
_TRIED = [sinh(step / 30) for step in range(-100, 101)]


def returns_of(
    ledger: Ledger, result: Result, flows: Mapping[date, Decimal] | Unknown, funds: list[SameFlows]
) -> Returns:
    period = result.period
    own = (
        Unknown("result_unknown")
        if result.gain is None
        else attempt(_time_weighted, ledger, period)
    )
    is_daily = isinstance(own, Decimal) and ledger.equity.is_daily(period)
    stated = None if is_daily else _brokers_time_weighted(ledger.reports, period)
    by_time = own if stated is None else stated
    by_money = attempt(
        lambda: money_weighted(
            period,
            flows=or_raise(flows),
            starting=or_raise(result.starting),
            ending=or_raise(result.ending),
        )
    )
    return Returns(
        time_weighted_pct=rounded_or_none(amount_of(by_time)),
        time_weighted_source=None
        if reason_of(by_time)
        else "daily_equity"
        if stated is None
        else "broker",
        time_weighted_reason=reason_of(by_time),
        broker_check=_return_check(ledger, period),
        money_weighted_pct=rounded_or_none(amount_of(by_money)),
        money_weighted_reason=reason_of(by_money),
        benchmarks=funds,
    )


def _time_weighted(ledger: Ledger, period: Period) -> Decimal:
    """In per cent. A flow counts from the start of its day, as it does at the broker."""
    days, equity = ledger.equity.closes_of(period), ledger.equity.on
    if len(days) < 2:
        raise Unknown("no_daily_equity")
    flows = iter(or_raise(ledger.flows.by_day(period)).items())
    growth, due = ONE, next(flows, None)
    for before, day in pairwise(days):
        invested = equity[before]
        while due and due[0] <= day:
            if due[1] and day - before > _LONG_WEEKEND:
                raise Unknown("no_daily_equity")
            invested, due = invested + due[1], next(flows, None)
        if invested > ZERO and equity[day] >= ZERO:
            _check_withdrawal(equity[before], invested, equity[day] - invested, day)
            growth *= equity[day] / invested
        elif invested or equity[day]:
            raise Unknown("no_equity_invested", day)
    if not any(equity[day] for day in days):
        raise Unknown("no_equity_invested")
    return 100 * (growth - 1)


def _check_withdrawal(held: Decimal, left: Decimal, gain: Decimal, day: date) -> None:
    """What was taken out may have earned the day's gain, which is then no return on the rest."""
    if left < held and abs(gain / left - gain / held) > _MAX_DISTORTION:
        raise Unknown("nearly_emptied", day)


def _brokers_time_weighted(reports: Evidence, period: Period) -> Decimal | None:
    growth, changes = ONE, spanning(reports.nav_changes, period)
    for change in changes:
        if change.twr is None:
            return None
        growth *= 1 + change.twr / 100
    return 100 * (growth - 1) if changes else None


def _return_check(ledger: Ledger, period: Period) -> ReturnCheck | None:
    """Over the newest of the broker's periods that ends in this one."""
    changes = ledger.reports.nav_changes
    stated = [each for each in changes if each.last and period.holds(last_weekday(each.last))]
    change = max(stated, key=lambda each: (each.generated, each.last, each.first), default=None)
    if not change or change.twr is None or not (spanned := ledger.equity.spanned_by(change)):
        return None
    if not ledger.equity.is_daily(spanned):
        return None
    try:
        own = _time_weighted(ledger, spanned)
    except Unknown:
        return None
    return ReturnCheck(
        first=change.first,
        last=change.last,
        time_weighted_pct=rounded(own),
        broker_time_weighted_pct=rounded(change.twr),
        agrees=abs(own - change.twr) <= _AGREES_WITHIN,
    )


def money_weighted(
    period: Period, starting: Decimal, flows: Mapping[date, Decimal], ending: Decimal
) -> Decimal:
    """In per cent: the one rate at which the opening equity and the flows grow to the closing."""
    if starting < ZERO:
        raise Unknown("no_equity_invested")  # a gain would read as a loss
    length = (period.last - period.opening).days
    terms = [(float(starting), 1.0), (-float(ending), 0.0)]
    terms += [(float(flow), (period.last - day).days / length) for day, flow in flows.items()]

    def is_above(log_growth: float) -> bool:
        return fsum([amount * exp(left * log_growth) for amount, left in terms]) > 0

    sides = [(at, is_above(at)) for at in _TRIED]
    crossings = [(low, high, up) for (low, was), (high, up) in pairwise(sides) if was != up]
    if len(crossings) != 1:
        raise Unknown("no_single_rate")
    [(low, high, is_rising)] = crossings
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) == is_rising else (middle, high)
    # Six places, so that the last bits of a platform's `exp` never show.
    return Decimal(f"{100 * expm1(low):.6f}")
