"""Original statements, kept gzipped under the hash of their content, and never removed."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

from canary.common.record import Record
from canary.common.store.base import Data, Item, Put, Store

PARTITION = "statements"
FOLDER = "originals/statements"
_GZIP = 31


class Original(Record):
    digest: str
    version: int = 0
    accounts: list[str]
    date_format: str | None
    encoding: str | None = None
    imported_at: datetime
    summary: Data | None = None
    """What its import reported, so that a file that is held already is not parsed again."""

    @property
    def object_key(self) -> str:
        return f"{FOLDER}/{self.digest}.xml.gz"

    def put(self) -> Put:
        data = self.model_dump(mode="json", exclude={"digest", "version"})
        return Put(PARTITION, self.digest, self.version, data)


def find_original(store: Store, digest: str) -> Original | None:
    item = store.read(PARTITION, digest)
    return _original(item) if item else None


def all_originals(store: Store) -> list[Original]:
    return list(map(_original, store.query(PARTITION)))


def put_original(store: Store, original: Original, body: bytes) -> None:
    """How the file was read is noted beside it too, for the day that the index is lost."""
    store.put(original.object_key, body)
    if options := original.model_dump(include={"date_format", "encoding"}, exclude_none=True):
        store.put(_options_key(original.digest), json.dumps(options).encode())


def kept_originals(store: Store) -> Iterator[Original]:
    """Found without the index, so their accounts are not known."""
    for key, written_at in store.objects(f"{FOLDER}/"):
        if key.endswith(".xml.gz"):
            digest = key.removeprefix(f"{FOLDER}/").removesuffix(".xml.gz")
            options: Data = {"date_format": None}
            with suppress(ValueError, TypeError):
                options |= json.loads(store.get(_options_key(digest)) or b"{}")
            yield Original(digest=digest, accounts=[], imported_at=written_at, **options)


def _options_key(digest: str) -> str:
    return f"originals/options/{digest}"


class Archive:
    """Hashes and compresses a file on another core, while it is being parsed."""

    def __init__(self) -> None:
        self.digest = ""
        self.body = b""

    def tee(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        hashed, packer, packed = hashlib.sha256(), zlib.compressobj(1, wbits=_GZIP), []

        def keep(chunk: bytes) -> None:
            hashed.update(chunk)
            packed.append(packer.compress(chunk))

        with ThreadPoolExecutor(1) as worker:
            for chunk in chunks:
                kept = worker.submit(keep, chunk)
                yield chunk
                kept.result()
        self.digest, self.body = hashed.hexdigest(), b"".join([*packed, packer.flush()])


def _original(item: Item) -> Original:
    return Original(digest=item.key, version=item.version, **item.data)
