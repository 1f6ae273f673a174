"""The series that are held: list them, point a contract at another, or remove one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from canary.common.errors import BadInput, NotFound
from canary.common.record import Record
from canary.common.store.base import Store
from canary.prices.model.book import (
    BENCHMARK_LISTINGS,
    EVERY_SOURCE,
    FILE,
    CloseBook,
    Finder,
    subject,
    subjects_of,
)
from canary.prices.model.closes import Listing
from canary.prices.model.packed import NO_CLOSES, Packed
from canary.prices.model.series import FileCloses, unite
from canary.prices.model.tickers import is_symbol
from canary.prices.store.closes import read_book, update_book


class HeldSeries(Record):
    symbol: str
    """As the source spells it."""
    source: str
    first: date
    last: date
    closes: int
    used_for: tuple[str, ...]
    """The traded symbols and benchmarks that find it."""
    disputed: tuple[date, ...] = ()
    """The days on which files differ."""


class SymbolMapping(Record):
    symbol: str
    source: str | None
    """None: every source."""
    use: str


class UnknownSymbol(Record):
    symbol: str
    source: str
    asked_on: date


class PriceList(Record):
    series: tuple[HeldSeries, ...]
    mappings: tuple[SymbolMapping, ...]
    without_source: tuple[str, ...]
    unknown: tuple[UnknownSymbol, ...]
    """What a vendor had no closes for."""
    without_closes: tuple[str, ...]
    """Traded symbols with no series, and not marked as having no source."""
    set_aside: tuple[str, ...]
    """Why kept files are no longer used."""


Users = defaultdict[tuple[str, str], list[Listing]]
"""By a file series' symbol and conid, the traded listings and benchmarks that find it."""


def users_of_files(book: CloseBook, listings: Sequence[Listing]) -> Users:
    finder = Finder(book)
    users: Users = defaultdict(list)
    for listing in (*listings, *BENCHMARK_LISTINGS):
        for key in {file[:2] for group in finder.files_of(listing) for file in group}:
            users[key].append(listing)
    return users


def list_prices(store: Store, listings: Sequence[Listing]) -> PriceList:
    book = read_book(store)
    finder = Finder(book)
    lacking = [
        listing
        for listing in listings
        if not finder.files_of(listing)
        and not any(fetched.packed.days for fetched in finder.fetched_of(listing))
        and not book.has_no_source(listing)
    ]
    series = [*_file_series(book, listings), *_fetched_series(book)]
    return PriceList(
        series=tuple(sorted(series, key=lambda one: one.symbol)),
        mappings=tuple(
            SymbolMapping(symbol=name, source=None if source == EVERY_SOURCE else source, use=use)
            for name, targets in book.mappings.items()
            for source, use in targets.items()
        ),
        without_source=tuple(sorted(book.without_source)),
        unknown=tuple(
            UnknownSymbol(symbol=fetched.symbol, source=fetched.source, asked_on=fetched.asked_on)
            for listing in lacking
            for fetched in finder.fetched_of(listing)
            if fetched.asked_on
        ),
        without_closes=tuple(sorted({listing.symbol for listing in lacking})),
        set_aside=tuple(book.set_aside.values()),
    )


def map_symbol(store: Store, symbol: str, use: str, *, source: str | None = None) -> None:
    """Find the closes of a traded symbol or conid under `use`, at one source or at all."""
    name, use = _subject(symbol), _checked(use)

    def change(book: CloseBook) -> None:
        book.mappings.setdefault(name, {})[source or EVERY_SOURCE] = use
        book.without_source.discard(name)

    update_book(store, change)


def mark_without_source(store: Store, symbol: str) -> None:
    """No vendor is asked for it any more, and its missing closes no longer degrade the review."""
    name = _subject(symbol)
    update_book(store, lambda book: book.without_source.add(name))


def unmap_symbol(store: Store, symbol: str, *, source: str | None = None) -> bool:
    """Undo one source's mapping, or every mapping and mark. Whether there was any."""
    name = _subject(symbol)

    def change(book: CloseBook) -> bool:
        targets = book.mappings.pop(name, {})
        if source:
            if others := {key: use for key, use in targets.items() if key != source}:
                book.mappings[name] = others
            return source in targets
        marked = name in book.without_source
        book.without_source.discard(name)
        return marked or bool(targets)

    return update_book(store, change)


def remove_series(store: Store, symbols: Sequence[str], *, source: str | None = None) -> int:
    """Forget these symbols' closes, and return how many there were. The originals stay."""
    names = {_subject(symbol): symbol for symbol in symbols}

    def change(book: CloseBook) -> int:
        files = [file for file in book.files if source in (None, FILE) and names.keys() & file[:2]]
        fetched = {
            key: known
            for key, one in book.fetched.items()
            if source in (None, one.source)
            and (
                known := names.keys()
                & subjects_of(Listing(one.conid, one.symbol, (one.vendor_symbol or "",)))
            )
        }
        found = {name for file in files for name in file[:2]}.union(*fetched.values())
        found |= {name for name in names if book.set_aside.pop(name, None)}
        if absent := [written for name, written in names.items() if name not in found]:
            raise NotFound(
                f"No closes of {', '.join(absent)} are held{f' from {source}' if source else ''}, "
                "and nothing was removed. `canary prices list` shows what is."
            )
        gone = set(files)
        book.files = [file for file in book.files if file not in gone]
        removed = sorted(names) if files else []
        book.imports = [one._replace(without=[*one.without, *removed]) for one in book.imports]
        packs = [file.packed for file in files if file.kind != "total_return"]
        return sum(packed.size for packed in packs + [book.fetched.pop(k).packed for k in fetched])

    return update_book(store, change)


def _subject(symbol: str) -> str:
    return subject(_checked(symbol))


def _checked(symbol: str) -> str:
    if not is_symbol(symbol.strip()):
        raise BadInput(f"{symbol[:40]!r} is not a symbol or a conid.")
    return symbol.strip()


def _file_series(book: CloseBook, listings: Sequence[Listing]) -> Iterator[HeldSeries]:
    users = users_of_files(book, listings)
    groups: dict[tuple[str, str], list[FileCloses]] = defaultdict(list)
    for file in book.files:
        if file.kind != "total_return":
            groups[file.symbol, file.conid].append(file)
    for key, files in groups.items():
        for one in unite(files):
            yield _held(files[0].name, FILE, one.packed, users[key], one.disputed)


def _fetched_series(book: CloseBook) -> Iterator[HeldSeries]:
    for one in book.fetched.values():
        listing = Listing(one.conid, one.symbol)
        users = [listing] if book.fetched_from(one.source, listing) else []
        if one.packed.days:
            yield _held(one.vendor_symbol or one.symbol, one.source, one.packed, users)


def _held(
    symbol: str, source: str, packed: Packed, users: list[Listing], disputed: Packed = NO_CLOSES
) -> HeldSeries:
    return HeldSeries(
        symbol=symbol,
        source=source,
        first=packed.first,
        last=packed.last,
        closes=packed.size,
        used_for=tuple(dict.fromkeys(user.symbol for user in users)),
        disputed=disputed.dates,
    )
