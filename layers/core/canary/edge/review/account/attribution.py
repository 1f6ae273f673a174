"""Where the account's result came from. What no line explains is shown, and never plugged."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from canary.common.record import rounded_or_none
from canary.edge.model.account import Attribution, Line, Unvalued
from canary.edge.model.rows import HoldingRow
from canary.edge.review.account.broker_summary import Summary, broker_summary, nav_total
from canary.edge.review.account.cash import Cash
from canary.edge.review.account.equity import AccountBook
from canary.edge.review.account.holdings import Holdings
from canary.edge.review.account.period import Period, Unknown, given, spanning
from canary.edge.review.account.symbols import by_group, known_part, listed, symbol_result
from canary.edge.review.arithmetic import ZERO, known, whole
from canary.edge.review.periods import proving

MAX_UNVALUED = 50
MAX_UNEXPLAINED = Decimal("0.1")
"""Of rebuilt equity."""

REBUILT = (
    "The statements give no equity, so it is rebuilt from positions and cash. That leaves out "
    "accruals, and nothing checks it."
)
DOUBTED = "A statement fails its own checks, so these figures and the returns may be wrong."
FROM_SUMMARY = (
    "The rows cannot all be valued, so the lines are the broker's own summary. Currency on cash "
    "then includes the currency effect on positions."
)

Figure = Decimal | Unknown
Lines = dict[Line, Figure]


class Result(NamedTuple):
    starting: Figure
    flows: Figure
    ending: Figure
    is_rebuilt: bool

    @property
    def gain(self) -> Decimal | None:
        starting, flows, ending = map(_known, self[:3])
        return whole([ending, starting and -starting, flows and -flows])

    def is_contradicted_by(self, explained: Decimal) -> bool:
        """Where much is missing from the rows, it may be a deposit or an opening position."""
        if not self.is_rebuilt or self.gain is None:
            return False
        size = max(abs(_known(equity) or ZERO) for equity in (self.starting, self.ending))
        return abs(self.gain - explained) > size * MAX_UNEXPLAINED


class Attributor:
    def __init__(self, book: AccountBook, holdings: Holdings) -> None:
        self._book = book
        self._holdings = holdings
        self._evidence = holdings.ledger.evidence
        self.cash = Cash(holdings)

    def attribution(
        self, period: Period, rows: Mapping[str, HoldingRow], *, has_equity: bool
    ) -> tuple[Attribution, list[HoldingRow]]:
        """With the contracts' rows, whose results may now be the broker's."""
        result = self._result(period, has_equity)
        lines = self._lines(period, has_equity)
        fees = _known(_attempt(partial(self.cash.income, period, "conversion_fees")))
        sales_tax = _known(_attempt(partial(self.cash.income, period, "sales_tax")))
        are_known, summary = self._holdings.are_known(period), None
        lacks_rate = any(_reason(each) == "missing_fx" for each in lines.values())
        if lacks_rate or not are_known or any(row.result_reason for row in rows.values()):
            summary = broker_summary(self._evidence, period)
        if summary and all(conid in rows for conid, gain in summary.results.items() if gain):
            rows = {conid: self._summarised(conid, row, summary) for conid, row in rows.items()}
            lines, fees, are_known = lines | summary.lines, summary.conversion_fees, True
        else:
            summary = None

        holdings = list(rows.values())
        positions = known_part(holdings, "result_base") if are_known else None
        explained = sum(known([positions, *map(_known, lines.values())]), ZERO)
        unvalued = self._unvalued(result, lines, holdings, are_known)
        if not unvalued and result.is_contradicted_by(explained):
            lack = Unknown("cash_unbalanced")
            result = result._replace(starting=lack, ending=lack)
            unvalued = self._unvalued(result, lines, holdings, are_known)
        (starting, flows, ending), gain = map(_known, result[:3]), result.gain
        groups, is_rebuilt = by_group(holdings), result.is_rebuilt and gain is not None
        flows_note = None if has_equity or gain is None else self._book.flows.check(*period)[1]
        flawed = (each for each in self._evidence.statements if each.discrepancies)
        is_doubted = any(period.opening < s.last and s.first <= period.closing for s in flawed)
        notes = REBUILT * is_rebuilt, DOUBTED * is_doubted
        figures: dict[str, Decimal | None] = {
            "starting_equity": starting,
            "external_flows": flows,
            "ending_equity": ending,
            "profit_loss": gain,
            "positions": positions,
            "accruals": None,
            **{str(line): _known(figure) for line, figure in lines.items()},
            "unexplained": None if gain is None else gain - explained,
            "sales_tax": None if summary else sales_tax or None,
            "commissions": whole([fees, *(row.commissions_base for row in holdings)]),
        }
        attribution = Attribution(
            period_from=period.opening,
            period_to=period.closing,
            source="broker_summary" if summary else "evidence",
            rebuilt=is_rebuilt,
            **{f"{name}_base": rounded_or_none(amount) for name, amount in figures.items()},
            unvalued=unvalued[:MAX_UNVALUED],
            unvalued_count=len(unvalued),
            by_symbol=[symbol_result(*e) for e in listed(groups, lambda row: row.result_base)],
            symbol_count=len(groups),
            notes=list(filter(None, (*notes, summary and FROM_SUMMARY, flows_note))),
        )
        return attribution, holdings

    def _result(self, period: Period, has_equity: bool) -> Result:
        moved = self._book.flows.between(*period)
        flows = moved if isinstance(moved, Decimal) else Unknown(moved)
        if has_equity:
            equity = self._book.equity
            return Result(equity[period.opening], flows, equity[period.closing], False)
        starting, ending = (_attempt(partial(self._rebuilt, period, end)) for end in (0, 1))
        return Result(starting, flows, ending, True)

    def _rebuilt(self, period: Period, end: int) -> Decimal:
        # With nothing to check the sum, a split that the query leaves out would pass unseen.
        actions = proving(self._evidence.statements, "corporate_actions")
        if not self._holdings.are_known(period) or not period.is_covered_by(actions):
            raise Unknown("query_field_missing")
        if self._book.flows.unlisted.days(*self.cash.replayed_over(period[end])):
            raise Unknown("flows_undated")
        equity = self.cash.value(period[end])
        for holding in self._holdings.over(period).values():
            value = (holding.opening_value, holding.closing_value)[end]
            if value is None:
                raise holding.lack or Unknown("query_field_missing")
            equity += value
        return equity

    def _lines(self, period: Period, has_equity: bool) -> Lines:
        income = partial(self.cash.income, period)
        lines: dict[Line, Callable[[], Decimal]] = {
            "dividends": partial(income, "dividends"),
            "withholding": partial(income, "withholding"),
            "interest": partial(income, "interest"),
            "fees": partial(income, "fees", "sales_tax", "conversion_fees"),
            "other": partial(income, "other"),
            "cash_currency": partial(self.cash.currency_result, period),
        }
        if has_equity:
            lines["accruals"] = partial(self._accruals, period)
        return {line: _attempt(calculate) for line, calculate in lines.items()}

    def _accruals(self, period: Period) -> Decimal:
        rows = (row for row in self._evidence.equity if row.day in period)
        held = {row.day: whole([row.dividend_accruals, row.interest_accruals]) for row in rows}
        first, last = map(held.get, period)
        if first is not None and last is not None:
            return last - first
        changes = spanning(self._evidence.nav_changes, period)
        return given(nav_total(changes, ("dividend_accruals", "interest_accruals")))

    def _summarised(self, conid: str, row: HoldingRow, summary: Summary) -> HoldingRow:
        if conid not in summary.results:
            return row
        return row._replace(
            result_base=rounded_or_none(summary.results[conid]),
            currency_base=ZERO if row.currency == self._holdings.ledger.rates.base else None,
            commissions_base=rounded_or_none(summary.commissions[conid]),
            result_reason=None,
            lacking_day=None,
        )

    def _unvalued(
        self, result: Result, lines: Lines, rows: Sequence[HoldingRow], are_known: bool
    ) -> list[Unvalued]:
        equity = result.starting if isinstance(result.starting, Unknown) else result.ending
        figures: Lines = {"equity": equity, "flows": result.flows, **lines}
        if not are_known:
            figures["positions"], rows = Unknown("query_field_missing"), ()
        return [
            Unvalued(line=line, reason=figure.reason, day=figure.day)
            for line, figure in figures.items()
            if isinstance(figure, Unknown)
        ] + [
            Unvalued(
                line="positions",
                symbol=row.group,
                contract=row.symbol,
                reason=row.result_reason,
                day=row.lacking_day,
            )
            for row in sorted(rows, key=lambda row: -(row.traded_base or ZERO))
            if row.result_reason
        ]


def _attempt(calculate: Callable[[], Decimal]) -> Figure:
    try:
        return calculate()
    except Unknown as lack:
        return lack.with_traceback(None)


def _known(figure: Figure) -> Decimal | None:
    return figure if isinstance(figure, Decimal) else None


def _reason(figure: Figure) -> str | None:
    return figure.reason if isinstance(figure, Unknown) else None
