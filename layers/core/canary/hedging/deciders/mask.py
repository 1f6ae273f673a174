"""The market with nothing left in it that a model could remember, but the returns themselves.

The tools are handed a whole other view, so no reply or error has anything real to give away.
"""

import hashlib
import re
from collections.abc import Sequence
from datetime import date, timedelta

from canary.common.calendars.nyse import sessions_between
from canary.common.checking import iso_day
from canary.common.errors import BadInput
from canary.hedging.deciders.base import Situation, today
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.memory import MemoryMarket
from canary.hedging.model.market.records import Pool, PriceSeries
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import DayRecord, Pair, Run

FIRST_DAY = date(2301, 1, 7)
"""Every run begins on this Monday. No holiday is known so far ahead, and sessions follow one
another as weekdays do, so the pattern of closures does not tell the year."""
_NAMES = 100_000
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:(?:19|20)\d\d|['’]\d\d)"
_DATES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+Z?)?",
    r"\d{4}\s*[年년]\s*(?:\d\d?\s*[月월])?\s*(?:\d\d?\s*[日일])?",
    r"\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?",
    rf"(?:{_DAY}(?:\s+of|\.)?[-/\s]*{_MONTH}|{_MONTH}[-/\s]*{_DAY})(?:,?[-/\s]*(?:{_YEAR}|\d\d))?",
    rf"(?:{_MONTH},?|\d\d?/)[-\s]*{_YEAR}",
    rf"(?:[qh][1-4]|[1-4][qh]|fy)[-\s]*(?:{_YEAR}|\d\d)",
    r"(?:19|20)\d\d(?:[01]\d[0-3]\d|[-/][01]?\d|-?[qw]\d\d?)?",
)
_DATE = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(_DATES)})(?![a-z0-9])", re.IGNORECASE)
"""A date as people write one in English, down to a bare year."""


class Mask:
    """Of one run on one day. Names, dates and prices stay the same on all its days."""

    def __init__(self, view: MarketView, started: date, formation_days: int) -> None:
        self._real = view
        sessions = sessions_between(started - timedelta(formation_days), today(view))
        before = sum(day <= started for day in sessions) - 1
        self._started = sessions[before]
        self._days = {day: _weekday(at - before) for at, day in enumerate(sessions)}
        self.names = _made_up_names(view.loaded(), self._started)
        """By real symbol."""
        self.history_from = _weekday(-before)
        pool = Pool("pool", tuple(sorted(self.names.values())))
        prices_alone = MemoryMarket(self._prices, MarketBatch())
        self.view = _MaskedView(prices_alone, pool, self._days[sessions[-1]])

    def _prices(self, name: str) -> PriceSeries:
        """From the formation's first day on, and 100 on the run's first."""
        dates, prices, _ = self._real.prices(self._symbol(name), min(self._days))
        known = {day: p for day, p in zip(dates, prices, strict=True) if day in self._days}
        base = known.get(self._started) or next(iter(known.values()), 1.0)
        rebased = tuple(float(f"{100 * price / base:.6g}") for price in known.values())
        return PriceSeries(tuple(map(self._days.__getitem__, known)), rebased, (None,) * len(known))

    def situation(self, real: Situation) -> Situation:
        pair, days = Pair(*map(self.names.__getitem__, real.pair)), self._days

        def masked(records: Sequence[DayRecord]) -> tuple[DayRecord, ...]:
            return tuple(
                DayRecord(day, *prices, record.action)
                for record in records
                if (day := days.get(record.date)) and (prices := self.view.pair_prices(pair, day))
            )

        run = real.run and Run(
            pair=pair,
            model=real.run.model,
            records=masked(real.run.records),
            extras={days[day]: keys for day, keys in real.run.extras.items() if day in days},
            figures={days[day]: kept for day, kept in real.run.figures.items() if day in days},
        )
        return Situation(pair, FIRST_DAY, real.side, list(masked(real.trades)), None, run)

    def real_pair(self, pair: Pair) -> Pair:
        return Pair(*map(self._symbol, pair))

    def hide(self, text: str) -> str:
        """The owner's instructions, with the pool's symbols and any dates masked."""

        def day(found: re.Match[str]) -> str:
            return str(self._days.get(iso_day(found[0]) or date.min, "(a date)"))

        never_priced = dict.fromkeys(self._real.pool, "(a symbol)")
        return _replaced(_DATE.sub(day, text), never_priced | self.names)

    def reveal(self, text: str) -> str:
        """The model's reason, with the real symbols and dates. Its prices stay rebased."""
        real = {name: symbol for symbol, name in self.names.items()}
        real |= {str(self._days[day]): str(day) for day in self._days}
        capitals = text.upper()
        return _replaced(text, {word: real[word] for word in real if word in capitals})

    def _symbol(self, name: str) -> str:
        return next(symbol for symbol, made_up in self.names.items() if made_up == name)


class _MaskedView(MarketView):
    def member(self, text: str) -> str:
        """A guess is not repeated, as it may be a real symbol."""
        if text.strip().upper() not in self.pool:
            raise BadInput(f"That is not in the pool: {', '.join(self.pool)}.", code="not_in_pool")
        return super().member(text)


def _weekday(offset: int) -> date:
    weeks, days = divmod(offset, 5)
    return FIRST_DAY + timedelta(7 * weeks + days)


def _made_up_names(symbols: Sequence[str], started: date) -> dict[str, str]:
    """Neither a name nor its place in the pool tells the symbol, and each run has its own."""
    names: dict[int, str] = {}
    for symbol in sorted(symbols):
        number = int(hashlib.sha256(f"{started} {symbol}".encode()).hexdigest(), 16) % _NAMES
        while number in names:
            number = (number + 1) % _NAMES
        names[number] = symbol
    return {symbol: f"Z{number:05}" for number, symbol in names.items()}


def _replaced(text: str, words: dict[str, str]) -> str:
    """The words are in capitals, and are found in any case. A lone letter may be an article."""
    if not words:
        return text
    longest_first = sorted(words, key=len, reverse=True)
    forms = (f"(?i:{re.escape(word)})" if word[1:] else re.escape(word) for word in longest_first)
    pattern = rf"(?<![^\W_])({'|'.join(forms)})(?![^\W_])"
    return re.sub(pattern, lambda found: words[found[0].upper()], text, flags=re.ASCII)
