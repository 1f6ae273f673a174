"""`canary hedging fetch`."""

import re
import sys
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.options import parse_symbol
from canary.cli.output import note, print_errors, print_json, print_paragraph, say, warn
from canary.common.calendars.nyse import new_york_day
from canary.common.errors import BadInput
from canary.common.figures import counted
from canary.hedging.model.market.records import KINDS, Kind

if TYPE_CHECKING:
    from canary.app.wiring.home import Home
    from canary.hedging.jobs.fetch.run import Fetched, Fetcher

_FIRST_START = date(1980, 1, 1)
_NOUNS = {"prices": "price", "filings": "filing", "news": "daily digest"}


class Choice(StrEnum):
    PRICES = "prices"
    FILINGS = "filings"
    NEWS = "news"


def fetch(
    context: typer.Context,
    chosen: Annotated[
        list[Choice] | None,
        typer.Argument(metavar="KIND", help="Default: all that are set up."),
    ] = None,
    start: Annotated[
        date | None,
        day_option(
            "--start", help="Default: as last time, or else 3 years back, and 30 days for news."
        ),
    ] = None,
    cik: Annotated[
        list[str] | None,
        typer.Option(metavar="TICKER=NUMBER", help="A company's earlier number at the SEC."),
    ] = None,
    stop: Annotated[
        bool, typer.Option("--stop", help="Fetch nothing, and have the refresh stop too.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fill the pool with prices, filings and news. The refresh then keeps them up.

    Prices come from your price sources, filings from the SEC (CANARY_EDGAR_CONTACT), and news
    from EODHD (CANARY_PRICES_EODHD_TOKEN).
    """
    from canary.hedging.jobs.fetch.filings import add_earlier_cik
    from canary.hedging.jobs.fetch.run import Fetch

    home = home_of(context)
    kinds = [kind for kind in KINDS if not chosen or kind in chosen]
    if stop:
        return _stop(home, kinds, as_json)
    if start and not _FIRST_START <= start <= new_york_day(home.clock()):
        raise typer.BadParameter(f"--start must lie between {_FIRST_START} and today.")
    for symbol, number in list(map(_earlier_cik, cik or ())):
        add_earlier_cik(home.store, symbol, number)
    fetchers, skipped = _fetchers(home, kinds)
    if not fetchers:
        raise BadInput(" ".join(refusal.message for refusal in skipped.values()))
    warn(*(refusal.message for refusal in skipped.values()))
    reports = []
    for kind, fetcher in fetchers.items():
        run = Fetch(home.store, kind, home.clock, progress=note)
        run.keep_up(start)
        reports.append(run.run(fetcher))
        _describe(reports[-1], quietly=as_json)
    misconfigured = any(refusal.code != "not_set_up" for refusal in skipped.values())
    ok = not (any(report.errors for report in reports) or misconfigured or (chosen and skipped))
    if as_json:
        fetched = {report.kind: report.model_dump(mode="json") for report in reports}
        print_json({"ok": ok, **fetched, "skipped": {k: e.message for k, e in skipped.items()}})
    else:
        say("`canary refresh` keeps this up, and `canary hedging pool` shows what is there.")
    raise typer.Exit(0 if ok else 1)


def _earlier_cik(text: str) -> tuple[str, int]:
    if not (found := re.fullmatch(r"(.+)=([0-9]{1,10})", text)):
        raise typer.BadParameter("--cik takes a ticker and a number, as in XOM=34088.")
    return parse_symbol(found[1]), int(found[2])


def _fetchers(
    home: "Home", kinds: list[Kind]
) -> tuple[dict[Kind, "Fetcher"], dict[Kind, BadInput]]:
    """Those that are set up, and why the others are not."""
    from canary.app.wiring.pool import edgar_contact, fetcher_for
    from canary.hedging.data.filings.edgar import checked_contact
    from canary.hedging.store.market.fetch_log import write_contact

    fetchers, skipped = {}, {}
    for kind in kinds:
        try:
            # It is stored, because the nightly refresh has neither this terminal nor its variables.
            if kind == "filings" and (contact := edgar_contact(home) or _ask_contact()):
                write_contact(home.store, checked_contact(contact))
            fetchers[kind] = fetcher_for(home, kind)
        except BadInput as refusal:
            skipped[kind] = refusal
    return fetchers, skipped


def _ask_contact() -> str:
    if not sys.stdin.isatty():
        return ""
    question = "The SEC asks who is downloading. Your name and email address (Enter skips filings)"
    return str(typer.prompt(question, "", show_default=False, err=True)).strip()


def _describe(report: "Fetched", *, quietly: bool) -> None:
    warn(*report.warnings)
    print_errors(*report.errors)
    if not quietly:
        count = sum(report.added.values())
        added = [f"Added {counted(count, _NOUNS[report.kind])}."] if count else []
        title = f"{report.kind.capitalize()} from {report.start}:"
        print_paragraph(" ".join([title, *added, *report.sentences()]))


def _stop(home: "Home", kinds: list[Kind], as_json: bool) -> None:
    from canary.hedging.store.market.fetch_log import stop_keeping_up

    for kind in kinds:
        stop_keeping_up(home.store, kind)
    if as_json:
        print_json({"stopped": kinds})
        return
    if documents := [kind for kind in kinds if kind != "prices"]:
        say(f"The refresh no longer fetches {' or '.join(documents)}. What is stored stays.")
    if "prices" in kinds:
        say("The refresh updates the pool's prices for as long as a price source is set.")
