"""Nobody watches an inbox import, so its refusal is kept until a good file takes its name."""

import hashlib
import re
from datetime import datetime

from canary.common.store.base import Data, Store, update
from canary.edge.model.reporting import Refusal
from canary.edge.store.accounts import masked

PARTITION = "inbox"
KEY = "refusals"
MAX_KEPT = 20
MAX_MESSAGE = 1000

# The broker puts the account number in the names of its downloads.
# A small f is also a hexadecimal digit.
_ACCOUNT_NUMBER = re.compile(r"(D?[UFI]|(?<!\\)[ui]|(?<![0-9a-f-])f)\d{6,}")


def with_accounts_masked(text: str) -> str:
    return _ACCOUNT_NUMBER.sub(lambda found: masked(found[0]), text)


def read_refusals(store: Store) -> list[Refusal]:
    """The newest first."""
    item = store.read(PARTITION, KEY)
    return [Refusal.model_validate(entry) for entry in (item.data["files"] if item else [])]


def record_refusal(store: Store, name: str, message: str, *, now: datetime) -> None:
    shown = with_accounts_masked(message)[:MAX_MESSAGE]
    entry = {"file": file_key(name), "at": now.isoformat(), "message": shown}
    update(store, PARTITION, KEY, lambda held: {"files": [entry, *_others(held, name)][:MAX_KEPT]})


def clear_refusal(store: Store, name: str) -> None:
    update(store, PARTITION, KEY, lambda held: {"files": _others(held, name)})


def _others(held: Data | None, name: str) -> list[Data]:
    return [entry for entry in (held or {}).get("files", []) if entry["file"] != file_key(name)]


def file_key(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
