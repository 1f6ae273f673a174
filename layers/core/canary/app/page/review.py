"""A review as a saved page. It may be handed on, so it holds only the accounts and days asked for:
both windows, or one period."""

import sys
from typing import get_args

from canary.app.page.changes import packed_changes
from canary.app.page.export import SavedPage
from canary.common.errors import BadInput
from canary.edge.model import queries
from canary.edge.model.habit_rows import HabitKind
from canary.edge.model.queries import EdgeQuery
from canary.edge.model.reporting import Local
from canary.edge.model.terms import HORIZONS, WINDOW_DAYS, OptionKind
from canary.edge.queries.lists import movements_of
from canary.edge.queries.locate import Published
from canary.edge.queries.reader import EdgeReader


def review_page(reader: EdgeReader, query: EdgeQuery) -> str:
    review = reader.review(query)
    if (sentences := review.sentences) is None:
        raise BadInput(f"There is no review to write. {review.next_step}")
    choices = {"window"} if review.window in WINDOW_DAYS else {"year", "period", "start", "end"}
    if review.snapshot_id and query.is_a_window and not query.since:
        review = reader.review(query.model_copy(update={"since": "previous"}))
    labels = {each.account_key: each.label for each in review.by_account}
    listed = reader.snapshots(query).snapshots
    is_earlier = any(each.id == review.snapshot_id and not each.current for each in listed)
    route = query.model_dump(include=choices) | {"horizon": query.horizon_sessions}
    page = SavedPage(["edge", "setup"], route, labels=labels, is_earlier=is_earlier)
    page.add(review.model_dump(mode="json", include={"since", "sentences"}), "news")
    own = [each for each in review.accounts if each.key in (review.account_key, *labels)]
    pinned = {
        "snapshot": review.snapshot_id or query.snapshot,
        "currency": review.base_currency if labels else None,
        "since": None,
    }
    windows: dict[str, Published] = {}
    for window in WINDOW_DAYS if "window" in choices else ["365d"]:
        asked = query.model_copy(update=pinned | {"window": window})
        if (published := reader.locate(asked).published) is None:
            raise BadInput("The stored review is damaged or missing. Run `canary rebuild`.")
        windows[scope := published.figures.window] = published
        for horizon in (None, *HORIZONS):
            found = reader.review(asked.model_copy(update={"horizon_sessions": horizon}))
            alone = found.model_copy(update={"accounts": own})
            page.add(alone, "/api/edge", window=scope, horizon_sessions=horizon)
        _add_lists(page, reader, asked, published)
    page.add(packed_changes(windows), "changes")
    local = Local(accounts=own, refused_files=[])
    page.add(reader.reporting(query).model_copy(update={"local": local}), "/api/reporting")
    return page.html(f"Review of {sentences.period} {sentences.result} {review.headline_sentence}")


def _add_lists(page: SavedPage, reader: EdgeReader, query: EdgeQuery, published: Published) -> None:
    """Each list in full. The page cuts them as the API would."""
    window = published.figures.window
    page.add(reader.equity(query), "/api/edge/equity", window=window)
    moved = movements_of(published, query.as_query(queries.ChangeFilter))
    page.add(moved, "movements", window=window)
    symbols = reader.symbols(query.as_query(queries.SymbolsQuery, limit=sys.maxsize))
    page.add(symbols, "/api/edge/symbols", window=window)
    for kind in get_args(OptionKind):
        rows = reader.options(query.as_query(queries.OptionsQuery, kind=kind, limit=sys.maxsize))
        page.add(rows, "/api/edge/options", window=window, kind=kind)
    for kind in get_args(HabitKind) if published.figures.habits else ():
        habits = reader.habits(query.as_query(queries.HabitsQuery, kind=kind, limit=sys.maxsize))
        page.add(habits, "/api/edge/habits", window=window, kind=kind)
