"""From a query string or a JSON text to a validated model, for HTTP and MCP alike."""

import json
import math
from collections.abc import Collection, Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, NoReturn, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel

from canary.common.api.limits import MAX_JSON_DEPTH
from canary.common.checking import checked, refuse_unknown
from canary.common.errors import BadInput

Model = TypeVar("Model", bound=BaseModel)


def parse_json(text: str | bytes, what: str = "The request body") -> Any:
    try:
        value = json.loads(text, parse_constant=_not_a_number, parse_float=_finite)
        _check_depth(value)
        json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise BadInput(f"{what} is nested more than {MAX_JSON_DEPTH} levels deep.") from None
    except UnicodeError:
        raise BadInput(f"{what} is not valid Unicode text.") from None
    except ValueError as error:
        raise BadInput(f"{what} is not valid JSON: {error}.") from None
    return value


def from_json(model: type[Model], values: Any) -> Model:
    if isinstance(values, dict):
        refuse_unknown(values, model.model_fields, "argument")
    return checked(model, values)


def from_query(model: type[Model], pairs: Iterable[tuple[str, str]]) -> Model:
    """A list is repeated or comma-separated, and an object is JSON.

    Powertools' own reading of a query takes no JSON, and lets a misspelt or repeated name pass.
    """
    fields = {name: field.annotation for name, field in model.model_fields.items()}
    by_name: dict[str, list[str]] = {}
    for name, text in pairs:
        by_name.setdefault(name, []).append(text)
    refuse_unknown(by_name, fields, "parameter")
    values = {name: _query_value(name, texts, fields[name]) for name, texts in by_name.items()}
    return checked(model, values, strict=False)


def shape_of(annotation: Any) -> type[list[Any]] | type[dict[str, Any]] | None:
    """`list` or `dict` for a field that holds more than one value."""
    origin = get_origin(annotation) or annotation
    if origin in (Annotated, Union, UnionType):
        return next(filter(None, map(shape_of, get_args(annotation))), None)
    if not isinstance(origin, type) or issubclass(origin, str | bytes):
        return None
    if issubclass(origin, Mapping | BaseModel):
        return dict
    return list if issubclass(origin, Collection) else None


def _query_value(name: str, texts: list[str], annotation: Any) -> Any:
    shape = shape_of(annotation)
    if shape is list:
        return [part for text in texts for part in text.split(",") if part]
    if len(texts) > 1:
        raise BadInput(f"The parameter {name} is given {len(texts)} times. Give it once.")
    return parse_json(texts[0], f"The parameter {name}") if shape is dict else texts[0]


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [each for each in level if isinstance(each, dict | list)]
        if not nested:
            return
        level = [x for each in nested for x in (each.values() if isinstance(each, dict) else each)]
    raise RecursionError


def _finite(text: str) -> float:
    number = float(text)
    return number if math.isfinite(number) else _not_a_number(text)


def _not_a_number(text: str) -> NoReturn:
    raise ValueError(f"{text[:40]} is not a finite number")
