"""What fits in a function of 512 MB: the peak memory of each job, in a process that holds what a
function does, with the store in a folder.

python -m tests.benchmarks.memory
"""

import shutil
import sys

from tests.benchmarks.processes import BUILD, account, measure

SIZES = (4_000, 40_000, 80_000, 120_000)

FUNCTION = """
import os, sys
os.environ.update(ARROW_DEFAULT_MEMORY_POOL="system", AWS_ACCESS_KEY_ID="none",
                  AWS_SECRET_ACCESS_KEY="none", AWS_EC2_METADATA_DISABLED="true")
sys.modules["awscrt"] = None  # the layer has none
import aws_lambda_powertools
from canary.app.wiring.home import aws_client, open_home
clients = [aws_client(name, "us-east-1") for name in ("s3", "dynamodb", "ssm")]  # never called
home = open_home()
"""
_INGEST = """
from canary.app.inbox import ingest
for path in sys.argv[1:]:
    done = ingest(home.store, "inbox/file", lambda: open(path, "rb"), now=home.clock())
    assert done.outcome == "imported", done
"""
_READ = """
from canary.app.loopback import http_event
from canary.app.api import Api
from dataclasses import replace
api = Api(replace(home, extra_token="token"))
for path in ("/api/edge", "/api/edge/changes"):
    event = http_event("GET", path, [("authorization", "Bearer token")], b"")
    assert api(event)["statusCode"] == 200
"""
_BACKTEST = """
from canary.cli import main
main(["demo"])
"""


def peak(job, *arguments, home=None):
    return measure(sys.executable, "-c", FUNCTION + job, *arguments, home=home).mebibytes


def main():
    home = BUILD / "memory"
    for executions in SIZES:
        folder = account(executions, 500)
        shutil.rmtree(home, ignore_errors=True)
        imported = peak(_INGEST, folder / "closes.csv", folder / "statement.xml", home=home)
        read = peak(_READ, home=home)
        print(f"{executions:>7,} executions: import {imported:4.0f} MiB, API {read:4.0f} MiB")
    print(f"The demo's year and backtest: {peak(_BACKTEST):.0f} MiB")


if __name__ == "__main__":
    main()
