"""An outside agent's private folder: copies of its program and settings, and what it writes.

No content tells whether a file shows a later day, so only what is listed here is handed over.
"""

import fnmatch
import os
import re
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import count
from pathlib import Path
from threading import Lock

from canary.common.errors import BadInput
from canary.hedging.jobs.agent.command import SCRIPTS
from canary.hedging.store.runs_folder import KEPT_FOLDER

FILE_LIST = "agent-files.txt"
"""The user's list of further files and folders to hand over, one on each line."""
_LAST_DAY = ".canary-last-day"
"""In a folder of kept files: the last day that their agent saw."""

_SOURCE = (*SCRIPTS, ".cjs", ".tsx", ".go", ".rs", ".java", ".jar", ".so", ".pyd")
_SETTINGS = (
    *("*.toml", "*.yaml", "*.yml", "*.ini", "*.cfg", ".env", "uv.lock", "poetry.lock", "go.mod"),
    *("go.sum", "requirements*.txt", ".python-version", "makefile", "package.json", "mcp.json"),
    *(".mcp.json", "config.json", "tsconfig.json", "settings.json", "settings.local.json"),
)
_INSTRUCTIONS = (
    *("agents.md", "claude.md", "gemini.md", "skill.md", "prompt.md", "prompt.txt", "prompts/*"),
    *("skills/*.md", ".*/agents/*.md", ".*/commands/*.md", ".*/rules/*"),
)
_PATTERNS = (*(f"*{suffix}" for suffix in _SOURCE), *_SETTINGS, *_INSTRUCTIONS)
_NEEDED = re.compile("|".join(fnmatch.translate(f"*/{each}") for each in _PATTERNS), re.IGNORECASE)
_AGENT_FOLDERS = {".agents", ".claude", ".codex", ".cursor", ".gemini", ".opencode"}
_MAX_FOLDERS = 2_000
_COPYING = Lock()
"""Windows that copy at once only hold each other up, and none can start."""


class AgentFolder:
    """What the agent writes goes to `kept`, and comes back only when the same run goes on."""

    def __init__(self, path: Path, kept: Path, words: Iterable[str]) -> None:
        self.path, self._kept = path, kept
        self._day: date | None = None
        path.mkdir()
        named = list(filter(_is_readable, (Path(word.rpartition("=")[2]) for word in words)))
        beside = {each.parent for each in named if each.suffix in SCRIPTS and not each.anchor}
        needed = (each for top in {Path(), *beside} for each in _needed(top))
        asked = map(_with_its_environment, (*named, *_readme(), *_listed()))
        with _COPYING:
            for source in (*needed, *asked):
                self._hand_over(source)
        for entry in filter(os.path.isdir, Path().glob("[!.]*")):  # Such as logs/, to write in.
            (path / entry).mkdir(exist_ok=True)
        self._handed = set(self._versions())

    def begin(self, day: date, *, resumed: bool) -> None:
        """Call it before each start of the agent."""
        if self._day is None and self._kept.exists():
            last = self._kept / _LAST_DAY
            if resumed and last.is_file() and last.read_text() <= str(day):
                for path in set(_walk(self._kept, hidden=True, links=False)) - {last}:
                    own = path.relative_to(self._kept)
                    if not _is_edited_since(self.path / own, path):
                        _copy(path, self.path / own)
            else:
                self._kept.rename(free_name(self._kept))
        self._day = day

    def keep(self) -> None:
        """Save the files that the agent has added or changed."""
        if written := set(self._versions()) - self._handed:
            self._kept.mkdir(parents=True, exist_ok=True)
            (self._kept / _LAST_DAY).write_text(str(self._day))
        for path, *_ in written:
            _copy(path, self._kept / path.relative_to(self.path))

    def _hand_over(self, source: Path) -> None:
        target = self.path / source
        if self.path not in target.resolve().parents or target.exists():
            return  # It is reached by its own path, or through a link, or is there already.
        if _is_environment(source):
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # Windows may not allow links.
                target.symlink_to(source.absolute())
        else:
            _copy(source, target)

    def _versions(self) -> Iterator[tuple[Path, int, int]]:
        for path in filter(Path.is_file, _walk(self.path, hidden=True, links=False)):
            status = path.stat()
            yield path, status.st_size, status.st_mtime_ns


def free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _with_its_environment(path: Path) -> Path:
    return next(filter(_is_environment, path.parents[:-1]), path)


def _is_edited_since(handed: Path, kept: Path) -> bool:
    """Then the user's own file wins over the agent's earlier version of it."""
    return handed.is_file() and handed.stat().st_mtime_ns > kept.stat().st_mtime_ns


def _readme() -> list[Path]:
    """A project that is not yet installed cannot be built without it."""
    must_be_built = Path("pyproject.toml").is_file() and not Path(".venv").is_dir()
    return list(filter(_is_readable, Path().glob("README*"))) if must_be_built else []


def _needed(top: Path) -> Iterator[Path]:
    for path in _walk(top, hidden=False, limit=_MAX_FOLDERS):
        if path.is_dir() or _NEEDED.match(f"/{path.as_posix()}") or _is_script(path):
            yield path


def _listed() -> Iterator[Path]:
    listing = Path(FILE_LIST)
    lines = listing.read_text("utf-8-sig", "replace").splitlines() if listing.is_file() else []
    for path in map(Path, filter(None, map(str.strip, lines))):
        if not os.access(path, os.R_OK) or path.is_absolute() or ".." in path.parts:
            raise BadInput(f"{FILE_LIST} names {str(path)[:200]!r}, which is not in this folder.")
        yield from _walk(path, hidden=True) if path.is_dir() else [path]


def _walk(top: Path, *, hidden: bool, links: bool = True, limit: int = 2**31) -> Iterator[Path]:
    """Files and installed environments, nearest first. Never what another agent has left."""
    folders = deque([top])
    while folders and (limit := limit - 1) >= 0:
        with suppress(OSError):
            for path in sorted((folder := folders.popleft()).iterdir()):
                if path.is_symlink() and (not links or _leads_back(path, folder)):
                    continue
                if _is_readable(path) or _is_environment(path):
                    yield path
                elif _is_searched(path, hidden=hidden):
                    folders.append(path)


def _leads_back(link: Path, folder: Path) -> bool:
    return Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(link))


def _is_searched(path: Path, *, hidden: bool) -> bool:
    shown = hidden or not path.name.startswith(".") or path.name in _AGENT_FOLDERS
    return shown and path.name not in (".git", "__pycache__", KEPT_FOLDER)


def _is_environment(path: Path) -> bool:
    marked = (os.access(path / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))
    return path.name == "node_modules" or any(marked)


def _is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()


def _is_script(path: Path) -> bool:
    if path.suffix or not os.access(path, os.X_OK):
        return False
    with path.open("rb") as file:
        return file.read(2) == b"#!"


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)  # It may be read-only.
    shutil.copy2(source, target)
