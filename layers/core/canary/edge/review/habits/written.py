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
from canary.edge.review.arithmetic import ONE, ZERO, less, sum_if_known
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
_AMOUNTS = ("result", "holding", "difference", "difference_base", "premium")
_CANCELLED_LATER = dict.fromkeys(_AMOUNTS) | {"reason": "cancelled_later"}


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
    for conid, held in holdings.by_conid.items():
        if held.contract.asset_class in OPTION_CLASSES:
            by_underlying[held.contract.underlying_conid or holdings.symbols[conid]].append(held)
    for options in by_underlying.values():
        if any(size < 0 for held in options for size in _positions(held)):
            yield _compared(options, holdings, to_end, with_days=with_days)


def _compared(
    options: Sequence[Holding], holdings: Holdings, to_end: ToEnd, *, with_days: bool
) -> tuple[Written, list[WheelDay]]:
    ledger, period, first = holdings.ledger, holdings.period, options[0].contract
    symbol, conid = holdings.symbols[first.conid], first.underlying_conid or ""
    stock, shares = ledger.histories.get(conid), holdings.by_conid.get(conid)
    days = list(_days(shares, options, period))
    is_plain = all(each.is_plain for each in days)
    is_plain &= not any(size > 0 for held in options for size in _positions(held))
    if not (is_plain and stock and stock.contract.asset_class in ELIGIBLE_CLASSES):
        return Written(symbol=symbol, currency=first.currency, reason="other_options"), []
    prices = holdings.book.of(conid)
    holding = attempt(_holding, days, prices, to_end, period)
    on_stock = ledger.options_by_underlying[conid]
    row = _row(options, shares, holding, list(_cycles(stock, on_stock, period)), holdings)
    if any(each.has_a_cancel_across(period) for each in (stock, *on_stock)):
        return row.model_copy(update=_CANCELLED_LATER), []
    return row, list(_curve(symbol, days, prices, to_end, period)) if with_days else []


def _row(
    options: Sequence[Holding],
    shares: Holding | None,
    holding: Figure,
    cycles: Sequence[WheelCycle],
    holdings: Holdings,
) -> Written:
    first, group = options[0].contract, [*options, *filter(None, [shares])]
    lack = next(filter(None, (each.lack for each in group if each.own_result is None)), None)
    result, held = sum_if_known(each.own_result for each in group), amount_of(holding)
    difference = less(result, held)
    postings = [posting for each in options for posting in each.postings]
    endings = Counter(each.ending for each in postings)
    rate = holdings.ledger.rates.on(first.currency, holdings.period.last)
    return Written(
        symbol=holdings.symbols[first.conid],
        currency=first.currency,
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
        is_covered = sizes[None] + sizes["C"] >= 0
        yield _Day(day, sizes[None], -sizes["P"], is_covered and not sizes["?"], cash)


def _holding(days: Sequence[_Day], prices: Prices, to_end: ToEnd, period: Period) -> Decimal:
    """The committed shares stay the same between two such days, so only their closes are needed."""
    ends = [*(each.day for each in days[1:]), period.last]
    gains = (_gain(each, end, prices, to_end) for each, end in zip(days, ends, strict=True))
    return sum(gains, ZERO)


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
    later_days = [*(each.day for each in days[1:]), period.last + DAY]
    for since, until in zip(days, later_days, strict=True):
        for day in Period(since.day, until - DAY).weekdays():
            with suppress(Unknown):
                result = prices.value(since.shares, day) - or_raise(opening) + required(since.cash)
                held = before + _gain(since, day, prices, to_end)
                yield WheelDay(
                    symbol=symbol, day=day, result=rounded(result), holding=rounded(held)
                )
        try:
            before += _gain(since, min(until, period.last), prices, to_end)
        except Unknown:
            return


def _cycles(stock: History, options: Sequence[History], period: Period) -> Iterator[WheelCycle]:
    """Those that reach into the period, wherever they began."""
    every = (p for each in (*options, stock) for p in each.listed_in(Period(date.min, period.last)))
    run: list[Posting] = []
    shares, open_options = stock.replay.initial, set[str | None]()
    for day, of_day in groupby(sorted(every, key=attrgetter("day")), key=attrgetter("day")):
        postings = list(of_day)
        moved = (each for each in postings if each.quantity and each.kind != "cancelled")
        held = [each for each in moved if each.conid == stock.contract.conid]
        # Shares that come after every put has ended, and by no delivery, are no part of a wheel.
        is_undelivered = any(each.kind not in ("booked", "event") for each in held)
        if is_undelivered and not shares and not open_options:
            run = []
        if run or (not shares and any(_is_written(each, "P") for each in postings)):
            run += postings
        for each in postings:
            if each.asset_class in OPTION_CLASSES:
                (open_options.add if each.position else open_options.discard)(each.conid)
        shares = held[-1].position if held else shares
        if run and held and not shares:
            if day >= period.first:
                yield _cycle(run, day)
            run = []
    # Puts that have all ended without shares are no cycle, unless another follows.
    if run and (shares or open_options):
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
    is_sale = posting.fill_count > 0 and posting.sign < 0
    return is_sale and (posting.put_call or "").startswith(right)
