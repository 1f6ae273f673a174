"""`canary import`: from files and folders to published reviews."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.edge.jobs.imports.statements import Imported, keep_uploads
from canary.edge.jobs.imports.uploads import Upload, read_uploads
from canary.edge.jobs.publish import publish
from canary.edge.jobs.upkeep.originals import reread_outdated
from canary.edge.statements.activity.sheet import is_sectioned
from canary.edge.statements.flex.dates import order_named
from canary.edge.statements.text import ascii_opening
from canary.edge.store.accounts import read_catalog

_SUFFIXES = (".xml", ".gz", ".zip")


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
    refusals: list[BadInput] = []
    uploads: list[Upload] = []
    # A store's first files cannot be held already, so they are not hashed to find out.
    holder = store if read_catalog(store).known else None
    for file in _files(paths, refusals):
        try:
            with file.open("rb") as stream:
                uploads += read_uploads(str(file), stream, date_format, encoding, store=holder)
        except BadInput as error:
            refusals.append(error)
        except OSError as error:
            refusals.append(BadInput(f"{file} cannot be read: {error.strerror}."))
    if not uploads:
        return Imported(refusals=refusals)
    imported = keep_uploads(store, uploads, now=now)
    del uploads  # the compressed originals need not stay in memory for the build
    imported.warnings += reread_outdated(store, imported.loaded)
    publish(store, now=now, loaded=imported.loaded)
    imported.loaded.clear()
    imported.refusals = refusals
    return imported


def _files(paths: Iterable[Path], refusals: list[BadInput]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
        elif found := sorted(filter(_is_statement, path.rglob("*"))):
            yield from found
        else:
            refusals.append(
                BadInput(f"{path} holds no .xml, .gz or .zip file and no Activity CSV.")
            )


def _is_statement(file: Path) -> bool:
    """Price files may lie beside the statements, so a CSV is told by its content."""
    if not file.is_file() or file.name.startswith("."):
        return False
    if file.suffix.lower() != ".csv":
        return file.suffix.lower() in _SUFFIXES
    with suppress(OSError), file.open("rb") as stream:
        return is_sectioned(ascii_opening([stream.read(2**16)]))
    return True  # it is refused with the cause
