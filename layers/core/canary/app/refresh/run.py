"""One refresh, as it passes from step to step. On AWS it is the state machine's whole state, so
it is small and holds no token, query id or account number. A deploy can come between two steps,
and the command that follows a run may be of another release, so its required fields keep their
names."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from pydantic import ConfigDict, Field

from canary.common.calendars.nyse import new_york_day
from canary.common.health import Problem
from canary.common.record import Record

Task = Literal[
    "statement",
    "closes",
    "publish",
    "pool",
    "filings",
    "news",
    "live_runs",
    "clean_up",
    "health",
    "digest",
]
Status = Literal["done", "skipped", "partial", "failed"]

HEDGING_TASKS = ("pool", "filings", "news", "live_runs")
"""These fail the run and raise the alarm, but say nothing about the review."""

MAX_WAIT_MINUTES = 60
SEE_THE_CAUSE = "`canary refresh` tries again, and names the cause."
PROBE = {"check": True}
"""The input with which `canary check` tries the function out."""
_ROUNDS = 6
"""How often a step that ran out of time carries on, before the rest is left to the next run."""


class Options(Record):
    """The state machine's input, and the command's flags."""

    model_config = ConfigDict(extra="forbid", strict=True)

    force: bool = False
    """Download even after today's success, a lasting failure or the day's allowance."""
    year: bool = False
    """Download the whole year, whether or not it is due. Implies `force`."""
    wait_minutes: int = Field(default=MAX_WAIT_MINUTES, ge=1, le=MAX_WAIT_MINUTES)
    """How long one step may wait for an outside service."""


class Step(Record):
    task: Task
    label: str
    query: int = 0
    """For a statement, the query's place in the list."""


class Outcome(Record):
    status: Status
    message: str
    """For the owner's terminal and logs."""
    problem: Problem | None = None
    """For the API, which others may read."""
    permanent: bool = False
    unfinished: bool = False
    """Work is left for the next run."""


class StepResult(Outcome):
    task: Task
    label: str


class Progress(Record):
    """How far the current step has come."""

    since: datetime
    counts: dict[str, int] = {}
    """Its requests, rounds, and waits for each cause."""


class Wait(NamedTuple):
    """The step is to be called again."""

    seconds: float
    reason: str
    counted: Sequence[str] = ()
    """What this call adds one to, in `Progress.counts`."""


class Run(Record):
    id: str
    started_at: datetime
    options: Options
    configured: bool
    """Whether anything is set up for it to do."""
    steps: tuple[Step, ...]
    """Those still to do."""
    progress: Progress
    results: tuple[StepResult, ...] = ()
    wait_seconds: int = 0
    waiting_for: str = ""

    @property
    def today(self) -> date:
        return new_york_day(self.started_at)

    @property
    def forced(self) -> bool:
        return self.options.force or self.options.year

    @property
    def failures(self) -> list[StepResult]:
        return [result for result in self.results if result.status == "failed"]

    @property
    def has_rounds_left(self) -> bool:
        return self.progress.counts.get("rounds", 0) < _ROUNDS

    def can_wait(self, seconds: float, now: datetime) -> bool:
        left = self.progress.since + timedelta(minutes=self.options.wait_minutes) - now
        return seconds <= left.total_seconds()


def failed(problem: Problem, cause: str = "", *, permanent: bool = False) -> Outcome:
    """The owner is told `cause`, where it says more than the API may."""
    message = cause[:1000] or problem.message
    return Outcome(status="failed", message=message, problem=problem, permanent=permanent)
