"""The views of the whole account, added up over the accounts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from canary.common.record import rounded_or_none
from canary.edge.model.account import AgainstNotTrading, Attribution, OpenStocks
from canary.edge.model.habits import PaymentRows
from canary.edge.model.labels import LINES, PAYMENTS
from canary.edge.model.options import Options
from canary.edge.model.review import Figures
from canary.edge.model.rows import HoldingRow
from canary.edge.model.summaries import RealizedStocks
from canary.edge.review.account.attribution import MAX_UNVALUED
from canary.edge.review.account.costs import payment_totals
from canary.edge.review.account.not_trading import MAX_LARGEST, MAX_UNAVAILABLE
from canary.edge.review.account.result import Result
from canary.edge.review.account.symbols import (
    MAX_SYMBOLS,
    OTHERS,
    effects_by_symbol,
    results_by_symbol,
)
from canary.edge.review.arithmetic import ZERO, known, less, percentage, sum_if_known
from canary.edge.review.household.rows import R, Share, added, joined
from canary.edge.review.options.completed import Completed
from canary.edge.review.options.episodes import Activity
from canary.edge.review.options.view import options_summary
from canary.edge.review.unknown import amount_of

_LINES = LINES.keys() - {"translation", "unexplained"}


class Totals(NamedTuple):
    shares: Sequence[Share]
    figures: Sequence[Figures]
    tables: Mapping[str, list[Any]]
    """Joined already."""
    has_a_gap: bool
    """Then the accounts' results are of different days."""

    def _added(self, own: Sequence[R], **others: object) -> R:
        return added(joined(self.shares, ([each] for each in own)), **others)

    def attribution(self, result: Result, notes: Sequence[str]) -> Attribution:
        shares, own = self.shares, [each.attribution for each in self.figures]
        parts = joined(shares, ([each] for each in own))
        gain, lines = result.gain, added(parts)
        translation = less(gain, lines.profit_loss_base)
        # A line that one account lacks is no line of the total, so its rest is not explained.
        named = known(getattr(lines, f"{name}_base") for name in _LINES)
        rest = None if translation is None else less(lines.profit_loss_base, *named)
        return added(
            parts,
            period_from=result.period.opening,
            period_to=result.period.last,
            source="evidence" if all(e.source == "evidence" for e in own) else "broker_summary",
            starting_equity_base=rounded_or_none(amount_of(result.starting)),
            external_flows_base=rounded_or_none(amount_of(result.flows)),
            ending_equity_base=rounded_or_none(amount_of(result.ending)),
            profit_loss_base=rounded_or_none(gain),
            translation_base=rounded_or_none(translation),
            unexplained_base=rounded_or_none(rest),
            sales_tax_base=sum(known(each.sales_tax_base for each in parts)) or None,
            unvalued=joined(shares, (each.unvalued for each in own))[:MAX_UNVALUED],
            **results_by_symbol(self.tables["holdings"]),
            notes=[*notes, *lines.notes],
        )

    def against_not_trading(self) -> AgainstNotTrading:
        shares, own = self.shares, [each.against_not_trading for each in self.figures]
        total = None if self.has_a_gap else self._added(own).total_base
        left_out = joined(shares, (each.unavailable for each in own))
        largest = joined(shares, (each.largest for each in own)) if total is not None else []
        return self._added(
            own,
            total_base=total,
            covered_pct=self._covered(own),
            unavailable=sorted(left_out, key=lambda e: -(e.traded_base or 0))[:MAX_UNAVAILABLE],
            **effects_by_symbol(self.tables["holdings"]),
            largest=sorted(largest, key=lambda each: -abs(each.to_end_base))[:MAX_LARGEST],
        )

    def _covered(self, own: Sequence[AgainstNotTrading]) -> Decimal | None:
        """Each account's share, weighted by its traded money."""
        rows: dict[str | None, list[HoldingRow]] = {share.label: [] for share in self.shares}
        for row in self.tables["holdings"]:
            rows[row.account].append(row)
        traded = [sum_if_known(row.traded_base for row in each) for each in rows.values()]
        if None in traded:
            return Decimal(100) if all(each.covered_pct in (100, None) for each in own) else None
        weights = known(traded)
        parts = (size * (each.covered_pct or ZERO) for size, each in zip(weights, own, strict=True))
        return percentage(sum(parts, ZERO) / 100, sum(weights))

    def open_stocks(self) -> OpenStocks:
        shares, own = self.shares, [each.open_stocks for each in self.figures]
        rows = joined(shares, (each.by_symbol for each in own))
        rows.sort(key=lambda row: (row.symbol_count > 1, -abs(row.open_pnl_base or ZERO)))
        if rest := rows[MAX_SYMBOLS - 1 :] * (len(rows) > MAX_SYMBOLS):
            rows[MAX_SYMBOLS - 1 :] = [added(rest, symbol=OTHERS, quantity=None, account=None)]
        day = _oldest_listing([(each.snapshot_date, each.symbol_count) for each in own])
        return self._added(own, snapshot_date=day, by_symbol=rows)

    def realized_stocks(self) -> RealizedStocks:
        shares, own = self.shares, [each.realized_stocks for each in self.figures]
        rows = joined(shares, (each.by_symbol for each in own))
        rows.sort(key=lambda row: -abs(row.realized_pnl_base or ZERO))
        parts = joined(shares, ([each] for each in own))
        return added(
            [each for each in parts if each.execution_count or each.total_base is None] or parts,
            by_symbol=rows[:MAX_SYMBOLS],
            truncated=sum(each.symbol_count for each in own) > MAX_SYMBOLS,
        )

    def options(self) -> Options:
        own, rows = [each.options for each in self.figures], self.tables
        cycles = added([each.cycles for each in own])
        listings = [(each.open.snapshot_date, each.open.total_count) for each in own]
        open_on = _oldest_listing(listings) if all(day for day, _ in listings) else None
        realized = joined(self.shares, ([each.realized] for each in own))
        return options_summary(
            Activity(added([each.coverage for each in own]), rows["episodes"], rows["legs"]),
            sum_if_known(each.total_base for each in realized),
            (open_on, rows["open_options"]),
            Completed(
                rows["cycles"],
                Counter(cycles.reasons),
                cycles.excluded_contracts,
                cycles.open_contract_count,
            ),
            rows["ended_options"],
        )

    def costs_and_income(self, equity: Decimal | None) -> tuple[PaymentRows, PaymentRows]:
        kinds = ([r for e in (own.costs, own.income) if e for r in e.rows] for own in self.figures)
        rows = joined(self.shares, kinds)
        sums = {str(key): added([row for row in rows if row.key == key]) for key in PAYMENTS}
        if self.has_a_gap:
            return payment_totals(dict.fromkeys(sums), dict.fromkeys(sums), equity)
        return payment_totals(
            {key: row.amount_base for key, row in sums.items()},
            {key: None if row.amount_base is None else row.count for key, row in sums.items()},
            equity,
        )


def _oldest_listing(listings: Sequence[tuple[date | None, int]]) -> date | None:
    """Each is an account's day and its number of open positions. An old one must not look new."""
    latest = max((day for day, _ in listings if day), default=None)
    return min((day for day, count in listings if day and count), default=latest)
