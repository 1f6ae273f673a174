"""Every Edge feature through each interface, on accounts of a usual size and of ten times it.

python -m tests.benchmarks.edge_growth [SHAPE...]

Times are this process's own processor time, so that starting Python hides no growth. The page,
which the browser draws, is timed by the clock. Each use begins with nothing cached.
"""

import gc
import os
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

from canary import Canary
from canary.common.store.folder import FolderStore
from tests.app.page.browser import Visit, chromium
from tests.benchmarks.hedging_growth import canary, seconds
from tests.generators.shapes import SHAPES
from tests.support.api import TOKEN, ApiClient, serving

EVERYTHING = {"account": "all", "period": "all"}
FLAGS = "--account all --period all"
SHOWN_FROM = 0.05
"""Seconds. The ratio of two shorter times is mostly noise."""


def uses(store):
    def get(path, **query):
        assert ApiClient.of(store).get(f"/api/edge{path}", **query).status == 200

    def call(tool, **arguments):
        params = {"name": tool, "arguments": EVERYTHING | arguments}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        assert not ApiClient.of(store).post("/mcp/edge", request).json["result"].get("isError")

    for line in (
        *("prices import closes.csv", "import statements", "verify", "rebuild --from-originals"),
        *("edge --account all", "edge --account all --since 2025-12-01", "digest"),
        *(f"{line} {FLAGS}" for line in ("edge --all", "edge --months", "habits", "changes --csv")),
        *(f"{line} {FLAGS}" for line in ("export tables", "edge --html page.html")),
    ):
        yield f"canary {line.removesuffix(FLAGS)}", partial(canary, line)
    for name in ("review", "changes", "tables"):
        yield f"Python: {name}", lambda name=name: getattr(Canary(), name)(**EVERYTHING)
    for path in ("", "/changes", "/symbols", "/options", "/equity", "/habits"):
        yield f"GET /api/edge{path}", partial(get, path, **EVERYTHING)
    yield "GET /api/edge/prices", partial(get, "/prices", symbol="SAAA", **EVERYTHING)
    for tool in ("canary_brief", "canary_edge", "canary_changes"):
        yield f"MCP: {tool}", partial(call, tool)


def times(accounts, browser):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["CANARY_HOME"] = str(home := Path(folder, "store"))
        Path("statements").mkdir()
        for each in accounts:
            Path("statements", f"{each.number}.xml").write_bytes(each.statement())
        Path("closes.csv").write_bytes(accounts[0].closes())
        store = FolderStore(home)
        taken = {name: seconds(work) for name, work in uses(store)}
        with serving(ApiClient.of(store).handler) as url:
            address, visit = f"{url}/#token={TOKEN}&account=all&period=all", Visit(browser)
            return taken | {"The page": seconds(lambda: visit.go(address), time.monotonic)}


def main(names):
    os.environ.pop("CANARY_STACK", None)
    gc.set_threshold(200_000)  # as the command and the functions set it
    with chromium() as browser:
        times(SHAPES[0](1), browser)  # for its imports
        for shape in (each for each in SHAPES if each.__name__ in names or not names):
            usual, tenfold = (times(shape(size), browser) for size in (1, 10))
            ratios = {n: tenfold[n] / usual[n] for n in usual if tenfold[n] >= SHOWN_FROM}
            slowest = max(tenfold, key=tenfold.get)
            print(f"Ten times the {shape.__name__}. Slowest: {slowest}, {tenfold[slowest]:.1f} s")
            for name in sorted(ratios, key=ratios.get, reverse=True)[:4]:
                print(f"  {name:<46}{usual[name]:7.3f} s{tenfold[name]:7.3f} s{ratios[name]:6.1f}")


if __name__ == "__main__":
    main(sys.argv[1:])
