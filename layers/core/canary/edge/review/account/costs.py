"""What the account paid and earned, by kind. These are the attribution's lines and memos."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from operator import attrgetter
from typing import get_args

from canary.common.record import rounded_or_none
from canary.edge.model.habit_rows import Payment
from canary.edge.model.habits import CostKey, IncomeKey, PaymentRows, Payments
from canary.edge.model.labels import PAYMENTS
from canary.edge.review.account.attribution import Sources
from canary.edge.review.account.broker_summary import nav_total
from canary.edge.review.account.result import Result
from canary.edge.review.arithmetic import CENT, ZERO, grouped, less, percentage, sum_if_known
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.posting import PostingKind
from canary.edge.review.period import CoveredDays, spanning
from canary.edge.review.unknown import amount_of, reason_of
from canary.edge.review.valuation.holdings import Holdings

_KEYS: dict[PostingKind, str] = {
    "dividends": "dividends",
    "withholding": "withholding",
    "interest": "other",
    "fees": "other_fees",
    "sales_tax": "other_fees",
    "conversion_fees": "conversion_commissions",
    "other": "other",
    "tax": "transaction_taxes",
}
"""By a posting's kind, where its cause does not say more."""
_ONLY_FROM_ROWS = ["margin_interest", "borrow_fees", "other_fees", "credit_interest"]
_ONLY_FROM_ROWS += ["lending_income", "bond_interest", "other"]


def payment_rows(holdings: Holdings) -> list[Payment]:
    """Each dividend, tax, interest payment and fee that is no part of a trade's row."""
    ledger = holdings.ledger
    taxes = [p for held in holdings.by_conid.values() for p in held.postings if p.kind == "tax"]
    paid = [
        p for p in (*ledger.payments_in(holdings.period), *taxes) if p.kind in _KEYS and p.cash != 0
    ]
    return [
        Payment(
            day=each.statement_day,
            kind=each.cause or _KEYS[each.kind],
            symbol=ledger.contract(each.conid).symbol
            if each.conid in ledger.histories
            else each.symbol,
            currency=each.currency,
            amount=each.cash,
            rate=each.rate,
            amount_base=rounded_or_none(each.cash_base),
        )
        for each in sorted(paid, key=attrgetter("statement_day"))
    ]


def costs_and_income(
    holdings: Holdings, sources: Sources, result: Result
) -> tuple[PaymentRows, PaymentRows]:
    amounts = grouped((row.kind, row.amount_base) for row in payment_rows(holdings))
    postings = [each for held in holdings.by_conid.values() for each in held.postings]
    amounts["transaction_taxes"] += [
        each.taxes_base and -each.taxes_base for each in postings if each.taxes_base != 0
    ]
    counts: dict[str, int | None] = {key: len(amounts[key]) for key in PAYMENTS}
    totals: dict[str, Decimal | None] = {key: sum_if_known(amounts[key]) for key in PAYMENTS}
    if reason_of(sources.lines["other"]) == "query_field_missing":  # no cash rows are listed
        counts, totals = dict.fromkeys(PAYMENTS), dict.fromkeys(PAYMENTS)
    # Where rows have no rate, the broker's own line may give a kind.
    for key in ("dividends", "withholding"):
        totals[key] = amount_of(sources.lines[key])
    totals["conversion_commissions"] = sources.conversion_fees
    if sources.are_known:
        counts["commissions"] = sum(each.commission_base != 0 for each in postings)
        totals["commissions"] = sum_if_known(row.commissions_base for row in sources.rows.values())
    else:
        counts["commissions"] = totals["commissions"] = totals["transaction_taxes"] = None
    if _has_taxes_in_commissions(holdings, sources):
        changes = spanning(holdings.ledger.reports.nav_changes, holdings.period)
        stated = nav_total(changes, ["transaction_tax"])
        inside = stated if sources.is_summary else less(stated, totals["transaction_taxes"])
        if inside != 0:
            totals["commissions"] = less(totals["commissions"], inside)
            totals["transaction_taxes"], counts["transaction_taxes"] = stated, None
    if sources.is_summary and not _add_up(totals, sources):
        totals |= dict.fromkeys(_ONLY_FROM_ROWS)
    if holdings.ledger.fails_its_checks(holdings.period):
        totals |= {key: None for key in totals if counts[key] == 0}  # their rows may be missing
    return payment_totals(totals, counts, average_equity(holdings.ledger, result))


def _has_taxes_in_commissions(holdings: Holdings, sources: Sources) -> bool:
    """An Activity CSV's trades, and the broker's summary, give the two as one amount."""
    reports, period = holdings.ledger.reports, holdings.period
    csv = CoveredDays(each for each in reports.statements if each.source == "activity_csv")
    taxed = CoveredDays(each for each in reports.nav_changes if each.transaction_tax)
    return bool(taxed.within(period) and (sources.is_summary or csv.within(period)))


def _add_up(totals: Mapping[str, Decimal | None], sources: Sources) -> bool:
    """Whether the rows come to the broker's own lines, with or without the taxes among them."""
    rows = sum_if_known(totals[key] for key in (*_ONLY_FROM_ROWS, "conversion_commissions"))
    lines = sum_if_known(amount_of(sources.lines[key]) for key in ("interest", "fees", "other"))
    if rows is None or lines is None:
        return True
    taxes = totals["transaction_taxes"] or ZERO
    return min(abs(rows - lines), abs(rows + taxes - lines)) <= 5 * CENT


def payment_totals(
    totals: Mapping[str, Decimal | None], counts: Mapping[str, int | None], equity: Decimal | None
) -> tuple[PaymentRows, PaymentRows]:
    """The costs, and the income."""

    def rows(keys: Iterable[CostKey | IncomeKey]) -> PaymentRows:
        found = [
            Payments(
                key=key,
                label=PAYMENTS[key],
                amount_base=rounded_or_none(amount := totals[key]),
                count=counts[key],
                pct_of_equity=None if amount is None or not equity else percentage(amount, equity),
            )
            for key in keys
        ]
        return PaymentRows(rows=found, total_base=sum_if_known(row.amount_base for row in found))

    return rows(get_args(CostKey)), rows(get_args(IncomeKey))


def average_equity(ledger: Ledger, result: Result) -> Decimal | None:
    closes = [ledger.equity.on[day] for day in ledger.equity.closes_of(result.period)]
    values = [amount_of(result.starting), amount_of(result.ending)] if result.is_rebuilt else closes
    summed = sum_if_known(values)
    return summed / len(values) if summed and summed > 0 else None
