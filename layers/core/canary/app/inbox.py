"""A file dropped under inbox/: imported as the matching command would, or refused on record."""

import re
from collections.abc import Callable, Set
from contextlib import AbstractContextManager
from datetime import datetime
from itertools import islice
from typing import BinaryIO, Literal, get_args

from canary.common.errors import BadInput
from canary.common.files.table import heading_key
from canary.common.files.unpack import Document, documents
from canary.common.record import Record
from canary.common.store.base import Store
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.refusals import clear_refusal, record_refusal
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.statements.files import is_statement
from canary.edge.statements.text import ascii_opening
from canary.hedging.data.columns import holds_documents, is_market_header
from canary.hedging.jobs.market import load_market
from canary.prices.jobs.imports import import_prices

PREFIX = "inbox/"

Kind = Literal["statements", "prices", "hedging", "protection"]
"""Also the subfolders, each of which settles what its files are taken for."""

_OPENING_BYTES = 2**16
_OPENING_LINES = 100
_NOT_THE_USERS = re.compile(r"/$|/\.|/__MACOSX/|/(thumbs\.db|desktop\.ini)$", re.IGNORECASE)


class Ingested(Record):
    outcome: Literal["imported", "refused", "ignored"]
    kind: Kind | None = None
    message: str | None = None
    warnings: tuple[str, ...] = ()


def ingest(
    store: Store,
    key: str,
    download: Callable[[], AbstractContextManager[BinaryIO]],
    *,
    now: datetime,
) -> Ingested:
    """Bad input is answered, since trying again would not mend it. Any other failure is raised."""
    if not key.startswith(PREFIX) or _NOT_THE_USERS.search(key):
        return Ingested(outcome="ignored")
    kind = _kind_by_folder(key)
    try:
        with download() as stream:
            kind = kind or kind_by_content(key, stream)
            stream.seek(0)
            warnings = _import(store, kind, key, stream, now)
    except BadInput as error:
        record_refusal(store, key, error.message, now=now)
        return Ingested(outcome="refused", kind=kind, message=error.message)
    clear_refusal(store, key)
    if kind != "hedging":
        publish(store, now=now)
    return Ingested(outcome="imported", kind=kind, warnings=warnings)


def kind_by_content(name: str, stream: BinaryIO) -> Kind:
    """An archive is a statement's if any file in it is, and otherwise what its first file is."""
    kinds = []
    for document in documents(name, stream):
        kinds.append(_kind_of(document))
        if kinds[-1] == "statements":
            return "statements"
    if not kinds:
        raise BadInput(f"{name} is an empty archive.")
    return kinds[0]


def _import(
    store: Store, kind: Kind, name: str, stream: BinaryIO, now: datetime
) -> tuple[str, ...]:
    match kind:
        case "statements":
            return tuple(import_statements(store, name, stream, now=now).warnings)
        case "prices":
            files = import_prices(store, name, stream)
            return tuple(warning for file in files for warning in file.warnings)
        case "hedging":
            return tuple(load_market(store, name, stream).warnings)
        case "protection":
            return tuple(import_protection(store, name, stream, now=now).warnings)


def _kind_by_folder(key: str) -> Kind | None:
    return next(
        (kind for kind in get_args(Kind) if key.lower().startswith(f"{PREFIX}{kind}/")), None
    )


def _kind_of(document: Document) -> Kind:
    opening = next(document.chunks(), b"")[:_OPENING_BYTES]
    if opening.startswith(b"PAR1"):
        return "hedging" if _is_for_hedging(_parquet_columns(document)) else "prices"
    if opening[8:12] == b"DUCK":
        return "hedging"
    text = ascii_opening([opening])
    if is_statement(text):
        return "statements"
    if re.match(r"(\[\s*)?\{", text):
        keys = set(map(heading_key, re.findall(r'"(\w+)"\s*:', text)))
        return "hedging" if holds_documents(keys) and "account" not in keys else "protection"
    rows = (set(map(heading_key, re.split(r"[,;\t|]", line))) for line in text.splitlines())
    header = next(filter(is_market_header, islice(rows, _OPENING_LINES)), set())
    return "hedging" if _is_for_hedging(header) else "prices"


def _is_for_hedging(keys: Set[str]) -> bool:
    """Either part could read most price tables. The benchmark's numbers its rows, and adjusted
    closes with no plain ones beside them are of little use to a review."""
    adjusted = bool(keys & {"symbol", "ticker"} and keys & {"adjclose", "adjustedclose"})
    return (adjusted and ("id" in keys or "close" not in keys)) or holds_documents(keys)


def _parquet_columns(document: Document) -> set[str]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return set(map(heading_key, pq.read_schema(pa.BufferReader(document.read())).names))
    except (pa.ArrowException, OSError, ValueError):
        return set()  # the importer words the refusal
