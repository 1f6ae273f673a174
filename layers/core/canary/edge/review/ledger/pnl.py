"""The broker's own P/L on a posting or a position, or the evidence that it lacks."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.evidence import Position
from canary.edge.review.ledger.posting import Posting, in_base
from canary.edge.review.ledger.rates import Rates

_EVIDENCE = ("realized_pnl", "open_pnl", "fx_conversion", "instrument_metadata", "asset_class")


class Pnl(NamedTuple):
    amount: Decimal | None
    """In base currency."""
    missing: str | None = None


def realized_of(posting: Posting) -> Pnl:
    if (amount := posting.realized_base) is not None:
        return Pnl(amount)
    return Pnl(None, "realized_pnl" if posting.realized is None else "fx_conversion")


def open_pnl_of(row: Position, rates: Rates) -> Pnl:
    if (amount := in_base(row.open_pnl, rates.of_row(row.currency, row.fx, row.day))) is not None:
        return Pnl(amount)
    return Pnl(None, "open_pnl" if row.open_pnl is None else "fx_conversion")


def missing_among(
    results: Iterable[Pnl], options: Iterable[Posting | Position] = ()
) -> tuple[str, ...]:
    missing = {each.missing for each in results}
    if any(row.expiry is None or row.strike is None or row.put_call is None for row in options):
        missing.add("instrument_metadata")
    return tuple(name for name in _EVIDENCE if name in missing)
