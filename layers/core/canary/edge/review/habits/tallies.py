"""One stock's share of each habit, and its orders."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.habit_rows import HabitOrder, Tally
from canary.edge.model.habits import HabitKey
from canary.edge.model.labels import HABITS
from canary.edge.review.arithmetic import ONE, ZERO, known, sum_if_known
from canary.edge.review.habits.market import Excess
from canary.edge.review.habits.results import CLOSING, purchases, sale
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.ledger.ledger import change_id, named_orders
from canary.edge.review.ledger.posting import in_base
from canary.edge.review.valuation.daily import DailyCloses
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd


class _Counted(NamedTuple):
    traded: Decimal | None
    result: Decimal | None
    is_priced: bool


def tallies_of(stock: Stock, holdings: Holdings, to_end: ToEnd, excess: Excess) -> list[Tally]:
    """Adds the stock's days to `excess`."""
    moves, last = stock.moves_in(holdings.period), holdings.period.last
    closes = DailyCloses(holdings.book.of(stock.contract.conid), last)
    bought, daily = purchases(stock, moves, holdings), excess.of(closes, stock.contract.currency)
    unpriced: set[HabitKey] = set()
    for (day, shares), until in zip(
        bought.held.items(), [*list(bought.held)[1:], last], strict=False
    ):
        if shares and not daily.hold(shares, day, until):
            unpriced.update(shares)

    # Purchases have a result only together, so each counts as zero where that is known.
    orders, of_a_purchase = defaultdict(list), None if bought.results is None else ZERO
    for move in moves:
        if move.key and move.key in CLOSING:
            result, end = sale(move, closes, holdings, to_end)
            is_priced = result is not None and daily.hold(
                {move.key: move.quantity}, move.posting.day, end
            )
            orders[move.key].append(_Counted(_traded(move), result, is_priced))
        elif move.key:
            is_priced = daily.has_closes and move.key not in unpriced
            orders[move.key].append(_Counted(_traded(move), of_a_purchase, is_priced))
    if moves[0].before if moves else bought.opening_value != 0:
        value = bought.opening_value and abs(bought.opening_value)
        orders["held_before"].append(_Counted(value, of_a_purchase, False))
    daily.add_up()
    results = bought.results or {}
    return [
        Tally(
            key=key,
            symbol=stock.contract.symbol,
            order_count=len(own := orders[key]),
            traded_base=sum_if_known([each.traded for each in own]),
            result_base=sum(known([each.result for each in own]), results.get(key, ZERO)),
            unknown_count=sum(each.result is None for each in own),
            unknown_base=sum_if_known([each.traded for each in own if each.result is None]),
            unpriced_base=sum_if_known([each.traded for each in own if not each.is_priced]),
            lacks_closes=not closes.closes
            or any(each.result is None and key in CLOSING for each in own)
            or (excess.has_index and not all(each.is_priced for each in own)),
        )
        for key in HABITS
        if key in orders or results.get(key)
    ]


def orders_of(stock: Stock, holdings: Holdings, to_end: ToEnd) -> Iterator[HabitOrder]:
    closes = DailyCloses(holdings.book.of(stock.contract.conid), holdings.period.last)
    names = {step[-1]: name for each in stock.histories for step, name in named_orders(each.steps)}
    before = None
    for move in stock.moves_in(holdings.period):
        fill, is_second_half, before = move.posting, move.posting is before, move.posting
        if move.key:
            result = sale(move, closes, holdings, to_end).result if move.key in CLOSING else None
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
    if fill.kind != "order" or move.price is None:
        return move.cash_base and abs(move.cash_base)
    return in_base(abs(move.quantity) * move.price * (fill.multiplier or ONE), fill.rate)
