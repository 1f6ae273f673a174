"""Every handler, run from its layers as built, under Python 3.13. `make layer` runs this file.

Each function is a process of its own that can import its layers and the standard library only. It
reaches the stack in moto through a loopback port. BUILD_DIR names a build to test in place of a
fresh one, such as .aws-sam/build.
"""

import json
import logging
import os
import re
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path

import pytest
import requests
from werkzeug import Request, Response
from werkzeug.serving import make_server

from canary.hedging.jobs.models import save_model
from canary.hedging.store.model_settings import key_secret
from canary.sample.market import sample_market
from tests.generators.account import SampleAccount
from tests.support import backtests
from tests.support.api import mcp_over_http, serving
from tests.support.backtests import Anthropic, Bedrock, OpenAi
from tests.support.loopback import Loopback
from tests.support.stack import deployed
from tests.support.template import ROOT, build_layers, translated

MAKE = ["make", "--silent", "--no-print-directory", "-C", str(ROOT / "layers/core")]


@pytest.fixture(scope="module")
def python():
    found = subprocess.check_output([*MAKE, "which-python313"], text=True).strip()
    assert found, "Install Python 3.13, or name it in PYTHON313."
    return found


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    if build := os.environ.get("BUILD_DIR"):
        return {path.parent.name: path for path in Path(build).resolve().glob("*/python")}
    built = build_layers(tmp_path_factory.mktemp("layers"))
    return {name: folder / "python" for name, folder in built.items()}


@pytest.fixture(scope="module")
def layer(layers):
    return layers["CoreLayer"]


def layers_of(function, layers):
    # The translated template adds a hash to each layer's name.
    named = translated()["Resources"][f"{function.title()}Function"]["Properties"]["Layers"]
    return [folder for name, folder in layers.items() if name in json.dumps(named)]


@contextmanager
def moto_on_loopback():
    """Hands requests to this process's moto. Its own server could not run our state machines."""
    from moto.core.models import botocore_stubber

    one_at_a_time = threading.Lock()

    @Request.application
    def forward(request):
        scope = re.search(r"Credential=\w+/\d+/([\w-]+)/(\w+)/", request.headers["Authorization"])
        host = f"{scope[2]}.{scope[1]}.amazonaws.com"
        url, headers = f"https://{host}{request.environ['RAW_URI']}", dict(request.headers)
        sent = requests.Request(request.method, url, headers | {"Host": host}, data=request.data)
        with one_at_a_time:
            status, headers, body = botocore_stubber.process_prepared_request(sent.prepare())
        return Response(body, status, {name: str(value) for name, value in headers.items()})

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, forward, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


class Function:
    """One warm Lambda environment."""

    def __init__(self, process):
        self.process = process
        self.modules = []
        self._busy = threading.Lock()

    def handler(self, event, context):
        fields = {name: value for name, value in vars(context).items() if name[0] != "_"}
        line = json.dumps([event, fields, context.get_remaining_time_in_millis()])
        with self._busy:
            print(line, file=self.process.stdin, flush=True)
            reply = json.loads(self.process.stdout.readline())
        assert "error" not in reply, reply["error"]
        self.modules = reply["modules"]
        return reply["answer"]


@pytest.fixture
def stack(python, layers):
    with deployed() as stack, moto_on_loopback() as endpoint, ExitStack() as processes:
        aws = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        host, started = Path(__file__).with_name("layer_host.py"), {}

        def start(name):
            process = subprocess.Popen(
                [
                    python,
                    "-I",
                    "-S",
                    "-B",
                    host,
                    ROOT / "functions" / name,
                    *layers_of(name, layers),
                ],
                env=aws | stack.variables(name) | {"AWS_ENDPOINT_URL": endpoint},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            return Function(processes.enter_context(process))

        stack.module = lambda name: started.get(name) or started.setdefault(name, start(name))
        yield stack


def ingested(stack, files):
    for name, body in files.items():
        answer = stack.invoke("ingest", stack.drop(f"inbox/{name}", body))
        assert answer["outcome"] == "imported", answer


def test_the_layers_are_small_and_compiled_and_every_module_imports(python, layer, layers):
    files = [path for folder in layers.values() for path in folder.rglob("*") if path.is_file()]
    sources = [path for path in files if path.suffix == ".py" and layer / "canary" in path.parents]
    modules = [".".join(path.relative_to(layer).with_suffix("").parts) for path in sources]
    folders = list(map(str, layers.values()))
    program = f"import sys; sys.path[:0] = {folders!r}; import {', '.join(modules)}"

    assert sum(path.stat().st_size for path in files) < 245 * 2**20  # Lambda allows 250
    for path in sources:
        assert (path.parent / "__pycache__" / f"{path.stem}.cpython-313.pyc").exists()
    subprocess.run([python, "-I", "-S", "-B", "-c", program], check=True)


def test_trimming_spares_all_of_the_package_but_its_command_line(layer):
    def contents(package):
        names = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
        return {name for name in names if not {"__pycache__", "cli", "__main__.py"} & {*name.parts}}

    assert contents(layer / "canary") == contents(ROOT / "layers/core/canary")


def test_a_review_is_built_refreshed_and_served_without_the_heavy_libraries(stack):
    account = SampleAccount()
    ingested(
        stack,
        {
            "year.xml": account.statement(),
            "closes.csv": account.closes_csv(),
            "orders.jsonl": account.protection_jsonl(),
        },
    )

    assert stack.execute("refresh", {}).status == "SUCCEEDED"

    review = stack.api.get("/api/edge")
    assert review.json.get("findings"), review.body[:300]
    assert not {"pyarrow", "lxml"} & set(stack.module("api").modules)
    assert stack.api.get("/api/edge/changes").json["changes"]
    assert stack.api.get("/openapi.json", token=None).status == 200


def test_market_data_is_loaded_backtested_and_served(stack):
    market = sample_market(first=date(2024, 1, 2), last=date(2025, 6, 30))
    ingested(stack, {f"hedging/{name}.csv": body for name, body in market._asdict().items()})

    finished = stack.execute("backtest", {"start": "2025-04-01", "end": "2025-04-30"}, "smoke")

    assert finished.status == "SUCCEEDED", finished.cause
    assert stack.api.get("/api/hedging/backtests/smoke").status == 200
    days = {"symbol": "AAPL", "date_start": "2025-04-01", "date_end": "2025-04-04"}
    with (
        serving(stack.api.handler) as url,
        mcp_over_http(f"{url}/mcp/hedging", token=stack.api.token) as client,
    ):
        assert len(client.call("get_prices", **days).structured_content["result"]) == 4
        assert not client.call("list_news", **days).is_error


@pytest.mark.parametrize("provider", ["openai", "anthropic", "bedrock"])
def test_only_the_backtest_loads_the_library_that_calls_a_model(stack, provider):
    backtests.load(stack.store)
    hold = ("record_decision", {"action": "HOLD", "reason": "Why not."})
    protocol = {"openai": OpenAi, "anthropic": Anthropic, "bedrock": Bedrock}[provider]
    asked = {"start": "2025-04-01", "end": "2025-04-02", "pair": "AAA,BBB", "strategies": "agent"}
    stack.secrets.put(key_secret(provider), "a-key")

    with Loopback(protocol.reply(hold)) as server:
        save_model(stack.store, f"{provider}:some-model", server.url)
        finished = stack.execute("backtest", asked, "model")

    report = stack.api.get("/api/hedging/backtests/model").json
    assert finished.output["status"] == "completed", report["failures"]
    assert report["usage"]["turns"] == 2
    assert "pydantic_ai" in {*stack.module("backtest").modules} - {*stack.module("api").modules}


def test_the_trimmed_layer_still_knows_bedrock_and_new_york(python, layer):
    program = (
        f"import sys; sys.path.insert(0, {str(layer)!r}); import boto3, zoneinfo;"
        "boto3.client('bedrock-runtime').converse;"
        "zoneinfo.reset_tzpath([]); zoneinfo.ZoneInfo('America/New_York')"
    )

    subprocess.run([python, "-I", "-S", "-B", "-c", program], check=True)
