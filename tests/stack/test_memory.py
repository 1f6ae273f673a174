"""A job that outgrows its function is reported as that, with the way out."""

import pytest

from canary.app.refresh import job
from canary.common.crash import cause_of
from canary.edge.jobs.imports import interrupted as kills
from tests.support.flex import statement
from tests.support.stack import deployed


class Killed(Exception):
    error_type = "Runtime.OutOfMemory"


def killed(*_, **__):
    raise Killed("RequestId: 1 Error: Runtime exited with error: signal: killed")


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512")
    with deployed(MaxMemoryMB=512) as stack:
        yield stack


def test_a_step_of_the_refresh(stack, monkeypatch):
    stack.invoke("ingest", stack.drop("inbox/a.xml", statement()))
    advance = job.advance
    monkeypatch.setattr(
        job,
        "advance",
        lambda s, run: (killed if run.steps[0].task == "publish" else advance)(s, run),
    )

    assert stack.execute("refresh", {}).cause.startswith("Review: It ran out of memory")

    report = stack.api.get("/api/reporting").json
    assert report["reason"] == "out_of_memory"
    assert all(words in report["action"] for words in ("512 MB", "MaxMemoryMB", "rebuild"))


def test_an_inbox_file_until_it_gets_through(stack, monkeypatch):
    event, function = stack.drop("inbox/U1234567.xml", statement()), stack.module("ingest")
    with monkeypatch.context() as dying:
        dying.setattr(function, "ingest", killed)
        dying.setattr(kills, "Delete", killed)  # a killed process tidies nothing
        for _ in range(2):
            with pytest.raises(Exception, match="signal: killed"):
                stack.invoke("ingest", event)

    [refusal] = stack.api.get("/api/reporting").json["local"]["refused_files"]
    assert "inbox/U****567.xml was stopped. It ran out of memory" in refusal["message"]
    assert "`canary --stack NAME import`" in refusal["message"]

    stack.invoke("ingest", event)
    assert stack.api.get("/api/reporting").json["local"]["refused_files"] == []


@pytest.mark.parametrize(
    ("error", "cause", "is_memory"),
    [
        (
            "Runtime.ExitError",
            '{"errorMessage": "Runtime exited with error: signal: killed"}',
            True,
        ),
        ("ArrowMemoryError", '{"errorMessage": "malloc of size 64 failed"}', True),
        ("Sandbox.Timedout", '{"errorMessage": "Task timed out after 900.00 seconds"}', False),
    ],
)
def test_lambdas_several_words_for_it(error, cause, is_memory):
    assert ("MaxMemoryMB" in cause_of({"Error": error, "Cause": cause})) == is_memory
