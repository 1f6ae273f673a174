import random
from datetime import date
from statistics import mean, stdev

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.hedging.model.runs.report import Costs
from canary.hedging.model.runs.run import Action, DayRecord, Pair, Run
from canary.hedging.scoring.account import Portfolio, positions, score_of, trade
from canary.hedging.scoring.report import report_run
from canary.hedging.scoring.statistics import sharpe_error, sharpe_ratio
from tests.generators.market import memory_view
from tests.support.backtests import view_of, walks

DAYS = sessions_between(date(2025, 3, 6), date(2025, 3, 31))  # a Thursday, a Friday, a Monday


def records(*rows, days=DAYS):
    return [DayRecord(d, a, b, Action(act)) for d, (a, b, act) in zip(days, rows, strict=False)]


def costs(cost_bps=0, borrow_pct=0, fill_delay=0):
    return Costs(cost_bps=cost_bps, borrow_pct=borrow_pct, fill_delay=fill_delay)


def benchmark_account(rows):
    return trade(positions(rows))


def realistic_account(rows, terms):
    return trade(positions(rows), terms)


def combined(*accounts):
    portfolio = Portfolio()
    for account in accounts:
        portfolio.add(account)
    return portfolio.account()


def run_of(rows):
    return Run(pair=Pair("AAA", "CCC"), model="m", records=tuple(rows))


def random_run(seed):
    prices, chance = walks(seed), random.Random(seed)
    actions = [*Action, *[Action.HOLD] * 12]
    days = [
        DayRecord(d, p, prices["CCC"][d], chance.choice(actions)) for d, p in prices["AAA"].items()
    ]
    return run_of(days), prices


def test_each_leg_pays_to_open_and_to_close():
    rows = records((100, 50, "LONG_SHORT"), (120, 50, "HOLD"))
    account = realistic_account(rows, costs(cost_bps=10))

    # 0.1% of 0.5 + 0.5 to open; a gain of 0.1; 0.1% of 0.6 + 0.5 to close.
    assert account.equity == pytest.approx([0.999, 1.0979])
    assert account.paid == pytest.approx(0.0021)


def test_borrow_accrues_on_the_short_leg_over_the_weekend_too():
    rows = records((100, 50, "SHORT_LONG"), (200, 50, "HOLD"), (200, 50, "HOLD"))

    # 0.1% a day: one day on 0.5, then three days on 1.0.
    assert realistic_account(rows, costs(borrow_pct=36)).paid == pytest.approx(0.0035)


def test_a_next_day_fill_misses_the_first_move():
    rows = records((100, 50, "LONG_SHORT"), (110, 50, "HOLD"), (132, 50, "HOLD"))

    assert benchmark_account(rows).equity == pytest.approx([1, 1.05, 1.16])
    assert realistic_account(rows, costs(fill_delay=1)).equity == pytest.approx([1, 1, 1.1])


def test_a_flip_turns_over_twice_the_equity():
    assert benchmark_account(records((9, 5, "LONG_SHORT"), (9, 5, "SHORT_LONG"))).turnover == 3


@pytest.mark.parametrize("seed", range(3))
def test_without_costs_or_delay_the_two_views_agree(seed):
    rows = random_run(seed)[0].records

    assert realistic_account(rows, costs()).equity == pytest.approx(benchmark_account(rows).equity)


def test_the_rank_counts_the_held_pairs_that_did_better():
    ends = {"AAA": 110, "BBB": 130, "CCC": 100}
    view = memory_view({name: {DAYS[0]: 100, DAYS[1]: end} for name, end in ends.items()})
    run = run_of(records((100, 100, "LONG_SHORT"), (110, 100, "HOLD")))

    # Held pairs make 15, 10, 5, -5, -10 and -15%. The run ties with the third.
    rank = report_run(run, view).rank
    assert (rank.place, rank.pairs) == (3, 6)
    assert report_run(run).rank is None


def test_a_run_below_every_held_pair_shares_the_last_place():
    view = memory_view({name: {DAYS[0]: 100, DAYS[1]: 100} for name in ("AAA", "BBB")})
    rank = report_run(run_of(records((100, 100, "LONG_SHORT"), (90, 100, "HOLD"))), view).rank

    assert (rank.place, rank.pairs) == (2, 2)


def test_beta_needs_spy_and_is_the_slope_on_it():
    spy = [100, 102, 99, 101]
    run = run_of(records(*[(price, 50, "LONG_SHORT") for price in spy]))
    view = memory_view({"SPY": dict(zip(DAYS, spy, strict=False))})

    assert report_run(run, view).scores.benchmark.beta == pytest.approx(0.5, abs=0.01)
    assert report_run(run).scores.benchmark.beta is None


def test_the_sharpe_error_matches_the_scatter_of_simulated_ratios():
    chance = random.Random(1)
    samples = [[chance.gauss(0.001, 0.01) for _ in range(60)] for _ in range(800)]

    assert mean(map(sharpe_error, samples)) == pytest.approx(
        stdev(map(sharpe_ratio, samples)), rel=0.07
    )
    assert sharpe_error([0.0] * 60) is None


def test_a_chain_counts_a_position_opened_on_a_windows_last_day():
    rows = (100, 50, "HOLD"), (120, 50, "LONG_SHORT")
    windows = [records(*rows, days=DAYS[at:]) for at in (0, 2)]

    free = combined(*map(benchmark_account, windows))
    late = combined(*(realistic_account(window, Costs()) for window in windows))

    assert (free.trades, free.turnover) == (2, 2)
    assert late.trades == 0  # Its fill would come after the window.


def test_windows_that_follow_one_another_compound():
    rows = (100, 50, "LONG_SHORT"), (120, 50, "HOLD")
    first, second = (benchmark_account(records(*rows, days=DAYS[at:])) for at in (0, 2))

    assert combined(first, second).equity == pytest.approx([1, 1.1, 1.1, 1.21])


def test_windows_that_overlap_share_the_account_each_day():
    rising = records((100, 50, "LONG_SHORT"), (120, 50, "HOLD"), (142, 50, "HOLD"))
    falling = records((100, 50, "LONG_SHORT"), (92, 50, "HOLD"), (92, 50, "HOLD"), days=DAYS[1:])

    account = combined(benchmark_account(rising), benchmark_account(falling))

    # The one gains 10% twice. The other opens on the second day, and then loses 4%.
    assert account.equity == pytest.approx([1, 1.05, 1.05 * 1.03, 1.05 * 1.03])


def test_a_ruined_window_ends_the_chain():
    ruined = benchmark_account(records((100, 50, "LONG_SHORT"), (100, 200, "HOLD")))
    later = benchmark_account(records((100, 50, "LONG_SHORT"), (900, 50, "HOLD"), days=DAYS[2:]))

    score = score_of(combined(ruined, later))

    assert (score.cumulative_return_pct, score.ruined_on, score.trades) == (-100, DAYS[1], 1)


def test_costs_and_the_delay_each_have_an_effect_of_their_own():
    run = run_of(records((100, 50, "LONG_SHORT"), (80, 50, "HOLD"), (88, 50, "HOLD")))

    report = report_run(run, costs=costs(cost_bps=10, fill_delay=1))

    # At once it loses 6%, and pays 0.1% of 1 and of 0.94. A day later it gains 5%, less 0.205%.
    assert dict(report.effects) == pytest.approx(
        {"with_costs_pct": -6.194, "cost_effect_pct": -0.194, "delay_effect_pct": 10.989}
    )
    assert report.scores.realistic.cumulative_return_pct == pytest.approx(4.795)


@pytest.mark.parametrize(
    "rows", [[], [(1, 1, "LONG_SHORT")], [(1, 1, "LONG_SHORT"), (1, 9, "CLOSE")]]
)
def test_an_empty_a_one_day_and_a_ruined_run_have_no_sharpe(rows):
    assert report_run(run_of(records(*rows))).scores.realistic.sharpe is None


@pytest.mark.peers
@pytest.mark.parametrize("seed", range(3))
def test_the_scores_agree_with_bt_and_empyrical(seed):
    import bt
    import empyrical
    import pandas as pd

    run, prices = random_run(seed)
    report = report_run(run, view_of(prices), costs(cost_bps=10, fill_delay=1))
    table = pd.DataFrame(prices).set_axis(pd.to_datetime(report.curves.dates))
    sides = pd.Series([day.side for day in report.days], table.index)
    late = sides.shift(1).fillna(0)
    late.iloc[-1] = 0

    for ours, held, fee in (
        (report.scores.benchmark, sides, 0),
        (report.scores.realistic, late, 1e-3),
    ):
        changes = held[held != held.shift(1).fillna(0)]
        weights = pd.DataFrame({"AAA": changes / 2, "CCC": -changes / 2})
        test = bt.Backtest(
            bt.Strategy("pair", [bt.algos.WeighTarget(weights), bt.algos.Rebalance()]),
            table[["AAA", "CCC"]],
            integer_positions=False,
            commissions=lambda shares, price, fee=fee: abs(shares) * price * fee,
        )
        test.run()
        returns = test.strategy.prices.iloc[1:].pct_change().dropna()
        theirs = (
            100 * empyrical.cum_returns_final(returns),
            empyrical.sharpe_ratio(returns),
            -100 * empyrical.max_drawdown(returns),
            empyrical.beta(returns, table["SPY"].pct_change().dropna()),
        )
        # bt takes a fee out of the position, and we out of cash.
        assert (ours.cumulative_return_pct, ours.sharpe, ours.max_drawdown_pct, ours.beta) == (
            pytest.approx(theirs, abs=0.1 if fee else 1e-6)
        )
