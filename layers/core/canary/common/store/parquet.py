"""Parquet tables in the store, each under its content hash and with its format version."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from canary.common.errors import Unreadable
from canary.common.store.base import OBJECT_FORMAT, Store, check_format, put_by_content, require

_FORMAT_KEY = b"canary_format"


def table_bytes(table: pa.Table) -> bytes:
    """Amounts seldom repeat, and looking for repeats among them doubles the time to write."""
    repetitive = [field.name for field in table.schema if not pa.types.is_decimal(field.type)]
    return _written(table, use_dictionary=repetitive)


def columns_if_ours(path: Path) -> list[str]:
    """The columns of a file that `table_bytes` made, and none for any other file."""
    try:
        schema = pq.read_schema(path)
    except (pa.ArrowException, OSError):
        return []
    return list(schema.names) if _FORMAT_KEY in (schema.metadata or {}) else []


def _written(table: pa.Table, **options: object) -> bytes:
    sink = pa.BufferOutputStream()
    stamped = table.replace_schema_metadata({_FORMAT_KEY: str(OBJECT_FORMAT)})
    pq.write_table(stamped, sink, compression="zstd", write_page_checksum=True, **options)
    return bytes(sink.getvalue())


def put_tables(store: Store, folder: str, tables: Iterable[pa.Table]) -> list[str]:
    """Each is compressed on another core while the next is being made."""
    # Rows full of ids, and always read whole, gain nothing from a dictionary or statistics.
    write = partial(_written, use_dictionary=False, write_statistics=False)
    with ThreadPoolExecutor(1) as worker:
        bodies = [worker.submit(write, table) for table in tables]
    pa.default_memory_pool().release_unused()  # Python's own objects could not use it
    return [put_by_content(store, folder, body.result(), "parquet") for body in bodies]


def put_table(store: Store, folder: str, table: pa.Table) -> str:
    return put_by_content(store, folder, table_bytes(table), "parquet")


def get_table(store: Store, key: str, columns: Sequence[str] | None = None) -> pa.Table:
    body = require(store, key)
    try:
        file = pq.ParquetFile(pa.BufferReader(body), page_checksum_verification=True)
        check_format(f"The stored table {key}", int(file.metadata.metadata[_FORMAT_KEY]))
        return file.read(columns=columns, use_threads=False)
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise Unreadable(f"The stored table {key} is damaged.") from error
