"""The views of the whole account for each span, from one pass over the evidence."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded, rounded_or_none
from canary.edge.model.account import (
    AgainstNotTrading,
    Attribution,
    Returns,
    Unavailable,
)
from canary.edge.model.options import EndedOptions
from canary.edge.model.rows import (
    EndedRow,
    HeldPricesRow,
    HoldingRow,
    MovementRow,
    SameFlowsRow,
    Scored,
)
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES
from canary.edge.review import method
from canary.edge.review.account import returns
from canary.edge.review.account.attribution import MAX_UNVALUED, Attributor
from canary.edge.review.account.cautions import cautions
from canary.edge.review.account.equity import AccountBook
from canary.edge.review.account.holdings import Holdings
from canary.edge.review.account.largest import largest_effects
from canary.edge.review.account.movements import Movements, ended_options
from canary.edge.review.account.not_trading import NotTrading
from canary.edge.review.account.open_stocks import open_stocks
from canary.edge.review.account.period import Period, Unknown, covered_days, given
from canary.edge.review.account.same_flows import FUNDS, same_flows
from canary.edge.review.account.symbols import (
    by_group,
    group_names,
    known_part,
    listed,
    symbol_effect,
)
from canary.edge.review.arithmetic import ZERO, percentage, whole
from canary.edge.review.ledger import Ledger, Span
from canary.prices.model.closes import OutsideCloses


class SpanViews(NamedTuple):
    fields: dict[str, Any]
    """Of the review."""
    ended: EndedOptions
    holdings: list[HoldingRow]
    same_flows: list[SameFlowsRow]
    known_period: Period | None
    """That of `against_not_trading`, unless its holdings are unknown."""

    def with_largest(
        self, changes: Sequence[Scored], movements: Sequence[MovementRow]
    ) -> dict[str, Any]:
        """`fields`, with the trades that had the largest effects."""
        effects = self.fields["against_not_trading"]
        if self.known_period and effects.total_base is not None:
            largest = largest_effects(self.known_period, changes, movements)
            effects = effects.model_copy(update={"largest": largest})
        return self.fields | {"against_not_trading": effects}


class WholeAccount(NamedTuple):
    views: list[SpanViews]
    to_end: dict[str, list[Decimal | None]]
    """By conid, for each of a traded contract's movements."""
    movements: list[MovementRow]
    ended: list[EndedRow]
    held_prices: list[HeldPricesRow]


def whole_account(
    ledger: Ledger, book: AccountBook, outside: OutsideCloses, spans: Sequence[Span]
) -> WholeAccount:
    """Only results are returned, so that the working leaves its memory to the changes."""
    account = _Account(ledger, book, outside, spans[-1])
    views = list(map(account.of, spans))
    prices = account.held_prices(spans)
    return WholeAccount(views, account.to_end(), account.movements, account.ended, prices)


class _Account:
    def __init__(
        self, ledger: Ledger, book: AccountBook, outside: OutsideCloses, longest: Span
    ) -> None:
        self._ledger = ledger
        self._book = book
        self._outside = outside
        self._holdings = holdings = Holdings(ledger, outside)
        self._attributor = Attributor(book, holdings)
        period = book.period(longest)
        self._closing = period.closing
        since = min(period.opening, longest.first - 3 * DAY)
        self._not_trading = NotTrading(holdings, since)
        self._open_stocks = open_stocks(ledger, holdings.rates)
        movements = Movements(holdings)
        self.movements = movements.rows(
            longest, self._not_trading, period.closing, self._groups(period)
        )
        self.ended = movements.ended(longest, self.movements)

    def to_end(self) -> dict[str, list[Decimal | None]]:
        found, charges = {}, self._ledger.charges
        for conid, history in self._holdings.histories.items():
            amounts: list[Decimal | None] = [None] * len(history.movements)
            found[conid] = amounts
            valued = self._not_trading.to_end(conid, self._closing)
            for entry, amount in zip(self._holdings.entries[conid], valued, strict=True):
                if (place := entry.place) < 0 or amount is None:
                    continue
                amounts[place] = amount
                if charges:
                    order = history.movements[place].order
                    apart = whole(cost for fill in order for cost in charges.get(fill, ()))
                    amounts[place] = None if apart is None else amount - apart
        return found

    def held_prices(self, spans: Sequence[Span]) -> list[HeldPricesRow]:
        """A stock with a change in every span has its line among the changes' already."""
        period, rows = self._book.period(spans[-1]), []
        for held in self._holdings.over(period).values():
            contract, ordered = held.contract, (e.day for e in held.entries if e.kind == "order")
            is_quiet = held.closing_quantity and max(ordered, default=date.min) < spans[0].first
            if contract.asset_class in ELIGIBLE_CLASSES and is_quiet:
                source, closes = self._holdings.marks.line(contract, period)
                prices = tuple(closes), tuple(map(float, closes.values()))
                rows.append(HeldPricesRow(contract.symbol, contract.currency, source, *prices))
        return rows

    def of(self, span: Span) -> SpanViews:
        period, has_equity = self._book.period(span), self._book.result(span) is not None
        rows = dict(self._holding_rows(span, period))
        attribution, holdings = self._attributor.attribution(period, rows, has_equity=has_equity)
        flows = self._daily_flows(attribution)
        notes = [*attribution.notes, *cautions(self._holdings, rows, attribution, flows)]
        attribution = attribution.model_copy(update={"notes": notes})
        funds = {
            key: same_flows(key, attribution, flows, self._outside, self._holdings.rates)
            for key in FUNDS
        }
        covered_from, covered = covered_days(self._ledger.evidence.statements, span)
        fields = {
            "requested_from": span.first,
            "covered_from": covered_from,
            "covered_days": covered,
            "attribution": attribution,
            "against_not_trading": self._against_not_trading(period, holdings),
            "returns": Returns(
                **self._time_weighted(period, attribution),
                **_money_weighted(period, attribution, flows),
                benchmarks=[fund for fund, _ in funds.values()],
            ),
            "open_stocks": self._open_stocks,
        }
        ended = ended_options([row for row in self.ended if span.holds(row.ended_on)])
        curve = [SameFlowsRow(span.name, day, rounded(value)) for day, value in funds["spy"][1]]
        known_period = period if self._holdings.are_known(period) else None
        return SpanViews(fields, ended, holdings, curve, known_period)

    def _groups(self, period: Period) -> dict[str, str | None]:
        holdings = self._holdings.over(period)

        def rank(conid: str) -> tuple[bool, bool]:
            """A group is named after what is still held, and after the parent of a spin-off."""
            held = holdings[conid]
            arrived = (
                not held.opening_quantity and held.entries[:1] and held.entries[0].kind == "action"
            )
            return not held.closing_quantity, bool(arrived)

        joined = [each.conids for each in self._ledger.actions if period.holds(each.day)]
        return group_names((each.contract for each in holdings.values()), joined, rank)

    def _holding_rows(self, span: Span, period: Period) -> Iterator[tuple[str, HoldingRow]]:
        groups, effects = self._groups(period), self._not_trading.effects(period)
        dividends = self._attributor.cash.dividends(period)
        for conid, held in self._holdings.over(period).items():
            contract, effect = held.contract, effects[conid]
            paid = None
            if dividends is not None:
                paid = whole(dividends.pop(name, ZERO) for name in (conid, contract.symbol))
            row = HoldingRow(
                window=span.name,
                group=groups[conid],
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
                effect_base=rounded_or_none(effect.total),
                purchases_base=rounded_or_none(effect.purchases),
                sales_base=rounded_or_none(effect.sales),
                deliveries_base=rounded_or_none(effect.deliveries),
                result_reason=held.lack.reason if held.lack else None,
                lacking_day=held.lack.day if held.lack else None,
                effect_reason=effect.lack.reason if effect.lack else None,
            )
            yield conid, row

    def _against_not_trading(self, period: Period, rows: Sequence[HoldingRow]) -> AgainstNotTrading:
        groups, are_known = by_group(rows), self._holdings.are_known(period)
        lacking = sorted((r for r in rows if r.effect_reason), key=lambda r: -(r.traded_base or 0))
        # What was never traded has an effect of zero, which says nothing of the rest.
        is_answered = not lacking or any(r.traded_base and not r.effect_reason for r in rows)
        is_answered &= period.opening < period.closing
        return AgainstNotTrading(
            label=method.NOT_TRADING_LABEL,
            total_base=known_part(rows, "effect_base") if are_known and is_answered else None,
            covered_pct=_covered(rows),
            unavailable=[
                Unavailable(**row._asdict(), reason=row.effect_reason)
                for row in lacking[:MAX_UNVALUED]
            ],
            unavailable_count=len(lacking),
            by_symbol=[symbol_effect(*e) for e in listed(groups, lambda row: row.effect_base)],
            symbol_count=len(groups),
            largest=[],
        )

    def _daily_flows(self, result: Attribution) -> Mapping[date, Decimal] | Unknown:
        if result.profit_loss_base is None:
            return Unknown("result_unknown")
        daily = self._book.flows.by_day(result.period_from, result.period_to)
        return Unknown("flows_undated") if daily is None else daily

    def _time_weighted(self, period: Period, result: Attribution) -> dict[str, Any]:
        evidence, book = self._ledger.evidence, self._book
        own, reason = None, None
        try:
            given(result.profit_loss_base, "result_unknown")
            own = returns.time_weighted(book, period)
        except Unknown as lack:
            reason = lack.reason
        figure, source = own, "daily_equity"
        if own is None or not book.has_daily_equity(period):
            stated = returns.brokers_time_weighted(evidence, period)
            figure, source = (own, source) if stated is None else (stated, "broker")
        return {
            "time_weighted_pct": rounded_or_none(figure),
            "time_weighted_source": None if figure is None else source,
            "time_weighted_reason": reason if figure is None else None,
            "broker_check": returns.return_check(book, evidence, period),
        }


def _money_weighted(
    period: Period, result: Attribution, flows: Mapping[date, Decimal] | Unknown
) -> dict[str, Any]:
    try:
        if isinstance(flows, Unknown):
            raise Unknown(flows.reason)
        starting, ending = given(result.starting_equity_base), given(result.ending_equity_base)
        figure = returns.money_weighted(period, starting, flows, ending)
    except Unknown as lack:
        return {"money_weighted_pct": None, "money_weighted_reason": lack.reason}
    return {"money_weighted_pct": rounded(figure), "money_weighted_reason": None}


def _covered(rows: Sequence[HoldingRow]) -> Decimal | None:
    """The share of the money traded in stocks and options whose contract has an effect."""
    rows = [row for row in rows if row.asset_class in ELIGIBLE_CLASSES | OPTION_CLASSES]
    traded = whole(row.traded_base for row in rows)
    covered = whole(row.traded_base for row in rows if row.effect_base is not None)
    return None if traded is None or covered is None else percentage(covered, traded)
