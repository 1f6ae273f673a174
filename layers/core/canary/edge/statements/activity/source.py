"""One statement, as the readers of its sections share it. Look-alikes end here."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder
from canary.edge.model.evidence import Instrument
from canary.edge.statements.activity.contracts import Contracts, class_in
from canary.edge.statements.activity.guide import ACTIVITY_CSV, WHOLE
from canary.edge.statements.activity.sheet import Row, Sheet
from canary.edge.statements.activity.values import Values

STATEMENT, INFORMATION = "Statement", "Account Information"
VALUE = "Field Value"

_ACCOUNT = re.compile(r"\b[A-Z]{0,3}[\dX*]*\d[\dX*]{2,20}[A-Z]?\b")
_RANGE = re.compile(r"\s+[-–]\s+")
_ONE = Decimal(1)

R = TypeVar("R", bound=NamedTuple)


class Source(Values):
    def __init__(self, sheet: Sheet, order: DateOrder | None) -> None:
        super().__init__(sheet, order)
        _refuse_other_reports(sheet)
        self.first, self.last = self.period = _period(_needed(sheet, STATEMENT, "Period"), self)
        day, stamp = None, None
        if generated := sheet.field(STATEMENT, "WhenGenerated"):
            with suppress(BadInput):  # it only orders statements, as their last days do too
                day, stamp = self.moment(generated, VALUE)
        # Without its seconds, so that a Flex statement of the same days always counts as newer.
        self.generated = int(f"{stamp or day or self.last:%Y%m%d%H%M}")
        self.account = _account(sheet)
        base = sheet.field(INFORMATION, "Base Currency")
        self.base = base.currency(VALUE) if base else None
        self.contracts = Contracts(self, self.generated)
        self._blanks: dict[object, Any] = {}

    def contract(self, row: Row, day: date) -> Instrument:
        if not (symbol := row.text("Symbol")):
            raise row.refusal("the row has no Symbol.")
        return self.contracts.find(class_in(row), symbol, row.currency(), day)

    def booked(self, day: date | None) -> date:
        """Whatever its own date, a row was booked within the statement that lists it."""
        return min(max(day or self.last, self.first), self.last)

    def rate(self, currency: str | None) -> Decimal | None:
        """The file gives no row a rate, so only the base currency's is known."""
        return _ONE if currency and currency == self.base else None

    def record(self, row_type: type[R], contract: Instrument | None = None, /, **stated: Any) -> R:
        """A row of evidence. A field that is not stated is the contract's, or else `None`."""
        fx = self.rate(stated.get("currency"))
        about = row_type, contract, fx
        if about not in self._blanks:
            known = contract._asdict() if contract else {}
            known.update(fx=fx, query="", rank=0)
            known.update(first=self.first, last=self.last, generated=self.generated)
            self._blanks[about] = row_type._make(map(known.get, row_type._fields))
        blank: R = self._blanks[about]
        return blank._replace(**stated)


def _refuse_other_reports(sheet: Sheet) -> None:
    rows = sheet.rows(STATEMENT)
    if not rows:
        raise BadInput(
            "it is only a part of an Activity Statement: it has no Statement section, which gives "
            f"the period. {WHOLE}"
        )
    if any("transaction history" in " ".join(row.cells).lower() for row in rows):
        raise BadInput(
            "it is a Transaction History, which has no positions, equity or realized results. "
            f"Download the Activity Statement instead: {ACTIVITY_CSV}."
        )
    if not rows[0].has("Field Name") or (len(sheet.sections) == 1 and sheet.has_other_sections):
        raise BadInput(
            "it is a statement in another language than English. Download it again in English: "
            f"{ACTIVITY_CSV}."
        )


def _needed(sheet: Sheet, section: str, name: str) -> Row:
    row = sheet.field(section, name)
    if row is None or not row.text(VALUE):
        raise BadInput(f"it has no {name} under {section}. {WHOLE}")
    return row


def _period(row: Row, values: Values) -> tuple[date, date]:
    days = [values.moment(row, "Period", text)[0] for text in _RANGE.split(row.text(VALUE), 1)]
    first, last = days[0], days[-1]
    if not first or not last or first > last:
        raise row.refusal("Period is not a range of dates.")
    return first, last


def _account(sheet: Sheet) -> str:
    included = sheet.field(INFORMATION, "Accounts Included")
    listed = " ".join(included.cells[3:]).upper() if included else ""
    numbers = {found[0] for found in _ACCOUNT.finditer(listed)}
    traded = {row.text("Account").upper() for row in sheet.data("Trades")} - {""}
    if len(numbers) > 1 or len(traded) > 1:
        raise BadInput(
            "it is a consolidated statement, whose equity and positions cannot be told apart by "
            f"account. Download a statement for each account alone: {ACTIVITY_CSV}."
        )
    if numbers:
        return numbers.pop()
    row = _needed(sheet, INFORMATION, "Account")
    if not (found := _ACCOUNT.search(row.text(VALUE).upper())):
        raise row.refusal("Account is not an account number.")
    return found[0]
