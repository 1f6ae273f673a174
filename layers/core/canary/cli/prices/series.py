"""`canary prices list`, `map`, `remove` and `repair`."""

from typing import Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, home_of
from canary.cli.output import aligned, print_json, print_paragraph, say, warn
from canary.cli.prices.common import rebuild, traded_listings
from canary.common.figures import counted, some_of
from canary.prices.jobs import series as price_series
from canary.prices.model.book import BENCHMARK_LISTINGS, FILE, Finder, subject, subjects_of
from canary.prices.store.closes import read_book, repair_prices

_HEADS = ("Symbol", "Source", "First", "Last", "Closes", "Used for")
_AFTER_REPAIR = {
    "manifest": "The list of series and mappings could not be read, so none is held any more. "
    "Import your files, map and fetch again. Every imported file is kept under originals/prices/.",
    "fetched": "The fetched closes could not be read, and were dropped. Run `canary prices fetch`.",
}


def _source(text: str) -> str:
    from canary.app.wiring.prices import SOURCE_SECRETS

    if text.lower() not in (FILE, *SOURCE_SECRETS):
        raise typer.BadParameter(f"Give one of {', '.join((FILE, *SOURCE_SECRETS))}.")
    return text.lower()


SourceOption = Annotated[
    str | None, typer.Option(parser=_source, metavar="S", help="Only at this vendor, or `file`.")
]


def list_series(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the series held, your mappings, and what lacks closes."""
    home = home_of(context)
    held = price_series.list_prices(home.store, traded_listings(home))
    if as_json:
        print_json(held)
        return
    if held.series:
        say("\n".join(aligned([_HEADS, *map(_row, held.series)], "<<<<><")))
    else:
        print_paragraph("No closes are held. Use `canary prices import` or `canary prices fetch`.")
    notes = [
        f"{one.symbol} is mapped to {one.use}{f' at {one.source}' if one.source else ''}."
        for one in held.mappings
    ]
    notes += held.set_aside
    notes += [
        f"The files of {one.symbol} differ on {some_of(list(map(str, one.disputed)), 3)}. Import "
        "the right one with --replace."
        for one in held.series
        if one.disputed
    ]
    unknown = [f"{one.symbol} ({one.source}, {one.asked_on})" for one in held.unknown]
    for label, names in (
        ("Marked as having no source", held.without_source),
        ("Traded, with no closes here", held.without_closes),
        ("Asked for in vain", unknown),
    ):
        notes += [f"{label}: {some_of(names, 40)}."] if names else []
    if notes:
        say()
    for line in notes:
        print_paragraph(line)


def _row(series: price_series.HeldSeries) -> tuple[str, ...]:
    span = str(series.first), str(series.last), f"{series.closes:,}"
    return series.symbol, series.source, *span, ", ".join(series.used_for) or "-"


def map_series(
    context: typer.Context,
    symbol: Annotated[
        str, typer.Argument(metavar="SYMBOL", help="The symbol or conid in your statements.")
    ],
    use: Annotated[
        str | None,
        typer.Argument(metavar="OTHER", help="The symbol that files and vendors have for it."),
    ] = None,
    source: SourceOption = None,
    no_source: Annotated[
        bool, typer.Option("--no-source", help="Nobody has its closes: stop asking for them.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Remove its mappings and mark.")] = False,
) -> None:
    """Point a contract at another symbol's closes, or at none.

    \b
    canary prices map GOVS SYBB.DE
    canary prices map GOVS SYBB.XETRA --source eodhd
    canary prices map LVGO --no-source
    canary prices map GOVS --undo
    """
    if (use is not None) + no_source + undo != 1:
        raise typer.BadParameter("Give one of: another symbol, --no-source, --undo.")
    if no_source and source:
        raise typer.BadParameter("--no-source holds for every source. Leave out --source.")
    home = home_of(context)
    at = f" at {source}" if source else ""
    if use is not None:
        price_series.map_symbol(home.store, symbol, use, source=source)
        done = f"{symbol} is mapped to {use}{at}."
    elif no_source:
        price_series.mark_without_source(home.store, symbol)
        done = f"{symbol} is marked as having no source, and no vendor is asked for it."
    elif price_series.unmap_symbol(home.store, symbol, source=source):
        done = f"{symbol} is found by its own symbol again{at}."
    else:
        done = f"{symbol} had no mapping{at}."
    rebuild(home)
    print_paragraph(done)
    if not undo:
        _check_mapping(home, symbol, wants_closes=not no_source)


def remove(
    context: typer.Context,
    symbols: Annotated[
        list[str], typer.Argument(metavar="SYMBOL...", help="As `canary prices list` shows it.")
    ],
    source: SourceOption = None,
) -> None:
    """Remove a series, such as one imported under the wrong symbol."""
    home = home_of(context)
    removed = price_series.remove_series(home.store, symbols, source=source)
    rebuild(home)
    print_paragraph(f"Removed {counted(removed, 'close')} of {some_of(symbols)}.")


def repair(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Make damaged closes again from the kept files."""
    home = home_of(context)
    repaired = repair_prices(home.store)
    rebuild(home)
    if as_json:
        print_json(repaired)
        return
    if not repaired.damaged:
        print_paragraph("The closes are sound, so nothing changed.")
    if repaired.restored:
        print_paragraph(f"Read again from the kept files: {some_of(repaired.restored)}.")
    if repaired.lost:
        print_paragraph(
            f"The kept file is damaged too, so import these again: {some_of(repaired.lost, 40)}."
        )
    for step in filter(None, map(_AFTER_REPAIR.get, repaired.damaged)):
        print_paragraph(step)


def _check_mapping(home: Home, symbol: str, *, wants_closes: bool) -> None:
    listings = (*traded_listings(home), *BENCHMARK_LISTINGS)
    meant = [listing for listing in listings if subject(symbol) in subjects_of(listing)]
    if not meant:
        warn(f"No traded contract has the symbol or conid {symbol} so far.")
    elif wants_closes and not any(map(Finder(read_book(home.store)).series_of, meant)):
        print_paragraph(
            "No closes are held for it yet. Use `canary prices fetch` or `canary prices import`."
        )
