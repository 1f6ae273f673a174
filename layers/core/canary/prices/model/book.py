"""Everything that Canary holds of outside closes, and how a listing finds its own in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.prices.model.basis import differs, split_near
from canary.prices.model.closes import BENCHMARKS, INDEX_FUNDS, CloseSeries, Listing, OutsideCloses
from canary.prices.model.packed import NO_CLOSES, Closes, Packed
from canary.prices.model.series import FileCloses, unite
from canary.prices.model.tickers import parse_ticker, spellings_of

FILE = "file"
EVERY_SOURCE = "*"

BENCHMARK_LISTINGS = tuple(Listing(symbol, symbol, currency="USD") for symbol in BENCHMARKS)
"""A benchmark's symbol stands in for its conid."""


class Fetched(NamedTuple):
    """What one vendor was last asked about one contract, and the series that it has given."""

    source: str
    conid: str
    symbol: str
    """The broker's symbol when it was asked."""
    mapped: str | None
    """The user's mapping when it was asked."""
    tried_on: date
    asked_on: date | None = None
    """When it last answered, with or without closes."""
    first: date | None = None
    last: date | None = None
    misses: int = 0
    """How often in a row it had nothing, or nothing recent."""
    vendor_symbol: str | None = None
    packed: Packed = NO_CLOSES
    adjusted: Packed = NO_CLOSES
    """Adjusted for dividends too. From one answer, since each dividend changes them all."""


class PriceImport(NamedTuple):
    """A kept file and how it was imported: enough to import it again."""

    original: str
    names: list[str]
    """Of its series, as `first_names` gives them, to tell the user which file is meant."""
    symbol: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    adjusted: bool = False
    unnamed: str | None = None
    """The symbol that its name gave."""
    replace: bool = False
    without: list[str] = []
    """The symbols and conids that were removed since."""


@dataclass
class CloseBook:
    files: list[FileCloses] = field(default_factory=list)
    imports: list[PriceImport] = field(default_factory=list)
    """Those that changed `files`, in their order."""
    set_aside: dict[str, str] = field(default_factory=dict)
    """By its first symbol, why a kept file is no longer used."""
    fetched: dict[tuple[str, str], Fetched] = field(default_factory=dict)
    """By source and conid."""
    source_order: list[str] = field(default_factory=list)
    mappings: dict[str, dict[str, str]] = field(default_factory=dict)
    """By `subject`, then by source or `EVERY_SOURCE`: the symbol to use instead."""
    without_source: set[str] = field(default_factory=set)

    def mapped(self, listing: Listing, source: str) -> str | None:
        return self.mapped_only_for(listing, source) or self.mapped_only_for(listing, EVERY_SOURCE)

    def mapped_only_for(self, listing: Listing, source: str) -> str | None:
        if not self.mappings:
            return None
        targets = (self.mappings.get(name, {}).get(source) for name in subjects_of(listing))
        return next(filter(None, targets), None)

    def has_no_source(self, listing: Listing) -> bool:
        marked = self.without_source
        return bool(marked) and not marked.isdisjoint(subjects_of(listing))

    def fetched_from(self, source: str, listing: Listing) -> Fetched | None:
        """What was fetched under another mapping belongs to another share."""
        held = self.fetched.get((source, listing.conid))
        return held if held and held.mapped == self.mapped(listing, source) else None


def first_names(names: Sequence[str], most: int = 5) -> list[str]:
    return [*names[:most], *[f"{len(names) - most:,} more"] * (len(names) > most)]


def subject(symbol_or_conid: str) -> str:
    """The key of a mapping."""
    return str(parse_ticker(symbol_or_conid))


def subjects_of(listing: Listing) -> list[str]:
    return [subject(name) for name in (listing.conid, listing.symbol, *listing.former_symbols)]


class Finder:
    """Finds listings' series in a book that no longer changes."""

    def __init__(self, book: CloseBook) -> None:
        self._book = book
        self._by_conid: dict[str, list[FileCloses]] = defaultdict(list)
        self._by_symbol: dict[str, list[FileCloses]] = defaultdict(list)
        for file in book.files:
            self._by_conid[file.conid].append(file)
            self._by_symbol[file.symbol].append(file)

    def files_of(self, listing: Listing) -> list[list[FileCloses]]:
        """Groups of files to unite, the best match first."""
        if mapped := self._book.mapped(listing, FILE):
            groups = [self._named([subject(mapped)]) or self._by_conid[mapped]]
            if not groups[0]:
                groups = list(map(self._named, _spellings_of_target(mapped, listing)))
        else:
            # A file that names a conid is that contract's alone, whatever its symbol.
            anyones = listing in BENCHMARK_LISTINGS
            groups = [self._by_conid[listing.conid]] + [
                [file for file in self._named(names) if anyones or not file.conid]
                for names in spellings_of(listing)
            ]
        return [group for at, group in enumerate(groups) if group and group not in groups[:at]]

    def fetched_of(self, listing: Listing) -> list[Fetched]:
        found = (self._book.fetched_from(source, listing) for source in self._book.source_order)
        return [fetched for fetched in found if fetched]

    def united(self, listing: Listing, *, total_return: bool = False) -> list[list[FileCloses]]:
        """The series that each group of files makes: those for scores, or the total returns."""
        return [
            unite(file for file in group if (file.kind == "total_return") == total_return)
            for group in self.files_of(listing)
        ]

    def series_of(self, listing: Listing) -> list[CloseSeries]:
        """The user's own files come first, then the vendors in the order that they are tried."""
        files = [_undisputed(file, group) for group in self.united(listing) for file in group]
        fetched = [(one.source, one.packed.unpack()) for one in self.fetched_of(listing)]
        return files + _split_adjusted(fetched)

    def total_return_of(self, listing: Listing) -> list[CloseSeries]:
        groups = self.united(listing, total_return=True)
        files = [(FILE, _undisputed(file, []).closes) for group in groups for file in group]
        fetched = [(one.source, one.adjusted.unpack()) for one in self.fetched_of(listing)]
        return _split_adjusted([*files, *fetched])

    def outside_closes(self, listings: Sequence[Listing]) -> OutsideCloses:
        def found(among: Iterable[Listing]) -> dict[str, list[CloseSeries]]:
            return {one.conid: series for one in among if (series := self.series_of(one))}

        return OutsideCloses(
            by_conid=found(listings),
            benchmarks=found(BENCHMARK_LISTINGS),
            total_return={
                fund.symbol: series
                for fund in BENCHMARK_LISTINGS
                if fund.symbol in INDEX_FUNDS and (series := self.total_return_of(fund))
            },
            without_source=frozenset(
                listing.conid for listing in listings if self._book.has_no_source(listing)
            ),
        )

    def _named(self, names: Iterable[str]) -> list[FileCloses]:
        return [file for name in dict.fromkeys(names) for file in self._by_symbol.get(name, ())]


def _split_adjusted(by_source: Iterable[tuple[str, Closes]]) -> list[CloseSeries]:
    return [
        CloseSeries(source=source, split_adjusted=True, closes=closes)
        for source, closes in by_source
        if closes
    ]


def _undisputed(file: FileCloses, group: Iterable[FileCloses]) -> CloseSeries:
    """A rival that mostly differs by a split's ratio has the same closes, on another basis."""
    closes = file.packed.unpack()
    disputed: dict[date, tuple[Decimal, ...]] = {
        day: (closes[day], highest) for day, highest in file.disputed.unpack().items()
    }
    for rival in (other for other in group if other is not file and other.kind == file.kind):
        theirs = rival.packed.unpack()
        days = [day for day in theirs if day in closes and differs(closes[day], theirs[day])]
        unexplained = [day for day in days if not split_near(closes[day] / theirs[day])]
        for day in unexplained if 2 * len(unexplained) < len(days) else days:
            disputed.setdefault(day, (closes[day],))
    for day in disputed:
        del closes[day]
    return CloseSeries(
        source=FILE, split_adjusted=file.split_adjusted, closes=closes, disputed=disputed
    )


def _spellings_of_target(mapped: str, listing: Listing) -> Iterable[list[str]]:
    """`FB.US` also finds a file of `FB`; `FB` finds it with the listing's own exchange."""
    ticker = parse_ticker(mapped)
    if ticker.venue:
        return [[ticker.root]]
    return spellings_of(listing._replace(symbol=ticker.root, former_symbols=()))
