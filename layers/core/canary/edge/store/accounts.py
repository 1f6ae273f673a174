"""The accounts in the index. One query tells a reader everything that it needs to know."""

import hashlib
import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import TypeVar

from pydantic import ValidationError

from canary.common.errors import Unreadable
from canary.common.health import RefreshHealth
from canary.common.record import Record
from canary.common.store import base, health
from canary.common.store.base import Check, Data, Item, Put, Store, update, version_of

PARTITION = "edge"
CLOSES = "closes"
_NOTICE = "notice"
_PREFIX = "account_"

T = TypeVar("T")


class Snapshot(Record):
    id: str
    sequence: int
    built_at: datetime
    as_of: date
    fingerprint: str
    headline: str
    trade_changes: int
    objects: dict[str, str]
    """Each window's review and each table, by name."""


class Basis(Record):
    """What a snapshot was built from."""

    revision: int
    closes: Data | None
    protection: str | None
    method: int


class HeldProtection(Record):
    key: str
    """The records' object. It is named by their hash, so it is also their fingerprint."""
    imported_at: datetime


class Account(Record):
    key: str
    version: int = 0
    """Of the index item, as it was read."""
    masked: str
    revision: int = 0
    """Raised whenever the evidence changes."""
    evidence: dict[str, str] = {}
    """The merged table of each section that has rows."""
    protection: HeldProtection | None = None
    snapshot: Snapshot | None = None
    basis: Basis | None = None
    needs: str | None = None
    """The object that lists the outside closes which the last build asked for."""
    closes_used: str | None = None
    """A digest of the closes that it got."""
    reading: int = 0
    """The version of the readers that made `evidence`."""
    alias_key: str | None = None
    """Stands for the alias in its newest statement, as `key` does for its number."""
    archived: bool = False
    """Put away by the owner: all of it is kept, and none of it is reviewed."""

    @property
    def protection_key(self) -> str | None:
        return self.protection.key if self.protection else None

    def was_built_by(self, method: int) -> bool:
        """Whether its last build was of today's evidence, by that version of the method."""
        last = self.basis
        return last is not None and (last.revision, last.method) == (self.revision, method)

    def put(self, **changes: object) -> Put:
        """A write that lands only if nobody has changed the account since it was read."""
        data = self.model_copy(update=changes).model_dump(mode="json", exclude={"key", "version"})
        return Put(PARTITION, self.key, self.version, data)


@dataclass(frozen=True)
class Catalog:
    known: dict[str, Account]
    """With those that have protection records but no statement yet."""
    closes: Item | None
    health: RefreshHealth
    notice: str | None
    """Shown with every review of this store, as the demo's label is."""

    @property
    def accounts(self) -> list[Account]:
        return self._held(archived=False)

    @property
    def archived(self) -> list[Account]:
        return self._held(archived=True)

    @property
    def closes_data(self) -> Data | None:
        return self.closes.data if self.closes else None

    def closes_unchanged(self) -> Check:
        return Check(PARTITION, CLOSES, version_of(self.closes))

    def is_behind(self, account: Account) -> bool:
        """Whether statements or closes have changed since the account's last build."""
        basis = account.basis
        return not basis or (basis.revision, basis.closes) != (account.revision, self.closes_data)

    def _held(self, *, archived: bool) -> list[Account]:
        held = (each for each in self.known.values() if each.evidence and each.archived == archived)
        return sorted(held, key=lambda account: (account.masked, account.key))


def read_catalog(store: Store) -> Catalog:
    items = {item.key: item for item in store.query(PARTITION)}
    refresh = items.get(health.KEY)
    try:
        accounts = {
            key: Account(key=key, version=item.version, **item.data)
            for key, item in items.items()
            if key.startswith(_PREFIX)
        }
        state = RefreshHealth.model_validate(refresh.data if refresh else {})
    except ValidationError as error:
        raise Unreadable("The index of accounts is damaged.") from error
    notice = items[_NOTICE].data["text"] if _NOTICE in items else None
    return Catalog(accounts, items.get(CLOSES), state, notice)


def with_catalog(store: Store, work: Callable[[Catalog], T]) -> T:
    """Runs `work` again, on a new catalog, if another job changed the accounts under it.

    An object that was replaced and cleaned up in mid-read is a lost race, not damage.
    """

    def attempt() -> T:
        catalog = read_catalog(store)
        try:
            return work(catalog)
        except Unreadable:
            if read_catalog(store) != catalog:
                raise base.Conflict from None
            raise

    return base.retry_on_conflict(attempt)


def set_notice(store: Store, text: str) -> None:
    update(store, PARTITION, _NOTICE, lambda _: {"text": text})


class AccountKeys:
    """Opaque keys, which are stable within a store and say nothing outside it."""

    def __init__(self, salt: str) -> None:
        self._salt = bytes.fromhex(salt)

    @classmethod
    def made_in(cls, store: Store) -> "AccountKeys":
        made = update(store, "meta", "salt", lambda held: held or {"salt": secrets.token_hex(32)})
        return cls(made["salt"])

    @classmethod
    def held_in(cls, store: Store) -> "AccountKeys":
        """For a reader, of a store that holds an account."""
        if (item := store.read("meta", "salt")) is None:
            raise Unreadable("The index of accounts is damaged.")
        return cls(item.data["salt"])

    def alias_key(self, alias: str) -> str:
        return self.key("alias " + " ".join(alias.casefold().split()))

    def key(self, number: str) -> str:
        return _PREFIX + hmac.new(self._salt, number.encode(), hashlib.sha256).hexdigest()[:16]

    def account(self, number: str, catalog: Catalog) -> Account:
        key = self.key(number)
        return catalog.known.get(key) or Account(key=key, masked=masked(number))


def masked(number: str) -> str:
    return f"{number[0]}****{number[-3:]}" if len(number) > 6 else "****"
