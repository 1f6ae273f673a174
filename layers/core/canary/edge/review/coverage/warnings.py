"""What a reader must know about the statements of a period."""

from datetime import date

from canary.common.calendars.nyse import DAY
from canary.common.figures import counted
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import CoveredDays, Period, proving


def contradictions(ledger: Ledger, period: Period) -> list[str]:
    found, unlisted = [], ledger.anchors.unlisted
    if day := max(filter(period.holds, unlisted), default=None):
        found.append(
            f"Equity shows {' and '.join(sorted(unlisted[day], reverse=True))} on {day}, but Open "
            "Positions lists none, so that day's positions are unknown."
        )
    noticed = {each.kind for each in ledger.notices if period.holds(each.day)}
    if noticed & {"false_zero", "false_zero_of_model"}:
        cause = ", as in statements of a model portfolio" * ("false_zero_of_model" in noticed)
        found.append(
            f"Realized P/L is exactly zero on every trade{cause}, so it is taken as unknown."
        )
    reaching = (
        s for s in ledger.reports.statements if s.last >= period.first and s.first <= period.last
    )
    return found + list(dict.fromkeys(text for each in reaching for text in each.discrepancies))


def warnings_about(ledger: Ledger, period: Period) -> list[str]:
    statements, found = ledger.reports.statements, contradictions(ledger, period)
    noticed = [each for each in ledger.notices if period.holds(each.day)]
    found += [
        f"The spin-off of {day} does not name its parent, so it cuts short the scores of "
        "every stock then held. Add Description to Corporate Actions."
        for kind, day in noticed
        if kind == "parentless_spin_off"
    ]
    if unknown := sum(each.kind == "unknown_cash" for each in noticed):
        found.append(
            f"{counted(unknown, 'cash row')} of an unknown type stayed inside account P/L."
        )
    if untied := sum(each.kind == "trade_without_conid" for each in noticed):
        found.append(f"Left out, for want of a Conid: {counted(untied, 'trade')}.")
    if late := sum(each.kind == "late_row" for each in ledger.notices):
        rows = counted(late, "row")
        found.append(f"Kept, but outside the window: {rows} dated after {ledger.held.last}.")
    in_base = CoveredDays(each for each in statements if each.currency in (None, ledger.base))
    if not all(map(in_base.covers, ledger.covered.within(period))):
        found.append(
            f"Some days are held only in a base currency other than {ledger.base}, so the "
            "account's result leaves them out. Download the whole period again."
        )
    traded = proving(statements, "trades")
    first = max(period.first, min((each.first for each in traded), default=date.max))
    if gap := (listed := CoveredDays(traded)).last_gap(Period(first, period.last)):
        since = max([first, *(run.last + DAY for run in listed.within(Period(first, gap)))])
        days = f"{since} to {gap}" if since < gap else gap
        found.append(f"No statement lists the trades of {days}, so some may be missing.")
    return found
