"""Schemathesis against /openapi.json, on a loopback server that holds generated data."""

import os
import random
from collections import Counter
from contextlib import suppress
from datetime import date

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from canary.hedging.jobs.market import set_pool
from canary.hedging.jobs.runs import upsert
from canary.hedging.store.runs import StoredRuns
from tests.fuzz.mutate import AWKWARD
from tests.generators.account import SampleAccount
from tests.support import backtests, hedging
from tests.support.api import TOKEN, ApiClient, serving
from tests.support.review import Reviewed, sample_evidence

INTERNAL_ERROR = -32603  # JSON-RPC
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
# `make fuzz` sets this, and then every run draws other requests.
LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES", "0"))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    account = SampleAccount(last=date(2025, 2, 28))
    reviewed = Reviewed(tmp_path_factory.mktemp("api")).add(account.statement())
    store = reviewed.add(sample_evidence(account)).store
    backtests.load(store)
    hedging.load_small_market(store)
    backtests.run(store, end="2025-01-31")
    set_pool(store, tuple(hedging.CLOSES))
    for day in (6, 7):
        upsert(StoredRuns(store), "m", hedging.PAIR, hedging.record(day, "LONG_SHORT"))
    return ApiClient.of(store)


@pytest.fixture(scope="module")
def operations(api):
    with serving(api.handler) as url:
        described = api.get("/openapi.json").json
        del described["security"]  # or half of the requests would only vary the token
        schema = schemathesis.openapi.from_dict(described | {"servers": [{"url": url}]})
        schema.config.update(base_url=url)
        yield [each.ok() for each in schema.get_all_operations()]


@pytest.fixture(scope="module")
def known(api):
    """Names that exist, without which nearly every request would end at "not found"."""
    review = api.get("/api/edge").json
    days = ["2025-01-01", "2025-01-02", "2025-01-08", "2024-11-01", "0001-01-01", "9999-12-31"]
    return {
        "account": [review["account_key"]],
        "change_id": [each["id"] for each in api.get("/api/edge/changes").json["changes"]],
        "symbols": [["AAPL", "MSFT"]],
        "left": ["AAPL"],
        "right": ["MSFT"],
        "symbol": ["AAPL", api.get("/api/edge/changes").json["changes"][0]["symbol"]],
        "id": ["m", "3"],
        "document_type": ["10-K"],
        "backtest_id": ["test"],
        "strategy": ["cointegration"],
        "start": days[:1],
        "day": days,
        **{name: [review["snapshot_id"], "previous", *days] for name in ("snapshot", "since")},
        **dict.fromkeys(("as_of", "date", "date_start", "date_end", "target_date"), days),
    }


def with_known_names(case, known, draw):
    for part in (case.path_parameters, case.query, case.body):
        for name in sorted(known.keys() & part.keys()) if isinstance(part, dict) else ():
            if draw(st.integers(0, 5)) < 5:
                part[name] = draw(st.sampled_from(known[name]))
    return case


@pytest.mark.parametrize("mode", GenerationMode, ids=lambda mode: mode.value)
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(operations, known, mode):
    statuses = []
    for operation in operations:

        @settings(
            max_examples=LONG_RUN or 2,
            derandomize=not LONG_RUN,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=operation.as_strategy(generation_mode=mode), data=st.data())
        def ask(case, data):
            case = with_known_names(case, known, data.draw)
            answer = case.call(headers={"Authorization": f"Bearer {TOKEN}"})
            statuses.append(answer.status_code)
            case.validate_response(answer, checks=CHECKS)

        with suppress(Unsatisfiable):  # a route without parameters has no wrong ones
            ask()
    print(Counter(statuses))
    assert (200 if mode is GenerationMode.POSITIVE else 400) in statuses


ODD_JSON = (None, True, -1, 10**30, 1e308, 5e-324, "\ud800", "\0", [], {}, [[]], [None], {"": None})


@pytest.fixture(autouse=True)
def _nothing_is_logged_as_a_failure(caplog):
    yield
    assert [each.exc_text for each in caplog.get_records("call") if each.exc_info] == []


@pytest.mark.parametrize("server", ["edge", "hedging"])
def test_no_argument_of_an_mcp_tool_causes_an_internal_error(api, server):
    """The schema says only that these routes take JSON-RPC, so it leads to no tool."""

    def send(method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        answer = api.post(f"/mcp/{server}", message)
        assert answer.status < 500, params
        assert answer.json.get("error", {}).get("code") != INTERNAL_ERROR, params
        return answer.json.get("result")

    chance = random.Random(None if LONG_RUN else 1)
    for tool in send("tools/list")["tools"]:
        good = hedging.CALLS.get(tool["name"], {})
        assert not send("tools/call", name=tool["name"], arguments=good).get("isError")
        for name in tool["inputSchema"].get("properties", ()):
            for value in ODD_JSON + (AWKWARD if LONG_RUN else tuple(chance.sample(AWKWARD, 10))):
                send("tools/call", name=tool["name"], arguments=good | {name: value})
