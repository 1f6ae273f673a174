"""The figures of the whole account for a period, and the rows behind them."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

from canary.edge.model.account import AccountCalendar, AgainstNotTrading, Attribution, Returns
from canary.edge.model.changes import PositionMovement
from canary.edge.model.charts import EquityPoint, FundPoint
from canary.edge.model.habits import PaymentRows
from canary.edge.model.review import Account, AccountReason
from canary.edge.model.rows import HeldPricesRow, HoldingRow, Scored
from canary.edge.model.terms import ELIGIBLE_CLASSES, Scope
from canary.edge.review.account.attribution import Sources, attribution_of, sources_of
from canary.edge.review.account.calendar import calendar_view
from canary.edge.review.account.cash import Cash
from canary.edge.review.account.costs import costs_and_income
from canary.edge.review.account.movements import movements_in
from canary.edge.review.account.not_trading import against_not_trading, effects_of
from canary.edge.review.account.result import (
    Result,
    account_of,
    brokers_result,
    equity_rows,
    gate_equity,
    rebuilt_result,
)
from canary.edge.review.account.returns import index_of, returns_of
from canary.edge.review.account.same_flows import same_flows
from canary.edge.review.account.unexplained import checked
from canary.edge.review.account.untouched import untouched
from canary.edge.review.period import Part, Period
from canary.edge.review.unknown import Unknown
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.review.valuation.to_end import ToEnd
from canary.prices.model.closes import INDEX_FUNDS


class AccountView(NamedTuple):
    account: Account | None
    account_reason: AccountReason | None
    attribution: Attribution
    against_not_trading: AgainstNotTrading
    returns: Returns
    calendar: AccountCalendar
    costs: PaymentRows
    income: PaymentRows
    lacks_deposits: bool
    closes_lacking: dict[str, list[date]]
    """By an underlying's conid, the days on which a close would tell how an option ended."""
    gate_equity: Decimal | None
    holdings: list[HoldingRow]
    movements: list[PositionMovement]
    equity: list[EquityPoint]
    same_flows: list[FundPoint]
    held_prices: list[HeldPricesRow]


def account_view(
    holdings: Holdings, part: Part, to_end: ToEnd, changes: Sequence[Scored]
) -> AccountView:
    scope, asked = part.of_result
    book, ledger, period = holdings.book, holdings.ledger, holdings.period
    cash, alternative = Cash(book), untouched(holdings)
    effects = effects_of(holdings, to_end, alternative)
    has_equity = len(ledger.equity.proved_days(scope, asked)) > 1
    result = (has_equity and brokers_result(ledger, period)) or rebuilt_result(holdings, cash)
    sources = sources_of(holdings, cash, effects, has_equity=has_equity)

    @cache
    def sources_in(days: Period) -> Sources:
        if days == period:
            return sources
        return sources_of(Holdings(book, days), cash, {}, has_equity=True)

    check = partial(checked, cash=cash, sources=sources_in)
    result = check(result)
    movements = movements_in(holdings, part.period, to_end, alternative.shared)
    growth = growth_of(book, scope, asked, result)
    reason: AccountReason = "too_few_equity_dates" if ledger.equity.on else "query_field_missing"
    costs, income = costs_and_income(holdings, sources, result)
    return AccountView(
        account=account_of(ledger, asked, result),
        account_reason=None if has_equity else reason,
        attribution=attribution_of(ledger, result, sources),
        against_not_trading=against_not_trading(
            holdings, sources.rows, effects, changes, movements
        ),
        returns=growth.returns,
        calendar=calendar_view(book, result, check),
        costs=costs,
        income=income,
        lacks_deposits=result.cash_gap is not None,
        closes_lacking={
            under: [lack.day]
            for conid, lack in alternative.lacks.items()
            if lack.reason == "market_data_unavailable"
            and lack.day
            and (under := ledger.contract(conid).underlying_conid)
        },
        gate_equity=gate_equity(ledger, result),
        holdings=list(sources.rows.values()),
        movements=movements,
        equity=growth.equity,
        same_flows=growth.same_flows,
        held_prices=list(_held_prices(holdings)),
    )


class Growth(NamedTuple):
    returns: Returns
    equity: list[EquityPoint]
    same_flows: list[FundPoint]


def growth_of(book: PriceBook, scope: Scope, asked: Period, result: Result) -> Growth:
    ledger, index = book.ledger, index_of(book.ledger, result)
    flows = Unknown("result_unknown") if result.gain is None else ledger.flows.by_day(result.period)
    funds = [same_flows(key, result, flows, book.outside, ledger.rates) for key in INDEX_FUNDS]
    drawdowns = {} if isinstance(index, Unknown) else index.drawdowns
    return Growth(
        returns_of(ledger, result, flows, index, [fund for fund, _ in funds]),
        equity_rows(ledger, ledger.equity.days(scope, asked), drawdowns),
        funds[0][1],
    )


def _held_prices(holdings: Holdings) -> Iterator[HeldPricesRow]:
    """A stock that was traded has its line among the changes' already."""
    for conid, held in holdings.by_conid.items():
        contract, is_traded = held.contract, any(each.fill_count for each in held.postings)
        if contract.asset_class in ELIGIBLE_CLASSES and held.closing_quantity and not is_traded:
            source, closes = holdings.book.of(conid).line(holdings.period)
            prices = tuple(closes), tuple(map(float, closes.values()))
            yield HeldPricesRow(contract.symbol, contract.currency, source, *prices)
