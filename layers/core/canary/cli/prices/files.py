"""`canary prices import`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import Encoding, JsonFlag, home_of
from canary.cli.file_flags import Adjusted, DateFormat, Decimal
from canary.cli.output import print_errors, print_json, print_paragraph, say, warn, wrapped
from canary.cli.prices.common import rebuild, traded_listings
from canary.common.figures import counted, some_of
from canary.common.files.intake import FileOptions
from canary.prices.jobs.imports import ImportedPrices, ImportedSeries, import_price_paths
from canary.prices.jobs.series import Users, users_of_files
from canary.prices.model.book import BENCHMARK_LISTINGS
from canary.prices.model.closes import Listing
from canary.prices.store.closes import read_book

_MOST_WARNINGS = 10
_SYMBOL_FROM = {"column": "the file", "flag": "--symbol", "name": "the file's name"}


def import_files(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="CSV, workbooks or parquet, or a folder."),
    ],
    symbol: Annotated[
        str | None,
        typer.Option(metavar="S", help="The symbol, if neither a column nor the name gives it."),
    ] = None,
    adjusted: Adjusted = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="On their days, these closes overrule those held.")
    ] = False,
    date_format: DateFormat = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Keep daily closes from files, and rebuild the review."""
    home = home_of(context)
    options = FileOptions(symbol, date_format, decimal, encoding, adjusted)
    results, errors = import_price_paths(home.store, paths, options, replace=replace)
    refused = [error.message for error in errors]
    print_errors(*refused)
    users = Users(list)
    traded: list[Listing] = []
    if results:
        rebuild(home)
        traded = traded_listings(home)
        users = users_of_files(read_book(home.store), traded)
    if as_json:
        print_json({"files": [_as_data(result, users) for result in results], "refused": refused})
    for result in results:
        if not as_json:
            _describe(result, users, any_traded=bool(traded))
        warn(*result.warnings[-_MOST_WARNINGS:])
        if (more := len(result.warnings) - _MOST_WARNINGS) > 0:
            warn(f"{more:,} more like these.")
    if results and not as_json:
        _next_step(results, users, any_traded=bool(traded))
    if refused:
        raise typer.Exit(1)


def _users(series: ImportedSeries, users: Users) -> list[Listing]:
    return users[series.symbol or "", series.conid or ""]


def _name(series: ImportedSeries) -> str:
    return series.symbol or f"conid {series.conid}"


def _as_data(result: ImportedPrices, users: Users) -> dict[str, object]:
    data = result.model_dump(mode="json")
    for entry, series in zip(data["series"], result.series, strict=True):
        entry["used_for"] = list(dict.fromkeys(user.symbol for user in _users(series, users)))
    return data


def _describe(result: ImportedPrices, users: Users, *, any_traded: bool) -> None:
    series = result.series
    what = _name(series[0]) if len(series) == 1 else counted(len(series), "symbol")
    span = f"{min(one.first for one in series)} to {max(one.last for one in series)}"
    closes = counted(sum(one.closes for one in series), "close")
    print_paragraph(
        f"{result.file}: {what}, {closes}, {span}{'' if result.new else ' (nothing new)'}"
    )
    lines = [
        f"Closes from the column {result.close_column!r}, "
        f"symbol{'s' * (len(series) > 1)} from {_SYMBOL_FROM[result.symbol_from]}."
    ]
    found = dict.fromkeys(user for one in series for user in _users(one, users))
    if traded := [user.symbol for user in found if user not in BENCHMARK_LISTINGS]:
        lines.append(f"Matches your trades in {some_of(list(dict.fromkeys(traded)))}.")
    if benchmarks := [user.symbol for user in found if user in BENCHMARK_LISTINGS]:
        lines.append(f"Matches the benchmark{'s' * (len(benchmarks) > 1)} {some_of(benchmarks)}.")
    unused = [_name(one) for one in series if not _users(one, users)]
    if unused and (any_traded or len(series) > 1):
        label = "No traded contract or benchmark matches" if any_traded else "Kept for later:"
        lines.append(f"{label} {some_of(unused)}.")
    say("\n".join(wrapped(line, "  ", hang="    ") for line in lines))


def _next_step(results: Sequence[ImportedPrices], users: Users, *, any_traded: bool) -> None:
    if not any_traded:
        print_paragraph("No stock trades are held yet. Import a statement with `canary import`.")
        return
    singles = [result.series[0] for result in results if len(result.series) == 1]
    if unused := [one.symbol or one.conid for one in singles if not _users(one, users)]:
        print_paragraph(f"Traded under another symbol? Use `canary prices map SYMBOL {unused[0]}`.")
    print_paragraph("Run `canary edge` for the review.")
