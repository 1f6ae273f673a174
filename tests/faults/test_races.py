"""One job runs from start to end between any two store calls of another."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from canary.edge.jobs.publish import needed_closes
from canary.edge.jobs.upkeep.verify import verify
from canary.edge.store.accounts import read_catalog
from canary.hedging.store.runs import StoredRuns
from canary.prices.store.closes import read_book
from tests.faults.desk import (
    APRIL,
    JOBS,
    MAY,
    NOW,
    cleaning,
    importing,
    loading,
    price_file,
    pricing,
    protecting,
    publishing,
    record_file,
    recording,
    shown,
    then,
)
from tests.faults.harness import Interrupted, age, at_each_call, copy_of, no_answer, originals

RIVALS = JOBS | {
    "later statement": importing(MAY),
    "other prices": pricing(price_file(400, of="SPY")),
    "other records": protecting(record_file("third")),
    "other market": loading("CCC,2025-02-03,110\n"),
    "other upsert": recording(10),
}
QUICK = [
    ("publish", "prices"),
    ("prices", "other prices"),
    ("protection", "other records"),
    ("market", "other market"),
    ("upsert", "other upsert"),
]
# A backtest's result rightly depends on whether it began before a load or after.
EVERY_OTHER = [
    pytest.param(first, second, marks=pytest.mark.soak)
    for first in JOBS
    for second in RIVALS
    if (first, second) not in QUICK
    and not ("backtest" in (first, second) and "market" in first + second)
]


def outcome(start, folder, *jobs):
    store = copy_of(start, folder)
    then(*jobs, publishing)(store)
    return shown(store), originals(store)


@pytest.mark.parametrize(("first", "second"), QUICK + EVERY_OTHER)
def test_racing_jobs_end_as_if_they_had_taken_turns(desk, tmp_path, first, second):
    # The rival also cleans up, which takes away whatever it has just replaced.
    job, rival = JOBS[first], then(RIVALS[second], publishing, cleaning)
    expected = outcome(desk, tmp_path / "in turn", job, rival)
    for store in at_each_call(desk, tmp_path, job, rival):
        publishing(store)
        assert (shown(store), originals(store)) == expected


def abandoned(start, folder, job):
    """A week ago the job wrote its objects and never committed. A rerun writes the same keys."""

    class NeverCommits(Interrupted):
        def commit(self, *_writes):
            no_answer()

    store = copy_of(start, folder)
    with pytest.raises(Exception, match="did not answer"):
        job(NeverCommits(store, None, None))
    age(store, NOW)
    return store


@pytest.mark.parametrize(
    "name",
    [
        "prices",
        *(
            pytest.param(name, marks=pytest.mark.soak)
            for name in ("statement", "protection", "publish", "market", "upsert")
        ),
    ],
)
class TestCleanUpAgainstAJobThatWritesOldObjectsAgain:
    @pytest.fixture
    def start(self, desk, tmp_path, name):
        tidy = copy_of(desk, tmp_path / "tidy")
        cleaning(tidy)
        return abandoned(tidy, tmp_path / "start", JOBS[name])

    def test_the_job_runs_within_the_clean_up(self, start, tmp_path, name):
        alone = copy_of(start, tmp_path / "alone")
        JOBS[name](alone)
        expected = shown(alone), originals(alone)
        for store in at_each_call(start, tmp_path, cleaning, JOBS[name]):
            assert (shown(store), originals(store)) == expected

    def test_the_clean_up_runs_within_the_job(self, start, tmp_path, name):
        alone = copy_of(start, tmp_path / "alone")
        JOBS[name](alone)
        expected = shown(alone), originals(alone)
        for store in at_each_call(start, tmp_path, JOBS[name], cleaning):
            assert (shown(store), originals(store)) == expected


@pytest.mark.parametrize(
    ("read", "writer"),
    [
        pytest.param(read_book, "prices", id="closes"),
        pytest.param(needed_closes, "statement", id="needed closes"),
        pytest.param(lambda store: StoredRuns(store).find("m"), "upsert", id="run"),
    ],
)
def test_a_reader_outlives_the_removal_of_what_it_began_to_read(desk, tmp_path, read, writer):
    rival, after = then(JOBS[writer], publishing, cleaning), copy_of(desk, tmp_path / "after")
    rival(after)
    seen = []
    for _ in at_each_call(desk, tmp_path, lambda store: seen.append(read(store)), rival):
        assert seen[-1] in (read(desk), read(after))


def test_many_jobs_at_once_lose_nothing(desk, tmp_path):
    jobs = [
        importing(APRIL),
        *(RIVALS[name] for name in RIVALS if name.startswith(("other", "later"))),
    ]
    expected = outcome(desk, tmp_path / "in turn", *jobs)
    store = copy_of(desk, tmp_path / "at once")
    with ThreadPoolExecutor(len(jobs)) as threads:
        list(threads.map(lambda job: then(job, publishing, cleaning)(store), jobs))
    assert (shown(store), originals(store)) == expected
    assert verify(store, read_catalog(store).accounts[0]).identical
