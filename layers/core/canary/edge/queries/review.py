"""The review as every surface gets it: a period's figures, with what is known only when read."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from heapq import nlargest

from canary.edge.model.history import Since
from canary.edge.model.labels import LINES
from canary.edge.model.queries import ALL_ACCOUNTS, EdgeQuery
from canary.edge.model.review import Figures, Review, Source
from canary.edge.queries.locate import Located
from canary.edge.queries.sentences import sentences_of
from canary.edge.queries.setup import setup_of
from canary.edge.review import method
from canary.edge.review.arithmetic import CENT
from canary.edge.store.names import choices_of

_SOURCES = 3
_FIELDS = frozenset(Review.model_fields)
_EARLIER = (
    "An earlier version built this review, by rules that have since been corrected. The next "
    "import or refresh builds it again, and `canary rebuild` does now."
)
_LINKS_WITHHELD = {
    "changed": "Protection links are withheld until `canary rebuild` reads the new records.",
    "unavailable": "Protection links are withheld: their records are unreadable or too many.",
}


def review_of(query: EdgeQuery, found: Located, since: Since | None = None) -> Review:
    setup, account = setup_of(found.steps, found.reason, found.evidence), found.account
    is_automatic = query.horizon_sessions is None
    answer = partial(
        Review,
        state=found.state,
        reason=found.reason,
        next_step=setup.steps[0] if setup else None,
        account_key=account.key if account else ALL_ACCOUNTS if found.published else None,
        accounts=choices_of(found.catalog.accounts),
        automatic_horizon=is_automatic,
        setup=setup,
        last_full_revalidation=found.health.full_year_fetched_at,
    )
    if (published := found.published) is None:
        return answer(
            window="period" if query.names_a_period else query.window,
            horizon_sessions=query.horizon_sessions,
            horizon_selection=method.no_selection(is_automatic=is_automatic),
            method=method.METHOD,
        )
    figures = published.figures if published.with_links else _without_links(published.figures)
    snapshot = published.snapshot if query.is_a_window or query.snapshot else None
    basis = account.basis if account and snapshot == account.snapshot else None
    is_earlier = basis is not None and basis.method < method.METHOD_VERSION
    view = figures.horizons[query.horizon_sessions] if query.horizon_sessions else figures.automatic
    warnings = [*filter(None, (found.catalog.notice, _EARLIER * is_earlier)), *figures.warnings]
    notes = [*warnings, *filter(None, [_LINKS_WITHHELD.get(published.protection_state)])]
    sources = _largest_sources(figures)
    shared = {name: value for name, value in (*figures, *view) if name in _FIELDS}
    shared |= {
        "findings": view.findings[: query.limit],
        "warnings": warnings,
        "protection_state": published.protection_state,
    }
    return answer(
        **shared,
        since=since,
        sentences=sentences_of(figures, view, sources, since, notes),
        snapshot_id=snapshot.id if snapshot else None,
        built_at=snapshot.built_at if snapshot else None,
        largest_sources=sources,
        action_rollups_label=method.MATRIX_LABEL,
        protection_as_of=account.protection.imported_at if account and account.protection else None,
        held_from=published.held.first,
        held_to=published.held.last,
        fingerprint=published.fingerprint,
    )


def _largest_sources(figures: Figures) -> list[Source]:
    sources = (
        Source(label=label, symbol=symbol, amount_base=amount)
        for label, symbol, amount in _parts_of_result(figures)
        if amount and abs(amount) >= CENT / 2
    )
    return nlargest(_SOURCES, sources, lambda each: abs(each.amount_base))


def _parts_of_result(figures: Figures) -> Iterator[tuple[str, str | None, Decimal | None]]:
    # `shares_base` holds futures and bonds too, which are not to be called shares.
    views = (figures.open_stocks, figures.realized_stocks, figures.overlapping)
    stocks = {row.symbol for view in views for row in view.by_symbol}
    for row in figures.attribution.by_symbol:
        if row.symbol_count == 1:
            name = row.symbol or "A contract without a symbol"
            shares = " shares" * bool(row.options_base and row.symbol in stocks)
            part = "" if row.complete else " (as far as valued)"
            yield name + shares + part, row.symbol, row.shares_base
            yield f"{name} options{part}", row.symbol, row.options_base
    for line, label in LINES.items():
        if line != "positions":
            yield label, None, getattr(figures.attribution, f"{line}_base")


def _without_links(figures: Figures) -> Figures:
    """Links built from other records than those now held are withheld."""
    data = figures.model_dump()
    for horizon in (each for pattern in data["patterns"] for each in pattern["horizons"]):
        horizon.update(linked_protection_count=0, partial_protection_count=0)
    for cycle in data["options"]["cycles"]["cycles"]:
        cycle.update(linked_protection_count=0)
    return Figures.model_validate(data)
