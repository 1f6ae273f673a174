"""The accounts' rows and figures in one currency, each naming its account."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from canary.common.record import Record, rounded_or_none
from canary.edge.model.rows import Scored, Tables
from canary.edge.model.terms import HORIZONS
from canary.edge.review.arithmetic import known, stable_id, sum_if_known, total
from canary.edge.review.household.members import Member
from canary.edge.review.ledger.posting import in_base

T = TypeVar("T")
R = TypeVar("R", bound=Record)
_RATES = ("rate", "horizon_fx")
_IDS = ("id", "episode_id", "delivery_id", "change_id")
_WITH_IDS = ("changes", "episodes", "open_options", "cycles", "movements", "ended_options")
_WITHOUT_A_RATE = {"pnl_status": "unavailable", "decision_impact_pct": None}
_REASONS = ("reason", "result_reason", "effect_reason")


class Share(NamedTuple):
    """How one account's rows become the household's."""

    label: str
    rate: Decimal | None
    """Of its base currency, at its last close."""
    ids: Mapping[str, str]
    """New ones for those that an earlier account has too."""
    first_contract: int

    def of(self, row: T) -> T:
        """A row or a record, without what is nested in it."""
        old: Any = row
        fields = dict(old) if isinstance(old, Record) else old._asdict()
        new: dict[str, Any] = {"account": self.label}
        if self.rate != 1:
            money = (name for name in fields if name.endswith("_base") or name in _RATES)
            new |= {name: rounded_or_none(in_base(fields[name], self.rate)) for name in money}
        if self.rate is None:
            new |= _WITHOUT_A_RATE | {name: fields.get(name) or "missing_fx" for name in _REASONS}
        if self.ids:
            new |= {name: self.ids[fields[name]] for name in _IDS if fields.get(name) in self.ids}
        if isinstance(fields.get("contract"), int):
            new["contract"] = fields["contract"] + self.first_contract
        new = {name: value for name, value in new.items() if name in fields}
        made: T = old.model_copy(update=new) if isinstance(old, Record) else old._replace(**new)  # type: ignore[assignment]
        return made


def shares_of(members: Sequence[Member], rates: Sequence[Decimal | None]) -> list[Share]:
    shares, taken, contracts = [], set[str](), 0
    for member, rate in zip(members, rates, strict=True):
        own = {row.id for name in _WITH_IDS for row in getattr(member.built.tables, name)}
        ids = {old: stable_id(old[: old.index("_") + 1], old + member.key) for old in own & taken}
        shares.append(Share(member.label, rate, ids, contracts))
        taken |= own
        contracts += len(member.book.ledger.histories)
    return shares


def joined(shares: Sequence[Share], lists: Iterable[Iterable[T]]) -> list[T]:
    return [share.of(row) for share, rows in zip(shares, lists, strict=True) for row in rows]


def joined_changes(shares: Sequence[Share], tables: Sequence[Tables]) -> list[Scored]:
    """The oldest first."""
    rows: list[Scored] = []
    for share, own in zip(shares, tables, strict=True):
        count, scores = len(own.changes), list(map(share.of, own.scores))
        blocks = (scores[at * count : (at + 1) * count] for at in range(len(HORIZONS)))
        rows += map(Scored, map(share.of, own.changes), zip(*blocks, strict=True))
    return sorted(rows, key=lambda row: (row.change.trading_day, row.change.time or datetime.min))


def added(records: Sequence[R], **others: object) -> R:
    """Amounts and counts are added up, and lists joined. Any other field is the first record's.

    A sum is unknown if a part is, except for one that says that it is only the known part.
    """

    def summed(name: str) -> object:
        values: list[Any] = [getattr(each, name) for each in records]
        if name.endswith("_base"):
            return total(known(values)) if name.startswith("known_") else sum_if_known(values)
        if name == "pnl_status":
            return values[0] if len(set(values)) == 1 else "partial"
        match values[0]:
            case bool():
                return any(values)
            case int() if None not in values:
                return sum(values)
            case list():
                rows = list(chain.from_iterable(values))
                return list(dict.fromkeys(rows)) if rows and isinstance(rows[0], str) else rows
            case dict():
                counts = Counter[str]()
                for each in values:
                    counts.update(each)
                return dict(sorted(counts.items()))
        return values[0]

    model = type(records[0])
    return model(
        **{name: summed(name) for name in model.model_fields if name not in others} | others
    )
