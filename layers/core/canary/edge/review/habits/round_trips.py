"""Stock positions from flat to flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import dropwhile, pairwise

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded_or_none
from canary.edge.model.habit_rows import HabitTables, Outcome, RoundTrip
from canary.edge.model.habits import RoundTrips, TripGroup
from canary.edge.review.arithmetic import ZERO, median, sum_if_known
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.period import Period
from canary.edge.review.valuation.holdings import Holdings


def trips_of(stock: Stock, holdings: Holdings, *, with_extremes: bool) -> Iterator[RoundTrip]:
    """Those that ended in the period, and the one that is open at its end."""
    is_sound = stock.is_balanced and all(each.replay.is_anchored for each in stock.histories)
    ends = [at for at, m in enumerate(stock.moves, 1) if m.quantity and m.quantity == -m.before]
    for start, end in pairwise([0, *ends, None]):
        moves = list(dropwhile(lambda move: not move.quantity, stock.moves[start:end]))
        is_open, is_inherited = end is None, bool(stock.initial) and not start
        if is_open and not (moves or is_inherited or stock.awaits_a_cancel(holdings.period.last)):
            continue
        if not is_open and moves[-1].posting.statement_day < holdings.period.first:
            continue
        is_proved = (
            is_sound and not is_inherited and bool(moves) and moves[0].posting.kind != "transfer"
        )
        is_proved &= not (is_open and stock.awaits_a_cancel(holdings.period.last))
        values = _values(stock, moves, holdings) if is_proved and with_extremes else ()
        yield _trip(stock, moves, holdings, list(values), is_open=is_open, is_proved=is_proved)


def round_trips(tables: HabitTables) -> RoundTrips:
    rows = tables.round_trips

    def group(outcome: Outcome) -> TripGroup:
        own = [row for row in rows if row.outcome == outcome]
        total = sum_if_known(row.result_base for row in own)
        return TripGroup(
            count=len(own),
            total_base=total if tables.are_known else None,
            by_currency=_by_currency(own) if total is None else {},
            median_days=median([Decimal(row.days or 0) for row in own]),
        )

    return RoundTrips(
        winners=group("winner"),
        losers=group("loser"),
        open=group("open"),
        unproved_count=sum(row.outcome == "unproved" for row in rows),
        assigned_count=sum(row.is_assigned for row in rows),
    )


def _by_currency(trips: Sequence[RoundTrip]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for each in trips:
        if each.result is None or not each.currency:
            return {}
        totals[each.currency] += each.result
    return dict(sorted(totals.items()))


def _trip(
    stock: Stock,
    moves: Sequence[Move],
    holdings: Holdings,
    values: Sequence[Decimal],
    *,
    is_open: bool,
    is_proved: bool,
) -> RoundTrip:
    own, base = [move.cash for move in moves], [move.cash_base for move in moves]
    if is_open:
        held = holdings.by_conid.get(stock.contract.conid)
        own.append(held.own_closing_value if held else None)
        base.append(held.closing_value if held else None)
    result, result_base = (sum_if_known(each) if is_proved else None for each in (own, base))
    # Without a rate, its own currency still tells a winner from a loser.
    gain = result if result_base is None else result_base
    outcome: Outcome = "open" if is_open and is_proved else "unproved"
    if not is_open and gain is not None:
        outcome = "winner" if gain > 0 else "loser"
    first = moves[0].posting.day if is_proved else None
    last = holdings.period.last if is_open else moves[-1].posting.day
    start = moves[0].before if moves else stock.initial
    largest = max([start, *(move.before + move.quantity for move in moves)], key=abs)
    ends = moves[:1] if is_open else (moves[0], moves[-1])
    return RoundTrip(
        symbol=stock.contract.symbol,
        currency=stock.contract.currency,
        direction="long" if largest > 0 else "short",
        outcome=outcome,
        opened_on=first,
        closed_on=None if is_open else last,
        days=(last - first).days if first else None,
        result=rounded_or_none(result),
        result_base=rounded_or_none(result_base),
        largest_quantity=abs(largest),
        add_count=sum((move.key or "").startswith("adding") for move in moves),
        is_assigned=any(move.posting.ending for move in ends),
        worst_base=rounded_or_none(min(values, default=None)),
        best_base=rounded_or_none(max(values, default=None)),
    )


def _values(stock: Stock, moves: Sequence[Move], holdings: Holdings) -> Iterator[Decimal]:
    """What the trip had made at each close that is known, and at its end."""
    closes, rates, cash = stock.closes, holdings.ledger.rates, ZERO
    later_days = [*(each.posting.day for each in moves[1:]), holdings.period.last + DAY]
    for move, until in zip(moves, later_days, strict=True):
        if move.cash_base is None or not closes.closes:
            return
        cash += move.cash_base
        if not (position := move.before + move.quantity):
            yield cash
        elif scale := closes.scale(move.posting.day):
            for day in Period(move.posting.day, until - DAY).days():
                close, rate = closes.closes.get(day), rates.on(stock.contract.currency, day)
                if close and rate:
                    yield cash + position * scale * close * rate
