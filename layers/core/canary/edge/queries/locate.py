"""Which snapshot a question is about, and the state that it is in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import get_args

from canary.common.calendars.nyse import new_york_day
from canary.common.checking import iso_day
from canary.common.errors import BadInput, Unreadable
from canary.common.health import RefreshHealth
from canary.common.store.base import Store
from canary.edge.model.queries import PeriodQuery
from canary.edge.model.reporting import EvidenceSummary
from canary.edge.model.review import Figures
from canary.edge.model.terms import ProtectionState, State
from canary.edge.queries import setup as edge_setup
from canary.edge.queries.overdue import health_on
from canary.edge.queries.reviews import FromEvidence, Reviews
from canary.edge.queries.state import of_review, without_statements
from canary.edge.review.period import Period
from canary.edge.store.accounts import Account, Catalog, Snapshot, read_catalog
from canary.edge.store.names import named, short_names
from canary.edge.store.snapshots import Contents, history

_STATUS = "canary reporting status"


@dataclass(frozen=True, kw_only=True)
class Published:
    state: State
    snapshot: Snapshot | None
    """`None` for all accounts together."""
    contents: Contents
    evidence: EvidenceSummary
    protection_state: ProtectionState
    held: Period
    """From the first statement day to the last, whatever the period."""

    @property
    def fingerprint(self) -> str:
        return self.contents.review.fingerprint

    @property
    def figures(self) -> Figures:
        return self.contents.figures

    @property
    def with_links(self) -> bool:
        return self.protection_state == "current"

    @property
    def days_text(self) -> str:
        scope = self.figures.window
        return "that period" if scope == "period" else f"the {scope} window"


@dataclass(frozen=True)
class Located:
    state: State
    reason: str | None
    catalog: Catalog
    health: RefreshHealth
    account: Account | None = None
    published: Published | None = None
    neediest: str | None = None
    """Of all accounts together: the key of the one whose state and evidence these are."""

    @property
    def evidence(self) -> EvidenceSummary | None:
        return self.published.evidence if self.published else None

    @property
    def steps(self) -> list[str]:
        steps = list(edge_setup.steps_by_cause(self.reason, self.health, self.evidence).values())
        names = short_names(self.catalog.accounts)
        if self.reason in ("account_required", "account_unknown") and names:
            steps[0] += f" Held: {', '.join(names.values())}."
        if len(names) > 1 and (key := self.account.key if self.account else self.neediest):
            steps = [step.replace(_STATUS, f"{_STATUS} --account {key}") for step in steps]
        return [f"{names[self.neediest]}: {step}" for step in steps] if self.neediest else steps

    @property
    def next_step(self) -> str | None:
        return next(iter(self.steps), None)

    @property
    def need(self) -> tuple[int, int, int]:
        """The higher, the more attention it needs."""
        return get_args(State).index(self.state), len(self.health.overdue), len(self.steps)


class Locator:
    """One index read a question."""

    def __init__(
        self,
        store: Store,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        from_evidence: FromEvidence | None = None,
    ) -> None:
        self._store = store
        self._clock = clock
        self.reviews = Reviews(store, from_evidence)

    def locate(
        self, query: PeriodQuery, tables: Sequence[str] = (), catalog: Catalog | None = None
    ) -> Located:
        """`tables` are read at once, so that a damaged one gives a state and not an error."""
        catalog = catalog or read_catalog(self._store)
        name = None if query.names_all_accounts else query.account
        accounts = named(self._store, name, catalog.accounts)
        if len(accounts) == 1:
            found = self._one(accounts[0], catalog, query, tables)
            base = found.published.figures.base_currency if found.published else query.currency
            if query.currency in (None, base):
                return found
        elif not (accounts and query.names_all_accounts):
            health = self._health(catalog)
            if accounts:
                return Located("action_required", "account_required", catalog, health)
            if named(self._store, name, catalog.archived):
                return Located("action_required", "account_archived", catalog, health)
            state, reason = (
                ("unavailable", "account_unknown") if name else without_statements(health)
            )
            return Located(state, reason, catalog, health)
        return self._together(accounts, catalog, query)

    def _one(
        self,
        account: Account,
        catalog: Catalog,
        query: PeriodQuery,
        tables: Sequence[str] = (),
        evidence: EvidenceSummary | None = None,
    ) -> Located:
        health = self._health(catalog, account.key)
        snapshot = self.find(account, query.snapshot) if query.snapshot else account.snapshot
        if snapshot is None:
            return Located("backfilling", "snapshot_pending", catalog, health, account)
        try:
            contents = self.reviews.of(account, snapshot, query)
            # What is missing, and so the state, is the same in both windows.
            year = query.as_query(PeriodQuery, window="365d")
            evidence = evidence or self.reviews.of(account, snapshot, year).review.evidence
            for name in tables:
                contents.table(name)
        except Unreadable:
            return Located("unavailable", "snapshot_unreadable", catalog, health, account)

        # Today's refresh and today's evidence say nothing about a review of the past.
        is_live = snapshot == account.snapshot
        health = health if is_live else RefreshHealth()
        built_with = account.basis and account.basis.protection
        has_changed = is_live and built_with != account.protection_key
        is_behind = is_live and catalog.is_behind(account)
        state, reason = of_review(evidence, health, is_behind=is_behind)
        published = Published(
            state=state,
            snapshot=snapshot,
            contents=contents,
            evidence=edge_setup.evidence_of(evidence, contents.figures.attribution),
            protection_state="changed" if has_changed else contents.figures.protection_state,
            held=Period(evidence.first, snapshot.as_of),
        )
        return Located(state, reason, catalog, health, account, published)

    def _together(
        self, accounts: Sequence[Account], catalog: Catalog, query: PeriodQuery
    ) -> Located:
        """It is in the state of the account that needs the most attention."""
        year, labels = PeriodQuery(snapshot=query.snapshot), short_names(catalog.accounts)
        own, held = {each.key: self._one(each, catalog, year) for each in accounts}, {}
        for account in accounts:
            if not (published := own[account.key].published) or not published.snapshot:
                return replace(own[account.key], neediest=account.key)
            held[account.key] = account, published.snapshot
        try:
            contents, evidence = self.reviews.together(held, labels, query)
        except Unreadable:
            return Located("unavailable", "snapshot_unreadable", catalog, self._health(catalog))
        days = [each.published.held for each in own.values() if each.published]
        if not query.is_a_window:
            own = {e.key: self._one(e, catalog, year, (), evidence.get(e.key)) for e in accounts}
        key = max(evidence, key=lambda key: own[key].need)
        states = {each.published.protection_state for each in own.values() if each.published}
        return replace(
            own[key],
            account=accounts[0] if len(accounts) == 1 else None,
            neediest=key if len(accounts) > 1 else None,
            published=Published(
                state=own[key].state,
                snapshot=None,
                contents=contents,
                evidence=own[key].evidence or evidence[key],
                protection_state="changed"
                if "changed" in states
                else contents.figures.protection_state,
                held=Period(min(days).first, max(each.last for each in days)),
            ),
        )

    def _health(self, catalog: Catalog, key: str | None = None) -> RefreshHealth:
        return health_on(new_york_day(self._clock()), catalog.health, key)

    def history(self, account: Account) -> list[Snapshot]:
        return history(self._store, account)

    def find(self, account: Account, name: str) -> Snapshot:
        snapshots = self.history(account)
        if found := next((each for each in snapshots if each.id == name), None):
            return found
        if (day := iso_day(name)) and (found := standing_on(day, snapshots)):
            return found
        cause = f"{name} is neither a snapshot's id nor a date of the form YYYY-MM-DD."
        if day:
            cause = (
                f"No snapshot is as old as {day}; `canary edge --as-of {day}` builds that review."
            )
        raise BadInput(
            f"{cause} `canary edge --snapshots` lists the snapshots.", code="snapshot_not_found"
        )


def standing_on(day: date, newest_first: Sequence[Snapshot]) -> Snapshot | None:
    """The last one built by then; for a day before any was, the last that ends by then."""
    built = [each for each in newest_first if each.built_at.astimezone(UTC).date() <= day]
    return next(iter(built or [each for each in newest_first if each.as_of <= day]), None)
