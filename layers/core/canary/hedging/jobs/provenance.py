"""A hash of what decides, so that a resume never mixes the days of two deciders."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from canary.hedging.deciders.factory import is_own
from canary.hedging.jobs.agent.command import SCRIPTS, words_of
from canary.hedging.model.backtests.backtest import StrategyChoice


def source_hash(choice: StrategyChoice) -> str | None:
    """None for what is built in, which Canary's version names. An own decider must be imported."""
    if choice.command:
        return command_hash(choice.command)
    return _hash(sorted(_of_decider(choice.name))) if is_own(choice.name) else None


def command_hash(command: str) -> str:
    return _hash(_of_command(command))


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _of_command(command: str) -> Iterator[bytes]:
    """Its words, and the scripts among them. Any other file may be one that the agent writes."""
    for word in words_of(command):
        yield word.encode(errors="replace")
        try:
            if (path := Path(word)).is_file():
                with path.open("rb") as file:
                    if file.read(2) == b"#!" or path.suffix.lower() in SCRIPTS:
                        yield path.read_bytes()
        except OSError:  # A prompt is too long to be a file's name.
            continue


def _of_decider(name: str) -> Iterator[bytes]:
    """Its module, and those of the same folder that it draws on."""
    module_name, _, path = name.partition(":")
    module = sys.modules[module_name]
    if module_name == "__main__" or not (home := folder_of(module)):
        # A notebook or a script also holds the call that resumes, so only the decider counts.
        found = reduce(getattr, path.split("."), module)
        members = [found, *vars(found if inspect.isclass(found) else type(found)).values()]
        yield from map(_code, filter(inspect.isfunction, members))
        return
    installed, top = home.name.endswith("-packages"), module_name.partition(".")[0]
    seen, waiting = {module}, [module]
    while waiting:
        yield Path(str((module := waiting.pop()).__file__)).read_bytes()
        for other in {inspect.getmodule(each) for each in vars(module).values()} - seen:
            its_top = other.__name__.partition(".")[0] if other else "canary"
            if other and its_top != "canary" and folder_of(other) == home:
                seen.add(other)
                waiting += [other] if its_top == top or not installed else []


def folder_of(module: ModuleType) -> Path | None:
    """The entry of the Python path under which it was found."""
    place = next(iter(vars(module).get("__path__", ())), None) or vars(module).get("__file__")
    return Path(place).absolute().parents[module.__name__.count(".")] if place else None


def _code(function: Any) -> bytes:
    try:
        return inspect.getsource(function).encode()
    except OSError:  # It was typed at a prompt.
        code = function.__code__
        plain = [each for each in code.co_consts if isinstance(each, str | int | float)]
        return bytes(code.co_code + repr((code.co_names, plain)).encode())
