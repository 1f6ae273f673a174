"""The real definition and the real handler in moto, held to the function's role."""

import json

import pytest

from canary.hedging.jobs.backtest import machine, plan, run_here
from canary.hedging.jobs.backtest.windows import WindowRunner
from canary.hedging.jobs.models import save_model
from canary.hedging.model.backtests.backtest import BacktestRequest
from canary.hedging.queries.backtests import BacktestReader
from tests.support.backtests import FollowingModel, OpenAi, load, run, runs, services
from tests.support.loopback import Loopback
from tests.support.stack import deployed, sample_event
from tests.support.template import ROOT

AGENT = {"strategies": ["agent"], "start": "2025-02-03", "end": "2025-02-11", "window_days": 5}


@pytest.fixture
def stack(store):
    load(store)
    with deployed() as stack:
        load(stack.store)
        yield stack


def test_the_sample_input_gives_the_runs_that_a_laptop_gives(stack, store):
    asked = sample_event("backtest")
    finished = stack.execute("backtest", asked)

    made = services(store)
    run_here(made, plan(made, asked.pop("id"), BacktestRequest(**asked)))
    assert (finished.output["status"], finished.output["completed"]) == ("completed", 4)
    assert runs(stack.store, "first-half-2025") == runs(store, "first-half-2025")
    served = stack.api.get("/api/hedging/backtests/first-half-2025").json
    local = BacktestReader(store).report("first-half-2025").model_dump(mode="json")
    assert (served["results"], served["windows"]) == (local["results"], local["windows"])
    assert stack.execute("backtest", sample_event("backtest-resume")).output == finished.output


def test_windows_are_continued_fail_alone_and_resume_without_paying_twice(stack, store):
    broken = {"2025-02-05"}

    def day_of(sent):
        return sent.json["messages"][1]["content"].removeprefix("Today is ")[:10]

    def model(sent):
        return OpenAi.reply(text="Hm.") if day_of(sent) in broken else OpenAi.following(sent)

    stack.timeouts["backtest"] = 1  # so each call has time for one day only
    with Loopback(model) as server:
        save_model(stack.store, "openai:model", server.url)
        first = stack.execute("backtest", AGENT | {"formation_days": 120}, "test")
        failure = BacktestReader(stack.store).report("test").windows.rows[0].failure
        broken.clear()
        second = stack.execute("backtest", {"resume": "test"})

    assert (first.output["completed"], first.output["failed"]) == (1, 1)
    assert (failure.code, second.output["status"]) == ("invalid_answer", "completed")
    assert sum(event.get("task") == "run" for _, event in stack.invocations) == 3 + 2 + 3 + 1
    # Two calls for each of 7 days and 2 selections, and 3 for the invalid answers.
    assert len(server.requests) == 21
    run(store, model=FollowingModel(), **AGENT)
    for there, here in zip(runs(stack.store), runs(store), strict=True):
        assert (there.pair, there.records) == (here.pair, here.records)


def test_a_crash_is_retried_with_back_off_and_then_fails_only_its_window(stack, monkeypatch):
    whole = WindowRunner.run

    def crashing(runner, slot, out_of_time):
        if slot.window.start.day == 1:
            raise MemoryError("Out of memory.")
        return whole(runner, slot, out_of_time)

    monkeypatch.setattr(WindowRunner, "run", crashing)
    monkeypatch.setattr(machine, "MAX_BATCHES", 1)
    asked = {"start": "2025-01-01", "end": "2025-01-30", "window_days": 10, "formation_days": 120}
    finished = stack.execute("backtest", asked, "test")

    rows = BacktestReader(stack.store).report("test").windows.rows
    assert (finished.status, len(stack.waits)) == ("SUCCEEDED", 3)
    assert [row.status for row in rows] == ["failed", "completed", "completed"]
    assert rows[0].failure.message == (
        "It ran out of memory. Run it on your own machine, or deploy with a larger MaxMemoryMB, "
        "if your AWS account allows one."
    )


def test_bad_input_fails_with_a_readable_cause(stack):
    days = {"start": "2025-01-01", "end": "2025-01-31"}
    for asked, told in [
        ({"end": "2025-01-31"}, "The input: start is required."),
        (days | {"window": 7}, "Did you mean window_days"),
        (days | {"strategies": "mine:Decider"}, "your own code"),
        ({"resume": "nothing"}, "There is no backtest 'nothing'"),
        ([], "must be a JSON object"),
    ]:
        finished = stack.execute("backtest", asked)
        assert (finished.status, finished.error) == ("FAILED", "BadInput")
        assert told in finished.cause


def test_the_command_follows_the_execution(stack, store, canary):
    flags = "backtest", "--start", "2025-01-01", "--end", "2025-01-31", "--json"
    short = "--formation-days", "120"

    # In moto the function's log shares this process's output, so the report is read afterwards.
    assert canary(*flags, *short, "--id", "a", "--stack", stack.name).status == 0
    there = canary("backtest", "show", "a", "--json", "--stack", stack.name).json
    here = canary(*flags, *short).json
    refused = canary(*flags, "--formation-days", "365", "--stack", stack.name)

    assert (there["results"], there["windows"]) == (here["results"], here["windows"])
    assert "Error: Too little history" in refused.err


def test_any_number_of_windows_fits_the_history_and_the_payload(store):
    load(store)
    asked = {"start": "2025-01-01", "end": "2025-06-30", "window_days": 5, "step_days": 1}
    asked |= {"strategies": ["hold"] * 12, "formation_days": 120, "concurrency": 30}
    event = {"task": "plan", "name": "n" * 80, "input": asked}

    planned = machine.handle(services(store), event, lambda: False)

    definition = json.loads((ROOT / "functions/backtest/definition.asl.json").read_text())
    task = definition["States"]["Windows"]["ItemProcessor"]["States"]["Run"]
    # A call and its Choice make 7 events, and each retry 3. A crash may overrun by one call.
    a_call = 7 + 3 * sum(retry["MaxAttempts"] for retry in task["Retry"])
    events = sum((batch["calls"] + 1) * a_call + 4 for batch in planned["batches"])
    assert len(services(store).backtests.get("n" * 80).slots()) == 2124
    assert planned[definition["States"]["Windows"]["MaxConcurrencyPath"].removeprefix("$.")] == 30
    assert events < 24_000
    assert len(json.dumps(planned)) < 16_000


def test_an_experiment_gives_the_report_that_a_laptop_gives(stack, store):
    agent = {"name": "agent", "parameters": {"masked": True, "input_price": 1, "output_price": 2}}
    asked = {"start": "2025-01-02", "end": "2025-03-31", "window_days": 45, "formation_days": 120}
    swept = asked | {"grid": {"entry": [1, 1.5]}, "cutoff": "2025-02-03", "concurrency": 2}
    repeated = asked | {"end": "2025-01-03", "strategies": [agent], "repeats": 2, "pair": "AAA,BBB"}
    buy = "record_decision", {"action": "LONG_SHORT", "reason": "."}

    with Loopback(OpenAi.reply(buy)) as server:
        save_model(stack.store, "openai:model", server.url)
        stack.execute("backtest", swept, "swept")
        stack.execute("backtest", repeated, "repeated")

    there, here = BacktestReader(stack.store).report("swept"), run(store, **swept)
    assert (there.results, there.sweep) == (here.results, here.sweep)
    assert there.sweep.walk_forward
    report = BacktestReader(stack.store).report("repeated")
    assert (report.repeats[0].same_position_pct, report.usage.cost) == (100, pytest.approx(48e-5))
    assert not any(b"AAA" in sent.body or b"2025-" in sent.body for sent in server.requests)


def test_an_id_comes_in_the_input_and_can_be_used_again(stack, canary):
    flags = "backtest", "--start=2025-01-01", "--end=2025-01-31", "--id=a", "--stack", stack.name
    days = {"start": "2025-01-01", "end": "2025-01-31", "formation_days": 120}

    assert "Too little history" in canary(*flags, "--formation-days=365").err
    assert canary(*flags, "--formation-days=120").status == 0
    assert canary("backtest", "delete", "a", "--stack", stack.name).status == 0
    assert canary(*flags, "--formation-days=90").status == 0
    assert stack.execute("backtest", days | {"id": "b"}, "other").output["id"] == "b"
    assert stack.execute("backtest", days, "by-name").output["id"] == "by-name"


class Throttled(Exception):
    error_type = "Lambda.TooManyRequestsException"


def test_throttling_is_waited_out_within_a_bound_and_fails_no_window(stack, monkeypatch):
    run, refusals = machine._run, iter(range(9))

    def throttled(*arguments):
        if next(refusals, None) is not None:
            raise Throttled("Rate exceeded.")
        return run(*arguments)

    monkeypatch.setattr(machine, "_run", throttled)
    asked = {"start": "2025-01-01", "end": "2025-01-30", "formation_days": 120}

    finished = stack.execute("backtest", asked, "test")

    assert (finished.output["status"], finished.output["failed"]) == ("completed", 0)
    # The first call's retries outlast two whole calls of another batch.
    assert 2 * 900 < sum(stack.waits[:6]) < 3600
