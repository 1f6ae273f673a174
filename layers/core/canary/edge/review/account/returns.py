"""The account's return over the period, weighted by time and by money, and its drawdown."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, pairwise
from math import exp, expm1, fsum, prod, sinh
from typing import NamedTuple

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import Drawdown, ReturnCheck, Returns, SameFlows
from canary.edge.model.evidence import Evidence
from canary.edge.review.account.result import Result
from canary.edge.review.arithmetic import ONE, ZERO, known
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import Period, last_weekday, spanning
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt, or_raise, reason_of

_LONG_WEEKEND = timedelta(days=5)
_YEAR = 365
_DUST = Decimal("0.001")
"""Of the largest equity. A refund of 12 on a remainder of 2 is no return of 600%."""
_MAX_DISTORTION = Decimal("0.1")
_AGREES_WITHIN = Decimal("0.005")
# Logarithms of growth from a millionth to a millionfold, closest together around no change.
_TRIED = [sinh(step / 30) for step in range(-100, 101)]


class Index(NamedTuple):
    """What a unit that was in the account from the period's opening has grown to, day by day."""

    levels: dict[date, Decimal]
    flat_days: int

    @property
    def percent(self) -> Decimal:
        return 100 * (next(reversed(self.levels.values())) - 1)

    @property
    def drawdowns(self) -> dict[date, Decimal]:
        """In per cent of the peak so far."""
        peaks = zip(self.levels, accumulate(self.levels.values(), max), strict=True)
        return {day: rounded(100 * (self.levels[day] / peak - 1)) for day, peak in peaks}


def index_of(ledger: Ledger, result: Result) -> Index | Unknown:
    if result.gain is None:
        return Unknown("result_unknown")
    if result.is_rebuilt:  # whatever equity dates it has are not its ends
        return Unknown("no_daily_equity")
    return attempt(_index, ledger, result.period)


def time_weighted(ledger: Ledger, period: Period, index: Index | Unknown) -> tuple[Figure, bool]:
    """In per cent, and whether that is the broker's figure."""
    own = index if isinstance(index, Unknown) else index.percent
    is_daily = isinstance(own, Decimal) and ledger.equity.is_daily(period)
    stated = None if is_daily else _brokers_time_weighted(ledger.reports, period)
    return (own, False) if stated is None else (stated, True)


def returns_of(
    ledger: Ledger,
    result: Result,
    flows: Mapping[date, Decimal] | Unknown,
    index: Index | Unknown,
    funds: list[SameFlows],
) -> Returns:
    period = result.period
    by_time, is_brokers = time_weighted(ledger, period, index)
    invested = attempt(lambda: _days_with_money(ledger, result, or_raise(flows)))
    by_money = attempt(
        lambda: money_weighted(
            or_raise(invested), or_raise(result.starting), or_raise(flows), or_raise(result.ending)
        )
    )
    daily = index if isinstance(index, Index) and ledger.equity.is_daily(period) else None
    source = "broker" if is_brokers else "daily_equity"
    return Returns(
        time_weighted_pct=rounded_or_none(amount_of(by_time)),
        time_weighted_source=None if reason_of(by_time) else source,
        time_weighted_reason=reason_of(by_time),
        time_weighted_annual_pct=_annual(by_time, period),
        flat_days=daily.flat_days if daily else 0,
        broker_check=_return_check(ledger, period),
        money_weighted_pct=rounded_or_none(amount_of(by_money)),
        money_weighted_reason=reason_of(by_money),
        money_weighted_annual_pct=_annual(by_money, invested),
        drawdown=_drawdown(daily.drawdowns) if daily else None,
        benchmarks=funds,
    )


def _index(ledger: Ledger, period: Period) -> Index:
    """A flow counts from the start of its day, as it does at the broker."""
    days, equity = ledger.equity.closes_of(period), ledger.equity.on
    if len(days) < 2:
        raise Unknown("no_daily_equity")
    flows = iter(or_raise(ledger.flows.by_day(period)).items())
    # The year before counts too, so that a month in which only a remainder was left has no return.
    with_year_before = ledger.equity.closes_of(Period(period.first - _YEAR * DAY, period.last))
    dust = _DUST * max(map(equity.__getitem__, with_year_before))
    levels, level, flat_days, due = {days[0]: ONE}, ONE, 0, next(flows, None)
    for before, day in pairwise(days):
        invested = equity[before]
        while due and due[0] <= day:
            if due[1] and day - before > _LONG_WEEKEND:
                raise Unknown("no_daily_equity")
            invested, due = invested + due[1], next(flows, None)
        if invested <= ZERO or invested < dust:
            flat_days += 1
        elif equity[day] < ZERO:
            raise Unknown("no_equity_invested", day)
        else:
            _check_withdrawal(equity[before], invested, equity[day] - invested, day)
            level *= equity[day] / invested
        levels[day] = level
    if flat_days == len(days) - 1:
        raise Unknown("no_equity_invested")
    return Index(levels, flat_days)


def _drawdown(falls: Mapping[date, Decimal]) -> Drawdown:
    trough, peaks = min(falls, key=falls.__getitem__), [day for day in falls if not falls[day]]
    return Drawdown(
        max_pct=falls[trough],
        peak_on=max((day for day in peaks if day < trough), default=None),
        trough_on=trough if falls[trough] else None,
        recovered_on=next((day for day in peaks if day > trough and falls[trough]), None),
        current_pct=falls[max(falls)],
    )


def _annual(percent: Figure, period: Period | Unknown) -> Decimal | None:
    """A calendar year is no more than a year, even with a leap day or a weekend at its opening."""
    days = 0 if isinstance(period, Unknown) else period.day_count
    if isinstance(percent, Unknown) or days <= _YEAR + 3 or percent <= -100:
        return None
    return rounded(100 * ((1 + percent / 100) ** (Decimal(_YEAR) / days) - 1))


def _days_with_money(ledger: Ledger, result: Result, flows: Mapping[date, Decimal]) -> Period:
    """So that an account that was funded in November is not compounded over the empty months."""
    period, starting, ending = result.period, or_raise(result.starting), or_raise(result.ending)
    if not result.is_rebuilt and ledger.equity.is_daily(period):
        held = {day: ledger.equity.on[day] for day in ledger.equity.closes_of(period)}
    else:  # what was paid in stands in for equity
        paid_in = accumulate(
            flows.values(), lambda total, flow: total + max(flow, ZERO), initial=starting
        )
        held = dict(zip([period.opening, *flows], paid_in, strict=True)) | {period.last: ending}
        if flows and ending < _DUST * max(held.values()) and flows[max(flows)] < 0:
            held[max(flows)] = ending
    days, dust = list(held), _DUST * max(held.values())
    funded = [at for at, day in enumerate(days) if held[day] > ZERO and held[day] >= dust]
    if not funded or starting < -dust:  # from a debit, a gain would read as a loss
        raise Unknown("no_equity_invested")
    return Period.between_closes(days[funded[0]], days[min(funded[-1] + 1, len(days) - 1)])


def _check_withdrawal(held: Decimal, left: Decimal, gain: Decimal, day: date) -> None:
    """What was taken out may have earned the day's gain, which is then no return on the rest."""
    if left < held and abs(gain / left - gain / held) > _MAX_DISTORTION:
        raise Unknown("nearly_emptied", day)


def _brokers_time_weighted(reports: Evidence, period: Period) -> Decimal | None:
    stated = [change.twr for change in spanning(reports.nav_changes, period)]
    if not stated or None in stated:
        return None
    return 100 * (prod((1 + each / 100 for each in known(stated)), start=ONE) - 1)


def _return_check(ledger: Ledger, period: Period) -> ReturnCheck | None:
    """Over the newest of the broker's periods that ends in this one."""
    changes = ledger.reports.nav_changes
    stated = [each for each in changes if each.last and period.holds(last_weekday(each.last))]
    change = max(stated, key=lambda each: (each.generated, each.last, each.first), default=None)
    if not change or change.twr is None or not (spanned := ledger.equity.spanned_by(change)):
        return None
    if not ledger.equity.is_daily(spanned):
        return None
    if isinstance(index := attempt(_index, ledger, spanned), Unknown):
        return None
    return ReturnCheck(
        first=change.first,
        last=change.last,
        time_weighted_pct=rounded(index.percent),
        broker_time_weighted_pct=rounded(change.twr),
        agrees=abs(index.percent - change.twr) <= _AGREES_WITHIN,
    )


def money_weighted(
    period: Period, starting: Decimal, flows: Mapping[date, Decimal], ending: Decimal
) -> Decimal:
    """In per cent: the one rate at which the opening equity and the flows grow to the closing."""
    length = period.day_count
    terms = [(float(starting), 1.0), (-float(ending), 0.0)]
    for day, flow in flows.items():
        left = 1.0 if day <= period.opening else max((period.last - day).days, 0) / max(length, 1)
        terms.append((float(flow), left))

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
