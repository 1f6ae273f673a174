"""What moved a position with no fill: option events, corporate actions, transfers and grants."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal

from canary.edge.model.evidence import (
    CashRow,
    CorporateAction,
    Evidence,
    Grant,
    OptionEvent,
    Transfer,
)
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.evidence.contracts import Contracts
from canary.edge.review.evidence.fills import unit_value
from canary.edge.review.ledger.corporate import ActionRows
from canary.edge.review.ledger.executions import CASH_SETTLEMENT, Executions, uncarried_events
from canary.edge.review.ledger.payments import booked_on, directed, flow_rows, value_moved
from canary.edge.review.ledger.posting import Posting, in_base
from canary.edge.review.ledger.rates import Rates
from canary.edge.review.ledger.trades import ENDINGS, with_option_terms


def post_movements(
    evidence: Evidence,
    executions: Mapping[str, Executions],
    actions: Iterable[ActionRows],
    contracts: Contracts,
    rates: Rates,
) -> Iterator[Posting]:
    """Rows that name no known contract have an empty conid."""
    settlements = [each for each in evidence.option_events if each.kind == CASH_SETTLEMENT]
    for event in (*uncarried_events(evidence.option_events, executions), *settlements):
        if event.day:
            named = event._replace(conid=contracts.conid_of(event))
            yield _event(contracts.completed(named), event.day, rates)
    for action in actions:
        yield from (_action(action, contracts.completed(row), rates) for row in action.rows)
        for conid in sorted(action.parents):
            yield spun_off(conid, action, rates.on(contracts[conid].currency, action.day))
    for row in flow_rows(evidence):
        if not isinstance(row, CashRow) and row.quantity and (day := booked_on(row)):
            yield _moved_in(contracts.conid_of(row) or "", row, day, rates)


def spun_off(conid: str, action: ActionRows, rate: Decimal | None = None) -> Posting:
    days = action.ex_day, action.day
    return Posting(conid, "spun_off", *days, rate=rate, cause=action.kind, group=action.number)


def _event(event: OptionEvent, day: date, rates: Rates) -> Posting:
    rate, is_cash = rates.of_row(event.currency, event.fx, day), event.kind == CASH_SETTLEMENT
    gross, size = event.proceeds, unit_value(event)
    if gross is None and not is_cash:
        if event.asset_class in OPTION_CLASSES:
            gross = ZERO  # an option ends at no price
        elif event.quantity and event.price and size:
            gross = -event.quantity * event.price * size
    commission = event.commission or ZERO
    cash = None if gross is None else gross + commission
    posting = Posting(
        event.conid or "",
        "settlement" if is_cash else "event",
        day,
        day,
        event.currency,
        rate,
        cash,
        in_base(cash, rate),
        quantity=ZERO if is_cash else event.quantity,
        price=event.price,
        traded_base=in_base(gross and abs(gross), rate),
        commission_base=in_base(commission, rate),
        costs_base=in_base(event.commission and -event.commission, rate),
        realized=event.realized_pnl,
        asset_class=event.asset_class,
        multiplier=event.multiplier,
        cause=ENDINGS.get(event.kind),
    )
    return with_option_terms(posting, event)


def _action(action: ActionRows, row: CorporateAction, rates: Rates) -> Posting:
    rate, cash = rates.of_row(row.currency, row.fx, action.day), row.proceeds
    gives_shares = len({each.quantity > 0 for each in action.rows if each.quantity}) == 2
    if cash is None and (gives_shares or action.kind in ("split", "rename", "spin_off")):
        cash = ZERO  # unstated proceeds are none only where other shares came instead
    posting = Posting(
        row.conid or "",
        "action",
        action.day,
        action.day,
        row.currency,
        rate,
        cash,
        in_base(cash, rate),
        quantity=row.quantity or ZERO,
        realized=row.realized_pnl,
        asset_class=row.asset_class,
        multiplier=row.multiplier,
        value_base=in_base(row.value, rate),
        cause=action.kind,
        group=action.number,
    )
    return with_option_terms(posting, row)


def _moved_in(conid: str, row: Transfer | Grant, day: date, rates: Rates) -> Posting:
    rate = rates.of_row(row.currency, row.fx, day)
    own, base = value_moved(row, rate)
    is_grant = isinstance(row, Grant)
    return Posting(
        conid,
        "grant" if is_grant else "transfer",
        day if is_grant else row.day or day,
        day,
        row.currency,
        rate,
        own and -own,
        base and -base,
        quantity=directed(row, row.quantity),
        price=row.price,
    )
