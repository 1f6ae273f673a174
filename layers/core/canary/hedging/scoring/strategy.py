"""What a backtest's windows add up to, for one strategy."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from canary.common.figures import some_of
from canary.hedging.model.backtests.backtest import (
    AGENTS,
    BacktestRequest,
    Conduct,
    Start,
    StrategyChoice,
    StrategyReport,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import Performance, Views
from canary.hedging.model.runs.run import Figures, Run
from canary.hedging.scoring.account import Portfolio
from canary.hedging.scoring.luck import Draws, chain_draws, draws_of, luck_of
from canary.hedging.scoring.performance import (
    TIE,
    Accounts,
    accounts_of,
    curves_of,
    effects_of,
    scores_of,
    split_at,
)


class Tally:
    """It takes the windows one at a time, in order, and keeps none of their runs."""

    def __init__(self, choice: StrategyChoice, asked: BacktestRequest) -> None:
        self.rows: list[WindowRow] = []
        self._choice, self._asked = choice, asked
        self._portfolios = [Portfolio() for _ in Accounts._fields]
        self._draws: Draws | None = None
        self._drawn_until = date.min
        self._left_out: Counter[str] = Counter()
        self._by_chance = 0
        self._talks: Counter[str] = Counter()
        self._served: set[str] = set()

    def add(self, row: WindowRow, run: Run | None, draws: Draws | None) -> None:
        self.rows.append(row)
        if row.failure:
            self._count_talk(row.failure.figures, answered=False)
        if run and self._choice.name in AGENTS:
            for figures in ((run.selection or {}).get("figures", {}), *run.figures.values()):
                self._count_talk(figures, answered="unanswered" not in figures)
        if run is None or row.status is not WindowStatus.COMPLETED:
            return
        accounts = accounts_of(run, self._asked.costs)
        for portfolio, account in zip(self._portfolios, accounts, strict=True):
            portfolio.add(account)
        if row.start > self._drawn_until:
            self._draws = chain_draws(self._draws, draws or draws_of(run))
            self._drawn_until = row.end
        if selection := run.selection:
            self._left_out.update(selection.get("left_out", ()))
            if row.passed and self._choice.name == "cointegration":
                level = self._choice.parameters["level"]
                self._by_chance += selection["figures"].get("adjusted_p_value", 0) > level

    def report(self, view: MarketView) -> StrategyReport:
        statuses = Counter(row.status for row in self.rows)
        counted = StrategyReport(
            **dict(self._choice) | {"label": self._choice.title},
            conduct=self._conduct(),
            completed=statuses[WindowStatus.COMPLETED],
            failed=statuses[WindowStatus.FAILED],
            unfinished=statuses[WindowStatus.UNFINISHED],
        )
        if counted.completed < len(self.rows):
            return counted
        scores, cutoff = [row.scores for row in self.rows if row.scores], self._asked.cutoff
        accounts = Accounts(*(portfolio.account() for portfolio in self._portfolios))
        figures = {
            "beat_held": sum(map(_beat_held, scores)),
            "overall": scores_of(accounts, view),
            "effects": effects_of(accounts),
            "curves": curves_of(accounts),
            "starts": _starts(self.rows),
            "luck": luck_of(self._draws),
            "split": cutoff and split_at(accounts, cutoff),
        }
        return counted.model_copy(update=figures)

    def remarks(self) -> Iterator[str]:
        """Reasons to doubt its figures, each to follow its label."""
        total, left_out = len(self.rows), self._left_out
        if left_out:
            named = some_of([f"{symbol} in {count:,}" for symbol, count in left_out.most_common()])
            yield (
                f"some symbols could not be selected in all {total:,} windows, for want of prices. "
                f"Left out: {named}."
            )
        if self._by_chance:
            yield (
                f"in {self._by_chance:,} of {total:,} windows the pair passed its test, but could "
                "have by chance, given the number of pairs tested."
            )
        if lacking := sum(row.scores is None for row in self.rows):
            yield f"{lacking:,} of {total:,} windows did not finish, so it has no overall figure."
        if fallbacks := sum(row.passed is False for row in self.rows if row.scores):
            yield (
                f"in {fallbacks:,} of {total:,} windows no pair passed its test, and the best one "
                "was traded."
            )
        if held := self._talks["unanswered"]:
            yield f"on {held:,} of its days it gave no answer, and the position was held."

    def _count_talk(self, figures: Figures, *, answered: bool) -> None:
        if "tool_calls" in figures:
            self._served.update(filter(None, [figures.get("served_model")]))
            self._talks.update(
                all=1,
                valid=int(answered),
                invalid=figures["invalid_answers"],
                informed=int(figures["tool_calls"] > 0),
                unanswered=int("unanswered" in figures),
            )

    def _conduct(self) -> Conduct | None:
        talks = self._talks
        if not (answers := talks["valid"] + talks["invalid"]):
            return None
        return Conduct(
            conversations=talks["all"],
            invalid_answer_pct=100 * talks["invalid"] / answers,
            tool_use_pct=100 * talks["informed"] / talks["all"],
            unanswered_days=talks["unanswered"],
            served_models=sorted(self._served),
        )


def _starts(rows: Sequence[WindowRow]) -> list[Start]:
    """What the result would have been from each start date alone."""
    firsts = [row.start for row in rows]
    onward = [(1.0, 1.0)] * (len(rows) + 1)
    for at, row in reversed(list(enumerate(rows))):
        assert row.scores
        free, paid = onward[bisect_right(firsts, row.end)]
        onward[at] = free * _growth(row.scores.benchmark), paid * _growth(row.scores.realistic)
    starts = [
        Start(start=day, return_pct=100 * (free - 1), realistic_return_pct=100 * (paid - 1))
        for day, (free, paid) in zip(firsts, onward, strict=False)
        if day <= rows[0].end
    ]
    return starts if len(starts) > 1 else []


def _growth(score: Performance) -> float:
    return 1 + score.cumulative_return_pct / 100


def _beat_held(scores: Views[Performance]) -> bool:
    return _growth(scores.realistic) - _growth(scores.held_realistic) > TIE
