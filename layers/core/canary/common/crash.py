"""Why a function died on Lambda, from what Step Functions caught."""

import json
from collections.abc import Mapping
from contextlib import suppress

from canary.common.environment import environment

MORE_MEMORY = "deploy with a larger MaxMemoryMB, if your AWS account allows one"


def cause_of(crash: Mapping[str, str]) -> str:
    """`crash` has the `Error` and `Cause` of a Catch."""
    if ran_out_of_memory(crash):
        return f"{out_of_memory()} Run it on your own machine, or {MORE_MEMORY}."
    return f"{crash.get('Error')}: {message_in(crash.get('Cause') or '')}"[:1000]


def ran_out_of_memory(crash: Mapping[str, str]) -> bool:
    """Lambda names the error in several ways, or says only that it killed the process."""
    text = f"{crash.get('Error')} {crash.get('Cause')}"
    return any(mark in text for mark in ("OutOfMemory", "MemoryError", "signal: killed"))


def out_of_memory() -> str:
    size = environment.memory_mb
    return "It ran out of memory" + (f" (the function has {size} MB)." if size else ".")


def message_in(cause: str) -> str:
    """A function's exception arrives as JSON, with its stack trace."""
    with suppress(ValueError, TypeError, KeyError):
        return str(json.loads(cause)["errorMessage"])
    return cause
