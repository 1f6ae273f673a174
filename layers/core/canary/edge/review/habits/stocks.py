"""Each stock's moves, carried through splits and renames, and classed as they were made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain, groupby, takewhile
from typing import NamedTuple

from canary.edge.model.habits import HabitKey
from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review.arithmetic import ZERO, grouped, known, sum_if_known
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.habits.opening_cost import opening_cost
from canary.edge.review.ledger.corporate import UNNAMED_PARENT
from canary.edge.review.ledger.ledger import History, Ledger
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.period import Period, close_before
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt
from canary.edge.review.valuation.daily import DailyCloses
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.prices import PriceBook

_CARRYING = ("split", "rename")


@dataclass(slots=True)
class Move:
    """An order, half of one that flips the position, or what moved it with no order."""

    posting: Posting
    """Its last."""
    before: Decimal
    quantity: Decimal
    price: Decimal | None
    cash: Decimal | None
    cash_base: Decimal | None
    """With all its costs. Shares that a merger or a spin-off moves count at their value."""
    costs_base: Figure
    key: HabitKey | None = None
    """`None` for a split, and for what took shares away or paid cash with no order."""


class Stock(NamedTuple):
    """The contracts that a split or a rename made of one another, the latest last."""

    histories: Sequence[History]
    initial: Decimal
    """The position before `moves`."""
    moves: Sequence[Move]
    closes: DailyCloses
    is_balanced: bool

    @property
    def contract(self) -> Contract:
        return self.histories[-1].contract

    def awaits_a_cancel(self, day: date) -> bool:
        return any(each.awaits_a_cancel(day) for each in self.histories)

    def moves_in(self, period: Period) -> list[Move]:
        return [move for move in self.moves if move.posting.statement_day >= period.first]


def stocks_of(holdings: Holdings) -> Iterator[Stock]:
    """Those that were held or moved in the period, with their moves up to its end."""
    book, ledger, period = holdings.book, holdings.ledger, holdings.period
    values = _values_moved(book)
    of_actions = (each for action in ledger.actions for each in action.postings)
    payouts = grouped((p.conid, p) for p in of_actions if p.cash and not p.quantity)
    gap = ledger.positions.traded.last_gap(Period(ledger.held.first, period.last))
    for line in _lines(book, period.last):
        if not any(conid in holdings.by_conid for conid in line):
            continue
        histories = [ledger.histories[conid] for conid in line]
        steps = _steps(histories, payouts, period.last)
        # Nothing is followed across days without trades, or from before it was last flat.
        unproved = [step for step in steps if step[-1].statement_day <= gap] if gap else []
        is_replayed = len(line) == 1 and histories[0].replay.is_anchored
        start = max(len(unproved), _last_flat(steps, period) if is_replayed else 0)
        initial = sum((_initial(each, ledger) for each in histories), ZERO)
        initial += sum(known(each.quantity for step in steps[:start] for each in step))
        cost = None
        if histories[0].replay.initial and not start and not gap:
            cost = opening_cost(book.of(line[0]), ledger.options_by_underlying.get(line[0], ()))
        moves = list(_moves(steps[start:], initial, cost, values))
        closes = DailyCloses(list(map(book.of, line)), period.last)
        yield Stock(
            histories, initial, moves, closes, not any(e.replay.imbalance for e in histories)
        )


def _initial(history: History, ledger: Ledger) -> Decimal:
    """Without Open Positions, the mark-to-market summary may still say what was held."""
    if history.replay.is_anchored:
        return history.replay.initial
    stated = ledger.positions.of(history.contract, close_before(ledger.held.first))
    return history.replay.initial if stated is None else stated


def _lines(book: PriceBook, last: date) -> Iterator[list[str]]:
    """Each stock's conids, the latest last."""
    histories = book.ledger.histories
    stocks = [c for c in histories if histories[c].contract.asset_class in ELIGIBLE_CLASSES]
    earlier = defaultdict(list)
    for conid in stocks:
        for split in book.splits.get(conid, ()):
            if split.into != conid and split.day <= last:
                earlier[split.into].append(conid)
    replaced = set(chain.from_iterable(earlier.values()))
    for conid in (each for each in stocks if each not in replaced):
        line = [conid]
        for each in line:
            line += [other for other in earlier.get(each, ()) if other not in line]
        yield line[::-1]


def _last_flat(steps: Sequence[Sequence[Posting]], period: Period) -> int:
    """How many steps had passed when the position was last flat before the period."""
    before = takewhile(lambda step: step[-1].statement_day < period.first, steps)
    return max((end for end, step in enumerate(before, 1) if not step[-1].position), default=0)


def _steps(
    histories: Sequence[History], payouts: Mapping[str, Sequence[Posting]], last: date
) -> list[Sequence[Posting]]:
    """What moved the position or paid cash for it. The legs of a split stand together."""
    steps = [step for each in histories for step in each.steps]
    steps += [[p] for each in histories for p in payouts.get(each.contract.conid, ())]
    steps = [step for step in steps if step[-1].statement_day <= last]
    if len(histories) == 1 and all(step[-1].kind == "order" for step in steps):
        return steps
    steps.sort(key=lambda step: (step[-1].day, step[-1].kind not in ("action", "spun_off")))

    def split_of(step: Sequence[Posting]) -> object:
        return (step[-1].day, step[-1].group) if _carries(step[-1]) else step[-1]

    return [list(chain.from_iterable(legs)) for _, legs in groupby(steps, key=split_of)]


def _carries(posting: Posting) -> bool:
    return posting.kind == "action" and posting.cause in _CARRYING


def _moves(
    steps: Iterable[Sequence[Posting]],
    position: Decimal,
    cost: Decimal | None,
    values: Mapping[Posting, Decimal | None],
) -> Iterator[Move]:
    """`cost` is the average of the fill prices, which a sale leaves unchanged."""
    for step in steps:
        move = _move(step, position)
        last, quantity = move.posting, move.quantity
        if last in values:
            value = values[last]
            move.cash, move.cash_base = None, sum_if_known([move.cash_base, value])
            move.price = (
                abs(value / quantity / last.rate) if value and quantity and last.rate else None
            )
        if last.kind == "spun_off":  # what it handed over comes off the cost
            handed, size = values.get(last), last.rate and last.rate * position
            cost = cost - handed / size if cost and handed and size else None
        after = position + quantity
        if not quantity or (position and after and _carries(last)):
            cost = cost and cost * position / after if after else cost
            yield move
        else:
            for part in _halves(move) if position * after < ZERO else (move,):
                held, price = part.before, part.price
                if last.kind == "order":
                    part.key = _habit(held, part.quantity, price, cost)
                if held * part.quantity >= ZERO:
                    part.key = part.key or "delivered"
                    paid = None if last.kind == "transfer" else price
                    cost = (
                        cost and paid and (cost * held + paid * quantity) / after if held else paid
                    )
                yield part
        position = after


def _halves(move: Move) -> Iterator[Move]:
    """Of one that flips the position."""
    for before, part in ((move.before, -move.before), (ZERO, move.before + move.quantity)):
        own = move.cash and move.cash * part / move.quantity
        base = move.cash_base and move.cash_base * part / move.quantity
        costs = move.costs_base
        costs = costs if isinstance(costs, Unknown) else costs * part / move.quantity
        yield Move(move.posting, before, part, move.price, own, base, costs)


def _habit(
    position: Decimal, quantity: Decimal, price: Decimal | None, cost: Decimal | None
) -> HabitKey:
    if not position:
        return "opening"
    is_adding = (position > ZERO) == (quantity > ZERO)
    if price is None or cost is None:
        return "adding_unknown" if is_adding else "closing_unknown"
    gain = price - cost if position > ZERO else cost - price
    if is_adding:
        return "adding_at_loss" if gain < ZERO else "adding_at_gain"
    return "closing_at_gain" if gain > ZERO else "closing_at_loss"


def _move(step: Sequence[Posting], before: Decimal) -> Move:
    quantity = ZERO
    worth: Decimal | None = ZERO
    cash = base = costs = worth
    for each in step:
        shares, price, paid, charges = each.quantity, each.price, each.cash_base, each.charges_base
        quantity += shares or ZERO
        worth = None if worth is None or shares is None or price is None else worth + shares * price
        cash = None if cash is None or each.cash is None else cash + each.cash
        base = None if base is None or paid is None or charges is None else base + paid - charges
        costs = None if costs is None or each.costs_base is None else costs + each.costs_base
    average = worth / quantity if worth and quantity else None
    paid_for = _why_no_costs(step) if costs is None else costs
    return Move(each, before, quantity, average, cash, base, paid_for)


def _why_no_costs(fills: Sequence[Posting]) -> Unknown:
    return Unknown("missing_fx" if all(each.has_costs for each in fills) else "query_field_missing")


def _values_moved(book: PriceBook) -> dict[Posting, Decimal | None]:
    """What a merger or a spin-off hands from one stock to another, as if sold and bought."""
    values: dict[Posting, Decimal | None] = {}
    for action in book.ledger.actions:
        own = [p for p in action.postings if p.cause != UNNAMED_PARENT]
        arrived = [p for p in own if p.quantity and p.position * p.quantity > 0]
        givers = [p for p in own if p not in arrived and (p.quantity or p.kind == "spun_off")]
        if action.kind in _CARRYING or not arrived or not givers:
            continue
        for each in arrived:
            unit = amount_of(attempt(book.unit_in_base, each.conid, action.day))
            worth = each.value_base or (unit and unit * (each.quantity or ZERO))
            values[each] = worth and -worth
        received = sum_if_known(values[each] for each in arrived)
        values[givers[0]] = received and -received
    return values
