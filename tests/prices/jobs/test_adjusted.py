"""Dividend-adjusted closes are kept beside the plain ones, and reach only `total_return`."""

from tests.support.closes import DAYS, keep, outside, price_file


def spy(store, rows, start=0):
    lines = (f"{day},{row}\n" for day, row in zip(DAYS[start:], rows, strict=False))
    return keep(store, ("Date,Close,Adj Close\n" + "".join(lines)).encode(), "SPY.csv")


def values(series):
    return [[float(close) for close in one.closes.values()] for one in series.get("SPY", ())]


def test_a_file_with_both_gives_both(store):
    spy(store, ["100,98", "101,99", "100,100"])

    assert values(outside(store).benchmarks) == [[100, 101, 100]]
    assert values(outside(store).total_return) == [[98, 99, 100]]


def test_they_are_news_and_outlive_a_longer_file_of_plain_closes(store):
    keep(store, price_file([100, 101]), "SPY.csv")
    assert outside(store).total_return == {}

    assert spy(store, ["100,98", "101,99"]).new
    keep(store, price_file([100, 101, 102]), "SPY.csv")

    assert values(outside(store).total_return) == [[98, 99]]


def test_two_downloads_are_joined_only_over_shared_days(store):
    spy(store, ["100,100"] * 4)
    spy(store, ["100,99"] * 3 + ["99,99"], start=1)
    spy(store, ["98,98"] * 2, start=5)

    assert values(outside(store).total_return) == [[98] * 2, [99] * 5]


def test_an_unreadable_adjusted_column_costs_no_plain_close(store):
    spy(store, ["100,98", "101,#REF!"])

    assert values(outside(store).benchmarks) == [[100, 101]]
    assert outside(store).total_return == {}


def test_yfinances_default_close_includes_the_dividends(store):
    rows = "".join(f"{day} 00:00:00-05:00,{99 + at},0.0,0.0\n" for at, day in enumerate(DAYS[:2]))
    keep(store, f"Date,Close,Dividends,Stock Splits\n{rows}".encode(), "SPY.csv")

    assert values(outside(store).total_return) == values(outside(store).benchmarks) == [[99, 100]]
