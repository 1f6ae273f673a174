from datetime import date
from math import sqrt

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.hedging.model.backtests.windows import Window
from canary.hedging.model.runs.run import Action, DayRecord, Pair, Run
from canary.hedging.scoring.experiments import Agreement, deflated_sharpe, sharpe_by_chance
from canary.hedging.scoring.statistics import ratio_error, student_t
from tests.support.backtests import sweep_of, tally_of

MONTHS = [Window(start=date(2025, m, 1), end=date(2025, m, 31)) for m in (3, 5, 7)]


@pytest.mark.parametrize(
    ("trials", "skew", "kurtosis", "deflated"),
    [(100, -3, 10, 0.9004), (46, -3, 10, 0.9505), (88, 0, 3, 0.9505)],
)
def test_the_papers_worked_example(trials, skew, kurtosis, deflated):
    # Bailey and López de Prado: a Sharpe ratio of 2.5 over 1,250 days, 250 to the year, among
    # trials whose yearly ratios have a variance of 1/2.
    daily, by_chance = 2.5 / sqrt(250), sharpe_by_chance(trials, sqrt(0.5 / 250))
    error = ratio_error(daily, 1250, skew, kurtosis)

    assert deflated_sharpe(daily, error, by_chance) == pytest.approx(deflated, abs=5e-5)
    assert sharpe_by_chance(100, sqrt(0.5 / 250)) == pytest.approx(0.1132, abs=5e-5)


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (2, 4.303), (9, 2.262), (120, 1.980)])
def test_students_t_is_that_of_the_tables(freedom, t):
    assert student_t(0.95, freedom) == pytest.approx(t, abs=5e-4)


def month(window, gain, pair=("A", "B"), side=1):
    """It ends `gain` up, by way of a zigzag."""
    days = sessions_between(window.start, window.end)
    equity = [1 + gain * at / (len(days) - 1) + at % 2 / 500 for at in range(len(days) - 1)]
    prices = [
        (1 + 2 * (v - 1), 1) if v > 0.6 else (1, 1 + 2 * (1 - v)) for v in (*equity, 1 + gain)
    ]
    action = Action.LONG_SHORT if side > 0 else Action.SHORT_LONG
    records = (DayRecord(d, *legs[::side], action) for d, legs in zip(days, prices, strict=True))
    return Run(pair=Pair(*pair), model="m", records=tuple(records))


def sweep(**gains):
    return sweep_of(
        {
            label: {
                w: gain is not None and month(w, gain) for w, gain in zip(MONTHS, each, strict=True)
            }
            for label, each in gains.items()
        }
    )


def test_a_walk_forward_knows_only_earlier_windows():
    found = sweep(early=[0.04, -0.02, -0.02], late=[0.01, 0.05, 0.03])

    assert found.best.label == "late"
    assert [choice.label for choice in found.walk_forward.choices] == ["early", "late"]
    gain = found.walk_forward.overall.realistic.cumulative_return_pct
    assert gain == pytest.approx(100 * (0.98 * 1.03 - 1))


def test_a_later_ruin_does_not_change_an_earlier_choice():
    found = sweep(bold=[0.04, -1.2, 0.0], calm=[0.01, 0.01, 0.01])

    assert [choice.label for choice in found.walk_forward.choices] == ["bold", "calm"]
    assert found.best.label == "calm"


def test_no_setting_is_chosen_while_one_has_an_unfinished_window():
    found = sweep(steady=[0.01, 0.01, 0.01], failed=[0.02, None, 0.02])

    assert (found.best, found.walk_forward) == (None, None)
    assert "1 did not finish every window" in found.withheld[0]


def test_repeats_give_a_mean_its_interval_and_their_agreement():
    march = MONTHS[0]
    runs = {
        "one": {march: month(march, 0.01)},
        "two": {march: month(march, 0.02, pair=("B", "A"), side=-1)},  # the same position
        "three": {march: month(march, 0.03, pair=("A", "C"))},
    }

    agreement = Agreement()
    for run in runs.values():
        agreement.add(march.start, run[march])

    found = agreement.report("agent", [tally_of(*each)[0] for each in runs.items()])

    # The deviation is 1 point, so the interval reaches 4.303 / √3 either way.
    assert dict(found.return_pct) == pytest.approx(
        {"mean": 2, "low": -0.484, "high": 4.484}, abs=1e-3
    )
    assert (found.same_pair_pct, found.same_position_pct) == pytest.approx((100 / 3, 100 / 3))


def test_the_two_sides_of_a_cutoff_make_up_the_whole():
    def split_at(cutoff):
        return tally_of("m", {MONTHS[0]: month(MONTHS[0], 0.05)}, cutoff=cutoff)[0].split

    split = split_at(date(2025, 3, 15))

    before, after = split.before.scores.realistic, split.after.scores.realistic
    assert (split.before.end, split.after.start) == (date(2025, 3, 14), date(2025, 3, 17))
    assert (before.returns, after.returns) == (9, 11)
    growths = [1 + part.cumulative_return_pct / 100 for part in (before, after)]
    assert growths[0] * growths[1] == pytest.approx(1.05)
    assert split_at(date(2025, 3, 31)).after is None
    assert split_at(date(2024, 1, 1)).before is None
