"""Every strategy of some backtests, compared with one of them."""

from collections import Counter
from collections.abc import Sequence

from canary.common.errors import BadInput, NotFound
from canary.hedging.model.backtests.backtest import BacktestReport, BacktestStatus, StrategyReport
from canary.hedging.model.backtests.experiments import (
    BacktestComparison,
    Compared,
    ComparisonQuery,
    Difference,
)
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.scoring.comparison import DRAWS, adjusted, measure

MAX_COMPARED = 250


def compare(
    reader: BacktestReader, ids: Sequence[str], asked: ComparisonQuery
) -> BacktestComparison:
    # The full curves are read one at a time, below.
    reports = [reader.report(each, limit=0, full_curves=False) for each in dict.fromkeys(ids)]
    for report in reports:
        _check(reports[0], report)
    labels = Counter(label for report in reports for label in report.strategies)
    if not 2 <= labels.total() <= MAX_COMPARED:
        raise BadInput(f"A comparison takes 2 to {MAX_COMPARED} strategies, not {labels.total()}.")
    entries = [
        (_compared(report, result, shared=labels[result.label] > 1), result.label)
        for report in reports
        for result in report.results
    ]
    named = (e for e in entries if asked.against in (None, e[1], f"{e[0].backtest}/{e[1]}"))
    if (against := next(named, None)) is None:
        known = ", ".join(compared.label for compared, _ in entries)[:500]
        raise NotFound(f"{asked.against!r} is none of {known}.", code="unknown_strategy")
    curves = {report.id: reader.curves(report.id) for report in reports}
    if (baseline := curves[against[0].backtest](against[1])) is None:
        raise BadInput(
            f"The baseline {against[0].label} has no overall figure. Resume its backtest, or name "
            "another with --against."
        )

    def difference(compared: Compared, label: str) -> Difference:
        own = curves[compared.backtest](label)
        lacking = {"withheld": "It has no overall figure."}
        return Difference(
            **dict(compared), **(measure(own, baseline, asked.view) if own else lacking)
        )

    differences = adjusted([difference(*entry) for entry in entries if entry is not against])
    terms = reports[0].request.costs.describe() if asked.view == "realistic" else "no costs"
    return BacktestComparison(
        against=against[0],
        view=asked.view,
        market_version=reports[0].market_version,
        differences=differences,
        method=(
            f"Returns in the {asked.view} view ({terms}), less that of {against[0].label} on the "
            f"same days. Each 95% interval is from {DRAWS:,} draws of a block bootstrap of the "
            "paired daily returns. Significance is at 5%, allowing for the number of comparisons "
            f"({sum(each.p_value is not None for each in differences)}) by Holm's method."
        ),
    )


def _check(first: BacktestReport, report: BacktestReport) -> None:
    if report.status is BacktestStatus.RUNNING:
        raise BadInput(f"{report.id} has not run to its end, so it cannot be compared yet.")
    terms = [
        {
            "data versions": each.market_version.rpartition("/")[2][:12],
            "pools": ", ".join(sorted(each.pool)),
            "costs": each.request.costs.describe(),
        }
        for each in (first, report)
    ]
    if unlike := [name for name in terms[0] if terms[0][name] != terms[1][name]]:
        both = (
            f"{name} ({terms[0][name][:200]} against {terms[1][name][:200]})" for name in unlike
        )
        raise BadInput(
            f"{first.id} and {report.id} have different {' and '.join(both)}, so they do not "
            "compare. Run one of them again as the other was run.",
            code="not_comparable",
        )


def _compared(report: BacktestReport, result: StrategyReport, *, shared: bool) -> Compared:
    return Compared(
        label=f"{report.id}/{result.label}" if shared else result.label,
        backtest=report.id,
        canary_version=report.canary_version,
        source_hash=result.source_hash,
        served_models=result.conduct.served_models if result.conduct else [],
    )
