"""Reasons to doubt a run's score, and its report with the score on top."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import accumulate, pairwise

from canary.common.calendars.nyse import is_session, previous_session, sessions_between
from canary.common.errors import BadInput
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.detail import RunDetail
from canary.hedging.model.runs.positions import side_after
from canary.hedging.model.runs.report import Costs
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Action, DayRecord, Run
from canary.hedging.scoring.benchmark import score_records
from canary.hedging.scoring.periods import live_record
from canary.hedging.scoring.report import report_run

# A price rounded to cents, or kept in single precision, is still the loaded price. Half a cent is
# a large part of a penny stock, so rounding counts only up to half a per cent.
_CENT, _PRECISION, _MOST = 0.00501, 1e-6, 0.005


def detail_of(
    run: Run, view: MarketView | None, costs: Costs | None = None, *, reprice: bool = False
) -> RunDetail:
    """Without a view that holds both legs there is no rank, and prices are not compared."""
    if view and not all(view.last_date(leg) for leg in run.pair):
        view = None
    if reprice:
        run = _repriced(run, view)
    report, score = report_run(run, view, costs), score_records(run.records)
    warnings = [*report.warnings, *doubts(run, view)]
    if score.ruined_on:
        warnings.append(f"The equity was gone on {score.ruined_on}, so there is no Sharpe ratio.")
    fields = dict(score) | dict(report) | {"warnings": warnings}
    if view and (why := _unconfirmed_returns(run, view)):
        warnings.append(f"It gets no rank and no measure of luck, because {why}")
        fields |= {"rank": None, "luck": None}
    return RunDetail(
        id=run_id(run.model),
        live=run.live,
        live_record=live_record(run),
        repriced=reprice,
        **fields,
    )


def same_price(recorded: float, loaded: float) -> bool:
    return abs(recorded / loaded - 1) <= _rounding(loaded)


def restated(run: Run, view: MarketView) -> Run:
    """The run at the loaded prices. A day that has none keeps its own."""
    records = (
        DayRecord(record.date, *prices, record.action)
        if (prices := _loaded(run, view, record.date))
        else record
        for record in run.records
    )
    return replace(run, records=tuple(records))


def _repriced(run: Run, view: MarketView | None) -> Run:
    """A day without loaded prices is dropped, unless the return depends on it."""
    if view is None:
        raise BadInput(
            f"Repricing needs the prices of {run.pair}. Run `canary hedging load PATH`.",
            code="not_loaded",
        )
    priced = [record for record in run.records if _loaded(run, view, record.date)]
    if lacking := sorted(set(_scored_days(run)) - {record.date for record in priced}):
        raise BadInput(
            f"The run of {run.model} cannot be repriced: {run.pair} has no loaded prices for "
            f"{_listed(lacking)}.",
            code="not_loaded",
        )
    return restated(replace(run, records=tuple(priced)), view)


def _unconfirmed_returns(run: Run, view: MarketView) -> str | None:
    """A later split or dividend scales all of a leg's prices alike, which changes no return."""
    loaded = {r.date: prices for r in run.records if (prices := _loaded(run, view, r.date))}
    recorded = {r.date: (r.left_price, r.right_price) for r in run.records}
    for leg in (0, 1):
        both = [(recorded[day][leg], prices[leg]) for day, prices in loaded.items()]
        scales = [(ours / theirs, _rounding(ours) + _rounding(theirs)) for ours, theirs in both]
        if scales and max(s * (1 - e) for s, e in scales) > min(s * (1 + e) for s, e in scales):
            return (
                f"the returns of {run.pair[leg]} disagree with the loaded prices. --reprice scores "
                "the same decisions at those."
            )
    if loaded and (blind := [day for day in _scored_days(run) if day not in loaded]):
        return f"no loaded prices confirm its result on {_listed(blind)}."
    return None


def _scored_days(run: Run) -> list[date]:
    """The days whose prices set the return: those of the trades, and the last."""
    sides = accumulate((record.action for record in run.records), side_after, initial=0)
    moves = zip(run.records, pairwise(sides), strict=True)
    return [
        record.date
        for record, (before, after) in moves
        if before != after or record is run.records[-1]
    ]


def _loaded(run: Run, view: MarketView, day: date) -> tuple[float, float] | None:
    return view.pair_prices(run.pair, day if is_session(day) else previous_session(day))


def _rounding(price: float) -> float:
    return min(max(_CENT / price, _PRECISION), _MOST)


def doubts(run: Run, view: MarketView | None) -> Iterator[str]:
    if not run.records:
        yield "The run has no records."
        return
    recorded = {record.date for record in run.records}
    sessions = sessions_between(run.records[0].date, run.records[-1].date)
    if missing := [day for day in sessions if day not in recorded]:
        yield (
            f"Trading days are missing: {_listed(missing)}. "
            "The return across a gap counts as one day's."
        )
    closed = [r.date for r in run.records if r.action is not Action.HOLD and not is_session(r.date)]
    if closed:
        yield (
            f"An action is recorded while the market was closed: {_listed(closed)}. "
            "It is filled at the recorded prices."
        )
    if view:
        yield from price_doubts(run, view)


def price_doubts(run: Run, view: MarketView) -> Iterator[str]:
    unknown, differences = [], []
    for day, *prices, _ in run.records:
        loaded = _loaded(run, view, day)
        if loaded is None:
            unknown.append(day)
            continue
        for leg, price, known in zip(run.pair, prices, loaded, strict=True):
            if not same_price(price, known):
                differences.append((abs(price / known - 1), day, leg, price, known))
    if differences:
        _, day, leg, price, known = max(differences)
        days = len({difference[1] for difference in differences})
        yield (
            f"Recorded prices differ from the loaded ones on {days} of {len(run.records)} days, "
            f"most for {leg} on {day}: {price:.8g} recorded, {known:.8g} loaded. "
            "The score uses the recorded prices."
        )
    if unknown:
        yield f"No loaded prices confirm those recorded on {_listed(unknown)}."


def _listed(days: Sequence[date]) -> str:
    more = f" and {len(days) - 3} more" if len(days) > 3 else ""
    return ", ".join(day.isoformat() for day in days[:3]) + more
