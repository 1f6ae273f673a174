"""What the owner keeps doing: habits, round trips, written options, costs and income."""

from decimal import Decimal

from canary.common.figures import counted, money, number, share, some_of
from canary.edge.model.habits import Habit, Habits, PaymentRows, RoundTrips, TripGroup, Written
from canary.edge.model.labels import LACKS
from canary.edge.model.review import Figures
from canary.edge.review.arithmetic import ZERO

WITHOUT_ORDERS = {"held_before": "position", "delivered": "arrival"}
"""Shares that are no habit, and what their rows count."""
_LACKS_RATES = "Beside SPY, some orders need daily exchange rates: include them in the Flex query."
_NAMED = 4


def effect_of(row: Habit | Written) -> Decimal:
    """What rows are ranked by: the size of the difference from SPY or from holding, if known."""
    if isinstance(row, Written):
        return abs(row.difference_base or ZERO)
    return abs(row.beside_index_base or row.result_base or ZERO)


def largest_first(habits: Habits | None) -> list[Habit]:
    rows = [each for each in habits.rows if each.count] if habits else []
    return sorted(rows, key=lambda each: (each.key in WITHOUT_ORDERS, -effect_of(each)))


def habit_text(habit: Habit) -> str:
    orders = f"{habit.label}: {counted(habit.count, WITHOUT_ORDERS.get(habit.key, 'order'))}"
    is_closing, beside = habit.key.startswith("closing"), habit.beside_index_base
    if habit.result_base is None:
        return f"{orders}, with an unknown result."
    made = money(habit.result_base)
    if is_closing:
        made = f"{_more_or_less(habit.result_base)} than holding on for up to 60 sessions"
    if habit.covered_pct not in (None, 100):
        made += f" (on {share(habit.covered_pct)} of their money)"
    if beside is None:
        return f"{orders} made {made}."
    if is_closing:
        made += f", or {_more_or_less(beside)} with SPY's move taken out"
    else:
        made += f", which is {_more_or_less(beside)} than the same money in SPY"
    if habit.beyond_chance is None:
        return f"{orders} made {made}. Too few orders to tell that from chance."
    chance = f"{_chance(habit)} what chance gives (±{number(habit.chance_base, 0)})"
    return f"{orders} made {made}. That is {chance}."


def _chance(habit: Habit) -> str:
    return "beyond" if habit.beyond_chance else "within"


def _more_or_less(amount: Decimal) -> str:
    return f"{money(abs(amount), signed=False)} {'less' if amount < 0 else 'more'}"


def round_trips_text(trips: RoundTrips) -> str | None:
    ended = [
        f"{counted(group.count, name)}{_result_and_days(group)}" if group.count else f"no {name}s"
        for name, group in (("winner", trips.winners), ("loser", trips.losers))
    ]
    parts = {
        f"{'; '.join(ended)}.": trips.winners.count or trips.losers.count,
        "none ended.": not (trips.winners.count or trips.losers.count),
        f"Still open: {trips.open.count:,}{_result_and_days(trips.open)}.": trips.open.count,
        f"Not counted, for an unknown start or cash: {trips.unproved_count:,}.": (
            trips.unproved_count
        ),
        f"Begun or ended by an option, without its premium: {trips.assigned_count:,}.": (
            trips.assigned_count
        ),
    }
    if not (trips.winners.count + trips.losers.count + trips.open.count + trips.unproved_count):
        return None
    return "Round trips in stocks: " + " ".join(text for text, applies in parts.items() if applies)


def _result_and_days(group: TripGroup) -> str:
    total = "result unknown" if group.total_base is None else money(group.total_base)
    return f", {total}, held {'a median of ' * (group.count > 1)}{_days(group)}"


def _days(group: TripGroup) -> str:
    return counted(round(group.median_days or 0), "day")


def written_text(row: Written) -> str:
    if row.reason == "other_options":
        return f"{_written(row)} are not set beside holding: {LACKS[row.reason]}."
    counts = {
        "expired": row.expired_count,
        "assigned": row.assigned_count,
        "bought back": row.bought_back_count,
    }
    endings = "".join(f", {count:,} {word}" for word, count in counts.items() if count)
    facts = f"Premium {money(row.premium)}{endings}"
    facts += f", {counted(row.cycle_count, 'wheel cycle')}" * bool(row.cycle_count)
    if row.difference is None:
        why = LACKS[row.reason or "query_field_missing"]
        return f"{_written(row)}: unknown beside holding the shares ({why}). {facts}."
    return (
        f"{_written(row)}: with the shares they made {money(row.result, row.currency)}, which is "
        f"{_more_or_less(row.difference)} than simply holding the shares they committed. {facts}."
    )


def _written(row: Written) -> str:
    return f"Options written on {row.symbol or '?'}" + f" in {row.account}" * bool(row.account)


def payments_text(name: str, payments: PaymentRows) -> str:
    known = [each for each in payments.rows if each.amount_base]
    known.sort(key=lambda each: -abs(each.amount_base or ZERO))
    kinds = ", ".join(f"{each.label.lower()} {money(each.amount_base)}" for each in known)
    if payments.total_base is None:
        unknown = [each.label.lower() for each in payments.rows if each.amount_base is None]
        lacking = f" Unknown: {some_of(unknown, _NAMED)}." * bool(known)
        return f"{name}: the total is unknown{f'; {kinds}' * bool(kinds)}.{lacking}"
    if not known:
        return f"{name}: none."
    shares = [each.pct_of_equity for each in known if each.pct_of_equity is not None]
    of_equity = f", or {share(abs(sum(shares, ZERO)))} of average equity" * bool(shares)
    return f"{name}: {money(payments.total_base)}{of_equity} ({kinds})."


def lacking_closes_text(figures: Figures) -> str | None:
    habits = figures.habits
    rates = _LACKS_RATES if habits and habits.lacks_rates else None
    if not habits or not habits.lacking_closes:
        return rates
    names = habits.lacking_closes[:_NAMED]
    more = habits.lacking_closes_count - len(names)
    rows, written = _habits(figures), _written_rows(figures)
    unlocks = {
        "the unknown results": any(each.result_base is None for each in habits.rows),
        "each habit beside SPY and chance": any(each.beside_index_base is None for each in rows),
        "the options beside holding": any(e.reason == "market_data_unavailable" for e in written),
    }
    shown = [what for what, applies in unlocks.items() if applies] or ["their orders beside SPY"]
    listed = ", ".join(names) + f" and {more:,} more" * bool(more)
    return f"Daily closes for {listed} would show {', and '.join(shown)}. {rates or ''}".strip()


def _habits(figures: Figures) -> list[Habit]:
    """Those of the five that can stand beside the market."""
    rows = largest_first(figures.habits)
    return [e for e in rows if e.key not in WITHOUT_ORDERS and not e.key.endswith("unknown")]


def _written_rows(figures: Figures) -> list[Written]:
    return figures.written_options.rows if figures.written_options else []


def in_short(figures: Figures) -> list[str]:
    """The largest effect, unless a habit is beyond chance, and how long positions were held."""
    habits = _habits(figures)
    effects: list[Habit | Written] = [*habits, *_written_rows(figures)]
    effects = [each for each in habits if each.beyond_chance] or list(filter(effect_of, effects))
    lines = [_effect_in_short(max(effects, key=effect_of))] if effects else []
    if (trips := figures.round_trips) and (trips.winners.count or trips.losers.count):
        groups = {"winners": trips.winners, "losers": trips.losers, "still open": trips.open}
        held = (f"{name} {_days(group)}" for name, group in groups.items() if group.count)
        lines.append(f"Median hold: {', '.join(held)}.")
    return lines


def _effect_in_short(row: Habit | Written) -> str:
    if isinstance(row, Written):
        return f"Options on {row.symbol or '?'}: {money(row.difference_base)} beside just holding."
    if row.beyond_chance is not None:
        return f"{row.label}: {money(row.beside_index_base)} beside SPY, {_chance(row)} chance."
    against = " against holding on" * row.key.startswith("closing")
    return f"{row.label}: {money(row.result_base)}{against}, in {counted(row.count, 'order')}."
