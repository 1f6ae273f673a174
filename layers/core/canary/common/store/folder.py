"""The store on a laptop: objects as files, and the index in SQLite."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from canary.common.errors import LostIndex, StoreUnavailable
from canary.common.files.atomic import write_atomically
from canary.common.store.base import (
    FORMAT,
    Conflict,
    Delete,
    Item,
    Put,
    StoredObject,
    Write,
    check_format,
    decode_item,
    encode_item,
)
from canary.common.store.identity import GuardedStore
from canary.common.store.removed import Removed

_SCHEMA = """
CREATE TABLE items (
    partition TEXT, key TEXT, version INTEGER NOT NULL, format INTEGER NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (partition, key)
) WITHOUT ROWID
"""
_SELECT = "SELECT key, version, format, data FROM items WHERE partition = ?"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_AFTER_ANY_KEY = "\U0010ffff"


class FolderStore(GuardedStore):
    """Nothing is created until the first write, and only the owner can enter the folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._object_folder = root / "objects"
        self._index = root / "index.sqlite"
        self._removed = Removed(root / "removed", self._object_folder)
        super().__init__(f"The index {self._index}")

    def _get(self, key: str) -> bytes | None:
        with self._errors():
            try:
                return self._path(key).read_bytes()
            except FileNotFoundError:
                return None

    def _put(self, key: str, body: bytes) -> None:
        path = self._path(key)
        with self._errors():
            self._make_root()
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, body)

    def _remove(self, key: str) -> None:
        path = self._path(key)
        with self._transaction() as db:
            db.execute(f"PRAGMA application_id = {self._removed.take(path)}")

    def _objects(self, prefix: str) -> Iterator[StoredObject]:
        with self._errors():
            named, folder = (
                self._object_folder / prefix,
                self._object_folder / prefix.rpartition("/")[0],
            )
            for path in [named] if named.is_file() else sorted(folder.rglob("*")):
                key = path.relative_to(self._object_folder).as_posix()
                try:
                    if key.startswith(prefix) and path.is_file():
                        yield StoredObject(key, datetime.fromtimestamp(path.stat().st_mtime, UTC))
                except FileNotFoundError:
                    continue  # another job removed it meanwhile

    def _holds(self, key: str) -> bool:
        with self._errors():
            return self._path(key).is_file()

    def _folders(self) -> set[str]:
        with self._errors():
            folders = self._object_folder.glob("*/")
            return {each.name for each in folders if any(map(Path.is_file, each.rglob("[!.]*")))}

    def _read(self, partition: str, key: str) -> Item | None:
        return next(iter(self._select(f"{_SELECT} AND key = ?", partition, key)), None)

    def _query(
        self, partition: str, prefix: str, descending: bool, limit: int | None
    ) -> list[Item]:
        order = "DESC" if descending else "ASC"
        sql = f"{_SELECT} AND key >= ? AND key < ? ORDER BY key {order} LIMIT ?"
        return self._select(sql, partition, prefix, prefix + _AFTER_ANY_KEY, limit or -1)

    def _commit(self, writes: tuple[Write, ...]) -> None:
        with self._transaction() as db:
            for write in writes:
                _apply(db, write)
            self._removed.expire()

    def _set_index_aside(self) -> None:
        name = f"index-{datetime.now(UTC):%Y%m%d}-{secrets.token_hex(2)}.set-aside"
        with self._errors():
            # A journal that stayed would be played into the new index.
            for suffix in ("-journal", ""):
                if (path := Path(f"{self._index}{suffix}")).exists():
                    path.rename(self.root / f"{name}{suffix}")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._errors():
            self._make_root()
            # Closing without COMMIT rolls back, so a conflict leaves nothing behind.
            with self._connect() as db:
                db.execute("BEGIN IMMEDIATE")
                if not (found := self._format(db)):
                    db.execute(_SCHEMA)
                if found < FORMAT:
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                self._bring_back_if_restored(db)
                yield db
                db.execute("COMMIT")

    def _select(self, sql: str, *values: object) -> list[Item]:
        with self._errors():
            if not self._index.exists():
                return []
            with self._connect() as db:
                db.execute("BEGIN")  # the checks and the read share one lock
                if not self._format(db):
                    return []
                if self._removed.is_unknown_to(_pragma(db, "application_id")):
                    db.execute("ROLLBACK")
                    db.execute("BEGIN IMMEDIATE")  # or else a removal is under way
                    self._bring_back_if_restored(db)
                rows = db.execute(sql, values).fetchall()
        return [decode_item(*row) for row in rows]

    def _bring_back_if_restored(self, db: sqlite3.Connection) -> None:
        if self._removed.is_unknown_to(_pragma(db, "application_id")):
            self._removed.bring_back()

    def _format(self, db: sqlite3.Connection) -> int:
        """0 for an index that holds nothing yet."""
        found = _pragma(db, "user_version")
        check_format(f"The store at {self.root}", found)
        # SQLite reads the missing end of a last page as zeros, and would only lose its rows.
        size = _pragma(db, "page_count") * _pragma(db, "page_size")
        if found and size > self._index.stat().st_size:
            raise LostIndex(self._index_name, "is cut short")
        return found

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._index, timeout=60, isolation_level=None))

    def _make_root(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _path(self, key: str) -> Path:
        parts = key.split("/")
        if any(part in ("", ".", "..") or "\\" in part for part in parts):
            raise ValueError(f"Not an object key: {key!r}")
        return self._object_folder.joinpath(*parts)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
                raise LostIndex(self._index_name, "is damaged") from error
            cause = getattr(error, "strerror", None) or error
            raise StoreUnavailable(f"The store at {self.root} cannot be used: {cause}.") from error


def _pragma(db: sqlite3.Connection, name: str) -> int:
    value: int = db.execute(f"PRAGMA {name}").fetchone()[0]
    return value


def _apply(db: sqlite3.Connection, write: Write) -> None:
    where = (write.partition, write.key)
    row = db.execute(f"{_SELECT} AND key = ?", where).fetchone()
    if (row[1] if row else 0) != write.version:
        raise Conflict
    if isinstance(write, Put):
        values = (*where, write.version + 1, FORMAT, encode_item(write))
        db.execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?)", values)
    elif isinstance(write, Delete):
        db.execute("DELETE FROM items WHERE partition = ? AND key = ?", where)
