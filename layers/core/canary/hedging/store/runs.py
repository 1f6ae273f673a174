"""Runs in the store, and the interface that they share with runs in a folder."""

from collections.abc import Callable
from typing import Protocol

from canary.common.errors import BadInput, NotFound
from canary.common.store.base import Delete, Item, Put, Store, follow, retry_on_conflict, version_of
from canary.common.store.documents import get_document, put_document
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import RunList, RunSummary
from canary.hedging.model.runs.result_file import decode_run, encode_run, run_id
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.audit import summary_of
from canary.hedging.store.reading import read_ahead

FOLDER = "runs"
_PARTITION = "runs"
DECIDER_FOLDERS = ("settings", "decider folders")
"""By module, where the live runs' own deciders are."""

Change = Callable[[Run | None], Run]


class Runs(Protocol):
    """A place that holds one run for each model."""

    def find(self, model: str) -> Run | None: ...

    def models(self) -> list[str]: ...

    def update(self, model: str, change: Change) -> Run:
        """Replace the run with `change` of it, whole, losing no parallel update.

        `change` may be called more than once, and may raise to leave the run as it is.
        """

    def place(self, run: Run) -> str:
        """Where a user finds it."""

    def way_to_start_again(self, run: Run) -> str: ...


def check_model(held: str, asked: str, *, writing: bool) -> None:
    """Names that differ in more than case are different models, even where they give one id.

    The id itself finds a run, but writes to it only under that very name.
    """
    names = {held.casefold(), asked.casefold()}
    if len(names) > 1 and (writing or run_id(held) not in names):
        raise BadInput(
            f"The models {held!r} and {asked!r} would share the run {run_id(held)}, and the "
            "first has it. Choose a name that differs in an ASCII letter or a digit.",
            code="model_name_clash",
        )


class StoredRuns:
    """Each run is one immutable document. Its index item points there, and holds its summary."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, model: str) -> Run | None:
        if run := follow(self._store, _PARTITION, run_id(model), self._run)[1]:
            check_model(run.model, model, writing=False)
        return run

    def get(self, model: str) -> Run:
        if (run := self.find(model)) is None:
            raise _no_such_run(model)
        return run

    def models(self) -> list[str]:
        return [summary.model for summary in self.summaries()]

    def update(self, model: str, change: Change) -> Run:
        key = run_id(model)

        def attempt() -> Run:
            item, old = follow(self._store, _PARTITION, key, self._run)
            run = change(old)
            if old:
                check_model(old.model, model, writing=True)
            if run != old:
                data = {
                    "document": put_document(self._store, FOLDER, encode_run(run)),
                    "summary": summary_of(run).model_dump(mode="json"),
                }
                self._store.commit(Put(_PARTITION, key, version_of(item), data))
            return run

        return retry_on_conflict(attempt)

    def place(self, run: Run) -> str:
        return f"store:{run_id(run.model)}"

    def way_to_start_again(self, run: Run) -> str:
        return f"Run `canary hedging runs delete {run_id(run.model)}`, or choose another --model."

    def summaries(self) -> list[RunSummary]:
        items = self._store.query(_PARTITION)
        return [RunSummary.model_validate(item.data["summary"]) for item in items]

    def listing(self, view: MarketView, offset: int = 0, limit: int | None = None) -> RunList:
        """Scored at the view's prices. The index has only the score at a run's own."""
        held = self.summaries()
        stop = len(held) if limit is None else offset + limit

        def scored(summary: RunSummary) -> RunSummary:
            loaded = view.last_date(summary.left) and view.last_date(summary.right)
            run = self.find(summary.id) if loaded or summary.score.ruined_on else None
            return summary_of(run, view) if run else summary

        return RunList(
            runs=list(read_ahead(scored, held[offset:stop])),
            total=len(held),
            next_offset=stop if stop < len(held) else None,
        )

    def delete(self, model: str) -> None:
        def attempt() -> None:
            if (item := self._store.read(_PARTITION, run_id(model))) is None:
                raise _no_such_run(model)
            check_model(item.data["summary"]["model"], model, writing=False)
            self._store.commit(Delete(_PARTITION, item.key, item.version))

        retry_on_conflict(attempt)

    def documents(self) -> set[str]:
        return {item.data["document"] for item in self._store.query(_PARTITION)}

    def _run(self, item: Item | None) -> Run | None:
        if item is None:
            return None
        return decode_run(f"The run {item.key}", get_document(self._store, item.data["document"]))


def decider_folder(store: Store, module: str) -> str | None:
    item = store.read(*DECIDER_FOLDERS)
    return item.data.get(module) if item else None


def _no_such_run(model: str) -> NotFound:
    return NotFound(f"There is no run {model[:100]!r}. `canary hedging runs list` shows them.")
