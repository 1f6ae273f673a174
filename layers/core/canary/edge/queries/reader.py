"""Every question that can be put to a published review. Nothing here fetches, builds or writes."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from canary.common.checking import iso_day
from canary.common.record import Record
from canary.edge.model.account import SymbolList
from canary.edge.model.changes import ChangeList
from canary.edge.model.charts import EquityCurve, PriceChart
from canary.edge.model.habit_rows import HabitList
from canary.edge.model.history import SnapshotEntry, SnapshotList
from canary.edge.model.listing import Listing
from canary.edge.model.options import OptionList
from canary.edge.model.queries import (
    ALL_ACCOUNTS,
    AccountQuery,
    ChangeFilter,
    EdgeQuery,
    HabitsQuery,
    OptionsQuery,
    PeriodQuery,
    PricesQuery,
    Query,
    SymbolsQuery,
)
from canary.edge.model.reporting import Local, Reporting
from canary.edge.model.review import Review
from canary.edge.queries import setup as edge_setup
from canary.edge.queries.lists import equity_curve, habit_list, movements_of, symbol_list
from canary.edge.queries.locate import Located, Locator, Published
from canary.edge.queries.periods import days_asked, held_part
from canary.edge.queries.review import review_of
from canary.edge.review.period import CoveredDays
from canary.edge.statements.flex import guide
from canary.edge.statements.flex.manifest import VERSION
from canary.edge.store.accounts import Catalog, read_catalog
from canary.edge.store.names import choices_of
from canary.edge.store.refusals import read_refusals

CHANGE_TABLES = ("changes", "scores", "benchmarks")
_NO_PERIOD = dict.fromkeys(("window_end", "year", "start", "end", "period"))
_OPTION_TABLES = ("episodes", "legs", "open_options")
_ENDED_TABLES = ("cycles", "ended_options")
L = TypeVar("L", bound=Listing)


class EdgeReader(Locator):
    """The default review needs no table, so pyarrow is imported only by what does."""

    def review(self, query: EdgeQuery) -> Review:
        """Answers 200 in every state, with whatever the evidence proves."""
        tables = CHANGE_TABLES * bool(query.change_id) + _OPTION_TABLES * bool(query.option_id)
        found = self.locate(query, tables)
        published = found.published
        if published is None or not (query.change_id or query.option_id or query.since):
            return review_of(query, found)
        from canary.edge.queries.changes import changes_of, one_change
        from canary.edge.queries.options import option_detail
        from canary.edge.queries.since import since

        details: dict[str, Record] = {}
        if query.change_id:
            [details["change"]] = changes_of(published, one_change(published, query.change_id))
        if query.option_id:
            details["option"] = option_detail(published, query.option_id)
        news = since(self, found, query) if query.since else None
        return review_of(query, found, news).model_copy(update=details)

    def all_unless_chosen(self, query: Query) -> Query:
        """People who name none of several accounts mean them all. Snapshots are each one's own."""
        names = (query.snapshot, getattr(query, "since", None))
        is_of_one = not all(map(iso_day, filter(None, names)))
        if query.account or is_of_one or len(read_catalog(self._store).accounts) < 2:
            return query
        return query.model_copy(update={"account": ALL_ACCOUNTS})

    def locate_changes(self, query: ChangeFilter) -> tuple[Located, ChangeFilter]:
        """With the filter, in which any period has become dates.

        Dates reach every day held. Their changes are scored up to the last statement.
        """
        tables = [*CHANGE_TABLES, "movements"]
        if query.cut_at_end or not (query.names_a_period or query.date_start or query.date_end):
            return self.locate(query, tables), query
        window = query.as_query(PeriodQuery, **_NO_PERIOD)
        found = self.locate(window)
        if found.published is None:
            return found, query
        figures, held = found.published.figures, found.published.held
        start, end = days_asked(query, figures.as_of)
        first = max(filter(None, (start, query.date_start)), default=None)
        last = min(filter(None, (end, query.date_end)), default=None)
        if held_part(first, last, held, CoveredDays([held])).first < figures.requested_from:
            window = window.as_query(PeriodQuery, window="365d", start=first or held.first)
        dated = query.model_copy(update={"date_start": first, "date_end": last})
        return self.locate(window, tables, found.catalog), dated

    def changes(self, query: ChangeFilter, offset: int = 0, limit: int | None = None) -> ChangeList:
        found, query = self.locate_changes(query)
        answer = partial(
            ChangeList, state=found.state, reason=found.reason, next_step=found.next_step
        )
        if (published := found.published) is None:
            return answer(window=query.window)
        from canary.edge.queries.changes import changes_of, matching

        table = matching(published, query)
        page = table.page(query.sort, descending=query.descending, offset=offset, limit=limit)
        movements, figures = movements_of(published, query), published.figures
        end = offset + max(len(page), len(moved := movements[offset:][:limit]))
        return answer(
            snapshot_id=published.snapshot.id if published.snapshot else None,
            fingerprint=published.fingerprint,
            as_of=figures.as_of,
            window=figures.window,
            base_currency=figures.base_currency,
            totals=table.totals(),
            total_count=len(table),
            offset=offset,
            next_offset=end if offset < end < max(len(table), len(movements)) else None,
            changes=changes_of(published, page),
            movement_count=len(movements),
            movements=moved,
        )

    def symbols(self, query: SymbolsQuery) -> SymbolList:
        """Each symbol's result and its effect against not trading, with its contracts."""
        return self._listing(SymbolList, symbol_list, query, "holdings")

    def options(self, query: OptionsQuery) -> OptionList:
        """A page of all option rows of one kind, with their details, the largest first."""
        from canary.edge.queries.options import option_list

        return self._listing(OptionList, option_list, query, *_OPTION_TABLES, *_ENDED_TABLES)

    def habits(self, query: HabitsQuery) -> HabitList:
        """A page of round trips, of a habit's orders, of the wheels' days, or of payments."""
        return self._listing(HabitList, habit_list, query)

    def equity(self, query: PeriodQuery) -> EquityCurve:
        """Equity and flows over the days of the account result, beside the same flows in SPY."""
        return self._listing(EquityCurve, equity_curve, query, "equity", "same_flows")

    def prices(self, query: PricesQuery) -> PriceChart:
        """A contract's closes, with its decisions and their horizons marked."""
        from canary.edge.queries.charts import price_chart

        return self._listing(PriceChart, price_chart, query, *CHANGE_TABLES, "price_lines")

    def _listing(
        self, empty: type[L], make: Callable[[Published, Query], L], query: Query, *tables: str
    ) -> L:
        found = self.locate(query, tables)
        return make(found.published, query) if found.published else empty(state=found.state)

    def review_with_habits(self, query: EdgeQuery) -> Review:
        """A snapshot of format 1 or 2 has none, so its window is worked out afresh."""
        review = self.review(query)
        if review.as_of and review.habits is None:
            return self.review(query.model_copy(update={"window_end": review.as_of}))
        return review

    def snapshots(self, query: AccountQuery) -> SnapshotList:
        """Pass an id as `snapshot` to read that review as it stood."""
        found = self._locate_one(query)
        entries = []
        if account := found.account:
            entries = [
                SnapshotEntry(**dict(snapshot), current=snapshot == account.snapshot)
                for snapshot in self.history(account)
            ]
        return SnapshotList(state=found.state, reason=found.reason, snapshots=entries)

    def reporting(self, query: AccountQuery) -> Reporting:
        """The last refresh, what the evidence lacks, and the next step."""
        found = self._locate_one(query)
        if found.reason == "account_required":  # of several accounts, it shows the worst
            asked = (PeriodQuery(account=each.key) for each in found.catalog.accounts)
            each_own = (self.locate(each, (), found.catalog) for each in asked)
            found = max(each_own, key=lambda one: one.need)
        evidence = found.evidence
        keys = edge_setup.to_tick(evidence) if evidence else []
        return Reporting(
            state=found.state,
            reason=found.reason,
            manifest_version=VERSION,
            local=self.held(found.catalog),
            broker=found.health,
            account_key=found.account.key if found.account else None,
            evidence=evidence,
            requirements=guide.section_guides(),
            missing_requirements=keys,
            missing=list(map(guide.requirement, keys)),
            unproved_sections=evidence.unproved_sections if evidence else [],
            action=found.next_step,
            steps=found.steps,
            optional_missing=guide.optional_missing(evidence.present_sections)
            if keys and evidence
            else [],
            query_steps=list(guide.QUERY_STEPS),
            notice=found.catalog.notice,
        )

    def held(self, catalog: Catalog | None = None) -> Local:
        catalog = catalog or read_catalog(self._store)
        return Local(
            accounts=choices_of(catalog.accounts),
            archived=choices_of(catalog.archived),
            refused_files=read_refusals(self._store),
        )

    def _locate_one(self, query: AccountQuery) -> Located:
        """For what all accounts together do not have."""
        return self.locate(PeriodQuery(account=None if query.names_all_accounts else query.account))
