"""What the owner keeps doing: habits, round trips, written options, costs and income."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from canary.common.figures import counted, money, number, share, some_of
from canary.edge.model.habits import Habit, Habits, PaymentRows, RoundTrips, TripGroup, Written
from canary.edge.model.labels import LACKS
from canary.edge.model.review import Figures, Review
from canary.edge.model.sentences import Sentences
from canary.edge.review.arithmetic import ZERO

_WITHOUT_ORDERS = {
    "held_before": "Shares held from before",
    "delivered": "Shares that came without an order",
}
_LACKS_RATES = "Beside SPY, some orders need daily exchange rates, which a Flex query can include."
_ADD_CLOSES = "`canary prices import FILE` or `canary prices fetch`"
_NAMED = 4


def largest_first(habits: Habits | None) -> list[Habit]:
    rows = [each for each in habits.rows if each.count] if habits else []
    return sorted(rows, key=lambda each: (each.key in _WITHOUT_ORDERS, -_effect(each)))


def by_effect(review: Review, sentences: Sentences, most_written: int) -> list[str]:
    """The sentences of the habits, the written options and the costs, the largest effect first."""
    habits = largest_first(review.habits)
    known = [each for each in habits if each.result_base is not None]
    written = review.written_options.rows[:most_written] if review.written_options else []
    sized = [(_effect(e), sentences.habits[e.key]) for e in known if e.key not in _WITHOUT_ORDERS]
    sized += zip(map(_effect, written), sentences.written_options, strict=False)
    if review.costs and sentences.costs:
        sized.append((abs(review.costs.total_base or ZERO), sentences.costs))
    return [
        *(text for _, text in sorted(sized, key=lambda each: -each[0])),
        " ".join(sentences.habits[each.key] for each in known if each.key in _WITHOUT_ORDERS),
        _unknown_text([each for each in habits if each.result_base is None]),
    ]


def _unknown_text(habits: Sequence[Habit]) -> str:
    by_cause = defaultdict(list)
    for each in habits:
        by_cause[_cause(each)].append(f"{each.label.lower()} ({each.count:,})")
    return " ".join(
        f"The result is unknown ({cause}) for: {', '.join(names)}."
        for cause, names in by_cause.items()
    )


def _cause(habit: Habit) -> str:
    return LACKS[habit.reason or "query_field_missing"]


def _effect(row: Habit | Written) -> Decimal:
    """The size of the difference from SPY or from holding, or failing that, of the result."""
    if isinstance(row, Written):
        return abs(row.difference_base or ZERO)
    return abs(row.beside_index_base or row.result_base or ZERO)


def habit_text(habit: Habit) -> str:
    subject = _WITHOUT_ORDERS.get(habit.key) or f"{habit.label}: {counted(habit.count, 'order')}"
    is_closing, beside = habit.key.startswith("closing"), habit.beside_index_base
    if habit.result_base is None:
        return f"{subject}, with an unknown result ({_cause(habit)})."
    made = money(habit.result_base)
    if is_closing:
        made = f"{_more_or_less(habit.result_base)} than holding up to 60 sessions"
    if habit.covered_pct not in (None, 100):
        made += f" (on {share(habit.covered_pct)} of their money)"
    if habit.key.endswith("unknown"):
        return f"{subject} made {made}. The statements do not show what the earlier shares cost."
    if beside is None:
        return f"{subject} made {made}."
    if is_closing:
        made += f", or from the next close on {_more_or_less(beside)} net of SPY"
    else:  # the comparison has daily closes only, so it leaves out the fill's own day
        made += f", and from the next close on {_more_or_less(beside)} than the same money in SPY"
    if habit.beyond_chance is None:
        return f"{subject} made {made}. That is too few orders to tell from chance."
    chance = f"{_side_of_chance(habit)} what chance gives (±{number(habit.chance_base, 0)})"
    return f"{subject} made {made}. That is {chance}."


def _side_of_chance(habit: Habit) -> str:
    return "beyond" if habit.beyond_chance else "within"


def _more_or_less(amount: Decimal) -> str:
    return f"{money(abs(amount), signed=False)} {'less' if amount < 0 else 'more'}"


def round_trips_text(trips: RoundTrips) -> str | None:
    groups = {"winner": trips.winners, "loser": trips.losers, "open position": trips.open}
    if trips.winners.total_base is None and not any(group.count for group in groups.values()):
        return "Round trips in stocks: unknown, as the statements lack trades or positions."
    if not (trips.unproved_count or any(group.count for group in groups.values())):
        return None
    results = [
        f"{counted(group.count, name)} {_result(group)}, held {_days(group)}"
        if group.count
        else f"no {name}"
        for name, group in groups.items()
        if group.count or not trips.unproved_count
    ] or ["none is proved"]
    notes = {
        "Days are medians.": any(group.count > 1 for group in groups.values()),
        f"Left out for an unknown start or cash: {trips.unproved_count:,}.": trips.unproved_count,
        "Option premiums are not in these.": trips.assigned_count,
    }
    applying = (note for note, applies in notes.items() if applies)
    return " ".join([f"Round trips in stocks: {'; '.join(results)}.", *applying])


def _result(group: TripGroup) -> str:
    own = " and ".join(f"{money(amount)} {name}" for name, amount in group.by_currency.items())
    return (own or "of unknown result") if group.total_base is None else money(group.total_base)


def _days(group: TripGroup) -> str:
    return counted(round(group.median_days or 0), "day")


def written_text(row: Written) -> str:
    subject = f"Options on {row.symbol or '?'}" + f" in {row.account}" * bool(row.account)
    if row.reason == "other_options":
        return f"{subject}: only short puts and covered calls on stocks are compared."
    counts = {
        "expired": row.expired_count,
        "assigned": row.assigned_count,
        "bought back": row.bought_back_count,
    }
    facts = [f"net premium {money(row.premium, row.currency)}"] * (row.premium != 0)
    facts += [f"{count:,} {word}" for word, count in counts.items() if count]
    facts += [counted(row.cycle_count, "wheel cycle")] * bool(row.cycle_count)
    told = f" ({', '.join(facts)})." if facts else "."
    if row.difference is None:
        why = LACKS[row.reason or "query_field_missing"]
        return f"{subject}: unknown beside holding the shares: {why}{told}"
    return (
        f"{subject}: writing them made {money(row.result, row.currency)} with the shares, which "
        f"is {_more_or_less(row.difference)} than holding the shares they committed{told}"
    )


def payments_text(name: str, payments: PaymentRows) -> str:
    known = [each for each in payments.rows if each.amount_base]
    known.sort(key=lambda each: -abs(each.amount_base or ZERO))
    kinds = ", ".join(f"{each.label.lower()} {money(each.amount_base)}" for each in known)
    if not known:
        return f"{name}: {'unknown' if payments.total_base is None else 'none'}."
    if payments.total_base is None:
        unknown = [each.label.lower() for each in payments.rows if each.amount_base is None]
        return f"{name}: no total, for want of {some_of(unknown, _NAMED)}. Known: {kinds}."
    shares = [each.pct_of_equity for each in known if each.pct_of_equity is not None]
    of_equity = f", or {share(abs(sum(shares, ZERO)))} of average equity" * bool(shares)
    return f"{name}: {money(payments.total_base)}{of_equity} ({kinds})."


def lacking_closes_text(figures: Figures) -> str | None:
    if (habits := figures.habits) is None:
        return None
    closes = _closes_text(figures, habits) if habits.lacking_closes else ""
    doubted = _doubted_text(habits.doubted_closes) if habits.doubted_closes else ""
    return " ".join(filter(None, (closes, doubted, _LACKS_RATES * habits.lacks_rates))) or None


def _doubted_text(symbols: Sequence[str]) -> str:
    return (
        f"The closes of {some_of(symbols, _NAMED)} look like a split or disagree with the "
        "broker's, so some orders are not compared. Import split-adjusted ones: "
        "`canary prices import --adjusted --replace FILE`."
    )


def _closes_text(figures: Figures, habits: Habits) -> str:
    names = habits.lacking_closes
    listed = some_of(names, _NAMED, habits.lacking_closes_count - len(names))
    # Closes unlock nothing for orders that lack an exchange rate.
    rows = [each for each in _beside_the_market(figures) if each.traded_base is not None]
    sized = (e for e in habits.rows if e.traded_base is not None or e.key == "held_before")
    unknown = {each.reason for each in sized if each.result_base is None}
    written = {each.reason for each in _written_rows(figures)}
    gains = {
        "the unknown results": unknown & {"market_data_unavailable", "price_gap"},
        "each habit beside SPY": any(each.beside_index_base is None for each in rows),
        "the options beside holding": "market_data_unavailable" in written,
    }
    shown = " and ".join(", ".join(what for what in gains if gains[what]).rsplit(", ", 1))
    effect = f"would show {shown}" if shown else "are missing"
    return f"Daily closes for {listed} {effect}: {_ADD_CLOSES}."


def _beside_the_market(figures: Figures) -> list[Habit]:
    rows = largest_first(figures.habits)
    return [e for e in rows if e.key not in _WITHOUT_ORDERS and not e.key.endswith("unknown")]


def _written_rows(figures: Figures) -> list[Written]:
    return figures.written_options.rows if figures.written_options else []


def in_short(figures: Figures) -> list[str]:
    """The largest effect, unless a habit is beyond chance, and how long positions were held."""
    habits = _beside_the_market(figures)
    effects: list[Habit | Written] = [*habits, *_written_rows(figures)]
    effects = [each for each in habits if each.beyond_chance] or list(filter(_effect, effects))
    lines = [_effect_in_short(max(effects, key=_effect))] if effects else []
    if (trips := figures.round_trips) and (trips.winners.count or trips.losers.count):
        groups = {"winners": trips.winners, "losers": trips.losers, "still open": trips.open}
        held = (f"{name} {_days(group)}" for name, group in groups.items() if group.count)
        lines.append(f"Median hold: {', '.join(held)}.")
    return lines


def _effect_in_short(row: Habit | Written) -> str:
    if isinstance(row, Written):
        return f"Options on {row.symbol or '?'}: {money(row.difference_base)} beside just holding."
    if row.beyond_chance is not None:
        beside = f"{money(row.beside_index_base)} beside SPY"
        return f"{row.label}: {beside}, {_side_of_chance(row)} chance."
    against = " against holding on" * row.key.startswith("closing")
    return f"{row.label}: {money(row.result_base)}{against}, in {counted(row.count, 'order')}."
