"""An outside agent's own folder. It holds the agent's own record, and no other run."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from canary.common.errors import BadInput
from canary.hedging.deciders.agent.outside import Visit
from canary.hedging.model.runs.run import Run, Strategy
from canary.hedging.store.runs_folder import DEFAULT_ROOT, FolderRuns, read_result

_PREFIX = "canary-agent-"


@contextmanager
def working_folder(hidden: Iterable[Path], *, keep: bool) -> Iterator[Path]:
    """A stand-in for the current folder: links to all that it holds, but `hidden` and results.

    With `keep`, what the agent has added at its top is then moved to the current folder.
    """
    here = Path.cwd()
    results = [path for depth in range(3) for path in here.glob(f"{'*/' * depth}hedging_*.json")]
    beside = (path.with_name(name) for path in results for name in ("figures", "rejected"))
    named = [here / path for path in (DEFAULT_ROOT, *hidden)]
    unseen = {*results, *beside, *here.glob(f"{_PREFIX}*"), *named, *map(Path.resolve, named)}
    above = {parent for path in unseen for parent in path.parents}

    def mirror(source: Path, target: Path) -> None:
        target.mkdir()
        for entry in set(source.iterdir()) - unseen:
            if entry in above and entry.is_dir():
                mirror(entry, target / entry.name)
            else:
                with suppress(OSError):  # Windows may not allow links.
                    (target / entry.name).symlink_to(entry)

    with TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as scratch:
        mirror(here, folder := Path(scratch).resolve() / "work")
        try:
            yield folder
        finally:
            for entry in folder.iterdir() if keep else ():
                if not (entry.is_symlink() or (place := here / entry.name) in unseen | above):
                    shutil.move(entry, place)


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
        for path in files if rejected else ():
            assert rejected
            rejected.mkdir(parents=True, exist_ok=True)
            names = (rejected / f"{visit.view.as_of}-{number}-{path.name}" for number in count(1))
            shutil.copyfile(path, next(name for name in names if not name.exists()))
        return fault.message.replace(f"{root}/", "")
    return None
