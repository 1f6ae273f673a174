"""What the statements say about each contract, gathered from every row that names it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeVar

from canary.common.calendars.exchanges import Calendar
from canary.edge.model.evidence import (
    BrokerClose,
    CorporateAction,
    Evidence,
    Fill,
    Grant,
    Instrument,
    OptionEvent,
    Position,
    Transfer,
)
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ONE, grouped
from canary.edge.review.evidence.identity import canonical_text
from canary.prices.model.closes import Listing
from canary.prices.model.venues import calendar_of

_TERMS = Instrument._fields[1:-1]
CASH_SETTLED = re.compile("SPX|XSP|NDX|XND|RUT|MRUT|DJX|OEX|XEO|VIX|ESTX50|DAX|SMI|CAC40|HSI|N225")
"""Indexes. A statement does not say that an option settles in cash until it has."""
_OPTION_TERMS = ("underlying", "expiry", "strike", "put_call")

Row = TypeVar("Row", Fill, Position, OptionEvent, CorporateAction)


@dataclass(frozen=True)
class Contract:
    conid: str
    symbol: str | None
    former_symbols: tuple[str, ...]
    asset_class: str | None
    currency: str | None
    isin: str | None
    exchange: str | None
    multiplier: Decimal | None
    underlying: str | None
    expiry: date | None
    strike: Decimal | None
    put_call: str | None
    underlying_conid: str | None = None

    @cached_property
    def listing(self) -> Listing:
        symbol = self.symbol or ""
        return Listing(
            self.conid, symbol, self.former_symbols, self.exchange, self.currency, self.isin
        )

    @cached_property
    def calendar(self) -> Calendar | None:
        return calendar_of(self.listing)


class Contracts:
    def __init__(self, evidence: Evidence) -> None:
        self._instruments = _by_conid(evidence.instruments)
        self._rows: dict[str, list[Any]] = defaultdict(list)
        for rows in (evidence.trades, evidence.option_events, evidence.open_positions):
            for conid, named in _by_conid(rows).items():
                self._rows[conid] += sorted(named, key=lambda r: r.day or date.min, reverse=True)
        for conid, named in self._instruments.items():
            if len(named) > 1:
                named.sort(key=lambda row: (row.generated, canonical_text(row)), reverse=True)
            self._rows[conid] += named
        self._contracts = {conid: _contract(conid, rows) for conid, rows in self._rows.items()}
        self._by_name: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for contract in self._contracts.values():
            for name in filter(None, (contract.isin, contract.symbol, *contract.former_symbols)):
                self._by_name[name, contract.currency].add(contract.conid)
        # These rows may say `.OLD`, so they speak only for contracts that nothing else names.
        moved = (*evidence.transfers, *evidence.grants, *evidence.corporate_actions)
        marked = (
            r for r in evidence.mark_to_market if r.asset_class != "CASH" and r.conid not in self
        )
        others = [*sorted(moved, key=canonical_text), *sorted(marked, key=canonical_text)]
        for conid, named in _by_conid(others).items():
            if conid not in self._contracts:
                contract = self._contracts[conid] = _contract(conid, named)
                for name in filter(None, (contract.isin, contract.symbol)):
                    self._by_name.setdefault((name, contract.currency), {conid})
        for conid, contract in list(self._contracts.items()):
            if contract.asset_class in OPTION_CLASSES:
                self._contracts[conid] = replace(
                    contract, underlying_conid=self._underlying(contract)
                )

    def _underlying(self, option: Contract) -> str | None:
        """A stock that the account never held becomes a contract too, since its closes count."""
        stated: str | None = _first(self._rows.get(option.conid, ()), "underlying_conid")
        if stated in self._contracts or not option.underlying:
            return stated if stated in self._contracts else None
        named = self._by_name[option.underlying, option.currency]
        if fitting := {c for c in named if self._contracts[c].asset_class not in OPTION_CLASSES}:
            return fitting.pop() if len(fitting) == 1 else None
        if option.asset_class != "OPT":
            return None
        conid = stated or f"{option.underlying} {option.currency}"
        terms = SimpleNamespace(
            symbol=option.underlying, asset_class="STK", currency=option.currency, multiplier=ONE
        )
        self._contracts[conid] = _contract(conid, [terms])
        named.add(conid)
        return conid

    def __contains__(self, conid: object) -> bool:
        return conid in self._contracts

    def __getitem__(self, conid: str) -> Contract:
        return self._contracts[conid]

    def conid_of(
        self, row: Position | BrokerClose | OptionEvent | Transfer | Grant | CorporateAction
    ) -> str | None:
        """A row without a conid belongs to the one contract that fits it, if just one does."""
        if row.conid:
            return row.conid
        for name in filter(None, (row.isin, row.symbol)):
            if len(fitting := self._by_name.get((name, row.currency), ())) == 1:
                return next(iter(fitting))
        return None

    def named(self, name: str) -> set[str]:
        """The conids with this ISIN or symbol, in any currency."""
        return set().union(*(self._by_name.get((name, each), ()) for each in self._currencies))

    @cached_property
    def _currencies(self) -> set[str | None]:
        return {currency for _, currency in self._by_name}

    def completed(self, row: Row) -> Row:
        """The row, with the terms that it lacks taken from the instrument list. Any row of the
        contract can tell its class."""
        if row.multiplier is not None and row.currency and row.asset_class:
            is_option = row.asset_class in OPTION_CLASSES
            if not is_option or all(getattr(row, term) for term in _OPTION_TERMS):
                return row
        if row.asset_class is None and row.conid in self._contracts:
            row = row._replace(asset_class=self._contracts[row.conid].asset_class)
        listed = self._instruments.get(row.conid or "", ())
        lacking: dict[str, Any] = {
            term: _first(listed, term) for term in _TERMS if getattr(row, term) is None
        }
        return row._replace(**lacking) if listed else row


def _by_conid(rows: Iterable[Any]) -> dict[str, list[Any]]:
    return grouped((row.conid, row) for row in rows if row.conid)


def _contract(conid: str, rows: Sequence[Any]) -> Contract:
    """The latest trade speaks first: later rows may already say `.OLD`."""
    terms = {term: _first(rows, term) for term in _TERMS}
    former = {row.symbol for row in rows} - {None, terms["symbol"]}
    return Contract(conid=conid, former_symbols=tuple(sorted(former)), **terms)


def _first(rows: Iterable[Any], term: str) -> Any:
    for row in rows:
        if (value := getattr(row, term, None)) is not None:
            return value
    return None
