"""One account's scores in parts: either side of a training cut-off, or live and filled in later."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, datetime, time
from itertools import accumulate
from operator import mul

from canary.common.calendars.nyse import new_york, next_session
from canary.hedging.model.runs.report import CutoffSide, LiveRecord, Part, Split, Views
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.account import daily_returns, drawdowns, positions, trade
from canary.hedging.scoring.performance import Accounts
from canary.hedging.scoring.statistics import sharpe_error, sharpe_ratio

_OPENING = time(9, 30)


def split_at(accounts: Accounts, cutoff: date) -> Split:
    """The cut-off's own return falls before it."""
    dates = accounts.benchmark.dates
    at = bisect_right(dates, cutoff)

    def side(first: int, stop: int) -> CutoffSide | None:
        # The first day may open at a cost, so the whole curve is measured from 1.
        paths = accounts.each(lambda account: [1.0, *account.equity][first : stop + 1])
        if first == stop or not all(path[0] for path in paths.values()):
            return None
        parts = {view: _part(path, opens=not first) for view, path in paths.items()}
        return CutoffSide(start=dates[first], end=dates[stop - 1], scores=Views[Part](**parts))

    return Split(cutoff=cutoff, before=side(0, at), after=side(at, len(dates)))


def on_time(day: date, decided_at: datetime) -> bool:
    """Whether the day was decided before the next session opened."""
    return decided_at < datetime.combine(next_session(day), _OPENING, new_york())


def live_record(run: Run) -> LiveRecord | None:
    """A day's return belongs to the decision of the day before it."""
    if not (run.live or run.decided):
        return None
    dates, equity, *_ = trade(positions(run.records))
    timely = [day in run.decided and on_time(day, run.decided[day]) for day in dates]
    untimed = sum(day not in run.decided for day in dates)

    def part(wanted: bool) -> Part | None:
        earned = zip(daily_returns(equity), timely, strict=False)
        growths = [1 + gain for gain, was in earned if was is wanted]
        return _part(list(accumulate(growths, mul, initial=1.0))) if growths else None

    return LiveRecord(
        days_on_time=sum(timely),
        days_late=len(dates) - sum(timely) - untimed,
        days_untimed=untimed,
        on_time=part(True),
        filled_in=part(False),
    )


def _part(path: Sequence[float], *, opens: bool = False) -> Part:
    """With `opens`, the path's first step leads into a run's first day, and is no daily return."""
    equity = [value / path[0] for value in path]
    returns = daily_returns(equity[opens:])
    sharpe = sharpe_ratio(returns)
    return Part(
        returns=len(equity) - 1 - opens,
        cumulative_return_pct=100 * (equity[-1] - 1),
        sharpe=sharpe,
        sharpe_error=None if sharpe is None else sharpe_error(returns),
        max_drawdown_pct=100 * max(drawdowns(equity)),
    )
