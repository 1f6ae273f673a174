"""An outside agent's own folder. It holds the agent's own record, and nothing of a later day."""

import re
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from canary.common.errors import BadInput
from canary.hedging.deciders.agent.outside import Visit
from canary.hedging.model.runs.run import Run, Strategy
from canary.hedging.store.runs_folder import DEFAULT_ROOT, FolderRuns, read_result

_PREFIX = "canary-agent-"
_PACKED = (".parquet", ".duckdb", ".xlsx", ".xls", ".ods", ".gz", ".zip", ".html")
_TABLES, _TEXTS = (".csv", ".tsv"), (".json", ".jsonl", ".ndjson", ".txt", ".log")
_MAX_FILES, _SAMPLE_BYTES = 20_000, 2**17


def later_files(day: date, words: Iterable[str]) -> list[Path]:
    """What may show a day after `day` in the current folder, less the files that `words` name."""
    named = {Path.cwd() / word.rpartition("=")[2] for word in words}
    files = islice(_nearest_first(Path.cwd()), _MAX_FILES)
    return [path for path in files if path not in named and _may_show_later(path, day)]


def _nearest_first(top: Path) -> Iterator[Path]:
    folders = deque([top])
    while folders:
        with suppress(OSError):
            for path in sorted(folders.popleft().iterdir()):
                yield path
                if path.is_dir() and path.name not in (".git", "node_modules", "site-packages"):
                    folders.append(path)


def _may_show_later(path: Path, day: date) -> bool:
    suffix = path.suffix.lower()
    if path.match("hedging_*.json") or suffix in _PACKED:
        return True
    with suppress(OSError):
        if suffix in _TABLES + _TEXTS and path.is_file():
            with path.open("rb") as file:
                opening = file.read(_SAMPLE_BYTES)
                file.seek(max(file.tell(), path.stat().st_size - _SAMPLE_BYTES))
                days = set(re.findall(rb"\d{4}-\d\d-\d\d", opening + file.read()))
            later = sum(each.decode() > str(day) for each in days)
            # A table may write its dates in another form. Settings may name a start and an end.
            return bool(later or not days) if suffix in _TABLES else later > 2
    return False


@contextmanager
def working_folder(later: list[Path], own: Iterable[Path], *, keep: bool) -> Iterator[Path]:
    """A stand-in for the current folder: links to all in it but `later` and Canary's `own`.

    With `keep`, what the agent has added is then moved to the current folder.
    """
    here = Path.cwd()
    named = [here / path for path in (DEFAULT_ROOT, *own)]
    results = (path for path in later if path.match("hedging_*.json"))
    ours = {*named, *map(Path.resolve, named), *here.glob(f"{_PREFIX}*")}
    ours |= {path.with_name(name) for path in results for name in ("figures", "rejected")}
    unseen = {*ours, *later}
    above = {parent for path in unseen for parent in path.parents}

    def mirror(source: Path, target: Path) -> None:
        target.mkdir()
        for entry in set(source.iterdir()) - unseen:
            if entry in above and entry.is_dir():
                mirror(entry, target / entry.name)
            else:
                with suppress(OSError):  # Windows may not allow links.
                    (target / entry.name).symlink_to(entry)

    def bring_back(source: Path, target: Path) -> None:
        for entry in source.iterdir():
            if entry.is_symlink() or (place := target / entry.name) in ours:
                continue
            if place in above and entry.is_dir():
                bring_back(entry, place)
            else:  # A file that the agent could not see is not its to replace.
                target.mkdir(parents=True, exist_ok=True)
                shutil.move(entry, _free_name(place) if place in unseen else place)

    with TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as scratch:
        mirror(here, folder := Path(scratch).resolve() / "work")
        try:
            yield folder
        finally:
            if keep:
                bring_back(folder, here)


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def hand_record(root: Path, run: Run | None, model: str) -> str:
    """Leave the run so far alone in `root`, and return the name that it is recorded under."""
    if root.resolve() != root:
        raise BadInput(f"{root} leads out of the agent's own folder, and was left as it is.")
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    if run is None or not run.records:
        return model
    first = run.figures.get(run.records[0].date, {})
    model, by = str(first.get("recorded_as", model)), first.get("recorded_by")
    own = Run(pair=run.pair, model=model, records=run.records, extras=run.extras)
    FolderRuns(root).update(model, lambda _: replace(own, strategy=by and Strategy(*by)))
    return model


def take_record(root: Path, visit: Visit, rejected: Path | None) -> str | None:
    """Give the visit the answer in the folder's result file, if any. Returns the file's fault."""
    files = sorted(root.glob("hedging_*.json"))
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
        return fault.message.replace(f"{root}/", "")
    return None
