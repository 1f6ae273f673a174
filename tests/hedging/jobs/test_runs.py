from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest

from canary.common.errors import BadInput, NotFound, StoreUnavailable
from canary.common.store.folder import FolderStore
from canary.hedging.jobs.runs import import_run, upsert
from canary.hedging.model.runs.run import Pair, Run, Status, Strategy
from canary.hedging.store.runs import StoredRuns
from canary.hedging.store.runs_folder import FolderRuns
from tests.support.hedging import PAIR, WatchedStore, january, record


@pytest.fixture(params=["folder", "store"])
def runs(request, tmp_path, store):
    return FolderRuns(tmp_path / "runs") if request.param == "folder" else StoredRuns(store)


def test_twenty_parallel_upserts_keep_twenty_records(runs):
    records = [record(day, "HOLD", day, day) for day in range(1, 21)]
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(lambda each: upsert(runs, "m", PAIR, each), records))
    assert runs.find("m").records == tuple(records)


def test_a_date_written_again_is_replaced_and_dates_stay_in_order(runs):
    for each in (record(7), record(6), record(7, "CLOSE")):
        upsert(runs, "m", PAIR, each)
    assert runs.find("m").records == (record(6), record(7, "CLOSE"))


@pytest.mark.parametrize("other", [Pair("MSFT", "AAPL"), Pair("AAPL", "NVDA")])
def test_a_runs_pair_is_fixed(runs, other):
    upsert(runs, "GPT-5.4", PAIR, record(6))
    with pytest.raises(BadInput, match="is a run of AAPL/MSFT"):
        upsert(runs, "gpt-5_4", other, record(7))
    assert runs.models() == ["GPT-5.4"]


def test_the_status_changes_only_when_given(runs):
    upsert(runs, "m", PAIR, record(6), status=Status.COMPLETED)
    assert upsert(runs, "m", PAIR, record(7)).status is Status.COMPLETED


def test_a_model_whose_name_ends_like_anothers_has_its_own_run(runs):
    upsert(runs, "4.1", PAIR, record(6))
    upsert(runs, "1", Pair("BRK.B", "MSFT"), record(7))
    assert (runs.find("4.1").pair, runs.find("1").pair) == (PAIR, ("BRK.B", "MSFT"))


def test_strategy_and_figures_last_until_their_day_is_written_again(runs):
    figures = {january(6): {"z": 2.5}, january(7): {"z": 0.1}}
    run = Run(pair=PAIR, model="m", strategy=Strategy("distance", {"entry": 2}), live=True)
    run = run.with_records(record(6), record(7), figures=figures)
    runs.update("m", lambda _: run)
    assert runs.find("m") == run
    upsert(runs, "m", PAIR, record(7, "CLOSE"))
    assert runs.find("m").figures == {january(6): {"z": 2.5}}


def test_a_damaged_file_is_reported_and_left_as_it_is(tmp_path):
    path = tmp_path / "hedging_AAPL_MSFT_m.json"
    path.write_text('{"recommendations": [')
    with pytest.raises(BadInput, match=r"hedging_AAPL_MSFT_m.json, line 1.*left as it is"):
        upsert(FolderRuns(tmp_path), "m", PAIR, record(6))
    assert [file.read_text() for file in tmp_path.glob("[!.]*")] == ['{"recommendations": [']


def test_a_result_file_that_was_made_private_stays_private(tmp_path):
    runs = FolderRuns(tmp_path)
    (path := runs.path(upsert(runs, "m", PAIR, record(6)))).chmod(0o600)
    upsert(runs, "m", PAIR, record(7))
    assert path.stat().st_mode & 0o777 == 0o600


def test_deleting_the_file_also_forgets_its_figures(tmp_path):
    runs = FolderRuns(tmp_path)
    run = Run(pair=PAIR, model="m", records=(record(6),), figures={january(6): {"z": 1}})
    runs.path(runs.update("m", lambda _: run)).unlink()
    upsert(runs, "m", PAIR, record(6))
    assert runs.find("m").figures == {}


def test_runs_live_on_aws_too(aws_store):
    runs = StoredRuns(aws_store)
    upsert(runs, "m", PAIR, record(6, "LONG_SHORT"))
    upsert(runs, "m", PAIR, record(7))
    assert runs.summaries()[0].score.cumulative_return_pct == pytest.approx(5)
    runs.delete("m")
    assert runs.find("m") is None
    with pytest.raises(NotFound):
        runs.delete("m")


@pytest.mark.parametrize("landed", [False, True])
def test_a_failed_upsert_leaves_the_old_run_or_the_new_and_a_rerun_finishes(tmp_path, landed):
    for call in count(1):
        store = FolderStore(tmp_path / str(call))
        runs = StoredRuns(store)
        old = upsert(runs, "m", PAIR, record(6))
        try:
            upsert(StoredRuns(WatchedStore(store, call, landed)), "m", PAIR, record(7))
            break
        except StoreUnavailable:
            assert runs.find("m") in (old, old.with_records(record(7)))
            assert upsert(runs, "m", PAIR, record(7)) == old.with_records(record(7))
    assert call == 5


def test_an_import_may_extend_a_run_but_replaces_another_only_if_told_to(store):
    runs = StoredRuns(store)
    longer = import_run(runs, Run(pair=PAIR, model="m", records=(record(6),))).with_records(
        record(7)
    )
    assert import_run(runs, longer) == longer
    other = replace(longer, records=(record(6, "CLOSE"),))
    with pytest.raises(BadInput, match="--replace"):
        import_run(runs, other)
    assert runs.find("m") == longer
    assert import_run(runs, other, overwrite=True) == runs.find("m") == other


@pytest.mark.parametrize(
    ("first", "second"), [("通义千问", "文心一言"), ("qwen:7b", "qwen/7b"), ("qwen:7b", "qwen_7b")]
)
def test_two_models_never_share_a_run(runs, first, second):
    run = upsert(runs, first, PAIR, record(6))
    with pytest.raises(BadInput, match="would share the run"):
        upsert(runs, second, PAIR, record(7, "CLOSE"))
    with pytest.raises(BadInput, match="would share the run"):
        import_run(runs, replace(run, model=second), overwrite=True)
    assert runs.find(first) == run


def test_a_run_is_found_by_its_id_or_in_another_case_but_not_as_another_model(store):
    runs = StoredRuns(store)
    upsert(runs, "Qwen:7b", PAIR, record(6))
    assert upsert(runs, "qwen:7B", PAIR, record(7)) == runs.find("qwen_7b")
    for use in (runs.find, runs.delete):
        with pytest.raises(BadInput, match="would share the run"):
            use("qwen/7b")
