"""Labelled lines and aligned columns, wrapped to the terminal. Text is never read as markup."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.text import Text

from canary.cli.output import GAP, MAX_WIDTH, aligned, console, wrapped
from canary.common.environment import environment

_MARGIN = 10


class Page:
    def __init__(self) -> None:
        self._console = console()
        is_terminal = self._console.is_terminal
        self.has_edge = is_terminal or bool(environment.has_columns)
        """False for a pipe or a file, where a long row does no harm."""
        self.width = min(self._console.width, MAX_WIDTH) if self.has_edge else MAX_WIDTH
        self._label: str | None = None
        """`None` outside a section; empty once the section's label is printed."""

    def title(self, text: str) -> None:
        self.paragraph(text, "bold")

    def heading(self, text: str) -> None:
        self.blank()
        self.title(text)

    def blank(self) -> None:
        self._console.print()

    def paragraph(self, text: str, style: str = "") -> None:
        self._label = None
        for line in wrapped(text, width=self.width).splitlines():
            self._console.print(Text(line, style=style), soft_wrap=True)

    def section(self, label: str) -> None:
        """The label stands in the margin of the next line, so an empty section prints nothing."""
        self._label = label

    def line(self, text: str, style: str = "") -> None:
        for line in wrapped(text, width=self.width - _MARGIN).splitlines():
            self._print_labelled(line, style)

    def _print_labelled(self, line: str, style: str = "") -> None:
        label, self._label = f"{self._label or ''} ".ljust(_MARGIN), ""
        self._console.print(Text.assemble((label, "bold"), (line, style)), soft_wrap=True)

    def labelled(self, label: str, *texts: str | None, style: str = "") -> None:
        """A section in which each text begins a line."""
        self.section(label)
        for text in filter(None, texts):
            self.line(text, style)

    def table(self, rows: Iterable[Sequence[str]], align: str, header: Sequence[str] = ()) -> None:
        cells = [header, *rows] if header else list(rows)
        indent = " " * (self._indent if self.fits(cells) else 0)
        lines = [indent + line for line in aligned(cells, align)]
        if header:
            self._console.print(Text(lines.pop(0), style="dim"), soft_wrap=True)
        if lines and indent and self._label:
            self._print_labelled(lines.pop(0)[_MARGIN:])
        self._console.file.writelines(f"{line}\n" for line in lines)

    def fits(self, rows: Sequence[Sequence[str]]) -> bool:
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        return self._indent + sum(widths) + len(GAP) * (len(widths) - 1) <= self.width

    @property
    def _indent(self) -> int:
        return 0 if self._label is None else _MARGIN
