"""One row for each broker event, where queries with different fields reported it more than once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from canary.edge.model.evidence import Evidence, Fill
from canary.edge.review.arithmetic import grouped
from canary.edge.review.evidence.identity import EVENTS, Recognition, canonical_text
from canary.edge.review.evidence.overlaps import without_overlaps
from canary.edge.review.evidence.portfolios import without_partial_balances


class _Event:
    """The rows that describe one event. The newest that gives a field decides it."""

    def __init__(self, row: Any) -> None:
        self.rows = [row]
        self.row = row

    def add(self, row: Any) -> None:
        self.rows.append(row)
        self.rows.sort(key=lambda each: (each.generated, each.query), reverse=True)
        self.row = row._make(
            next((value for value in values if value is not None), None)
            for values in zip(*self.rows, strict=True)
        )
        if isinstance(row, Fill) and (stated := [r for r in self.rows if not r.day_inferred]):
            self.row = self.row._replace(day=stated[0].day, day_inferred=False)


def reconcile(evidence: Evidence) -> Evidence:
    evidence = without_overlaps(without_partial_balances(evidence))
    files = {each.query for each in evidence.statements if each.source == "activity_csv"}
    joined = {name: _joined(getattr(evidence, name), how, files) for name, how in EVENTS.items()}
    return replace(evidence, **joined)


def _joined(rows: Sequence[Any], recognition: Recognition, complete: set[str]) -> Sequence[Any]:
    """The rows of the `complete` queries are known to be in no other."""
    by_query = grouped((row.query, row) for row in rows)
    apart = [row for query in sorted(complete) for row in by_query.pop(query, ())]
    if len(by_query) < 2:
        return rows

    def richest_first(query: str) -> tuple[object, ...]:
        # A query with every identifier links two that share none.
        found = [any(map(identifier, by_query[query])) for identifier in recognition.identifiers]
        return (-sum(found), query)

    events: list[_Event] = []
    for query in sorted(by_query, key=richest_first):
        match = _Matching(recognition, list(events), by_query[query])
        match.by_identifiers()
        match.by_content()
        events += map(_Event, match.rows)
    return [event.row for event in events] + apart


class _Matching:
    """Pairs one query's rows with known events. Each event takes at most one of them."""

    def __init__(self, recognition: Recognition, events: list[_Event], rows: list[Any]) -> None:
        self.recognition = recognition
        self.events = events
        self.rows = rows

    def by_identifiers(self) -> None:
        for identifier in self.recognition.identifiers:
            self._pair(self.events, self.rows, identifier)

    def by_content(self) -> None:
        """Compares only what both sides give."""
        events = grouped((self._fields_present(event.row), event) for event in self.events)
        rows = grouped((self._fields_present(row), row) for row in self.rows)
        for known, new in product(sorted(events, reverse=True), sorted(rows, reverse=True)):
            if key := self._shared_content(known, new):
                self._pair(events[known], rows[new], key)
        self.rows = [row for group in rows.values() for row in group]

    def _fields_present(self, row: Any) -> tuple[tuple[bool, ...], ...]:
        identifiers = [identifier(row) for identifier in self.recognition.identifiers]
        groups = (identifiers, self.recognition.content(row), self.recognition.dates(row))
        return tuple(tuple(value is not None for value in group) for group in groups)

    def _shared_content(
        self, known: tuple[tuple[bool, ...], ...], new: tuple[tuple[bool, ...], ...]
    ) -> Callable[[Any], str] | None:
        identifiers, content, dates = (
            [at for at, both in enumerate(zip(a, b, strict=True)) if all(both)]
            for a, b in zip(known, new, strict=True)
        )
        if identifiers:
            return None  # both sides carry an identifier, and it has already told them apart

        def key(row: Any) -> str:
            values, days = self.recognition.content(row), self.recognition.dates(row)
            when = [days[at] for at in dates] or [next(filter(None, days), None)]
            return canonical_text([*(values[at] for at in content), *when])

        return key

    def _pair(
        self, events: list[_Event], rows: list[Any], key: Callable[[Any], Hashable | None]
    ) -> None:
        """Removes each pair from both lists."""
        waiting = grouped((key(event.row), event) for event in reversed(events))
        waiting.pop(None, None)
        paired, unpaired = set(), []
        for row in rows:
            candidates = waiting.get(key(row), [])
            for at in reversed(range(len(candidates))):
                if self._agree(candidates[at], row):
                    paired.add(event := candidates.pop(at))
                    event.add(row)
                    break
            else:
                unpaired.append(row)
        rows[:] = unpaired
        events[:] = [event for event in events if event not in paired]

    def _agree(self, event: _Event, row: Any) -> bool:
        """The strongest identifier that both carry decides."""
        for identifier in self.recognition.identifiers:
            known, new = identifier(event.row), identifier(row)
            if known and new:
                return known == new
        return True
