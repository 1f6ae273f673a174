"""A hash of what decides, so that a resume never mixes the days of two deciders."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import accumulate, pairwise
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
    return _hash(_of_decider(choice.name)) if is_own(choice.name) else None


def command_hash(command: str) -> str:
    return _hash(_of_command(command))


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _of_command(command: str) -> Iterator[bytes]:
    """Its words, and the scripts among them. Any other file may be one that the agent writes."""
    words = words_of(command)
    for before, word in pairwise(["", *words]):
        yield word.encode(errors="replace")
        with suppress(OSError):  # A prompt is too long to be a file's name.
            if before == "-m":
                yield from _sources(Path(), _files_of(Path(), f"{word}.__main__"))
            elif (path := Path(word)).is_file():
                with path.open("rb") as file:
                    if file.read(2) == b"#!" or path.suffix.lower() in SCRIPTS:
                        yield from _sources(path.parent, [path])


def _of_decider(name: str) -> Iterator[bytes]:
    """Its module, and those of the same folder that it draws on."""
    module_name, _, path = name.partition(":")
    module = sys.modules[module_name]
    if module_name == "__main__" or not (home := folder_of(module)):
        # A notebook or a script also holds the call that resumes, so only the decider counts.
        found = reduce(getattr, path.split("."), module)
        members = [found, *vars(found if inspect.isclass(found) else type(found)).values()]
        yield from map(_code, filter(inspect.isfunction, members))
    else:
        own = module_name.partition(".")[0] if home.name.endswith("-packages") else ""
        yield from _sources(home, _files_of(home, module_name), own)


def _sources(home: Path, paths: list[Path], package: str = "") -> Iterator[bytes]:
    """The files, and the modules under `home` that they import, or only those of one `package`."""
    for path in paths:  # It grows on the way.
        yield (source := path.read_bytes())
        with suppress(SyntaxError, ValueError):  # It is not Python.
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
                    for name in (f"{module}.{alias.name}".strip(".") for alias in node.names):
                        if level or (name.startswith(package) and not name.startswith("canary.")):
                            found = _files_of(
                                path.absolute().parents[level - 1] if level else home, name
                            )
                            paths += [each for each in found if each not in paths]


def _files_of(home: Path, dotted: str) -> list[Path]:
    """Those that importing the name would run."""
    places = accumulate(dotted.split("."), Path.joinpath, initial=home.absolute())
    files = (f for place in list(places)[1:] for f in (place / "__init__.py", Path(f"{place}.py")))
    return [path for path in files if path.is_file()]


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
