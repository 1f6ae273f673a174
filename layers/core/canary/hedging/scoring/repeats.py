"""How much a model's runs of the same windows differ."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import comb, sqrt

from canary.hedging.model.backtests.experiments import Interval, Repeats
from canary.hedging.model.runs.report import MIN_RETURNS
from canary.hedging.scoring.benchmark import score_curve
from canary.hedging.scoring.comparison import Outcome, Outcomes, chained, shared_windows
from canary.hedging.scoring.statistics import deviation, mean, student_t


def report_repeats(label: str, runs: Mapping[str, Outcomes]) -> Repeats | None:
    """None if no window was completed by every run."""
    windows = shared_windows(list(runs.values()))
    if not windows:
        return None
    accounts = [chained([run[window].accounts for window in windows]) for run in runs.values()]
    free = [score_curve(each.benchmark.curve) for each in accounts]
    paid = [score_curve(each.realistic.curve) for each in accounts]
    sharpes = [s.sharpe for s in paid if s.sharpe is not None and s.trading_days > MIN_RETURNS]
    side_by_side = [[run[window] for run in runs.values()] for window in windows]
    return Repeats(
        label=label,
        runs=list(runs),
        windows=len(windows),
        return_pct=_interval([score.cumulative_return_pct for score in free]),
        realistic_return_pct=_interval([score.cumulative_return_pct for score in paid]),
        sharpe=_interval(sharpes) if len(sharpes) == len(runs) else None,
        same_pair_pct=_agreement([frozenset(o.pair) for o in each] for each in side_by_side),
        same_position_pct=_agreement(day for each in side_by_side for day in _positions(each)),
    )


def _interval(values: Sequence[float]) -> Interval:
    middle = mean(values)
    reach = student_t(0.95, len(values) - 1) * deviation(values) / sqrt(len(values))
    return Interval(mean=middle, low=middle - reach, high=middle + reach)


def _positions(outcomes: Sequence[Outcome]) -> list[list[Hashable]]:
    """For each day that all recorded, what each run held: its long and its short, or nothing."""
    held = [
        {
            day: outcome.pair[::side] if side else ()
            for day, _, side in zip(*outcome.accounts.benchmark.curve, strict=True)
        }
        for outcome in outcomes
    ]
    return [[run[day] for run in held] for day in held[0] if all(day in run for run in held)]


def _agreement(occasions: Iterable[Sequence[Hashable]]) -> float:
    """Over all occasions, the share of the pairs of runs that gave the same answer."""
    same = pairs = 0
    for answers in occasions:
        same += sum(comb(count, 2) for count in Counter(answers).values())
        pairs += comb(len(answers), 2)
    return 100 * same / pairs if pairs else 0.0
