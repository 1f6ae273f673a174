"""A shortcut through the long runs of like rows that make up a large statement.

lxml makes a string of every name and value of a row, though most are never read. Once it has
parsed many rows with the same attributes, a pattern for exactly that layout takes over. The pattern
admits only what is plainly well-formed, and whatever it does not match goes back to lxml.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

ROWS_BEFORE_SHORTCUT = 100
MAX_LAYOUTS = 24

# No entity, no markup, and nothing that XML would forbid or normalise. The first is a third faster.
_ASCII_VALUE = r"[ !#-%'-;=-~]*+"
_ANY_VALUE = r'[^"<&\x00-\x1f\ufffe\uffff]*+'
_NAME = re.compile(r"\w+", re.ASCII).fullmatch

_RUN = 1024


class _Layout(NamedTuple):
    tag: str
    names: list[str]
    """The attributes that `match` captures."""
    match: Callable[[str, int], re.Match[str] | None]


class Repeats:
    """Stands between lxml and its target, whose `rows(tag, names, values)` gets each run."""

    def __init__(self, target: Any, wanted: Collection[str]) -> None:
        self._target = target
        self._wanted = wanted
        self._seen: Counter[int] = Counter()
        self._layouts: list[_Layout] = []
        self._started = 0
        self.end, self.doctype, self.close = target.end, target.doctype, target.close

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._started += 1
        self._target.start(tag, attributes)
        if len(self._layouts) < MAX_LAYOUTS:
            names = (tag, *attributes)
            self._seen[hash(names)] += 1
            if self._seen[hash(names)] == ROWS_BEFORE_SHORTCUT and all(map(_NAME, names)):
                self._layouts.append(self._layout(tag, attributes))

    def feed(self, text: str, parse: Callable[[str], None]) -> None:
        at = 0
        while at < len(text):
            end = text.find("/>", at) + 2
            piece, started = text[at:end] if end > at + 1 else text[at:], self._started
            parse(piece)
            at += len(piece)
            # Only a row that lxml itself has just taken as one proves that this is no comment.
            if self._started == started + 1 and self._layout_at(piece, 0):
                end = self._take_rows(text, at)
                parse("\n" * text.count("\n", at, end))  # so that its messages name the right line
                at = end

    def _take_rows(self, text: str, at: int) -> int:
        while layout := self._layout_at(text, at):
            values: list[tuple[str, ...]] = []
            while len(values) < _RUN and (row := layout.match(text, at)):
                values.append(row.groups())
                at = row.end()
            self._target.rows(layout.tag, layout.names, values)
        return at

    def _layout_at(self, text: str, at: int) -> _Layout | None:
        return next((layout for layout in self._layouts if layout.match(text, at)), None)

    def _layout(self, tag: str, attributes: Mapping[str, str]) -> _Layout:
        pattern = ""
        for name, example in attributes.items():
            value = _ASCII_VALUE if example.isascii() else _ANY_VALUE
            pattern += f' {name}="({value})"' if name in self._wanted else f' {name}="{value}"'
        wanted = [name for name in attributes if name in self._wanted]
        return _Layout(tag, wanted, re.compile(rf"[ \t\r\n]*+<{tag}{pattern} ?/>").match)
