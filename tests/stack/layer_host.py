"""Stands where Lambda's runtime does: calls one function's handler for each line of its input.

Run by smoke_layer.py under Python 3.13, with nothing to import but its built layers.
"""

import importlib
import json
import sys
import time
import traceback
from types import SimpleNamespace


def main(function_folder, *layers):
    sys.path[:0] = [function_folder, *layers]
    replies, sys.stdout = sys.stdout, sys.stderr
    handler = importlib.import_module("app").handler
    for line in sys.stdin:
        event, fields, milliseconds = json.loads(line)
        context = SimpleNamespace(**fields, get_remaining_time_in_millis=countdown(milliseconds))
        try:
            reply = {"answer": handler(event, context)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply | {"modules": list(sys.modules)}), file=replies, flush=True)


def countdown(milliseconds):
    start = time.monotonic()
    return lambda: milliseconds - int((time.monotonic() - start) * 1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
