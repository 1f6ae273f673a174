"""From an attribute's text to its value, a column at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal
from functools import partial
from typing import Any

from canary.edge.model.evidence import PLACES
from canary.edge.statements.flex.manifest import Kind

BLANKS = frozenset({"", "-", "--", "N/A", "n/a", "MULTI"})
MAX_TEXT = 200
MAX_DIGITS = 15

_NO_ID = BLANKS | {"0"}
_NUMBER = re.compile(
    r"[+-]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+(\.\d*)?)([eE][+-]?\d{1,3})?", re.ASCII
)
_PLAIN = rf"-?\d{{1,{MAX_DIGITS}}}+(?:\.\d{{1,{PLACES}}}+)?+"
is_plain = re.compile(_PLAIN, re.ASCII).fullmatch
_are_plain = re.compile(rf"(?:{_PLAIN}\0)*+", re.ASCII).fullmatch
_PURPOSES = {
    "lending_income": re.compile(r"SYEP|MANAGED SECURITIES|LENDING|YIELD ENHANCEMENT"),
    "borrow_fees": re.compile(r"BORROW FEE"),
    "margin_interest": re.compile(r"\bDEBIT INT"),
    "credit_interest": re.compile(r"\bCREDIT INT"),
    "bond_interest": re.compile(r"\bCOUPON\b|ACCRUED INT|BOND INT"),
}
_MEMO_SIZE = 4_000
_FEW = 32

Converter = Callable[[Sequence[str | None]], list[Any]]


class Malformed(ValueError):
    def __init__(self, text: str, problem: str) -> None:
        super().__init__(f"{text[:40]!r} {problem}")
        self.text = text


class Memo(dict[str | None, Any]):
    """Converts each distinct text once. Equal values then share one object, which saves memory."""

    def __init__(self, convert: Callable[[str], Any]) -> None:
        self._convert = convert

    def __missing__(self, text: str | None) -> Any:
        bare = text.strip() if text else ""
        try:
            value = self[text] = None if bare in BLANKS else self._convert(bare)
        except Malformed as error:
            error.text = text or ""
            raise
        return value

    def column(self, texts: Sequence[str | None]) -> list[Any]:
        values = list(map(self.__getitem__, texts))
        if len(self) > _MEMO_SIZE:
            self.clear()
        return values


def converters() -> dict[Kind, Converter]:
    """Dates stay text for now: their day and month order is decided once for the whole file."""
    text = Memo(_text).column
    return {
        Kind.TEXT: text,
        Kind.CODE: Memo(lambda code: _text(code).upper()).column,
        Kind.ID: partial(_unique_texts, _NO_ID),
        Kind.NUMBER: partial(_numbers, Memo(number)),
        Kind.DAY: text,
        Kind.TIME: text,
        Kind.MOMENT: partial(_unique_texts, BLANKS),
        Kind.PURPOSE: Memo(purpose_of).column,
        Kind.DESCRIPTION: Memo(lambda text: text[: 2 * MAX_TEXT]).column,
    }


def forgiving(convert: Converter, texts: Sequence[str | None]) -> list[Any]:
    """A column in which a malformed value is missing."""
    try:
        return convert(texts)
    except Malformed:
        if len(texts) == 1:
            return [None]
        return [forgiving(convert, [text])[0] for text in texts]


def joined(texts: Iterable[str]) -> str:
    """For one pattern to check a whole column. XML cannot hold the character that ends each."""
    return "\0".join([*texts, ""])


def number(text: str) -> Decimal:
    if is_plain(text):
        return Decimal(text)
    if not _NUMBER.fullmatch(text):
        raise Malformed(text, "is not a number")
    value = Decimal(text.replace(",", ""))
    if value and value.adjusted() >= MAX_DIGITS:
        raise Malformed(text, f"has more than {MAX_DIGITS} digits before the point")
    return Context(prec=MAX_DIGITS + PLACES + 1).quantize(value, Decimal(1).scaleb(-PLACES))


def purpose_of(description: str) -> str | None:
    """What an interest row was for. Only its description tells, and that text is not kept."""
    words = description[:300].upper()
    return next((purpose for purpose, sign in _PURPOSES.items() if sign.search(words)), None)


def _numbers(memo: Memo, texts: Sequence[Any]) -> list[Any]:
    """Prices and amounts seldom repeat, so they are checked in one go and not remembered."""
    seldom_repeat = len(set(texts)) > max(len(texts) // 2, _FEW)
    if seldom_repeat and all(texts) and _are_plain(joined(texts)):
        return list(map(Decimal, texts))
    return memo.column(texts)


def _text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise Malformed(text, f"is longer than {MAX_TEXT} characters")
    return text


def _unique_texts(blanks: frozenset[str], texts: Sequence[Any]) -> list[Any]:
    """Nearly all differ, so remembering them would only cost time."""
    _text(max(filter(None, texts), key=len, default=""))
    bare = list(map(str.strip, texts if all(texts) else [text or "" for text in texts]))
    return bare if blanks.isdisjoint(bare) else [None if text in blanks else text for text in bare]
