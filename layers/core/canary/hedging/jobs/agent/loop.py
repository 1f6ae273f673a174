"""The date loop for an outside agent. It trusts the result file, and not the exit status."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import combinations, count
from pathlib import Path

from canary.common.calendars.nyse import is_weekday
from canary.common.errors import BadInput, CanaryError
from canary.hedging.jobs.agent.calls import CallLog
from canary.hedging.jobs.runs import existing, only_model, set_status
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Action, Pair, Run, Status
from canary.hedging.model.runs.step import Skipped
from canary.hedging.scoring.audit import same_price
from canary.hedging.store.runs_folder import LEFT_ALONE, FolderRuns, write_result_file

DEFAULT_MODEL = "agent"
MAX_DAYS = 36_600
_LONGEST_PAUSE = 60

Agent = Callable[[date, bool, str], str | None]
"""Runs for a date, a first-day flag and a model. Returns what went wrong, if anything."""


class DayFailed(CanaryError):
    code = "agent_failed"


@dataclass(kw_only=True)
class AgentLoop:
    runs: FolderRuns
    view: MarketView
    agent: Agent
    model: str | None
    """None: the folder's only run, under whichever name the agent records it."""
    retries: int
    sleep: Callable[[float], None]
    tell: Callable[[str], None]
    calls: CallLog = field(default_factory=CallLog)
    """Where the server notes the agent's tool calls."""

    def run(self, start: date, end: date, *, weekends: bool = False) -> Run:
        """Resumes after the last record: an earlier day would see later prices in the file."""
        if not 0 <= (end - start).days < MAX_DAYS:
            raise BadInput(
                f"--end must be on or after --start, and within {MAX_DAYS:,} days of it."
            )
        days = [start + timedelta(offset) for offset in range((end - start).days + 1)]
        days = [day for day in days if weekends or is_weekday(day)]
        run = self._find()
        if run and run.records:
            self.view.pair(*run.pair)
            if end < run.records[0].date:
                raise BadInput(
                    f"{self.runs.place(run)} starts on {run.records[0].date}, after --end, so "
                    f"this cannot resume it. {self.runs.way_to_start_again(run)}",
                    code="run_exists",
                )
            days = [day for day in days if day > run.records[-1].date]
            self.tell(f"Resuming {self.runs.place(run)} after {run.records[-1].date}.")
        waiting = False
        for day in days:
            if skipped := self._skipped(run, day):
                self.tell(f"{day}  skipped: {skipped[1]}")
                waiting = skipped[0] is Reason.NOT_LOADED
                continue
            if run and run.status is not Status.IN_PROGRESS:
                run = set_status(self.runs, run.model, Status.IN_PROGRESS)
            run, waiting = self._day(run, day), False
            self.tell(f"{day}  {run.pair}  {run.records[-1].action}")
        if run is None:
            raise BadInput(f"No pair of the pool has prices on any day from {start} to {end}.")
        if waiting:
            self.tell("The run is partial: load the last days' prices, and run this again.")
        return set_status(self.runs, run.model, Status.PARTIAL if waiting else Status.COMPLETED)

    def _find(self) -> Run | None:
        model = self.model or only_model(self.runs)
        return self.runs.find(model) if model else None

    def _skipped(self, run: Run | None, day: date) -> tuple[Reason, str] | None:
        """No model is paid to find out that there is nothing to record."""
        if run:
            reason, prices, missing = check_day(self.view, run.pair, day)
            return None if prices else (reason, Skipped(day, reason, missing).explain(run.pair))
        loaded = self.view.until(day).loaded()
        if any(check_day(self.view, Pair(*legs), day).prices for legs in combinations(loaded, 2)):
            return None
        return Reason.NOT_LOADED, "no pair has prices"

    def _day(self, before: Run | None, day: date) -> Run:
        model = before.model if before else self.model or DEFAULT_MODEL
        for attempt in range(self.retries + 1):
            if attempt:
                self.sleep(min(2 ** (attempt - 1), _LONGEST_PAUSE))
            files = self._files(model if self.model else None)
            try:
                trouble = self.agent(day, before is None, model)
            finally:  # Also on Ctrl-C, or a resumed loop would take an unchecked file as good.
                outcome = self._accept(before, day, model, files)
            transcript = self.calls.take()
            if isinstance(outcome, Run):
                return self._with_calls(outcome, day, transcript) if transcript else outcome
            cause = f"{outcome}; {trouble}" if trouble else outcome
            self.tell(f"{day}  attempt {attempt + 1} of {self.retries + 1} failed: {cause}")
        if before:
            set_status(self.runs, model, Status.PARTIAL)
        raise DayFailed(
            f"The agent did not record {day}: {cause}. Run the same command again to resume."
        )

    def _with_calls(self, run: Run, day: date, transcript: list[dict[str, str]]) -> Run:
        figures = {**run.figures, day: {**run.figures.get(day, {}), "transcript": transcript}}
        return self.runs.update(
            run.model, lambda old: replace(existing(old, run.model), figures=figures)
        )

    def _accept(
        self, before: Run | None, day: date, model: str, files: dict[Path, bytes]
    ) -> Run | str:
        """The run with its new day. Or what is wrong, with the files put back as they were."""
        try:
            after = self._find()
            fault = self._fault(before, after, day) if after else self._nothing_written(model)
        except BadInput as error:
            after, fault = None, error.message.removesuffix(LEFT_ALONE).rstrip(". ")
        if after and not fault:
            return after
        for path, content in self._files(model if self.model else None).items():
            if content != files.get(path):
                fault += f" (its file is now {self._set_aside(path, day)})"
        for path, content in files.items():
            if not path.exists():
                write_result_file(path, content)
        return fault

    def _nothing_written(self, model: str) -> str:
        return f"it wrote no hedging_*_{run_id(model)}.json in {self.runs.root}"

    def _fault(self, before: Run | None, after: Run, day: date) -> str:
        if before and (after.pair != before.pair or run_id(after.model) != run_id(before.model)):
            return f"it replaced the run of {before.pair} with another"
        if outside := [leg for leg in after.pair if leg not in self.view.pool]:
            return f"it chose {outside[0]}, which is not in the pool"
        others = {record for record in after.records if record.date != day}
        if changed := others.symmetric_difference(before.records if before else ()):
            return f"it also wrote, changed or removed the record of {min(changed).date}"
        if len(others) == len(after.records):
            return "it wrote no record for that day"
        reason, prices, missing = check_day(self.view, after.pair, day)
        if prices is None:
            return f"it recorded the day, but {Skipped(day, reason, missing).explain(after.pair)}"
        if reason is not Reason.TRADING_DAY and after.records[-1].action is not Action.HOLD:
            return f"it recorded {after.records[-1].action} on a {reason}, which must be HOLD"
        _, *recorded, _ = next(record for record in after.records if record.date == day)
        for leg, price, served in zip(after.pair, recorded, prices, strict=True):
            if not same_price(price, served):
                return f"it recorded {leg} at {price:.8g}, but the price served is {served:.8g}"
        return ""

    def _files(self, model: str | None = None) -> dict[Path, bytes]:
        """One model's files only, where loops of other models may share the folder."""
        paths = self.runs.files_of(model) if model else self.runs.root.glob("hedging_*.json")
        return {path: path.read_bytes() for path in paths}

    def _set_aside(self, path: Path, day: date) -> Path:
        folder = self.runs.root / "rejected"
        folder.mkdir(exist_ok=True)
        names = (folder / f"{day}-{number}-{path.name}" for number in count(1))
        return path.replace(next(name for name in names if not name.exists()))
