"""The terminal: answers on standard output, everything else on standard error."""

import io
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from canary.common.errors import CanaryError

if TYPE_CHECKING:
    from rich.console import Console

MAX_WIDTH = 100
GAP = "  "
_MARGIN = 10
_STYLES = {"bold": 1, "dim": 2}
_BLANKS = re.compile(r"(?<=\S)\s+|[\t\n]")  # a cell keeps only its indent
_COMMAND = re.compile(r"`[^`\n]{1,60}`")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Text from a file, with nothing left in it that a terminal would act on."""
    return _CONTROL.sub("?", text)


def screen_width() -> int:
    return max(40, min(shutil.get_terminal_size((MAX_WIDTH, 0)).columns, MAX_WIDTH))


def wrapped(text: str, lead: str = "", *, hang: str | None = None, width: int = 0) -> str:
    """A path, or a command between backticks, stays whole, so that it can be copied."""
    glued = _COMMAND.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), plain(text))
    return textwrap.fill(
        re.sub(r"\s+", " ", glued, flags=re.ASCII).strip(),
        width or screen_width(),
        initial_indent=lead,
        subsequent_indent=" " * len(lead) if hang is None else hang,
        break_long_words=False,
        break_on_hyphens=False,
    ).replace("\N{NO-BREAK SPACE}", " ")


def aligned(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """`align` has a `<` or a `>` for each column. Rich's tables cut cells, and take far longer."""
    cells = [[_cell(cell) for cell in row] for row in rows]
    widths = [max(map(_cell_width, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - _cell_width(cell))
        return cell + space if side == "<" else space + cell

    return [GAP.join(map(padded, row, widths, align)).rstrip() for row in cells]


def _cell(text: str) -> str:
    is_clean = text.isprintable() and GAP not in text
    return (text if is_clean else _BLANKS.sub(" ", plain(text))).rstrip()


def _cell_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def console(*, stderr: bool = False) -> "Console":
    """Markup is off, so that a symbol or a headline is never read as styling."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: str = "") -> None:
    print(plain(message))


def note(message: str) -> None:
    print(plain(message), file=sys.stderr)


def warn(*warnings: str) -> None:
    _report("Warning: ", warnings)


def print_errors(*errors: str) -> None:
    _report("Error: ", errors)


def _report(lead: str, texts: Iterable[str]) -> None:
    """In a log each is one line, so that it can be searched for."""
    for text in texts:
        kept = text.replace("  ", "\N{NO-BREAK SPACE}" * 2)  # they may be part of a file's name
        note(wrapped(kept, lead, hang=GAP, width=0 if sys.stderr.isatty() else sys.maxsize))


def print_table(
    heads: Sequence[str], rows: Iterable[Sequence[str]], *, words: int = 1, label: str = ""
) -> None:
    """The first `words` columns are set left, and the figures after them right."""
    cells = [heads, *rows] if heads else list(rows)
    lines = aligned(cells, ("<" * words).ljust(len(cells[0]), ">")) if cells else []
    _print_lines(lines, label)


def print_paragraph(text: str | None, style: str = "") -> None:
    """Outside text never starts a line at the margin, where it could pass for Canary's own."""
    if text:
        print(_styled(wrapped(text, hang=GAP), style))


def print_heading(text: str) -> None:
    say()
    print_paragraph(text, "bold")


def print_section(label: str, *texts: str | None, style: str = "") -> None:
    """The label stands in the margin, and each text begins a line. No text prints nothing."""
    width = screen_width() - _MARGIN
    lines = (line for text in texts if text for line in wrapped(text, width=width).splitlines())
    _print_lines([_styled(line, style) for line in lines], label or " ")


def _print_lines(lines: Sequence[str], label: str) -> None:
    margin = " " * _MARGIN * bool(label)
    lead = label and _styled(f"{plain(label)} ".ljust(_MARGIN), "bold")
    if lines:
        print(lead + f"\n{margin}".join(lines))


def _styled(text: str, style: str) -> str:
    has_styles = style and sys.stdout.isatty()
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if has_styles else text


def fail(message: str) -> NoReturn:
    note(f"Error: {message}")
    sys.exit(1)


def print_json(result: Any) -> None:
    """A pydantic model, or plain data."""
    from canary.common.api.results import json_text

    # In ASCII, so that no terminal's encoding can alter it.
    print(json_text(result, indent=2, ensure_ascii=True))


class _Pipe(io.FileIO):
    """After one failure it drops what it is given, or Python would fail again as it exits."""

    _has_failed = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self._has_failed else super().write(data)
        except BrokenPipeError:  # A reader that leaves early, as `head` does, stops no work.
            return len(data)
        except OSError as error:
            self._has_failed = True
            raise CanaryError(f"The output cannot be written: {error.strerror}.") from None


def guard_output() -> None:
    """For a pipe or a file, which may stop taking text."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__") and stream and not stream.isatty():
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            text = io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=by_line)
            setattr(sys, name, text)
