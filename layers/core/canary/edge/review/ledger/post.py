"""Posting an account's evidence to its ledger."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from operator import attrgetter

from canary.edge.model.evidence import Evidence, Fill
from canary.edge.model.protection import ProtectionRecords
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES
from canary.edge.review.evidence.contracts import Contract, Contracts
from canary.edge.review.evidence.contradictions import without_false_zeros
from canary.edge.review.evidence.currency import base_currency, in_one_base
from canary.edge.review.evidence.reconcile import reconcile
from canary.edge.review.ledger.charges import separate_taxes
from canary.edge.review.ledger.corporate import UNNAMED_PARENT, ActionRows, corporate_actions
from canary.edge.review.ledger.executions import executions_by_contract
from canary.edge.review.ledger.ledger import History, Ledger, Notice, days_held
from canary.edge.review.ledger.movements import post_movements, spun_off
from canary.edge.review.ledger.payments import booked_on, flow_rows, has_unknown_type, post_payments
from canary.edge.review.ledger.positions import Anchors
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.ledger.protection import Protection, are_usable
from canary.edge.review.ledger.rates import Rates, quotes_in
from canary.edge.review.ledger.replay import replay
from canary.edge.review.ledger.trades import post_trades

_ORDER_AT_ONE_MOMENT = {"action": 0, "spun_off": 0, "event": 1, "transfer": 3, "grant": 4}
_TRADES = 2


def post(evidence: Evidence, records: ProtectionRecords | None) -> Ledger:
    """`records` is `None` when protection records exist but could not be read."""
    evidence, false_zeros = without_false_zeros(in_one_base(reconcile(evidence)))
    contracts, base = Contracts(evidence), base_currency(evidence)
    reports = _reports(evidence, contracts)
    rates = Rates(base, quotes_in(evidence, base), evidence.statements)

    actions = list(corporate_actions(evidence.corporate_actions, contracts))
    executions = executions_by_contract(evidence.trades, contracts, actions)
    taxes = list(separate_taxes(evidence.transaction_taxes, executions, contracts))
    postings = post_trades(executions, taxes, evidence.option_events, rates, Protection(records))
    for each in post_movements(evidence, executions, actions, contracts, rates):
        postings[each.conid].append(each)

    anchors, orphans = Anchors(reports), [each for each in actions if each.lacks_parent]
    reported = {row.conid or "" for row in reports.open_positions}
    reported |= {row.conid or "" for row in reports.mark_to_market}
    conids = set(filter(contracts.__contains__, {*postings, *executions, *reported}))
    conids.update([under for conid in conids if (under := contracts[conid].underlying_conid)])
    histories = {}
    for conid in sorted(conids):
        has_undated = conid in executions and executions[conid].undated
        histories[conid] = _history(
            contracts[conid], postings[conid], anchors, orphans, has_undated
        )

    return Ledger(
        base=base,
        histories=histories,
        payments=sorted(post_payments(evidence, taxes, rates), key=attrgetter("day")),
        quotes=rates.quotes,
        daily_closes=_daily_closes(evidence, contracts),
        reports=reports,
        notices=sorted(_notices(evidence, false_zeros, orphans)),
        has_links=are_usable(records),
    )


def _history(
    contract: Contract,
    postings: list[Posting],
    anchors: Anchors,
    orphans: Sequence[ActionRows],
    has_undated: bool,
) -> History:
    if any(each.kind != "order" for each in postings):  # orders alone are in order already
        postings = _in_time_order(postings)
    replayed = replay(contract, postings, anchors, has_undated=has_undated)
    for action in orphans if contract.asset_class in ELIGIBLE_CLASSES else ():
        # Whatever was held could be the parent.
        at = bisect_left(postings, action.ex_day, key=attrgetter("day"))
        held = postings[at - 1].position if at else replayed.initial
        if held and contract.conid not in action.conids:
            postings.insert(at, spun_off(contract.conid, action))
            postings[at].position, postings[at].cause = held, UNNAMED_PARENT
    return History(contract, replayed, postings)


def _in_time_order(postings: Sequence[Posting]) -> list[Posting]:
    """An order's fills stay together, at the time of its last."""
    moments: dict[Posting, tuple[date, datetime, int]] = {}
    for end, each in enumerate(postings, 1):
        # An option ends after the day's trading, but its shares are there from the start.
        is_last = each.kind == "event" and each.asset_class in OPTION_CLASSES
        time = each.time or (datetime.max if is_last else datetime.min)
        moment = each.day, time, _ORDER_AT_ONE_MOMENT.get(each.kind, _TRADES)
        moments.update(dict.fromkeys(postings[end - (each.fill_count or 1) : end], moment))
    return sorted(postings, key=moments.__getitem__)


def _reports(evidence: Evidence, contracts: Contracts) -> Evidence:
    positions = (row._replace(conid=contracts.conid_of(row)) for row in evidence.open_positions)
    return Evidence(
        statements=[
            each._replace(model=None, query="", alias=None) for each in evidence.statements
        ],
        open_positions=list(map(contracts.completed, positions)),
        equity=evidence.equity,
        nav_changes=evidence.nav_changes,
        base_totals=evidence.base_totals,
        cash_balances=evidence.cash_balances,
        mark_to_market=[row._replace(label=None) for row in evidence.mark_to_market],
    )


def _daily_closes(evidence: Evidence, contracts: Contracts) -> dict[str, dict[date, Decimal]]:
    closes: dict[str, dict[date, Decimal]] = defaultdict(dict)
    for row in sorted(evidence.broker_closes, key=attrgetter("generated")):
        if row.day and row.price and row.price > 0 and (conid := contracts.conid_of(row)):
            closes[conid][row.day] = row.price
    return dict(closes)


def _notices(
    evidence: Evidence, false_zeros: Sequence[Fill], orphans: Sequence[ActionRows]
) -> Iterator[Notice]:
    last = days_held(evidence).last
    for fill in false_zeros:
        if day := fill.report_day or fill.day:
            yield Notice("false_zero_of_model" if fill.model else "false_zero", day)
    for fill in evidence.trades:
        if not fill.conid and fill.asset_class != "CASH":
            yield Notice("trade_without_conid", fill.report_day or fill.day or last)
    for row in filter(has_unknown_type, evidence.cash_transactions):
        yield Notice("unknown_cash", booked_on(row) or last)
    days = [fill.report_day or fill.day for fill in evidence.trades]
    days += map(booked_on, evidence.cash_transactions)
    yield from (Notice("late_row", day) for day in days if day and day > last)
    for action in orphans:
        yield Notice("parentless_spin_off", action.day)
    if not all(map(booked_on, flow_rows(evidence))):
        yield Notice("undated_flow", last)
