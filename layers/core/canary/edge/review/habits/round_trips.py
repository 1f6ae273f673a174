"""Stock positions from flat to flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded_or_none
from canary.edge.model.habit_rows import HabitTables, Outcome, RoundTrip, Trip
from canary.edge.model.habits import RoundTrips, TripGroup
from canary.edge.review.arithmetic import ZERO, median, sum_if_known
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.period import Period
from canary.edge.review.valuation.holdings import Holdings


def trips_of(stock: Stock, holdings: Holdings) -> Iterator[tuple[Trip, Sequence[Move]]]:
    """Those that ended in the period, and the one that is open at its end."""
    is_sound = stock.is_balanced and all(each.replay.is_anchored for each in stock.histories)
    is_in_doubt = stock.awaits_a_cancel(holdings.period.last)
    is_inherited, moves = bool(stock.initial), list[Move]()

    def is_proved() -> bool:
        return is_sound and not is_inherited and moves[0].posting.kind != "transfer"

    for move in stock.moves:
        if moves or move.quantity:
            moves.append(move)
        if move.quantity and move.quantity == -move.before:
            if move.posting.statement_day >= holdings.period.first:
                yield _trip(stock, moves, holdings, is_open=False, is_proved=is_proved()), moves
            is_inherited, moves = False, []
    if moves or is_inherited or is_in_doubt:
        is_known = not is_in_doubt and is_proved()
        yield _trip(stock, moves, holdings, is_open=True, is_proved=is_known), moves


def round_trips(tables: HabitTables) -> RoundTrips:
    rows = tables.trips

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


def _by_currency(trips: Sequence[Trip]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for each in trips:
        if each.result is None or not each.currency:
            return {}
        totals[each.currency] += each.result
    return dict(sorted(totals.items()))


def _trip(
    stock: Stock, moves: Sequence[Move], holdings: Holdings, *, is_open: bool, is_proved: bool
) -> Trip:
    currency, ends = stock.contract.currency, moves[:1] if is_open else (moves[0], moves[-1])
    is_assigned = any(move.posting.ending for move in ends)
    if not is_proved:
        return Trip("unproved", currency, None, None, None, is_assigned)
    own, base = [move.cash for move in moves], [move.cash_base for move in moves]
    if is_open:
        held = holdings.by_conid.get(stock.contract.conid)
        own.append(held.own_closing_value if held else None)
        base.append(held.closing_value if held else None)
    result, result_base = sum_if_known(own), sum_if_known(base)
    # Without a rate, its own currency still tells a winner from a loser.
    gain = result if result_base is None else result_base
    outcome: Outcome = "open" if is_open else "unproved"
    if not is_open and gain is not None:
        outcome = "winner" if gain > ZERO else "loser"
    last = holdings.period.last if is_open else moves[-1].posting.day
    days = (last - moves[0].posting.day).days
    return Trip(
        outcome, currency, days, rounded_or_none(result), rounded_or_none(result_base), is_assigned
    )


def round_trips_of(stock: Stock, holdings: Holdings) -> Iterator[RoundTrip]:
    for trip, moves in trips_of(stock, holdings):
        is_proved, start = trip.days is not None, moves[0].before if moves else stock.initial
        positions = [start, *(move.before + move.quantity for move in moves)]
        largest = max(positions, key=abs)
        values = list(_values(stock, moves, holdings)) if is_proved else []
        yield RoundTrip(
            **trip._asdict(),
            symbol=stock.contract.symbol,
            direction="long" if largest > 0 else "short",
            opened_on=moves[0].posting.day if is_proved else None,
            closed_on=moves[-1].posting.day if moves and not positions[-1] else None,
            largest_quantity=abs(largest),
            add_count=sum((move.key or "").startswith("adding") for move in moves),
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
