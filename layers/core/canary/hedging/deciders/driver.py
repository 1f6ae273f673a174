"""The one loop that advances a run: for a step, a night, an outside agent or a backtest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from canary.common.errors import BadInput
from canary.hedging.deciders.agent.base import Agent
from canary.hedging.deciders.agent.outside import BenchmarkAgent, CommandDecider
from canary.hedging.deciders.base import Decider, Decision, DecisionFailed, Selection, Situation
from canary.hedging.deciders.rules.formation import require_history, with_history
from canary.hedging.model.market.splits import refuse_split_jumps
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day, last_session
from canary.hedging.model.runs.run import SIDES, Action, DayRecord, Figures, Pair, Run, Strategy

_STRETCH = 1000
_STORED_DAILY = 250
_CLOSED = Decision(Action.HOLD)


class OutOfTime(Exception):
    """The run is saved as far as it came, and another call goes on from there."""


class Fixed(Decider):
    """The action that a caller has decided on."""

    formation_days: int = 0
    action: Action

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        return Decision(self.action)


def priced_on(view: MarketView, day: date) -> list[str]:
    return [symbol for symbol in view.pool if view.prices(symbol, day, day).dates]


def eligible(view: MarketView, decider: Decider, day: date) -> MarketView:
    """The view of `day`, among the symbols that are priced then and have the decider's history."""
    today = view.until(day)
    priced = priced_on(today, last_session(day))
    if len(priced) < 2:
        raise BadInput(
            f"No pair can be selected on {day}: fewer than two of {', '.join(view.pool)} "
            "have a price that day.",
            code="not_loaded",
        )
    days = decider.formation_days
    refuse_split_jumps(today, priced, day - timedelta(days), day)
    return today.among(with_history(today, priced, days) if days else priced)


def open_run(
    view: MarketView,
    decider: Decider,
    day: date,
    *,
    name: str,
    model: str,
    pair: Pair | None = None,
) -> Run:
    """A run with nothing recorded yet. Its pair is `pair`, or is selected on `day`."""
    if pair:
        view = view.among(pair)
    among = eligible(view, decider, day)
    chosen = Selection(pair, f"{pair} was given, not selected.") if pair else decider.select(among)
    selection = {"passed": chosen.passed, "reason": chosen.reason, "figures": dict(chosen.figures)}
    if left_out := sorted(set(view.pool) - set(among.pool)):
        selection["left_out"] = left_out
    if chosen.transcript:
        selection["transcript"] = list(chosen.transcript)
    strategy = Strategy(name, decider.parameters)
    return Run(pair=chosen.pair, model=model, strategy=strategy, selection=selection)


def advance(
    view: MarketView,
    decider: Decider,
    run: Run,
    days: Iterable[date],
    save: Callable[[Run], Run] = lambda run: run,
    out_of_time: Callable[[], bool] = lambda: False,
) -> Run:
    """The run with `days` recorded. Its records from the first of them on are not consulted.

    `save` is called on the way, and before any failure is raised, so that no day is decided twice.
    What is returned is the caller's to save.
    """
    ahead = iter(days)
    stretch = list(islice(ahead, _stretch(decider, run)))
    while stretch:
        decided: list[tuple[DayRecord, Decision]] = []
        try:
            for each in _decisions(view, decider, run, stretch):
                decided.append(each)
        except BaseException:
            if decided:
                save(_with(run, decided))
            raise
        run = _with(run, decided)
        if stretch := list(islice(ahead, _stretch(decider, run))):
            run = save(run)
            if out_of_time():
                raise OutOfTime
    return run


def _stretch(decider: Decider, run: Run) -> int:
    """The days from one save to the next. A save writes the whole run, so a long one has fewer."""
    if isinstance(decider, Agent):
        return 1 + len(run.records) // _STORED_DAILY
    return _STRETCH + len(run.records)


def _decisions(
    view: MarketView, decider: Decider, run: Run, days: list[date]
) -> Iterator[tuple[DayRecord, Decision]]:
    """The decider is asked only on a trading day, and is handed a view that ends on that day."""
    day, always = days[0], isinstance(decider, BenchmarkAgent)
    try:
        situation = _situation(view, decider, run, day)
        formed = situation.started - timedelta(decider.formation_days)
        refuse_split_jumps(view, run.pair, formed, days[-1])
        for day in days:
            today = view.until(day)
            reason, prices, _ = check_day(today, run.pair, day)
            if prices:
                asked = always or reason is Reason.TRADING_DAY
                decision = decider.decide(today, situation) if asked else _CLOSED
                record = DayRecord(day, prices[0], prices[1], decision.action)
                situation = _after(situation, record)
                if situation.run:
                    situation = situation._replace(run=_with(situation.run, [(record, decision)]))
                yield record, decision
    except DecisionFailed as failure:
        failure.day = day
        raise


def _situation(view: MarketView, decider: Decider, run: Run, day: date) -> Situation:
    earlier = [record for record in run.records if record.date < day]
    started = earlier[0].date if earlier else day
    then = view.until(started)
    if decider.formation_days:
        require_history(then, run.pair, decider.formation_days)
    situation = Situation(run.pair, started, 0, [], decider.form(then, run.pair))
    for record in earlier:
        situation = _after(situation, record)
    if isinstance(decider, CommandDecider):
        return situation._replace(run=replace(run, records=tuple(earlier)))
    return situation


def _after(situation: Situation, record: DayRecord) -> Situation:
    side = SIDES.get(record.action, situation.side)
    if side == situation.side:
        return situation
    situation.trades.append(record)
    return situation._replace(side=side)


def _with(run: Run, decided: list[tuple[DayRecord, Decision]]) -> Run:
    figures: dict[date, Figures] = {}
    for record, (_, reason, own, transcript, _) in decided:
        if reason or own or transcript:
            kept = {"transcript": list(transcript)} if transcript else {}
            figures[record.date] = {"reason": reason, **own, **kept}
    extras = {record.date: decision.extras for record, decision in decided if decision.extras}
    return run.with_records(*(record for record, _ in decided), figures=figures, extras=extras)
