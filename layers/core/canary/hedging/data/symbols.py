"""The symbol, or for news the symbols, of each row of a table."""

import re
import unicodedata

from canary.common.errors import BadInput
from canary.common.files.numbers import bare
from canary.common.files.table import Column, Table, heading_key
from canary.hedging.data.columns import SYMBOL, SYMBOL_LISTS, first_filled
from canary.hedging.model.market.records import ticker
from canary.prices.files.names import symbol_in_name

MAX_SYMBOLS = 2000

_DATASET_NAME = re.compile(r"([^/\\]+)-\d{5}-of-\d{5}\.")


def symbols_of(table: Table, given: str | None) -> list[str]:
    """From a column, else from the flag, else from a name such as AAPL-00000-of-00001.parquet."""
    column = table.find(*SYMBOL)
    if column is None:
        named = _DATASET_NAME.search(table.name)
        symbol = _symbol(given or (named[1] if named else symbol_in_name(table.name) or ""))
        if symbol is None:
            raise BadInput(f"{table.name} has no symbol column. Add one, or give --symbol.")
        return [symbol] * len(table)
    symbols = {}
    for cell in dict.fromkeys(column.cells):
        symbol = _symbol(bare(cell))
        if symbol is None:
            raise column.refuse(cell, "is not a ticker. Every row needs one.")
        if given and symbol != _symbol(given):
            raise column.refuse(cell, f"is not {given}. Leave out --symbol to load every symbol.")
        symbols[cell] = symbol
    if len(symbols) > MAX_SYMBOLS:
        raise BadInput(f"{table.name} has more than {MAX_SYMBOLS:,} symbols.")
    return [symbols[cell] for cell in column.cells]


def symbol_lists_of(table: Table, given: str | None) -> list[list[str]]:
    """A story can be about several symbols, or none. With `given`, only that one counts."""
    column = first_filled(table, *SYMBOL, *SYMBOL_LISTS)
    if column is None:
        return [[symbol] for symbol in symbols_of(table, given)]
    lists = {cell: _listed_in(column, cell) for cell in dict.fromkeys(column.cells)}
    if given:
        lists = {cell: [s for s in each if s == _symbol(given)] for cell, each in lists.items()}
    if len({symbol for each in lists.values() for symbol in each}) > MAX_SYMBOLS:
        raise BadInput(
            f"{table.name} has more than {MAX_SYMBOLS:,} symbols. Load one at a time with --symbol."
        )
    return [lists[cell] for cell in column.cells]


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
    symbols = [symbol for symbol in map(_symbol, words) if symbol]
    if words and not symbols:
        raise column.refuse(cell, "is not a ticker.")
    return list(dict.fromkeys(symbols))


def _symbol(text: str) -> str | None:
    """Some sites write `aapl.us`, and a stray full stop must not make a second symbol."""
    return ticker(
        unicodedata.normalize("NFKC", text).strip().upper().rstrip(".").removesuffix(".US")
    )
