"""Each contract's trades against keeping the opening holding untouched.

The account's holding less the untouched one is exactly what was traded, so a contract's effect is
that quantity at the closing mark, and the cash that it took. No opening mark is needed.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from heapq import nlargest
from typing import NamedTuple

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import AgainstNotTrading, TradeEffect, Unavailable
from canary.edge.model.changes import PositionMovement
from canary.edge.model.rows import HoldingRow, Scored
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES
from canary.edge.review import method
from canary.edge.review.account.symbols import effects_by_symbol
from canary.edge.review.account.untouched import Untouched
from canary.edge.review.arithmetic import ONE, ZERO, grouped, known, percentage, sum_if_known, total
from canary.edge.review.ledger.posting import Posting, base_of, sums_of
from canary.edge.review.ledger.totals import StatedTotals
from canary.edge.review.period import Period
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt, or_raise, required
from canary.edge.review.valuation.holdings import Holding, Holdings
from canary.edge.review.valuation.to_end import TRADED, ToEnd

MIN_COVERED_PCT = 95
MAX_LARGEST = 10
MAX_UNAVAILABLE = 50
_DUST = Decimal("1e-9")
"""What a ratio such as a third leaves of a quantity that is flat."""


class Effect(NamedTuple):
    total: Figure
    purchases: Decimal | None = None
    sales: Decimal | None = None
    deliveries: Decimal | None = None
    worth: Decimal | None = None
    """Of the quantity traded, at the closing mark. It can be known where the cash is not."""
    trades: Sequence[Posting] = ()


class _Net(NamedTuple):
    """What a contract's trades have become by the period's end."""

    into: str
    quantity: Decimal
    redeemed_base: Decimal


def effects_of(holdings: Holdings, to_end: ToEnd, alternative: Untouched) -> dict[str, Effect]:
    """By conid. What the alternative is booked as well counts against the account's trades."""
    trades = {
        conid: [each for each in held.postings if each.kind in TRADED]
        + [each.times(-ONE) for each in alternative.postings.get(conid, ())]
        for conid, held in holdings.by_conid.items()
    }
    net = {
        c: attempt(_net, held, trades[c], holdings.period, to_end)
        for c, held in holdings.by_conid.items()
    }
    net |= alternative.lacks
    # Shares bought before a split into another contract may be sold as that contract.
    left: dict[str, Decimal] = defaultdict(Decimal)
    for each in net.values():
        if not isinstance(each, Unknown):
            left[each.into] += each.quantity

    def effect(held: Holding) -> Effect:
        conid, last = held.contract.conid, holdings.period.last
        into, quantity, worth = or_raise(net[conid])
        if isinstance(net.get(into), Unknown):
            raise Unknown("corporate_action")
        if holdings.ledger.histories[conid].has_a_cancel_across(holdings.period):
            raise Unknown("cancelled_later")
        if abs(quantity) > _DUST:
            unit = attempt(holdings.book.unit_in_base, into, last)
            is_left = abs(left[into]) > _DUST
            worth += quantity * (or_raise(unit) if is_left else amount_of(unit) or ZERO)
        sums = held.sums if trades[conid] == held.postings else sums_of(trades[conid])
        if held.is_margined:
            cash: Figure = holdings.ledger.rates.converted(
                required(sums.cash), held.contract.currency, last
            )
        elif isinstance(cash := attempt(base_of, sums), Unknown):
            return Effect(cash, worth=worth, trades=trades[conid])
        parts: dict[int, list[Decimal | None]] = {1: [], -1: [], 0: []}
        amounts = to_end.amounts(conid, trades[conid]) if trades[conid] else ()
        for each, amount in zip(trades[conid], amounts, strict=True):
            parts[each.sign if each.kind in ("order", "cancelled", "tax") else 0].append(amount)
        purchases, sales, deliveries = map(sum_if_known, parts.values())
        return Effect(worth + or_raise(cash), purchases, sales, deliveries, worth, trades[conid])

    found = {conid: attempt(effect, held) for conid, held in holdings.by_conid.items()}
    effects = {c: Effect(each) if isinstance(each, Unknown) else each for c, each in found.items()}
    return effects | _withheld_together(holdings, effects)


def _withheld_together(holdings: Holdings, effects: Mapping[str, Effect]) -> dict[str, Effect]:
    """An opening option with no known end would leave its hedge or its cover to stand alone."""
    lacks = {
        holdings.symbols[conid]: effects[conid].total
        for conid, held in holdings.by_conid.items()
        if held.opening_quantity
        and held.contract.asset_class in OPTION_CLASSES
        and effects[conid].worth is None
    }
    return {
        c: Effect(lacks[name])
        for c, name in holdings.symbols.items()
        if name in lacks and effects[c].worth is not None
    }


def _net(held: Holding, trades: Sequence[Posting], period: Period, to_end: ToEnd) -> _Net:
    conid = or_raise(held.flaw or held).contract.conid
    splits = [each for each in to_end.splits(conid) if period.holds(each.day)]
    if any(each.ratio is None and each.reason == "corporate_action" for each in splits):
        raise Unknown("corporate_action")
    quantity = redeemed = ZERO
    for split in splits:
        earlier = (each.quantity for each in trades if each.statement_day < split.day)
        quantity += required(sum_if_known(earlier))
        trades = [each for each in trades if each.statement_day >= split.day]
        if split.into != conid:
            into, ratio, _ = to_end.carried(split.into, split.day)
            return _Net(into, quantity * required(split.ratio) * ratio, ZERO)
        if abs(quantity) > _DUST:
            redeemed += quantity * required(split.paid_base, "missing_fx", split.day)
            quantity *= required(split.ratio, split.reason, split.day)
    return _Net(conid, quantity + required(sum_if_known(p.quantity for p in trades)), redeemed)


def against_not_trading(
    holdings: Holdings,
    rows: Mapping[str, HoldingRow],
    effects: Mapping[str, Effect],
    changes: Sequence[Scored],
    movements: Sequence[PositionMovement],
) -> AgainstNotTrading:
    period = holdings.period
    known_base, lacking = _with_stated_cash(holdings, effects)
    left_out = [row for conid, row in rows.items() if conid in lacking]
    left_out.sort(key=lambda row: -(row.traded_base or 0))
    priced = ELIGIBLE_CLASSES | OPTION_CLASSES
    covered = _covered(rows, lacking, lambda row: row.asset_class in priced)
    # A bond or a future that is left out is no less a part of the answer.
    shares = covered, _covered(rows, lacking, lambda row: True)
    is_known = holdings.are_known and period.first <= period.last
    is_answered = is_known and (not lacking or min(e or 0 for e in shares) >= MIN_COVERED_PCT)
    return AgainstNotTrading(
        label=method.NOT_TRADING_LABEL,
        total_base=known_base if is_answered else None,
        known_base=known_base if is_known else None,
        covered_pct=covered,
        unavailable=[
            Unavailable(**row._asdict(), reason=row.effect_reason)
            for row in left_out[:MAX_UNAVAILABLE]
        ],
        unavailable_count=len(left_out),
        **effects_by_symbol(rows.values()),
        largest=_largest(period, changes, movements) if is_answered else [],
    )


def _with_stated_cash(
    holdings: Holdings, effects: Mapping[str, Effect]
) -> tuple[Decimal | None, set[str]]:
    """The sum of what is known, and the contracts that it leaves out.

    Where trades have no rate, the statement may give the cash of a whole class and currency.
    """
    totals = StatedTotals(holdings.ledger.reports.base_totals, holdings.period)
    contracts = (held.contract for held in holdings.by_conid.values())
    alike = grouped(((each.asset_class, each.currency), each.conid) for each in contracts)
    amounts, lacking = [], set[str]()
    for conids in alike.values():
        unknown, stated = [c for c in conids if isinstance(effects[c].total, Unknown)], None
        if unknown:
            cash = totals.of_trades("cash", (each for c in conids for each in effects[c].trades))
            stated = sum_if_known([cash, *(effects[c].worth for c in conids)])
        if stated is None:
            amounts += known(rounded_or_none(amount_of(effects[c].total)) for c in conids)
            lacking.update(unknown)
        else:
            amounts.append(stated)
    return total(amounts) if effects else ZERO, lacking


def _covered(
    rows: Mapping[str, HoldingRow], lacking: Collection[str], counts: Callable[[HoldingRow], bool]
) -> Decimal | None:
    """The share of the traded money whose contract has an effect."""
    traded = {conid: row.traded_base for conid, row in rows.items() if counts(row)}
    in_all, left_out = sum_if_known(traded.values()), [traded[c] for c in lacking if c in traded]
    if in_all is None:
        return None if left_out else rounded(Decimal(100))
    return percentage(in_all - sum(known(left_out)), in_all)


def _largest(
    period: Period, changes: Sequence[Scored], movements: Sequence[PositionMovement]
) -> list[TradeEffect]:
    """The trades and deliveries that made the most difference by the period's end."""
    first, last = period
    valued = [c for c, _ in changes if c.to_end_base and first <= c.statement_day <= last]
    found = [
        TradeEffect(
            id=row.id,
            symbol=row.symbol,
            day=row.trading_day,
            kind="purchase" if row.delta_quantity > 0 else "sale",
            quantity=row.delta_quantity,
            price=row.execution_vwap,
            to_end_base=row.to_end_base,
        )
        for row in nlargest(MAX_LARGEST, valued, key=lambda row: abs(row.to_end_base or ZERO))
    ] + [
        TradeEffect(**dict(row) | {"kind": "delivery", "day": row.date})
        for row in movements
        if row.to_end_base and period.holds(row.date)
    ]
    return sorted(found, key=lambda each: (-abs(each.to_end_base), each.id))[:MAX_LARGEST]
