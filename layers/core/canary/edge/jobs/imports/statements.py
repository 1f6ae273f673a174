"""Importing statements: keep each original, and fold its rows into the account's evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from canary.common.errors import BadInput
from canary.common.figures import counted
from canary.common.files.text import encoding_note
from canary.common.record import Record
from canary.common.store.base import MAX_WRITES, Store, Write
from canary.common.store.originals import Original, all_originals, find_original, put_original
from canary.edge.jobs.imports.uploads import Upload, is_read_alike, statement_intake
from canary.edge.jobs.publish import publish
from canary.edge.jobs.upkeep.originals import Rereader, reread_outdated
from canary.edge.model.evidence import Evidence
from canary.edge.review.evidence.merge import fold
from canary.edge.review.ledger.payments import booked_on, has_unknown_type
from canary.edge.statements.files import READING
from canary.edge.statements.flex.dates import order_named
from canary.edge.store.accounts import AccountKeys, Catalog, masked, read_catalog, with_catalog
from canary.edge.store.evidence import Loaded, get_evidence, put_evidence


class ImportedDays(NamedTuple):
    account: str
    masked: str
    first: date
    last: date
    executions: int


@dataclass
class Imported:
    new: bool = False
    """False when the evidence held all of it already."""
    periods: list[ImportedDays] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    loaded: Loaded = field(default_factory=dict, repr=False)
    """For `publish`, to spare it reading back what was just written."""
    refusals: list[BadInput] = field(default_factory=list)
    """Of `import_files`, where a refused file does not stop the others."""
    first_accounts: list[str] = field(default_factory=list)
    """The keys of those that had no statement before."""


class _Summary(Record):
    """What an import says of one file."""

    periods: list[ImportedDays]
    warnings: list[str]
    encoding: str


def import_files(
    store: Store,
    paths: Iterable[Path],
    *,
    now: datetime,
    date_format: str | None = None,
    encoding: str | None = None,
) -> Imported:
    """A refused file stores nothing, and does not stop the others: see `Imported.refusals`."""
    order_named(date_format)
    # A store's first files cannot be held already, so they are not hashed to find out.
    holder = store if read_catalog(store).known else None
    intake = statement_intake(date_format, encoding, holder)
    if not (uploads := intake.paths(paths)):
        return Imported(refusals=intake.refusals, warnings=intake.warnings())
    imported = keep_uploads(store, uploads, now=now)
    del uploads  # the compressed originals need not stay in memory for the build
    imported.warnings += intake.warnings() + reread_outdated(store, imported.loaded)
    publish(store, now=now, loaded=imported.loaded)
    imported.loaded.clear()
    imported.refusals = intake.refusals
    return imported


def import_statements(store: Store, name: str, stream: BinaryIO, *, now: datetime) -> Imported:
    """Raises `BadInput`, storing nothing, if any statement in the file is refused."""
    intake = statement_intake(store=store)
    imported = keep_uploads(store, intake.stream(name, stream), now=now)
    imported.warnings += intake.warnings()
    return imported


def keep_uploads(store: Store, uploads: Sequence[Upload], *, now: datetime) -> Imported:
    keys, imported = AccountKeys.made_in(store), Imported()
    summaries = [_summary(upload, keys) for upload in uploads]
    read = {u.archive.digest: (u, s) for u, s in zip(uploads, summaries, strict=True) if not u.held}
    for batch in _batches(list(read.values())):
        with_catalog(store, partial(_keep, store, batch, now, imported))
    for upload, summary in zip(uploads, summaries, strict=True):
        imported.periods += summary.periods
        imported.warnings += encoding_note(upload.name, summary.encoding)
        imported.warnings += [f"{upload.name}: {text}" for text in summary.warnings]
    fed = {period.account for period in imported.periods}
    imported.warnings += [
        f"{each.masked} is archived, so it has no review. `canary accounts restore {each.key}` "
        "brings it back."
        for each in read_catalog(store).archived
        if each.key in fed
    ]
    return imported


_File = tuple[Upload, _Summary]


def _batches(files: Sequence[_File]) -> Iterator[list[_File]]:
    """As many files as one transaction can register, along with their accounts."""
    batch: list[_File] = []
    numbers: set[str] = set()
    for upload, summary in files:
        if len(batch) + len(numbers | upload.reading.accounts.keys()) >= MAX_WRITES:
            yield batch
            batch, numbers = [], set()
        batch.append((upload, summary))
        numbers.update(upload.reading.accounts)
    if batch:
        yield batch


def _keep(
    store: Store, files: Sequence[_File], now: datetime, imported: Imported, catalog: Catalog
) -> None:
    keys = AccountKeys.held_in(store)
    writes: list[Write] = []
    fresh: dict[str, list[Evidence]] = defaultdict(list)
    reread: set[str] = set()
    for upload, summary in files:
        held, date_format = find_original(store, upload.archive.digest), upload.reading.date_format
        if held and is_read_alike(held, date_format, upload.encoding):
            if store.get(held.object_key) != upload.archive.body:
                put_original(store, held, upload.archive.body)  # mends a lost or damaged copy
            continue
        if held:
            reread.add(held.digest)
        original = Original(
            digest=upload.archive.digest,
            version=held.version if held else 0,
            accounts=sorted(map(keys.key, upload.reading.accounts)),
            date_format=date_format,
            encoding=upload.encoding,
            imported_at=now,
            summary=summary.model_dump(mode="json"),
        )
        put_original(store, original, upload.archive.body)
        writes.append(original.put())
        for number, evidence in upload.reading.accounts.items():
            fresh[number].append(evidence)

    changed, first = False, []
    for number, parts in fresh.items():
        account = keys.account(number, catalog)
        reading = READING
        if reread:
            # The same file under another date order or encoding replaces its first reading.
            others = [each for each in all_originals(store) if each.digest not in reread]
            parts.append(Rereader(store).evidence(account, others))
        elif account.evidence:
            reading = account.reading
            parts.append(get_evidence(store, account.evidence, imported.loaded))
        else:
            first.append(account.key)
        tables = put_evidence(store, fold(parts) if parts[1:] else parts[0], imported.loaded)
        is_new = tables != account.evidence
        revision = account.revision + is_new
        writes.append(account.put(evidence=tables, revision=revision, reading=reading))
        changed |= is_new
    if writes:
        store.commit(*writes)
    imported.new |= changed
    imported.first_accounts += first


def _summary(upload: Upload, keys: AccountKeys) -> _Summary:
    if upload.held:
        return _Summary.model_validate(upload.held.summary)
    periods: list[ImportedDays] = []
    warnings: list[str] = []
    for number, evidence in upload.reading.accounts.items():
        first = min(each.first for each in evidence.statements)
        last = max(each.last for each in evidence.statements)
        periods.append(
            ImportedDays(keys.key(number), masked(number), first, last, len(evidence.trades))
        )
        warnings += _warnings(evidence, last)
    return _Summary(periods=periods, warnings=warnings, encoding=upload.reading.encoding)


def _warnings(evidence: Evidence, last: date) -> Iterator[str]:
    for statement in evidence.statements:
        yield from statement.discrepancies
    days = [fill.report_day or fill.day for fill in evidence.trades]
    days += [booked_on(row) for row in evidence.cash_transactions]
    days += [row.report_day or row.day for row in evidence.corporate_actions]
    if late := sum(day > last for day in days if day):
        yield f"kept {counted(late, 'row')} dated after its last day, {last}."
    unknown = {row.kind or "" for row in evidence.cash_transactions if has_unknown_type(row)}
    for kind in sorted(unknown)[:5]:
        yield f"the cash type {kind.title()!r} is not known, so it stays inside account P/L."
