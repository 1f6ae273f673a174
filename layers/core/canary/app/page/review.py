"""A review as a saved page: one snapshot of one account, in both windows and at every horizon."""

import sys
from typing import get_args

from canary.app.page.changes import packed_changes
from canary.app.page.export import SavedPage
from canary.common.errors import BadInput
from canary.edge.model.queries import ChangeFilter, EdgeQuery, OptionsQuery, SymbolsQuery
from canary.edge.model.reporting import AccountChoice, Local
from canary.edge.model.terms import HORIZONS, WINDOW_DAYS, OptionKind
from canary.edge.queries.account import movements_of
from canary.edge.queries.locate import Published
from canary.edge.queries.reader import EdgeReader


def review_page(reader: EdgeReader, query: EdgeQuery) -> str:
    """Opens on the query's window and horizon. A reader of one period has that as its window."""
    review = reader.review(query)
    if (said := review.sentences) is None:
        raise BadInput(f"There is no review to write. {review.next_step}")
    listed = reader.snapshots(query).snapshots
    is_earlier = any(each.id == review.snapshot_id and not each.current for each in listed)
    route = {"window": review.window, "horizon": query.horizon_sessions}
    page = SavedPage(["edge", "setup"], route, is_earlier=is_earlier)
    # The file may be handed on, so it says nothing of other accounts or of refused files.
    own = [each for each in review.accounts if each.key == review.account_key]
    pinned = {
        "account": review.account_key,
        "snapshot": review.snapshot_id,
        "since": query.since or ("previous" if query.is_a_window else None),
    }
    windows: dict[str, Published] = {}
    for window in ["365d"] if review.window == "period" else WINDOW_DAYS:
        asked = query.model_copy(update=pinned | {"window": window})
        if (published := reader.locate(asked, ()).published) is None:
            raise BadInput("The stored review is damaged or missing. Run `canary rebuild`.")
        windows[published.figures.window] = published
        _add_reviews(page, reader, asked, own)
        _add_lists(page, reader, asked, published)
    page.add(packed_changes(windows), "changes")
    reporting = reader.reporting(query.model_copy(update=pinned))
    local = Local(accounts=own, refused_files=[])
    page.add(reporting.model_copy(update={"local": local}), "/api/reporting")
    return page.html(f"Review of {said.period} {said.result} {review.headline_sentence}")


def _add_reviews(
    page: SavedPage, reader: EdgeReader, query: EdgeQuery, accounts: list[AccountChoice]
) -> None:
    for horizon in (None, *HORIZONS):
        review = reader.review(query.model_copy(update={"horizon_sessions": horizon}))
        alone = review.model_copy(update={"accounts": accounts})
        page.add(alone, "/api/edge", window=review.window, horizon_sessions=horizon)


def _add_lists(page: SavedPage, reader: EdgeReader, query: EdgeQuery, published: Published) -> None:
    """Each list in full. The page cuts them as the API would."""
    window = published.figures.window
    page.add(reader.equity(query), "/api/edge/equity", window=window)
    page.add(movements_of(published, query.as_query(ChangeFilter)), "movements", window=window)
    symbols = reader.symbols(query.as_query(SymbolsQuery, limit=sys.maxsize))
    page.add(symbols, "/api/edge/symbols", window=window)
    for kind in get_args(OptionKind):
        rows = reader.options(query.as_query(OptionsQuery, kind=kind, limit=sys.maxsize))
        page.add(rows, "/api/edge/options", window=window, kind=kind)
