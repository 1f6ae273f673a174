"""Cash rows, taxes, conversions and flows as postings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from canary.edge.model.evidence import CashRow, Evidence, Fill, Grant, Tax, Transfer
from canary.edge.review.evidence.fills import signed_quantity, trading_day
from canary.edge.review.ledger.posting import Posting, PostingKind, in_base
from canary.edge.review.ledger.rates import Rates

# Each kind of cash row that is a flow, with the line of the broker's totals that sums it.
_EXTERNAL = {
    "DEPOSITS/WITHDRAWALS": "deposits",
    "DEPOSITS & WITHDRAWALS": "deposits",
    "BILL PAY": "bill_pay",
}
_INSIDE_PNL = ("DIVIDEND", "INTEREST", "TAX", "FEE", "WITHHOLDING", "ADJUSTMENT", "OTHER INCOME")
_KINDS: dict[str, PostingKind] = {
    "WITHHOLDING": "withholding",
    "DIVIDEND": "dividends",
    "INTEREST": "interest",
    "LENDING": "interest",
    "FEE": "fees",
    "SALES TAX": "sales_tax",
    "COMMISSION": "fees",
}
"""By a word of the row's type."""


def post_payments(
    evidence: Evidence, taxes: Iterable[tuple[Tax, Sequence[Fill]]], rates: Rates
) -> Iterator[Posting]:
    def paid(kind: PostingKind, row: CashRow | Tax, day: date) -> Posting:
        posting = _payment(
            kind, day, row.currency, row.amount, rates.of_row(row.currency, row.fx, day)
        )
        posting.conid, posting.symbol = row.conid or "", row.symbol
        return posting

    for row in evidence.cash_transactions:
        if not _is_flow(row) and (day := booked_on(row)):
            kinds = (kind for word, kind in _KINDS.items() if word in (row.kind or ""))
            posting = paid(next(kinds, "other"), row, day)
            yield replace(posting, cause=_purpose(posting.kind, row))
    for flow in flow_rows(evidence):
        if day := booked_on(flow):
            yield from _flows(flow, day, rates.of_row(flow.currency, flow.fx, day))
    listed = {row.transaction_id for row in evidence.cash_transactions} - {None}
    for tax in evidence.sales_taxes:
        if tax.transaction_id not in listed and (day := tax.report_day or tax.day):
            yield paid("sales_tax", tax, day)
    for tax, fills in taxes:
        if not (day := tax.report_day or tax.day):
            continue
        if fills:
            yield from _tax_paid_in_another_currency(tax, fills[0], day, rates)
        elif tax.transaction_id not in listed:
            yield replace(paid("fees", tax, day), cause="transaction_taxes")
    for fill in evidence.trades:
        if fill.asset_class == "CASH" and (day := fill.report_day or fill.day):
            yield from _conversion(fill, day, rates)


def flow_rows(evidence: Evidence) -> list[CashRow | Transfer | Grant]:
    """Without the cash rows that repeat a transfer."""
    transferred = {row.transaction_id for row in evidence.transfers} - {None}
    cash = filter(_is_flow, evidence.cash_transactions)
    return [
        *(row for row in cash if row.transaction_id not in transferred),
        *evidence.transfers,
        *(grant for grant in evidence.grants if not grant.is_vesting),
    ]


def booked_on(row: CashRow | Transfer | Grant) -> date | None:
    return row.report_day or (None if isinstance(row, Grant) else row.settle_day) or row.day


def has_unknown_type(row: CashRow) -> bool:
    return not _is_flow(row) and not any(word in (row.kind or "") for word in _INSIDE_PNL)


def directed(row: Transfer | Grant, amount: Decimal | None) -> Decimal | None:
    """The broker signs its amounts already, but not always those that go out."""
    is_out = isinstance(row, Transfer) and row.direction == "OUT"
    return -amount if amount and amount > 0 and is_out else amount


def value_moved(
    row: Transfer | Grant, rate: Decimal | None
) -> tuple[Decimal | None, Decimal | None]:
    """What the securities were worth in their own currency and in base. Negative if they left."""
    if isinstance(row, Transfer):
        own, base = directed(row, row.position_value), directed(row, row.position_value_base)
        base = in_base(own, rate) if base is None else base
        return own or (base and (base / rate if rate else None)), base
    if row.value is not None:
        own = row.value.copy_sign(row.quantity) if row.quantity else row.value
    else:
        own = None if row.quantity is None or row.price is None else row.quantity * row.price
    return own, in_base(own, rate)


def tax_in_currency_of(
    currency: str | None, rate: Decimal | None, tax: Tax, base: Decimal | None
) -> Decimal | None:
    """A tax's amount in the currency of its trade, which has that `rate`."""
    if tax.currency in (None, currency):
        return tax.amount
    return base and (base / rate if rate else None)


def _purpose(kind: PostingKind, row: CashRow) -> str | None:
    if kind not in ("interest", "fees"):
        return None
    return "bond_interest" if "BOND" in (row.kind or "") else row.purpose


def _is_flow(row: CashRow) -> bool:
    """A row of no type may be one."""
    return row.kind is None or row.kind in _EXTERNAL


def _payment(
    kind: PostingKind, day: date, currency: str | None, cash: Decimal | None, rate: Decimal | None
) -> Posting:
    return Posting("", kind, day, day, currency, rate, cash, in_base(cash, rate))


def _flows(row: CashRow | Transfer | Grant, day: date, rate: Decimal | None) -> Iterator[Posting]:
    if isinstance(row, CashRow):
        flow = _payment("flow", day, row.currency, row.amount, rate)
        flow.cause = _EXTERNAL.get(row.kind or "")
        yield flow
        return
    # A transfer moves either cash or a position, and the other amount may be left blank.
    line = "grants" if isinstance(row, Grant) else "transfers"
    cash = None if isinstance(row, Grant) else directed(row, row.cash)
    own, base = value_moved(row, rate)
    is_in_kind = bool(base or line == "grants" or (row.quantity and (own or not cash)))
    if is_in_kind:
        yield Posting("", "flow_in_kind", day, day, row.currency, rate, own, base, cause=line)
    if cash or not is_in_kind:
        yield Posting(
            "", "flow", day, day, row.currency, rate, cash, in_base(cash, rate), cause=line
        )


def _tax_paid_in_another_currency(
    tax: Tax, fill: Fill, day: date, rates: Rates
) -> Iterator[Posting]:
    """Its trade counts it in the trade's currency, as if that had been bought to pay it."""
    if tax.currency not in (None, fill.currency):
        traded_on = trading_day(fill)
        base = in_base(tax.amount, rates.of_row(tax.currency, tax.fx, traded_on))
        rate = rates.of_row(fill.currency, fill.fx, traded_on)
        counted = tax_in_currency_of(fill.currency, rate, tax, base)
        yield Posting("", "conversion", day, day, tax.currency, cash=tax.amount)
        yield Posting("", "conversion", day, day, fill.currency, cash=counted and -counted)


def _conversion(fill: Fill, day: date, rates: Rates) -> Iterator[Posting]:
    """`EUR.USD` buys its quantity of euros with dollars. A cancel's row undoes its original's."""
    bought, dot, _ = (fill.symbol or "").partition(".")
    quantity, paid = signed_quantity(fill), fill.proceeds
    if paid is None and quantity is not None and fill.price is not None:
        paid = -quantity * fill.price
    yield Posting("", "conversion", day, day, bought if dot else None, cash=quantity)
    yield Posting("", "conversion", day, day, fill.currency, cash=paid)
    currency = fill.commission_currency or fill.currency
    rate = rates.of_row(currency, fill.fx if currency == fill.currency else None, day)
    yield _payment("conversion_fees", day, currency, fill.commission, rate)
