"""The next step for every state, and for whatever else the evidence lacks."""

from decimal import Decimal

from canary.common.figures import share
from canary.common.health import RefreshHealth
from canary.edge.model.account import Attribution
from canary.edge.model.reporting import RATES, EvidenceSummary, MissingCloses, Setup
from canary.edge.queries.sentences.account import waiting_on_closes
from canary.edge.review.arithmetic import ZERO, percentage
from canary.edge.statements.activity.guide import ACTIVITY_CSV, FLEX_ADDS, WHOLE
from canary.edge.statements.flex import guide
from canary.edge.statements.flex.manifest import VERSION

_NAMED = 4
_EVERYTHING = Decimal("Infinity")
_EXECUTIONS = ("trades", f"trades.{guide.LEVEL}")
_REST_OF_THE_YEAR = (
    "Only part of the first year has arrived. The next refresh asks again, and "
    "`canary refresh --year` does now."
)
_STEPS = {
    "flex_configuration_required": f"Download a statement ({ACTIVITY_CSV}) and run "
    "`canary import FILE`, or connect the nightly download with `canary setup`.",
    "statement_backfill_pending": "The first year has not arrived yet. `canary refresh` asks "
    "for it now.",
    "market_data_backfill_pending": "Closes are still being fetched. `canary refresh` goes on "
    "with them now.",
    "evidence_changed": "This is the last good review, and newer evidence has arrived. If no job "
    "is running, run `canary rebuild`.",
    "evidence_contradictory": "The statements contradict themselves, and the warnings say where. "
    "Download the period again for the whole account, with no model chosen, and import it as it "
    "is.",
    "snapshot_pending": "Statements are held, but no review is built yet. If no job is running, "
    "run `canary rebuild`.",
    "account_required": "Several accounts are held. Choose one by its last digits, alias or key, "
    "or `all` for their total (`--account all`).",
    "account_unknown": "No such account is held. Give its last digits, alias or key, or `all`.",
    "account_archived": "The account is archived. `canary accounts` lists its key, and "
    "`canary accounts restore KEY` brings it back.",
    "snapshot_unreadable": "The stored review is damaged or missing. Run `canary rebuild`.",
}


def evidence_of(evidence: EvidenceSummary, result: Attribution) -> EvidenceSummary:
    """What the decisions lack, with what the views of the whole account lack in this period."""
    keys = evidence.missing_requirements
    lacks_rates = any(each.reason == "missing_fx" for each in result.unvalued)
    has_result = result.profit_loss_base is not None or waiting_on_closes(result)
    if has_result and not lacks_rates:
        return evidence
    rates = [RATES] * bool(lacks_rates and RATES not in keys)
    return evidence.model_copy(
        update={"missing_requirements": keys + rates, "query_unlocks_base": None}
    )


def steps_by_cause(
    reason: str | None, health: RefreshHealth, evidence: EvidenceSummary | None
) -> dict[str, str]:
    """What stops the download or the build comes first. The rest follow by their money."""
    found: dict[str, str] = {}
    for problem in filter(
        None, (health.permanent_failure, health.partial_failure, *health.overdue)
    ):
        found.setdefault(problem.code, f"{problem.message} {problem.next_step}")
    if reason == "statement_backfill_pending" and health.downloaded_at:
        found[reason] = _REST_OF_THE_YEAR  # a plain refresh would skip a second download today
    if reason in _STEPS:
        found.setdefault(reason, _STEPS[reason])
    found = {code: found[code] for code in sorted(found, key=lambda code: code != reason)}
    if evidence:
        found |= _by_money(evidence, health)
    if evidence and evidence.csv_through:
        found["activity_csv"] = _about_flex(evidence, health)
    return found


def _by_money(evidence: EvidenceSummary, health: RefreshHealth) -> dict[str, str]:
    found = _about_the_statements(evidence, health)
    waiting = evidence.query_unlocks_base
    money = dict.fromkeys(found, _EVERYTHING if waiting is None else waiting)
    lacking = [each for each in evidence.missing_closes if not each.marked_no_source]
    if absent := [each for each in lacking if each.reason == "market_data_unavailable"]:
        money["market_data_unavailable"] = _money(absent)
        found["market_data_unavailable"] = (
            f"Add daily closes for {_symbols(absent, evidence)}: `canary prices import FILE` or "
            "`canary prices fetch`."
        )
    if flawed := [each for each in lacking if each.reason != "market_data_unavailable"]:
        money["flawed_closes"] = _money(flawed)
        found["flawed_closes"] = (
            f"The closes of {_symbols(flawed, evidence)} have a gap, look like a split, or "
            "disagree with the broker's or each other. Import complete, split-adjusted ones: "
            "`canary prices import --adjusted --replace FILE`."
        )
    return {code: found[code] for code in sorted(found, key=lambda code: -money[code])}


def to_tick(evidence: EvidenceSummary) -> list[str]:
    """Nothing for one who has no query. No field gives a rate to the days of an Activity CSV."""
    keys = evidence.missing_requirements if evidence.has_flex else []
    return [key for key in keys if key != RATES or not evidence.csv_through]


def _about_the_statements(evidence: EvidenceSummary, health: RefreshHealth) -> dict[str, str]:
    cause = "flex_query_incomplete" if evidence.trades_present else "trade_history_unproved"
    if keys := to_tick(evidence):
        # Without executions nothing else matters, so they are named first.
        keys.sort(key=lambda key: not evidence.trades_present and key not in _EXECUTIONS)
        return {cause: f"{guide.what_to_tick(keys)} {after_ticking(health)}"}
    if absent := [key for key in evidence.missing_requirements if key != RATES]:
        names = dict.fromkeys(guide.requirement(key).section for key in absent)
        return {cause: f"The Activity CSV lacks {', '.join(names)}. {WHOLE}"}
    return {}


def _about_flex(evidence: EvidenceSummary, health: RefreshHealth) -> str:
    if not evidence.has_flex:
        return FLEX_ADDS
    how = "`canary refresh --year`" if health.covers_account else "a Flex statement"
    return (
        f"Days up to {evidence.csv_through} are held only as an Activity CSV. For their daily "
        f"equity and exchange rates, use {how}."
    )


def after_ticking(health: RefreshHealth) -> str:
    if not health.configured:
        return "Then import the period again."
    if health.covers_account:
        return "Then run `canary refresh --year`."
    return (
        "Then import the period again, as the nightly download does not cover this account. If "
        "it was imported by mistake, `canary accounts archive KEY` puts it away."
    )


def setup_of(
    to_do: list[str], reason: str | None, evidence: EvidenceSummary | None
) -> Setup | None:
    keys = to_tick(evidence) if evidence else []
    if not to_do:
        return None
    needs_query = bool(keys) or reason == "flex_configuration_required"
    return Setup(
        manifest_version=VERSION,
        steps=to_do,
        sections=guide.section_guides() if needs_query else [],
        missing_requirements=keys,
        missing=list(map(guide.requirement, keys)),
        missing_closes=evidence.missing_closes if evidence else [],
        missing_closes_count=evidence.missing_closes_count if evidence else 0,
    )


def _money(lacking: list[MissingCloses]) -> Decimal:
    """A listing with two flaws has two rows about the same changes, so only its larger counts."""
    rows = sorted(lacking, key=lambda each: each.traded_base or ZERO)
    return sum({(e.symbol, e.exchange): e.traded_base or ZERO for e in rows}.values(), ZERO)


def _symbols(lacking: list[MissingCloses], evidence: EvidenceSummary) -> str:
    names = list(dict.fromkeys(each.symbol or "a contract without a symbol" for each in lacking))
    listed = ", ".join(names[:_NAMED]) + (" and others" if len(names) > _NAMED else "")
    about = f"{min(e.first for e in lacking)} to {max(e.last for e in lacking)}"
    if part := percentage(_money(lacking), evidence.traded_base or ZERO):
        at_least = "at least " * (evidence.missing_closes_count > len(evidence.missing_closes))
        about += f"; {at_least}{share(part)} of the traded money"
    return f"{listed} ({about})"
