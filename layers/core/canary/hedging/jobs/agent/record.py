"""The result file in an outside agent's folder: handed over before a day, and read after it."""

import shutil
from dataclasses import replace
from pathlib import Path

from canary.common.errors import BadInput
from canary.hedging.deciders.agent.outside import Visit
from canary.hedging.jobs.agent.folder import free_name
from canary.hedging.model.runs.run import Run, Strategy
from canary.hedging.store.runs_folder import FolderRuns, read_result


def hand_record(root: Path, run: Run | None, model: str) -> str:
    """Make the run so far the only one in `root`, and return the name that it is recorded under."""
    clear_record(root)
    root.mkdir(parents=True, exist_ok=True)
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
                shutil.copyfile(path, free_name(rejected / f"{visit.view.as_of}-{path.name}"))
        return fault.message.replace(f"{root}/", "")
    return None


def clear_record(root: Path) -> None:
    """What else the agent has written there stays."""
    if root.resolve() != root:
        raise BadInput(f"{root} leads out of the agent's own folder, and was left as it is.")
    for pattern in ("hedging_*.json", "figures/figures_*.json", ".lock"):
        for path in root.glob(pattern):
            path.unlink()
