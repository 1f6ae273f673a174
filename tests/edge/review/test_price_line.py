from datetime import date
from decimal import Decimal
from itertools import permutations

from canary.edge.review.period import Period
from canary.edge.review.valuation.series import BrokerCloses, Series
from canary.prices.model.closes import CloseSeries


def march(day):
    return date(2025, 3, day)


def test_a_line_is_the_same_whatever_was_asked_before():
    closes = {march(day): Decimal(day) for day in (3, 4, 5, 6, 7, 10)}
    outside = CloseSeries(source="file", split_adjusted=False, closes=closes)
    asked = {
        (5, 6, 1): [4, 5, 6],
        (5, 6, 2): [8, 10, 12],
        (4, 6, 1): [3, 4, 5, 6],
        (5, 10, 1): [4, 5, 6, 7, 10],
    }
    for order in permutations(asked):
        brokers = BrokerCloses({}, [], set(), [], lambda *_: False)
        series = Series(outside, brokers, None)
        for first, last, factor in order:
            period = Period(march(first), march(last))
            _, found = series.line(period, Decimal(factor)).between(period.opening, period.last)
            assert list(found) == asked[first, last, factor]
