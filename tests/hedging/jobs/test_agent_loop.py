import pytest

from canary.common.errors import BadInput
from canary.hedging.jobs.agent.loop import AgentLoop, DayFailed
from canary.hedging.jobs.runs import upsert
from canary.hedging.model.runs.days import check_day
from canary.hedging.model.runs.run import Pair, Status
from canary.hedging.store.runs_folder import FolderRuns
from tests.support.hedging import PAIR, january, record, small_view


class Bench:
    """A loop whose agent records its day, unless a mishap is waiting for that day."""

    def __init__(self, root):
        self.runs = FolderRuns(root)
        self.mishaps, self.visits, self.pauses, self.told = {}, [], [], []

    def write(self, day, action="HOLD", pair=PAIR, prices=None):
        served = check_day(small_view(), PAIR, january(day)).prices or (1, 1)
        upsert(self.runs, "mine", pair, record(day, action, *(prices or served)))

    def agent(self, day, first_day, model):
        self.visits.append((day.day, first_day))
        if waiting := self.mishaps.get(day.day):
            return waiting.pop(0)(self)
        return self.write(day.day)

    def run(self, start, end, model="mine", **options):
        loop = AgentLoop(
            runs=self.runs,
            view=small_view(),
            agent=self.agent,
            model=model,
            retries=2,
            sleep=self.pauses.append,
            tell=self.told.append,
        )
        return loop.run(january(start), january(end), **options)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "runs")


def days_of(run):
    return [each.date.day for each in run.records]


def test_holidays_are_visited_and_days_with_nothing_to_record_are_not(bench):
    run = bench.run(3, 14, model=None)
    assert bench.visits == [(6, True), (7, False), (8, False), (9, False), (10, False), (14, False)]
    assert (run.model, run.status) == ("mine", Status.COMPLETED)
    assert "2025-01-13  skipped: MSFT has no price on 2025-01-13" in bench.told


def test_weekends_are_visited_on_request(bench):
    assert days_of(bench.run(10, 12, weekends=True)) == [10, 11, 12]


def test_a_range_before_the_folders_run_is_not_taken_for_a_resume(bench):
    bench.run(14, 15)
    with pytest.raises(BadInput, match="starts on 2025-01-14, after --end"):
        bench.run(6, 8)


def test_a_run_that_outlasts_the_data_is_partial(bench):
    assert bench.run(15, 17).status is Status.PARTIAL


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda b: "it exited with status 3", "no record for that day; it exited with status 3"),
        (lambda b: b.write(9) or b.write(10), "the record of 2025-01-10"),
        (lambda b: b.write(9) or b.write(8, "CLOSE"), "the record of 2025-01-08"),
        (lambda b: b.write(9, "CLOSE"), "CLOSE on a holiday"),
        (lambda b: b.runs.files_of("mine")[0].unlink(), "it wrote no hedging_*_mine.json"),
        (lambda b: b.runs.files_of("mine")[0].write_text("{") and None, "this is not JSON"),
    ],
)
def test_anything_but_that_days_record_is_undone_and_tried_again(bench, mishap, cause):
    bench.mishaps[9] = [mishap]
    run = bench.run(8, 9)
    assert run.records == (record(8), record(9, "HOLD", 120, 220))
    assert cause in bench.told[1]


def test_a_first_day_outside_the_pool_is_set_aside_and_asked_again(bench):
    bench.mishaps[6] = [lambda b: b.write(6, pair=Pair("AAPL", "SPY"))]
    assert bench.run(6, 6).pair == PAIR
    assert bench.visits == [(6, True), (6, True)]
    assert len(list((bench.runs.root / "rejected").iterdir())) == 1


def test_a_failed_day_stops_the_run_and_a_rerun_resumes_there(bench):
    bench.mishaps[7] = [lambda b: None] * 3
    with pytest.raises(DayFailed, match="did not record 2025-01-07"):
        bench.run(6, 8)
    assert (bench.runs.find("mine").status, bench.pauses) == (Status.PARTIAL, [1, 2])
    bench.visits.clear()
    assert days_of(bench.run(6, 8)) == [6, 7, 8]
    assert bench.visits == [(7, False), (8, False)]


def test_an_interrupted_day_is_checked_too(bench):
    def interrupted(bench):
        bench.write(10)
        raise KeyboardInterrupt

    bench.mishaps[7] = [interrupted]
    with pytest.raises(KeyboardInterrupt):
        bench.run(6, 10)
    assert days_of(bench.runs.find("mine")) == [6]


def test_other_models_runs_are_left_alone_and_must_be_told_apart(bench):
    bench.mishaps[6] = [lambda b: upsert(b.runs, "theirs", PAIR, record(6)) and None]
    bench.run(6, 6)
    assert bench.runs.models() == ["mine", "theirs"]
    with pytest.raises(BadInput, match="Name one with --model"):
        bench.run(6, 7, model=None)


def test_a_day_at_other_prices_than_those_served_is_rejected(bench):
    bench.mishaps[7] = [
        lambda bench: bench.write(7, prices=(30.5, 200)),
        lambda bench: bench.write(7, prices=(110.004, 200)),  # rounding is no fault
    ]

    run = bench.run(6, 7)

    assert "it recorded AAPL at 30.5, but the price served is 110" in bench.told[1]
    assert run.records[-1].left_price == 110.004
