"""Every question that can be put to a published review. Nothing here fetches, builds or writes."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.edge.model.account import SymbolList
from canary.edge.model.changes import ChangeList
from canary.edge.model.charts import EquityCurve, PriceChart
from canary.edge.model.habit_rows import HabitList
from canary.edge.model.history import SnapshotEntry, SnapshotList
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
from canary.edge.queries.locate import Located, Locator, Published, now
from canary.edge.queries.periods import as_date, days_asked, held_part
from canary.edge.queries.review import Details, review_of
from canary.edge.queries.reviews import FromEvidence, Reviews
from canary.edge.review.period import CoveredDays
from canary.edge.statements.flex import guide
from canary.edge.statements.flex.manifest import VERSION
from canary.edge.store.accounts import Catalog, read_catalog
from canary.edge.store.names import choices_of
from canary.edge.store.refusals import read_refusals

if TYPE_CHECKING:
    import pyarrow as pa

    from canary.edge.store.change_table import ChangeTable

CHANGE_TABLES = ("changes", "scores", "benchmarks")
_NO_PERIOD = dict.fromkeys(("window_end", "year", "start", "end", "period"))
_OPTION_TABLES = ("episodes", "legs", "open_options")


class EdgeReader:
    """The default review needs no table, so pyarrow is imported only by what does."""

    def __init__(
        self,
        store: Store,
        clock: Callable[[], datetime] = now,
        from_evidence: FromEvidence | None = None,
    ) -> None:
        self._store = store
        self.locator = Locator(store, clock, Reviews(store, from_evidence))
        self.locate = self.locator.locate

    def review(self, query: EdgeQuery) -> Review:
        """Answers 200 in every state, with whatever the evidence proves."""
        tables = CHANGE_TABLES * bool(query.change_id) + _OPTION_TABLES * bool(query.option_id)
        found = self.locate(query, tables)
        if found.published is None or not (query.change_id or query.option_id or query.since):
            return review_of(query, found, Details())
        from canary.edge.queries.rows import change_detail, option_detail
        from canary.edge.queries.since import since

        published = found.published
        details = Details(
            change_detail(published, query.change_id) if query.change_id else None,
            option_detail(published.contents, query.option_id) if query.option_id else None,
            since(self.locator, found, query) if query.since else None,
        )
        return review_of(query, found, details)

    def all_unless_chosen(self, query: Query) -> Query:
        """People who name none of several accounts mean them all. Snapshots are each one's own."""
        names = (query.snapshot, getattr(query, "since", None))
        is_of_one = not all(map(as_date, filter(None, names)))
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
        if (published := found.published) is None:
            return ChangeList(
                state=found.state,
                reason=found.reason,
                next_step=found.next_step,
                window=query.window,
            )
        from canary.edge.queries.account import movements_of
        from canary.edge.queries.rows import changes_of

        table = change_table(published).matching(query)
        page = table.page(query.sort, descending=query.descending, offset=offset, limit=limit)
        movements, figures = movements_of(published, query), published.figures
        end = offset + max(len(page), len(moved := movements[offset:][:limit]))
        return ChangeList(
            state=found.state,
            reason=found.reason,
            next_step=found.next_step,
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
        found = self.locate(query, ["holdings"])
        if found.published is None:
            return SymbolList(state=found.state)
        from canary.edge.queries.account import symbol_list

        return symbol_list(found.state, found.published, query)

    def options(self, query: OptionsQuery) -> OptionList:
        """A page of all option rows of one kind, with their details, the largest first."""
        found = self.locate(query, [*_OPTION_TABLES, "cycles", "ended_options"])
        if found.published is None:
            return OptionList(state=found.state)
        from canary.edge.queries.options import option_list

        return option_list(found.state, found.published, query)

    def habits(self, query: HabitsQuery) -> HabitList:
        """A page of round trips, of a habit's orders, of the wheels' days, or of payments."""
        found = self.locate(query)
        if found.published is None:
            return HabitList(state=found.state)
        from canary.edge.queries.habits import habit_list

        return habit_list(found.state, found.published, query)

    def review_with_habits(self, query: EdgeQuery) -> Review:
        """A snapshot of format 1 or 2 has none, so its window is worked out afresh."""
        review = self.review(query)
        if review.as_of and review.habits is None:
            return self.review(query.model_copy(update={"window_end": review.as_of}))
        return review

    def snapshots(self, query: AccountQuery) -> SnapshotList:
        """Pass an id as `snapshot` to read that review as it stood."""
        asked = PeriodQuery(account=query.account)
        found = self.locate(PeriodQuery() if asked.names_all_accounts else asked)
        entries = []
        if account := found.account:
            entries = [
                SnapshotEntry(**dict(snapshot), current=snapshot == account.snapshot)
                for snapshot in self.locator.history(account)
            ]
        return SnapshotList(state=found.state, reason=found.reason, snapshots=entries)

    def equity(self, query: PeriodQuery) -> EquityCurve:
        """Equity and flows over the days of the account result, beside the same flows in SPY."""
        found = self.locate(query, ["equity", "same_flows"])
        if found.published is None:
            return EquityCurve(state=found.state)
        from canary.edge.queries.account import equity_curve

        return equity_curve(found.state, found.published)

    def prices(self, query: PricesQuery) -> PriceChart:
        """A contract's closes, with its decisions and their horizons marked."""
        found = self.locate(query, [*CHANGE_TABLES, "price_lines"])
        if found.published is None:
            return PriceChart(state=found.state)
        from canary.edge.queries.account import held_lines
        from canary.edge.queries.rows import one_change, price_lines

        table = change_table(found.published)
        if query.change_id:
            named = one_change(table, query.change_id, found.published.figures.window)
        elif query.symbol:
            named = table.of_symbol(query.symbol)
        else:
            raise BadInput("Give a symbol or a change_id.")
        lines = price_lines(found.published.contents, table, named)
        if query.symbol and not lines:
            lines = held_lines(found.published, query.symbol)
        return PriceChart(state=found.state, fingerprint=found.published.fingerprint, lines=lines)

    def reporting(self, query: AccountQuery) -> Reporting:
        """The last refresh, what the evidence lacks, and the next step."""
        found = self._neediest(query.account)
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

    def _neediest(self, account: str | None) -> Located:
        """Set-up health takes no arguments, so of several accounts it shows the worst."""
        query = PeriodQuery(account=account)
        found = self.locate(PeriodQuery() if query.names_all_accounts else query)
        if found.reason != "account_required":
            return found
        each = (self.locate(PeriodQuery(account=e.key), (), found.catalog) for e in found.choices)
        return max(each, key=lambda one: one.need)


def change_table(published: Published) -> "ChangeTable":
    from canary.edge.store.change_table import ChangeTable

    return ChangeTable.of(published.contents)


def change_rows(published: Published, query: ChangeFilter) -> "pa.Table":
    """The matching changes as one flat table, with their scores."""
    from canary.edge.store.exports import wide_changes

    matching = change_table(published).matching(query)
    ordered = matching.page(query.sort, descending=query.descending, offset=0, limit=None)
    return wide_changes(ordered, with_links=published.with_links)
