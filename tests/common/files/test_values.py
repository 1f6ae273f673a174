from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from canary.common.errors import BadInput
from canary.common.files import dates, numbers
from canary.common.files.dates import DateOrder, date_order
from canary.common.files.numbers import DecimalMark
from canary.common.files.table import Table


def column(*cells, beside=None, separator=";"):
    return Table(
        name="f.csv",
        headings=["x", "other"],
        columns=[pa.array(cells), pa.array([beside or ""] * len(cells))],
        lines=range(2, len(cells) + 2),
        separator=separator,
    ).require("x")


def read_numbers(column, decimal=None):
    return numbers.read_numbers(column, column, numbers.decimal_mark(column, decimal))


def read_times(column, **options):
    return list(map(dates.read_times(column, **options).get, column))


def read_days(column, **options):
    return [moment and moment.date() for moment in read_times(column, **options)]


@pytest.mark.parametrize(
    "cell",
    [
        *("1234.5", "1,234.50", "1.234,5", "1234,50", "1'234.5", "1’234.5", "1\u202f234,5"),
        *("$1,234.50", "US$ 1234.5", "1.234,50 €", "CHF 1'234.50", "1234.5 USD", " +1234.5 "),
        *("1.2345E+03", "1,2345e3", "1.2345K", '="1234.5"', "'1234.5"),
    ],
)
def test_spellings_of_one_number(cell):
    assert read_numbers(column(cell)) == [Decimal("1234.5")]


@pytest.mark.parametrize("cell", ["-1.5", "−1.5", "(1.50)", "($1.50)", "$-1.5", "-$1.5", "1,5-"])
def test_spellings_of_a_negative_number(cell):
    assert read_numbers(column(cell)) == [Decimal("-1.5")]


def test_a_placeholder_is_missing_and_never_zero():
    assert read_numbers(column("", "N/A", "null", "-", "NaN", "0")) == [None] * 5 + [0]


def test_a_doubtful_mark_is_settled_by_the_column_then_the_file_then_the_separator():
    assert read_numbers(column("1.234", "9,5"))[0] == 1234
    assert read_numbers(column("1,234", beside="0.25%")) == [1234]
    assert read_numbers(column("1,234", beside="0,25")) == [Decimal("1.234")]
    assert read_numbers(column("1.234", separator=",")) == [Decimal("1.234")]


def test_a_mark_that_nothing_settles_needs_the_flag():
    doubtful = column("1.234", beside="02.01.2025")

    with pytest.raises(BadInput, match=r"line 2: '1.234'.*'1.234' or '1234'.*--decimal comma"):
        read_numbers(doubtful)
    assert read_numbers(doubtful, decimal=DecimalMark.COMMA) == [1234]


@pytest.mark.parametrize("cell", ["1,5", "abc", "1.2.3", "5%", "inf", "1e99", "(1.5", "12 34"])
def test_a_cell_that_is_not_the_columns_kind_of_number_is_refused_by_line(cell):
    with pytest.raises(BadInput, match=r"f\.csv, line 3"):
        read_numbers(column("2.5", cell))


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-03-14", "2025/3/14", "20250314", "3/14/2025", "14.03.2025", "14/03/25", "3/14/25"),
        *("14-Mar-25", "14MAR2025", "Mar 14, 2025", "Friday, March 14th, 2025", "14. März 2025"),
        *("2025-03-14 00:00:00+09:00", "2025-03-14T23:30:00.000-0500", "2025-03-14T04:00:00Z"),
        *("3/14/2025 4:00 PM", "20250314;160000", "20250314  16:00:00", "2025年3月14日"),
        *("45730", "45730.6667", "1741959000", "1741959000000"),
    ],
)
def test_spellings_of_one_day(cell):
    assert read_days(column(cell, "")) == [date(2025, 3, 14), None]


def test_a_time_keeps_its_zone_only_when_one_is_printed():
    assert read_times(column("2025-03-14 4:05:06 pm EDT", "2025-03-14 12:30 AM")) == [
        datetime(2025, 3, 14, 20, 5, 6, tzinfo=UTC),
        datetime(2025, 3, 14, 0, 30),
    ]


def test_one_telling_row_settles_the_order_for_all():
    assert read_days(column("01/02/2025", "13/02/2025"))[0] == date(2025, 2, 1)


def test_trading_days_are_settled_by_weekdays():
    # 1 February 2025 was a Saturday.
    assert read_days(column("01/02/2025"), trading_days=True) == [date(2025, 1, 2)]


def test_trading_days_are_settled_by_running_in_order():
    # All weekdays either way, but 1 March, 1 April, 2 January is out of order.
    days = read_days(column("03/01/2024", "04/01/2024", "01/02/2024"), trading_days=True)

    assert days == [date(2024, 1, 3), date(2024, 1, 4), date(2024, 2, 1)]


def test_an_order_that_nothing_settles_needs_the_flag():
    doubtful = column("01/02/2024", "01/03/2024")

    with pytest.raises(BadInput, match=r"line 2.*2024-01-02 or 2024-02-01.*--date-format dmy"):
        read_days(doubtful, trading_days=True)
    assert read_days(doubtful, order=date_order("dd/MM/yyyy"))[0] == date(2024, 2, 1)


@pytest.mark.parametrize("cell", ["2025-02-30", "soon", "14/03/2025", "12", "2025-03-14 25:00"])
@pytest.mark.parametrize("order", [None, DateOrder.MDY])
def test_a_cell_that_is_not_the_columns_kind_of_date_is_refused_by_line(cell, order):
    with pytest.raises(BadInput, match=r"f\.csv, line 3"):
        read_days(column("03/14/2025", cell), order=order)
