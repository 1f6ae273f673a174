"""The report of a backtest, from its stored windows. It replaces the last one in a single write."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from canary.common.store.base import Data, retry_on_conflict
from canary.hedging.deciders.rules.formation import short_formation
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.strategies import repeated_label
from canary.hedging.model.backtests.backtest import (
    MAX_STRATEGIES,
    BacktestStatus,
    StrategyChoice,
    StrategyReport,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.backtests.windows import first_session, one_after_another, overlap
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import SelectionReport
from canary.hedging.scoring.comparison import (
    Outcome,
    Outcomes,
    cautions,
    chained,
    of_strategies,
    report_strategy,
)
from canary.hedging.scoring.luck import draws_of, luck_of
from canary.hedging.scoring.performance import accounts_of, thinned
from canary.hedging.scoring.periods import split_at
from canary.hedging.scoring.repeats import report_repeats
from canary.hedging.scoring.report import selection_of
from canary.hedging.scoring.sweep import report_sweep
from canary.hedging.store.backtests import ROWS_A_PAGE, Backtest, Backtests, Slot, WindowState

_POINTS_IN_ALL = 24_000
"""Over the curves of all strategies, where there are many. One reply has room for these."""
_NAMED = 8


def summarise(services: Services, backtest_id: str) -> Backtest:
    def attempt() -> Backtest:
        # Read before the windows, so that a slow summary cannot replace a newer one.
        backtest, version = services.backtests.get(backtest_id)
        if backtest.status is not BacktestStatus.COMPLETED:
            backtest = _summarised(services, backtest)
            services.backtests.save(backtest, version)
        return backtest

    return retry_on_conflict(attempt)


def _summarised(services: Services, backtest: Backtest) -> Backtest:
    backtests, view, windows = services.backtests, services.view(backtest), backtest.windows()
    marks, asked = backtests.marks(backtest.id), backtest.request
    results, trials, remarks = [], [], []
    rows: list[WindowRow] = []
    for choice in asked.strategies:
        slots = [Slot(choice, window) for window in windows]
        states = [backtests.window(slot, marks.get(slot.key)) for slot in slots]
        result, outcomes = _strategy(backtest, choice, states, view)
        rows += [state.row for state in states]
        results.append(result)
        trials += [(choice, outcomes)] if choice.is_trial else []
        selections = [found for s in states if s.run and (found := selection_of(s.run))]
        remarks += [(choice.title, remark) for remark in _on_selections(choice, selections)]
    first = view.until(first_session(windows[0].start))
    plain = [row.model_dump(mode="json") for row in rows]
    content = {
        **_results(backtests, backtest.id, results),
        **_experiments(trials, view),
        "warnings": [
            *backtest.warnings,
            *of_strategies(remarks),
            *cautions(results, rows),
            *short_formation(first, asked.pair or view.pool, asked.formation_days),
        ],
        "pages": [
            backtests.put(backtest.id, "rows", {"rows": plain[at : at + ROWS_A_PAGE]})
            for at in range(0, len(plain), ROWS_A_PAGE)
        ],
    }
    whole = all(row.status is WindowStatus.COMPLETED for row in rows)
    status = BacktestStatus.COMPLETED if whole else BacktestStatus.INCOMPLETE
    summary = backtests.put(backtest.id, "summaries", content)
    return backtest.model_copy(update={"status": status, "summary": summary})


def _strategy(
    backtest: Backtest, choice: StrategyChoice, states: Sequence[WindowState], view: MarketView
) -> tuple[StrategyReport, Outcomes]:
    windows, asked = backtest.windows(), backtest.request
    apart = set(one_after_another(windows))
    outcomes = {
        window: Outcome(
            run.pair, accounts_of(run.records, asked.costs), state.draws or draws_of(run)
        )
        for window, state in zip(windows, states, strict=True)
        if window in apart and (run := state.run) and state.row.status is WindowStatus.COMPLETED
    }
    accounts = [outcome.accounts for outcome in outcomes.values()]
    result = report_strategy(
        choice,
        [state.row for state in states],
        [] if overlap(windows) else accounts,
        view,
        luck=luck_of(outcome.draws for outcome in outcomes.values()),
        split=split_at(chained(accounts), asked.cutoff) if asked.cutoff and accounts else None,
    )
    return result, outcomes


def _results(backtests: Backtests, backtest_id: str, results: Sequence[StrategyReport]) -> Data:
    """Of many strategies, the summary holds thinned curves and the keys of the whole ones."""
    kept, whole = [], {}
    for result in results:
        if len(results) > MAX_STRATEGIES and result.curves:
            curves = thinned(result.curves, _POINTS_IN_ALL // len(results))
            if curves.thinned:
                content = result.curves.model_dump(mode="json")
                whole[result.label] = backtests.put(backtest_id, "curves", content)
                result = result.model_copy(update={"curves": curves})
        kept.append(result.model_dump(mode="json"))
    return {"results": kept, "curves": whole}


def _experiments(trials: Sequence[tuple[StrategyChoice, Outcomes]], view: MarketView) -> Data:
    swept = [(choice, outcomes) for choice, outcomes in trials if choice.setting]
    repeated: dict[str, dict[str, Outcomes]] = {}
    for choice, outcomes in trials:
        if choice.repeat:
            repeated.setdefault(repeated_label(choice), {})[choice.title] = outcomes
    repeats = (report_repeats(label, runs) for label, runs in repeated.items() if len(runs) > 1)
    return {
        "sweep": report_sweep(swept, view).model_dump(mode="json") if swept else None,
        "repeats": [each.model_dump(mode="json") for each in repeats if each],
    }


def _on_selections(choice: StrategyChoice, selections: Sequence[SelectionReport]) -> Iterator[str]:
    total = len(selections)
    if left_out := Counter(symbol for each in selections for symbol in each.left_out):
        named = [f"{symbol} in {count:,}" for symbol, count in left_out.most_common(_NAMED)]
        more = f", and {len(left_out) - _NAMED:,} more" if len(left_out) > _NAMED else ""
        yield (
            f"some symbols could not be selected in all {total:,} windows, for want of prices. "
            f"Left out: {', '.join(named)}{more}."
        )
    tests: list[dict[str, Any]] = [each.figures for each in selections if each.passed]
    level = choice.parameters.get("level", 0.05)
    if choice.name == "cointegration" and (
        doubtful := sum(test.get("adjusted_p_value", 0) > level for test in tests)
    ):
        yield (
            f"in {doubtful:,} of {total:,} windows the pair passed its test, but could have by "
            "chance, given the number of pairs tested."
        )
