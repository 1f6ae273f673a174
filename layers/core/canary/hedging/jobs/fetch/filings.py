"""The pool's 10-K and 10-Q filings, from EDGAR. A stored filing is never fetched or changed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import partial

from canary.common.calendars.nyse import DAY
from canary.common.files.text import decode
from canary.common.store.base import FORMAT, Store
from canary.hedging.data.filings.edgar import FORMS, MAX_DOCUMENT_BYTES, Edgar, Report
from canary.hedging.data.filings.sections import Missing, sections_of
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.model.market.records import Filing
from canary.hedging.store.market import fetch_log
from canary.hedging.store.market.coverage import FILINGS_GAP_DAYS
from canary.prices.vendors.requests import Unanswered
from canary.prices.vendors.web import ReplyTooLarge

_EDGAR = "EDGAR"


def fetch_filings(fetch: Fetch, edgar: Edgar) -> None:
    pool = fetch.view.pool
    companies = fetch.ask(_EDGAR, pool, partial(edgar.companies, pool))
    if isinstance(companies, Unanswered):
        return
    fetch.unavailable += [symbol for symbol in pool if symbol not in companies]
    classes: dict[int, list[str]] = defaultdict(list)
    for symbol, cik in companies.items():
        classes[cik].append(symbol)

    def update(cik: int) -> None:
        _Company(fetch, edgar, classes[cik]).update(cik)

    for cik, symbols in classes.items():
        fetch.ask(_EDGAR, symbols, partial(update, cik))


def add_earlier_cik(store: Store, symbol: str, cik: int) -> None:
    """A company that reincorporates gets a new number from the SEC, and its filings the old."""
    log = fetch_log.read_progress(store, "filings", symbol)
    added = {"earlier": sorted({*log.get("earlier", ()), cik}), "complete": None}
    fetch_log.write_progress(store, "filings", symbol, log | added)


class _Company:
    """Its share classes have the same filings, so one download serves them all."""

    def __init__(self, fetch: Fetch, edgar: Edgar, symbols: Sequence[str]) -> None:
        self._fetch = fetch
        self._edgar = edgar
        self._symbols = symbols
        self._name = ", ".join(symbols)
        self._held = {s: {each[:2] for each in fetch.view.filings(s)} for s in symbols}
        self._logs = [fetch.log_of(each) for each in symbols]
        self._passed_over = {each for log in self._logs for each in log.get("passed_over", ())}

    def update(self, cik: int) -> None:
        fetch, complete = self._fetch, False
        ciks = sorted({cik, *(each for log in self._logs for each in log.get("earlier", ()))})
        reports = sorted(r for each in ciks for r in self._edgar.reports(each, self._since()))
        days = [report.day for report in reports if report.form in FORMS]
        stored = [day for held in self._held.values() for day, _ in held]
        first = min(days + stored, default=None)
        if reports and not days:
            fetch.warnings.append(
                f"{self._name} files {reports[-1].form} as a foreign issuer, and no 10-K or 10-Q."
            )
        elif (first or fetch.today) > fetch.first_day + FILINGS_GAP_DAYS * DAY:
            fetch.warnings.append(
                f"{self._name} filed no 10-K or 10-Q from {fetch.first_day} to {first or 'today'} "
                f"under the SEC's number {cik}. If it had another then, give `canary hedging fetch "
                f"filings --cik {self._symbols[0]}=NUMBER`."
            )
        try:
            complete = self._download([report for report in reports if self._is_wanted(report)])
        finally:
            self._keep(complete)

    def _since(self) -> date:
        """After a complete run, the older pages of the index have nothing more."""
        start = self._fetch.first_day
        spans = [log.get("complete") for log in self._logs]
        ends = [date.fromisoformat(s[1]) if s and s[0] <= str(start) else start for s in spans]
        return max(start, min(ends) - 30 * DAY)

    def _is_wanted(self, report: Report) -> bool:
        lacking = any((report.day, report.form) not in held for held in self._held.values())
        return lacking and report.form in FORMS and report.accession not in self._passed_over

    def _download(self, reports: Sequence[Report]) -> bool:
        """Newest first. Tells whether nothing is left."""
        answers = []
        for at, report in enumerate(sorted(reports, key=lambda r: r.day, reverse=True), 1):
            # As a source of its own, so that one company's broken documents stop no other's.
            take = partial(self._take, report, f"{at} of {len(reports)}")
            answers.append(
                self._fetch.ask(self._name, self._symbols, take, f"{self._name} {report}")
            )
        return not any(isinstance(answer, Unanswered) for answer in answers)

    def _take(self, report: Report, place: str) -> None:
        if not self._is_wanted(report):
            return self._pass_over(report, "an earlier one has the same type and date")
        if not report.document:
            return self._pass_over(report, "EDGAR names no document for it")
        self._fetch.progress(f"{self._name}: {report.form} of {report.day} ({place})")
        try:
            html = decode("The reply", self._edgar.document(report))
        except ReplyTooLarge:
            limit = MAX_DOCUMENT_BYTES // 2**20
            return self._pass_over(report, f"it is over the limit of {limit} MiB for a document")
        sections = sections_of(html, report.form)
        mda, risk = (None if isinstance(text, Missing) else text for text in sections)
        if report.form.endswith("/A") and not (mda or risk):
            return self._pass_over(report, "it amends neither section")
        self._fetch.warnings += [
            f"{self._name} {report}: `{name}` is null, because {found}."
            for name, found in sections._asdict().items()
            if isinstance(found, Missing)
        ]
        filing = Filing(report.day, report.form, mda, risk)
        for symbol, held in self._held.items():
            if filing[:2] not in held:
                held.add(filing[:2])
                self._fetch.batch.filings[symbol][filing[:2]] = filing
                self._fetch.added[symbol] += 1
        return None

    def _pass_over(self, report: Report, reason: str) -> None:
        self._passed_over.add(report.accession)
        self._fetch.warnings.append(f"{self._name} {report} is left out, because {reason}.")

    def _keep(self, complete: bool) -> None:
        fetch = self._fetch
        for symbol, log in zip(self._symbols, self._logs, strict=True):
            since = {} if "passed_over" in log else {"since_format": FORMAT}
            progress = log | since | {"passed_over": sorted(self._passed_over)}
            if complete and self._held[symbol]:
                progress["complete"] = [str(fetch.first_day), str(fetch.today)]
            fetch.log(symbol, progress)
