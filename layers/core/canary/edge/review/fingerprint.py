"""One short text that is equal for equal results, in any store."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from canary.common.record import rounded_or_none
from canary.edge.model.review import HorizonView, Review
from canary.edge.model.rows import EpisodeRow, Scored
from canary.edge.review.ledger import Span
from canary.edge.review.options.summary import OptionBook

_WHOLE_ACCOUNT: Any = {
    "covered_from": True,
    "covered_days": True,
    "attribution": True,
    "against_not_trading": True,
    "returns": True,
    "open_stocks": True,
    "options": {"ended"},
}
# These depend on how the evidence was cut into statements, and not only on what it says.
_CHECKS: Any = {
    "state": True,
    "warnings": True,
    "account": {"broker_check", "flows_check", "flows_note"},
    "attribution": {"notes"},
    "returns": {"broker_check"},
}
# People compare `fingerprint` across upgrades, so it keeps to what the first release hashed.
_REMARKS: Any = {"findings": {"__all__": {"remark"}}}
_DERIVED = ("headline_sentence", "headline_is_weak", "largest_sources", "largest_movement")
_LEFT_OUT = (
    dict.fromkeys(_DERIVED, True)
    | _CHECKS
    | _WHOLE_ACCOUNT
    | _REMARKS
    | {"requested_from": True, "account_fingerprint": True}
)
_FIRST_EPISODE_FIELDS = EpisodeRow._fields.index("settled_in")
_LATER_SECTIONS = {"cash_balances", "mark_to_market", "sales_taxes", "transaction_taxes", "grants"}


def change_digests(changes: Iterable[Scored], spans: Sequence[Span]) -> list[bytes]:
    """For each window, what was traded and how it scored. A change's other figures follow."""
    digests = [(span.first, hashlib.sha256()) for span in spans]
    for c, (one, five, twenty) in changes:
        after = rounded_or_none(c.position_after)
        line = (
            f"{c.id} {c.symbol} {c.action} {after!s} {c.delta_quantity!s} "
            f"{c.execution_vwap!s} {c.direct_costs_base!s} {c.price_check} {c.protection_status} "
            f"{one.reason} {one.overlapping_impact_base!s} {five.reason} "
            f"{five.overlapping_impact_base!s} {twenty.reason} {twenty.overlapping_impact_base!s}"
        ).encode()
        for first, digest in digests:
            if c.statement_day >= first:
                digest.update(line)
    return [digest.digest() for _, digest in digests]


def fingerprint(
    review: Review, views: Mapping[int, HorizonView], changes: bytes, options: OptionBook
) -> str:
    hashed = review.model_dump(mode="json", exclude=_LEFT_OUT)
    if coverage := hashed["coverage"]:
        sections = coverage["present_sections"]
        coverage["present_sections"] = [each for each in sections if each not in _LATER_SECTIONS]
    for episode in hashed["options"]["realized"]["episodes"] if hashed["options"] else ():
        del episode["settled_in"]
    realized = [(episode[:_FIRST_EPISODE_FIELDS], legs) for episode, legs in options.realized]
    horizons = [view.model_dump(mode="json", exclude=_REMARKS) for view in views.values()]
    result = [hashed, horizons, realized, options.held, options.cycles]
    return _hash("edge_", result, changes)


def account_fingerprint(review: Review, *tables: Iterable[tuple[Any, ...]]) -> str:
    """Of the views of the whole account, with the rows that their lists leave out."""
    views = review.model_dump(mode="json", include=_WHOLE_ACCOUNT, exclude=_CHECKS)
    return _hash("account_", [views, *map(list, tables)])


def _hash(prefix: str, result: object, more: bytes = b"") -> str:
    text = json.dumps(result, sort_keys=True, default=str)
    return prefix + hashlib.sha256(text.encode() + more).hexdigest()[:32]
