"""Rows name a contract by its symbol. Only Financial Instrument Information has the conid."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.common.files.cells import heading_key
from canary.common.files.dates import parse_date
from canary.common.files.numbers import is_missing
from canary.edge.model.evidence import Instrument
from canary.edge.review.evidence.overlaps import stand_in
from canary.edge.statements.activity.sheet import Row
from canary.edge.statements.activity.values import Values
from canary.edge.statements.flex.values import MAX_TEXT
from canary.prices.model.venues import BY_EXCHANGE

INSTRUMENTS = "Financial Instrument Information"

_CLASSES = {
    "stocks": "STK",
    "equityandindexoptions": "OPT",
    "optionsonfutures": "FOP",
    "futures": "FUT",
    "forex": "CASH",
    "cfds": "CFD",
    "forexcfds": "FXCFD",
    "warrants": "WAR",
    "structuredproducts": "IOPT",
    "mutualfunds": "FUND",
    "commodities": "CMDTY",
}
_DESCRIBED = re.compile(r"(\S+) +(\d\d)([A-Z]{3})(\d\d) +(\d{1,9}(?:\.\d{1,9})?) +([CP])", re.ASCII)
_OCC = re.compile(r"(\S{1,6}?) *(\d{6})([CP])(\d{8})", re.ASCII)
_DEBT = re.compile("bond|note|treasur|certificates?ofdeposit")
_AFTER_A_BONDS_NAME = re.compile(r" +-?\d+(\.\d+)?%$| - .*")
"""Its yield in Trades, or its description in the summary."""
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_COUNTRIES = {exchange: venue.country for exchange, venue in BY_EXCHANGE.items()}
_EURO_AREA = frozenset({"DE", "FR", "NL", "BE", "PT", "IE", "IT", "ES", "AT", "FI"})
_UNKNOWN = Instrument._make([None] * len(Instrument._fields))


class Option(NamedTuple):
    underlying: str
    expiry: date
    put_call: str
    strike: Decimal

    @property
    def symbol(self) -> str:
        """As Flex spells it."""
        return f"{self.underlying:<6}{self.expiry:%y%m%d}{self.put_call}{self.strike * 1000:08.0f}"


class Contracts:
    def __init__(self, values: Values, generated: int) -> None:
        self._sheet, self._generated = values.sheet, generated
        self._named: dict[object, list[Instrument]] = defaultdict(list)
        self._loosely: dict[object, set[Instrument]] = defaultdict(set)
        self._found: dict[str | None, Instrument] = {}
        self._listed: dict[str | None, Instrument] = {}
        self._retired: dict[str | None, date] = {}
        self.currencies: dict[str | None, str] = {}
        """By conid, as the rows have shown them so far."""
        for row in values.sheet.data(INSTRUMENTS, "Symbol"):
            self._list(row, values)

    @property
    def instruments(self) -> list[Instrument]:
        listed = self._listed.values()
        return [each._replace(currency=self.currencies.get(each.conid)) for each in listed]

    def retire(self, conid: str | None, day: date) -> None:
        """From this day its symbol means its successor, as after a reverse split."""
        self._retired[conid] = day

    def listed(self, isin: str | None, symbol: str) -> Instrument | None:
        """The one listed contract that a description names."""
        by_isin, by_symbol = self._named.get(isin, []), self._named.get(symbol, [])
        for found in ([each for each in by_isin if each in by_symbol], by_isin, by_symbol):
            if len(found) == 1 and (found is not by_symbol or not (isin and found[0].isin)):
                return found[0]
        return None

    def named(self, asset_class: str | None, symbol: str) -> list[Instrument]:
        """One that is not listed gets a stand-in for its conid, the same in every file."""
        symbol = symbol[:MAX_TEXT]
        if asset_class in ("BOND", "BILL") and not self._named.get(symbol):
            symbol = _AFTER_A_BONDS_NAME.sub("", symbol)
        option = option_in(symbol) if asset_class in ("OPT", "FOP") else None
        # A contract that bears the symbol comes before one that bore it.
        listed = sorted(self._named.get(option or symbol, ()), key=lambda e: e.symbol != symbol)
        found = [
            each if option or each.symbol == symbol else each._replace(symbol=symbol)
            for each in listed
            if asset_class in (None, each.asset_class)
        ]
        if not found and len(alike := self._loosely.get((asset_class, _loose(symbol)), ())) == 1:
            return list(alike)
        name = option.symbol if option else symbol
        return found or [self._terms(stand_in(asset_class, name), name, asset_class, option)]

    def find(
        self, asset_class: str | None, symbol: str, currency: str | None, day: date
    ) -> Instrument:
        found = self.named(asset_class, symbol)
        contract = found[0]
        if len(found) > 1:
            contract, *others = self._narrowed(found, currency, day) or found
            if others:  # better no known contract than the wrong one
                conid = stand_in(asset_class, f"{symbol} {currency}")
                contract = contract._replace(conid=conid, isin=None, exchange=None)
        if currency:
            self.currencies.setdefault(contract.conid, currency)
        self._found[contract.conid] = contract
        return contract

    def renamed(self, unmoved: Instrument, conids: Iterable[str | None]) -> Instrument:
        """The one of `conids` that the summary spells as `unmoved`, if just one is of its class."""
        found = filter(None, map(self._found.get, conids))
        alike = [each for each in found if each.asset_class == unmoved.asset_class]
        if len(alike) != 1:
            return unmoved
        self._named[unmoved.symbol] = alike
        return alike[0]

    def _narrowed(
        self, found: list[Instrument], currency: str | None, day: date
    ) -> list[Instrument]:
        living = [each for each in found if day < self._retired.get(each.conid, date.max)]
        found = [each for each in living if each.conid in self._retired] or living
        # Where Trades says `.OLD` for a contract, the bare symbol is its successor's.
        found = [each for each in found if each.conid not in self._traded_as_old] or found
        return [each for each in found if _is_quoted_in(each, currency)] or found

    @cached_property
    def _traded_as_old(self) -> set[str | None]:
        symbols = {row.text("Symbol") for row in self._sheet.data("Trades")}
        old = (self._named.get(each, ()) for each in symbols if each.endswith(".OLD"))
        return {each.conid for contracts in old for each in contracts}

    def _list(self, row: Row, values: Values) -> None:
        asset_class, symbols = class_in(row), _symbols(row.text("Symbol"))
        if not symbols:
            return
        names: list[object] = [*symbols, *(symbol.removesuffix(".OLD") for symbol in symbols)]
        symbol = min(symbols, key=lambda each: each.endswith(".OLD"))
        options = list(filter(None, map(option_in, (symbol, row.text("Description")))))
        if asset_class in ("OPT", "FOP"):
            names += [*options, row.text("Description")]
            padded = (each for each in (symbol, row.text("Description")) if _OCC.fullmatch(each))
            if _DESCRIBED.fullmatch(symbol) and options:
                symbol = next(padded, options[0].symbol)
        isin = row.text("Security ID").upper()
        conid = _conid(row, values) or stand_in(asset_class, symbol)
        contract = self._terms(conid, symbol, asset_class, options[0] if options else None)
        contract = contract._replace(
            isin=isin if _ISIN.fullmatch(isin) else None,
            exchange=_text_or_none(row.text("Listing Exch").upper()),
            multiplier=values.number(row, "Multiplier") or contract.multiplier,
            underlying=_text_or_none(row.text("Underlying")) or contract.underlying,
        )
        contract = self._listed.setdefault(conid, contract)
        self._loosely[asset_class, _loose(symbol)].add(contract)
        if asset_class in ("BOND", "BILL"):
            names.append(row.text("Description"))
        for name in filter(None, {*names, contract.isin}):
            if contract not in self._named[name]:
                self._named[name].append(contract)

    def _terms(
        self, conid: str, symbol: str, asset_class: str | None, option: Option | None
    ) -> Instrument:
        return _UNKNOWN._replace(
            conid=conid,
            symbol=symbol,
            asset_class=asset_class,
            multiplier=Decimal(1) if asset_class in ("STK", "CASH") else None,
            generated=self._generated,
            **(option._asdict() if option else {}),
        )


def class_in(row: Row) -> str | None:
    return _asset_class(row.text("Asset Category"))


@lru_cache(maxsize=4096)
def option_in(symbol: str) -> Option | None:
    """From `ARKK 19SEP25 80 C` or `ARKK  250919C00080000`."""
    if found := _DESCRIBED.fullmatch(symbol.upper()):
        root, day, month, year, strike, right = found.groups()
        if parsed := parse_date(f"{day} {month} 20{year}"):
            return Option(root, next(iter(parsed.readings.values())), right, Decimal(strike))
    elif found := _OCC.fullmatch(symbol):
        with suppress(ValueError):
            expiry = date.fromisoformat(f"20{found[2]}")
            return Option(found[1], expiry, found[3], Decimal(found[4]) / 1000)
    return None


@lru_cache(maxsize=64)
def _asset_class(category: str) -> str | None:
    """Some name their custodian too: `Stocks - Held with ...`."""
    key = heading_key(category.partition(" - ")[0])
    debt = "BILL" if "bill" in key else "BOND" if _DEBT.search(key) else None
    return _CLASSES.get(key) or debt or key.upper()[:20] or None


def _loose(symbol: str) -> str:
    """One contract can be `OXY WS` in one section and `OXYW` in another."""
    return re.sub(r"[ .-]", "", re.sub(r"[ .]WS$", "W", symbol))


def _symbols(cell: str) -> list[str]:
    """A renamed stock has several."""
    return [symbol.strip()[:MAX_TEXT] for symbol in cell.split(",")[:20] if symbol.strip()]


def _conid(row: Row, values: Values) -> str | None:
    """A spreadsheet may have rounded it to `1.66E+08`, which names no contract."""
    with suppress(BadInput):
        if "E" not in row.text("Conid").upper() and (conid := values.number(row, "Conid")):
            return f"{conid:.0f}"
    return None


def _text_or_none(text: str) -> str | None:
    return None if is_missing(text) else text[:MAX_TEXT]


def _is_quoted_in(contract: Instrument, currency: str | None) -> bool:
    """Tells apart two listings with one symbol. A currency's code begins with its country's."""
    country = _COUNTRIES.get(contract.exchange or "")
    return country in _EURO_AREA if currency == "EUR" else country == (currency or "")[:2]
