"""From files and folders to a batch of market data."""

import io
import os
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast

from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.files.cells import listed
from canary.common.files.table import Table, read_table
from canary.common.files.text import read_bytes, refuse_workbook
from canary.common.files.unpack import documents
from canary.hedging.data.columns import NEEDS, holds_documents, is_market_header, keys_read_as
from canary.hedging.data.duckdb import duckdb_tables, is_duckdb
from canary.hedging.data.shelf import Shelve
from canary.hedging.data.streams import Keeper, streamed_table
from canary.hedging.data.tables import OtherTable, Spelling, read_market_table
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.memory import MemoryMarket
from canary.hedging.model.market.records import (
    DEFAULT_POOL,
    pool_in_force,
)
from canary.hedging.model.market.splits import join
from canary.hedging.model.market.view import MarketView
from canary.prices.files.layouts import is_wide_header

AS_WRITTEN = Spelling()

_SUFFIXES = (".duckdb", ".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz", ".zip")
_ZIP = b"PK\x03\x04"
_WAY_OUT = "For news or filings under other headings, give --columns."


def read_stream(
    name: str,
    stream: BinaryIO,
    spelling: Spelling = AS_WRITTEN,
    shelve: Shelve = str,
    batch: MarketBatch | None = None,
) -> MarketBatch:
    """A parquet, CSV or JSON file, or a .gz or .zip of them. Long sections go to `shelve`."""
    if not stream.seekable():
        stream = io.BytesIO(read_bytes(name, stream))
    opening = stream.read(4096)
    refuse_workbook(name, opening)
    batch = batch or MarketBatch()
    for document in documents(name, stream):
        with _among_others(batch, opening.startswith(_ZIP)), SpooledTemporaryFile(2**23) as file:
            for chunk in document.chunks():
                file.write(chunk)
            table = _table(document.name, file, spelling, shelve)
            read_market_table(table, spelling, shelve, batch)
    return batch


def read_paths(
    paths: Iterable[Path], spelling: Spelling = AS_WRITTEN, shelve: Shelve = str
) -> MarketBatch:
    """Files of any supported kind, and folders of them. A later file replaces equal keys."""
    batch = MarketBatch()
    for path in paths:
        for file in _files_at(path):
            with _among_others(batch, file != path), file.open("rb") as stream:
                if is_duckdb(stream.peek(12)):
                    for table in duckdb_tables(file, shelve):
                        read_market_table(table, spelling, shelve, batch)
                else:
                    read_stream(str(file), stream, spelling, shelve, batch)
    return batch


def view_of(batch: MarketBatch) -> MarketView:
    """Files served as they are, with no store."""
    data = MemoryMarket(
        {
            symbol: join(symbol, each, batch.warnings).series
            for symbol, each in batch.prices.items()
        },
        {symbol: items.values() for symbol, items in batch.news.items()},
        {symbol: filings.values() for symbol, filings in batch.filings.items()},
        batch.same_day,
    )
    return MarketView(
        data, pool_in_force(DEFAULT_POOL, environment.pool_name, environment.pool_symbols)
    )


def _table(name: str, file: IO[bytes], spelling: Spelling, shelve: Shelve) -> Table:
    file.seek(0)
    if is_duckdb(file.read(12)):
        raise BadInput(f"{name} is a DuckDB file. Give it, unpacked, to `canary hedging load`.")
    table = streamed_table(file, Keeper(name, spelling.columns, shelve), spelling.encoding)
    if table is None:
        file.seek(0)
        return _whole_table(name, read_bytes(name, cast(BinaryIO, file)), spelling)
    if not table.headings:
        raise OtherTable(f"{name} holds no items.")
    if not holds_documents(keys_read_as(table.keys, spelling.columns)):
        needs = _needs(spelling, "a date, and a headline or a text")
        raise OtherTable(f"{name} needs {needs}. {listed(table.headings)} {_WAY_OUT}")
    return table


def _whole_table(name: str, data: bytes, spelling: Spelling) -> Table:
    verdicts: list[bool] = []

    def is_header(keys: Set[str]) -> bool:
        keys = keys_read_as(keys, spelling.columns)
        verdicts.append(is_market_header(keys) or is_wide_header(keys))
        return is_market_header(keys)

    try:
        return read_table(
            name,
            data,
            is_header=is_header,
            or_else=None if spelling.columns else is_wide_header,
            needs=_needs(spelling, NEEDS),
            encoding=spelling.encoding,
        )
    except BadInput as error:
        is_text = not data.startswith(b"PAR1")
        if not any(verdicts) and (verdicts or is_text):
            raise OtherTable(f"{error.message} {_WAY_OUT}" if verdicts else error.message) from None
        raise


def _needs(spelling: Spelling, usually: str) -> str:
    named = ", ".join(spelling.columns.values())
    return f"a date and a text, and all that --columns names ({named})" if named else usually


@contextmanager
def _among_others(batch: MarketBatch, in_collection: bool) -> Iterator[None]:
    """A folder or an archive may hold other things. A file that is named must be market data."""
    try:
        yield
    except OtherTable as error:
        if not in_collection:
            raise
        batch.warnings.append(f"Left out: {error.message}")


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        wanted = (name for name in names if name.lower().endswith(_SUFFIXES))
        files += [Path(folder, name) for name in wanted if not name.startswith(".")]
    if not files:
        raise BadInput(f"{path} holds no DuckDB, parquet, CSV or JSON file.")
    return sorted(files)
