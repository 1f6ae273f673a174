"""The terminal: answers on standard output, everything else on standard error."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from rich.console import Console

MAX_WIDTH = 100
GAP = "  "
_BLANKS = re.compile(r"(?<=\S)\s+|[\t\n]")  # a cell keeps only its indent
_COMMAND = re.compile(r"`[^`\n]{1,48}`")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Text from a file, with nothing left in it that a terminal would act on."""
    return _CONTROL.sub("?", text)


def wrapped(text: str, lead: str = "", *, hang: str | None = None, width: int = 0) -> str:
    """A path, or a command between backticks, stays whole, so that it can be copied."""
    glued = _COMMAND.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), plain(text))
    return textwrap.fill(
        re.sub(r"\s+", " ", glued, flags=re.ASCII).strip(),
        width or max(40, min(shutil.get_terminal_size((MAX_WIDTH, 0)).columns, MAX_WIDTH)),
        initial_indent=lead,
        subsequent_indent=" " * len(lead) if hang is None else hang,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace("\N{NO-BREAK SPACE}", " ")


def aligned(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """`align` has a `<` or a `>` for each column. Rich's tables cut cells, and take far longer."""
    from rich.cells import cell_len

    cells = [[_BLANKS.sub(" ", plain(cell)).rstrip() for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - cell_len(cell))
        return cell + space if side == "<" else space + cell

    return [GAP.join(map(padded, row, widths, align)).rstrip() for row in cells]


def console(*, stderr: bool = False) -> "Console":
    """Markup is off, so that a symbol or a headline is never read as styling."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: str = "") -> None:
    print(plain(message))


def note(message: str) -> None:
    print(plain(message), file=sys.stderr)


def warn(message: str) -> None:
    note(f"Warning: {message}")


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]], *, words: int = 1) -> None:
    """The first `words` columns are set left, and the figures after them right."""
    say("\n".join(aligned([heads, *rows], ("<" * words).ljust(len(heads), ">"))))


def print_paragraph(text: str) -> None:
    """Outside text never starts a line at the margin, where it could pass for Canary's own."""
    say(wrapped(text, hang=GAP))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(wrapped(f"Warning: {warning}", hang=GAP))


def fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(1)


def print_json(result: Any) -> None:
    """A pydantic model, or plain data."""
    from pydantic_core import to_json

    data = result.model_dump(mode="json") if hasattr(result, "model_dump") else result
    # In ASCII, so that no terminal's encoding can alter it.
    print(to_json(data, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())
