"""What is held at the end, and what moved in or out without a trade."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal

from canary.common.calendars.nyse import DAY
from canary.edge.model.evidence import CorporateAction, Evidence, Grant, Position, Transfer
from canary.edge.statements.activity.cash import SUBJECT
from canary.edge.statements.activity.contracts import class_in
from canary.edge.statements.activity.sheet import Row, Sheet
from canary.edge.statements.activity.source import Source
from canary.edge.statements.flex.values import MAX_TEXT

POSITIONS = "Open Positions"
ACTIONS = "Corporate Actions"
TRANSFERS = "Transfers"
GRANTS = "Grant Activity"

_OWN_CONTRACT = re.compile(r" \(([^,()]{1,40}),.*?(?:, ?(\w*))?\)$")
"""How a corporate action's description ends: `(SYMBOL, NAME, ISIN)`."""
_ACTION_KINDS = {
    "SO": re.compile(r"SPIN[- ]?OFF|DEMERGER"),
    "FS": re.compile(r"\bSPLIT\b"),
    "IC": re.compile(r"\bCHANGE TO\b"),
    "TC": re.compile(r"\bMERGE[DR]\b"),
    "TO": re.compile(r"\bTENDERED\b"),
    "SD": re.compile(r"\bSTOCK DIVIDEND\b"),
    "DW": re.compile(r"\bDELISTED\b"),
    "BM": re.compile(r"\bMATURITY\b"),
}
_GRANT_KINDS = re.compile(r"GRANT FOR CASH DEPOSIT|RETURN FOR CASH WITHDRAWAL|VESTING|WITHHOLDING")


def position_rows(sheet: Sheet) -> list[Row]:
    rows = sheet.data(POSITIONS, "Currency", "Symbol", "Quantity")
    return [row for row in rows if row.key("DataDiscriminator") in ("summary", "")]


def net_quantities(evidence: Evidence) -> dict[str | None, Decimal]:
    """By how much all the rows together change each contract's position."""
    moved: dict[str | None, Decimal] = defaultdict(Decimal)
    grants = [grant for grant in evidence.grants if not grant.is_vesting]
    for rows in (evidence.trades, evidence.corporate_actions, grants):
        for row in rows:
            moved[row.conid] += row.quantity or 0
    for transfer in evidence.transfers:
        shares = transfer.quantity or Decimal(0)
        moved[transfer.conid] += -abs(shares) if transfer.direction == "OUT" else shares
    return moved


def read_positions(source: Source, rates: Mapping[str | None, Decimal]) -> Iterator[Position]:
    for row in position_rows(source.sheet):
        contract, currency = source.contract(row, source.last), row.currency()
        yield source.record(
            Position,
            contract,
            multiplier=source.number(row, "Mult") or contract.multiplier,
            currency=currency,
            report_day=source.last,
            quantity=source.number(row, "Quantity"),
            mark_price=source.number(row, "Close Price"),
            cost_basis=source.number(row, "Cost Basis"),
            open_pnl=source.number(row, "Unrealized P/L"),
            value=source.number(row, "Value"),
            fx=source.rate(currency) or rates.get(currency),
            day=source.last,
        )


def read_actions(source: Source) -> list[CorporateAction]:
    """To be read before the trades: it decides which contract a reused symbol means."""
    together: dict[str | None, list[CorporateAction]] = defaultdict(list)
    for row in source.sheet.data(ACTIONS, "Description", "Quantity"):
        action = _action(source, row)
        together[action.action_id].append(action)
    for legs in together.values():
        if len({leg.conid for leg in legs}) > 1 and legs[0].kind != "SO":
            if legs[0].kind == "FS":
                legs[:] = [leg._replace(kind="RS") for leg in legs]
            for leg in legs:
                if leg.report_day and f"({leg.isin})" in (leg.description or ""):
                    # The successor's fraction is sold at once, though a holiday delays the report.
                    after = (leg.day or leg.report_day) + DAY
                    source.contracts.retire(leg.conid, min(after, leg.report_day))
    return [leg for legs in together.values() for leg in legs]


def _action(source: Source, row: Row) -> CorporateAction:
    text, currency = row.text("Description")[: 2 * MAX_TEXT], row.currency()
    day = source.day(row, "Date/Time")
    reported = source.booked(source.day(row, "Report Date") or day)
    subject = SUBJECT.match(text)
    # The name may have brackets of its own, so the deed ends at the first that opens a symbol.
    own = _OWN_CONTRACT.search(text)
    named = own or subject
    if named is None:
        raise row.refusal("the Description names no contract.")
    deed, symbol = text[: own.start()] if own else text, named[1].strip()
    contract = source.contracts.listed(named[2], symbol)
    contract = contract or source.contracts.find(class_in(row), symbol, currency, reported)
    if currency:
        source.contracts.currencies.setdefault(contract.conid, currency)
    return source.record(
        CorporateAction,
        contract,
        symbol=symbol,
        currency=currency,
        quantity=source.number(row, "Quantity"),
        report_day=reported,
        day=day,
        kind=next((k for k, words in _ACTION_KINDS.items() if words.search(deed.upper())), None),
        action_id=hashlib.sha256(f"{reported} {deed}".encode()).hexdigest()[:12],
        description=subject[0] if subject else None,
        proceeds=source.number(row, "Proceeds"),
        value=source.number(row, "Value"),
        realized_pnl=source.number(row, "Realized P/L"),
    )


def read_transfers(source: Source) -> Iterator[Transfer]:
    for row in source.sheet.data(TRANSFERS, "Currency", "Date", "Direction"):
        day, currency = source.day(row, "Date"), row.currency()
        quantity, value = source.number(row, "Qty"), source.number(row, "Market Value")
        yield source.record(
            Transfer,
            source.contract(row, source.booked(day)) if quantity else None,
            currency=currency,
            kind=row.key("Type").upper()[:20] or None,
            direction={"in": "IN", "out": "OUT"}.get(row.key("Direction")),
            quantity=quantity,
            cash=source.number(row, "Cash Amount"),
            position_value=value,
            position_value_base=value if source.rate(currency) or not value else None,
            report_day=source.booked(day),
            day=day,
        )


def read_grants(source: Source) -> Iterator[Grant]:
    """To be read after the positions, which give the currency."""
    for row in source.sheet.data(GRANTS, "Symbol", "Report Date", "Quantity"):
        reported = source.booked(source.day(row, "Report Date"))
        contract = source.contracts.find("STK", row.text("Symbol"), None, reported)
        kind = _GRANT_KINDS.search(row.text("Description").upper())
        yield source.record(
            Grant,
            contract,
            currency=source.contracts.currencies.get(contract.conid),
            kind=f"STOCK AWARD {kind[0]}" if kind else None,
            quantity=source.number(row, "Quantity"),
            price=source.number(row, "Price"),
            value=source.number(row, "Value"),
            report_day=reported,
            day=source.day(row, "Award Date"),
        )
