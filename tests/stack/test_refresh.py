"""moto executes the real definition, with the real handler held to its role."""

import json
from dataclasses import replace
from datetime import date

import pytest

from canary.app.refresh import job
from canary.app.refresh.settings import FlexSettings, save_settings
from canary.app.wiring.home import lambda_home
from canary.common.store.health import read_health
from canary.prices.store.settings import write_source_names
from tests.generators.account import SampleAccount
from tests.support import vendors as vendor
from tests.support.aws import Mailbox
from tests.support.flex_service import QUERY, TOKEN, FlexService, error
from tests.support.iam import ACCOUNT, REGION
from tests.support.nights import Clock, Owner, configure, quiet_statement, sample_services
from tests.support.stack import deployed, sample_event


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def stack(clock, monkeypatch, request):
    """The handler's clock moves on by what the state machine has waited."""
    with deployed("trading", **getattr(request, "param", {})) as stack:
        counted = []

        def now():
            clock.sleep(sum(stack.waits[len(counted) :]))
            counted[:] = stack.waits
            return clock()

        def home():
            return replace(lambda_home(), clock=now)

        for function in ("refresh", "api"):
            monkeypatch.setattr(stack.module(function), "lambda_home", home)
        yield stack


@pytest.fixture
def ibkr(stack, clock, monkeypatch):
    with FlexService(quiet_statement, clock=clock) as ibkr:
        connect(stack, ibkr, monkeypatch)
        yield ibkr


def connect(stack, ibkr, monkeypatch):
    settings = FlexSettings(token=TOKEN, queries=(QUERY,), token_expires=date(2026, 3, 13))
    save_settings(stack.store, stack.secrets, settings)
    monkeypatch.setenv("CANARY_FLEX_URL", ibkr.url)


def metrics_in(printed):
    [record] = [json.loads(line) for line in printed.splitlines() if '"_aws"' in line]
    [declared] = record["_aws"]["CloudWatchMetrics"]
    assert (declared["Namespace"], declared["Dimensions"]) == ("Canary", [["service"]])
    assert record["service"] == "trading"
    return {metric["Name"]: record[metric["Name"]][0] for metric in declared["Metrics"]}


def test_the_machine_stores_the_review_that_a_laptop_does(
    stack, clock, store, tmp_path, monkeypatch, capsys, caplog
):
    account = SampleAccount(first=date(2025, 3, 1), last=date(2026, 3, 2))
    with sample_services(account, clock) as (ibkr, vendors):
        connect(stack, ibkr, monkeypatch)
        write_source_names(stack.store, ["eodhd"])
        stack.secrets.put("prices/eodhd/token", vendor.TOKEN)
        monkeypatch.setenv("CANARY_EODHD_URL", vendors.url)
        ibkr.on_request, ibkr.on_collect = [error(1001)], [error(1019), error(1018)]

        finished = stack.execute("refresh", {})

        clock.sleep(60)
        configure(monkeypatch, ibkr.environment | vendors.environment("eodhd"))
        laptop = Owner(store, ibkr, clock, tmp_path)
        laptop.refresh()

    assert (finished.status, stack.waits) == ("SUCCEEDED", [1800, 1, 1, 60])
    served = stack.api.get("/api/edge").json
    assert (served["state"], served["fingerprint"]) == ("degraded", laptop.review().fingerprint)
    assert served["reason"] == "token_expiring"
    printed = capsys.readouterr().out
    assert metrics_in(printed) == {"RefreshFailed": 0, "EvidenceAgeDays": 1, "TokenDaysLeft": 10}
    assert "Finished a step" in printed + caplog.text
    everything = repr(finished.history) + printed + caplog.text
    assert not any(secret in everything for secret in (TOKEN, vendor.TOKEN, account.number))


def test_a_refused_token_fails_the_execution_after_health_and_metrics(stack, ibkr, capsys):
    ibkr.outage = error(1012)

    finished = stack.execute("refresh", {"Comment": "Insert your JSON here"})

    assert (finished.status, finished.error) == ("FAILED", "RefreshFailed")
    assert finished.cause == "Statement: The Flex token has expired (error 1012)."
    assert stack.api.get("/api/edge").json["reason"] == "token_expired"
    assert metrics_in(capsys.readouterr().out)["RefreshFailed"] == 1
    assert TOKEN not in repr(finished.history)


def test_a_step_whose_function_dies_is_recorded_and_the_rest_go_on(
    stack, ibkr, monkeypatch, capsys
):
    advance = job.advance

    def dying(services, run):
        if run.steps[0].task == "closes":
            raise TimeoutError("Task timed out after 900 seconds")
        return advance(services, run)

    monkeypatch.setattr(job, "advance", dying)

    finished = stack.execute("refresh", {})

    assert finished.cause == "Closes: TimeoutError: Task timed out after 900 seconds"
    served = stack.api.get("/api/edge").json
    assert (served["as_of"], served["reason"]) == ("2026-03-02", "step_crashed")
    assert metrics_in(capsys.readouterr().out)["RefreshFailed"] == 1


def test_a_run_that_cannot_begin_is_recorded_too(stack, monkeypatch, capsys):
    monkeypatch.setattr(job, "begin", lambda *_: 1 / 0)

    assert stack.execute("refresh", {}).cause == "ZeroDivisionError: division by zero"
    assert read_health(stack.store).partial_failure.code == "step_crashed"
    assert metrics_in(capsys.readouterr().out) == {"RefreshFailed": 1}


def test_a_stack_with_nothing_set_up_raises_no_alarm(stack, capsys):
    assert stack.execute("refresh", {}).status == "SUCCEEDED"
    assert metrics_in(capsys.readouterr().out) == {"RefreshFailed": 0}


def test_bad_input_fails_with_a_readable_cause(stack):
    causes = [stack.execute("refresh", given).cause for given in ({"forse": True}, {"year": "no"})]

    assert causes == [
        "The input: Unknown argument 'forse'. Did you mean force?",
        "The input: year should be a valid boolean, not 'no'.",
    ]


def test_each_sample_event_begins_a_run(stack):
    states = [stack.invoke("refresh", sample_event(name)) for name in ("refresh", "refresh-year")]

    assert [(state["next"], state["run"]["options"]["year"]) for state in states] == [
        ("step", False),
        ("step", True),
    ]


def test_a_run_that_was_waiting_during_a_deploy_carries_on(stack, ibkr, clock):
    began = clock().isoformat()
    waiting = {
        "id": "before-the-deploy",
        "started_at": began,
        "options": {"force": False, "year": False, "wait_minutes": 60},
        "configured": True,
        "steps": [{"task": "statement", "label": "Statement", "query": 0}],
        "progress": {"since": began, "requests": 1, "waits": {"BUSY": 1}},
        "results": [],
        "wait_seconds": 60,
        "waiting_for": "IBKR is busy",
    }

    state = stack.invoke("refresh", {"run": waiting})
    while state["next"] == "wait":
        clock.sleep(state["run"]["wait_seconds"])
        state = stack.invoke("refresh", {"run": state["run"]})

    assert [result["status"] for result in state["run"]["results"]] == ["done"]


def test_the_command_follows_the_machine_to_either_end(stack, ibkr, canary):
    done = canary("--stack", stack.name, "refresh")
    assert (done.status, "Statement   done     Kept 2025-03-03 to" in done.out) == (0, True)

    ibkr.outage = error(1015)
    failed = canary("--stack", stack.name, "refresh", "--force")
    assert (failed.status, "does not accept the Flex token" in failed.out) == (1, True)
    assert "Next: Generate a token" in failed.err


def test_set_up_stores_the_secrets_in_the_stack(canary, monkeypatch, home_folder):
    vix = {"VIX": {date(2020, 1, 2): 12}}
    with deployed() as stack, FlexService(quiet_statement) as ibkr, vendor.Vendors(vix) as cboe:
        configure(monkeypatch, ibkr.environment | {"CANARY_CBOE_URL": cboe.url})
        local_only = canary("--stack", stack.name, "setup", "--price-source", "yahoo")
        assert (local_only.status, ibkr.requests) == (1, [])

        outcome = canary("--stack", stack.name, "setup", "--price-source", "cboe")

        assert (outcome.status, len(ibkr.asked)) == (0, 1), outcome.err
        assert stack.secrets.get("flex/token") == TOKEN
        assert stack.api.get("/api/edge").json["state"] == "current"
    assert not home_folder.exists()


@pytest.mark.parametrize(
    ("stack", "sent"), [({}, 0), ({"DigestEmail": "owner@example.com"}, 1)], indirect=["stack"]
)
def test_a_repeated_refresh_mails_one_digest_and_only_to_an_address(stack, ibkr, sent):
    mail = Mailbox(f"arn:aws:sns:{REGION}:{ACCOUNT}:DigestTopic")

    ended = [stack.execute("refresh", {}).status for _ in range(2)]

    messages = mail.read()
    assert (ended, len(messages)) == (["SUCCEEDED"] * 2, sent)
    for subject, text in messages:
        assert subject == "Canary: the week to 2026-03-02, needs attention"
        assert text.startswith(f"U****{QUERY[-3:]}: P/L")
        assert "the token expires soon" in text
        assert QUERY not in text
