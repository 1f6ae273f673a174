"""One stock's share of each habit, and its orders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.habit_rows import DailyLack, HabitOrder, Tally
from canary.edge.model.habits import HabitKey
from canary.edge.model.terms import Lack
from canary.edge.review.arithmetic import ONE, ZERO, sum_if_known
from canary.edge.review.habits.market import Excess, StockExcess
from canary.edge.review.habits.results import CLOSING, purchases, sale
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.ledger.ledger import change_id, named_orders
from canary.edge.review.ledger.posting import in_base
from canary.edge.review.unknown import Figure, Unknown, amount_of
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd

_DAILY_LACKS: dict[Lack | None, DailyLack] = {
    "market_data_unavailable": "closes",
    "price_gap": "closes",
    "price_mismatch": "adjusted",
    "suspected_split": "adjusted",
    "missing_fx": "rates",
}


@dataclass
class _Orders:
    """One stock's orders of one habit, by the money of each."""

    traded: list[Decimal | None] = field(default_factory=list)
    result: Decimal = ZERO
    reason: Lack | None = None
    unknown: list[Decimal | None] = field(default_factory=list)
    unpriced: list[Decimal | None] = field(default_factory=list)
    daily_lacks: set[DailyLack] = field(default_factory=set)

    def add(self, traded: Decimal | None, result: Figure) -> None:
        self.traded.append(traded)
        if isinstance(result, Unknown):
            self.reason = self.reason or result.reason
            self.unknown.append(traded)
        else:
            self.result += result

    def leave_unpriced(self, traded: Iterable[Decimal | None], lack: DailyLack | None) -> None:
        self.unpriced += traded
        self.daily_lacks.update([lack] if lack else ())


def tallies_of(stock: Stock, holdings: Holdings, to_end: ToEnd, excess: Excess) -> list[Tally]:
    """Adds the stock's days to `excess`."""
    moves, daily = stock.moves_in(holdings.period), StockExcess(excess, stock)
    by_habit = _purchases(stock, moves, holdings, daily)
    for move in moves:
        if move.key and move.key in CLOSING:
            orders, traded = by_habit[move.key], _traded(move)
            result, end, reason = sale(move, stock, holdings, to_end)
            orders.add(traded, result)
            if reason:
                orders.leave_unpriced([traded], _DAILY_LACKS.get(reason))
            elif lack := daily.hold({move.key: move.quantity}, move.posting.day, end):
                orders.leave_unpriced([traded], lack)
    daily.add_up()
    return [
        Tally(
            key=key,
            symbol=stock.contract.symbol,
            order_count=len(orders.traded),
            traded_base=sum_if_known(orders.traded),
            result_base=orders.result,
            reason=orders.reason,
            unknown_base=sum_if_known(orders.unknown),
            unpriced_base=sum_if_known(orders.unpriced),
            daily_lacks=frozenset(orders.daily_lacks),
        )
        for key, orders in by_habit.items()
    ]


def _purchases(
    stock: Stock, moves: Sequence[Move], holdings: Holdings, daily: StockExcess
) -> dict[HabitKey, _Orders]:
    """The shares of one kind have a result, and closes, only all together."""
    results, held, opening = purchases(stock, moves, holdings)
    each = results if isinstance(results, Unknown) else ZERO
    by_habit: dict[HabitKey, _Orders] = defaultdict(_Orders)
    if moves[0].before if moves else opening != 0:
        by_habit["held_before"].add(opening and abs(opening), each)
    for move in moves:
        if move.key and move.key not in CLOSING:
            by_habit[move.key].add(_traded(move), each)
    for key, result in () if isinstance(results, Unknown) else results.items():
        by_habit[key].result = result
    lacks: dict[HabitKey, DailyLack] = {}
    for day, until in pairwise([*held, holdings.period.last]):
        if held[day] and (lack := daily.hold(held[day], day, until)):
            lacks |= dict.fromkeys(held[day], lack)
    for key, lack in lacks.items():
        by_habit[key].leave_unpriced(by_habit[key].traded, lack)
    return by_habit


def orders_of(stock: Stock, holdings: Holdings, to_end: ToEnd) -> Iterator[HabitOrder]:
    names = {step[-1]: name for each in stock.histories for step, name in named_orders(each.steps)}
    before = None
    for move in stock.moves_in(holdings.period):
        fill = move.posting
        is_second_half, before = fill is before, fill
        if move.key:
            is_sale = move.key in CLOSING
            result = amount_of(sale(move, stock, holdings, to_end).result) if is_sale else None
            yield HabitOrder(
                key=move.key,
                change_id=change_id(names[fill], is_second_half) if fill in names else None,
                day=fill.day,
                symbol=stock.contract.symbol,
                quantity=rounded(move.quantity),
                price=rounded_or_none(move.price),
                traded_base=rounded_or_none(_traded(move)),
                result_base=rounded_or_none(result),
            )


def _traded(move: Move) -> Decimal | None:
    fill = move.posting
    if move.quantity == fill.quantity and fill.fill_count == 1:
        return fill.traded_base
    if fill.kind != "order" or move.price is None:
        return move.cash_base and abs(move.cash_base)
    return in_base(abs(move.quantity) * move.price * (fill.multiplier or ONE), fill.rate)
