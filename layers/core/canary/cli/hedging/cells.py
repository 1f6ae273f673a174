"""How runs and backtests write a Sharpe ratio and a measure of luck."""

from canary.cli.hedging.tables import figure
from canary.hedging.model.backtests.backtest import Across
from canary.hedging.model.runs.report import MIN_RETURNS, Luck, Part, Performance
from canary.hedging.model.runs.run import Score

LUCK_HEADS = ("Random as good", "Significant")
LUCK_KEY = (
    "Random as good is the share of random decision streams, with the same pair, time in the "
    "market and number of trades, that did at least as well before costs. It is significant at 5% "
    "or less, if the daily returns are also two standard errors above zero."
)
SHARPE_KEY = f"No Sharpe ratio is shown from under {MIN_RETURNS} daily returns."


def has_sharpe(score: Score | Part | Across) -> bool:
    """Whether it is one to print."""
    if isinstance(score, Across):
        returns = score.fewest_returns or 0
    else:
        returns = score.returns if isinstance(score, Part) else score.trading_days - 1
    return score.sharpe is not None and returns >= MIN_RETURNS


def sharpe_alone(score: Score, form: str = ".2f") -> str:
    return figure(score.sharpe if has_sharpe(score) else None, f"z{form}")


def sharpe_cell(score: Performance | Part | Across, form: str = ".2f") -> str:
    if not has_sharpe(score):
        return "-"
    error = "" if score.sharpe_error is None else f" ±{score.sharpe_error:{form}}"
    return figure(score.sharpe, f"z{form}") + error


def luck_cells(luck: Luck | None) -> list[str]:
    return [f"{luck.share_pct:.1f}%", "yes" if luck.significant else "no"] if luck else ["-", "-"]


def luck_sentence(luck: Luck) -> str:
    return (
        f"Of {luck.streams:,} random decision streams with the same pair, time in the market and "
        f"number of trades, {luck.share_pct:.1f}% did at least as well. "
        f"{'That is significant at 5%.' if luck.significant else 'That could be luck.'}"
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
