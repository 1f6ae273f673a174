"""Protection records as JSON Lines. docs/method.md gives the format."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO

from canary.common.errors import BadInput
from canary.common.files.cells import shown, too_many
from canary.common.files.intake import Intake
from canary.common.files.text import Decoded, encoding_note
from canary.common.files.unpack import Document
from canary.edge.model.protection import ExecutionRecord, Proposal

MAX_BYTES = 64 * 2**20
MAX_VALUES = 4_000_000
MAX_VALUE = 500

Record = ExecutionRecord | Proposal

_KINDS: dict[str, type[ExecutionRecord] | type[Proposal]] = {
    "execution": ExecutionRecord,
    "proposal": Proposal,
}
_ANY_CASE = ("kind", "mode", "type", "bucket")
_NEXT_VALUE = re.compile(r"[{[]|[^\s,].*")
_OPENING = re.compile(r'(?is)(\[\s*)?\{[^}]*"kind"\s*:\s*"\s*(execution|proposal)')
_REMARK = re.compile(r"(#|//|```).*")


def read_protection(
    name: str,
    stream: BinaryIO,
    *,
    encoding: str | None = None,
    warn: Callable[[list[str]], None] = lambda _: None,
) -> dict[tuple[str, str], list[Record]]:
    """Records by account number and mode. One bad line refuses the file."""
    found: dict[tuple[str, str], list[Record]] = defaultdict(list)
    values = 0

    def read(document: Document) -> None:
        nonlocal values
        part, content = document.name, document.read(MAX_BYTES)
        # Counted before parsing, since a byte or two of JSON can cost a hundred in memory.
        if (values := values + sum(map(content.count, b",[{\n\r"))) > MAX_VALUES:
            raise too_many(name, MAX_VALUES, "values and lines")
        text = Decoded([content], encoding, name=part)
        for place, entry in _entries(part, "".join(text.lines())):
            try:
                fields = _fields(entry)
                found[fields["account"].upper(), fields["mode"]].append(_record(fields))
            except ValueError as error:
                raise BadInput(f"{part} was refused: {place}: {error}.") from None
        warn(encoding_note(part, text.encoding))

    intake = Intake(read, "protection records", MAX_BYTES)
    intake.stream(name, stream)
    warn(intake.warnings())
    if not found:
        raise BadInput(f"{name} was refused: it holds no records.")
    return found


def is_protection(document: Document) -> bool:
    return bool(_OPENING.match(document.opening))


def _entries(name: str, text: str) -> Iterator[tuple[str, Any]]:
    """Objects may also be indented over several lines, as jq prints them, or be in an array."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    line, start, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        if found[0] not in "{[":
            if not _REMARK.fullmatch(found[0]):
                raise _not_json(name, text.count("\n", 0, found.start()) + 1)
            end = found.end()
            continue
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            # A record that is cut short is only noticed on the line after it.
            noticed = text[: getattr(error, "pos", start + 1)].rstrip()
            raise _not_json(name, noticed.count("\n") + 1) from None
        if isinstance(value, list):
            yield from ((f"record {at}", entry) for at, entry in enumerate(value, 1))
        else:
            yield f"line {line}", value


def _not_json(name: str, line: int) -> BadInput:
    return BadInput(f"{name} was refused: line {line} is not JSON. Write one object on each line.")


def _fields(entry: Any) -> dict[str, str]:
    if not isinstance(entry, dict):
        raise ValueError("it is not a JSON object")
    values = {key.strip().lower(): value for key, value in entry.items()}
    fields = {}
    for name in ("kind", "account", "mode", *ExecutionRecord._fields, *Proposal._fields):
        value = "" if values.get(name) is None else values[name]
        if not isinstance(value, str) or len(value) > MAX_VALUE:
            raise ValueError(f"{name} must be text of up to {MAX_VALUE} characters")
        text = value.strip().encode(errors="replace").decode()
        fields[name] = text.lower() if name in _ANY_CASE else text
    # pandas writes whole numbers as 123.0 once their column has a gap.
    fields["conid"] = fields["conid"].removesuffix(".0")
    for name, (one, other) in (("kind", tuple(_KINDS)), ("mode", ("live", "paper"))):
        if fields[name] not in (one, other):
            stated = f"not {shown(fields[name])}" if fields[name] else "and is missing"
            raise ValueError(f'{name} must be "{one}" or "{other}", {stated}')
    for name in ("account", "execution_id" if fields["kind"] == "execution" else "type"):
        if not fields[name]:
            raise ValueError(f"{name} is missing")
    return fields


def _record(fields: dict[str, str]) -> Record:
    kind = _KINDS[fields["kind"]]
    if kind is Proposal and fields["time"]:
        fields["time"] = _instant(fields["time"])
    return kind(*(fields[name] for name in kind._fields))


def _instant(text: str) -> str:
    try:
        instant = datetime.fromisoformat(text.upper())
        if instant.tzinfo:
            return instant.astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"time {text[:40]!r} is not ISO 8601 with an offset, as 2025-03-14T14:30:00Z")
