"""A statement checked against its own totals. Each check yields where it does not add up."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial

from canary.common.figures import counted, money, number
from canary.edge.model.evidence import BASE_SUMMARY, CashRow, Evidence, NavChange
from canary.edge.statements.activity import reports
from canary.edge.statements.activity.cash import FAMILIES
from canary.edge.statements.activity.holdings import POSITIONS, net_quantities, position_rows
from canary.edge.statements.activity.reports import CASH_REPORT, NAV, NAV_CHANGE, PNL, SUMMARY
from canary.edge.statements.activity.sheet import Row
from canary.edge.statements.activity.source import Source
from canary.edge.statements.activity.trades import TRADES, commission_column
from canary.edge.statements.activity.values import agree, total

MAX_NAMED = 4

_SHARE = Decimal("0.001")
_ALSO_IN = {
    "deposits": ("internal_transfers",),
    "withholding": ("withholding_871m", "withholding_collected"),
    "other_fees": ("broker_fees", "advisor_fees", "client_fees"),
}
"""The other lines of Change in NAV that a section's rows may be counted in."""

CashRows = Mapping[str, Sequence[CashRow]]
_amount = partial(money, signed=False)


def discrepancies(
    source: Source, evidence: Evidence, orders: Sequence[Row], cash: CashRows
) -> tuple[str, ...]:
    """Names the first failure of each check."""
    change = next(iter(evidence.nav_changes), None)
    sheet = source.sheet
    checks = [
        _change_in_nav(source, change),
        _net_asset_value(source, change),
        _sums(source, TRADES, orders, "Proceeds", "Comm/Fee", "Realized P/L"),
        _sums(source, POSITIONS, position_rows(sheet), "Value", "Unrealized P/L"),
        _quantities(evidence),
        _positions(evidence),
        _trades_left_out(evidence, change, cash["commissions"]),
        _cash_against_nav(evidence, change, cash),
        *(_sums(source, name, sheet.data(name), "Amount") for f in FAMILIES.values() for name in f),
        _sums(source, SUMMARY, sheet.data(SUMMARY), f"{PNL} Total"),
        _cash_report(source),
    ]
    failures = [found for check in checks if (found := list(check))]
    subject = f"The Activity CSV of {source.first} to {source.last}"
    named = [f"{first} (and {len(more)} more)" if more else first for first, *more in failures]
    if others := named[MAX_NAMED:]:
        named[MAX_NAMED:] = [f"and {counted(len(others), 'more check')} of its totals failed"]
    sentences = [f"{subject} does not add up: {'; '.join(named)}."] if named else []
    if change and change.unknown_lines:
        sentences.append(
            f"{subject} has a line in {NAV_CHANGE} that Canary does not know, and that may be "
            f"money moved in or out: {', '.join(change.unknown_lines)}."
        )
    return tuple(sentences)


def _change_in_nav(source: Source, change: NavChange | None) -> Iterator[str]:
    lines = reports.nav_lines(source)
    if change and change.ending is not None and not agree(change.ending, lines):
        yield (
            f"the lines of {NAV_CHANGE} come to {_amount(total(lines))}, and its Ending Value is "
            f"{_amount(change.ending)}"
        )


def _net_asset_value(source: Source, change: NavChange | None) -> Iterator[str]:
    rows = reports.equity_rows(source)
    ends = (change.ending, change.starting) if change else (None, None)
    columns = zip(("Current Total", "Prior Total"), ("ends", "starts"), ends, strict=True)
    for heading, verb, own in columns:
        parts = [source.number(row, heading) for row in rows if row.kind == "data"]
        for row in (row for row in rows if row.kind == "total"):
            if (stated := source.number(row, heading)) is None:
                continue
            if own is not None and not agree(stated, [own]):
                yield f"{NAV_CHANGE} {verb} at {_amount(own)}, and {NAV} at {_amount(stated)}"
            if parts and not agree(stated, parts):
                yield _mismatch(row, heading, stated, parts)


def _sums(source: Source, section: str, summed: Sequence[Row], *headings: str) -> Iterator[str]:
    """A total is that of the rows since the last of its kind, in their own currency."""
    lines = {row.line for row in summed}
    since: dict[str, list[Row]] = {"subtotal": [], "total": []}
    for row in source.sheet.rows(section):
        if row.line in lines:
            for rows in since.values():
                rows.append(row)
        elif row.kind in since:
            rows, since[row.kind] = _summed_by(row, since[row.kind]), []
            for heading in headings if rows else ():
                heading = commission_column(row)[0] if heading == "Comm/Fee" else heading
                parts = [source.number(each, heading) for each in rows]
                stated = source.number(row, heading)
                if stated is not None and not agree(stated, parts):
                    yield _mismatch(row, heading, stated, parts)


def _summed_by(total_row: Row, rows: list[Row]) -> list[Row]:
    """None of them for a total that was converted, or that spans other totals."""
    label = total_row.cells[2].lower() if len(total_row.cells) > 2 else ""
    if label not in ("", "total"):
        return []
    for heading in ("Asset Category", "Currency"):
        if (named := total_row.text(heading)) and named.lower() != "total":
            rows = [row for row in rows if row.text(heading) == named]
    if len({row.text("Currency") for row in rows}) > 1:
        return []
    return rows


def _mismatch(row: Row, heading: str, stated: Decimal, parts: Sequence[Decimal | None]) -> str:
    return (
        f"in {row.section}, line {row.line} gives {heading} as {_amount(stated)}, and its rows "
        f"come to {_amount(total(parts))}"
    )


def _quantities(evidence: Evidence) -> Iterator[str]:
    """From the summary's opening quantity, through every row, to its closing one."""
    moved = net_quantities(evidence)
    closing: dict[str | None, Decimal] = defaultdict(Decimal)
    for each in evidence.mark_to_market:
        moved[each.conid] += each.opening_quantity or 0
        closing[each.conid] += each.closing_quantity or 0
    for conid, symbol in {e.conid: e.symbol for e in evidence.mark_to_market if e.conid}.items():
        if abs(moved[conid] - closing[conid]) > _SHARE:
            yield (
                f"its rows leave {number(moved[conid])} {symbol}, and the {SUMMARY} ends with "
                f"{number(closing[conid])}"
            )


def _positions(evidence: Evidence) -> Iterator[str]:
    """Only for contracts that have one row in each of the two."""
    rows = Counter(each.conid for each in evidence.open_positions)
    rows.update(each.conid for each in evidence.mark_to_market)
    closing = {each.conid: each.closing_quantity for each in evidence.mark_to_market}
    for held in evidence.open_positions:
        stated = closing.get(held.conid) if rows[held.conid] == 2 else None
        if stated is not None and held.quantity and abs(stated - held.quantity) > _SHARE:
            yield (
                f"{POSITIONS} has {number(held.quantity)} {held.symbol}, and the {SUMMARY} ends "
                f"with {number(stated)}"
            )


def _trades_left_out(
    evidence: Evidence, change: NavChange | None, adjustments: Sequence[CashRow]
) -> Iterator[str]:
    """A lost round trip leaves every quantity right, and shows only in what it cost."""
    if change and change.commissions and not evidence.trades and not adjustments:
        yield f"{NAV_CHANGE} has {_amount(change.commissions)} of commissions, and no order"
    moved = {e.conid for e in evidence.trades} | {e.conid for e in evidence.corporate_actions}
    for each in evidence.mark_to_market if evidence.trades else ():
        if each.conid and each.conid not in moved and each.commissions and each.transaction_pnl:
            yield f"the {SUMMARY} shows trading in {each.symbol}, and {TRADES} lists none"


def _cash_against_nav(
    evidence: Evidence, change: NavChange | None, cash: CashRows
) -> Iterator[str]:
    """Only rows in base currency can be compared, since the others have no rate."""
    for line, rows in cash.items():
        stated = getattr(change, line, None)
        if stated is None or line == "commissions" or not all(row.fx for row in rows):
            continue
        others = total(getattr(change, other) for other in _ALSO_IN.get(line, ()))
        amounts = [row.amount for row in rows]
        if line == "deposits":
            others -= total(row.cash for row in evidence.transfers)
        if not agree(stated, amounts) and not agree(stated + others, amounts):
            section = next(iter(FAMILIES[line]))
            found = f"the rows come to {_amount(total(amounts))}" if rows else "there are no rows"
            yield f"{NAV_CHANGE} has {_amount(stated)} of {section}, and {found}"


def _cash_report(source: Source) -> Iterator[str]:
    for currency, (*rows, last) in reports.cash_report(source).items():
        parts, stated = [source.number(row, "Total") for row in rows], source.number(last, "Total")
        if reports.cash_line(last) == "ending" and stated is not None and not agree(stated, parts):
            name = "base currency" if currency == BASE_SUMMARY else currency
            yield (
                f"the lines of the {CASH_REPORT} in {name} come to {_amount(total(parts))}, and "
                f"its Ending Cash is {_amount(stated)}"
            )
