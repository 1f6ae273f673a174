"""Replies cut to fit a model's context. Counts and totals stay, and every cut is named."""

from collections.abc import Iterator
from typing import Any, Literal

from canary.common.api.results import json_text
from canary.edge.model.changes import ChangeList
from canary.edge.model.review import Review
from canary.edge.model.terms import HORIZONS

Json = dict[str, Any]
Part = Literal[
    "account",
    "calendar",
    "habits",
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
MAX_CHARACTERS = 11_500

_DETAILS = ("change", "option", "since")
_FRAME = "state reason next_step account_key as_of window covered_days base_currency warnings "
_FRAME += "not_execution"
_PARTS: dict[Part, str] = {
    "account": "account account_reason attribution by_account largest_sources largest_movement "
    "returns",
    "habits": "habits round_trips written_options costs income",
    "decisions": "horizon_sessions horizon_selection headline_sentence headline_is_weak "
    "headline_total_base review_note market_context market_context_missing findings",
    "patterns": "horizon_sessions patterns",
    "left_out": "horizon_sessions largest_unscored overlapping",
    "stocks": "realized_stocks open_stocks",
}
"""Each one's fields. Any other part is the field of its name."""
_HABIT_SENTENCES = "habits round_trips written_options costs income lacking_closes"
_SENTENCES: dict[Part, str] = {
    "account": "result cautions accounts translation returns drawdown",
    "calendar": "result cautions year_to_date",
    "habits": _HABIT_SENTENCES,
    "since": "since",
}
_OVERVIEW_LISTS = "accounts by_account warnings cautions largest_sources habits_in_short years "
_OVERVIEW_LISTS += "findings steps"
_FIXED_LISTS = {"patterns", "horizons", "comparisons", "by_action", "scores", "benchmarks"}
"""Of a known length, with no count beside them, like the rows of the habits, costs and income."""
_LENGTHS = (60, 36, 24, 12, 10, 5, 3, 2, 1, 0)
_SCORE_FIELDS = "sessions decision_impact_base decision_impact_pct overlapping_impact_base reason "
_SCORE_FIELDS += "remark"
_FULL = "Pass full: true for everything."


def part_of(review: Review, part: Part) -> Json:
    if review.sentences is None:
        return review.model_dump(mode="json", include={*_FRAME.split(), "accounts"})
    names = [*_FRAME.split(), *_PARTS.get(part, part).split()]
    names += [name for name in _DETAILS if getattr(review, name)]
    sentences = {"period", "coverage", *_SENTENCES.get(part, "").split()}
    return review.model_dump(
        mode="json", include=dict.fromkeys(names, True) | {"sentences": sentences}
    )


def short_part(review: Review, part: Part) -> Json:
    data, notes = part_of(review, part), []
    for section in (data.get("setup") or {}).get("sections", ()):
        del section["labels"]
        notes = ["The Flex sections go without their labels."]
    for group in data.get("patterns", ()):
        group["horizons"] = [group["horizons"][HORIZONS.index(data["horizon_sessions"])]]
        notes = ["Patterns show only the selected horizon_sessions."]
    return _fitted(data, notes)


def overview(review: Review) -> Json:
    """Every total, and the sentences of the first screen. The rows are left to the parts."""
    left_out: dict[str, Any] = dict.fromkeys(("method", "habits"), True)
    left_out["sentences"] = set(_HABIT_SENTENCES.split())
    data = review.model_dump(mode="json", exclude=left_out)
    for holder, name, _ in _lists(data):
        if name not in _OVERVIEW_LISTS.split():
            del holder[name]
    note = "Most lists, the habits and the method are left out: ask for each as a `part`."
    return _fitted(data, [note])


def short_changes(listing: ChangeList, *, may_end_early: bool) -> Json:
    """Rows without their workings. A page whose size was not chosen ends where the room does."""
    data = listing.model_dump(mode="json")
    for change in data["changes"]:
        del change["protection_context"]
        change["scores"] = [{n: e[n] for n in _SCORE_FIELDS.split()} for e in change["scores"]]
    data["abridged"] = f"Changes go without their closes, the market and protection links. {_FULL}"
    rows = max(len(listing.changes), len(listing.movements))
    while may_end_early and rows > 1 and len(json_text(data)) > MAX_CHARACTERS:
        rows -= 1
        del data["changes"][rows:], data["movements"][rows:]
        data["next_offset"] = listing.offset + rows
    return data


def _fitted(data: Json, notes: list[str]) -> Json:
    """Every list is cut to the longest length at which the reply fits."""
    cut: dict[str, None] = {}
    cuts = notes
    for length in _LENGTHS:
        if len(json_text([data, cuts, _FULL])) <= MAX_CHARACTERS:
            break
        for holder, name, path in _lists(data):
            is_fixed = name in _FIXED_LISTS or path[0] in ("habits", "costs", "income")
            if (extra := len(holder[name]) - length) > 0 and not is_fixed:
                is_dated = path[0] in ("since", "calendar") or name == "months"
                is_dated |= path == ("written_options", "rows", "cycles")
                holder[name] = holder[name][extra:] if is_dated else holder[name][:length]
                holder |= {"truncated": True} if "truncated" in holder else {}
                cut[name] = None
        cuts = [*notes, f"Cut to {length} rows, the latest if dated: {', '.join(cut)}." * bool(cut)]
    return data | {"abridged": " ".join([*filter(None, cuts), _FULL])} if any(cuts) else data


def _lists(data: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[Json, str, tuple[str, ...]]]:
    """The outer ones first, so that what is cut off is not looked into."""
    for name, value in list(data.items()):
        if isinstance(value, list):
            yield data, name, (*path, name)
        for inner in data.get(name, ()) if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                yield from _lists(inner, (*path, name))
