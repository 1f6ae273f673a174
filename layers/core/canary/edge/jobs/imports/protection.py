"""Importing records from the user's own order tooling."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple

from canary.common.errors import BadInput, Unreadable
from canary.common.figures import counted
from canary.common.files.cells import shown
from canary.common.store.base import MAX_WRITES, Store
from canary.edge.model.protection import MAX_RECORDS, ExecutionRecord, Proposal, ProtectionRecords
from canary.edge.review.ledger.protection import BUCKETS
from canary.edge.statements.protection import Record, read_protection
from canary.edge.store.accounts import (
    Account,
    AccountKeys,
    Catalog,
    HeldProtection,
    masked,
    with_catalog,
)
from canary.edge.store.evidence import get_records, put_records


class ImportedRecords(NamedTuple):
    executions: int
    proposals: int
    warnings: list[str]


def import_protection(
    store: Store,
    name: str,
    stream: BinaryIO,
    *,
    now: datetime | None = None,
    replace: bool = False,
    encoding: str | None = None,
) -> ImportedRecords:
    """Adds to each account's records, or with `replace` takes their place. Does not publish."""
    notes: list[str] = []
    found = read_protection(name, stream, encoding=encoding, warn=notes.extend)
    own = {number: rows for (number, mode), rows in found.items() if mode == _mode_of(number)}
    if len(own) > MAX_WRITES:
        raise BadInput(f"{name} was refused: it names more than {MAX_WRITES} accounts.")
    keys = AccountKeys.made_in(store)
    imported_at = (now or datetime.now(UTC)).replace(microsecond=0)

    def attempt(catalog: Catalog) -> list[str]:
        writes, warnings = [], []
        for number, rows in own.items():
            account = keys.account(number, catalog)
            records = _added(ProtectionRecords() if replace else _held(store, account), rows)
            key = put_records(store, records)
            if key != account.protection_key:
                held = HeldProtection(key=key, imported_at=imported_at)
                writes.append(account.put(protection=held))
            if not account.evidence:
                warnings.append(f"No statement of {account.masked} is held yet; its records wait.")
            if max(map(len, records)) >= MAX_RECORDS:
                warnings.append(
                    f"{account.masked} has {MAX_RECORDS:,} or more records of one kind, so links "
                    "are withheld. Import a shorter period with --replace."
                )
        if writes:
            store.commit(*writes)
        return warnings

    warnings = with_catalog(store, attempt) + [
        f"Left out {counted(len(rows), 'record')}: {masked(number)} is not a {mode} account."
        for (number, mode), rows in found.items()
        if mode != _mode_of(number)
    ]
    kept = [row for rows in own.values() for row in rows]
    warnings += _about_useless_proposals(kept)
    proposals = sum(isinstance(row, Proposal) for row in kept)
    return ImportedRecords(len(kept) - proposals, proposals, notes + warnings)


def _about_useless_proposals(rows: Sequence[Record]) -> Iterator[str]:
    faults = Counter(
        fault
        for row in rows
        if isinstance(row, Proposal) and row.type == "submitted" and (fault := _fault_of(row))
    )
    for fault, count in faults.most_common(5):
        yield f"{counted(count, 'proposal')} with {fault} will link no fill."


def _fault_of(proposal: Proposal) -> str | None:
    if blank := next((name for name, value in proposal._asdict().items() if not value), None):
        return f"no {blank}"
    return None if proposal.bucket in BUCKETS else f"the unknown bucket {shown(proposal.bucket)}"


def _held(store: Store, account: Account) -> ProtectionRecords:
    try:
        return get_records(store, account.protection_key)
    except Unreadable as error:
        remedy = "Import all of the account's records with `canary protection import --replace`."
        raise Unreadable(f"{error.message} {remedy}") from error


def _mode_of(number: str) -> str:
    return "paper" if number.startswith("D") else "live"


def _added(held: ProtectionRecords, rows: Sequence[Record]) -> ProtectionRecords:
    return ProtectionRecords(
        list({*held.executions, *(row for row in rows if isinstance(row, ExecutionRecord))}),
        list({*held.proposals, *(row for row in rows if isinstance(row, Proposal))}),
    )
