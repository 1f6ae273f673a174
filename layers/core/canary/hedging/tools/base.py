"""What a tool is, and how its arguments are checked and refused."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Self, get_type_hints

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from canary.common.checking import checked, iso_day
from canary.common.errors import BadInput
from canary.common.record import Record
from canary.hedging.model.market.view import MarketView


def _day(value: object) -> date:
    day = iso_day(value)
    if day is None:
        raise ValueError("should be a real date of the form YYYY-MM-DD")
    return day


def _as_integer(value: object) -> object:
    """JSON does not tell 300.0 from 300."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Day = Annotated[date, BeforeValidator(_day)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_as_integer)]
Symbol = Annotated[str, Field(description="A ticker of the pool, as get_stock_pool lists it.")]


class Arguments(Record):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class DateRange(Arguments):
    date_start: Day = Field(description="The first date, YYYY-MM-DD, included.")
    date_end: Day = Field(description="The last date, YYYY-MM-DD, included.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.date_start > self.date_end:
            raise ValueError(f"date_start {self.date_start} is after date_end {self.date_end}")
        return self


class SymbolRange(DateRange):
    symbol: Symbol


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    reply: Any
    """The reply's type. Replies are typed dictionaries, ready for JSON as they are."""
    function: Callable[[MarketView, Any], Any]

    def call(self, view: MarketView, arguments: object) -> Any:
        """The reply to these JSON arguments, or `BadInput` naming the argument at fault."""
        try:
            asked = checked(self.arguments, {} if arguments is None else arguments)
        except BadInput as error:
            raise BadInput(f"{self.name}: {error.message}", code="bad_arguments") from None
        return self.function(view, asked)

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema()


def tool(function: Callable[[MarketView, Any], Any]) -> Tool:
    """The function's name, docstring and annotations are the tool's definition."""
    hints = get_type_hints(function)
    description = " ".join((inspect.getdoc(function) or "").split())
    return Tool(function.__name__, description, hints["asked"], hints["return"], function)


def refuse_later(view: MarketView, argument: str, day: date) -> None:
    if view.as_of and day > view.as_of:
        raise BadInput(
            f"{argument} {day} is after as_of {view.as_of}, where the data ends. "
            f"Ask for {view.as_of} or earlier.",
            code="after_as_of",
        )
