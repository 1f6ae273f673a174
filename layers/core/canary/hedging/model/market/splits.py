"""Keeping splits out of returns: downloads are joined on one basis, or refused."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from operator import truediv
from statistics import median
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.hedging.model.market.records import Bar, PriceSeries
from canary.hedging.model.market.view import MarketView
from canary.prices.model.basis import (
    AS_IT_IS,
    compare,
    factor_text,
    is_split_size,
    pasted_on,
    split_near,
)
from canary.prices.model.packed import Closes

_IF_REAL = (
    "Load one download of adjusted closes with `canary hedging load --replace`. If the move is "
    "real, load the file with --adjusted."
)


class Download(NamedTuple):
    """One symbol's prices from one file or vendor, or as they are stored."""

    name: str
    series: PriceSeries
    adjusted: bool = True
    """Whether it is known to be adjusted for splits, so that its own jumps are real."""
    suspect: Sequence[date] = ()
    """Jumps that an earlier release stored unchecked. They stay until a download vouches."""


def rescaled(bar: Bar, scale: float) -> Bar:
    """A split changes the volume too. Where its ratio cannot be told, the volume is unknown."""
    split = split_near(Decimal(scale)) if is_split_size(scale) else AS_IT_IS
    volume = round(bar.volume / split) if bar.volume is not None and split else None
    return Bar(bar.price * scale, volume)


def jumps_in(series: PriceSeries) -> dict[date, float]:
    """Each price that is a split's size away from the one before, as a multiple of that one."""
    moves = map(truediv, series.prices[1:], series.prices)
    return {d: move for d, move in zip(series.dates[1:], moves, strict=True) if is_split_size(move)}


def unexplained_jumps(series: PriceSeries) -> list[date]:
    """Those of `jumps_in`, less any that a rush of trading shows to be news.

    A split leaves the value traded much as it was. One of 2 for 1 or more may draw a crowd.
    """
    dates, prices, volumes = series

    def is_news(at: int, move: float) -> bool:
        *before, own = (prices[n] * (volumes[n] or 0) for n in range(max(at - 20, 0), at + 1))
        return 0.58 < move < 1.7 and len(before) >= 5 and own >= 3 * median(before) > 0

    jumps = jumps_in(series).items()
    return [day for day, move in jumps if not is_news(bisect_left(dates, day), move)]


def refuse_split_jumps(view: MarketView, symbols: Iterable[str], start: date, end: date) -> None:
    """Raises `BadInput` (`suspected_split`) if a return within these days may be a split."""
    for symbol in symbols:
        for day in view.suspect_days(symbol, start, end):
            if move := jumps_in(view.prices(symbol, start, day)).get(day):
                raise _jump(symbol, day, move, f"in prices not known to be adjusted. {_IF_REAL}")


def refuse_pasted(symbol: str, name: str, closes: Closes, adjusted: Closes) -> None:
    if day := pasted_on(closes, adjusted):
        move = adjusted[day] / adjusted[max(each for each in adjusted if each < day)]
        raise _jump(symbol, day, float(move), f"so {name} may join two downloads. {_IF_REAL}")


def join(symbol: str, downloads: Sequence[Download], warnings: list[str]) -> Download:
    """One series, on the basis of the download that ends last. On a day, the later listed wins."""
    series = downloads[0].series if len(downloads) == 1 else _joined(symbol, downloads, warnings)
    holders: dict[date, list[Download]] = defaultdict(list)
    for each in downloads:
        for day in jumps_in(each.series):
            holders[day].append(each)
    suspect = []
    for day, move in jumps_in(series).items():
        own = holders[day]
        if any(each.adjusted and day not in each.suspect for each in own):
            continue
        if not own:
            remedy = "Load a file that has both that day and the one before, or give --replace."
            raise _jump(symbol, day, move, f"just where two downloads meet. {remedy}")
        if not own[-1].adjusted:
            raise _jump(symbol, day, move, f"and {own[-1].name} has no adjusted close. {_IF_REAL}")
        suspect.append(day)
    return Download(symbol, series, suspect=suspect)


def _joined(symbol: str, downloads: Sequence[Download], warnings: list[str]) -> PriceSeries:
    bars: dict[date, Bar] = {}
    places: dict[date, int] = {}
    first, last = date.max, max(each.series.dates[-1] for each in downloads)
    by_end = sorted(enumerate(downloads), key=lambda each: each[1].series.dates[-1])
    for place, (name, series, *_) in reversed(by_end):
        own = series.bars()
        shared = {
            day: (Decimal(repr(bars[day].price)), Decimal(repr(bar.price)))
            for day, bar in own.items()
            if day in bars
        }
        staggered = series.dates[0] < first and series.dates[-1] < last
        factor, differing = compare(shared, staggered=staggered)
        if factor is None and any(places.get(day, -1) < place for day in own):
            other = downloads[places[differing[0]]].name
            raise BadInput(
                f"{symbol} differs between {name} and {other} on {len(differing):,} days, from "
                f"{differing[0]} on, and not by one factor. Load one of them with --replace."
            )
        if factor and factor != 1:
            new = own.keys() - shared.keys()
            if new:
                warnings.append(
                    f"{symbol} in {name} is multiplied by {factor_text(factor)} to meet the later "
                    "prices, as after a split or a dividend."
                )
            own = {day: rescaled(own[day], float(factor)) for day in (*new, *differing)}
        for day, bar in own.items():
            if places.get(day, -1) < place:
                bars[day], places[day] = bar, place
        first = min(first, series.dates[0])
    return PriceSeries.of(bars)


def _jump(symbol: str, day: date, move: float, circumstance: str) -> BadInput:
    moved = f"{'rises' if move > 1 else 'falls'} {abs(move - 1):,.0%}"
    return BadInput(
        f"{symbol} {moved} on {day}, as in a split, {circumstance}", code="suspected_split"
    )
