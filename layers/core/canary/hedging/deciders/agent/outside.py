"""An outside program as a decider. It is started once a day, and answers by tool or by file."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal

from pydantic import Field, PrivateAttr

from canary.common.errors import BadInput
from canary.hedging.deciders.agent import briefing
from canary.hedging.deciders.agent.base import Agent
from canary.hedging.deciders.agent.briefing import MAX_RESULT_CHARS, entry
from canary.hedging.deciders.base import Decision, DecisionFailed, Selection, Situation, today
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day
from canary.hedging.model.runs.run import Action, Figures, Pair, Run
from canary.hedging.scoring.audit import same_price
from canary.hedging.tools import Tool

MAX_CHARS_A_DAY = 400_000


@dataclass(kw_only=True)
class Visit:
    """One start of the program: what it is told and may see, and what it has answered."""

    view: MarketView
    task: str
    first_day: bool
    run: Run | None
    """The run so far. None until a pair is selected."""
    attempt: int = 0
    selection: Selection | None = None
    decision: Decision | None = None
    transcript: list[dict[str, str]] = field(default_factory=list)
    tool_calls: int = 0
    invalid_answers: int = 0
    _chars: int = 0

    @property
    def pair(self) -> Pair | None:
        return self.run.pair if self.run else self.selection and self.selection.pair

    def call(self, tool: Tool, arguments: Any, as_of: date | None) -> Any:
        """Answer one call of a tool, and keep it in the transcript."""
        answering = tool in briefing.ANSWERS
        self.tool_calls += not answering
        self._note("call", arguments, tool)
        try:
            reply = tool.call(self.view.until(as_of), arguments)
            if tool is briefing.select_pair:
                self._select(Selection(**reply))
            elif answering:
                self._decide(Decision(**reply))
        except BadInput as refusal:
            self.invalid_answers += answering
            self._note("error", {"error": refusal.message}, tool)
            raise
        self._note("result", {"data": reply}, tool)
        return reply

    def accept(self, written: Run) -> None:
        """Take the answer from the result file that the program left, or `BadInput` its fault."""
        day, before = today(self.view), set(self.run.records if self.run else ())
        if changed := {r for r in written.records if r.date != day} ^ before:
            raise BadInput(f"it also wrote, changed or removed the record of {min(changed).date}")
        if not written.records or (record := written.records[-1]).date != day:
            return
        self._select(Selection(self.view.pair(*written.pair), _reason(written.selection or {})))
        served = check_day(self.view, written.pair, day).prices or ()
        for leg, price, known in zip(written.pair, record[1:3], served, strict=False):
            if not same_price(price, known):
                raise BadInput(f"it recorded {leg} at {price:.8g}, but {known:.8g} was served")
        # It is handed the file again as it wrote it, also after a resume.
        kept = {} if before else {"recorded_as": written.model, "recorded_by": written.strategy}
        reason, extras = _reason(written.figures.get(day, {})), written.extras.get(day, {})
        figures = {name: value for name, value in kept.items() if value}
        self._decide(Decision(record.action, reason, figures, extras=extras))

    def _select(self, selection: Selection) -> None:
        if self.run and selection.pair != self.run.pair:
            raise BadInput(f"The pair is {self.run.pair}, and neither it nor its order can change.")
        if selection.pair != self.pair:
            self.decision = None
        self.selection = selection

    def _decide(self, decision: Decision) -> None:
        if self.pair is None:
            raise BadInput("There is no pair yet. Call select_pair first.")
        reason = check_day(self.view, self.pair, today(self.view)).reason
        if reason is not Reason.TRADING_DAY and decision.action is not Action.HOLD:
            raise BadInput(f"{decision.action} on a {reason} must be HOLD.")
        self.decision = decision

    def _note(self, role: str, value: Any, tool: Tool) -> None:
        if self._chars > MAX_CHARS_A_DAY:
            return
        text = briefing.as_json(value)
        if len(text) > MAX_RESULT_CHARS:
            text = f"{text[:MAX_RESULT_CHARS]}… (cut here; {len(text):,} characters were sent)"
        self._chars += len(text)
        self.transcript.append(entry(role, text, tool.name))
        if self._chars > MAX_CHARS_A_DAY:
            self.transcript.append(entry("system", "Later calls are not kept."))


Program = Callable[[Visit], str | None]
"""Starts the agent and waits for its end. Returns what went wrong, if anything."""


class CommandDecider(Agent):
    timeout: int = Field(default=1800, ge=1, le=86_400)
    transport: Literal["stdio", "http"] = "stdio"

    _program: Program = PrivateAttr()
    _selected: bool = PrivateAttr(default=False)
    _decided: Decision | None = PrivateAttr(default=None)
    """By the start that selected the pair."""

    def starting(self, program: Program) -> "CommandDecider":
        decider = self.model_copy()
        decider._program = program
        return decider

    def ask_pair(self, view: MarketView, history_from: date, rules: str) -> Selection:
        task = briefing.selection_task(today(view), history_from, view.pool)
        task = f"{rules}\n\n{task} Then decide today with record_decision."
        visit, figures = self._ask(Visit(view=view, task=task, first_day=True, run=None))
        assert visit.selection
        if visit.decision is None:
            return visit.selection._replace(figures=figures, transcript=visit.transcript)
        self._decided = _decision(visit, figures)
        return visit.selection

    def ask_action(self, view: MarketView, situation: Situation, rules: str) -> Decision:
        if decided := self._decided:
            self._decided = None
            return decided
        assert situation.run
        task = f"{rules}\n\n{briefing.decision_task(view, situation)}"
        first_day = not (situation.run.records or self._selected)
        return _decision(
            *self._ask(Visit(view=view, task=task, first_day=first_day, run=situation.run))
        )

    def _ask(self, blank: Visit) -> tuple[Visit, Figures]:
        figures = {"tool_calls": 0, "invalid_answers": 0}
        while True:
            visit = replace(blank, transcript=[entry("user", blank.task)])
            trouble = self._program(visit)
            figures["tool_calls"] += visit.tool_calls
            figures["invalid_answers"] += visit.invalid_answers
            self._selected |= visit.selection is not None
            if visit.decision or (visit.selection and not visit.run):
                return visit, figures
            if visit.first_day and visit.selection:  # It only named the pair that it was given.
                blank = replace(blank, first_day=False)
                continue
            figures["invalid_answers"] += not visit.invalid_answers
            blank = replace(blank, attempt=blank.attempt + 1)
            if blank.attempt > self.retries:
                refused = [each["text"] for each in visit.transcript if each["role"] == "error"]
                cause = trouble or (refused[-1] if refused else "it recorded nothing for the day")
                raise DecisionFailed(
                    f"The agent gave no answer in attempt {blank.attempt}: {cause.rstrip('.')}.",
                    code="agent_failed",
                    transcript=visit.transcript,
                    figures=figures,
                )


class BenchmarkAgent(CommandDecider):
    """As in the benchmark's own loop: it needs no history, and is asked on closed days too."""

    formation_days: int = 0


def _decision(visit: Visit, figures: Figures) -> Decision:
    assert visit.decision
    figures = {**figures, **visit.decision.figures}
    return visit.decision._replace(figures=figures, transcript=visit.transcript)


def _reason(figures: Figures) -> str:
    return str(figures.get("reason") or "")[: briefing.MAX_REASON_CHARS]
