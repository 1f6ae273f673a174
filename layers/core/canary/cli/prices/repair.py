"""`canary prices repair`."""

import typer

from canary.cli.common import JsonFlag, home_of
from canary.cli.output import print_json, print_paragraph
from canary.cli.prices.common import rebuild
from canary.common.figures import some_of
from canary.prices.store.closes import repair_prices

_NEXT_STEPS = {
    "manifest": "The list of series and mappings could not be read, so none is held any more. "
    "Import your files, map and fetch again. Every imported file is kept under originals/prices/.",
    "fetched": "The fetched closes could not be read, and were dropped. Run `canary prices fetch`.",
}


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
    for part in repaired.damaged:
        if part in _NEXT_STEPS:
            print_paragraph(_NEXT_STEPS[part])
