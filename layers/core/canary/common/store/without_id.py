"""Whether an index belongs to the objects, where one of them has no id, as in format 1."""

import json
import re
from collections.abc import Callable, Iterator

from canary.common.store.base import Item, StoredObject

FOLDERS = frozenset(
    ("originals", "evidence", "snapshots", "closes", "protection", "market", "runs", "backtests")
)
# Documents only: any two stores may hold the same empty table.
_DOCUMENT = re.compile(r'"([^"]+/[0-9a-f]{64}\.json)"')
_FOREIGN = "leads to objects that are not here, so it is another store's or they are gone"


def fault(
    query: Callable[[str], list[Item]], objects: Callable[[str], Iterator[StoredObject]]
) -> str | None:
    """It goes by what is most particular to one store, of all that the index leads to."""

    def holds(prefix: str) -> bool:
        return any("/." not in found.key for found in objects(prefix))  # a draft is no object

    edge = _documents(query("edge"))
    reviews = [key for key in edge if key.startswith("snapshots/")]
    if any(map(holds, reviews)):
        return None
    if statements := [f"originals/statements/{item.key}.xml.gz" for item in query("statements")]:
        return None if all(map(holds, statements)) else _FOREIGN
    results = _documents(query("runs") + query("backtests"))
    market = [f"market/versions/{item.data['version']}.json" for item in query("market")]
    if keys := results or market + edge:
        return None if any(map(holds, keys)) else _FOREIGN
    # Format 1's first import wrote the salt, then these objects, and may have died there.
    harmless = {"originals", "evidence"} if query("meta") else set()
    if any(holds(f"{folder}/") for folder in FOLDERS - harmless):
        return "is missing or empty, although the store holds data"
    return None


def _documents(items: list[Item]) -> list[str]:
    return _DOCUMENT.findall(json.dumps([item.data for item in items]))
