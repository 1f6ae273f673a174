"""A result as JSON, whether it is a model or plain data that holds some."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

T = TypeVar("T")


def json_text(result: Any, **layout: Any) -> str:
    return _written(partial(to_json, **layout), result).decode()


def json_data(result: Any) -> Any:
    return _written(to_jsonable_python, result)


def _written(write: Callable[..., T], result: Any) -> T:
    try:
        return write(result, inf_nan_mode="null")
    except (PydanticSerializationError, TypeError):
        # A record's class is built on first use, and being read as part of another is not a use.
        _build_classes(result)
        return write(result, inf_nan_mode="null")


def _build_classes(value: Any) -> None:
    if isinstance(value, BaseModel):
        type(value).model_rebuild()
        value = vars(value)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _build_classes(item)
