"""Driving a run with a decider, through the same daily step as any other run."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from canary.common.calendars.nyse import is_weekday
from canary.common.errors import BadInput
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.deciders.base import Decider, Decision, DecisionFailed, Selection, Situation
from canary.hedging.deciders.rules.formation import require_history, with_history
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.positions import side_after
from canary.hedging.model.runs.run import Action, DayRecord, Figures, Pair, Run, Strategy
from canary.hedging.model.runs.step import Skipped, take_step

_HOLD = Action.HOLD
_STRETCH = 1000


class Played(NamedTuple):
    records: list[DayRecord]
    figures: dict[date, Figures]
    skipped: list[Skipped]

    def onto(self, run: Run) -> Run:
        return run.with_records(*self.records, figures=self.figures)


def priced_on(view: MarketView, day: date) -> list[str]:
    return [symbol for symbol in view.pool if view.prices(symbol, day, day).dates]


def eligible(view: MarketView, decider: Decider, day: date) -> MarketView:
    """The view of `day`, among the symbols that are priced then and have the decider's history."""
    today = view.until(day)
    priced = priced_on(today, day)
    if len(priced) < 2:
        raise BadInput(
            f"No pair can be selected on {day}: fewer than two of {', '.join(view.pool)} "
            "have a price that day.",
            code="not_loaded",
        )
    return today.among(with_history(today, priced, decider.formation_days))


def select(view: MarketView, decider: Decider, day: date) -> Selection:
    """Among the symbols that are eligible on `day`, which is a trading day."""
    return decider.select(eligible(view, decider, day))


def open_run(
    view: MarketView,
    decider: Decider,
    day: date,
    *,
    name: str,
    model: str,
    pair: Pair | None = None,
) -> Run:
    """A run with nothing recorded yet. Its pair is the one given, or is selected on `day`."""
    if pair:
        view = view.among(pair)
    among = eligible(view, decider, day)
    selection = (
        Selection(pair, f"{pair} was given, not selected.") if pair else decider.select(among)
    )
    kept: dict[str, Any] = {
        "passed": selection.passed,
        "reason": selection.reason,
        "figures": dict(selection.figures),
    }
    if left_out := sorted(set(view.pool) - set(among.pool)):
        kept["left_out"] = left_out
    if selection.transcript:
        kept["transcript"] = list(selection.transcript)
    return Run(
        pair=selection.pair,
        model=model,
        strategy=Strategy(name, decider.parameters),
        figures={day: {"selection": kept}},
    )


def play(view: MarketView, decider: Decider, run: Run, days: Iterable[date]) -> Played:
    """Step through `days`, in order. The run's records from the first of them on are ignored."""
    played = Played([], {}, [])
    player = None
    for day in days:
        try:
            player = player or _Player(view, decider, run, day)
            outcome = take_step(view, run.pair, day, player.decide)
        except DecisionFailed as failure:
            failure.day = day
            raise
        if isinstance(outcome, Skipped):
            played.skipped.append(outcome)
            continue
        played.records.append(outcome)
        if figures := player.settle(outcome):
            played.figures[day] = figures
    # Recording a day again replaces its figures, but the pair was selected once and for all.
    for day in played.figures.keys() & run.figures.keys():
        if selection := run.figures[day].get("selection"):
            played.figures[day] = {"selection": selection, **played.figures[day]}
    return played


def weekdays(first: date, last: date) -> Iterator[date]:
    """The days that a run visits: holidays are recorded, and weekends are not."""
    days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    return filter(is_weekday, days)


def stretches(decider: Decider, days: Iterable[date]) -> list[list[date]]:
    """The days in groups, each to be stored before the next: one by one where days are paid for."""
    ahead = list(days)
    size = 1 if isinstance(decider, AgentDecider) else _STRETCH
    return [ahead[at : at + size] for at in range(0, len(ahead), size)]


class _Player:
    """Keeps a decider's situation in step with the records."""

    def __init__(self, view: MarketView, decider: Decider, run: Run, first: date) -> None:
        earlier = [record for record in run.records if record.date < first]
        started = earlier[0].date if earlier else first
        then = view.until(started)
        require_history(then, run.pair, decider.formation_days)
        self._decide = decider.decide
        self._situation = Situation(run.pair, started, 0, (), decider.form(then, run.pair))
        self._decision: Decision | None = None
        for record in earlier:
            self.settle(record)

    def decide(self, today: MarketView) -> Action:
        self._decision = decision = self._decide(today, self._situation)
        return decision.action

    def settle(self, record: DayRecord) -> Figures | None:
        """The figures behind the record, if it came of a decision."""
        if record.action is not _HOLD:
            now = self._situation
            if (side := side_after(now.side, record.action)) != now.side:
                self._situation = now._replace(side=side, trades=(*now.trades, record))
        decision, self._decision = self._decision, None
        if decision is None:
            return None
        figures = {"reason": decision.reason, **decision.figures}
        if decision.transcript:
            figures["transcript"] = list(decision.transcript)
        return figures
