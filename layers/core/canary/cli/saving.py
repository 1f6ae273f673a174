"""Files that a command saves for the user: private, written whole, and replacing only Canary's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.output import note
from canary.common.errors import BadInput
from canary.common.files.atomic import write_atomically

_PAGE_HEAD = b'<title>Canary</title>\n    <meta http-equiv="Content-Security-Policy"'
_OPENING_BYTES = 2**16


def save_files(files: Mapping[Path, bytes], *, force: bool) -> None:
    """If one of the files may not be replaced, none is written."""
    for path, body in files.items():
        _check_replaceable(path, body, force=force)
    for path, body in files.items():
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(path.resolve(), body)
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}.") from error


def save_page(path: Path, html: str, *, force: bool) -> None:
    save_files({path: html.encode()}, force=force)
    note(f"Wrote {path}.")


def _check_replaceable(path: Path, body: bytes, *, force: bool) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise BadInput(f"{path} is not a file, so it cannot be written.")
    if not (force or path.stat().st_size == 0 or _is_from_canary(path, body)):
        raise BadInput(
            f"{path} was not written by Canary, and was left as it is. Choose another name, or "
            "replace it with --force."
        )


def _is_from_canary(path: Path, body: bytes) -> bool:
    """Whether the file is an earlier page or table of the kind of `body`, which is to replace it.

    A CSV has no room for a mark, so it goes by its header: the new one, or that of the parquet file
    beside it, if an earlier release wrote other columns.
    """
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if _PAGE_HEAD in body[:_OPENING_BYTES]:
        return _PAGE_HEAD in opening
    from canary.common.store.parquet import columns_if_ours

    columns = columns_if_ours(path.with_suffix(".parquet"))
    if path.suffix == ".parquet":
        return bool(columns)
    header = opening.splitlines()[0]
    return bool(header) and header in (body[: body.find(b"\n")], ",".join(columns).encode())


def _check_page_path(context: typer.Context, path: Path | None) -> Path | None:
    """Checked with the flags, so that a long backtest does not end in this refusal."""
    if path:
        if not path.parent.is_dir():
            raise BadInput(f"{path} cannot be written: there is no folder {path.parent}.")
        _check_replaceable(path, _PAGE_HEAD, force=context.params["force"])
    return path


ForceFlag = Annotated[
    bool, typer.Option("--force", is_eager=True, help="Replace files that Canary did not write.")
]
HtmlFile = Annotated[
    Path | None,
    typer.Option(
        "--html", metavar="FILE", callback=_check_page_path, help="Also write it as one web page."
    ),
]
