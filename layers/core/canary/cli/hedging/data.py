"""`load` and `pool`: the market data behind the tools."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import Encoding, JsonFlag, home_of
from canary.cli.file_flags import Adjusted, DateFormat, Decimal
from canary.cli.hedging.options import option, parse_symbol
from canary.cli.output import print_json, print_paragraph, print_table, say, warn
from canary.common.figures import counted, some_of
from canary.hedging.model.market.records import DEFAULT_POOL, Gap, Holding, pool_symbols

_SHOWN = 3


def load(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    symbol: Annotated[
        str | None, option("TICKER", "For a file that names none.", parser=parse_symbol)
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="First drop what is stored of each kind and symbol.")
    ] = False,
    adjusted: Adjusted = False,
    date_format: DateFormat = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=HEADING,...",
            help="For news or filings under unusual headings, as in date=When,text=Story. The "
            "fields are symbol, date, id, headline, text, mda, risk and type.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Keep prices, news and filings.

    Takes DuckDB, parquet, CSV, workbooks and JSON, told apart by their columns. A row replaces a
    stored row of the same key. If any file is refused, nothing is kept.
    """
    from canary.common.files.intake import FileOptions
    from canary.hedging.data.columns import parse_columns
    from canary.hedging.jobs.market import load_paths

    fields = parse_columns(columns or [])
    options = FileOptions(symbol, date_format, decimal, encoding, adjusted, fields)
    loaded = load_paths(home_of(context).store, paths, options, replace=replace)
    warn(*loaded.warnings)
    if as_json:
        print_json(loaded)
        return
    prices, news = counted(loaded.prices, "price"), counted(loaded.news, "news item")
    say(f"Read {prices}, {news} and {counted(loaded.filings, 'filing')}.")
    say("The store now holds:" if loaded.changed else "Nothing was new. The store holds:")
    _print_holdings(loaded.symbols)
    if outside := [holding.symbol for holding in loaded.symbols if not holding.in_pool]:
        print_paragraph(f"The tools do not serve {some_of(outside)}: see `canary hedging pool`.")


def pool(
    context: typer.Context,
    symbols: Annotated[
        list[str] | None, typer.Argument(metavar="[TICKER]...", help="The new pool.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The name that get_stock_pool gives.")] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Go back to the benchmark's pool.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the span and the gaps of what is stored, or set the pool."""
    from canary.hedging.jobs.market import set_pool
    from canary.hedging.store.market.coverage import market_contents

    store = home_of(context).store
    wanted = pool_symbols(symbols, "The pool") if symbols else None
    if reset and (symbols or name):
        raise typer.BadParameter("--reset takes no tickers and no --name.")
    if reset:
        name, wanted = DEFAULT_POOL
    if wanted or name:
        set_pool(store, wanted, name)
    contents = market_contents(store)
    if wanted and list(wanted) != contents.pool:
        warn("HEDGING_STOCK_POOL is set here, and overrides the stored pool.")
    if as_json:
        print_json(contents)
        return
    print_paragraph(f"{contents.pool_name}: {', '.join(contents.pool)}")
    _print_coverage(contents.symbols)
    if not any(holding.prices for holding in contents.symbols):
        say("No prices are loaded. Run `canary hedging fetch`, or `canary hedging load PATH`.")


def _print_coverage(holdings: Sequence[Holding]) -> None:
    rows, details = [], []
    for held in holdings:
        lead = (held.symbol, "yes" if held.in_pool else "no")
        for kind, each in (held.coverage or {}).items():
            span = (each.first, each.last, len(each.gaps)) if each.rows else ("-",) * 3
            rows.append((*lead, kind, f"{each.rows:,}", *map(str, span)))
            lead = ("", "")
            if each.gaps:
                details.append(f"{held.symbol} has no {kind} for {_longest(each.gaps)}.")
            if each.incomplete:
                dates = ", ".join(map(str, each.incomplete[-_SHOWN:]))
                more = " and earlier" if len(each.incomplete) > _SHOWN else ""
                details.append(f"{held.symbol} lacks a section in its filings of {dates}{more}.")
    print_table(("Symbol", "In pool", "Kind", "Rows", "First", "Last", "Gaps"), rows, words=3)
    for detail in details:
        print_paragraph(detail)


def _longest(gaps: Sequence[Gap]) -> str:
    longest = sorted(gaps, key=lambda gap: gap.first - gap.last)[:_SHOWN]
    spans = sorted(f"{g.first} to {g.last}" if g.first < g.last else str(g.first) for g in longest)
    more = f", and {len(gaps) - _SHOWN:,} more gaps" if len(gaps) > _SHOWN else ""
    return ", ".join(spans) + more


def _print_holdings(holdings: Sequence[Holding]) -> None:
    rows = []
    for held in holdings:
        prices = f"{held.prices:,}", str(held.first or "-"), str(held.last or "-")
        documents = f"{held.news:,}", f"{held.filings:,}"
        rows.append((held.symbol, "yes" if held.in_pool else "no", *prices, *documents))
    print_table(("Symbol", "In pool", "Prices", "First", "Last", "News", "Filings"), rows, words=2)
