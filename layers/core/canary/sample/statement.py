"""A ledger as an Activity Flex statement."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise

from canary.sample import rows, totals
from canary.sample.contracts import BASE_CURRENCY
from canary.sample.ledger import Ledger
from canary.sample.quotes import Quotes
from canary.sample.rows import Heading

LABEL = "Generated sample: no real account, trade or price"


def sections(heading: Heading, period: Ledger, quotes: Quotes) -> dict[str, Iterable[str]]:
    """The rows of each, in the statement's order."""
    account, closing = heading.account, period.days[-1]
    marked, cash = totals.mark_to_market(period, quotes), totals.cash_report(period)
    listed = [each.contract for each in period.fills + closing.positions]
    return {
        "Trades": (rows.trade(account, fill) for fill in period.fills),
        "OptionEAE": (rows.option_event(account, f) for f in period.fills if f.kind == "BookTrade"),
        "CorporateActions": (rows.split(account, split) for split in period.splits),
        "CashTransactions": (rows.cash_transaction(account, each) for each in period.payments),
        "Transfers": (rows.transfer(account, transfer) for transfer in period.transfers),
        "StockGrantActivities": (),
        "TransactionTaxes": (),
        "EquitySummaryInBase": (rows.equity(account, end) for end in period.days),
        "": [rows.change_in_nav(heading, totals.change_in_nav(period, marked))],
        "OpenPositions": (rows.open_position(account, closing.day, p) for p in closing.positions),
        "MTMPerformanceSummaryInBase": (
            rows.marked_to_market(account, closing.day, *row) for row in marked.items()
        ),
        "CashReport": (rows.cash_report(heading, *row) for row in cash.items()),
        # A close is reported only for what was held the evening before.
        "PriorPeriodPositions": (
            rows.prior_close(account, end.day, contract, quotes)
            for before, end in pairwise(period.days)
            for contract, *_ in before.positions
            if end.day in quotes.closes[contract.underlying or contract]
        ),
        "SecuritiesInfo": (rows.security(each) for each in dict.fromkeys(listed) if each.kind),
        "ConversionRates": (
            rows.conversion_rate(end.day, currency, quotes.rate(currency, end.day))
            for end in period.days[1:]
            for currency in quotes.currencies
        ),
    }


def statement_lines(heading: Heading, contents: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """Rows under no name stand outside any section."""
    yield f'<FlexQueryResponse queryName="{LABEL}" type="AF">'
    yield '<FlexStatements count="1">'
    yield (
        f'<FlexStatement accountId="{heading.account}" {heading.period} period="" '
        f'whenGenerated="{rows.time_text(heading.generated)}">'
    )
    yield f'<AccountInformation accountId="{heading.account}" currency="{BASE_CURRENCY}" />'
    for name, lines in contents.items():
        yield from chain([f"<{name}>"], lines, [f"</{name}>"]) if name else lines
    yield from ("</FlexStatement>", "</FlexStatements>", "</FlexQueryResponse>")
