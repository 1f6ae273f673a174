"""Any run, scored at the loaded prices wherever there are any, and the reasons to doubt it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from math import isclose

from canary.common.calendars.nyse import is_session, sessions_between
from canary.common.errors import BadInput
from canary.common.figures import some_of
from canary.hedging.model.market.splits import refuse_split_jumps
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import closing_of, last_session
from canary.hedging.model.runs.report import Costs, RunDetail, RunScore, RunSummary
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Action, DayRecord, Run
from canary.hedging.scoring.account import score_records
from canary.hedging.scoring.performance import live_record
from canary.hedging.scoring.report import head_of, report_run

# A price rounded to cents, or kept in single precision, is still the loaded price. Half a cent is
# a large part of a penny stock, so rounding counts only up to half a per cent.
_CENT, _PRECISION, _MOST = 0.00501, 1e-6, 0.005


def detail_of(
    run: Run, view: MarketView, costs: Costs | None = None, *, reprice: bool = False
) -> RunDetail:
    """With `reprice`, a run whose return rests on a day that is not loaded is refused."""
    view, jumps = _trusted(view, run)
    priced, loaded = _valued_daily(run, view), _loaded(run, view)
    report = report_run(priced, view if loaded else None, costs)
    recorded_days = {record.date for record in run.records}
    days = [day for day in report.days if day.date in recorded_days]
    # The return is set by the prices of the trades, and of the last day.
    blind = [day.date for day in days if (day.traded or day is days[-1]) and day.date not in loaded]
    if reprice and blind:
        raise BadInput(
            f"The run of {run.model} cannot be repriced: {run.pair} has no loaded prices for "
            f"{_listed(blind)}. Run `canary hedging load PATH`.",
            code="not_loaded",
        )
    score, recorded = _scores(run, priced)
    warnings = [*report.warnings, *record_doubts(run, view), *price_doubts(run, view), *jumps]
    if score.ruined_on:
        warnings.append(f"The equity was gone on {score.ruined_on}, so there is no Sharpe ratio.")
    fields = dict(score) | dict(report) | {"warnings": warnings, "days": days}
    if blind and loaded:
        warnings.append(f"It gets no rank and no luck: {_listed(blind)} has only its own prices.")
        fields |= {"rank": None, "luck": None}
    return RunDetail(
        id=run_id(run.model),
        live=run.live,
        live_record=live_record(priced),
        repriced=bool(loaded),
        recorded=recorded,
        **fields,
    )


def summary_of(run: Run, view: MarketView | None = None) -> RunSummary:
    live = live_record(run)
    score, recorded = _scores(run, _valued_daily(run, _trusted(view, run)[0]) if view else run)
    return RunSummary(
        id=run_id(run.model),
        **dict(head_of(run)),
        start_date=run.start,
        end_date=run.end,
        total_records=len(run.records),
        live=run.live,
        score=score,
        recorded=recorded,
        days_on_time=live.days_on_time if live else None,
    )


def restated(run: Run, view: MarketView) -> Run:
    """The run at the loaded prices. A day that has none keeps its own, on the loaded basis."""
    if not (loaded := _loaded(run, view)):
        return run
    known, records = next(r for r in run.records if r.date in loaded), []
    for record in run.records:
        known = record if record.date in loaded else known
        left, right = loaded[known.date]
        left *= record.left_price / known.left_price
        right *= record.right_price / known.right_price
        records.append(DayRecord(record.date, left, right, record.action))
    run = replace(run, records=tuple(records))
    return replace(run, closing=run.closing and closing_of(view, run, run.closing.date))


def _valued_daily(run: Run, view: MarketView) -> Run:
    """The restated run, held through each loaded session that it omits: ruin may lie there."""
    if (repriced := restated(run, view)) is run:
        return run
    omitted = ((day, view.pair_prices(run.pair, day)) for day in _omitted(run))
    held = (DayRecord(day, *prices, Action.HOLD) for day, prices in omitted if prices)
    return repriced.with_records(*held)


def _omitted(run: Run) -> list[date]:
    recorded = {record.date for record in run.records}
    sessions = sessions_between(run.records[0].date, run.records[-1].date)
    return [day for day in sessions if day not in recorded]


def same_price(recorded: float, loaded: float) -> bool:
    return abs(recorded / loaded - 1) <= min(max(_CENT / loaded, _PRECISION), _MOST)


def price_doubts(run: Run, view: MarketView) -> Iterator[str]:
    loaded, differences = _loaded(run, view), []
    for day, *prices, _ in run.records:
        for leg, price, known in zip(run.pair, prices, loaded.get(day, ()), strict=False):
            if not same_price(price, known):
                differences.append((abs(price / known - 1), day, leg, price, known))
    if differences:
        _, day, leg, price, known = max(differences)
        days = len({difference[1] for difference in differences})
        yield (
            f"Recorded prices differ from the loaded ones on {days} of {len(run.records)} days, "
            f"most for {leg} on {day}: {price:.8g} recorded, {known:.8g} loaded. "
            "Scores use the loaded prices."
        )
    unknown = [record.date for record in run.records if record.date not in loaded]
    if unknown and all(map(view.last_date, run.pair)):
        yield f"No loaded prices confirm those recorded on {_listed(unknown)}."


def _trusted(view: MarketView, run: Run) -> tuple[MarketView, list[str]]:
    """The view, or an empty one and the reason, if a split would pass for a return."""
    try:
        if run.records:
            refuse_split_jumps(view, run.pair, run.records[0].date, run.records[-1].date)
    except BadInput as jump:
        return view.until(date.min), [f"The loaded prices are not used. {jump.message}"]
    return view, []


def _scores(run: Run, priced: Run) -> tuple[RunScore, RunScore | None]:
    """The score, and the run's own if its prices give another return or it omits days."""
    score, own = score_records(priced.scored), score_records(run.scored)
    same = isclose(score.cumulative_return_pct, own.cumulative_return_pct, abs_tol=5e-4)
    return score, None if same and score.trading_days == own.trading_days else own


def _loaded(run: Run, view: MarketView) -> dict[date, tuple[float, float]]:
    """The loaded prices of those recorded days that have any."""
    found = ((r.date, view.pair_prices(run.pair, last_session(r.date))) for r in run.records)
    return {day: prices for day, prices in found if prices}


def record_doubts(run: Run, view: MarketView) -> Iterator[str]:
    if not run.records:
        yield "The run has no records."
        return
    if missing := _omitted(run):
        valued = not _omitted(_valued_daily(run, _trusted(view, run)[0]))
        yield f"Trading days are missing: {_listed(missing)}. " + (
            "The position is valued on them at the loaded prices."
            if valued
            else "Where no prices are loaded, the return across a gap counts as one day's."
        )
    closed = [r.date for r in run.records if r.action is not Action.HOLD and not is_session(r.date)]
    if closed:
        yield (
            f"An action is recorded while the market was closed: {_listed(closed)}. "
            "It is filled at the close before."
        )


def _listed(days: Sequence[date]) -> str:
    return some_of(list(map(str, days)), 3)
