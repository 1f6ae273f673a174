"""What can be asked of a review, the same over HTTP, MCP and the command."""

import re
from datetime import date
from functools import partial
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from canary.common.record import Record
from canary.edge.model.habit_rows import HabitKind
from canary.edge.model.habits import CostKey, HabitKey, IncomeKey
from canary.edge.model.labels import HABITS
from canary.edge.model.terms import Action, Direction, OptionKind, Window

MAX_PAGE = 1000
ALL_ACCOUNTS = "all"


def _window(value: Any) -> Any:
    text = str(value).strip().lower()
    return text.removesuffix("d") + "d" if text.removesuffix("d") in ("90", "365") else value


def _sessions(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value)  # true must not pass for 1
    return int(value) if value in ("1", "5", "20") else value


def _digits(value: Any) -> Any:
    """An account's digits may come as a number, which a refusal would repeat."""
    return str(value) if type(value) is int else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _upper(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


def _with_prefix(prefix: str, text: str) -> str:
    """A narrow table prints an id's digits alone."""
    if found := re.fullmatch(rf"(?:{prefix})?([0-9a-f]+)", text.strip().lower()):
        return prefix + found[1]
    if not text.startswith(prefix):
        raise ValueError(f"it should be an id such as {prefix}1a2b3c4d")
    return text


def _forwards(first: date | None, last: date | None) -> None:
    if first and last and first > last:
        raise ValueError(f"The first day, {first}, is after the last, {last}")


Query = TypeVar("Query", bound="PeriodQuery")
Sessions = Annotated[Literal[1, 5, 20], BeforeValidator(_sessions)]
Name = Annotated[str, Field(min_length=1, max_length=128)]
ChangeId = Annotated[Name, AfterValidator(partial(_with_prefix, "change_"))]
OptionId = Annotated[Name, AfterValidator(partial(_with_prefix, "option_"))]
Currency = Annotated[str, Field(pattern="^[A-Z]{3}$"), BeforeValidator(_upper)]
Sort = Literal["time", "symbol", "action", "notional", "impact_1", "impact_5", "impact_20"]


class AccountQuery(Record):
    account: Annotated[Name, BeforeValidator(_digits)] | None = Field(
        None, description="Needed only with several: `all`, or one's key, last digits or alias."
    )

    @property
    def names_all_accounts(self) -> bool:
        return (self.account or "").strip().lower() == ALL_ACCOUNTS


class DigestQuery(AccountQuery):
    currency: Currency | None = None


class PeriodQuery(AccountQuery):
    window: Annotated[Window, BeforeValidator(_window)] = Field(
        "365d", description="How far back from the last statement day."
    )
    window_end: date | None = Field(None, description="The window ends on this day instead.")
    year: int | None = Field(None, ge=1900, le=2200, description="A calendar year.")
    start: date | None = Field(None, description="A period's first day, included.")
    end: date | None = Field(None, description="A period's last day, included.")
    period: Annotated[Literal["mtd", "qtd", "ytd", "all"], BeforeValidator(_lower)] | None = Field(
        None, description="The month, quarter or year to the last statement day, or every day held."
    )
    snapshot: Name | None = Field(
        None, description="An earlier review: its id, or the date (YYYY-MM-DD) on which it stood."
    )
    currency: Currency | None = Field(
        None, description="Of all accounts together. Left out, that of the largest."
    )

    @property
    def names_a_period(self) -> bool:
        return bool(self.year or self.start or self.end or self.period)

    @property
    def is_a_window(self) -> bool:
        """One that ends with the statements."""
        return not (self.names_a_period or self.window_end)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = {
            "a window": self.window != "365d" or self.window_end,
            "a year": self.year,
            "a period": self.period,
            "a first and a last day": self.start or self.end,
        }
        if len(named := [way for way, is_used in ways.items() if is_used]) > 1:
            raise ValueError(f"Give {named[0]}, or {named[1]}, not both")
        _forwards(self.start, self.end)
        return self

    def as_query(self, model: type[Query], **more: object) -> Query:
        """Another question about the same account and period."""
        shared = {name: getattr(self, name) for name in PeriodQuery.model_fields}
        return model.model_construct(**shared | more)  # type: ignore[arg-type, return-value]


class EdgeQuery(PeriodQuery):
    horizon_sessions: Sessions | None = Field(
        None, description="Sessions after each trade. Left out, the longest well covered one."
    )
    limit: int = Field(3, ge=1, le=3, description="How many findings.")
    change_id: ChangeId | None = Field(
        None, description="Adds this change's arithmetic. Its first eight digits are enough."
    )
    option_id: OptionId | None = Field(None, description="Adds this option row's details.")
    since: Name | None = Field(
        None,
        description="Adds what is new since the close of a date, a snapshot's id, or `previous`.",
    )

    @model_validator(mode="after")
    def _one_detail(self) -> Self:
        if self.change_id and self.option_id:
            raise ValueError("Give a change_id or an option_id, not both")
        if self.since and not self.is_a_window:
            raise ValueError("since has its own days, so it takes no year, period or other dates")
        return self


class ChangeFilter(PeriodQuery):
    symbol: Name | None = Field(None, description="In any letter case, with the options on it.")
    action: Annotated[Action, BeforeValidator(_lower)] | None = None
    direction: Annotated[Direction, BeforeValidator(_lower)] | None = None
    date_start: date | None = Field(None, description="The first trading day, included.")
    date_end: date | None = Field(None, description="The last trading day, included.")
    stocks_only: bool = Field(False, description="Leave out what is not a stock or an ETF.")
    sort: Sort = "time"
    descending: bool = False
    cut_at_end: bool = Field(
        False, description="Score and value a period's changes only to its end, as its review does."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        _forwards(self.date_start, self.date_end)
        return self


class PageQuery(PeriodQuery):
    offset: int = Field(0, ge=0, le=10**9, description="A reply's next_offset gives the next page.")
    limit: int = Field(100, ge=1, le=MAX_PAGE, description="How many rows.")


class ChangesQuery(PageQuery, ChangeFilter):
    limit: int = Field(500, ge=0, le=MAX_PAGE, description="How many changes; 0 for totals alone.")


class PricesQuery(PeriodQuery):
    symbol: Name | None = Field(None, description="Every contract of this symbol.")
    change_id: Name | None = Field(None, description="Or the contract of this change.")


class SymbolsQuery(PageQuery):
    symbol: Name | None = Field(None, description="One row of `by_symbol`, in any letter case.")
    prefix: Name | None = Field(None, description="Or the rows whose symbols begin with this.")


class OptionsQuery(PageQuery):
    kind: OptionKind = Field("realized", description="Which of the review's lists of options.")


class HabitsQuery(PageQuery):
    kind: HabitKind = Field("round_trips", description="Which rows.")
    key: HabitKey | CostKey | IncomeKey | None = Field(
        None, description="Only this habit's orders, or this kind of payment."
    )
    symbol: Name | None = Field(None, description="In any letter case.")
    limit: int = Field(100, ge=1, le=5 * MAX_PAGE, description="How many rows.")

    @model_validator(mode="after")
    def _key_fits(self) -> Self:
        if self.key and self.kind != ("orders" if self.key in HABITS else "payments"):
            raise ValueError("A habit's key takes the kind orders, and any other the kind payments")
        return self
