"""Edge over MCP: the same models as the routes, with defaults that fit a model's context."""

from collections.abc import Callable
from datetime import datetime
from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from canary.common.api.mcp import Server, Tool
from canary.common.calendars.nyse import new_york_day
from canary.common.record import Record
from canary.edge.api import replies
from canary.edge.model.changes import ChangeList
from canary.edge.model.ids import ID_PREFIXES, whole_id
from canary.edge.model.queries import ChangesQuery, EdgeQuery, PeriodQuery
from canary.edge.model.reporting import Reporting
from canary.edge.model.review import Brief, Review
from canary.edge.queries.brief import brief_of
from canary.edge.queries.reader import EdgeReader

MAX_REVIEW_CHARACTERS = 60_000
"""About 20,000 tokens. Hosts commonly refuse a tool's reply from 25,000."""

_MANNERS = " Never recompute, add up or grade the figures. Null is unknown, never zero."
_INSTRUCTIONS = (
    "A read-only review of past Interactive Brokers trading. Start with canary_brief, then ask "
    "canary_edge for one part. Account P/L, trading against not trading, decision impact and "
    "option results are separate answers that are never added. Explain each figure as it is, with "
    "its coverage, and give no advice." + _MANNERS
)


class NoArguments(Record):
    pass


class ToolQuery(EdgeQuery):
    change_id: str | None = Field(None, max_length=128, description="Or its first eight digits.")
    option_id: str | None = Field(None, max_length=128, description="Or its first eight digits.")
    part: replies.Part | None = Field(None, description="Only this part.")
    full: bool = Field(False, description="Cut nothing, however long the reply.")

    @field_validator(*ID_PREFIXES)
    @classmethod
    def _whole_id(cls, text: str | None, info: ValidationInfo) -> str | None:
        prefix = ID_PREFIXES[info.field_name or ""]
        if text is not None and not (text := whole_id(text, prefix)).startswith(prefix):
            raise ValueError(f"Give an id such as {prefix}1a2b3c4d")
        return text

    @model_validator(mode="after")
    def _names_its_subject(self) -> Self:
        needed = {"change": "change_id", "option": "option_id", "since": "since"}.get(
            self.part or ""
        )
        if needed and not getattr(self, needed):
            raise ValueError(f"The part {self.part} needs {needed}")
        return self


class FewChanges(ChangesQuery):
    limit: int = Field(10, ge=0, le=200, description="How many changes; 0 for totals alone.")


def edge_server(reader: EdgeReader, clock: Callable[[], datetime]) -> Server:
    def brief(query: PeriodQuery) -> Brief:
        return brief_of(reader.review(EdgeQuery(**dict(query))), new_york_day(clock()))

    tools = [
        Tool(
            name="canary_brief",
            description="Start here. `lines` has the account's result and its sources, trading "
            "against not trading, the decisions' headline and the next steps. Relay a figure "
            "with its coverage." + _MANNERS,
            arguments=PeriodQuery,
            reply=_outline(Brief),
            call=brief,
        ),
        Tool(
            name="canary_edge",
            description="The review. Give a `part` for a short answer, such as part change with a "
            "change_id. Pass on any `remark` with its figure." + _MANNERS,
            arguments=ToolQuery,
            reply=_outline(Review),
            call=lambda query: _reply(reader.review(query), query),
        ),
        Tool(
            name="canary_changes",
            description="Changes of position, and movements such as deliveries. `totals` covers "
            "every match, listed or not. Its overlapping figures ignore later trades, so they are "
            "not separate observations." + _MANNERS,
            arguments=FewChanges,
            reply=_outline(ChangeList),
            call=lambda query: reader.changes(query, query.offset, query.limit),
        ),
        Tool(
            name="canary_reporting",
            description="Set-up health: the last refresh, missing Flex fields and closes, and the "
            "next steps." + _MANNERS,
            arguments=NoArguments,
            reply=_outline(Reporting),
            call=lambda _: _without_the_guide(reader.reporting()),
        ),
    ]
    return Server("canary_edge", tools, _INSTRUCTIONS)


def _without_the_guide(report: Reporting) -> Reporting:
    """A model is told what is missing. Every label of every section would crowd its context."""
    sections = [each.model_copy(update={"labels": []}) for each in report.requirements]
    return report.model_copy(update={"requirements": sections, "query_steps": []})


def _reply(review: Review, query: ToolQuery) -> replies.Json:
    data = review.model_dump(mode="json")
    if query.part:
        return replies.part_of(data, query.part, full=query.full)
    if query.full or review.as_of is None:
        return data
    if review.change or review.option:
        data = replies.around_one_row(data)
    return replies.fitted(data, MAX_REVIEW_CHARACTERS)


def _outline(reply: type[Record]) -> replies.Json:
    """A reply's fields by name. Whole schemas would take more room than most answers, and
    `/openapi.json` has them."""
    return {"type": "object", "properties": {name: {} for name in reply.model_fields}}
