"""A backtest of three days with a real language model, served on loopback. `make real-model`.

The arguments are the `ollama` program and a folder with the model's weights. Everything that it
writes stays under build/real-model, where the backtest can be read afterwards.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from canary.sample.market import sample_market

BUILD = Path(__file__).resolve().parents[2] / "build" / "real-model"
MODEL = "smollm2"
DAYS = ("2025-03-03", "2025-03-04", "2025-03-05")
AGENT = "agent,temperature=0,seed=1,reply_tokens=400,max_turns=6,timeout=1800"


@contextmanager
def served(ollama, weights):
    """The address of an Ollama of our own, which has the model."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    env = os.environ | {"HOME": str(BUILD), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}

    def succeeds(*words):
        return subprocess.run([ollama, *words], env=env, capture_output=True).returncode == 0

    with (
        (BUILD / "ollama.log").open("w") as log,
        subprocess.Popen([ollama, "serve"], env=env, stdout=log, stderr=log) as server,
    ):
        try:
            while not succeeds("list"):
                assert server.poll() is None, f"Ollama has ended: see {log.name}"
                time.sleep(0.5)
            if not succeeds("show", MODEL):
                recipe = Path(__file__).with_name("Modelfile").read_text()
                (file := BUILD / "Modelfile").write_text(f"FROM {weights}\n{recipe}")
                create = [ollama, "create", MODEL, "--quantize", "q8_0", "--file", file]
                subprocess.run(create, env=env, check=True)
            yield f"http://{address}"
        finally:
            server.terminate()


def canary(*words, **options):
    env = {name: value for name, value in os.environ.items() if not name.startswith("CANARY_")}
    command = [sys.executable, "-m", "canary", *words]
    return subprocess.run(command, env=env | {"CANARY_HOME": str(BUILD / "store")}, **options)


def main(ollama, weights):
    shutil.rmtree(BUILD / "store", ignore_errors=True)
    prices = BUILD / "prices.csv"
    prices.write_bytes(sample_market(first=date(2024, 1, 2), last=date(2025, 6, 30)).prices)
    canary("hedging", "load", prices, check=True, capture_output=True)
    with served(Path(ollama).absolute(), Path(weights).absolute()) as endpoint:
        canary("backtest", "model", f"ollama:{MODEL}", "--endpoint", endpoint, check=True)
        began = time.monotonic()
        asked = "--start", DAYS[0], "--end", DAYS[-1], "--strategy", AGENT, "--id=real"
        status = canary("backtest", *asked).returncode
        print(f"It took {time.monotonic() - began:.0f} s.", flush=True)
    canary("backtest", "show", "real", "--window", DAYS[0], check=True)
    report = json.loads(canary("backtest", "show", "real", "--json", capture_output=True).stdout)
    (window,) = report["windows"]["rows"]
    assert (status, window["days_recorded"]) == (0, len(DAYS)), window


if __name__ == "__main__":
    main(*sys.argv[1:])
