"""Runs as the benchmark's result files in a folder. Their figures go in a folder beneath."""

import json
import re
from dataclasses import replace
from pathlib import Path

from canary.common.errors import BadInput
from canary.common.files.atomic import write_atomically
from canary.common.store.base import FORMAT, check_format
from canary.hedging.model.runs.result_file import (
    MAX_FILE_BYTES,
    file_name,
    notes_of,
    parse_result,
    result_bytes,
    run_id,
    with_notes,
)
from canary.hedging.model.runs.run import Run
from canary.hedging.store.runs import Change, check_model

DEFAULT_ROOT = Path("results/hedging")
KEPT_FOLDER = "agent-files"
"""Holds the files that outside agents wrote. It is searched for neither runs nor programs."""
_LEFT_ALONE = "The file was left as it is: repair it, or move it away."


class FolderRuns:
    def __init__(self, root: Path) -> None:
        self.root = root

    def find(self, model: str) -> Run | None:
        runs = [self._read(path, model) for path in self.files_of(model)]
        if len(runs) > 1:
            names = " and ".join(self.path(run).name for run in runs)
            raise BadInput(
                f"{self.root} has several runs of {model}: {names}. Keep only one there."
            )
        if runs:
            check_model(runs[0].model, model, writing=False)
        return runs[0] if runs else None

    def models(self) -> list[str]:
        return [read_result(path).model for path in sorted(self.root.glob("hedging_*.json"))]

    def update(self, model: str, change: Change) -> Run:
        from filelock import FileLock  # not in the layer, and slow to import

        if self.root.is_file():
            raise BadInput(
                f"{self.root} is a file. --output-root names the folder for result files."
            )
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".lock"):
            run = change(old := self.find(model))
            if old:
                check_model(old.model, model, writing=True)
            # The figures go first: those of a day that has no record are ignored.
            self._write_notes(run)
            _write(self.path(run), result_bytes(run))
        return run

    def path(self, run: Run) -> Path:
        return self.root / file_name(run.pair, run.model)

    def kept_files(self, model: str) -> Path:
        return self.root / KEPT_FOLDER / run_id(model)

    def place(self, run: Run) -> str:
        return str(self.path(run))

    def way_to_start_again(self, run: Run) -> str:
        return "Delete the file, or choose another --output-root."

    def files_of(self, model: str) -> list[Path]:
        """The files named for this model, readable or not."""
        named = re.compile(rf"hedging_[A-Z0-9_-]+_[A-Z0-9_-]+_{re.escape(run_id(model))}\.json")
        paths = sorted(p for p in self.root.glob("hedging_*.json") if named.fullmatch(p.name))
        return [path for path in paths if not _of_another_model(path, model)]

    def _read(self, path: Path, model: str) -> Run:
        try:
            run = read_result(path)
        except BadInput as error:
            raise BadInput(f"{error.message} {_LEFT_ALONE}", code=error.code) from None
        if path.name != file_name(run.pair, model):
            raise BadInput(f"{path} holds {run.pair}, which its name does not say. {_LEFT_ALONE}")
        return run if run_id(run.model) == run_id(model) else replace(run, model=model)

    def _write_notes(self, run: Run) -> None:
        path = _notes_path(self.path(run))
        if run.strategy or run.figures or run.selection:
            path.parent.mkdir(exist_ok=True)
            notes = json.dumps({"format": FORMAT, **notes_of(run)}, indent=2, allow_nan=False)
            _write(path, notes.encode())
        elif path.is_file():
            path.unlink()


def _write(path: Path, body: bytes) -> None:
    """A run holds no account data, and its scorer may be another user."""
    write_atomically(path, body, mode=0o666)


def read_result(path: Path) -> Run:
    """A result file, with its figures if they lie beside it."""
    with path.open("rb") as file:
        run = parse_result(str(path), file.read(MAX_FILE_BYTES + 1))
    notes_path = _notes_path(path)
    if not notes_path.is_file():
        return run
    try:
        notes = json.loads(notes_path.read_bytes())
        check_format(str(notes_path), notes["format"])
        return with_notes(run, notes)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BadInput(f"{notes_path}, which holds a run's figures, is damaged.") from None


def _of_another_model(path: Path, model: str) -> bool:
    """`hedging_A_B_4_1.json` is the model `4.1` in A/B, or the model `1` in A/B.4."""
    if path.name.count("_") == 3 + run_id(model).count("_"):
        return False
    try:
        run = read_result(path)
    except BadInput:
        return False
    return file_name(run.pair, run.model) == path.name != file_name(run.pair, model)


def _notes_path(result: Path) -> Path:
    return result.parent / "figures" / f"figures_{result.name.removeprefix('hedging_')}"
