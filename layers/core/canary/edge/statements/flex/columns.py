"""One section's rows, gathered as columns of converted values."""

from collections.abc import Mapping, Sequence
from typing import Any

from canary.common.errors import BadInput
from canary.edge.statements.flex.manifest import Field, Kind, Section
from canary.edge.statements.flex.values import BLANKS, Converter, Malformed, forgiving

TRADE_TIME = Field("tradeTime", "Trade Time", "trade_time", Kind.TIME, "older files' times")
LEVEL_MARKS = ("accountId", "levelOfDetail")

_BATCH = 512
_LONG_RUN = 32

Attributes = Mapping[str, str]
Texts = Sequence[str | None]


class Columns:
    """One section of one statement."""

    def __init__(self, section: Section, convert: Mapping[Kind, Converter]) -> None:
        self.section = section
        self.fields = section.fields + ((TRADE_TIME,) if section.key == "trades" else ())
        self.values: dict[str, list[Any]] = {each.column: [] for each in self.fields}
        self.carried: set[str] = set()
        self.count = 0
        self.other_levels = False
        self.selected: set[str] = set()
        """The attributes of order rows. The Portal selects fields once for all levels."""
        self._convert = convert
        self._names = [name for f in self.fields for name in (f.attribute, *f.spellings)]
        self._batch: list[tuple[str | None, ...]] = []

    def add(self, tag: str, attributes: Attributes) -> None:
        if tag != self.section.row or not self._is_right_level(attributes):
            self.other_levels = True
            if tag == "Order":
                self.selected.update(attributes)
            return
        self._batch.append(tuple(map(attributes.get, self._names)))
        if len(self._batch) == _BATCH:
            self.flush()

    def add_run(self, tag: str, names: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
        """Takes a long run whole. Declines one that is short, or not all of the right level."""
        if tag != self.section.row or len(rows) < _LONG_RUN:
            return False
        texts = dict(zip(names, zip(*rows, strict=True), strict=True))
        marks = {name: set(texts[name]) for name in LEVEL_MARKS if name in texts}
        if any(len(values) > 1 for values in marks.values()):
            return False
        if not self._is_right_level({name: values.pop() for name, values in marks.items()}):
            return False
        self.flush()
        self._append(dict.fromkeys(self._names, (None,) * len(rows)) | texts, len(rows))
        return True

    def flush(self) -> None:
        batch, self._batch = self._batch, []
        if batch:
            self._append(dict(zip(self._names, zip(*batch, strict=True), strict=True)), len(batch))

    def _append(self, texts: Mapping[str, Texts], count: int) -> None:
        for each in self.fields:
            column = self._column_of(each, texts)
            is_constant = column[0] == column[-1] and column.count(column[0]) == count
            distinct = column[:1] if is_constant else column
            values = self.converted(each, self._convert[each.kind], distinct, self.count)
            self.values[each.column] += values * count if is_constant else values
        self.count += count

    def converted(self, field: Field, convert: Converter, texts: Texts, skip: int = 0) -> list[Any]:
        """`skip` rows come before these, which a refusal counts in."""
        try:
            return convert(texts) if field.strict else forgiving(convert, texts)
        except Malformed as error:
            at = skip + texts.index(error.text) + 1
            row = f"{self.section.container}/{self.section.row} row {at}"
            raise BadInput(f"{row}, attribute {field.attribute}: {error}.") from None

    def _is_right_level(self, attributes: Attributes) -> bool:
        wanted, level = self.section.level, attributes.get("levelOfDetail", "")
        if wanted is None or level == wanted:
            return True
        if level.strip() in BLANKS:
            return wanted != "DETAIL" or attributes.get("accountId") != "-"
        return level.strip().upper() == wanted

    def _column_of(self, wanted: Field, texts: Mapping[str, Texts]) -> Texts:
        spellings = [texts[name] for name in (wanted.attribute, *wanted.spellings)]
        present = [
            each for each in spellings if each[0] is not None or each.count(None) < len(each)
        ]
        if present:
            self.carried.add(wanted.attribute)
        if len(present) < 2:
            return (present or spellings)[0]
        return [
            next((text for text in row if text and text.strip() not in BLANKS), None)
            for row in zip(*present, strict=True)
        ]
