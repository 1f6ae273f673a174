"""The opening equity and every flow, put into an index fund instead."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

from canary.common.calendars.nyse import DAY, previous_session, sessions_between
from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import SameFlows
from canary.edge.model.charts import FundPoint
from canary.edge.review.account.result import Result
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.ledger.rates import Rates
from canary.edge.review.period import Period
from canary.edge.review.unknown import Unknown, amount_of, required
from canary.edge.review.valuation.benchmarks import BENCHMARKS
from canary.prices.model.closes import CloseSeries, OutsideCloses

_CURRENCY = "USD"
_LONGEST_WAIT = timedelta(days=7)


def same_flows(
    fund: str,
    result: Result,
    flows: Mapping[date, Decimal] | Unknown,
    outside: OutsideCloses,
    rates: Rates,
) -> tuple[SameFlows, list[FundPoint]]:
    """With the fund's value on each session. Closes that include dividends are tried first."""
    key = fund.lower()
    period = result.period
    starting = amount_of(result.starting)
    gain = result.gain
    names = {"key": key, "label": BENCHMARKS[key]["label"]}
    if isinstance(flows, Unknown) or starting is None:
        reason = flows.reason if isinstance(flows, Unknown) else "result_unknown"
        return SameFlows(**names, basis=None, reason=reason), []
    lack = Unknown("market_data_unavailable")
    for basis, held in (("total_return", outside.total_return), ("price_only", outside.benchmarks)):
        for series in held.get(fund, ()):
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
            ), [FundPoint(day=day, value_base=rounded(value)) for day, value in curve]
    return SameFlows(**names, basis=None, reason=lack.reason), []


def fund_return(period: Period, held: Sequence[CloseSeries], rates: Rates) -> Decimal | None:
    """In per cent, in base currency."""
    for series in held:
        with suppress(Unknown):
            first, last = (
                _price(series.closes, rates, day) for day in (period.opening, period.last)
            )
            return rounded(100 * (last / first - 1))
    return None


def _price(closes: Mapping[date, Decimal], rates: Rates, day: date) -> Decimal:
    close = closes.get(previous_session(day + DAY), ZERO)
    return rates.converted(required(close if close > 0 else None, "price_gap", day), _CURRENCY, day)


def _values(
    period: Period,
    starting: Decimal,
    flows: Mapping[date, Decimal],
    closes: Mapping[date, Decimal],
    rates: Rates,
) -> Iterator[tuple[date, Decimal]]:
    price = partial(_price, closes, rates)
    units = starting and starting / price(period.opening)
    yield period.opening, starting
    waiting = sorted(((day, flow) for day, flow in flows.items() if flow), reverse=True)
    for day in sessions_between(period.first, period.last):
        if closes.get(day, ZERO) <= 0:
            continue
        while waiting and waiting[-1][0] <= day:
            moved, flow = waiting.pop()
            if day - moved > _LONGEST_WAIT:
                raise Unknown("price_gap", moved)
            units += flow / price(day)
        if day < period.last and (rate := rates.on(_CURRENCY, day)):
            yield day, units * closes[day] * rate
    # A flow after the last close has bought nothing yet.
    yield period.last, units * price(period.last) + sum(flow for _, flow in waiting)
