"""The lines as the broker's mark-to-market summary and Change in NAV give them.

They stand in where the rows cannot be valued, as in a statement with no rate on its trades.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.account import Line
from canary.edge.model.evidence import Evidence, MarkToMarket, NavChange
from canary.edge.review.arithmetic import ZERO, grouped, known, sum_if_known, total
from canary.edge.review.ledger.positions import is_contract
from canary.edge.review.period import Period, spanning

_FEES = ("broker_fees", "advisor_fees", "client_fees", "other_fees")
_TAXES = ("sales_tax", "billable_sales_tax", "transaction_tax")
_NAV_LINES: dict[Line, tuple[str, ...]] = {
    "dividends": ("dividends",),
    "withholding": ("withholding", "withholding_871m", "withholding_collected"),
    "interest": ("interest",),
    "fees": _FEES + _TAXES,
    "other": ("other_income", "other", "commission_credits", "soft_dollars"),
}
_COMMISSIONS = ("commissions", "forex_commissions")
ACCRUALS = ("dividend_accruals", "interest_accruals")


class Summary(NamedTuple):
    results: dict[str, Decimal]
    """By conid, without dividends."""
    commissions: dict[str, Decimal | None]
    lines: dict[Line, Decimal]
    conversion_fees: Decimal | None


def broker_summary(reports: Evidence, period: Period, accruals: Decimal | None) -> Summary | None:
    """`None` unless summaries span the period, with a result for every contract in them."""
    rows = [row for row in spanning(reports.mark_to_market, period) if row.asset_class]
    contracts = grouped((row.conid or "", row) for row in rows if is_contract(row))
    results = {conid: sum_if_known(map(_result, each)) for conid, each in contracts.items()}
    if not rows or "" in results or None in results.values():
        return None
    changes, cash = spanning(reports.nav_changes, period), [r for r in rows if not is_contract(r)]
    stated = {line: nav_total(changes, names) for line, names in _NAV_LINES.items()}
    fees = sum_if_known(row.commissions for row in cash)
    commissions = {
        c: sum_if_known(row.commissions for row in each) for c, each in contracts.items()
    }
    # The contracts' commissions hold their taxes too, and leave out refunds and conversions.
    charged, in_contracts = nav_total(changes, _COMMISSIONS), sum_if_known(commissions.values())
    apart = fees if charged is None or in_contracts is None else charged - in_contracts
    stated["fees"] = sum_if_known([stated["fees"], apart])
    if cash:
        translation = nav_total(changes, ["fx_translation"]) or ZERO
        accrued = nav_total(changes, ACCRUALS)
        if translation and accruals is not None and accrued is not None:
            translation -= accruals - accrued  # the rates' effect on accruals is in both
        stated["cash_currency"] = sum_if_known([*map(_result, cash), fees and -fees, translation])
    return Summary(
        results={conid: result or ZERO for conid, result in results.items()},
        commissions=commissions,
        lines={line: amount for line, amount in stated.items() if amount is not None},
        conversion_fees=fees,
    )


def nav_total(changes: Sequence[NavChange], lines: Iterable[str]) -> Decimal | None:
    """`None` unless every one of the reports has some of the lines."""
    amounts = [total(known(getattr(change, line) for line in lines)) for change in changes]
    return sum_if_known(amounts) if changes else None


def _result(row: MarkToMarket) -> Decimal | None:
    if row.total is not None and row.other is not None:
        return row.total - row.other
    return sum_if_known((row.position_pnl, row.transaction_pnl, row.commissions))
