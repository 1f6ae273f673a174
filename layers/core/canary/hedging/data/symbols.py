"""The symbols of each row of news or filings: a story can be about several, or none."""

import re
import unicodedata

from canary.common.errors import BadInput
from canary.common.files.cells import heading_key
from canary.common.files.table import Column, Table
from canary.hedging.data.columns import SYMBOL, SYMBOL_LISTS, first_filled
from canary.hedging.model.market.records import ticker
from canary.prices.files.names import symbol_in_name

MAX_SYMBOLS = 2000


def symbols_of(table: Table, chosen: str | None) -> list[list[str]]:
    """From a column, where `chosen` picks one. Else `chosen`, or the one in the file's name."""
    column = first_filled(table, *SYMBOL, *SYMBOL_LISTS)
    if column is None:
        if not (symbol := market_symbol(chosen or symbol_in_name(table.name) or "")):
            raise BadInput(f"{table.name} has no symbol column. Add one, or give --symbol.")
        return [[symbol]] * len(table)
    lists = {cell: _listed_in(column, cell) for cell in dict.fromkeys(column)}
    if chosen:
        only = market_symbol(chosen)
        lists = {cell: [each for each in own if each == only] for cell, own in lists.items()}
    if len({symbol for each in lists.values() for symbol in each}) > MAX_SYMBOLS:
        raise BadInput(
            f"{table.name} has more than {MAX_SYMBOLS:,} symbols. Load one at a time with --symbol."
        )
    return [lists[cell] for cell in column]


def _listed_in(column: Column, cell: str) -> list[str]:
    """A list as JSON, Python or SQL prints it, or tickers with separators between them."""
    text = cell.strip()
    if re.match(r"\[\s*\{", text):
        # Beside a ticker, `name` is the company's.
        key = "(?:ticker|symbol)" if re.search(r"""(ticker|symbol)["']:""", text) else "name"
        text = ",".join(re.findall(rf"""["']{key}["']: *["']([^"']*)""", text))
    is_list = heading_key(column.heading) in map(heading_key, SYMBOL_LISTS)
    # In a list a space parts two tickers, unless a share class follows it, as in BRK B.
    parts = re.split(r"""[][{}(),;|'"]""" + (r"|\s+(?!\w\b)" if is_list else ""), text)
    words = [word for part in parts if (word := part.strip().lstrip("$=")) and word != "nan"]
    symbols = [symbol for symbol in map(market_symbol, words) if symbol]
    if words and not symbols:
        raise column.refuse(cell, "is not a ticker.")
    return list(dict.fromkeys(symbols))


def market_symbol(text: str) -> str | None:
    """Some sites write `aapl.us`, and a stray full stop must not make a second symbol."""
    return ticker(
        unicodedata.normalize("NFKC", text).strip().upper().rstrip(".").removesuffix(".US")
    )
