"""What files or a vendor bring, before it is laid over the stored market data."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import IO

from canary.common.errors import BadInput
from canary.hedging.model.market.records import Days, Filing, Kind, NewsItem
from canary.hedging.model.market.splits import Download

MAX_SHELF_BYTES = 3 * 2**30
_SHORT = 500
_MARK = "\0"


class Shelf:
    """Long texts kept on disk while a load is checked, so that memory does not grow with them."""

    def __init__(self, file: IO[bytes] | None = None) -> None:
        """Without a file, every text stays in memory."""
        self._file = file

    def put(self, text: str) -> str:
        """A short stand-in for a long text, which `get` turns back."""
        if self._file is None or (len(text) <= _SHORT and not text.startswith(_MARK)):
            return text
        body, start = text.encode(), self._file.seek(0, 2)
        if start + len(body) > MAX_SHELF_BYTES:
            raise BadInput(
                f"The filings hold more than {MAX_SHELF_BYTES // 2**30} GiB. Load them in parts."
            )
        return f"{_MARK}{start} {self._file.write(body)}"

    def get(self, text: str) -> str:
        if self._file is None or not text.startswith(_MARK):
            return text
        start, size = map(int, text[1:].split())
        self._file.seek(start)
        return self._file.read(size).decode()


class NumberedNews(NewsItem):
    """An item whose id only counts rows, so that another file may use it for another story."""

    __slots__ = ()

    @classmethod
    def of(cls, symbol: str, day: date, number: int, text: str | None) -> "NumberedNews":
        return cls(day, f"{symbol}|{day}|{number}", text)


class News(dict[str, NewsItem]):
    """One symbol's items by id."""

    def __init__(self, items: Iterable[NewsItem] = ()) -> None:
        self._held: Counter[tuple[date, str | None]] = Counter()
        self._next_number: Counter[date] = Counter()
        for item in items:
            self._put(item)

    def add(self, symbol: str, items: Iterable[NewsItem]) -> list[str]:
        """Lay one file's items over these. No story is lost, and none is kept twice.

        An item corrects the one of its id and day, unless the id only counts. A story whose id is
        taken gets its day's next free number. Returns a warning of either.
        """
        brought: Counter[tuple[date, str | None]] = Counter()
        corrected = renumbered = 0
        for item in items:
            story, old = (item.date, item.text), self.get(item.id)
            brought[story] += 1
            is_held = self._held[story] >= brought[story]
            counts = isinstance(item, NumberedNews)
            if old and old.text == item.text and abs(old.date - item.date).days <= 1:
                if not is_held:  # Its day was read by another rule.
                    self._put(item)
            elif not counts and (old is None or old.date == item.date):
                corrected += old is not None
                self._put(item)
            elif not is_held:
                renumbered += old is not None and "|" not in item.id
                while item.id in self:
                    number = self._next_number[item.date]
                    self._next_number[item.date] += 1
                    item = NumberedNews.of(symbol, item.date, number, item.text)
                self._put(item)
        warnings = {
            "News of {0} corrected items of the same id and day ({1:,}).": corrected,
            "News of {0} used the ids of other stories ({1:,}), and is kept under ids like "
            "{0}|date|0. To correct stories instead, give --replace.": renumbered,
        }
        return [text.format(symbol, count) for text, count in warnings.items() if count]

    def _put(self, item: NewsItem) -> None:
        if old := self.get(item.id):
            self._held[old.date, old.text] -= 1
        self[item.id] = item
        self._held[item.date, item.text] += 1


@dataclass
class MarketBatch:
    """By symbol. A later filing replaces an earlier one of equal date and type."""

    prices: dict[str, list[Download]] = field(default_factory=lambda: defaultdict(list))
    news: dict[str, News] = field(default_factory=lambda: defaultdict(News))
    filings: dict[str, dict[tuple[date, str], Filing]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    same_day: dict[tuple[str, Kind], Days] = field(default_factory=dict)
    """The span of the items that are under the benchmark's rule: see `MarketView.sees_same_day`."""
    warnings: list[str] = field(default_factory=list)
    shelf: Shelf = field(default_factory=Shelf)
    """Where the filings' sections are."""

    def symbols(self) -> list[str]:
        return sorted({*self.prices, *self.news, *self.filings})
