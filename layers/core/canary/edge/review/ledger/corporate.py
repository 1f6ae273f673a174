"""Corporate actions: the rows of each, and every contract that it touches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Literal, NamedTuple

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import CorporateAction
from canary.edge.review.arithmetic import grouped
from canary.edge.review.evidence.contracts import Contracts
from canary.edge.review.ledger.posting import Posting

Kind = Literal["split", "rename", "merger", "spin_off", "maturity", "other"]

_KINDS: tuple[tuple[Kind, tuple[str, ...], str], ...] = (
    ("spin_off", ("SO", "CO"), r"\bSPIN[- ]?OFF|\bDEMERGER"),
    ("split", ("FS", "FI", "RS", "CS"), r"\bSPLIT\b"),
    ("rename", ("IC",), r"\bCHANGE TO\b"),
    ("merger", ("TC", "TO"), r"\bMERGE[DR]\b|\bTENDERED\b"),
    ("maturity", ("BM", "TM"), r"\bMATURITY\b"),
)
"""By the broker's code, or by the words of the description in a statement without codes."""
UNNAMED_PARENT = "unnamed_parent"
"""The cause of a posting on each stock that could be a spin-off's parent, where none is named."""
_SUBJECT = re.compile(r"([^(]+?)\s*\(([A-Z0-9]*\d[A-Z0-9]*)\)")


class ActionRows(NamedTuple):
    """A corporate action as the statement has it."""

    day: date
    """When the holdings change."""
    number: int
    """Its place among the day's."""
    kind: Kind
    rows: tuple[CorporateAction, ...]
    parents: frozenset[str]
    """What handed out the new shares or rights and kept its own quantity."""

    @property
    def conids(self) -> frozenset[str]:
        return self.parents | {row.conid for row in self.rows if row.conid}

    @property
    def lacks_parent(self) -> bool:
        return self.kind == "spin_off" and not self.parents and len(self.conids) < 2

    @property
    def ex_day(self) -> date:
        """When the price moves: the weekday after the evening's stamp, however late the shares."""
        day = min(row.day or self.day for row in self.rows) + DAY
        while not is_weekday(day):
            day += DAY
        return min(day, self.day)


class PostedAction(NamedTuple):
    """A corporate action in the ledger."""

    day: date
    postings: Sequence[Posting]

    @property
    def kind(self) -> str | None:
        return next((each.cause for each in self.postings if each.cause != UNNAMED_PARENT), None)

    @property
    def conids(self) -> set[str]:
        """The contracts that it is known to have touched."""
        return {each.conid for each in self.postings if each.cause != UNNAMED_PARENT}


def corporate_actions(
    rows: Iterable[CorporateAction], contracts: Contracts
) -> Iterator[ActionRows]:
    together = defaultdict(list)
    for row in rows:
        if day := row.report_day or row.day:
            # Each row's description ends with its own contract, in brackets.
            deed = (row.description or "").rpartition(" (")[0] or row.description
            name = row.action_id or deed or f"{row.kind} {row.currency} {row.day}"
            together[day, name].append(row._replace(conid=contracts.conid_of(row)))
    for day, of_day in groupby(sorted(together.items()), key=lambda item: item[0][0]):
        for at, (_, group) in enumerate(of_day):
            group.sort(key=lambda row: (row.quantity or 0, row.conid or ""))
            yield _action(day, at, group, contracts)


def actions_among(postings: Iterable[Posting]) -> list[PostedAction]:
    own = (each for each in postings if each.kind in ("action", "spun_off"))
    together = grouped(((each.statement_day, each.group), each) for each in own)
    return [PostedAction(day, group) for (day, _), group in sorted(together.items())]


def _action(
    day: date, number: int, rows: Sequence[CorporateAction], contracts: Contracts
) -> ActionRows:
    text = next((row.description for row in rows if row.description), "").upper().strip()
    by_code = (kind for kind, codes, _ in _KINDS if any(row.kind in codes for row in rows))
    by_words = (kind for kind, _, words in _KINDS if re.search(words, text))
    kinds: list[Kind] = [*by_code, *by_words, "other"]
    kind = kinds[0]
    moved = {row.conid for row in rows if row.quantity}
    parents = _subject(text, contracts)
    if kind == "spin_off":
        parents |= {row.conid for row in rows if row.conid}
    elif kind != "other" or not moved or parents & moved:
        parents = set()
    return ActionRows(day, number, kind, tuple(rows), frozenset(parents - moved))


def _subject(description: str, contracts: Contracts) -> set[str]:
    """What the action happened to: descriptions begin with `SYMBOL(ISIN)`, or the symbol alone."""
    if found := _SUBJECT.match(description):
        return contracts.named(found[2]) or contracts.named(found[1])
    return contracts.named(description.partition(" ")[0])
