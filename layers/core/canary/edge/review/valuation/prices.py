"""The price book: a contract's close on a day, where it came from, and how it was checked."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from operator import attrgetter

from canary.common.calendars.exchanges import Calendar
from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import MarkToMarket, Position
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES, Lack
from canary.edge.review.arithmetic import ONE, ZERO
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.evidence.fills import unit_value
from canary.edge.review.ledger.ledger import History, Ledger
from canary.edge.review.ledger.positions import is_contract
from canary.edge.review.ledger.posting import MARGINED_CLASSES
from canary.edge.review.period import Period, close_before
from canary.edge.review.unknown import required
from canary.edge.review.valuation.checks import NEAR, Closes, check_price, is_far_from_fill
from canary.edge.review.valuation.series import (
    BROKER,
    SPLIT_LIKE,
    BrokerCloses,
    LaterCloses,
    Series,
    Sessions,
    Trade,
)
from canary.edge.review.valuation.splits import Split, listed_splits
from canary.prices.model.closes import CloseSeries, OutsideCloses

MARGIN = 45 * DAY
"""Outside closes are kept this far beyond the days held: more than any check looks around."""
_PRICED_BY_THE_UNIT = ELIGIBLE_CLASSES | OPTION_CLASSES | MARGINED_CLASSES
"""Any other class may be priced in per cent, so the value of a position says more."""
_HOLIDAYS = [DAY * days for days in range(1, 6)]


class PriceBook:
    """A ledger with the closes that value it. It serves any period."""

    def __init__(self, ledger: Ledger, outside: OutsideCloses) -> None:
        self.ledger = ledger
        self._days = _days_priced(ledger)
        self.outside = outside
        self.splits = listed_splits(ledger)
        self._positions: dict[str | None, dict[date, Position]] = defaultdict(dict)
        self._reported: dict[str | None, dict[date, Decimal]] = defaultdict(dict)
        for conid, day, price in _summary_prices(ledger.reports.mark_to_market):
            self._reported[conid][day] = price
        for row in ledger.reports.open_positions:
            self._positions[row.conid][row.day] = row
            if row.mark_price is not None:
                self._reported[row.conid][row.day] = row.mark_price
        self._strikes: dict[str | None, dict[date, Decimal]] = defaultdict(dict)
        for history in ledger.histories.values():
            if (option := history.contract).strike and history.postings:
                self._strikes[option.underlying_conid][history.postings[0].day] = option.strike
        self._sessions: dict[Calendar | None, Sessions | None] = {}
        self._prices: dict[str, Prices] = {}
        # Where two files differ, the broker's closes decide.
        disputed = [
            c for c, held in outside.by_conid.items() if any(each.disputed for each in held)
        ]
        decided = {
            c: [s.decided_by(self.of(c).broker) for s in outside.by_conid[c]] for c in disputed
        }
        self.outside = _within(
            replace(outside, by_conid={**outside.by_conid, **decided}), self._days
        )
        self._prices.clear()

    def of(self, conid: str) -> "Prices":
        if conid not in self._prices:
            history = self.ledger.histories[conid]
            is_stock = history.contract.asset_class in ELIGIBLE_CLASSES
            self._prices[conid] = Prices(
                history,
                self._positions.get(conid, {}),
                self._reported.get(conid, {}),
                self.ledger.daily_closes.get(conid, {}),
                self.outside.by_conid.get(conid, ()) if is_stock else (),
                self._sessions_of(history.contract.calendar) if is_stock else None,
                self.splits.get(conid, ()),
                self._strikes.get(conid, {}),
            )
        return self._prices[conid]

    def unit_in_base(self, conid: str, day: date) -> Decimal:
        """What a quantity of one is worth at that day's close."""
        prices = self.of(conid)
        return self.ledger.rates.converted(prices.unit(day), prices.contract.currency, day)

    def _sessions_of(self, calendar: Calendar | None) -> Sessions | None:
        if calendar not in self._sessions:
            first, last = self._days
            is_known = calendar and calendar.covers(self.ledger.held.last)
            days = calendar.sessions_between(first, last) if calendar and is_known else None
            self._sessions[calendar] = None if days is None else Sessions(days, frozenset(days))
        return self._sessions[calendar]


def _within(outside: OutsideCloses, days: Period) -> OutsideCloses:
    def cut(series: CloseSeries) -> CloseSeries:
        if series.closes and days.holds(min(series.closes)) and days.holds(max(series.closes)):
            return series
        return replace(series, closes={d: c for d, c in series.closes.items() if days.holds(d)})

    def all_cut(held: Mapping[str, Sequence[CloseSeries]]) -> dict[str, list[CloseSeries]]:
        found = {name: [each for each in map(cut, held[name]) if each.closes] for name in held}
        return {name: series for name, series in found.items() if series}

    return OutsideCloses(
        by_conid=all_cut(outside.by_conid),
        benchmarks=all_cut(outside.benchmarks),
        total_return=all_cut(outside.total_return),
        without_source=outside.without_source,
    )


def _days_priced(ledger: Ledger) -> Period:
    """A rebooking can bring in a trade from before the statements, but not from decades before."""
    first, last = ledger.held
    starts = [each.postings[0].day for each in ledger.histories.values() if each.postings]
    return Period(max(min([first, *starts]), first - 3650 * DAY) - MARGIN, last + MARGIN)


@dataclass(frozen=True)
class Prices:
    """One contract's, in its own currency. The broker's close wins on every day that has one."""

    history: History
    positions: Mapping[date, Position]
    reported: Closes
    """From Open Positions and the mark-to-market summary."""
    daily: Closes
    """From Prior Period Positions."""
    outside: Sequence[CloseSeries]
    sessions: Sessions | None
    splits: Sequence[Split]
    strikes: Closes
    """Of the options on it, by the day on which each was first traded."""

    @property
    def contract(self) -> Contract:
        return self.history.contract

    @cached_property
    def broker(self) -> Closes:
        on_fills = {each.day: each.close for each in self.history.postings if each.close}
        return {**on_fills, **self.daily, **self._marks()}

    def _marks(self) -> Closes:
        """A statement may end on a Sunday or a holiday, with the close of the session before."""
        on_sessions = {self.last_session(day): mark for day, mark in self.reported.items()}
        return {**on_sessions, **self.reported}

    @cached_property
    def series(self) -> list[Series]:
        """Each outside series with the broker's closes, or else the broker's alone."""
        # Marks and closes on fills are no series by themselves: they would score a chance few.
        brokers = BrokerCloses(
            self.broker if self.outside or self.daily else {},
            sorted(self.daily),
            {*self.daily, *self._marks()},
            [each.day for each in self.splits],
            self.history.was_flat,
        )
        return [Series(each, brokers, self.sessions) for each in self.outside or (None,)]

    def after(self, trade: Trade, through: date) -> LaterCloses:
        """Of several sources, the first that prices the most horizons and was checked."""
        if len(self.series) == 1:
            return self.series[0].after(trade, through)
        return max(
            (series.after(trade, through) for series in self.series),
            key=lambda later: (
                sum(horizon.problem is None for horizon in later.horizons),
                later.check in ("verified", "rescaled"),
            ),
        )

    def value(self, quantity: Decimal, day: date) -> Decimal:
        if not quantity:
            return ZERO
        row = self._position(day)
        if row and row.value is not None and row.quantity == quantity:
            return row.value
        return quantity * self.unit(day)

    def unit(self, day: date) -> Decimal:
        """The value of a quantity of one. Raises `Unknown` for want of a price."""
        price, size = self._brokers(day), unit_value(self.contract)
        if price is None or size is None or self.contract.asset_class not in _PRICED_BY_THE_UNIT:
            row = self._position(day)
            if row and row.value is not None and row.quantity:
                return row.value / row.quantity
        return (self._outside_close(day) if price is None else price) * required(size)

    def is_marked(self, day: date) -> bool:
        """Whether the broker itself values it that day."""
        row = self._position(day)
        return (row is not None and row.value is not None) or self._brokers(day) is not None

    def last_session(self, day: date) -> date:
        return _same_close(self.contract.calendar, day)[0]

    def session_after(self, day: date, count: int) -> date | None:
        """The session that is `count` after `day`, if the series reaches it."""
        at = bisect_right(self._longest_run, day) + count - 1
        return self._longest_run[at] if at < len(self._longest_run) else None

    @cached_property
    def _longest_run(self) -> Sequence[date]:
        return max((each.sessions for each in self.series), key=len)

    def line(self, period: Period) -> tuple[str, dict[date, Decimal]]:
        """A source and its closes to draw: the first outside one that fits, else the broker."""
        source, closes, factor = BROKER, self.broker, ONE
        for series in self.series:
            if series.outside and (fitting := self.factor(series, period.last)):
                source, closes, factor = series.source, series.outside, fitting
                break
        days = sorted(day for day in closes if period.opening <= day <= period.last)
        return source, {day: closes[day] * factor for day in days}

    def factor(self, series: Series, day: date) -> Decimal | None:
        """What brings a series to the broker's nearest price, with no split between the two."""
        closes, days = series.outside, self._days_checked
        splits = [each.day for each in self.splits if each.ratio != ONE]
        start = bisect_left(days, max((d for d in splits if d <= day), default=date.min))
        end = bisect_left(days, min((d for d in splits if d > day), default=date.max))
        at = bisect_right(days, day, start, end)
        sides = (range(at - 1, start - 1, -1), range(at, end))
        nearest = (next((days[i] for i in side if days[i] in closes), None) for side in sides)
        checked = min(filter(None, nearest), key=lambda each: abs(each - day), default=None)
        if checked is None:
            return None if splits else ONE
        return check_price(self.broker.get(checked), closes[checked], self._paid.get(checked))[1]

    def ratio_while_flat(self, sold: date, end: date) -> Decimal | None:
        """A split while none was held has no row, and shows only in prices.

        One where nothing points to a split, and `None` where prices jump unexplained.
        """
        for series in self.series:
            if series.outside:
                before, after = self.factor(series, sold), self.factor(series, end)
                if before and after and abs(before / after - 1) > 3 * NEAR:
                    return before / after
                if before and after:
                    return None if series.first_suspect_day(sold, before, None) <= end else ONE
        before, after = (self.broker.get(day) or self._paid.get(day) for day in (sold, end))
        is_jump = before and after and max(before, after) >= min(before, after) * SPLIT_LIKE
        return None if is_jump else ONE

    @cached_property
    def _paid(self) -> Closes:
        """A fill's price stands in for a check where it has no close, and else a strike does."""
        fills = (each for each in self.history.postings if each.kind in ("order", "booked"))
        paid = {each.day: each.price for each in fills if each.price and not each.close}
        return paid if paid or self.broker else self.strikes

    @cached_property
    def _days_checked(self) -> list[date]:
        return sorted({*self.broker, *self._paid})

    def _brokers(self, day: date) -> Decimal | None:
        days = (day, *_same_close(self.contract.calendar, day))
        return next((self.broker[each] for each in days if each in self.broker), None)

    def _position(self, day: date) -> Position | None:
        days = _same_close(self.contract.calendar, day) if self.positions else ()
        return next((self.positions[each] for each in days if each in self.positions), None)

    def _outside_close(self, day: date) -> Decimal:
        reason: Lack = "market_data_unavailable"
        if self.contract.asset_class not in ELIGIBLE_CLASSES:
            is_option = self.contract.asset_class in OPTION_CLASSES
            reason = "option_not_marked" if is_option else "not_marked"
        for series in self.series if self.outside else ():
            if close := self._last_close(series, day):
                factor = self.factor(series, day) or self._factor_before_split(series, day)
                if factor and not series.shifts.near(day):
                    return close * factor
                reason = "price_mismatch"
        # Prior Period Positions leaves out a day on which the price stood still.
        return required(_between_closes(self.daily, day), reason, day)

    def _last_close(self, series: Series, day: date) -> Decimal | None:
        """That of the last session up to `day`. Without a calendar, a short gap is a holiday."""
        close = series.outside.get(self.last_session(day))
        return close or (None if self.contract.calendar else _between_closes(series.outside, day))

    def _factor_before_split(self, series: Series, day: date) -> Decimal | None:
        """For a day before a split, where the broker's prices all come after it."""
        later = [each for each in self.splits if each.day > day]
        if len(later) != 1 or not (ratio := later[0].ratio) or not is_far_from_fill(ratio, ONE):
            return None
        split, days = later[0].day, self._days_checked
        factor = self.factor(series, split) if days and days[0] >= split else None
        eve, after = self._last_close(series, split - DAY), self._last_close(series, split)
        if not (factor and eve and after):
            return None
        is_raw = abs((eve / after / ratio).ln()) < abs((eve / after).ln())
        return factor if is_raw else factor * ratio


@lru_cache(maxsize=8192)  # decades of days
def _same_close(calendar: Calendar | None, day: date) -> Sequence[date]:
    """The last session up to `day`, and the closed days after it."""
    is_open = calendar.is_session if calendar else is_weekday
    while not is_open(day):
        day -= DAY
    days = [day]
    while not is_open(days[-1] + DAY):
        days.append(days[-1] + DAY)
    return tuple(days)


def _between_closes(closes: Closes, day: date) -> Decimal | None:
    earlier = [closes[day - age] for age in _HOLIDAYS if day - age in closes]
    return earlier[0] if earlier and any(day + wait in closes for wait in _HOLIDAYS) else None


def _summary_prices(rows: Iterable[MarkToMarket]) -> Iterator[tuple[str | None, date, Decimal]]:
    """Where none was held, zero is no price."""
    for row in sorted(filter(is_contract, rows), key=attrgetter("generated")):
        for day, quantity, price in (
            (close_before(row.first), row.opening_quantity, row.opening_price),
            (row.last, row.closing_quantity, row.closing_price),
        ):
            if price is not None and (price or quantity):
                yield row.conid, day, price
