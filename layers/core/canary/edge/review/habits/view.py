"""The rows behind a period's round trips, habits and written options, and what they add up to."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from canary.common.record import rounded_or_none
from canary.edge.model.habit_rows import DayExcess, HabitDetails, HabitTables, Payment, Tally, Trip
from canary.edge.model.habits import Habit, HabitKey, Habits, Written, WrittenOptions
from canary.edge.model.labels import HABITS
from canary.edge.model.terms import Lack
from canary.edge.review.arithmetic import ZERO, percentage, sum_if_known
from canary.edge.review.habits.market import BESIDE_THE_MARKET, Excess, beside_chance
from canary.edge.review.habits.results import CLOSING
from canary.edge.review.habits.round_trips import round_trips_of, trips_of
from canary.edge.review.habits.stocks import stocks_of
from canary.edge.review.habits.tallies import orders_of, tallies_of
from canary.edge.review.habits.written import written_options
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd

MIN_ORDERS = 10
MIN_COVERED_PCT = 95
MAX_LISTED = 50


def habit_tables(holdings: Holdings, to_end: ToEnd) -> HabitTables:
    excess = Excess(holdings.book, holdings.period)
    trips: list[Trip] = []
    tallies: list[Tally] = []
    for stock in stocks_of(holdings):
        trips += (trip for trip, _ in trips_of(stock, holdings))
        tallies += tallies_of(stock, holdings, to_end, excess)
    days = [
        DayExcess(key, day, Decimal(f"{gain:.6f}"))
        for key in sorted(excess.totals)
        for day, gain in zip(excess.days[1:], excess.totals[key], strict=True)
    ]
    written = [row for row, _ in written_options(holdings, to_end, with_days=False)]
    return HabitTables(trips, tallies, days, written, holdings.are_known, excess.lacks_index)


def habit_details(holdings: Holdings, to_end: ToEnd, payments: list[Payment]) -> HabitDetails:
    """Each order, each trip with its worst and best, and the wheels' daily curves."""
    stocks, wheels = list(stocks_of(holdings)), written_options(holdings, to_end, with_days=True)
    return HabitDetails(
        [trip for stock in stocks for trip in round_trips_of(stock, holdings)],
        [order for stock in stocks for order in orders_of(stock, holdings, to_end)],
        [day for _, curve in wheels for day in curve],
        payments,
    )


def habits_of(tables: HabitTables) -> Habits:
    beside = [each for each in tables.tallies if each.key in BESIDE_THE_MARKET]
    rows = [_habit(key, tables) for key in HABITS]
    lacking: dict[str, Decimal] = defaultdict(Decimal)
    for each in tables.tallies:
        lacks_days = each.key in BESIDE_THE_MARKET and "closes" in each.daily_lacks
        if lacks_days or each.reason == "market_data_unavailable":
            lacking[each.symbol or "?"] += each.traded_base or ZERO
    for row in tables.written:
        if row.reason == "market_data_unavailable":
            lacking[row.symbol or "?"] += ZERO
    names = sorted(lacking, key=lambda symbol: (-lacking[symbol], symbol))
    if tables.lacks_index and "SPY" not in names and any(e.unpriced_base != 0 for e in beside):
        names.append("SPY")
    doubted = {each.symbol or "?" for each in beside if "adjusted" in each.daily_lacks}
    return Habits(
        rows=[row for row in rows if row.count or row.key != "closing_unknown"],
        lacking_closes=names[:MAX_LISTED],
        lacking_closes_count=len(names),
        doubted_closes=sorted(doubted)[:MAX_LISTED],
        lacks_rates=any("rates" in each.daily_lacks for each in beside),
    )


def _habit(key: HabitKey, tables: HabitTables) -> Habit:
    own = [each for each in tables.tallies if each.key == key]
    count = sum(each.order_count for each in own)
    traded = sum_if_known(each.traded_base for each in own)

    def share_without(amounts: Iterable[Decimal | None]) -> Decimal | None:
        left_out = sum_if_known(amounts)
        return None if traded is None or left_out is None else percentage(traded - left_out, traded)

    covered, reason = share_without(each.unknown_base for each in own), _main_reason(own)
    result = sum_if_known(each.result_base for each in own)
    if reason and (covered or 0) < MIN_COVERED_PCT:
        result = None
    if not tables.are_known and not (key in CLOSING and own):
        result, reason = None, "query_field_missing"
    priced = share_without(each.unpriced_base for each in own) if key in BESIDE_THE_MARKET else None
    beside = chance = is_beyond = None
    if (priced or 0) >= MIN_COVERED_PCT:
        beside, chance = beside_chance(each for each in tables.excess if each.key == key)
        is_beyond = abs(beside) > chance if count >= MIN_ORDERS else None
    return Habit(
        key=key,
        label=HABITS[key],
        count=count,
        traded_base=rounded_or_none(traded),
        result_base=rounded_or_none(result),
        reason=reason,
        covered_pct=covered,
        closes_pct=priced,
        beside_index_base=beside,
        chance_base=chance,
        beyond_chance=is_beyond,
    )


def _main_reason(tallies: Iterable[Tally]) -> Lack | None:
    """That of the most money. Money that cannot even be sized leaves any share unknown."""
    lacking = [each for each in tallies if each.reason]
    lacking.sort(key=lambda each: (each.unknown_base is None, each.unknown_base or ZERO))
    return lacking[-1].reason if lacking else None


def written_options_of(rows: Iterable[Written]) -> WrittenOptions:
    def rank(row: Written) -> tuple[bool, Decimal, str]:
        return row.reason == "other_options", -abs(row.difference_base or ZERO), row.symbol or ""

    ranked = sorted(rows, key=rank)
    return WrittenOptions(rows=ranked[:MAX_LISTED], symbol_count=len(ranked))
