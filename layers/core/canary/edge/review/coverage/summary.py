"""How much of a period the evidence proves, and what would prove the rest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from canary.edge.model.habits import Written
from canary.edge.model.reporting import DEPOSITS, RATES, EvidenceSummary
from canary.edge.model.review import Coverage, HorizonView
from canary.edge.model.rows import Scored
from canary.edge.model.terms import HORIZONS
from canary.edge.review.account.view import AccountView
from canary.edge.review.coverage.closes import missing_closes, stock_listings, stock_money
from canary.edge.review.coverage.requirements import missing_requirements, query_gaps
from canary.edge.review.coverage.warnings import contradictions
from canary.edge.review.ledger.executions import STRAY_CANCEL
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import CoveredDays, Period
from canary.edge.review.valuation.holdings import Holdings

MAX_LISTED = 50


def coverage_of(
    ledger: Ledger, period: Period, changes: Sequence[Scored], views: Mapping[int, HorizonView]
) -> Coverage:
    combinations = Counter([(a.reason, b.reason, c.reason) for _, (a, b, c) in changes])
    reasons: Counter[str] = Counter()
    for combination, count in combinations.items():
        reasons.update(dict.fromkeys(filter(None, combination), count))
    histories = ledger.histories.values()
    flaws = {
        at: each.replay.imbalance for at, each in enumerate(histories) if each.replay.imbalance
    }
    changed = {row.change.contract for row in changes} if flaws else ()
    unbalanced = [imbalance for at, imbalance in flaws.items() if at in changed]
    selections = {str(sessions): view.horizon_selection for sessions, view in views.items()}
    gaps = query_gaps(ledger.reports.statements, period)
    absent = [gap.partition(".")[0] for gap in gaps if "." not in gap or "levelOfDetail" in gap]
    booked = [p for each in histories for p in each.postings if p.kind == "booked"]
    return Coverage(
        trade_changes=len(changes),
        eligible_changes=views[HORIZONS[0]].horizon_selection.eligible_changes or 0,
        booked_movements=sum(
            period.holds(p.statement_day) and p.cause != STRAY_CANCEL for p in booked
        ),
        scored_by_horizon={key: each.scored_changes or 0 for key, each in selections.items()},
        notional_coverage_pct_by_horizon={
            key: each.notional_coverage_pct for key, each in selections.items()
        },
        reason_counts=dict(sorted(reasons.items())),
        present_sections=[each for each in _present(ledger) if each not in absent],
        missing_sections=list(dict.fromkeys(absent)),
        unbalanced=unbalanced[:MAX_LISTED],
        unbalanced_count=len(unbalanced),
    )


def evidence_summary(
    holdings: Holdings,
    period: Period,
    changes: Sequence[Scored],
    account: AccountView,
    written: Iterable[Written],
) -> EvidenceSummary:
    ledger, statements = holdings.ledger, holdings.ledger.reports.statements
    gaps = missing_requirements(ledger, period)
    gaps += [DEPOSITS] * (account.lacks_deposits and DEPOSITS not in gaps)
    no_rate = {s.horizon_day for row in changes for s in row.scores if s.reason == "missing_fx"}
    gaps += [RATES] * any(day is None or day in ledger.covered for day in no_rate)
    wheels = {row.symbol for row in written if row.reason == "market_data_unavailable"}
    more = {e.conid: [*holdings.period] for e in stock_listings(ledger) if e.symbol in wheels}
    lacking = missing_closes(holdings, period, changes, account.closes_lacking | more)
    observed = {section for each in statements for section in each.observed}
    flex = [each for each in statements if each.source == "flex"]
    csv_only = map(CoveredDays(flex).last_gap, ledger.covered.within(period))
    return EvidenceSummary(
        statement_count=len(statements),
        first=ledger.held.first,
        last=max(each.last for each in statements),
        present_sections=_present(ledger),
        unproved_sections=[each for each in _present(ledger) if flex and each not in observed],
        trades_present=ledger.has_trades,
        lists_trades=ledger.lists_trades(period),
        changes_in_year=len(changes),
        missing_requirements=gaps,
        traded_base=stock_money(changes),
        query_unlocks_base=_money_waiting_on(gaps, changes),
        missing_closes=lacking[:MAX_LISTED],
        missing_closes_count=len(lacking),
        has_flex=bool(flex),
        csv_through=max(filter(None, csv_only), default=None),
        is_contradictory=bool(contradictions(ledger, period)),
        lacks_closes=any(
            each.reason == "market_data_unavailable" and each.changes and not each.marked_no_source
            for each in lacking
        ),
    )


def _money_waiting_on(requirements: Sequence[str], changes: Sequence[Scored]) -> Decimal | None:
    """`None` when the whole account waits on what the query lacks. Where the result can be rebuilt
    without equity, that only sizes the decisions that are scored."""
    if not requirements or not {RATES, "equity"}.issuperset(requirements):
        return None
    waiting = {"missing_fx", None} if "equity" in requirements else {"missing_fx"}
    return stock_money(row for row in changes if any(s.reason in waiting for s in row.scores))


def _present(ledger: Ledger) -> list[str]:
    return sorted({section for each in ledger.reports.statements for section in each.present})
