"""The news and filings in a table."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from canary.common.errors import BadInput
from canary.common.files.numbers import bare
from canary.common.files.table import Column, Table
from canary.hedging.data import columns
from canary.hedging.data.shelf import Shelve, whole
from canary.hedging.model.market.batch import NumberedNews
from canary.hedging.model.market.records import Filing, NewsItem

MAX_KEY_CHARS = 200

Keys = Sequence[tuple[int, str, date]]
"""Each row's number with its symbol and day. A row with several symbols has several."""


def news_in(table: Table, keys: Keys) -> Iterator[tuple[int, str, NewsItem]]:
    column, texts = table.find(*columns.ID), _stories(table)
    ids = [
        re.sub(r"^(\d+)\.0$", r"\1", _key_text(column, row)) if column else ""
        for row in range(len(table))
    ]
    item = NewsItem if {"0", "1"}.isdisjoint(ids) else NumberedNews
    counts: Counter[tuple[str, date]] = Counter()
    for row, symbol, day in keys:
        if ids[row]:
            yield row, symbol, item(day, ids[row], texts[row] or None)
        else:
            yield row, symbol, NumberedNews.of(symbol, day, counts[symbol, day], texts[row] or None)
            counts[symbol, day] += 1


def filings_in(table: Table, keys: Keys) -> Iterator[tuple[int, str, Filing]]:
    types = table.require(*columns.TYPE)
    mda, risk = _cells(table, *columns.MDA), _cells(table, *columns.RISK)
    for row, symbol, day in keys:
        kind = re.sub(r"^10\W?([KQ])", r"10-\1", _key_text(types, row).upper())
        if not kind:
            raise BadInput(f"{table.where(row)}: give the document type, such as 10-K.")
        yield row, symbol, Filing(day, kind, mda[row] or None, risk[row] or None)


def documents_in_cells(
    table: Table, keys: Keys, shelve: Shelve
) -> Iterator[tuple[int, str, NewsItem | Filing]]:
    """The per-symbol layout keeps a day's news and filings beside its price."""
    news = _cells(table, "news")
    forms = {kind: _cells(table, heading) for kind, heading in columns.FORMS.items()}
    for row, symbol, day in keys:
        for at, text in enumerate(_pieces(news[row])):
            yield row, symbol, NumberedNews.of(symbol, day, at, text)
        for kind, cells in forms.items():
            if text := "\n\n".join(filter(None, _pieces(whole(cells[row])))):
                yield row, symbol, Filing(day, kind, shelve(text), None)


def _stories(table: Table) -> Sequence[str]:
    """The benchmark's `highlights` as it is. Else the headline, the summary and then the text."""
    if highlights := table.find("highlights"):
        return highlights.cells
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
    return column.cells if column else [""] * len(table)


def _key_text(column: Column, row: int) -> str:
    text = bare(column.cells[row])
    if len(text) > MAX_KEY_CHARS:
        raise column.refuse(column.cells[row], f"is over {MAX_KEY_CHARS} characters long.")
    return text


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
    # JSON can spell half of a surrogate pair, which no stored text can hold.
    return None if piece is None else str(piece).encode(errors="replace").decode()
