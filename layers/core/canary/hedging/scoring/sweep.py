"""What the best of many settings is worth, once the search for it is allowed for."""

from collections.abc import Mapping, Sequence
from math import e
from statistics import NormalDist

from canary.hedging.model.backtests.backtest import StrategyChoice, Window
from canary.hedging.model.backtests.experiments import Best, Choice, Sweep, WalkForward
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import MIN_RETURNS
from canary.hedging.scoring.benchmark import daily_returns, sharpe_ratio
from canary.hedging.scoring.comparison import Outcome, Outcomes, chained, shared_windows
from canary.hedging.scoring.luck import luck_of
from canary.hedging.scoring.performance import chain, curves_of, scores_of
from canary.hedging.scoring.statistics import deviation, sharpe_error

_EULER = 0.5772156649015329
_NORMAL = NormalDist()


def sharpe_by_chance(trials: int, spread: float) -> float:
    """The expected maximum of that many Sharpe ratios without skill, given their deviation.

    Bailey and López de Prado (2014), "The deflated Sharpe ratio".
    """
    if trials < 2:
        return 0.0
    near, far = _NORMAL.inv_cdf(1 - 1 / trials), _NORMAL.inv_cdf(1 - 1 / (trials * e))
    return spread * ((1 - _EULER) * near + _EULER * far)


def deflated_sharpe(sharpe: float, error: float, by_chance: float) -> float:
    """The probability that the true ratio is above `by_chance`. `error` is its standard error."""
    return _NORMAL.cdf((sharpe - by_chance) / error)


def report_sweep(
    trials: Sequence[tuple[StrategyChoice, Outcomes]], view: MarketView | None = None
) -> Sweep:
    windows = shared_windows([outcomes for _, outcomes in trials])
    by_label = {choice.title: [outcomes[w] for w in windows] for choice, outcomes in trials}
    returns = {label: _returns(outcomes) for label, outcomes in by_label.items()}
    best = _best({choice.title: choice for choice, _ in trials}, returns)
    forward = _walk_forward(windows, by_label, returns, view)
    withheld = []
    if not windows:
        withheld.append("No window was completed by every setting, so none are compared.")
    elif best is None:
        withheld.append(
            f"No setting has a Sharpe ratio: that takes a trade and {MIN_RETURNS} returns."
        )
    elif forward is None:
        withheld.append(
            f"There is no walk forward: it needs a window that follows others with a trade and "
            f"{MIN_RETURNS} returns. Cut the range with --window-days."
        )
    return Sweep(
        settings=len(trials),
        windows=len(windows),
        best=best,
        walk_forward=forward,
        withheld=withheld,
    )


def _returns(outcomes: Sequence[Outcome]) -> list[float]:
    """After costs. Only the days from a ruin on show it, so no earlier choice can foresee it."""
    equity = chain([outcome.accounts.realistic for outcome in outcomes]).curve.equity
    ruin = next((at for at, value in enumerate(equity) if value <= 0), len(equity))
    return daily_returns(equity[:ruin]) + [-1.0] * (len(equity) - ruin)


def _sharpes(returns: Mapping[str, list[float]]) -> dict[str, float]:
    """Of the settings that have one."""
    ratios = (
        (label, sharpe_ratio(gains))
        for label, gains in returns.items()
        if len(gains) >= MIN_RETURNS and gains[-1] > -1
    )
    return {label: ratio for label, ratio in ratios if ratio is not None}


def _best(choices: Mapping[str, StrategyChoice], returns: Mapping[str, list[float]]) -> Best | None:
    sharpes = _sharpes(returns)
    label = max(sharpes, key=sharpes.__getitem__, default=None)
    if label is None or not (error := sharpe_error(returns[label])):
        return None
    spread = deviation(list(sharpes.values())) if len(sharpes) > 1 else 0.0
    by_chance = sharpe_by_chance(len(returns), spread)
    return Best(
        label=label,
        setting=choices[label].setting or {},
        sharpe=sharpes[label],
        returns=len(returns[label]),
        sharpe_by_chance=by_chance,
        deflated_sharpe=deflated_sharpe(sharpes[label], error, by_chance),
    )


def _walk_forward(
    windows: Sequence[Window],
    outcomes: Mapping[str, Sequence[Outcome]],
    returns: Mapping[str, list[float]],
    view: MarketView | None,
) -> WalkForward | None:
    choices, traded = [], []
    days = dict.fromkeys(outcomes, 0)
    for at, window in enumerate(windows):
        earlier = _sharpes({label: returns[label][: max(days[label] - 1, 0)] for label in days})
        if earlier:
            label = max(earlier, key=earlier.__getitem__)
            traded.append(outcomes[label][at])
            equity = traded[-1].accounts.realistic.curve.equity
            choices.append(
                Choice(
                    start=window.start,
                    end=window.end,
                    label=label,
                    earlier_sharpe=earlier[label],
                    return_pct=100 * (equity[-1] - 1),
                )
            )
        for label in days:
            days[label] += len(outcomes[label][at].accounts.realistic.curve.dates)
    if not traded:
        return None
    accounts = chained([outcome.accounts for outcome in traded])
    return WalkForward(
        choices=choices,
        overall=scores_of(accounts, view),
        luck=luck_of(outcome.draws for outcome in traded),
        curves=curves_of(accounts),
    )
