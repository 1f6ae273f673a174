"""The figures of the whole account for a period, and the rows behind them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.account import AgainstNotTrading, Attribution, Returns
from canary.edge.model.review import Account, AccountReason
from canary.edge.model.rows import (
    EquityRow,
    HeldPricesRow,
    HoldingRow,
    MovementRow,
    SameFlowsRow,
    Scored,
)
from canary.edge.model.terms import ELIGIBLE_CLASSES, Scope
from canary.edge.review.account.attribution import attribution_of, sources_of
from canary.edge.review.account.cash import Cash
from canary.edge.review.account.movements import movements_in
from canary.edge.review.account.not_trading import against_not_trading, cautions, effects_of
from canary.edge.review.account.result import (
    account_of,
    brokers_result,
    equity_rows,
    gate_equity,
    rebuilt_result,
)
from canary.edge.review.account.returns import returns_of
from canary.edge.review.account.same_flows import same_flows
from canary.edge.review.period import Period
from canary.edge.review.unknown import Unknown
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd
from canary.prices.model.closes import INDEX_FUNDS


class AccountView(NamedTuple):
    account: Account | None
    reason: AccountReason | None
    attribution: Attribution
    against_not_trading: AgainstNotTrading
    returns: Returns
    gate_equity: Decimal | None
    holdings: list[HoldingRow]
    movements: list[MovementRow]
    equity: list[EquityRow]
    same_flows: list[SameFlowsRow]
    held_prices: list[HeldPricesRow]


def account_view(
    holdings: Holdings, scope: Scope, asked: Period, to_end: ToEnd, changes: Sequence[Scored]
) -> AccountView:
    book, ledger, period = holdings.book, holdings.ledger, holdings.period
    cash, effects = Cash(book), effects_of(holdings, to_end)
    has_equity = len(ledger.equity.proved_days(scope, asked)) > 1
    result = (has_equity and brokers_result(ledger, period)) or rebuilt_result(holdings, cash)
    sources = sources_of(holdings, cash, effects, has_equity=has_equity)
    if not sources.unvalued():
        result = result.unless_contradicted_by(sources.explained)
    rows, movements = list(sources.rows.values()), movements_in(holdings, asked, to_end)
    flows = Unknown("result_unknown") if result.gain is None else ledger.flows.by_day(period)
    funds = [same_flows(key, result, flows, book.outside, ledger.rates) for key in INDEX_FUNDS]
    reason: AccountReason = "too_few_equity_dates" if ledger.equity.on else "query_field_missing"
    return AccountView(
        account=account_of(ledger, asked, result),
        reason=None if has_equity else reason,
        attribution=attribution_of(ledger, result, sources, cautions(holdings, result)),
        against_not_trading=against_not_trading(holdings, rows, changes, movements),
        returns=returns_of(ledger, result, flows, [fund for fund, _ in funds]),
        gate_equity=gate_equity(ledger, result),
        holdings=rows,
        movements=movements,
        equity=equity_rows(ledger, ledger.equity.days(scope, asked)),
        same_flows=funds[0][1],
        held_prices=list(_held_prices(holdings)),
    )


def _held_prices(holdings: Holdings) -> Iterator[HeldPricesRow]:
    """A stock that was traded has its line among the changes' already."""
    for conid, held in holdings.by_conid.items():
        contract, is_traded = held.contract, any(each.fill_count for each in held.postings)
        if contract.asset_class in ELIGIBLE_CLASSES and held.closing_quantity and not is_traded:
            source, closes = holdings.book.of(conid).line(holdings.period)
            prices = tuple(closes), tuple(map(float, closes.values()))
            yield HeldPricesRow(contract.symbol, contract.currency, source, *prices)
