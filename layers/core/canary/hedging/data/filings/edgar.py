"""The SEC's EDGAR: which reports a company has filed, and their documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime
from typing import Any, NamedTuple
from urllib.parse import quote

from canary.common.calendars.nyse import DAY
from canary.common.errors import BadInput
from canary.common.net.http import Http, Reply
from canary.hedging.data.stamps import visible_from
from canary.prices.model.tickers import parse_ticker
from canary.prices.model.venues import US
from canary.prices.vendors.source import SourceError
from canary.prices.vendors.web import Connection, WebVendor

MAX_DOCUMENT_BYTES = 64 * 2**20
FORMS = ("10-K", "10-Q", "10-K/A", "10-Q/A")
FOREIGN_FORMS = ("20-F", "40-F")
WEBSITE = "https://www.sec.gov"

_DATA = "https://data.sec.gov"
_PER_SECOND = 8  # Ten are allowed, and more can block an address for ten minutes.
_WAIT = "Wait ten minutes before you try again."
_COLUMNS = ("form", "accessionNumber", "filingDate", "acceptanceDateTime", "primaryDocument")


class Report(NamedTuple):
    day: date
    """The first decision date that may see it."""
    accepted: str
    form: str
    cik: int
    accession: str
    document: str

    def __str__(self) -> str:
        return f"{self.form} of {self.day} ({self.accession})"


def checked_contact(text: str) -> str:
    """It goes into a header, which takes only plain ASCII."""
    contact = " ".join(text.split())
    if not (re.fullmatch(r"[ -~]{1,200}", contact) and re.search(r"\S@[\w-]+\.\w", contact)):
        raise BadInput(
            "The contact for the SEC (CANARY_EDGAR_CONTACT) must hold an email address, in plain "
            "ASCII, such as 'Your Name you@example.com'.",
            code="edgar_contact_invalid",
        )
    return contact


class Edgar:
    """Requests raise `SourceError`. Any `base_url` but the SEC's replaces both of its hosts."""

    def __init__(self, contact: str, base_url: str, connection: Connection) -> None:
        http = Http(timeout=30, deadline=90, max_bytes=MAX_DOCUMENT_BYTES)
        connection = replace(connection, http=http)
        # The limit spans both hosts, so one pace serves whole addresses.
        self._web = WebVendor(
            "EDGAR", "", _PER_SECOND, connection, window=1, waits_out_limits=False
        )
        self._block: SourceError | None = None
        self._website = base_url.rstrip("/")
        self._data = _DATA if self._website == WEBSITE else self._website
        agent = contact if " " in contact else f"Canary {contact}"
        self._headers = {"User-Agent": agent, "Accept-Encoding": "gzip"}

    def companies(self, symbols: Iterable[str]) -> dict[str, int]:
        """The SEC's number for each symbol that it knows."""
        rows = self._get(f"{self._website}/files/company_tickers.json").json()
        try:
            known = {row["ticker"].upper(): int(row["cik_str"]) for row in rows.values()}
        except (AttributeError, KeyError, TypeError, ValueError):
            raise _unexpected("the list of tickers") from None
        tickers = {symbol: parse_ticker(symbol) for symbol in symbols}
        return {
            symbol: known[ticker.dashed]
            for symbol, ticker in tickers.items()
            if ticker.dashed in known and ticker.venue in (None, US)
        }

    def reports(self, cik: int, since: date) -> list[Report]:
        """Its annual and quarterly reports from that day on, oldest first."""
        try:
            reports = {
                report
                for page in self._index(cik, since)
                for row in zip(*(page[column] for column in _COLUMNS), strict=True)
                if row[0] in (*FORMS, *FOREIGN_FORMS)
                and (report := _report(cik, *row)).day >= since
            }
        except (AttributeError, KeyError, TypeError, ValueError):
            raise _unexpected("the company's list of filings") from None
        return sorted(reports)

    def document(self, report: Report) -> bytes:
        folder = f"{self._website}/Archives/edgar/data/{report.cik}"
        name = quote(report.document, safe="")
        return self._get(f"{folder}/{report.accession.replace('-', '')}/{name}").body

    def _index(self, cik: int, since: date) -> Iterator[Any]:
        filings = self._get(f"{self._data}/submissions/CIK{cik:010}.json").json()["filings"]
        yield filings["recent"]
        for older in filings.get("files") or []:
            # The SEC's own bounds can be a day or two off, and a late filing takes a later date.
            if date.fromisoformat(older["filingTo"]) >= since - 5 * DAY:
                yield self._get(f"{self._data}/submissions/{quote(older['name'], safe='')}").json()

    def _get(self, url: str) -> Reply:
        """The SEC extends a block with every request, so none follows a 403 or a 429."""
        if self._block:
            raise self._block
        try:
            reply = self._web.get(url, headers=self._headers)
        except SourceError as error:
            if error.throttled:
                self._block = SourceError(
                    f"EDGAR asks for fewer requests. {_WAIT}", code=error.code
                )
            elif error.code == "price_key_rejected":
                self._block = SourceError(
                    "EDGAR refused the request (status 403). It wants a real contact address in "
                    f"CANARY_EDGAR_CONTACT, and blocks after too many requests. {_WAIT}",
                    code="price_source_unavailable",
                )
            raise self._block or error from None
        if reply.status != 200:
            raise self._web.unexpected(reply)
        return reply


def _report(cik: int, form: str, accession: str, filed: str, accepted: str, name: str) -> Report:
    if not re.fullmatch(r"[\d-]{1,30}", accession):
        raise ValueError(accession)
    day = date.fromisoformat(filed)
    if accepted:
        # It ends in Z, but some companies' digits are New York's time. That reading is the later.
        day = max(day, visible_from(datetime.fromisoformat(accepted.removesuffix("Z"))))
    else:
        day += DAY
    return Report(day, accepted or "", form, cik, accession, name or "")


def _unexpected(wanted: str) -> SourceError:
    return SourceError(f"EDGAR answered with something other than {wanted}.")
