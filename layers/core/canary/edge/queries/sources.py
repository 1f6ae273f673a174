"""The largest sources of a result, and the closes that a rebuilt one waits for."""

from collections.abc import Iterator
from decimal import Decimal
from heapq import nlargest

from canary.edge.model.account import Attribution
from canary.edge.model.labels import LINES
from canary.edge.model.review import Figures, Source
from canary.edge.review.arithmetic import CENT

SOURCES = 3


def largest_sources(figures: Figures) -> list[Source]:
    sources = (
        Source(label=label, symbol=symbol, amount_base=amount)
        for label, symbol, amount in _parts(figures.attribution, _stock_symbols(figures))
        if amount and abs(amount) >= CENT / 2
    )
    return nlargest(SOURCES, sources, lambda each: abs(each.amount_base))


def waiting_on_closes(attribution: Attribution) -> list[str]:
    """The contracts whose closes are all that a rebuilt result still lacks."""
    lacking = [e for e in attribution.unvalued if e.line != "equity"]
    if all(each.reason == "market_data_unavailable" for each in lacking):
        return [each.contract or "?" for each in lacking]
    return []


def _parts(
    attribution: Attribution, stocks: set[str | None]
) -> Iterator[tuple[str, str | None, Decimal | None]]:
    for row in attribution.by_symbol:
        if row.symbol_count == 1:
            name = row.symbol or "A contract without a symbol"
            shares = " shares" * bool(row.options_base and row.symbol in stocks)
            part = "" if row.complete else " (as far as valued)"
            yield name + shares + part, row.symbol, row.shares_base
            yield f"{name} options{part}", row.symbol, row.options_base
    for line, label in LINES.items():
        if line != "positions":
            yield label, None, getattr(attribution, f"{line}_base")


def _stock_symbols(figures: Figures) -> set[str | None]:
    """`shares_base` holds futures and bonds too, which are not to be called shares."""
    views = (figures.open_stocks, figures.realized_stocks, figures.overlapping)
    return {row.symbol for view in views for row in view.by_symbol}
