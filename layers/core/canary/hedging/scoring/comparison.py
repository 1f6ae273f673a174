"""What a backtest's windows add up to, for each strategy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from canary.hedging.model.backtests.backtest import (
    Across,
    StrategyChoice,
    StrategyReport,
    Window,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import Luck, Performance, Split, Views
from canary.hedging.model.runs.run import Pair
from canary.hedging.scoring.luck import Draws
from canary.hedging.scoring.performance import TIE, Accounts, chain, curves_of, scores_of
from canary.hedging.scoring.report import model_warnings
from canary.hedging.scoring.statistics import mean


class Outcome(NamedTuple):
    """One completed window of one strategy."""

    pair: Pair
    accounts: Accounts
    draws: Draws | None


Outcomes = Mapping[Window, Outcome]
"""In order, and none overlaps another."""


def shared_windows(strategies: Sequence[Outcomes]) -> list[Window]:
    return [window for window in strategies[0] if all(window in each for each in strategies)]


def chained(windows: Sequence[Accounts]) -> Accounts:
    return Accounts(*map(chain, zip(*windows, strict=True)))


def report_strategy(
    choice: StrategyChoice,
    rows: Sequence[WindowRow],
    accounts: Sequence[Accounts],
    view: MarketView,
    *,
    luck: Luck | None = None,
    split: Split | None = None,
) -> StrategyReport:
    """`accounts` are the completed windows' in order, or none where they must not be chained."""
    done = [row for row in rows if row.status is WindowStatus.COMPLETED]
    scores = [row.scores for row in done if row.scores]
    failed = sum(row.status is WindowStatus.FAILED for row in rows)
    whole = chained(accounts) if accounts else None
    across = {
        name: _across([getattr(each, name) for each in scores])
        for name in (Accounts._fields if scores else ())
    }
    return StrategyReport(
        label=choice.title,
        name=choice.name,
        parameters=choice.parameters,
        completed=len(done),
        failed=failed,
        unfinished=len(rows) - len(done) - failed,
        fallbacks=sum(row.passed is False for row in done),
        beat_held=sum(map(_beat_held, scores)),
        rank_percentile=_mean(row.rank.percentile for row in done if row.rank),
        across=Views[Across](**across) if across else None,
        overall=whole and scores_of(whole, view),
        curves=whole and curves_of(whole),
        luck=luck,
        split=split,
        setting=choice.setting,
        repeat=choice.repeat,
    )


def cautions(results: Sequence[StrategyReport], rows: Sequence[WindowRow]) -> list[str]:
    about_models = (w for each in results for w in model_warnings(each.name, each.parameters))
    warnings = list(dict.fromkeys(about_models))
    warnings += of_strategies((each.label, text) for each in results for text in _doubts(each))
    if gaps := [row for row in rows if row.days_skipped]:
        warnings.append(
            f"{len(gaps):,} of the runs skipped days on which a leg has no price; the first is "
            f"{gaps[0].left}/{gaps[0].right}, in the window from {gaps[0].start}."
        )
    if ruined := [row for row in rows if row.scores and row.scores.realistic.ruined_on]:
        warnings.append(
            f"{len(ruined):,} of the runs lost all their equity, and so have no Sharpe ratio; the "
            f"first is {ruined[0].strategy}, in the window from {ruined[0].start}."
        )
    return warnings


def of_strategies(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """From labels and what is said of each. The settings of a sweep share most remarks."""
    labels: dict[str, list[str]] = {}
    for label, remark in remarks:
        labels.setdefault(remark, []).append(label)
    return [
        f"{' and '.join(names) if len(names) < 3 else f'{len(names)} strategies, each'}: {remark}"
        for remark, names in labels.items()
    ]


def _doubts(result: StrategyReport) -> Iterator[str]:
    total = result.completed + result.failed + result.unfinished
    if result.completed < total:
        yield (
            f"{total - result.completed:,} of {total:,} windows did not finish, and its figures "
            "leave them out."
        )
    if result.fallbacks:
        yield (
            f"in {result.fallbacks:,} of {result.completed:,} windows no pair passed its test, "
            "and the best one was traded."
        )


def _beat_held(scores: Views[Performance]) -> bool:
    lead = scores.realistic.cumulative_return_pct - scores.held_realistic.cumulative_return_pct
    return lead > 100 * TIE


def _across(scores: Sequence[Performance]) -> Across:
    returns = [score.cumulative_return_pct for score in scores]
    falls = [score.max_drawdown_pct for score in scores]
    return Across(
        return_pct=mean(returns),
        median_return_pct=median(returns),
        worst_return_pct=min(returns),
        best_return_pct=max(returns),
        positive_pct=100 * sum(gain > 0 for gain in returns) / len(returns),
        sharpe=_mean(score.sharpe for score in scores),
        sharpe_error=_mean(score.sharpe_error for score in scores),
        max_drawdown_pct=mean(falls),
        worst_drawdown_pct=max(falls),
        trades=mean([score.trades for score in scores]),
        turnover=mean([score.turnover for score in scores]),
        time_in_market_pct=_mean(score.time_in_market_pct for score in scores),
        beta=_mean(score.beta for score in scores),
        fewest_returns=min(
            (score.trading_days - 1 for score in scores if score.sharpe is not None), default=None
        ),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None
