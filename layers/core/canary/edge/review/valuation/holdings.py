"""Each contract's value and result over a period."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.positions import is_contract
from canary.edge.review.ledger.posting import MARGINED_CLASSES, Posting, Sums, base_of, sums_of
from canary.edge.review.ledger.replay import Replay
from canary.edge.review.period import Period, spanning
from canary.edge.review.unknown import Unknown, attempt, required
from canary.edge.review.valuation.prices import PriceBook


@dataclass(slots=True)
class Holding:
    """A contract that was held or moved in a period. Amounts are in base currency."""

    contract: Contract
    postings: Sequence[Posting]
    sums: Sums
    opening_quantity: Decimal | None
    closing_quantity: Decimal | None
    flaw: Unknown | None = None
    """Why its quantities cannot be trusted."""
    opening_value: Decimal | None = None
    closing_value: Decimal | None = None
    own_closing_value: Decimal | None = None
    own_result: Decimal | None = None
    """These two are in its own currency."""
    result: Decimal | None = None
    currency_part: Decimal | None = None
    lack: Unknown | None = None
    """Why it has no result."""

    @property
    def is_margined(self) -> bool:
        return self.contract.asset_class in MARGINED_CLASSES


class Holdings:
    def __init__(self, book: PriceBook, period: Period) -> None:
        self.book = book
        self.ledger = ledger = book.ledger
        self.period = period
        self.are_known = ledger.positions.are_known(period)
        """Whether every contract is sure to be listed."""
        self._actions = [each for each in ledger.actions if period.holds(each.day)]
        reports = () if self.are_known else spanning(ledger.reports.mark_to_market, period)
        summarised = {row.conid for row in reports if is_contract(row)}
        own = ledger.positions.postings_in(period)
        found = {
            conid: holding_of(book, conid, period, own.get(conid, ()), summarised)
            for conid in own.keys() | (ledger.histories.keys() & summarised)
        }
        # An option that was held at the opening could have delivered a stock that never was.
        for held in filter(None, list(found.values())):
            under = held.contract.underlying_conid
            if held.opening_quantity and under and not found.get(under):
                found[under] = holding_of(book, under, period, own.get(under, ()), [under])
        self.by_conid = {conid: each for conid in sorted(found) if (each := found[conid])}
        self._withhold_joined()

    @cached_property
    def symbols(self) -> dict[str, str | None]:
        """By conid, the symbol that a contract is listed under.

        An option goes under its underlying. Contracts that a corporate action joins are named
        after what is still held, and after the parent of a spin-off.
        """
        contracts = [each.contract for each in self.by_conid.values()]
        shares = [each for each in contracts if each.asset_class not in OPTION_CLASSES]
        current = {_plain(old): _plain(e.symbol) for e in shares for old in e.former_symbols}
        current |= {_plain(each.symbol): _plain(each.symbol) for each in shares}
        names = {e.conid: current.get(name := underlying_of(e), name) for e in contracts}
        for action in self._actions:
            if members := sorted(names.keys() & action.conids, key=self._claim_to_the_name):
                merged, name = {names[conid] for conid in members}, names[members[0]]
                if len(merged) > 1:
                    names = {conid: name if old in merged else old for conid, old in names.items()}
        return names

    def _claim_to_the_name(self, conid: str) -> tuple[bool, bool, str]:
        held = self.by_conid[conid]
        has_arrived = any(each.kind == "action" for each in held.postings[:1])
        return not held.closing_quantity, has_arrived and not held.opening_quantity, conid

    def _withhold_joined(self) -> None:
        """Value that moved into a contract with no result would read as another's loss."""
        for action in (*self._actions, *reversed(self._actions)):
            joined = [self.by_conid[conid] for conid in action.conids if conid in self.by_conid]
            if any(each.lack for each in joined):
                for each in joined:
                    each.lack = each.lack or Unknown("corporate_action", action.day)
                    each.result = each.currency_part = None


def holding_of(
    book: PriceBook,
    conid: str,
    period: Period,
    postings: Sequence[Posting],
    listed_anyway: Collection[str | None] = (),
) -> Holding | None:
    """`None` for a contract that was neither held nor moved."""
    ledger, history = book.ledger, book.ledger.histories[conid]
    positions, contract = ledger.positions, history.contract
    postings = [each for each in postings if each.kind != "spun_off"]
    ends = period.opening, period.last
    is_listed = postings or conid in listed_anyway
    if not is_listed and not any(positions.may_hold(contract, day) for day in ends):
        return None
    is_known = positions.are_known(period)
    opening, closing = (positions.of(contract, day) if is_known else None for day in ends)
    holding = Holding(contract, postings, sums_of(postings), opening, closing)
    holding.flaw = _flaw(holding, history.replay, ledger, period)
    holding.lack = holding.flaw or attempt(_value, holding, book, period)
    return holding


def underlying_of(contract: Contract) -> str | None:
    """The symbol of an option's underlying, and of anything else its own."""
    if contract.asset_class not in OPTION_CLASSES:
        return _plain(contract.symbol)
    # An option's symbol begins with its underlying's.
    return _plain(contract.underlying or next(iter((contract.symbol or "").split()), None))


def _flaw(holding: Holding, replay: Replay, ledger: Ledger, period: Period) -> Unknown | None:
    opening = holding.opening_quantity
    closing = holding.closing_quantity
    moved = holding.sums.quantity
    if closing is None and any(map(period.holds, ledger.anchors.unlisted)):
        return Unknown("position_path_unbalanced")
    if opening is None or closing is None or moved is None:
        return Unknown("query_field_missing")
    if replay.has_undated or not holding.contract.asset_class:
        return Unknown("query_field_missing")
    if opening + moved != closing or (replay.imbalance and period.holds(replay.imbalance.day)):
        return Unknown("position_path_unbalanced")
    return None


def _value(holding: Holding, book: PriceBook, period: Period) -> None:
    """Fills in as much as can be known before it raises."""
    prices, opening, closing = book.of(holding.contract.conid), period.opening, period.last

    def converted(amount: Decimal, day: date) -> Decimal:
        return book.ledger.rates.converted(amount, holding.contract.currency, day)

    last = holding.own_closing_value = prices.value(required(holding.closing_quantity), closing)
    holding.closing_value = ZERO if holding.is_margined else converted(last, closing)
    first = prices.value(required(holding.opening_quantity), opening)
    holding.opening_value = ZERO if holding.is_margined else converted(first, opening)
    if holding.sums.cash is not None:
        holding.own_result = last - first + holding.sums.cash
    if holding.is_margined:
        holding.result = converted(required(holding.own_result), closing)
    else:
        holding.result = holding.closing_value - holding.opening_value + base_of(holding.sums)
    with suppress(Unknown):
        holding.currency_part = holding.result - converted(required(holding.own_result), closing)


def _plain(symbol: str | None) -> str | None:
    return symbol and symbol.removesuffix(".OLD").removesuffix(".NEW")
