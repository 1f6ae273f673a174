"""A file of daily prices, as the closes that the review keeps of each symbol in it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from canary.common.errors import BadInput
from canary.common.files.cells import shown
from canary.common.files.intake import NO_OPTIONS, FileOptions
from canary.common.files.table import read_table
from canary.common.files.text import encoding_note
from canary.common.files.unpack import Document
from canary.prices.files.bars import BarFile, Bars
from canary.prices.files.layouts import price_header
from canary.prices.model.basis import is_split_size, pasted_on
from canary.prices.model.packed import Closes, Packed, as_quoted, pack
from canary.prices.model.series import FileCloses


class PriceFile:
    def __init__(
        self, document: Document, options: FileOptions = NO_OPTIONS, unnamed: str | None = None
    ) -> None:
        """`unnamed` stands in for the symbol in the file's name."""
        table = read_table(price_header(document, options.encoding))
        file = BarFile(table, options, unnamed)
        found = [one for bars in file.symbols for one in _series(file, bars, options.adjusted)]
        self.series = [one for one in found if one.kind != "total_return"]
        """For scores, one for each symbol."""
        self.total_returns = [one for one in found if one.kind == "total_return"]
        kinds = {one.kind for one in self.series}
        _, close, adjusted, *_ = file.layout.prices[0]
        columns = (close if "plain" in kinds else None, adjusted, close)
        self.close_heading = next(each.heading for each in columns if each)
        self.name = name = document.name
        if not self.series:
            raise BadInput(f"{name} has no closes above zero under {shown(self.close_heading)}.")
        self.warnings = encoding_note(name, table.encoding)
        if "adjusted" in kinds:
            self.warnings.append(
                f"{name} has only closes that are adjusted for dividends. They are used, but a "
                "plain close is closer to what you could have traded at."
            )
        self.warnings += file.left_out(sum(one.packed.size for one in self.series))
        self.symbol_from = file.symbol_from
        self.encoding = table.encoding
        self.options = options
        self.content = document.read()


def _series(file: BarFile, bars: Bars, vouched: bool) -> Iterator[FileCloses]:
    closes: Closes = file.prices(bars, bars.columns.close)
    adjusted: Closes = {}
    # An adjusted column that cannot be read is left out, if the plain closes are good.
    with suppress(*[BadInput] * bool(closes)):
        adjusted = file.prices(bars, bars.columns.adjusted)
    series = FileCloses(str(bars.ticker), bars.conid, _quoted(closes or adjusted))
    known = vouched or (
        bars.columns.covers_splits
        and len(file.downloads(bars)) == 1
        and _moves_alike(closes or adjusted, adjusted)
        and not pasted_on(closes, adjusted)
    )
    if series.packed.days:
        yield series._replace(kind="plain" if closes else "adjusted", split_adjusted=known)
    if len(adjusted) > 1:
        yield series._replace(packed=_quoted(adjusted), kind="total_return", split_adjusted=True)


def _moves_alike(closes: Closes, adjusted: Closes) -> bool:
    """Whether no split parts the closes from the adjusted ones, as it would if they were raw."""
    if not closes.keys() <= adjusted.keys():
        return False
    ratios = (closes[day] / adjusted[day] for day in sorted(closes))
    return not any(is_split_size(two / one) for one, two in pairwise(ratios))


def _quoted(closes: Closes) -> Packed:
    return pack({day: as_quoted(close) for day, close in closes.items()})
