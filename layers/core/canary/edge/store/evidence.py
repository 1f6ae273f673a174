"""An account's evidence: a parquet table a section, and its protection records."""

from collections.abc import Mapping, Sequence
from typing import Any

from canary.common.errors import Unreadable
from canary.common.store.base import Store
from canary.common.store.documents import get_document, put_document
from canary.common.store.parquet import get_table, put_tables
from canary.common.store.rows import from_table, to_table
from canary.edge.model.evidence import PLACES, ROW_TYPES, Evidence
from canary.edge.model.protection import ExecutionRecord, Proposal, ProtectionRecords

FOLDER = "evidence"
PROTECTION_FOLDER = "protection"

Loaded = dict[str, Sequence[Any]]
"""Rows by object key. Objects never change, so rows just written are handed on, once, unread."""


def get_evidence(store: Store, keys: Mapping[str, str], loaded: Loaded | None = None) -> Evidence:
    tables: dict[str, Any] = {}
    try:
        for section, key in keys.items():
            rows = loaded.pop(key, None) if loaded else None
            tables[section] = rows or from_table(ROW_TYPES[section], get_table(store, key))
    except Unreadable as error:
        remedy = "`canary rebuild --from-originals` makes it again from the kept statements."
        raise Unreadable(f"{error.message} {remedy}") from error
    return Evidence(**tables)


def put_evidence(store: Store, evidence: Evidence, loaded: Loaded | None) -> dict[str, str]:
    held = {section: rows for section in ROW_TYPES if (rows := getattr(evidence, section))}
    tables = (to_table(ROW_TYPES[section], rows, PLACES) for section, rows in held.items())
    keys = put_tables(store, FOLDER, tables)
    if loaded is not None:
        loaded.update(zip(keys, held.values(), strict=True))
    return dict(zip(held, keys, strict=True))


def put_records(store: Store, records: ProtectionRecords) -> str:
    content = {
        kind: [row._asdict() for row in sorted(set(rows))]
        for kind, rows in records._asdict().items()
    }
    return put_document(store, PROTECTION_FOLDER, content)


def get_records(store: Store, key: str | None) -> ProtectionRecords:
    if key is None:
        return ProtectionRecords()
    content = get_document(store, key)
    try:
        return ProtectionRecords(
            [ExecutionRecord(**row) for row in content["executions"]],
            [Proposal(**row) for row in content["proposals"]],
        )
    except (KeyError, TypeError) as error:
        raise Unreadable("The stored protection records are damaged.") from error
