"""The opening equity and every flow, put into an index fund instead."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session, sessions_between
from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import Attribution, SameFlows
from canary.edge.review.account.broker_marks import ClosingRates
from canary.edge.review.account.period import Period, Unknown, given
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.benchmarks import BENCHMARKS
from canary.prices.model.closes import OutsideCloses

FUNDS = ("spy", "qqq", "dia")

_CURRENCY = "USD"
_LONGEST_WAIT = timedelta(days=7)

Curve = list[tuple[date, Decimal]]


def same_flows(
    key: str,
    result: Attribution,
    flows: Mapping[date, Decimal] | Unknown,
    outside: OutsideCloses,
    rates: ClosingRates,
) -> tuple[SameFlows, Curve]:
    """With the fund's value on each session. Closes that include dividends are tried first."""
    names = {"key": key, "label": BENCHMARKS[key]["label"]}
    period = Period(result.period_from, result.period_to)
    starting, gain = result.starting_equity_base, result.profit_loss_base
    if isinstance(flows, Unknown) or starting is None:
        reason = flows.reason if isinstance(flows, Unknown) else "result_unknown"
        return SameFlows(**names, basis=None, reason=reason), []
    lack = Unknown("market_data_unavailable")
    for basis, held in (("total_return", outside.total_return), ("price_only", outside.benchmarks)):
        for series in held.get(key.upper(), ()):
            try:
                curve = list(_values(period, starting, flows, series.closes, rates))
            except Unknown as error:
                lack = error.with_traceback(None)
                continue
            ending = curve[-1][1]
            earned = ending - starting - sum(flows.values(), ZERO)
            return SameFlows(
                **names,
                basis=basis,
                ending_value_base=rounded(ending),
                profit_loss_base=rounded(earned),
                difference_base=rounded_or_none(None if gain is None else gain - earned),
            ), curve
    return SameFlows(**names, basis=None, reason=lack.reason), []


def _values(
    period: Period,
    starting: Decimal,
    flows: Mapping[date, Decimal],
    closes: Mapping[date, Decimal],
    rates: ClosingRates,
) -> Iterator[tuple[date, Decimal]]:
    def price(day: date) -> Decimal:
        close = closes.get(previous_session(day + DAY), ZERO)
        return rates.converted(
            given(close if close > 0 else None, "price_gap", day), _CURRENCY, day
        )

    units = starting and starting / price(period.opening)
    yield period.opening, starting
    waiting = sorted(((day, flow) for day, flow in flows.items() if flow), reverse=True)
    for day in sessions_between(period.opening + DAY, period.closing):
        if closes.get(day, ZERO) <= 0:
            continue
        while waiting and waiting[-1][0] <= day:
            moved, flow = waiting.pop()
            if day - moved > _LONGEST_WAIT:
                raise Unknown("price_gap", moved)
            units += flow / price(day)
        if day < period.closing and (rate := rates.on(_CURRENCY, day)):
            yield day, units * closes[day] * rate
    # A flow after the last close has bought nothing yet.
    yield period.closing, units * price(period.closing) + sum(flow for _, flow in waiting)
