"""The API function's cold start, against the least that Powertools and boto3 would cost.

    python -m tests.benchmarks.api_cold_start [PYTHON LAYER]

Each side is a fresh process that makes the same three AWS clients, which are never called. With
PYTHON and LAYER (a build's `python` folder), both run from the layer.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

RUNS = 15
FUNCTION = Path(__file__).resolve().parents[2] / "functions" / "api"

_FLOOR = """
import boto3
from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
clients = [boto3.client(service) for service in ("s3", "dynamodb", "ssm")]
app = APIGatewayHttpResolver(enable_validation=True)
@app.get("/one")
def one(size: int = 1) -> dict[str, int]:
    return {"size": size}
"""
_OURS = "import app; api = app._api()"
SIDES = {
    "one validating route": _FLOOR,
    "the API function": _OURS,
    "with the Edge routes": f"{_OURS}; api._load(lambda root: root == '/mcp/edge')",
    "with the hedging routes": f"{_OURS}; api._load(lambda root: root == '/mcp/hedging')",
}
_VARIABLES = {
    "AWS_ACCESS_KEY_ID": "unused",
    "AWS_SECRET_ACCESS_KEY": "unused",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "CANARY_STACK": "unused",
    "CANARY_BUCKET": "unused",
    "CANARY_TABLE": "unused",
}


def seconds(code, python, layer):
    """Processor time, which other work on the machine disturbs least."""
    path = [str(FUNCTION), *([layer] if layer else [])]
    program = (
        f"import sys, time; sys.path[:0] = {path!r}; start = time.process_time()\n"
        f"{code}\nprint(time.process_time() - start)"
    )
    command = [python, *(["-S"] if layer else []), "-I", "-c", program]
    return float(subprocess.check_output(command, env=_VARIABLES))


def measure(python=sys.executable, layer=None):
    """Median seconds for each side, taken in turns."""
    rounds = [[seconds(code, python, layer) for code in SIDES.values()] for _ in range(RUNS)]
    return dict(zip(SIDES, map(statistics.median, zip(*rounds, strict=True)), strict=True))


if __name__ == "__main__":
    medians = measure(*sys.argv[1:])
    for side, median in medians.items():
        print(f"{side:25}{median * 1000:6.0f} ms{median / medians['one validating route']:7.2f}")
