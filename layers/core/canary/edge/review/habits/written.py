"""Short puts and covered calls against simply holding the shares that they commit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import groupby
from math import prod
from operator import attrgetter
from typing import NamedTuple

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded, rounded_or_none
from canary.edge.model.habit_rows import WheelDay
from canary.edge.model.habits import WheelCycle, Written
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES
from canary.edge.review.arithmetic import ONE, ZERO, sum_if_known
from canary.edge.review.ledger.ledger import History
from canary.edge.review.ledger.posting import Posting, in_base
from canary.edge.review.period import Period
from canary.edge.review.unknown import (
    Figure,
    Unknown,
    amount_of,
    attempt,
    or_raise,
    reason_of,
    required,
)
from canary.edge.review.valuation.holdings import Holding, Holdings
from canary.edge.review.valuation.prices import Prices
from canary.edge.review.valuation.to_end import ToEnd

MAX_CYCLES = 20


class _Day(NamedTuple):
    """Where the shares and the written options stand at a close."""

    day: date
    shares: Decimal
    put: Decimal
    """The shares that the short puts would deliver."""
    is_plain: bool
    """Whether it is only short puts, and calls that shares cover."""
    cash: Decimal | None
    """Of all the postings of the period so far."""


def written_options(
    holdings: Holdings, to_end: ToEnd, *, with_days: bool
) -> Iterator[tuple[Written, list[WheelDay]]]:
    """For each underlying that had a short option in the period."""
    by_underlying = defaultdict(list)
    for held in holdings.by_conid.values():
        if held.contract.asset_class in OPTION_CLASSES:
            by_underlying[
                held.contract.underlying_conid or holdings.symbols[held.contract.conid]
            ].append(held)
    for conid, options in by_underlying.items():
        sizes = [size for held in options for size in _positions(held)]
        if min(sizes) >= 0:
            continue
        first = options[0].contract
        row = Written(
            symbol=holdings.symbols[first.conid], currency=first.currency, reason="other_options"
        )
        stock = holdings.ledger.histories.get(conid or "")
        if max(sizes) > 0 or not stock or stock.contract.asset_class not in ELIGIBLE_CLASSES:
            yield row, []
            continue
        shares = holdings.by_conid.get(stock.contract.conid)
        days = list(_days(shares, options, holdings.period))
        if not all(each.is_plain for each in days):
            yield row, []
            continue
        prices = holdings.book.of(stock.contract.conid)
        cycles = list(_cycles(stock, holdings.ledger.options_by_underlying[conid], holdings.period))
        curve = _curve(row.symbol, days, prices, to_end, holdings.period) if with_days else ()
        holding = attempt(_holding, days, prices, to_end, holdings.period)
        yield _row(row, [*options, *filter(None, [shares])], holding, cycles, holdings), list(curve)


def _row(
    named: Written,
    group: Sequence[Holding],
    holding: Figure,
    cycles: Sequence[WheelCycle],
    holdings: Holdings,
) -> Written:
    lack = next(filter(None, (each.lack for each in group if each.own_result is None)), None)
    result, held = sum_if_known(each.own_result for each in group), amount_of(holding)
    difference = sum_if_known([result, held and -held])
    postings = [
        p for each in group if each.contract.asset_class in OPTION_CLASSES for p in each.postings
    ]
    endings = Counter(each.ending for each in postings)
    rate = holdings.ledger.rates.on(named.currency, holdings.period.last)
    return Written(
        symbol=named.symbol,
        currency=named.currency,
        result=rounded_or_none(result),
        holding=rounded_or_none(held),
        difference=rounded_or_none(difference),
        difference_base=rounded_or_none(in_base(difference, rate)),
        premium=rounded_or_none(sum_if_known(each.cash for each in postings)),
        expired_count=endings["expiration"],
        assigned_count=endings["assignment"],
        bought_back_count=sum(each.fill_count > 0 and each.sign > 0 for each in postings),
        cycles=list(cycles[-MAX_CYCLES:]),
        cycle_count=len(cycles),
        reason=reason_of(lack) or reason_of(holding),
    )


def _positions(held: Holding) -> list[Decimal]:
    return [held.opening_quantity or ZERO, *(each.position for each in held.postings)]


def _days(shares: Holding | None, options: Sequence[Holding], period: Period) -> Iterator[_Day]:
    """The opening, and each day on which something moved."""
    sizes: dict[str | None, Decimal] = defaultdict(Decimal)
    moved = defaultdict(list)
    for held in (*options, *filter(None, [shares])):
        right = (held.contract.put_call or "?")[0] if held is not shares else None
        size = held.contract.multiplier or ONE
        sizes[right] += (held.opening_quantity or ZERO) * size
        for each in held.postings:
            quantity = ZERO if each.kind == "cancelled" else each.quantity or ZERO
            moved[max(each.day, period.first)].append((right, quantity * size, each.cash))
    cash: Decimal | None = ZERO
    for day in (period.opening, *sorted(moved)):
        for right, quantity, paid in moved[day]:
            sizes[right], cash = sizes[right] + quantity, sum_if_known([cash, paid])
        yield _Day(
            day, sizes[None], -sizes["P"], sizes[None] + sizes["C"] >= 0 and not sizes["?"], cash
        )


def _holding(days: Sequence[_Day], prices: Prices, to_end: ToEnd, period: Period) -> Decimal:
    """The committed shares stay the same between two such days, so only their closes are needed."""
    ends = [*(each.day for each in days[1:]), period.last]
    return sum(
        (_gain(each, end, prices, to_end) for each, end in zip(days, ends, strict=True)), ZERO
    )


def _gain(since: _Day, day: date, prices: Prices, to_end: ToEnd) -> Decimal:
    if not (committed := since.shares + since.put) or day <= since.day:
        return ZERO
    splits = (s for s in to_end.splits(prices.contract.conid) if since.day < s.day <= day)
    ratio = prod((required(each.ratio, each.reason, each.day) for each in splits), start=ONE)
    return committed * (ratio * prices.unit(day) - prices.unit(since.day))


def _curve(
    symbol: str | None, days: Sequence[_Day], prices: Prices, to_end: ToEnd, period: Period
) -> Iterator[WheelDay]:
    """Premium counts when it is paid, since an option has no daily price."""
    before, opening = ZERO, attempt(prices.value, days[0].shares, period.opening)
    for since, until in zip(
        days, [*(each.day for each in days[1:]), period.last + DAY], strict=True
    ):
        for day in Period(since.day, until - DAY).weekdays():
            with suppress(Unknown):
                result = prices.value(since.shares, day) - or_raise(opening) + required(since.cash)
                yield WheelDay(
                    symbol=symbol,
                    day=day,
                    result=rounded(result),
                    holding=rounded(before + _gain(since, day, prices, to_end)),
                )
        if isinstance(
            gain := attempt(_gain, since, min(until, period.last), prices, to_end), Unknown
        ):
            return
        before += gain


def _cycles(stock: History, options: Sequence[History], period: Period) -> Iterator[WheelCycle]:
    """Those that reach into the period, wherever they began."""
    every = (
        p
        for history in (*options, stock)
        for p in history.postings
        if p.statement_day <= period.last
    )
    run: list[Posting] = []
    shares = stock.replay.initial
    for day, of_day in groupby(sorted(every, key=attrgetter("day")), key=attrgetter("day")):
        postings = list(of_day)
        if run or (not shares and any(_is_written(each, "P") for each in postings)):
            run += postings
        held = [each for each in postings if each.conid == stock.contract.conid]
        shares = held[-1].position if held else shares
        if run and held and not shares:
            if day >= period.first:
                yield _cycle(run, day)
            run = []
    if run:
        yield _cycle(run, None)


def _cycle(run: Sequence[Posting], closed_on: date | None) -> WheelCycle:
    premium = sum_if_known(each.cash for each in run if each.asset_class in OPTION_CLASSES)
    return WheelCycle(
        opened_on=run[0].day,
        closed_on=closed_on,
        put_count=sum(_is_written(each, "P") for each in run),
        call_count=sum(_is_written(each, "C") for each in run),
        premium=rounded_or_none(premium),
        result=rounded_or_none(sum_if_known(each.cash for each in run)) if closed_on else None,
    )


def _is_written(posting: Posting, right: str) -> bool:
    return (
        posting.fill_count > 0 and posting.sign < 0 and (posting.put_call or "").startswith(right)
    )
