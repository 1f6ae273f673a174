"""Stock positions from flat to flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import dropwhile, pairwise

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded_or_none
from canary.edge.model.habit_rows import Outcome, RoundTrip
from canary.edge.model.habits import RoundTrips, TripGroup
from canary.edge.review.arithmetic import ZERO, median, sum_if_known
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.period import Period
from canary.edge.review.valuation.daily import DailyCloses
from canary.edge.review.valuation.holdings import Holdings


def trips_of(stock: Stock, holdings: Holdings, *, with_closes: bool) -> Iterator[RoundTrip]:
    """Those that ended in the period, and the one that is open at its end."""
    ends = [
        at
        for at, move in enumerate(stock.moves, 1)
        if move.quantity and move.quantity == -move.before
    ]
    is_sound = all(h.replay.is_anchored and not h.replay.imbalance for h in stock.histories)
    closes = (
        DailyCloses(holdings.book.of(stock.contract.conid), holdings.period.last)
        if with_closes
        else None
    )
    for start, end in pairwise([0, *ends, None]):
        moves = list(dropwhile(lambda move: not move.quantity, stock.moves[start:end]))
        is_inherited = bool(stock.initial) and not start
        if (
            moves[-1].posting.statement_day >= holdings.period.first
            if end
            else moves or is_inherited
        ):
            is_proved = is_sound and not is_inherited and moves[0].posting.kind != "transfer"
            yield _trip(stock, moves, holdings, closes, is_open=not end, is_proved=is_proved)


def round_trips(rows: Sequence[RoundTrip]) -> RoundTrips:
    def group(outcome: str) -> TripGroup:
        own = [row for row in rows if row.outcome == outcome]
        total, by_currency = (
            sum_if_known(row.result_base for row in own),
            defaultdict[str, Decimal](Decimal),
        )
        if total is None and all(row.result is not None and row.currency for row in own):
            for row in own:
                by_currency[row.currency or ""] += row.result or ZERO
        return TripGroup(
            count=len(own),
            total_base=total,
            by_currency=dict(sorted(by_currency.items())),
            median_days=median([Decimal(row.days or 0) for row in own]),
        )

    return RoundTrips(
        winners=group("winner"),
        losers=group("loser"),
        open=group("open"),
        unproved_count=sum(row.outcome == "unproved" for row in rows),
        assigned_count=sum(row.is_assigned for row in rows),
    )


def _trip(
    stock: Stock,
    moves: Sequence[Move],
    holdings: Holdings,
    closes: DailyCloses | None,
    *,
    is_open: bool,
    is_proved: bool,
) -> RoundTrip:
    contract, last = stock.contract, holdings.period.last if is_open else moves[-1].posting.day
    result = sum_if_known([move.cash_base for move in moves])
    own = sum_if_known([move.cash for move in moves])
    if is_open:
        held = holdings.by_conid.get(contract.conid)
        result = sum_if_known([result, held.closing_value if held else None])
        own = sum_if_known([own, held.own_closing_value if held else None])
    # Without a rate, its own currency still tells a winner from a loser.
    gain = own if result is None else result
    outcome: Outcome = "unproved"
    if is_proved and (is_open or gain is not None):
        outcome = "open" if is_open else "winner" if gain and gain > 0 else "loser"
    is_moved = any(
        move.posting.kind in ("action", "spun_off") and not move.is_split for move in moves
    )
    first = moves[0].posting.day if is_proved else None
    sizes = [move.before + move.quantity for move in moves] + [
        moves[0].before if moves else stock.initial
    ]
    largest = max(sizes, key=abs)
    ends = moves[:1] if is_open else (moves[0], moves[-1])
    on_the_way = (
        list(_values(moves, last, closes, holdings, contract)) if closes and is_proved else []
    )
    return RoundTrip(
        symbol=contract.symbol,
        currency=contract.currency,
        direction="long" if largest > 0 else "short",
        outcome=outcome,
        opened_on=first,
        closed_on=None if is_open else last,
        days=(last - first).days if first else None,
        result=rounded_or_none(own) if is_proved and not is_moved else None,
        result_base=rounded_or_none(result) if is_proved else None,
        largest_quantity=abs(largest),
        add_count=sum((move.key or "").startswith("adding") for move in moves),
        is_assigned=any(move.posting.ending for move in ends),
        worst_base=rounded_or_none(min(on_the_way, default=None)),
        best_base=rounded_or_none(max(on_the_way, default=None)),
    )


def _values(
    moves: Sequence[Move], last: date, closes: DailyCloses, holdings: Holdings, contract: Contract
) -> Iterator[Decimal]:
    """What the trip had made at each close that is known."""
    cash, rates = ZERO, holdings.ledger.rates
    for move, until in zip(
        moves, [*(each.posting.day for each in moves[1:]), last + DAY], strict=True
    ):
        if move.cash_base is None or not (scale := closes.scale(move.posting.day)):
            return
        cash, units = cash + move.cash_base, (move.before + move.quantity) * scale
        for day in Period(move.posting.day, until - DAY).days():
            if (close := closes.closes.get(day)) and (rate := rates.on(contract.currency, day)):
                yield cash + units * close * rate
