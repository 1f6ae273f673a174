"""Edge over MCP: the same models as the routes, with defaults that fit a model's context."""

from collections.abc import Callable
from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from canary.common.api.mcp import Server, Tool
from canary.common.calendars.nyse import new_york_day
from canary.common.record import Record
from canary.edge.api import replies
from canary.edge.model.changes import ChangeList
from canary.edge.model.queries import AccountQuery, ChangesQuery, EdgeQuery, PeriodQuery
from canary.edge.model.reporting import Reporting
from canary.edge.model.review import Brief, Review
from canary.edge.queries.brief import brief_of
from canary.edge.queries.reader import EdgeReader

_MANNERS = " Never recompute, add up or grade the figures. Null is unknown, never zero."
_INSTRUCTIONS = (
    "A read-only review of past Interactive Brokers trading. Start with canary_brief, then ask "
    "canary_edge for one part. Account P/L, trading against not trading, decision impact and "
    "option results are separate answers that are never added. Explain each figure as it is, with "
    "its coverage, and give no advice." + _MANNERS
)
_SUBJECTS: dict[replies.Part, str] = {
    "change": "change_id",
    "option": "option_id",
    "since": "since",
}


class NoArguments(Record):
    pass


class ToolQuery(EdgeQuery):
    part: replies.Part | None = Field(None, description="Only this part.")
    full: bool = Field(False, description="Cut nothing, however long the reply.")

    @model_validator(mode="after")
    def _names_its_subject(self) -> Self:
        needed = self.part and _SUBJECTS.get(self.part)
        if needed and not getattr(self, needed):
            raise ValueError(f"The part {self.part} needs {needed}")
        return self


class FewChanges(ChangesQuery):
    limit: int = Field(10, ge=0, le=200, description="How many changes; 0 for totals alone.")
    full: bool = Field(False, description="With each score's close and the market beside it.")


def edge_server(reader: EdgeReader, clock: Callable[[], datetime]) -> Server:
    def brief(query: PeriodQuery) -> Brief:
        return brief_of(reader.review(EdgeQuery(**dict(query))), new_york_day(clock()))

    tools = [
        Tool(
            name="canary_brief",
            description="Start here: what was made in any period, in one account or all. For this "
            'year over all accounts, pass account "all" and period "ytd". `lines` has the result, '
            "each account's, the returns, the sources, trading against not trading, the headline "
            "and the next steps. Relay a figure with its coverage." + _MANNERS,
            arguments=PeriodQuery,
            reply=_outline(Brief),
            call=brief,
        ),
        Tool(
            name="canary_edge",
            description="The review's totals and `sentences`, for the same accounts and periods. A "
            "`part` has the rows: calendar for each month and year, habits for what the owner "
            "keeps doing, with round trips, costs and income. `since` a date gives those days' "
            "result, trades and payments. Pass on any `remark` with its figure." + _MANNERS,
            arguments=ToolQuery,
            reply=_outline(Review),
            call=lambda query: _review(reader.review(query), query),
        ),
        Tool(
            name="canary_changes",
            description="Changes of position, and movements such as deliveries, on any days held. "
            "`totals` covers "
            "every match, listed or not. Its overlapping figures ignore later trades, so they are "
            "not separate observations." + _MANNERS,
            arguments=FewChanges,
            reply=_outline(ChangeList),
            call=lambda query: _changes(reader, query),
        ),
        Tool(
            name="canary_reporting",
            description="Set-up health: the last refresh, missing Flex fields and closes, and the "
            "next steps." + _MANNERS,
            arguments=NoArguments,
            reply=_outline(Reporting),
            call=lambda _: _without_the_guide(reader.reporting(AccountQuery())),
        ),
    ]
    return Server("canary_edge", tools, _INSTRUCTIONS)


def _without_the_guide(report: Reporting) -> Reporting:
    """A model is told what is missing. Every label of every section would crowd its context."""
    sections = [each.model_copy(update={"labels": []}) for each in report.requirements]
    return report.model_copy(update={"requirements": sections, "query_steps": []})


def _review(review: Review, query: ToolQuery) -> Review | replies.Json:
    if query.full:
        return replies.part_of(review, query.part) if query.part else review
    # A question about one row, or about the days since, is answered with that alone.
    asked = (part for part, name in _SUBJECTS.items() if getattr(query, name))
    part = query.part or next(asked, None)
    return replies.short_part(review, part) if part else replies.overview(review)


def _changes(reader: EdgeReader, query: FewChanges) -> ChangeList | replies.Json:
    listing = reader.changes(query, query.offset, query.limit)
    if query.full:
        return listing
    return replies.short_changes(listing, may_end_early="limit" not in query.model_fields_set)


def _outline(reply: type[Record]) -> replies.Json:
    """A reply's fields by name. Whole schemas would take more room than most answers, and
    `/openapi.json` has them."""
    return {"type": "object", "properties": {name: {} for name in reply.model_fields}}
