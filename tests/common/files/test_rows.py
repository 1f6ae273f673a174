"""Which lines of a CSV file are rows: none is lost to a stray quote, or taken for a footer."""

from pathlib import Path

import pytest

from canary.common.errors import BadInput
from canary.common.files.numbers import DecimalMark, read_numbers
from tests.support.files import dated_table as table

CASES = Path(__file__).parents[2] / "cases"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ((CASES / "news-stray-quote.csv").read_text(), 2),
        ('date,text\n2025-03-03,one\n2025-03-04,"two\n2025-03-05,a 27"\n', 3),
        ('date;text\n3.3.25;"one\n14.3.25;"two; too"\n', 2),
        ('text,date\n"one,45729\na 27" screen,45730\n', 2),
        ('"date","text"\n"2025-03-03","one\n"2025-03-04","two"\n', 2),
        ('date,text\n2025-03-03,"a, b"\n2025-03-04,"one\n\n2025-03-05,two"\n', 3),
    ],
)
def test_a_quote_that_swallows_rows_is_refused_by_its_line(text, line):
    with pytest.raises(BadInput, match=f"line {line}: a quote"):
        table(text)


def test_text_of_several_lines_stays_one_cell():
    story = "Sales rose.\nIn March, 2025 was good, said one.\n1,234,567\n2025-03-01 was a Saturday"

    read = table(f'date,text\n2025-03-03,"{story}"\n2025-03-04,"Buy" says one\n')

    assert list(read.require("text")) == [story, "Buy says one"]


@pytest.mark.parametrize("ticker", ["SUM", "END", "NOTE", "TOTAL", "BRK B US"])
@pytest.mark.parametrize("day", ["45729", "45729.5", "1741824000", "14. März 2025", "2025年3月4日"])
def test_a_ticker_that_reads_like_a_footer_is_kept(ticker, day):
    read = table(f"symbol,date,close\nAAPL,{day},10\n{ticker},{day},20\nTotal,,45000\n")

    assert list(read.require("symbol")) == ["AAPL", ticker]


@pytest.mark.parametrize("cell", ["ERR404", "404 ERR", "NAN0", "REF 1", "ERR$5"])
def test_letters_that_are_no_currency_make_no_number(cell):
    closes = table(f"date,close\n2025-03-13,USD 10\n2025-03-14,{cell}\n").require("close")

    with pytest.raises(BadInput, match=r"line 3: .* is not a number"):
        read_numbers(closes, closes, DecimalMark.POINT)
