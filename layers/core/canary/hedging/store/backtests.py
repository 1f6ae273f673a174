"""Backtests in the store: one index item for each, and one for each window that has begun."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pydantic import Field

from canary.common.errors import NotFound, StoreUnavailable
from canary.common.record import Record
from canary.common.store.base import (
    MAX_WRITES,
    Check,
    Conflict,
    Data,
    Delete,
    Item,
    Put,
    Store,
    Write,
    update,
    version_of,
)
from canary.common.store.documents import get_document, put_document
from canary.hedging.model.backtests.backtest import (
    ID_PATTERN,
    BacktestRequest,
    BacktestStatus,
    Progress,
    StrategyChoice,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.backtests.experiments import Estimate, ModelUsage
from canary.hedging.model.backtests.windows import Window
from canary.hedging.model.market.records import Pool
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import closing_of
from canary.hedging.model.runs.report import Costs
from canary.hedging.model.runs.result_file import decode_run, encode_run
from canary.hedging.model.runs.run import Figures, Run
from canary.hedging.scoring.luck import Draws, draws_of, luck_of
from canary.hedging.scoring.performance import accounts_of, rank_of, scores_of
from canary.hedging.store.market.versions import current_version, pinning, read_manifest, unpinning
from canary.hedging.store.market.views import CACHE_BYTES, FileCache, StoredMarket
from canary.hedging.store.reading import read_ahead

FOLDER = PARTITION = "backtests"
WINDOW_FOLDER = "windows"
_WINDOW = "window/"
_USAGE = "usage"
_LEASE = "lease"
TASK_LEASE = timedelta(minutes=20)
"""A function runs for up to fifteen minutes, and may wait some more for its turn."""


class Slot(NamedTuple):
    """One strategy in one window."""

    strategy: StrategyChoice
    window: Window

    @property
    def label(self) -> str:
        return self.strategy.title

    @property
    def key(self) -> str:
        return f"{_WINDOW}{self.label}/{self.window.start}"

    def row(self, status: WindowStatus = WindowStatus.UNFINISHED, **known: Any) -> WindowRow:
        return WindowRow(**dict(self.window), strategy=self.label, status=status, **known)


class Backtest(Record):
    """The request has every default filled in, so that a resume decides as the start did."""

    id: str
    created_at: datetime
    request: BacktestRequest
    pool: list[str]
    market_version: str
    canary_version: str | None = None
    window_count: int
    status: BacktestStatus = BacktestStatus.RUNNING
    summary: str | None = None
    """The document with the results and the keys of the pages of rows."""
    scored_by: str | None = None
    """The version that wrote the summary. None before format 3, whose scores no longer hold."""
    warnings: list[str] = []
    estimate: Estimate | None = None
    version: int = Field(default=0, exclude=True)
    """Of its item, when it was read."""

    def slots(self) -> list[Slot]:
        windows = self.request.windows()
        return [Slot(choice, window) for choice in self.request.strategies for window in windows]

    @property
    def labels(self) -> list[str]:
        return [choice.title for choice in self.request.strategies]

    @property
    def runs(self) -> int:
        return self.window_count * len(self.request.strategies)


@dataclass(frozen=True, kw_only=True)
class WindowState:
    row: WindowRow
    run: Run | None = None
    """Where a transcript was, its figures hold the key of that transcript's document."""
    failed_transcript: str | None = None
    draws: Draws | None = None
    """Kept so that the summary need not draw them again for every window."""
    version: int = field(default=0, compare=False)

    def scored(self, costs: Costs, view: MarketView) -> "WindowState":
        """The window as completed, with the figures of its run."""
        assert self.run
        run = replace(self.run, closing=closing_of(view, self.run, self.row.end))
        accounts, draws = accounts_of(run, costs), draws_of(run)
        figures = {
            "status": WindowStatus.COMPLETED,
            "scores": scores_of(accounts, view),
            "rank": rank_of(accounts.benchmark, view),
            "luck": luck_of(draws),
        }
        return replace(self, row=self.row.model_copy(update=figures), run=run, draws=draws)


class Backtests:
    def __init__(self, store: Store, cache_bytes: int = CACHE_BYTES) -> None:
        self.store, self._files = store, FileCache(store, cache_bytes)

    def market(self, version: str | None, symbols: Sequence[str]) -> MarketView:
        manifest = read_manifest(self.store, version)
        pool = Pool(manifest.pool.name, tuple(symbols))
        return MarketView(StoredMarket(manifest, self._files), pool)

    def view(self, backtest: Backtest) -> MarketView:
        """The data as it was at the start. A completed backtest has let go of that."""
        let_go = backtest.status is BacktestStatus.COMPLETED
        version = current_version(self.store) if let_go else backtest.market_version
        return self.market(version, backtest.pool)

    def find(self, backtest_id: str) -> Backtest | None:
        named = re.fullmatch(ID_PATTERN, backtest_id)
        item = self.store.read(PARTITION, backtest_id) if named else None
        return Backtest(**item.data, version=item.version) if item else None

    def get(self, backtest_id: str) -> Backtest:
        if (found := self.find(backtest_id)) is None:
            raise NotFound(
                f"There is no backtest {backtest_id[:80]!r}. `canary backtest list` shows them.",
                code="unknown_backtest",
            )
        return found

    def pinning(self, backtest_id: str) -> tuple[str, list[Write]]:
        """The market's current version, and the writes with which `save` keeps it."""
        return pinning(self.store, _partition(backtest_id))

    def save(self, backtest: Backtest, *also: Write) -> None:
        """A completed backtest lets go of its data."""
        if backtest.status is BacktestStatus.COMPLETED:
            also = (*also, *unpinning(self.store, _partition(backtest.id)))
        data = backtest.model_dump(mode="json")
        self.store.commit(Put(PARTITION, backtest.id, backtest.version, data), *also)

    def delete(self, backtest_id: str) -> None:
        """It is gone for readers at once, and its data is let go. `forget_windows` follows."""
        version = self.get(backtest_id).version
        unpin = unpinning(self.store, _partition(backtest_id))
        self.store.commit(Delete(PARTITION, backtest_id, version), *unpin)

    def forget_windows(self, backtest_id: str) -> None:
        """Drop what a deleted backtest left in the index. `Conflict` if the id is in use."""
        partition, absent = _partition(backtest_id), Check(PARTITION, backtest_id, 0)
        left = [Delete(partition, item.key, item.version) for item in self.store.query(partition)]
        for at in range(0, len(left), MAX_WRITES - 1):
            self.store.commit(absent, *left[at : at + MAX_WRITES - 1])

    def newest_first(self) -> list[Backtest]:
        found = [
            Backtest(**item.data, version=item.version) for item in self.store.query(PARTITION)
        ]
        return sorted(found, key=lambda backtest: backtest.created_at, reverse=True)

    def marks(self, backtest_id: str) -> dict[str, Item]:
        """By slot key: each begun window's `status`, `attempt` and `document`."""
        return {item.key: item for item in self.store.query(_partition(backtest_id), _WINDOW)}

    def mark(self, backtest_id: str, slot: Slot) -> Item | None:
        return self.store.read(_partition(backtest_id), slot.key)

    def windows(
        self, backtest: Backtest, slots: Iterable[Slot], marks: Mapping[str, Item]
    ) -> Iterator[WindowState]:
        return read_ahead(lambda slot: self.window(backtest, slot, marks.get(slot.key)), slots)

    def window(self, backtest: Backtest, slot: Slot, mark: Item | None) -> WindowState:
        if mark is None:
            return WindowState(row=slot.row())
        kept = get_document(self.store, mark.data["document"])
        state = WindowState(
            row=(row := WindowRow.model_validate(kept["row"])),
            run=kept["run"] and decode_run(slot.key, kept["run"]),
            failed_transcript=kept["failed_transcript"],
            draws=Draws(*kept["draws"]) if kept.get("draws") else None,
            version=mark.version,
        )
        # Before format 3, a ruined account could recover, and a halted leg kept its last price.
        doubtful = row.scores and (row.days_skipped or any(s.ruined_on for _, s in row.scores))
        if doubtful and not backtest.canary_version:
            return state.scored(backtest.request.costs, self.view(backtest))
        return state

    def save_window(
        self, backtest_id: str, slot: Slot, state: WindowState, attempt: str
    ) -> WindowState:
        """Raises `Conflict` if the window was saved since `state` was read."""

        def moved(figures: Figures) -> Figures:
            """A transcript gets a document, so that saving a day does not rewrite them all."""
            if isinstance(entries := figures.get("transcript"), list):
                return {**figures, "transcript": self.put_transcript(backtest_id, entries)}
            return figures

        run = state.run and state.run.with_figures(moved)
        content = {
            "row": state.row.model_dump(mode="json"),
            "run": run and encode_run(run),
            "failed_transcript": state.failed_transcript,
            "draws": state.draws,
        }
        document = self.put(backtest_id, WINDOW_FOLDER, content)
        mark = {"status": state.row.status.value, "attempt": attempt, "document": document}
        self.store.commit(Put(_partition(backtest_id), slot.key, state.version, mark))
        return replace(state, run=run, version=state.version + 1)

    def put(self, backtest_id: str, folder: str, content: Data) -> str:
        return put_document(self.store, f"{FOLDER}/{backtest_id}/{folder}", content)

    def put_transcript(self, backtest_id: str, entries: Sequence[Any]) -> str:
        return self.put(backtest_id, "transcripts", {"entries": list(entries)})

    def usage(self, backtest_id: str) -> ModelUsage:
        item = self.store.read(_partition(backtest_id), _USAGE)
        return ModelUsage(**item.data) if item else ModelUsage()

    def add_usage(self, backtest_id: str, usage: ModelUsage) -> None:
        more = usage.model_dump(exclude_none=True)

        def add(used: Data | None) -> Data:
            return (used or {}) | {name: (used or {}).get(name, 0) + more[name] for name in more}

        update(self.store, _partition(backtest_id), _USAGE, add)

    def renew_lease(self, backtest_id: str, attempt: str, until: datetime) -> None:
        """Say that `attempt` is at work on it. Only progress rests on this, so it may fail."""
        partition, lease = _partition(backtest_id), {"attempt": attempt, "until": until.isoformat()}
        with suppress(Conflict, StoreUnavailable):
            version = version_of(self.store.read(partition, _LEASE))
            self.store.commit(Put(partition, _LEASE, version, lease))

    def progress(self, backtest: Backtest, now: datetime | None) -> Progress:
        """Windows that failed in an earlier attempt are still to be done."""
        item = self.store.read(_partition(backtest.id), _LEASE)
        until, attempt = backtest.created_at + TASK_LEASE, None
        if item:
            until, attempt = datetime.fromisoformat(item.data["until"]), item.data["attempt"]
        marks = [mark.data for mark in self.marks(backtest.id).values()]
        return Progress(
            completed=sum(mark["status"] == WindowStatus.COMPLETED for mark in marks),
            failed=sum(
                mark["status"] == WindowStatus.FAILED and attempt in (None, mark["attempt"])
                for mark in marks
            ),
            total=backtest.runs,
            stopped=now is not None and now >= until,
        )


def _partition(backtest_id: str) -> str:
    return f"backtest/{backtest_id}"
