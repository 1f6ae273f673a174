"""Handing a reader the files that a user names, and what their folders and archives hold."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import BinaryIO, Generic, NamedTuple, TypeVar

from canary.common.errors import BadInput
from canary.common.files.cells import Unclaimed, too_large
from canary.common.files.dates import DateOrder
from canary.common.files.numbers import DecimalMark
from canary.common.files.unpack import MAX_UNPACKED_BYTES, Document, documents, is_hidden

T = TypeVar("T")


class FileOptions(NamedTuple):
    """What the user says about prices, news or filings that the file does not say itself."""

    symbol: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    adjusted: bool = False
    """The closes are adjusted for splits."""
    columns: Mapping[str, str] = MappingProxyType({})
    """For news and filings, the heading of each field that has no usual one."""


NO_OPTIONS = FileOptions()


@dataclass
class Intake(Generic[T]):
    """`read` raises `Unclaimed` for a file of another kind. In a folder, an archive or a workbook
    such a file is passed over, as long as something else there is claimed."""

    read: Callable[[Document], T]
    kind: str
    """What the reader takes, as in `statement`."""
    limit: int = MAX_UNPACKED_BYTES
    """For all that it takes from one archive."""
    refusals: list[BadInput] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)

    def stream(self, name: str, stream: BinaryIO) -> list[T]:
        """Raises `BadInput` if any part is refused."""
        results: list[T] = []
        others: dict[str, Unclaimed] = {}
        size = 0
        for document in documents(name, stream):
            if size and size + document.size > self.limit:
                raise too_large(name, self.limit)
            try:
                results.append(self.read(document))
                size += document.size
            except Unclaimed as other:
                others[document.name] = other
        if not results:
            raise next(iter(others.values()), Unclaimed(f"{name} is an empty archive or workbook."))
        self.passed_over += others
        return results

    def paths(self, paths: Iterable[Path], name_of: Callable[[Path], str] = str) -> list[T]:
        """A refused file joins `refusals`, and stops no other."""
        results: list[T] = []
        for path in paths:
            before, passed = (len(results), len(self.refusals)), len(self.passed_over)
            for file in _files_in(path) if path.is_dir() else [path]:
                try:
                    with file.open("rb") as stream:
                        results += self.stream(name_of(file), stream)
                except BadInput as error:
                    if isinstance(error, Unclaimed) and file != path:
                        self.passed_over.append(name_of(file))
                    else:
                        self.refusals.append(error)
                except OSError as error:
                    self.refusals.append(BadInput(f"{file} cannot be read: {error.strerror}."))
            if (len(results), len(self.refusals)) == before:
                others = ", ".join(self.passed_over[passed:]) or "nothing"
                del self.passed_over[passed:]
                self.refusals.append(BadInput(f"{path} holds no {self.kind}. It has {others}."))
        return results

    def warnings(self) -> list[str]:
        names = ", ".join(self.passed_over)
        return [f"Passed over, as no {self.kind}: {names}. Give one alone to see why."] * bool(
            names
        )


def _files_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return sorted(file for file in files if not is_hidden(file.relative_to(folder).parts))
