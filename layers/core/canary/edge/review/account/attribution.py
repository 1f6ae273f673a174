"""Where the account's result came from. What no line explains is shown, and never plugged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import Attribution, Line, Unvalued
from canary.edge.model.rows import HoldingRow
from canary.edge.review.account.broker_summary import ACCRUALS, Summary, broker_summary, nav_total
from canary.edge.review.account.cash import Cash
from canary.edge.review.account.not_trading import Effect
from canary.edge.review.account.result import Result
from canary.edge.review.account.symbols import known_part, results_by_symbol
from canary.edge.review.arithmetic import ZERO, known, sum_if_known
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import Period, spanning
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt, reason_of, required
from canary.edge.review.valuation.holdings import Holdings

MAX_UNVALUED = 50
REBUILT = (
    "The statements give no equity, so it is rebuilt from positions and cash. That leaves out "
    "accruals, and nothing checks it."
)
DOUBTED = "A statement fails its own checks, so these figures and the returns may be wrong."
FROM_SUMMARY = (
    "The rows cannot all be valued, so the lines are the broker's own summary. Currency on cash "
    "then includes the currency effect on positions."
)


@dataclass(frozen=True)
class Sources:
    """The lines of the attribution, and each contract's row."""

    lines: Mapping[Line, Figure]
    rows: Mapping[str, HoldingRow]
    """By conid."""
    are_known: bool
    """Whether those are all the contracts."""
    conversion_fees: Decimal | None
    sales_tax: Decimal | None
    is_summary: bool
    """Whether the figures are the broker's own."""

    @cached_property
    def positions(self) -> Decimal | None:
        return known_part(list(self.rows.values()), "result_base") if self.are_known else None

    @property
    def explained(self) -> Decimal:
        return sum(known([self.positions, *map(amount_of, self.lines.values())]), ZERO)

    def unexplained(self, gain: Decimal, *may_lack: Line) -> Decimal | None:
        """`None` while any other line is unknown."""
        is_known = all(each.line in may_lack for each in self.unvalued)
        return gain - self.explained if is_known else None

    @cached_property
    def unvalued(self) -> list[Unvalued]:
        lines = {
            **self.lines,
            "positions": ZERO if self.are_known else Unknown("query_field_missing"),
        }
        rows = sorted(self.rows.values(), key=lambda row: -(row.traded_base or ZERO))
        return _unvalued(lines) + [
            Unvalued(
                line="positions",
                symbol=row.group,
                contract=row.symbol,
                reason=row.result_reason,
                day=row.lacking_day,
            )
            for row in rows
            if row.result_reason and self.are_known
        ]


def sources_of(
    holdings: Holdings, cash: Cash, effects: Mapping[str, Effect], *, has_equity: bool
) -> Sources:
    """From the postings or, where they cannot all be valued, from the broker's summary."""
    ledger, period = holdings.ledger, holdings.period
    income = partial(attempt, cash.income, period)
    lines: dict[Line, Figure] = {
        "dividends": income("dividends"),
        "withholding": income("withholding"),
        "interest": income("interest"),
        "fees": income("fees", "sales_tax", "conversion_fees"),
        "other": income("other"),
        "cash_currency": attempt(cash.currency_result, period),
    }
    if has_equity:
        lines["accruals"] = attempt(_accruals, ledger, period)
    rows = dict(_rows(holdings, effects, cash.dividends(period)))
    lacks_rate = "missing_fx" in map(reason_of, lines.values())
    if lacks_rate or not holdings.are_known or any(row.result_reason for row in rows.values()):
        accruals = amount_of(lines["accruals"]) if has_equity else None
        summary = broker_summary(ledger.reports, period, accruals)
        if summary and all(conid in rows for conid, gain in summary.results.items() if gain):
            rows |= {
                c: _summarised(rows[c], c, summary, ledger) for c in summary.results if c in rows
            }
            return Sources(lines | summary.lines, rows, True, summary.conversion_fees, None, True)
    fees, sales_tax = amount_of(income("conversion_fees")), amount_of(income("sales_tax"))
    return Sources(lines, rows, holdings.are_known, fees, sales_tax or None, False)


def attribution_of(ledger: Ledger, result: Result, sources: Sources) -> Attribution:
    period, gain, rows = result.period, result.gain, list(sources.rows.values())
    equity = result.starting if isinstance(result.starting, Unknown) else result.ending
    unvalued = _unvalued({"equity": equity, "flows": result.flows}) + sources.unvalued
    is_rebuilt = result.is_rebuilt and gain is not None
    notes = (
        REBUILT * is_rebuilt,
        DOUBTED * ledger.fails_its_checks(period),
        FROM_SUMMARY * sources.is_summary,
        ledger.flows.check(period)[1] if is_rebuilt else None,
        result.cash_gap,
    )

    def line(name: Line) -> Decimal | None:
        return rounded_or_none(amount_of(sources.lines[name])) if name in sources.lines else None

    commissions = [sources.conversion_fees, *(row.commissions_base for row in rows)]
    return Attribution(
        period_from=period.opening,
        period_to=period.last,
        source="broker_summary" if sources.is_summary else "evidence",
        rebuilt=is_rebuilt,
        starting_equity_base=rounded_or_none(amount_of(result.starting)),
        external_flows_base=rounded_or_none(amount_of(result.flows)),
        ending_equity_base=rounded_or_none(amount_of(result.ending)),
        profit_loss_base=rounded_or_none(gain),
        positions_base=sources.positions,
        dividends_base=line("dividends"),
        withholding_base=line("withholding"),
        interest_base=line("interest"),
        fees_base=line("fees"),
        other_base=line("other"),
        cash_currency_base=line("cash_currency"),
        accruals_base=line("accruals"),
        unexplained_base=None if gain is None else rounded(gain - sources.explained),
        commissions_base=rounded_or_none(sum_if_known(commissions)),
        sales_tax_base=rounded_or_none(sources.sales_tax),
        unvalued=unvalued[:MAX_UNVALUED],
        unvalued_count=len(unvalued),
        **results_by_symbol(rows),
        notes=list(filter(None, notes)),
    )


def _rows(
    holdings: Holdings,
    effects: Mapping[str, Effect],
    dividends: dict[str | None, Decimal | None] | None,
) -> Iterator[tuple[str, HoldingRow]]:
    for conid, held in holdings.by_conid.items():
        contract, effect, paid = held.contract, effects.get(conid, Effect(ZERO)), None
        if dividends is not None:
            paid = sum_if_known(dividends.pop(name, ZERO) for name in (conid, contract.symbol))
        row = HoldingRow(
            group=holdings.symbols[conid],
            symbol=contract.symbol,
            asset_class=contract.asset_class,
            currency=contract.currency,
            opening_quantity=rounded_or_none(held.opening_quantity),
            closing_quantity=rounded_or_none(held.closing_quantity),
            opening_value_base=rounded_or_none(held.opening_value),
            closing_value_base=rounded_or_none(held.closing_value),
            traded_base=rounded_or_none(held.sums.traded_base),
            result_base=rounded_or_none(held.result),
            currency_base=rounded_or_none(held.currency_part),
            dividends_base=rounded_or_none(paid),
            commissions_base=rounded_or_none(held.sums.commission_base),
            effect_base=rounded_or_none(amount_of(effect.total)),
            purchases_base=rounded_or_none(effect.purchases),
            sales_base=rounded_or_none(effect.sales),
            deliveries_base=rounded_or_none(effect.deliveries),
            result_reason=reason_of(held.lack),
            lacking_day=held.lack.day if held.lack else None,
            effect_reason=reason_of(effect.total),
        )
        yield conid, row


def _summarised(row: HoldingRow, conid: str, summary: Summary, ledger: Ledger) -> HoldingRow:
    return row._replace(
        result_base=rounded(summary.results[conid]),
        currency_base=ZERO if row.currency == ledger.base else None,
        commissions_base=rounded_or_none(summary.commissions[conid]),
        result_reason=None,
        lacking_day=None,
    )


def _accruals(ledger: Ledger, period: Period) -> Decimal:
    rows = ledger.equity.rows_at_ends(period)
    held = {row.day: sum_if_known([row.dividend_accruals, row.interest_accruals]) for row in rows}
    first, last = held.get(period.opening), held.get(period.last)
    if first is not None and last is not None:
        return last - first
    changes = spanning(ledger.reports.nav_changes, period)
    return required(nav_total(changes, ACCRUALS))


def _unvalued(figures: Mapping[Line, Figure]) -> list[Unvalued]:
    return [
        Unvalued(line=line, reason=figure.reason, day=figure.day)
        for line, figure in figures.items()
        if isinstance(figure, Unknown)
    ]
