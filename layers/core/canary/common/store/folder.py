"""The store on a laptop: objects as files, and the index in SQLite."""

import re
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from canary.common.errors import LostIndex, StoreUnavailable
from canary.common.files.atomic import make_private, make_private_folder, write_atomically
from canary.common.store.base import (
    FORMAT,
    Conflict,
    Delete,
    Put,
    StoredObject,
    Write,
    check_format,
)
from canary.common.store.identity import GuardedStore
from canary.common.store.index import CHECKSUMS_SINCE, Row, row_of
from canary.common.store.removed import Removed

_ITEMS = """
CREATE TABLE IF NOT EXISTS items (
    partition TEXT, key TEXT, version INTEGER NOT NULL, format INTEGER NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (partition, key)
) WITHOUT ROWID
"""
# A table of its own: an item whose key is damaged is not found, but its checksum still is.
_CHECKSUMS = """
CREATE TABLE IF NOT EXISTS checksums (
    partition TEXT, key TEXT, checksum TEXT NOT NULL, PRIMARY KEY (partition, key)
) WITHOUT ROWID
"""
_ONE_KEY = "WHERE partition = ? AND key = ?"
# Our statements are fixed, so a plain error, or one without a code, is the file's fault.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, None)
_OWN_FILES = re.compile(r"objects|removed|secrets|index\.sqlite.*|index-.*\.set-aside.*")
_AFTER_ANY_KEY = "\U0010ffff"


class FolderStore(GuardedStore):
    """Nothing is created until the first write, and only the owner can read any of it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._object_folder = root / "objects"
        self._index = root / "index.sqlite"
        self._removed = Removed(root / "removed", self._object_folder)
        self._is_private = False
        super().__init__(f"The index {self._index}")

    def get(self, key: str) -> bytes | None:
        with self._errors():
            try:
                return self._path(key).read_bytes()
            except FileNotFoundError:
                return None

    def _put(self, key: str, body: bytes) -> None:
        path = self._path(key)
        with self._errors():
            make_private_folder(path.parent)
            write_atomically(path, body)

    def _remove(self, key: str) -> None:
        path = self._path(key)
        with self._transaction() as db:
            db.execute(f"PRAGMA application_id = {self._removed.take(path)}")

    def _objects(self, prefix: str) -> Iterator[StoredObject]:
        with self._errors():
            named = self._object_folder / prefix
            folder = self._object_folder / prefix.rpartition("/")[0]
            for path in [named] if named.is_file() else sorted(folder.rglob("*")):
                key = path.relative_to(self._object_folder).as_posix()
                try:
                    if key.startswith(prefix) and path.is_file():
                        yield StoredObject(key, datetime.fromtimestamp(path.stat().st_mtime, UTC))
                except FileNotFoundError:
                    continue  # another job removed it meanwhile

    def _read(self, partition: str, key: str) -> list[Row]:
        return self._select(_ONE_KEY, partition, key)

    def _query(self, partition: str, prefix: str) -> list[Row]:
        where = "WHERE partition = ? AND key >= ? AND key < ? ORDER BY key"
        return self._select(where, partition, prefix, prefix + _AFTER_ANY_KEY)

    def _commit(self, writes: tuple[Write, ...]) -> None:
        with self._transaction() as db:
            for write in writes:
                self._apply(db, write)
            self._removed.expire()

    def _apply(self, db: sqlite3.Connection, write: Write) -> None:
        where = (write.partition, write.key)
        held = self._items(_rows(db, _ONE_KEY, *where))
        if (held[0].version if held else 0) != write.version:
            raise Conflict
        if isinstance(write, Put):
            _insert(db, row_of(write))
        elif isinstance(write, Delete):
            for table in ("items", "checksums"):
                db.execute(f"DELETE FROM {table} {_ONE_KEY}", where)

    def _scan(self) -> list[Row]:
        rows = self._select("")
        if self._index.exists() and all(row.checksum_holds for row in rows):
            with self._errors(), self._connect() as db:
                if _pragma(db, "integrity_check") != "ok":
                    rows.append(Row.damaged("sqlite", "structure"))
        return rows

    def _replace_index(self, kept: list[Row], mark: Row) -> None:
        aside = self.root / f"index-{datetime.now(UTC):%Y%m%d}-{secrets.token_hex(2)}.set-aside"
        draft, journal = Path(f"{aside}.new"), Path(f"{self._index}-journal")
        with self._errors():
            make_private_folder(self.root)
            draft.touch(0o600)
            with closing(sqlite3.connect(draft)) as db, db:
                _upgrade(db)
                for row in (*kept, mark):
                    _insert(db, row)
            if self._index.exists():
                shutil.copy(self._index, aside)
            if journal.exists():  # it would be played into the new index
                journal.rename(f"{aside}-journal")
            draft.replace(self._index)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._errors():
            make_private_folder(self.root)
        # Closing without COMMIT rolls back, so a conflict leaves nothing behind.
        with self._errors(), self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            found = self._format(db)
            if not (found and self._is_private):
                self._make_private()
            if found < FORMAT:
                _upgrade(db)
            self._bring_back_if_restored(db)
            yield db
            db.execute("COMMIT")

    def _make_private(self) -> None:
        """The folder itself is closed only if it holds nothing else: it could be a shared one."""
        paths = list(self.root.iterdir())
        own = [path for path in paths if _OWN_FILES.fullmatch(path.name)]
        for path in [*own, self.root] if own == paths else own:
            make_private(path)
        self._is_private = True

    def _select(self, where: str, *values: object) -> list[Row]:
        with self._errors():
            if not self._index.exists():
                return []
        with self._errors(), self._connect() as db:
            db.execute("BEGIN")  # the checks and the read share one lock
            if not self._format(db):
                return []
            if self._removed.is_unknown_to(_pragma(db, "application_id")):
                db.execute("ROLLBACK")
                db.execute("BEGIN IMMEDIATE")  # or else a removal is under way
                self._bring_back_if_restored(db)
            return _rows(db, where, *values)

    def _bring_back_if_restored(self, db: sqlite3.Connection) -> None:
        if self._removed.is_unknown_to(_pragma(db, "application_id")):
            self._removed.bring_back()

    def _format(self, db: sqlite3.Connection) -> int:
        """0 for an index that holds nothing yet."""
        found: int = _pragma(db, "user_version")
        check_format(f"The store at {self.root}", found)
        # SQLite reads the missing end of a last page as zeros, and would only lose its rows.
        size = _pragma(db, "page_count") * _pragma(db, "page_size")
        if found and size > self._index.stat().st_size:
            raise LostIndex(self._index_name, "is cut short")
        return found

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._index, timeout=60, isolation_level=None))

    def _path(self, key: str) -> Path:
        parts = key.split("/")
        if any(part in ("", ".", "..") or "\\" in part for part in parts):
            raise ValueError(f"Not an object key: {key!r}")
        return self._object_folder.joinpath(*parts)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", None)
            if not isinstance(error, OSError) and code in _DAMAGED:
                raise LostIndex(self._index_name, "is damaged") from error
            cause = getattr(error, "strerror", None) or error
            raise StoreUnavailable(f"The store at {self.root} cannot be used: {cause}.") from error


def _pragma(db: sqlite3.Connection, name: str) -> Any:
    return db.execute(f"PRAGMA {name}").fetchone()[0]


def _upgrade(db: sqlite3.Connection) -> None:
    """Makes a new index, or gives the items of an earlier format their checksums."""
    db.execute(_ITEMS)
    db.execute(_CHECKSUMS)
    for row in _rows(db, ""):
        db.execute("INSERT OR IGNORE INTO checksums VALUES (?, ?, ?)", (*row[:2], row.checksum))
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _insert(db: sqlite3.Connection, row: Row) -> None:
    db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?)", row[:5])
    db.execute("INSERT OR REPLACE INTO checksums VALUES (?, ?, ?)", (*row[:2], row.checksum))


def _rows(db: sqlite3.Connection, where: str, *values: object) -> list[Row]:
    """A checksum without a row stands for a lost one."""
    db.text_factory = lambda text: text.decode(errors="replace")  # so that damage can be named
    items = db.execute(f"SELECT partition, key, version, format, data FROM items {where}", values)
    rows = [Row(*item) for item in items]
    if _pragma(db, "user_version") < CHECKSUMS_SINCE:
        return rows
    checksums = db.execute(f"SELECT partition, key, checksum FROM checksums {where}", values)
    sums = {(partition, key): checksum for partition, key, checksum in checksums}
    rows = [row._replace(checksum_holds=sums.pop(row[:2], None) == row.checksum) for row in rows]
    return rows + [Row.damaged(*place) for place in sums]
