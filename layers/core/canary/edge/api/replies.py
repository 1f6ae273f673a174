"""A review cut to fit a model's context. Counts and totals stay whole, and every cut is named."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from canary.common.api.results import json_text

Json = dict[str, Any]
Part = Literal[
    "account",
    "attribution",
    "against_not_trading",
    "decisions",
    "patterns",
    "left_out",
    "stocks",
    "options",
    "coverage",
    "setup",
    "method",
    "change",
    "option",
    "since",
]

_DETAILS = ("change", "option", "since")
_FRAME = "state reason as_of window covered_days base_currency warnings not_execution"
_PARTS: dict[Part, str] = {
    "account": "account account_reason attribution largest_sources largest_movement returns",
    "decisions": "horizon_sessions horizon_selection headline_sentence headline_is_weak "
    "review_note market_context market_context_missing findings",
    "patterns": "horizon_sessions patterns",
    "left_out": "horizon_sessions largest_unscored overlapping",
    "stocks": "realized_stocks open_stocks",
}
"""Each one's fields. Any other part is the field of its name."""

_ROWS = {"by_symbol", "episodes", "positions", "cycles", "largest"}
_ROWS |= {"unvalued", "unavailable", "unbalanced", "missing_closes"}
"""Lists with the largest first, which a count or a total stands beside."""
_GROUPS = {"patterns", "action_rollups", "by_action", "horizons", "largest_unscored"}
_GROUPS |= {"findings", "market_context", "sections", "missing"}
_WHOLE_ACCOUNT = {"attribution", "against_not_trading", "returns", "open_stocks"}
_WHOLE_ACCOUNT |= {"largest_sources", "largest_movement"}
_SHORT_LIST = 10
_PART_LIST = 5
_FULL = "Pass full: true for everything."


def part_of(review: Json, part: Part, *, full: bool) -> Json:
    if review["as_of"] is None:
        return {name: review[name] for name in (*_FRAME.split(), "next_step", "accounts")}
    names = [*_FRAME.split(), *_PARTS.get(part, part).split()]
    data = {name: review[name] for name in (*names, *filter(review.get, _DETAILS))}
    if full:
        return data
    notes = [_shorten_lists(data, _PART_LIST), _drop_labels(data)]
    if part == "patterns":
        notes.append(_keep_one_horizon(data))
    return _noted(data, notes)


def around_one_row(review: Json) -> Json:
    """For a call about one row. Every field stays, with its totals and without its rows."""
    details = {name: review.pop(name) for name in _DETAILS}
    for name in _WHOLE_ACCOUNT:
        del review[name]
    for holder, name in _lists(review, _ROWS | _GROUPS):
        _shorten(holder, name, 0)
    note = "The review's other rows and the whole account are left out: ask for them as a `part`."
    return _noted(details | review, [note])


def fitted(review: Json, characters: int) -> Json:
    """Cuts no more than it takes."""
    notes: list[str] = []
    cuts: list[Callable[[Json], str]] = [_drop_labels, _keep_one_horizon, _shorten_lists]
    while cuts and len(json_text(_noted(review, notes))) > characters:
        notes.append(cuts.pop(0)(review))
    return _noted(review, notes)


def _noted(data: Json, notes: list[str]) -> Json:
    return data | {"abridged": " ".join([*filter(None, notes), _FULL])} if any(notes) else data


def _drop_labels(data: Json) -> str:
    sections = (data.get("setup") or {}).get("sections", ())
    for section in sections:
        section["labels"] = []
    return "The Flex sections go without their labels." * bool(sections)


def _keep_one_horizon(data: Json) -> str:
    symbols = (data.get("overlapping") or {}).get("by_symbol", ())
    for group in (*data["patterns"], *data.get("action_rollups", ()), *symbols):
        group["horizons"] = [
            e for e in group["horizons"] if e["sessions"] == data["horizon_sessions"]
        ]
    return "Patterns, action rollups and symbols show only the selected horizon_sessions."


def _shorten_lists(data: Json, rows: int = _SHORT_LIST) -> str:
    were_cut = [_shorten(holder, name, rows) for holder, name in _lists(data, _ROWS)]
    for entries in (data.get("since") or {}).values():
        if isinstance(entries, list):
            were_cut.append(len(entries) > rows)
            del entries[:-rows]
    return f"Lists hold at most {rows} rows: the largest, or under since the latest." * any(
        were_cut
    )


def _shorten(holder: Json, name: str, rows: int) -> bool:
    is_longer = len(holder[name]) > rows
    del holder[name][rows:]
    if "truncated" in holder:
        holder["truncated"] |= is_longer
    return is_longer


def _lists(data: Json, names: set[str]) -> Iterator[tuple[Json, str]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _lists(value, names)
        elif isinstance(value, list) and name in names:
            yield data, name
