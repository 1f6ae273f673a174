"""One stock's share of each habit, and its orders."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.habit_rows import HabitOrder, Tally
from canary.edge.model.habits import HabitKey
from canary.edge.model.labels import HABITS
from canary.edge.review.arithmetic import ONE, ZERO, sum_if_known
from canary.edge.review.habits.market import Excess
from canary.edge.review.habits.results import CLOSING, purchases, sale
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.ledger.ledger import change_id, named_orders
from canary.edge.review.ledger.posting import in_base
from canary.edge.review.valuation.daily import DailyCloses
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd

_Counted = tuple[Decimal | None, Decimal | None, bool]
"""An order's money, its result, and whether it is set beside SPY."""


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
    orders: dict[HabitKey, list[_Counted]] = defaultdict(list)
    of_a_purchase = None if bought.results is None else ZERO
    for move in moves:
        if move.key and move.key in CLOSING:
            result, end = sale(move, closes, holdings, to_end)
            is_priced = result is not None and daily.hold(
                {move.key: move.quantity}, move.posting.day, end
            )
            orders[move.key].append((_traded(move), result, is_priced))
        elif move.key:
            is_priced = daily.has_closes and move.key not in unpriced
            orders[move.key].append((_traded(move), of_a_purchase, is_priced))
    if moves[0].before if moves else bought.opening_value != 0:
        value = bought.opening_value and abs(bought.opening_value)
        orders["held_before"].append((value, of_a_purchase, False))
    daily.add_up()
    tallies, made = [], bought.results or {}
    for key in (each for each in HABITS if each in orders or made.get(each)):
        own = orders[key]
        unknown = [money for money, result, _ in own if result is None]
        left_out = [money for money, _, is_priced in own if not is_priced]
        lacks = (unknown and key in CLOSING) or (left_out and "price_gap" in daily.lacks)
        tallies.append(
            Tally(
                key=key,
                symbol=stock.contract.symbol,
                order_count=len(own),
                traded_base=sum_if_known([money for money, _, _ in own]),
                result_base=sum([result for _, result, _ in own if result], made.get(key, ZERO)),
                unknown_count=len(unknown),
                unknown_base=sum_if_known(unknown),
                unpriced_base=sum_if_known(left_out),
                lacks_closes=bool(lacks or not closes.closes),
                lacks_index=bool(left_out)
                and (not excess.has_index or "market_data_unavailable" in daily.lacks),
                lacks_rates=bool(left_out) and "missing_fx" in daily.lacks,
            )
        )
    return tallies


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
    if move.quantity is fill.quantity and fill.kind == "order":
        return fill.traded_base
    if fill.kind != "order" or move.price is None:
        return move.cash_base and abs(move.cash_base)
    return in_base(abs(move.quantity) * move.price * (fill.multiplier or ONE), fill.rate)
