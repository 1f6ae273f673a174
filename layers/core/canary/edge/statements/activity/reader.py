"""From an Activity Statement CSV to its account's evidence."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from canary.common.files.dates import DateOrder
from canary.edge.model.evidence import ROW_TYPES, Evidence, Statement
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.evidence.identity import EVENTS, canonical_text, identities
from canary.edge.review.evidence.merge import fold, ranked
from canary.edge.statements.activity import cash, holdings, reports
from canary.edge.statements.activity.contracts import INSTRUMENTS
from canary.edge.statements.activity.sheet import read_sheets
from canary.edge.statements.activity.source import INFORMATION, STATEMENT, VALUE, Source
from canary.edge.statements.activity.totals import discrepancies
from canary.edge.statements.activity.trades import TRADES, order_rows, read_fills
from canary.edge.statements.flex.manifest import SECTIONS

_SECTIONS = (
    *(STATEMENT, INFORMATION, INSTRUMENTS, TRADES, cash.TRANSACTION_FEES),
    *(reports.NAV, reports.NAV_CHANGE, reports.CASH_REPORT, reports.SUMMARY, reports.PERFORMANCE),
    *(holdings.POSITIONS, holdings.ACTIONS, holdings.TRANSFERS, holdings.GRANTS),
    *(section for family in cash.FAMILIES.values() for section in family),
)


def read_activity(texts: Iterable[str], order: DateOrder | None) -> dict[str, Evidence]:
    """By account number. Raises `BadInput` with the cause."""
    parts = defaultdict(list)
    for sheet in read_sheets(texts, _SECTIONS):
        source = Source(sheet, order)
        parts[source.account].append(_marked(_outranked(_evidence(source))))
    return {number: fold(evidence) for number, evidence in parts.items()}


def _evidence(source: Source) -> Evidence:
    actions = holdings.read_actions(source)
    orders = list(order_rows(source.sheet))
    fills = read_fills(source, orders)
    positions = list(holdings.read_positions(source, reports.closing_rates(source)))
    balances = list(reports.read_cash_balances(source))
    families = {family: cash.read_cash(source, family) for family in cash.FAMILIES}
    change = reports.read_nav_change(source)
    inside = cash.taxes_in_commissions(source, fills, families["commissions"], balances)
    evidence = Evidence(
        trades=fills,
        open_positions=positions,
        cash_transactions=[row for rows in families.values() for row in rows],
        transfers=list(holdings.read_transfers(source)),
        corporate_actions=actions,
        grants=list(holdings.read_grants(source)),
        transaction_taxes=list(cash.read_transaction_taxes(source, inside)),
        sales_taxes=list(cash.read_sales_taxes(source, balances, inside)),
        nav_changes=[change] if change else [],
        cash_balances=balances,
        instruments=source.contracts.instruments,
    )
    summary = reports.read_summary(
        source, {row.conid: ZERO for row in positions} | holdings.net_quantities(evidence)
    )
    evidence = replace(evidence, mark_to_market=list(summary))
    observed = {section for section in ROW_TYPES if getattr(evidence, section)}
    present = observed.union(_known_to_be_empty(source, evidence))
    needed = [section.key for section in SECTIONS if section.required and section.key != "equity"]
    alias = source.sheet.field(INFORMATION, "Account Alias")
    statement = source.record(
        Statement,
        currency=source.base,
        present=tuple(sorted(present)),
        observed=tuple(sorted(observed)),
        gaps=tuple(section for section in needed if section not in present),
        source="activity_csv",
        alias=alias.text(VALUE)[:200] or None if alias else None,
        discrepancies=discrepancies(source, evidence, orders, families),
    )
    accruals = [] if statement.discrepancies else list(reports.read_accruals(source))
    totals = [] if statement.discrepancies else list(reports.read_base_totals(source))
    return replace(evidence, statements=[statement], equity=accruals, base_totals=totals)


def _known_to_be_empty(source: Source, evidence: Evidence) -> Iterator[str]:
    """A section with nothing to report is left out, so only the totals can say that it is empty."""
    # Trades carry the option events, and the replay of positions finds a missing action.
    yield from ("option_events", "corporate_actions", "instruments")
    sheet, change = source.sheet, next(iter(evidence.nav_changes), None)
    held = [row for row in evidence.mark_to_market if row.conid]
    traded = any(row.transaction_pnl or row.commissions for row in held)
    if sheet.has(TRADES) or (change and change.commissions == 0 and not traded):
        yield "trades"
    if sheet.has(holdings.POSITIONS) or _holds_only_cash(source, evidence):
        yield "open_positions"
    if change and change.deposits is not None:
        yield from ("cash_transactions", "transfers", "grants", "sales_taxes", "transaction_taxes")


def _holds_only_cash(source: Source, evidence: Evidence) -> bool:
    if any(row.conid and row.closing_quantity for row in evidence.mark_to_market):
        return False
    rows = [row for row in reports.equity_rows(source) if row.kind == "data"]
    classes = [r.key(reports.CLASS) for r in rows if source.number(r, "Current Total")]
    is_shown = bool(rows or evidence.mark_to_market)
    return is_shown and all("cash" in name or "accrual" in name for name in classes)


def _marked(evidence: Evidence) -> Evidence:
    """Rows have no ids, so each names its statement, for `review.overlaps` to choose among."""
    digest = hashlib.sha256(canonical_text(evidence.statements[0][:3]).encode())
    for section, recognition in EVENTS.items():
        digest.update(
            "\n".join(sorted(identities(recognition, getattr(evidence, section)))).encode()
        )
    query = digest.hexdigest()[:16]
    tables = {
        section: ranked(section, [row._replace(query=query) for row in getattr(evidence, section)])
        for section in ("statements", *EVENTS)
    }
    return replace(evidence, **tables)


def _outranked(evidence: Evidence) -> Evidence:
    """A file that does not add up keeps only the date of its making, so that any other is newer."""
    [statement] = evidence.statements
    if not statement.discrepancies:
        return evidence
    day = statement.generated // 10_000
    tables = {
        section: [row._replace(generated=day) for row in getattr(evidence, section)]
        for section in ROW_TYPES
    }
    return Evidence(**tables)
