"""The account's days, its result and returns, and where the result came from."""

from collections.abc import Iterable, Sequence
from datetime import date

from canary.common.calendars.nyse import DAY
from canary.common.figures import counted, money, percent, some_of
from canary.edge.model.account import Attribution, Returns
from canary.edge.model.labels import BASES, LACKS, LINES
from canary.edge.model.review import AccountResult, Figures, Source
from canary.edge.review.method import covered_text
from canary.edge.review.period import Period, close_before, last_weekday

_NAMED = 2


def result_days(figures: Figures) -> Period:
    """The result runs between two closes. A weekend at either end is named as it was asked for."""
    first, last = figures.attribution.period_from + DAY, figures.attribution.period_to
    asked = figures.covered_from or figures.requested_from
    if close_before(first) == close_before(asked) or first > last:
        first = asked
    return Period(first, figures.as_of if last_weekday(figures.as_of) == last else last)


def period_text(figures: Figures) -> str:
    whose = f"{counted(len(figures.by_account), 'account')}, " * (len(figures.by_account) > 1)
    first, last = result_days(figures)
    return f"{whose}{first} to {last}, in {figures.base_currency or 'an unknown currency'}."


def covered_days_text(figures: Figures) -> str | None:
    days, covered = Period(figures.requested_from, figures.as_of), figures.covered_days
    part = None if covered is None else covered_text(figures.window, days, covered)
    return part and f"The statements cover {part}, beginning on {figures.covered_from}."


def coverage_text(figures: Figures) -> str | None:
    """Without daily equity, the result is of whole statements, and may be of other days."""
    listed = Period(figures.covered_from or result_days(figures).first, figures.as_of)
    is_alike = all(map(_are_neighbours, listed, result_days(figures)))
    other_days = f"Decisions and realized P/L are of {listed.first} to {listed.last}."
    return " ".join(filter(None, (covered_days_text(figures), other_days * (not is_alike)))) or None


def _are_neighbours(one: date, other: date) -> bool:
    return close_before(max(one, other)) <= min(one, other)


def result_text(figures: Figures) -> str:
    result = figures.attribution
    if result.profit_loss_base is not None:
        rebuilt = " (rebuilt)" * result.rebuilt
        return f"P/L {money(result.profit_loss_base, figures.base_currency)} after flows{rebuilt}."
    names = [] if figures.account else waiting_on_closes(result)
    remedy = f" Rebuilding it takes closes for {some_of(names, _NAMED)}." * bool(names)
    return f"P/L unknown: {_why_no_result(figures)}.{remedy}"


def waiting_on_closes(attribution: Attribution) -> list[str]:
    """The contracts whose closes are all that a rebuilt result still lacks."""
    lacking = [e for e in attribution.unvalued if e.line != "equity"]
    if all(each.reason == "market_data_unavailable" for each in lacking):
        return [each.contract or "?" for each in lacking]
    return []


def _why_no_result(figures: Figures) -> str:
    if lacking := [each.label for each in figures.by_account if each.reason]:
        return f"there is no figure for {some_of(lacking, _NAMED)}"
    if figures.account is None and figures.account_reason == "query_field_missing":
        return "the statements have no daily equity"
    if figures.account is None:
        return "the statements give no equity for both ends of this period"
    if figures.account.reason == "missing_fx":
        return "a flow has no exchange rate"
    if figures.account.reason in ("query_field_missing", None):
        return "the statements lack a section or a field"
    return LACKS[figures.account.reason or ""]


def equity_text(figures: Figures) -> str | None:
    result, account = figures.attribution, figures.account
    ends = [result.starting_equity_base, result.ending_equity_base]
    if ends == [None, None]:
        return None
    opening, closing = (money(each, signed=False) for each in ends)
    agrees = account and account.broker_check and account.broker_check.agrees
    agreement = " The broker agrees." * bool(agrees and account and not account.flows_note)
    return f"Equity {opening} to {closing}; flows {money(result.external_flows_base)}.{agreement}"


def cautions(figures: Figures) -> list[str]:
    """A difference from the broker comes first, since it says most about the result."""
    account, found = figures.account, list[str | None]()
    if account and (check := account.broker_check) and account.flows_check != "corrected":
        differs = f"The broker's own P/L differs by {money(-check.difference_base)}."
        found.append(None if check.agrees else differs)
    found += [*figures.attribution.notes, account.flows_note if account else None]
    return list(dict.fromkeys(filter(None, found)))


def member_text(account: AccountResult) -> str:
    if account.profit_loss_base is None:
        return f"P/L unknown: {LACKS[account.reason or 'result_unknown']}."
    rates = {"time": account.time_weighted_pct, "money": account.money_weighted_pct}
    known = [f"{percent(rate)} {name}-weighted" for name, rate in rates.items() if rate is not None]
    facts = [money(account.profit_loss_base, account.base_currency), *known[:1]]
    if account.reason == "statement_gap":
        facts.append(f"only for {account.period_from + DAY} to {account.period_to}")
    return f"P/L {', '.join(facts)}."


def translation_text(figures: Figures) -> str | None:
    if not (amount := figures.attribution.translation_base):
        return None
    return f"Exchange rates added {money(amount, figures.base_currency)} to these results."


def return_text(returns: Returns) -> str | None:
    rates = {
        "time": (returns.time_weighted_pct, returns.time_weighted_annual_pct),
        "money": (returns.money_weighted_pct, returns.money_weighted_annual_pct),
    }
    known = [
        f"{percent(rate)} {name}-weighted" + f" ({percent(yearly)} a year)" * (yearly is not None)
        for name, (rate, yearly) in rates.items()
        if rate is not None
    ]
    if not known:
        why = returns.money_weighted_reason or returns.time_weighted_reason
        return f"Unknown: {LACKS[why]}." if why and why != "result_unknown" else None
    flat = f" Counted as flat: {counted(returns.flat_days, 'day')} begun nearly empty or in debit."
    return f"{', '.join(known)}.{flat * bool(returns.flat_days)}"


def index_fund_text(returns: Returns) -> str | None:
    fund = next((each for each in returns.benchmarks if each.profit_loss_base is not None), None)
    if fund is None or fund.basis is None:
        return None
    made = money(fund.profit_loss_base)
    return f"The same flows in {fund.key.upper()}: {made}, {BASES[fund.basis]}."


def year_to_date_text(figures: Figures) -> str | None:
    """A period that was asked for goes without it, where it would only repeat the result."""
    row, is_period = figures.calendar.year_to_date, figures.window == "period"
    if row is None or (is_period and _are_neighbours(row.from_, result_days(figures).first)):
        return None
    name = f"The year to {row.to}" if is_period else "Year to date"
    first = max(row.from_, figures.covered_from or row.from_) if not is_period else row.from_
    late = f", from {first}" * ((row.from_.month, row.from_.day) != (1, 1))
    rate = f" ({percent(row.time_weighted_pct)})" * (row.time_weighted_pct is not None)
    return f"{name}{late}: {money(row.profit_loss_base)}{rate}."


def drawdown_text(returns: Returns) -> str | None:
    if (fall := returns.drawdown) is None:
        return None
    if not fall.max_pct:
        return "It never fell from a peak."
    recovery = f"regained {fall.recovered_on}" if fall.recovered_on else "not regained"
    now = f"; now {percent(fall.current_pct)}" * bool(fall.current_pct)
    return f"{percent(fall.max_pct)} ({fall.peak_on} to {fall.trough_on}, {recovery}){now}."


def sources_text(sources: Sequence[Source]) -> str | None:
    named = ", ".join(f"{each.label} {money(each.amount_base)}" for each in sources)
    return f"{named}." if sources else None


def other_sources_text(result: Attribution, sources: Sequence[Source]) -> str | None:
    total, unexplained = result.profit_loss_base, result.unexplained_base
    if total is None or unexplained is None or not (sources or unexplained):
        return None
    rest = total - sum(each.amount_base for each in sources)
    if any(each.label == LINES["unexplained"] for each in sources):
        return f"All others {money(rest)}." if rest else None
    return f"All others {money(rest - unexplained)}; not explained {money(unexplained)}."


def unvalued_text(result: Attribution) -> str | None:
    """What the sources leave out, and so could be larger than any of them."""
    lacking = [each for each in result.unvalued if each.line not in ("equity", "flows")]
    lacking.sort(key=lambda each: each.line != "positions")
    named = dict.fromkeys((e.contract or LINES[e.line].lower(), e.reason) for e in lacking)
    unlisted = result.unvalued_count - len(result.unvalued)
    return f"Not valued: {with_reasons(named, unlisted)}." if lacking else None


def with_reasons(named: Iterable[tuple[str, str]], unlisted: int) -> str:
    return some_of([f"{name} ({LACKS[reason]})" for name, reason in named], _NAMED, unlisted)
