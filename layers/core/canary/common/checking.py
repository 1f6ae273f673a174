"""What pydantic finds wrong, in the one wording that routes, tools, jobs and commands share."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from canary.common.errors import BadInput

M = TypeVar("M", bound=BaseModel)
_MAX_FAULTS = 5


def checked(model: type[M], values: object, what: str = "", *, strict: bool | None = None) -> M:
    """`values` as a `model`, or `BadInput` that begins with `what` and names each fault."""
    if not isinstance(values, dict):
        raise BadInput(f"{what or 'The arguments'} must be a JSON object, not {quoted(values)}.")
    try:
        return model.model_validate(values, strict=strict)
    except ValidationError as error:
        faults = describe_faults(error.errors(), model.model_fields)
        raise BadInput(f"{what}: {faults}" if what else faults) from None


def describe_faults(faults: Iterable[Mapping[str, Any]], known: Collection[str] = ()) -> str:
    return " ".join(_describe(fault, known) for fault in list(faults)[:_MAX_FAULTS])


def refuse_unknown(names: Iterable[str], known: Collection[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise BadInput(_unknown(name, known, kind))


def iso_day(text: object) -> date | None:
    """The date spelt exactly `YYYY-MM-DD`, or None."""
    if isinstance(text, str) and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        try:
            return date.fromisoformat(text)
        except ValueError:
            pass
    return None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word[:100].lower(), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def _describe(fault: Mapping[str, Any], known: Collection[str]) -> str:
    name = ".".join(map(str, fault["loc"]))[:80]
    if fault["type"] == "missing":
        return f"{name} is required."
    if fault["type"] == "extra_forbidden":
        return _unknown(name, known if len(fault["loc"]) == 1 else (), "argument")
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if not name:
        return f"{message}."
    _, should, rule = message.partition("should")
    rule = should + rule.partition(", unable")[0] if should else f"is wrong: {message}"
    return (
        f"{name} {rule}." if ", not " in rule else f"{name} {rule}, not {quoted(fault['input'])}."
    )


def _unknown(name: str, known: Collection[str], kind: str) -> str:
    expected = f" Expected: {', '.join(known)}." if known else ""
    return f"Unknown {kind} {quoted(name)}.{did_you_mean(name, known) or expected}"
