"""`canary import`: from files and folders to published reviews."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from canary.common.store.base import Store
from canary.edge.jobs.imports.statements import Imported, keep_uploads
from canary.edge.jobs.imports.uploads import statement_intake
from canary.edge.jobs.publish import publish
from canary.edge.jobs.upkeep.originals import reread_outdated
from canary.edge.statements.flex.dates import order_named
from canary.edge.store.accounts import read_catalog


def import_files(
    store: Store,
    paths: Iterable[Path],
    *,
    now: datetime,
    date_format: str | None = None,
    encoding: str | None = None,
) -> Imported:
    """A refused file stores nothing, and does not stop the others: see `Imported.refusals`."""
    order_named(date_format)
    # A store's first files cannot be held already, so they are not hashed to find out.
    holder = store if read_catalog(store).known else None
    intake = statement_intake(date_format, encoding, holder)
    if not (uploads := intake.paths(paths)):
        return Imported(refusals=intake.refusals, warnings=intake.warnings())
    imported = keep_uploads(store, uploads, now=now)
    del uploads  # the compressed originals need not stay in memory for the build
    imported.warnings += intake.warnings() + reread_outdated(store, imported.loaded)
    publish(store, now=now, loaded=imported.loaded)
    imported.loaded.clear()
    imported.refusals = intake.refusals
    return imported
