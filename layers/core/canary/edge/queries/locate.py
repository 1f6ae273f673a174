"""Which snapshot a question is about, and the state that it is in."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from canary.common.calendars.nyse import new_york_day
from canary.common.errors import BadInput, Unreadable
from canary.common.health import RefreshHealth
from canary.common.store.base import Store
from canary.edge.model.queries import PeriodQuery
from canary.edge.model.reporting import AccountChoice, EvidenceSummary
from canary.edge.model.review import Figures
from canary.edge.model.terms import ProtectionState, State, counted
from canary.edge.queries import setup as edge_setup
from canary.edge.queries.overdue import health_on
from canary.edge.queries.reviews import Reviews
from canary.edge.queries.state import Status, of_review, without_statements
from canary.edge.store.accounts import Account, Catalog, Snapshot, read_catalog
from canary.edge.store.snapshots import Contents, history


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, kw_only=True)
class Published:
    snapshot: Snapshot
    contents: Contents
    evidence: EvidenceSummary
    protection_state: ProtectionState

    @property
    def figures(self) -> Figures:
        return self.contents.figures

    @property
    def with_links(self) -> bool:
        return self.protection_state == "current"


@dataclass(frozen=True, kw_only=True)
class Located:
    state: State
    reason: str | None
    catalog: Catalog
    health: RefreshHealth
    account: Account | None = None
    published: Published | None = None

    @property
    def evidence(self) -> EvidenceSummary | None:
        return self.published.evidence if self.published else None

    @property
    def choices(self) -> list[AccountChoice]:
        return choices_of(self.catalog.accounts)

    @property
    def next_step(self) -> str | None:
        return next(iter(edge_setup.steps(self.reason, self.health, self.evidence)), None)


class Locator:
    """One index read a question."""

    def __init__(self, store: Store, clock: Callable[[], datetime], reviews: Reviews) -> None:
        self._store = store
        self._clock = clock
        self.reviews = reviews

    def locate(
        self, query: PeriodQuery, tables: Sequence[str] = (), catalog: Catalog | None = None
    ) -> Located:
        """`tables` are read at once, so that a damaged one gives a state and not an error."""
        catalog, account_name = catalog or read_catalog(self._store), query.account
        accounts = _named(account_name, catalog.accounts)
        key = accounts[0].key if len(accounts) == 1 else None
        health = health_on(new_york_day(self._clock()), catalog.health, key)

        def nothing(status: Status, account: Account | None = None) -> Located:
            found, reason = status
            return Located(
                state=found, reason=reason, catalog=catalog, health=health, account=account
            )

        if not accounts and _named(account_name, catalog.archived):
            return nothing(("action_required", "account_archived"))
        if not accounts and account_name:
            return nothing(("unavailable", "account_unknown"))
        if not accounts:
            return nothing(without_statements(health))
        if len(accounts) > 1:
            return nothing(("action_required", "account_required"))
        [account] = accounts
        snapshot = self.find(account, query.snapshot) if query.snapshot else account.snapshot
        if snapshot is None:
            return nothing(("backfilling", "snapshot_pending"), account)
        try:
            contents = self.reviews.of(account, snapshot, query)
            # What is missing, and so the state, is the same in both windows.
            year = query.as_query(PeriodQuery, window="365d")
            evidence = self.reviews.of(account, snapshot, year).review.evidence
            for name in tables:
                contents.table(name)
        except Unreadable:
            return nothing(("unavailable", "snapshot_unreadable"), account)

        # Today's refresh and today's evidence say nothing about a review of the past.
        is_live = snapshot == account.snapshot
        health = health if is_live else RefreshHealth()
        built_with = account.basis and account.basis.protection
        has_changed = is_live and built_with != account.protection_key
        is_behind = is_live and catalog.is_behind(account)
        found, reason = of_review(evidence, health, is_behind=is_behind)
        published = Published(
            snapshot=snapshot,
            contents=contents,
            evidence=edge_setup.evidence_of(evidence, contents.figures.attribution),
            protection_state="changed" if has_changed else contents.figures.protection_state,
        )
        return Located(
            state=found,
            reason=reason,
            catalog=catalog,
            health=health,
            account=account,
            published=published,
        )

    def history(self, account: Account) -> list[Snapshot]:
        return history(self._store, account)

    def find(self, account: Account, name: str) -> Snapshot:
        snapshots = self.history(account)
        if found := next((each for each in snapshots if each.id == name), None):
            return found
        try:
            day = date.fromisoformat(name)
        except ValueError:
            cause = f"{name} is neither a snapshot's id nor a date of the form YYYY-MM-DD."
        else:
            if found := _standing_on(day, snapshots):
                return found
            cause = (
                f"No snapshot is as old as {day}; `canary edge --as-of {day}` builds that review."
            )
        raise BadInput(
            f"{cause} `canary edge --snapshots` lists the snapshots.", code="snapshot_not_found"
        )


def choices_of(accounts: Sequence[Account]) -> list[AccountChoice]:
    alike = Counter(each.masked for each in accounts)
    return [
        AccountChoice(
            key=each.key,
            masked=each.masked,
            label=_told_apart(each) if alike[each.masked] > 1 else each.masked,
        )
        for each in accounts
    ]


def _told_apart(account: Account) -> str:
    """The end of its key is unique, and its trading is what its owner will know it by."""
    name, held = f"{account.masked} …{account.key[-4:]}", account.snapshot
    return f"{name} ({counted(held.trade_changes, 'change')} to {held.as_of})" if held else name


def _named(name: str | None, accounts: Sequence[Account]) -> list[Account]:
    return [each for each in accounts if name in (None, each.key, each.masked)]


def _standing_on(day: date, newest_first: Sequence[Snapshot]) -> Snapshot | None:
    """The last one built by then; for a day before any was, the last that ends by then."""
    built = [each for each in newest_first if each.built_at.astimezone(UTC).date() <= day]
    return next(iter(built or [each for each in newest_first if each.as_of <= day]), None)
