"""`canary export`."""

import io
from pathlib import Path
from typing import Annotated, Any, TextIO

import pyarrow as pa
import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.flags import with_query
from canary.cli.output import plain, print_json, say, warn
from canary.cli.saving import ForceFlag, save_files
from canary.common.errors import BadInput
from canary.common.figures import counted
from canary.common.files.csv_out import write_csv
from canary.common.store.parquet import table_bytes
from canary.edge.model.labels import state_text
from canary.edge.model.queries import PeriodQuery
from canary.edge.queries.locate import Located
from canary.edge.store.exports import EXPORTED_TABLES, export_tables


@with_query
def command(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="Made if it is new.")
    ],
    query: PeriodQuery,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the review's tables to DIR, each as parquet and as CSV.

    Several accounts are joined, unless one is chosen, and each row then names its own.
    """
    reader = edge_reader(home_of(context))
    found = reader.locate(reader.all_unless_chosen(query), EXPORTED_TABLES)
    if (published := found.published) is None:
        raise BadInput(f"There is no review to export. {found.next_step}")
    warn_unless_current(found)
    tables = export_tables(published.contents, with_links=published.with_links)
    files = {}
    for name, table in tables.items():
        text = io.StringIO()
        write_table(text, table)
        files[folder / f"{name}.csv"] = text.getvalue().encode()
        files[folder / f"{name}.parquet"] = table_bytes(table)
    save_files(files, force=force)
    if as_json:
        print_json({"folder": str(folder), "rows": {name: len(t) for name, t in tables.items()}})
        return
    for name, table in tables.items():
        say(f"{folder / name}.parquet and .csv: {counted(len(table), 'row')}")


def warn_unless_current(found: Located) -> None:
    """A table has no place for the state."""
    if found.state != "current":
        state = state_text(found.state, found.reason)
        warn(f"The review's state is {state}. {found.next_step}")


def write_table(out: TextIO, table: pa.Table) -> None:
    """CSV gets printed too, so its text holds nothing that a terminal would act on."""
    batches = (map(_printable, each.columns) for each in table.to_batches(max_chunksize=10_000))
    rows = (row for columns in batches for row in zip(*columns, strict=True))
    write_csv(out, table.column_names, rows)


def _printable(column: pa.Array) -> list[Any]:
    values: list[Any] = column.to_pylist()
    if pa.types.is_string(column.type):
        return [value and plain(value) for value in values]
    return values
