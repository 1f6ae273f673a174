"""A file dropped under inbox/: imported as the matching command would, or refused on record."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import BinaryIO, Literal, get_args

from canary.common.errors import BadInput
from canary.common.files.unpack import Document, documents
from canary.common.record import Record
from canary.common.store.base import Store
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.statements.files import is_statement
from canary.edge.statements.protection import is_protection
from canary.edge.store.refusals import clear_refusal, record_refusal
from canary.hedging.data.files import is_market_data
from canary.hedging.jobs.market import load_market
from canary.prices.jobs.imports import import_prices

PREFIX = "inbox/"

Kind = Literal["statements", "prices", "hedging", "protection"]
"""Also the subfolders, each of which decides what its files are taken for."""

_CLAIMS: dict[Kind, Callable[[Document], bool]] = {
    "statements": is_statement,
    "protection": is_protection,
    "hedging": is_market_data,
}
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
    """The first reader that claims any file in it. The rest of an archive is passed over."""
    claimed = {kind for each in documents(name, stream) for kind in _CLAIMS if _CLAIMS[kind](each)}
    return next(filter(claimed.__contains__, _CLAIMS), "prices")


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
