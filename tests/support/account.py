"""The views of the whole account from the pure core, with no store."""

from datetime import date
from decimal import Decimal

from canary.edge.review.evidence.merge import fold
from canary.edge.review.ledger.post import post
from canary.edge.review.period import Period
from canary.edge.statements.files import read_file
from canary.prices.model.closes import CloseSeries, OutsideCloses
from tests.support.built import reviewed
from tests.support.flex import Row, iso, statement

LINES = "positions dividends withholding interest fees other cash_currency accruals"


def evidence_of(*items, **options):
    """Takes statements, and loose rows for one more."""
    files = [item for item in items if isinstance(item, bytes)]
    if rows := [item for item in items if isinstance(item, Row)]:
        files.append(statement(*rows, **options))
    readings = (read_file("x", lambda xml=xml: [xml]) for xml in files)
    return fold([evidence for reading in readings for evidence in reading.accounts.values()])


def built(evidence, closes=None, total_return=None, *, since=None, as_of=None, window="365d"):
    """`closes` has, by symbol, prices by day."""
    ledger, closes = post(evidence, None), closes or {}
    outside = outside_closes(ledger, closes, total_return)
    last = as_of or ledger.held.last
    if since:
        return reviewed(ledger, outside, "period", Period(since, last))
    return reviewed(ledger, outside, window, Period.window(window, last))


def outside_closes(ledger, closes, total_return=None):
    contracts = [each.contract for each in ledger.histories.values()]
    conids = {s: [c.conid for c in contracts if s in (c.symbol, *c.former_symbols)] for s in closes}
    return OutsideCloses(
        by_conid={conid: _series(closes[s]) for s, named in conids.items() for conid in named},
        benchmarks={symbol: _series(prices) for symbol, prices in closes.items()},
        total_return={symbol: _series(prices) for symbol, prices in (total_return or {}).items()},
    )


def year(*items, closes=None, total_return=None, **options):
    return built(evidence_of(*items, **options), closes, total_return).review.figures


def lines_of(attribution):
    """Those that are known and not zero."""
    amounts = {line: getattr(attribution, f"{line}_base") for line in LINES.split()}
    return {line: amount for line, amount in amounts.items() if amount}


def by_symbol(view):
    return {row.symbol: row for row in view.by_symbol}


class cents:  # noqa: N801 - it reads as a function, like `pytest.approx`
    """Equal to any number within half a cent."""

    def __init__(self, amount):
        self.amount = float(amount)

    def __eq__(self, other):
        return other is not None and abs(float(other) - self.amount) <= 0.005

    def __repr__(self):
        return f"about {self.amount:.2f}"


def _series(prices):
    days = (day if isinstance(day, date) else date.fromisoformat(iso(day)) for day in prices)
    closes = dict(zip(days, (Decimal(str(price)) for price in prices.values()), strict=True))
    return [CloseSeries(source="file", split_adjusted=False, closes=closes)]
