"""Which outside closes an account's review needs, kept so that asking needs no ledger."""

import hashlib
from array import array
from collections.abc import Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from pydantic import TypeAdapter

from canary.common.store.base import Store
from canary.common.store.documents import get_document, put_document
from canary.edge.store.evidence import FOLDER
from canary.prices.model.closes import NeededCloses, OutsideCloses


class Needs(NamedTuple):
    stocks: Sequence[NeededCloses]
    funds: Sequence[NeededCloses]
    """The index funds that the account is compared with."""


def put_needs(store: Store, needs: Needs) -> str:
    content = {
        kind: [[need.listing._asdict(), str(need.first), str(need.last)] for need in each]
        for kind, each in needs._asdict().items()
    }
    return put_document(store, FOLDER, content)


def get_needs(store: Store, key: str) -> Needs:
    return TypeAdapter(Needs).validate_python(get_document(store, key))


def digest_of(closes: OutsideCloses) -> str:
    digest = hashlib.sha256(repr(sorted(closes.without_source)).encode())
    for kind in (closes.by_conid, closes.benchmarks, closes.total_return):
        digest.update(repr({name: len(series) for name, series in kind.items()}).encode())
        for each in chain.from_iterable(kind.values()):
            digest.update(f"{each.source} {each.split_adjusted} {len(each.closes)}".encode())
            digest.update(array("i", map(date.toordinal, each.closes)))
            digest.update(" ".join(map(str, each.closes.values())).encode())
    return digest.hexdigest()[:32]
