"""The pool's 10-K and 10-Q filings, from EDGAR. A stored filing is never fetched or changed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from canary.common.calendars.nyse import DAY
from canary.common.errors import BadInput
from canary.common.files.text import decode
from canary.hedging.data.filings.edgar import FORMS, MAX_DOCUMENT_BYTES, Edgar, Report
from canary.hedging.data.filings.sections import Missing, sections_of
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.jobs.market import keep_market
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.records import Filing
from canary.hedging.store.market import fetch_log
from canary.hedging.store.market.views import market_contents, open_market
from canary.prices.vendors.source import SourceError
from canary.prices.vendors.web import ReplyTooLarge

_FAILURES_IN_A_ROW = 5
"""Then the company's other documents wait for the next run."""


def fetch_filings(fetch: Fetch, edgar: Edgar) -> None:
    pool = market_contents(fetch.store).pool
    classes: dict[int, list[str]] = defaultdict(list)
    with fetch.trying(*pool):
        companies = edgar.companies(pool)
        fetch.unavailable += [symbol for symbol in pool if symbol not in companies]
        for symbol, cik in companies.items():
            classes[cik].append(symbol)
    for cik, symbols in classes.items():
        if fetch.may_go_on(*symbols):
            with fetch.trying(*symbols):
                _Company(fetch, edgar, symbols).update(cik)


class _Company:
    """Its share classes have the same filings, so one download serves them all."""

    def __init__(self, fetch: Fetch, edgar: Edgar, symbols: Sequence[str]) -> None:
        self._fetch = fetch
        self._edgar = edgar
        self._symbols = symbols
        self._name = ", ".join(symbols)
        view = open_market(fetch.store)
        self._held = {symbol: {each[:2] for each in view.filings(symbol)} for symbol in symbols}
        self._logs = [fetch_log.read_progress(fetch.store, "filings", each) for each in symbols]
        self._passed_over = {each for log in self._logs for each in log.get("passed_over", ())}
        self._batch = MarketBatch()

    def update(self, cik: int) -> None:
        fetch, complete = self._fetch, False
        reports = self._edgar.reports(cik, self._since())
        if reports and not any(report.form in FORMS for report in reports):
            fetch.warnings.append(
                f"{self._name} files {reports[-1].form} as a foreign issuer, and no 10-K or 10-Q."
            )
        elif not (reports or any(self._held.values())):
            fetch.warnings.append(
                f"{self._name} has filed no 10-K or 10-Q since {fetch.first_day}."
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
        fetch, failures, complete = self._fetch, 0, True
        for at, report in enumerate(sorted(reports, key=lambda r: r.day, reverse=True), 1):
            if failures >= _FAILURES_IN_A_ROW or not fetch.may_go_on():
                fetch.left += self._symbols
                return False
            fetch.progress(f"{self._name}: {report.form} of {report.day} ({at} of {len(reports)})")
            try:
                self._take(report)
                failures = 0
            except (SourceError, BadInput) as error:
                if isinstance(error, SourceError) and error.ends_the_run:
                    raise
                failures, complete = failures + 1, False
                fetch.left += self._symbols
                fetch.failed(SourceError(error.message), f"{self._name} {report}")
        return complete

    def _take(self, report: Report) -> None:
        if not self._is_wanted(report):
            return self._pass_over(report, "an earlier one has the same type and date")
        if not report.document:
            return self._pass_over(report, "EDGAR names no document for it")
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
                self._batch.filings.setdefault(symbol, {})[filing[:2]] = filing
        return None

    def _pass_over(self, report: Report, reason: str) -> None:
        self._passed_over.add(report.accession)
        self._fetch.warnings.append(f"{self._name} {report} is left out, because {reason}.")

    def _keep(self, complete: bool) -> None:
        fetch = self._fetch
        if self._batch.filings:
            keep_market(fetch.store, self._batch)
        for symbol, filings in self._batch.filings.items():
            fetch.count(symbol, len(filings))
        for symbol, log in zip(self._symbols, self._logs, strict=True):
            progress = log | {"passed_over": sorted(self._passed_over)}
            if complete and self._held[symbol]:
                progress["complete"] = [str(fetch.first_day), str(fetch.today)]
            fetch_log.write_progress(fetch.store, "filings", symbol, progress)
