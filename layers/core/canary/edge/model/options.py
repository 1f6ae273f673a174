"""The broker's own option results, in three scopes that are never added together."""

from datetime import date
from typing import Literal

from pydantic import Field, computed_field

from canary.common.record import Amount, Record
from canary.edge.model.listing import Page
from canary.edge.model.terms import Direction, Ending, PnlStatus


class Leg(Record):
    symbol: str | None
    underlying: str | None
    expiry: date | None
    strike: Amount | None
    put_call: str | None


class LegDetail(Leg):
    id: str
    multiplier: Amount | None
    side: str | None
    open_close: str | None
    quantity: Amount | None
    execution_price: Amount | None
    currency: str | None
    realized_pnl_base: Amount | None
    direct_costs_base: Amount | None
    missing_evidence: list[str]


class _Episode(Record):
    account: str | None = None
    id: str
    grouping: Literal["exact_order", "unlinked_execution", "option_event"]
    lifecycle: Literal["opening", "closing", "mixed", "unknown", "event"]
    event_type: Literal["exercise", "assignment", "expiration", "other"] | None
    booked_as: Literal["exercise", "assignment", "expiration", "other"] | None
    """Set when the broker booked these executions by itself."""
    underlying: str | None
    activity_from: str
    activity_to: str
    realized_pnl_base: Amount | None
    pnl_status: PnlStatus
    missing_evidence: list[str]
    settled_in: Literal["cash", "future"] | None = None
    """What an exercise or assignment delivered, where that was not shares."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def note(self) -> str | None:
        is_assigned = "assignment" in (self.event_type, self.booked_as)
        # One that has a result of its own has handed none on, whatever the statement leaves out.
        if not is_assigned or self.settled_in == "cash" or self.realized_pnl_base:
            return None
        delivered = self.settled_in or "stock"
        return f"On assignment the broker moves the premium into the {delivered}'s result."


class Episode(_Episode):
    legs: list[Leg]


class EpisodeDetail(_Episode):
    legs: list[LegDetail]


class OpenPosition(Record):
    account: str | None = None
    id: str
    symbol: str | None
    underlying: str | None
    snapshot_date: date
    expiry: date | None
    strike: Amount | None
    put_call: str | None
    open_pnl_base: Amount | None
    pnl_status: PnlStatus
    missing_evidence: list[str]


class OpenPositionDetail(OpenPosition):
    multiplier: Amount | None
    side: Direction
    quantity: Amount
    mark_price: Amount | None
    cost_basis_money: Amount | None
    currency: str | None


class OptionDetail(Record):
    id: str
    kind: Literal["realized_episode", "open_position"]
    episode: EpisodeDetail | None = None
    open_position: OpenPositionDetail | None = None


class OptionCoverage(Record):
    execution_episodes: int
    opening_episodes: int
    opening_only_zero_episodes: int
    closing_episodes: int
    mixed_episodes: int
    unknown_episodes: int
    event_episodes: int


class _Scope(Record):
    known_pnl_base: Amount | None
    positive_count: int
    negative_count: int
    flat_count: int
    complete_count: int
    unavailable_count: int
    total_count: int
    truncated: bool


class RealizedOptions(_Scope):
    total_base: Amount | None = Field(None, description="Null unless all of it is known.")
    partial_count: int
    episodes: list[Episode]


class OpenOptions(_Scope):
    snapshot_date: date | None
    positions: list[OpenPosition]


class Cycle(Record):
    account: str | None = None
    id: str
    symbol: str | None
    direction: Direction
    opened_at: str
    closed_at: str
    execution_count: int
    realized_pnl_base: Amount | None
    pnl_status: PnlStatus
    missing_evidence: list[str]
    linked_protection_count: int


class Cycles(Record):
    """Positions that went from flat to flat. Their money is already counted as realized."""

    completed_count: int
    complete_pnl_count: int
    open_contract_count: int
    excluded_contracts: int
    reasons: dict[str, int] = Field(
        description="Why a contract is left out: trades or positions are missing or disagree, it "
        "moved without a trade, or a fill is incomplete, flips the position, shares its second "
        "with an opposite one or has the wrong open/close mark. `opening_unproved` and "
        "`opened_before_window` leave out only one position."
    )
    known_pnl_base: Amount | None
    truncated: bool
    cycles: list[Cycle]


class EndedOption(Record):
    account: str | None = None
    id: str
    symbol: str | None
    underlying: str | None
    direction: Direction
    ending: Ending
    opened_on: date
    ended_on: date
    quantity: Amount
    """The contracts that were left at the end."""
    premium_base: Amount | None
    """The net cash of all its executions."""
    realized_pnl_base: Amount | None
    pnl_status: PnlStatus
    cash_settlement_base: Amount | None
    delivery_id: str | None
    """The movement that delivered its shares."""
    delivery_symbol: str | None
    delivery_quantity: Amount | None
    delivery_price: Amount | None


class EndedOptions(Record):
    """Positions from flat to flat that expired, or were exercised or assigned. On assignment the
    broker realizes zero and moves the premium into the stock's result, so never add the two."""

    total_count: int
    count_by_ending: dict[str, int]
    known_pnl_base: Amount | None
    premium_base: Amount | None
    truncated: bool
    positions: list[EndedOption]


class Options(Record):
    coverage: OptionCoverage
    realized: RealizedOptions
    open: OpenOptions
    cycles: Cycles
    ended: EndedOptions


OptionRow = EpisodeDetail | OpenPositionDetail | Cycle | EndedOption


class OptionList(Page):
    """Every row of one kind, the largest first and the unknown last."""

    rows: list[OptionRow] = []
