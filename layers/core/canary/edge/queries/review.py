"""The review as every surface gets it: a period's figures, with what is known only when read."""

from functools import partial
from typing import NamedTuple

from canary.edge.model.changes import Change
from canary.edge.model.history import Since
from canary.edge.model.options import OptionDetail
from canary.edge.model.queries import ALL_ACCOUNTS, EdgeQuery
from canary.edge.model.review import Figures, Review
from canary.edge.queries.lead import largest_sources
from canary.edge.queries.locate import Located
from canary.edge.queries.setup import setup_of
from canary.edge.review import method

_EARLIER = (
    "An earlier version built this review, by rules that have since been corrected. The next "
    "import or refresh builds it again, and `canary rebuild` does now."
)


class Details(NamedTuple):
    change: Change | None = None
    option: OptionDetail | None = None
    since: Since | None = None


def review_of(query: EdgeQuery, found: Located, details: Details) -> Review:
    setup, account = setup_of(found.steps, found.reason, found.evidence), found.account
    is_automatic = query.horizon_sessions is None
    answer = partial(
        Review,
        state=found.state,
        reason=found.reason,
        next_step=setup.steps[0] if setup else None,
        account_key=account.key if account else ALL_ACCOUNTS if found.published else None,
        accounts=found.choices,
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
    is_earlier = figures.habits is None and account is not None and snapshot == account.snapshot
    view = figures.horizons[query.horizon_sessions] if query.horizon_sessions else figures.automatic
    return answer(
        snapshot_id=snapshot.id if snapshot else None,
        built_at=snapshot.built_at if snapshot else None,
        as_of=figures.as_of,
        window=figures.window,
        requested_from=figures.requested_from,
        covered_from=figures.covered_from,
        covered_days=figures.covered_days,
        base_currency=figures.base_currency,
        horizon_sessions=view.horizon_sessions,
        horizon_selection=view.horizon_selection,
        headline=view.headline,
        headline_sentence=view.headline_sentence,
        headline_is_weak=view.headline_is_weak,
        headline_total_base=view.headline_total_base,
        review_action=view.review_action,
        review_direction=view.review_direction,
        review_note=view.review_note,
        market_context=view.market_context,
        market_context_missing=view.market_context_missing,
        findings=view.findings[: query.limit],
        largest_unscored=view.largest_unscored,
        account=figures.account,
        account_reason=figures.account_reason,
        attribution=figures.attribution,
        largest_sources=largest_sources(figures),
        largest_movement=figures.largest_movement,
        against_not_trading=figures.against_not_trading,
        returns=figures.returns,
        calendar=figures.calendar,
        open_stocks=figures.open_stocks,
        realized_stocks=figures.realized_stocks,
        action_rollups=figures.action_rollups,
        action_rollups_label=method.MATRIX_LABEL,
        patterns=figures.patterns,
        overlapping=figures.overlapping,
        options=figures.options,
        round_trips=figures.round_trips,
        habits=figures.habits,
        written_options=figures.written_options,
        costs=figures.costs,
        income=figures.income,
        by_account=figures.by_account,
        coverage=figures.coverage,
        warnings=list(
            filter(None, (found.catalog.notice, _EARLIER * is_earlier, *figures.warnings))
        ),
        method=figures.method,
        protection_state=published.protection_state,
        protection_as_of=account.protection.imported_at if account and account.protection else None,
        change=details.change,
        option=details.option,
        since=details.since,
        fingerprint=published.contents.review.fingerprint,
    )


def _without_links(figures: Figures) -> Figures:
    """Links built from other records than those now held are withheld."""
    data = figures.model_dump()
    for horizon in (each for pattern in data["patterns"] for each in pattern["horizons"]):
        horizon.update(linked_protection_count=0, partial_protection_count=0)
    for cycle in data["options"]["cycles"]["cycles"]:
        cycle.update(linked_protection_count=0)
    return Figures.model_validate(data)
