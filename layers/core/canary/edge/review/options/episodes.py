"""Option activity: one episode for each order, or for each event that no execution carries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.options import OptionCoverage
from canary.edge.model.rows import EpisodeRow, LegRow
from canary.edge.review.arithmetic import (
    ZERO,
    grouped,
    known,
    stable_id,
    subtotal,
    sum_if_known,
    total,
)
from canary.edge.review.ledger.executions import STRAY_CANCEL
from canary.edge.review.ledger.ledger import History
from canary.edge.review.ledger.pnl import missing_among, realized_of
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.period import Period

_LIFECYCLES = {"O": "opening", "C": "closing"}
_RIGHTS = {"C": "call", "CALL": "call", "P": "put", "PUT": "put"}
_SIDES = {1: "buy", -1: "sell"}


class Activity(NamedTuple):
    """Every episode is counted, and those that realize something have rows."""

    coverage: OptionCoverage
    episodes: list[EpisodeRow]
    legs: list[LegRow]


def right_of(put_call: str | None) -> str | None:
    return _RIGHTS.get(put_call or "")


def is_in_an_episode(posting: Posting) -> bool:
    """A corporate action is if it realizes something, as when a merger pays an option out."""
    if posting.kind == "action":
        return bool(posting.realized)
    return posting.kind in ("order", "booked", "event") and posting.cause != STRAY_CANCEL


def option_activity(options: Sequence[History], period: Period) -> Activity:
    postings = [
        each for history in options for each in history.listed_in(period) if is_in_an_episode(each)
    ]
    in_cash = {p.conid for history in options for p in history.postings if p.kind == "settlement"}
    episodes: list[EpisodeRow] = []
    legs: list[LegRow] = []
    lifecycles, seen, zero_openings = Counter[str](), Counter[str](), 0
    for parts in (*_orders(postings), *_events(postings)):
        first, lifecycle = parts[0], _lifecycle(parts)
        event_type = (first.ending or "other") if lifecycle == "event" else None
        name = f"{first.conid} {first.moment} {_SIDES.get(first.sign)} {event_type}"
        seen[name] += 1
        lifecycles[lifecycle] += 1
        results = list(map(realized_of, parts))
        pnl, status = subtotal([each.amount for each in results])
        if lifecycle == "opening" and not pnl:
            zero_openings += status == "complete"
            continue
        grouping = "unlinked_execution" if first.group is None else "exact_order"
        episode = EpisodeRow(
            id=stable_id("option_", f"{name} {seen[name]}"),
            grouping="option_event" if event_type else grouping,
            lifecycle=lifecycle,
            event_type=event_type,
            booked_as=None if event_type else first.cause,
            underlying=", ".join(sorted({e.underlying for e in parts if e.underlying})) or None,
            activity_from=first.moment,
            activity_to=parts[-1].moment,
            realized_pnl_base=pnl,
            pnl_status=status,
            missing_evidence=missing_among(results, parts),
            settled_in=_settled_in(first, in_cash),
        )
        episodes.append(episode)
        legs += _legs(episode, parts)
    coverage = OptionCoverage(
        execution_episodes=lifecycles.total() - lifecycles["event"],
        opening_episodes=lifecycles["opening"],
        opening_only_zero_episodes=zero_openings,
        closing_episodes=lifecycles["closing"],
        mixed_episodes=lifecycles["mixed"],
        unknown_episodes=lifecycles["unknown"],
        event_episodes=lifecycles["event"],
    )
    return Activity(coverage, episodes, legs)


def _orders(postings: Iterable[Posting]) -> Iterable[list[Posting]]:
    fills = [p for p in postings if p.kind in ("order", "booked")]
    fills.sort(key=attrgetter("day", "sequence"))
    return grouped((p if p.group is None else (p.day, p.group), p) for p in fills).values()


def _events(postings: Iterable[Posting]) -> Iterator[list[Posting]]:
    events = (each for each in postings if each.kind in ("event", "action"))
    return ([each] for each in sorted(events, key=attrgetter("day")))


def _lifecycle(parts: Sequence[Posting]) -> str:
    if parts[0].kind in ("event", "action"):
        return "event"
    stages = {_LIFECYCLES.get(fill.open_close or "", "unknown") for fill in parts}
    return "unknown" if "unknown" in stages else "mixed" if len(stages) > 1 else stages.pop()


def _settled_in(first: Posting, in_cash: Collection[str]) -> str | None:
    if first.cause not in ("exercise", "assignment"):
        return None
    if first.conid in in_cash:
        return "cash"
    return "future" if first.asset_class in ("FOP", "FSFOP") else None


def _legs(episode: EpisodeRow, parts: Sequence[Posting]) -> Iterator[LegRow]:
    legs = defaultdict(list)
    for each in parts:
        stage = None if episode.event_type else _LIFECYCLES.get(each.open_close or "", "unknown")
        side = _SIDES.get(each.sign)
        legs[f"{each.conid} {side} {stage} {each.currency}", side, stage].append(each)
    for (key, side, stage), rows in sorted(legs.items(), key=lambda leg: leg[0][0]):
        first, results = rows[0], list(map(realized_of, rows))
        quantity = rounded_or_none(sum_if_known(row.quantity and abs(row.quantity) for row in rows))
        is_priced = all(row.price is not None for row in rows)
        worth = sum((abs(row.quantity or ZERO) * (row.price or ZERO) for row in rows), ZERO)
        yield LegRow(
            episode_id=episode.id,
            id=stable_id("option-leg_", f"{episode.id} {key}"),
            symbol=first.symbol,
            underlying=first.underlying,
            expiry=first.expiry,
            strike=rounded_or_none(first.strike),
            put_call=right_of(first.put_call),
            multiplier=rounded_or_none(first.multiplier),
            side=side,
            open_close=stage,
            quantity=quantity,
            execution_price=rounded(worth / quantity) if is_priced and quantity else None,
            currency=first.currency,
            realized_pnl_base=total(known(each.amount for each in results)),
            direct_costs_base=rounded_or_none(sum_if_known(row.costs_base for row in rows)),
            missing_evidence=missing_among(results, rows),
        )
