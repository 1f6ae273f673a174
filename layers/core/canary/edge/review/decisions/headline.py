"""The horizon, the headline and the findings: what passes the gates, or which gate it failed."""

import heapq
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from canary.common.figures import counted, money, share
from canary.edge.model.review import Finding, HorizonSelection, HorizonView
from canary.edge.model.rows import ChangeRow, ScoreRow
from canary.edge.model.summaries import OverlapByAction, OverlapHorizon, Pattern, PatternHorizon
from canary.edge.model.terms import HORIZONS, sessions_text
from canary.edge.review.arithmetic import ZERO, known, percentage
from canary.edge.review.decisions.groups import Group, size_coverage
from canary.edge.review.decisions.left_out import largest_unscored
from canary.edge.review.ledger.posting import moment_text
from canary.edge.review.method import MIN_COVERAGE_PCT, MIN_SAMPLE
from canary.edge.review.valuation.benchmarks import Market

MAX_FINDINGS = 3
THIN_PCT = 25
"""With less of the traded money scored, a headline says little about the account."""
MAX_CUT_OFF_PCT = 5
"""Of a group's decisions, those whose closes stopped when the stock was sold."""
# Shares of opening equity.
HEADLINE_TOTAL = Decimal("0.0010")
HEADLINE_MEDIAN = Decimal("0.0002")
FINDING_NOTIONAL = Decimal("0.0025")
FINDING_IMPACT = Decimal("0.0002")


@dataclass(frozen=True, kw_only=True)
class Decisions:
    """One window's decisions, and what they are measured against."""

    obstacle: str | None
    """Why no horizon can have a headline."""
    change_count: int
    groups: Sequence[Group]
    """Of the eligible decisions."""
    patterns: list[Pattern]
    overlaps: Sequence[OverlapByAction]
    equity: Decimal | None
    currency: str | None
    market: Market
    unclassified: int
    """Changes without an asset class."""
    priced_while_held: Collection[int]
    """The contracts that have the broker's daily closes, which stop at a sale."""


class _Claim(NamedTuple):
    """A group's figures over the decisions that were left alone, and over all of them."""

    pattern: Pattern
    alone: PatternHorizon
    in_all: OverlapHorizon
    largest: Decimal
    """Of all its impacts."""
    cut_off: int
    """How many of its decisions have no impact, since their closes stopped at a sale."""

    @property
    def is_selected(self) -> bool:
        """Whether the sales chose which decisions even the total over all of them has."""
        return 100 * self.cut_off > MAX_CUT_OFF_PCT * (self.in_all.sample_count + self.cut_off)


def is_thin(selection: HorizonSelection) -> bool:
    return bool(selection.eligible_changes) and (selection.notional_coverage_pct or 0) < THIN_PCT


def changes_sign(total: Decimal | None, other: Decimal | None) -> bool:
    return total is not None and other is not None and total * other <= 0


class AtHorizon:
    def __init__(self, decisions: Decisions, sessions: int) -> None:
        self._decisions = decisions
        self.sessions = sessions
        self._at = HORIZONS.index(sessions)
        self._samples = samples = [group.samples[sessions] for group in decisions.groups]
        self._eligible = sum(len(group.changes) for group in decisions.groups)
        self._scored = sum(len(sample.changes) for sample in samples)
        actions: Counter[str] = Counter()
        for pattern in decisions.patterns:
            actions[pattern.action] += pattern.horizons[self._at].sample_count
        self._largest_action = max(actions.values(), default=0)
        self._by_money = size_coverage([sample.size for sample in samples], decisions.groups)

    def strength(self) -> tuple[int, ...]:
        """The strongest horizon is the one shown when none is asked for."""
        if self._failed_gates:
            return 0, self._scored, self._largest_action, self.sessions
        return 1, self.sessions

    def view(self, *, is_automatic: bool) -> HorizonView:
        winner = max(filter(self._holds_for_all, self._material), key=_count, default=None)
        figures, total = (winner.alone, winner.in_all.total_base) if winner else (None, None)
        chosen = "best_available" if self._failed_gates else "longest_adequately_covered"
        selection = HorizonSelection(
            mode="automatic" if is_automatic else "explicit",
            reason=chosen if is_automatic else "explicit_override",
            eligible_changes=self._eligible,
            scored_changes=self._scored,
            coverage_pct=percentage(self._scored, self._eligible),
            notional_coverage_pct=self._by_money,
            largest_action_sample=self._largest_action,
            minimum_sample=MIN_SAMPLE,
            minimum_coverage_pct=MIN_COVERAGE_PCT,
            adequate=not self._failed_gates,
        )
        thin, rest = is_thin(selection), total - winner.largest if winner and total else None
        without_one = rest if changes_sign(total, rest) else None
        claim = self._claim(winner) if winner else f"No headline: {self._why_no_claim()}."
        # In one text, so that nobody can quote the claim without its coverage.
        headline = sentence = " ".join(
            filter(None, (claim, self._coverage(), self._unclassified()))
        )
        if winner and (caveats := self._caveats(thin, without_one)):
            more = (None if thin else self._coverage(), self._unclassified())
            sentence = " ".join(filter(None, (f"{claim[:-1]}, but {caveats}.", *more)))
        return HorizonView(
            horizon_sessions=self.sessions,
            horizon_selection=selection,
            headline=headline,
            headline_sentence=sentence,
            headline_is_weak=thin or without_one is not None,
            headline_total_base=total,
            review_action=winner.pattern.action if winner else None,
            review_direction=winner.pattern.direction if winner else None,
            review_note=figures and _note(figures),
            market_context=figures.market_context if figures else [],
            market_context_missing=figures.market_context_missing if figures else [],
            findings=self._findings,
            largest_unscored=largest_unscored(self._decisions.groups, self.sessions),
        )

    @cached_property
    def _failed_gates(self) -> list[str]:
        gates = {
            f"fewer than {MIN_SAMPLE} scored decisions": self._scored < MIN_SAMPLE,
            f"fewer than {MIN_SAMPLE} in one action": self._largest_action < MIN_SAMPLE,
            f"under {MIN_COVERAGE_PCT}% of decisions scored": (
                not self._eligible or 100 * self._scored < MIN_COVERAGE_PCT * self._eligible
            ),
        }
        return [gate for gate, failed in gates.items() if failed]

    @cached_property
    def _material(self) -> list[_Claim]:
        """The groups whose scored decisions pass every gate."""
        decisions, found = self._decisions, []
        views = zip(decisions.patterns, decisions.overlaps, decisions.groups, strict=True)
        for pattern, overlap, group in views if not self._failed_gates else ():
            alone = pattern.horizons[self._at]
            if alone.sample_count >= MIN_SAMPLE and self._clears_money_gates(alone):
                impacts = (each.overlapping_impact_base for each in group.scores[self.sessions])
                in_all, largest = overlap.horizons[self._at], max(known(impacts), key=abs)
                found.append(_Claim(pattern, alone, in_all, largest, self._cut_off(group)))
        return found

    def _cut_off(self, group: Group) -> int:
        contracts = self._decisions.priced_while_held
        return sum(
            change.contract in contracts
            and score.horizon_close is None
            and score.reason not in ("missing_horizon", "corporate_action")
            for change, score in zip(group.changes, group.scores[self.sessions], strict=True)
        )

    def _holds_for_all(self, claim: _Claim) -> bool:
        """Someone who sells winners early leaves only losers alone, in any market."""
        if claim.is_selected:
            return False
        alone, in_all = claim.alone, claim.in_all
        pairs = (alone.total_base, in_all.total_base), (alone.median_base, in_all.median_base)
        return self._clears_money_gates(in_all) and not any(changes_sign(*pair) for pair in pairs)

    def _clears_money_gates(self, figures: PatternHorizon | OverlapHorizon) -> bool:
        equity = self._decisions.equity
        return equity is not None and (
            abs(figures.total_base or ZERO) >= equity * HEADLINE_TOTAL
            and abs(figures.median_base or ZERO) >= equity * HEADLINE_MEDIAN
        )

    def _claim(self, claim: _Claim) -> str:
        (pattern, alone, in_all, *_), currency = claim, self._decisions.currency
        lead = (
            f"{pattern.direction.capitalize()} {pattern.action}s: "
            f"{money(in_all.total_base, currency)} after {sessions_text(self.sessions)}"
        )
        scored = (
            f"{alone.sample_count:,} of {pattern.eligible_changes:,} scored, "
            f"median {money(alone.median_base, currency)}"
        )
        if in_all.sample_count == alone.sample_count:
            return f"{lead}, against leaving the position as it was ({scored})."
        return (
            f"{lead} over {in_all.sample_count:,} decisions, against leaving the position as it "
            f"was; {money(alone.total_base, currency)} over those left alone since ({scored})."
        )

    def _why_no_claim(self) -> str:
        decisions, after = self._decisions, f"after {sessions_text(self.sessions)}"
        if decisions.obstacle:
            return decisions.obstacle
        if self._failed_gates:
            return f"coverage {after} is too thin ({'; '.join(self._failed_gates)})"
        if all(len(sample.changes) < MIN_SAMPLE for sample in self._samples):
            return f"no action and direction has {MIN_SAMPLE} scored decisions {after}"
        if not (stopped := max(self._material, key=_count, default=None)):
            return f"no group's impact {after} is large enough beside opening equity"
        (pattern, alone, in_all, _, cut_off), currency = stopped, decisions.currency
        if stopped.is_selected:
            return (
                f"{cut_off:,} of {pattern.eligible_changes:,} {pattern.direction} "
                f"{pattern.action}s have no close {after}, since the statements price a stock "
                "only while it is held. The rest are no fair sample: import daily closes"
            )
        return (
            f"{pattern.direction} {pattern.action}s show no common pattern {after}, with "
            f"{money(in_all.total_base, currency)} over {in_all.sample_count:,} decisions and "
            f"{money(alone.total_base, currency)} over the {alone.sample_count:,} left alone since"
        )

    def _caveats(self, thin: bool, without_one: Decimal | None) -> str:
        caveats = []
        if thin:
            part = "an unknown share" if self._by_money is None else f"only {share(self._by_money)}"
            caveats.append(f"{part} of the traded money is scored")
        if without_one is not None:
            figure = money(without_one, self._decisions.currency)
            caveats.append(f"one decision changes the sign: without it the total is {figure}")
        return ", and ".join(caveats)

    def _unclassified(self) -> str | None:
        count = self._decisions.unclassified
        return f"Not scored: {counted(count, 'trade')} of unknown asset class." if count else None

    def _coverage(self) -> str | None:
        if not self._eligible:
            traded = self._decisions.change_count and not self._decisions.unclassified
            return "No stock or ETF was traded, so no traded money is scored." if traded else None
        by_count = share(percentage(self._scored, self._eligible))
        by_money = "an unknown share" if self._by_money is None else share(self._by_money)
        return (
            f"Scored after {sessions_text(self.sessions)}: {self._scored:,} of "
            f"{counted(self._eligible, 'stock decision')} ({by_count}), "
            f"{by_money} of the traded money."
        )

    @cached_property
    def _findings(self) -> list[Finding]:
        equity = self._decisions.equity
        if not equity:
            return []
        least_notional, least_impact = equity * FINDING_NOTIONAL, equity * FINDING_IMPACT
        material = (
            (change, score)
            for sample in self._samples
            for change, score in zip(sample.changes, sample.scores, strict=True)
            if (score.decision_notional_base or ZERO) >= least_notional
            and abs(score.decision_impact_base or ZERO) >= least_impact
        )
        return [
            Finding(
                change_id=change.id,
                symbol=change.symbol,
                action=change.action,
                direction=change.direction,
                executed_at=moment_text(change.trading_day, change.time),
                horizon_sessions=self.sessions,
                decision_notional_base=score.decision_notional_base,
                decision_impact_base=score.decision_impact_base,
                decision_impact_pct=score.decision_impact_pct,
                remark=score.remark,
                **self._decisions.market.context((change.trading_day, score.horizon_day)),
            )
            for change, score in heapq.nsmallest(MAX_FINDINGS, material, key=_finding_rank)
        ]


def _count(claim: _Claim) -> int:
    return claim.alone.sample_count


def _finding_rank(pair: tuple[ChangeRow, ScoreRow]) -> tuple[Decimal, Decimal, str]:
    change, score = pair
    percent, impact = score.decision_impact_pct or ZERO, score.decision_impact_base or ZERO
    return -abs(percent), -abs(impact), change.id


def _note(figures: PatternHorizon) -> str:
    totals = [month.total_base for month in figures.months]
    return (
        f"From {counted(len(totals), 'month')} ({sum(t > 0 for t in totals)} positive, "
        f"{sum(t < 0 for t in totals)} negative) and {counted(figures.distinct_dates, 'date')}. "
        "This describes the past and is no evidence of skill."
    )
