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
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path
from threading import Lock

from canary.common.errors import BadInput
from canary.hedging.deciders.agent.outside import Visit
from canary.hedging.jobs.agent.command import SCRIPTS
from canary.hedging.model.runs.run import Run, Strategy
from canary.hedging.store.runs_folder import KEPT_FOLDER, FolderRuns, read_result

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

    def __init__(self, path: Path, results: Path, kept: Path, words: Iterable[str]) -> None:
        """`results` is where, within `path`, it finds its result file."""
        self.path, self.results, self._kept = path, path / results, kept
        self._day: date | None = None
        self._restored: list[Path] = []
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

    def begin(self, day: date, run: Run | None, model: str) -> str:
        """Call it before each start of the agent. Returns the name that the agent records under.

        The run so far is then the only result file in `results`.
        """
        if self._day is None and self._kept.exists():
            last = self._kept / _LAST_DAY
            if run and run.records and last.is_file() and last.read_text() <= str(day):
                for path in set(_walk(self._kept, hidden=True, links=False)) - {last}:
                    own = path.relative_to(self._kept)
                    if not _is_edited_since(self.path / own, path):
                        _copy(path, self.path / own)
                        self._restored.append(own)
            else:
                self._kept.rename(_free_name(self._kept))
        self._day = day
        self._clear_results()
        self.results.mkdir(parents=True, exist_ok=True)
        if run and run.records:
            first = run.figures.get(run.records[0].date, {})
            model, by = str(first.get("recorded_as", model)), first.get("recorded_by")
            bare = Run(pair=run.pair, model=model, records=run.records, extras=run.extras)
            written = replace(bare, strategy=by and Strategy(*by))
            FolderRuns(self.results).update(model, lambda _: written)
        return model

    def take_answer(self, visit: Visit, rejected: Path | None) -> str | None:
        """Give the visit the answer in the result file, if any. Returns the file's fault."""
        files = sorted(self.results.glob("hedging_*.json"))
        try:
            if len(files) > 1:
                raise BadInput(f"it wrote a second run, {files[0].name} beside {files[1].name}")
            if files:
                visit.accept(read_result(files[0]))
        except BadInput as fault:
            visit.selection = None
            if rejected:
                rejected.mkdir(parents=True, exist_ok=True)
                for path in files:
                    shutil.copyfile(path, _free_name(rejected / f"{visit.view.as_of}-{path.name}"))
            return fault.message.replace(f"{self.results}/", "")
        return None

    def keep(self) -> None:
        """Save the files that the agent has added or changed, and drop those that it removed."""
        self._clear_results()
        for own in self._restored:
            if not (self.path / own).is_file():
                (self._kept / own).unlink(missing_ok=True)
        if written := set(self._versions()) - self._handed:
            self._kept.mkdir(parents=True, exist_ok=True)
            (self._kept / _LAST_DAY).write_text(str(self._day))
        for path, *_ in written:
            _copy(path, self._kept / path.relative_to(self.path))

    def _clear_results(self) -> None:
        """What else the agent has written there stays."""
        if (root := self.results).resolve() != root:
            raise BadInput(f"{root} leads out of the agent's own folder, and was left as it is.")
        for pattern in ("hedging_*.json", "figures/figures_*.json", ".lock"):
            for path in root.glob(pattern):
                path.unlink()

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


def move_kept(source: Path, target: Path) -> None:
    """What another run has left at `target` is set aside, so that it never reaches this one."""
    if source != target and target.exists():
        target.rename(_free_name(target))
    if source != target and source.exists():
        source.rename(target)


def _free_name(path: Path) -> Path:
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
