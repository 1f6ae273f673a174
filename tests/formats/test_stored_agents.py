"""`agents-2.zip` is what the release of format 2 stored of two scripted models.

`finished` ran on Bedrock. `unfinished` ran on an `openai:` server, and used up its turns on the
third day. `day.json` is what that release printed of one day.
"""

import json
import zipfile
from pathlib import Path

import pytest

from tests.support.backtests import OpenAi
from tests.support.loopback import Loopback


@pytest.fixture(autouse=True)
def released(home_folder):
    with zipfile.ZipFile(Path(__file__).with_name("agents-2.zip")) as archive:
        archive.extractall(home_folder)
    (home_folder / "secrets" / "model.key").chmod(0o600)  # A zip file keeps no modes.


def day_of(canary, backtest, day):
    asked = ["--window", "2025-01-06", "--strategy", "agent", "--day", day, "--json"]
    return canary("backtest", "show", backtest, *asked).json


def test_a_transcript_opens_as_it_did(canary, home_folder):
    printed = json.loads((home_folder / "day.json").read_text())

    assert day_of(canary, "finished", "2025-01-07") == printed


def test_the_saved_model_and_key_finish_a_backtest_and_pay_only_for_the_rest(canary, monkeypatch):
    before = day_of(canary, "unfinished", "2025-01-07")
    with Loopback(OpenAi.following) as server:
        monkeypatch.setenv("CANARY_OPENAI_ENDPOINT", server.url)

        ended = canary("backtest", "--resume", "unfinished", "--max-model-turns", "18", "--json")

    assert (ended.json["status"], ended.json["usage"]["turns"]) == ("completed", 10)
    sent = {(each.json["model"], each.headers["authorization"]) for each in server.requests}
    assert (len(server.requests), sent) == (4, {("small", "Bearer sk-released")})
    assert day_of(canary, "unfinished", "2025-01-07") == before
    compared = canary("backtest", "compare", "finished", "unfinished", "--json").json
    assert compared["differences"][-1]["difference_pct"] == 0
