"""Each contract's trades against keeping the opening holding untouched.

The account's holding less the untouched one is exactly what was traded, so a contract's effect is
that quantity at the closing mark, and the cash that it took. No opening mark is needed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from heapq import nlargest
from typing import NamedTuple

from canary.common.calendars.nyse import DAY
from canary.edge.model.account import AgainstNotTrading, TradeEffect, Unavailable
from canary.edge.model.rows import HoldingRow, MovementRow, Scored
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES
from canary.edge.review import method
from canary.edge.review.account.result import Result
from canary.edge.review.account.symbols import by_group, known_part, listed, symbol_effect
from canary.edge.review.arithmetic import ZERO, percentage, sum_if_known
from canary.edge.review.ledger.posting import Posting, sums_of
from canary.edge.review.period import Period
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt, or_raise, required
from canary.edge.review.valuation.holdings import Holding, Holdings, cash_base
from canary.edge.review.valuation.to_end import TRADED, ToEnd

MAX_LARGEST = 10
MAX_UNAVAILABLE = 50
_DUST = Decimal("1e-9")
"""What a ratio such as a third leaves of a quantity that is flat."""


class Effect(NamedTuple):
    total: Figure
    purchases: Decimal | None = None
    sales: Decimal | None = None
    deliveries: Decimal | None = None


def effects_of(holdings: Holdings, to_end: ToEnd) -> dict[str, Effect]:
    """By conid."""
    trades = {
        c: [p for p in held.postings if p.kind in TRADED] for c, held in holdings.by_conid.items()
    }
    net = {
        c: attempt(_net_traded, held, trades[c], holdings.period, to_end)
        for c, held in holdings.by_conid.items()
    }
    # Shares bought before a split into another contract may be sold as that contract.
    left: dict[str, Decimal] = defaultdict(Decimal)
    for each in net.values():
        if not isinstance(each, Unknown):
            left[each[0]] += each[1]

    def effect(held: Holding) -> Effect:
        conid, last = held.contract.conid, holdings.period.last
        into, quantity = or_raise(net[conid])
        if isinstance(net.get(into), Unknown):
            raise Unknown("corporate_action")
        sums = held.sums if len(trades[conid]) == len(held.postings) else sums_of(trades[conid])
        if held.is_margined:
            cash = holdings.ledger.rates.converted(
                required(sums.cash), held.contract.currency, last
            )
        else:
            cash = cash_base(sums)
        unit = attempt(holdings.book.unit_in_base, into, last) if abs(quantity) > _DUST else ZERO
        worth = quantity * (or_raise(unit) if abs(left[into]) > _DUST else amount_of(unit) or ZERO)
        parts: dict[int, list[Decimal | None]] = {1: [], -1: [], 0: []}
        amounts = to_end.amounts(conid, trades[conid]) if trades[conid] else ()
        for each, amount in zip(trades[conid], amounts, strict=True):
            parts[each.sign if each.kind in ("order", "cancelled", "tax") else 0].append(amount)
        return Effect(worth + cash, *map(sum_if_known, parts.values()))

    found = {conid: attempt(effect, held) for conid, held in holdings.by_conid.items()}
    return {
        conid: Effect(each) if isinstance(each, Unknown) else each for conid, each in found.items()
    }


def _net_traded(
    held: Holding, trades: Sequence[Posting], period: Period, to_end: ToEnd
) -> tuple[str, Decimal]:
    """What the period's trades add up to at its end, and in which contract."""
    conid = or_raise(held.flaw or held).contract.conid
    splits = [each for each in to_end.splits(conid) if period.holds(each.day)]
    if any(each.ratio is None and each.reason == "corporate_action" for each in splits):
        raise Unknown("corporate_action")
    quantity = ZERO
    for split in splits:
        quantity += required(
            sum_if_known(p.quantity for p in trades if p.statement_day < split.day)
        )
        trades = [each for each in trades if each.statement_day >= split.day]
        if split.into != conid:
            into, ratio = to_end.carried(split.into, split.day)
            return into, quantity * required(split.ratio) * ratio
        if abs(quantity) > _DUST:
            quantity *= required(split.ratio, split.reason, split.day)
    return conid, quantity + required(sum_if_known(each.quantity for each in trades))


def against_not_trading(
    holdings: Holdings,
    rows: Sequence[HoldingRow],
    changes: Sequence[Scored],
    movements: Sequence[MovementRow],
) -> AgainstNotTrading:
    groups, period = by_group(rows), holdings.period
    lacking = sorted((r for r in rows if r.effect_reason), key=lambda r: -(r.traded_base or 0))
    # What was never traded has an effect of zero, which says nothing of the rest.
    is_answered = not lacking or any(r.traded_base and not r.effect_reason for r in rows)
    is_answered &= holdings.are_known and period.first <= period.last
    total = known_part(rows, "effect_base") if is_answered else None
    return AgainstNotTrading(
        label=method.NOT_TRADING_LABEL,
        total_base=total,
        covered_pct=_covered(rows),
        unavailable=[
            Unavailable(**row._asdict(), reason=row.effect_reason)
            for row in lacking[:MAX_UNAVAILABLE]
        ],
        unavailable_count=len(lacking),
        by_symbol=[symbol_effect(*each) for each in listed(groups, lambda row: row.effect_base)],
        symbol_count=len(groups),
        largest=[] if total is None else _largest(period, changes, movements),
    )


def cautions(holdings: Holdings, result: Result) -> Iterator[str]:
    period, flows = holdings.period, holdings.ledger.flows.by_day(holdings.period)
    if result.starting == 0 and result.gain is not None and not isinstance(flows, Unknown):
        funded = min(flows, default=period.opening)
        if funded - period.opening > 7 * DAY:
            yield (
                f"The account was empty until {funded}, so the money-weighted return stretches "
                "its pace since then over the whole period."
            )


def _covered(rows: Sequence[HoldingRow]) -> Decimal | None:
    """The share of the money traded in stocks and options whose contract has an effect."""
    rows = [row for row in rows if row.asset_class in ELIGIBLE_CLASSES | OPTION_CLASSES]
    traded = sum_if_known(row.traded_base for row in rows)
    covered = sum_if_known(row.traded_base for row in rows if row.effect_base is not None)
    return None if traded is None or covered is None else percentage(covered, traded)


def _largest(
    period: Period, changes: Sequence[Scored], movements: Sequence[MovementRow]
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
        TradeEffect(**row._asdict() | {"kind": "delivery", "day": row.date})
        for row in movements
        if row.to_end_base and period.holds(row.date)
    ]
    return sorted(found, key=lambda each: (-abs(each.to_end_base), each.id))[:MAX_LARGEST]
