"""Runs as the API and `canary hedging score` report them."""

from canary.common.record import Record
from canary.hedging.model.runs.report import LiveRecord, RunReport
from canary.hedging.model.runs.run import RunSummary, Score


class RunDetail(RunReport, Score):
    """The benchmark's figures as top-level keys, and then the whole report."""

    id: str
    live: bool
    live_record: LiveRecord | None = None
    repriced: bool = False
    """Whether the loaded prices were scored in place of the recorded ones."""


class RunList(Record):
    runs: list[RunSummary]
    total: int
    next_offset: int | None
