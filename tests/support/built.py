"""The pure review of one statement, as rows and records instead of the command's JSON."""

from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from canary.edge.review.build import build_review
from canary.edge.review.ledger.post import post
from canary.edge.review.period import Part
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.statements.files import read_file
from canary.prices.model.closes import CloseSeries, OutsideCloses
from tests.support.agreement import assert_views_agree
from tests.support.flex import ACME, statement

CASES = Path(__file__).parents[1] / "cases"
MARCH = [date(2025, 2, 24) + timedelta(days=n) for n in range(66)]
WEEKDAYS = [day for day in MARCH if day.weekday() < 5]


def built(*rows, closes=None, of=ACME, adjusted=False, xml=None):
    """The pure review of one statement. Without `closes`, every weekday closes at 50."""
    [evidence] = read_file("x", lambda: [xml or statement(*rows)]).accounts.values()
    closes = {day: Decimal(str(c)) for day, c in (closes or dict.fromkeys(WEEKDAYS, 50)).items()}
    series = CloseSeries(source="file", split_adjusted=adjusted, closes=closes)
    return reviewed(post(evidence, None), OutsideCloses(by_conid={of["conid"]: [series]}))


def reviewed(ledger, outside, scope="365d", period=None):
    book = PriceBook(ledger, outside)
    result = build_review(book, Part(scope, period or ledger.year))
    assert_views_agree(book, result)
    return result


def why(result):
    """The reasons of the only change."""
    return [score.reason for score in result.tables.scores]


def year(result):
    return result.review.figures
