"""The benchmark's DuckDB file. The library is an optional extra, and is not in the layer."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from canary.common.errors import BadInput
from canary.common.files.cells import MAX_ROWS
from canary.common.files.parquet import LONG_TEXT_ROWS, as_text, joined
from canary.common.files.table import Table, typed_table
from canary.common.files.unpack import Document

TABLES = ("prices", "news", "filings")


def is_duckdb(document: Document) -> bool:
    return document.head[8:12] == b"DUCK"


def duckdb_tables(
    path: Path, shelf_for: Callable[[str], Callable[[str], str] | None]
) -> Iterator[Table]:
    try:
        import duckdb
    except ImportError:
        raise BadInput(
            f"{path} is a DuckDB file, and reading it needs the duckdb package: install Canary "
            "with its duckdb extra, or load the same tables as parquet."
        ) from None
    try:
        # A view in the file must not be able to read other files, or the network.
        # Each thread would hold its own 2,048 rows of filings.
        settings: dict[str, Any] = {"enable_external_access": False, "threads": 1}
        with duckdb.connect(str(path.resolve()), read_only=True, config=settings) as database:
            present = {name.lower() for (name,) in database.sql("SHOW TABLES").fetchall()}
            if present.isdisjoint(TABLES):
                raise BadInput(f"{path} has none of the tables {', '.join(TABLES)}.")
            for table in filter(present.__contains__, TABLES):
                name = f"{path} ({table})"
                rows = database.sql(f"SELECT * FROM {table} LIMIT {MAX_ROWS + 1}")
                shelves = list(map(shelf_for, rows.columns))
                batches = rows.to_arrow_reader(LONG_TEXT_ROWS if any(shelves) else 2**16)
                # Each part is copied, or it would keep its batch's long texts in memory.
                texts = (map(as_text, batch.columns, shelves) for batch in batches)
                parts = [[joined(name, [each]) for each in part] for part in texts]
                columns = [joined(name, (p[at] for p in parts)) for at in range(len(shelves))]
                yield typed_table(name, rows.columns, columns)
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"{path} cannot be read as a DuckDB file: {cause}") from None
