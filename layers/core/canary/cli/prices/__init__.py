"""`canary prices`: daily closes from files and vendors."""

from canary.cli.prices import fetch, files, series
from canary.cli.root import new_app

app = new_app(
    """Import, fetch and map daily closes.

    A statement has no prices after a position is sold, so scoring an exit needs closes from
    a file or a vendor.
    """
)
app.command("import")(files.import_files)
app.command("fetch")(fetch.fetch)
app.command("list")(series.list_series)
app.command("map")(series.map_series)
app.command("remove")(series.remove)
app.command("repair")(series.repair)
