"""The news and filings in a table."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from canary.common.errors import BadInput
from canary.common.files.intake import FileOptions
from canary.common.files.numbers import bare
from canary.common.files.parquet import text_of
from canary.common.files.table import Column, Table
from canary.hedging.data import columns
from canary.hedging.data.stamps import stamps_of
from canary.hedging.data.symbols import symbols_of
from canary.hedging.model.market.batch import MarketBatch, NumberedNews, Shelf
from canary.hedging.model.market.records import Days, Filing, Kind, NewsItem

MAX_KEY_CHARS = 200

_Keys = Sequence[tuple[int, str, date]]
"""Each row's number with its symbol and day. A row with several symbols has several."""
_Items = Iterator[tuple[int, str, NewsItem | Filing]]


def add_documents(batch: MarketBatch, table: Table, options: FileOptions) -> None:
    headings = set(table.keys)
    same_day = columns.is_benchmarks(headings)
    symbols = symbols_of(table, options.symbol)
    stamps = stamps_of(table, options.date_order, same_day=same_day)
    keys = [(row, name, stamps[row].day) for row, names in enumerate(symbols) for name in names]
    if columns.has(headings, (*columns.MDA, *columns.RISK)):
        items = _filings(table, keys)
    elif "prices" in headings:
        items = _beside_prices(table, keys, batch.shelf)
    else:
        items = _news(table, keys)
    news: dict[str, list[NewsItem]] = defaultdict(list)
    for row, symbol, item in items:
        kind: Kind = "filings" if isinstance(item, Filing) else "news"
        if isinstance(item, Filing):
            batch.filings[symbol][item[:2]] = item
        else:
            news[symbol].append(item)
        if same_day and not stamps[row].checked:
            first, last = batch.same_day.get((symbol, kind), (item.date, item.date))
            batch.same_day[symbol, kind] = Days(min(first, item.date), max(last, item.date))
    for symbol, stories in news.items():
        batch.warnings += batch.news[symbol].add(symbol, stories)
    if count := symbols.count([]):
        why = f"is not about {options.symbol}" if options.symbol else "names no symbol"
        where = table.where(symbols.index([]))
        batch.warnings.append(f"{where} is left out, as it {why} ({count:,} in all).")
    if not same_day and (count := sum(not stamp.checked for stamp in stamps)):
        batch.warnings.append(
            f"{table.name}: rows without a time and a zone ({count:,}) may have come out after "
            "the close, and are visible from the next day."
        )


def _news(table: Table, keys: _Keys) -> _Items:
    column, texts = table.find(*columns.ID), _stories(table)
    ids = [re.sub(r"^(\d+)\.0$", r"\1", key) for key in _key_texts(column)] if column else []
    item = NewsItem if {"0", "1"}.isdisjoint(ids) else NumberedNews
    counts: Counter[tuple[str, date]] = Counter()
    for row, symbol, day in keys:
        if ids and ids[row]:
            yield row, symbol, item(day, ids[row], texts[row] or None)
        else:
            yield row, symbol, NumberedNews.of(symbol, day, counts[symbol, day], texts[row] or None)
            counts[symbol, day] += 1


def _filings(table: Table, keys: _Keys) -> _Items:
    types = _key_texts(table.require(*columns.TYPE))
    mda, risk = _cells(table, *columns.MDA), _cells(table, *columns.RISK)
    for row, symbol, day in keys:
        if not (kind := re.sub(r"^10\W?([KQ])", r"10-\1", types[row].upper())):
            raise BadInput(f"{table.where(row)}: give the document type, such as 10-K.")
        yield row, symbol, Filing(day, kind, mda[row] or None, risk[row] or None)


def _beside_prices(table: Table, keys: _Keys, shelf: Shelf) -> _Items:
    """The per-symbol layout keeps a day's news and filings beside its price."""
    news = _cells(table, "news")
    forms = {kind: _cells(table, heading) for kind, heading in columns.FORMS.items()}
    for row, symbol, day in keys:
        for at, text in enumerate(_pieces(news[row])):
            yield row, symbol, NumberedNews.of(symbol, day, at, text)
        for kind, cells in forms.items():
            if text := "\n\n".join(filter(None, _pieces(shelf.get(cells[row])))):
                yield row, symbol, Filing(day, kind, shelf.put(text), None)


def _stories(table: Table) -> Sequence[str]:
    """The benchmark's `highlights` as it is. Else the headline, the summary and then the text."""
    if highlights := table.find("highlights"):
        return list(highlights)
    parts = (
        _cells(table, *columns.HEADLINE),
        _cells(table, "summary", "description"),
        _cells(table, *(name for name in columns.TEXT if name != "summary")),
    )
    return [_story(*texts) for texts in zip(*parts, strict=True)]


def _story(*parts: str) -> str:
    """A part with which the next begins is said once."""
    story = ""
    for part in filter(str.strip, reversed(parts)):
        if not story.lstrip().startswith(part.strip()):
            story = f"{part}\n\n{story}" if story else part
    return story


def _cells(table: Table, *headings: str) -> Sequence[str]:
    column = columns.first_filled(table, *headings)
    return list(column) if column else [""] * len(table)


def _key_texts(column: Column) -> list[str]:
    if len(longest := max(column, key=len, default="")) > MAX_KEY_CHARS:
        raise column.refuse(longest, f"is over {MAX_KEY_CHARS} characters long.")
    return list(map(bare, column))


def _pieces(cell: str) -> list[str | None]:
    """A cell is one text, one object or a list of either. Lists and objects arrive as JSON."""
    if not cell:
        return []
    try:
        value = json.loads(cell) if cell[0] in "[{" else cell
    except (ValueError, RecursionError):
        value = cell
    return [_text_of(piece) for piece in (value if isinstance(value, list) else [value])]


def _text_of(piece: Any) -> str | None:
    if isinstance(piece, dict):
        piece = piece.get("highlights") or piece.get("summary") or piece.get("text")
    if isinstance(piece, list):
        piece = "\n".join(str(line) for line in piece if line is not None)
    return None if piece is None else text_of(piece)
