import io
import random
from datetime import datetime, timedelta, timezone

import pytest

from canary.common.errors import BadInput
from canary.hedging.data.files import read_stream, view_of
from canary.hedging.deciders import Decider, Decision
from canary.hedging.deciders.driver import advance
from canary.hedging.model.market.records import Filing, NewsItem
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Action, Run
from canary.hedging.tools import TOOLS
from tests.generators.market import memory_view
from tests.support.files import zipped
from tests.support.hedging import CALLS, PAIR, january, record, small_view

SYMBOLS = ["AAPL", "MSFT", "NVDA"]
DAYS = [january(1) + timedelta(offset) for offset in range(24)]


def world(past_seed, future_seed, cut):
    """Rows with gaps. A `future_seed` of None gives data that truly ends at `cut`."""
    prices, news, filings = ({s: kind() for s in SYMBOLS} for kind in (dict, list, list))
    for day in DAYS:
        seed = past_seed if day <= cut else future_seed
        dice = random.Random(f"{seed} {day}")
        for symbol in SYMBOLS if seed is not None else ():
            if day.weekday() < 5 and dice.random() < 0.8:
                prices[symbol][day] = dice.uniform(1, 100)
            if dice.random() < 0.6:
                news[symbol].append(NewsItem(day, str(day.day), str(dice.random())))
            if dice.random() < 0.6:
                filings[symbol].append(Filing(day, "10-K", str(dice.random()), None))
    return memory_view(prices, news=news, filings=filings)


def any_call(name, dice):
    start, end = sorted(str(dice.choice(DAYS)) for _ in range(2))
    left, right = dice.sample(SYMBOLS, 2)
    drawn = {"date_start": start, "date_end": end, "target_date": end, "date": end}
    drawn |= {"symbol": left, "left": left, "right": right, "id": str(dice.randint(1, 24))}
    drawn |= {"prices": {left: 5, right: 7}, "limit": None}
    return {key: drawn.get(key, value) for key, value in CALLS[name].items()}


def outcome(name, view, arguments):
    try:
        return TOOLS[name].call(view, arguments)
    except BadInput as refusal:
        return refusal.code, refusal.message


@pytest.mark.parametrize("name", TOOLS)
def test_changing_data_after_as_of_changes_no_reply(name):
    answered = 0
    for seed in range(15):
        dice = random.Random(seed)
        as_of = dice.choice(DAYS)
        one, other, ended = (world(seed, future, as_of) for future in ("a", "b", None))
        for _ in range(20):
            arguments = any_call(name, dice)
            outcome(name, one, arguments)  # Warm what its narrower views share with it.
            reply = outcome(name, one.until(as_of), arguments)
            assert reply == outcome(name, other.until(as_of), arguments)
            assert reply == outcome(name, ended.until(as_of), arguments)
            if not isinstance(reply, tuple) and arguments.get("target_date", "") <= str(as_of):
                assert reply == outcome(name, ended, arguments)
                answered += bool(reply)
    assert answered > 30


@pytest.mark.parametrize(
    "close",
    [
        "2025-03-07T21:00Z",  # the Friday before daylight saving time begins
        "2025-03-10T20:00Z",  # the Monday after
        "2025-10-31T20:00Z",  # the Friday before it ends
        "2025-11-03T21:00Z",  # the Monday after
        "2025-07-03T17:00Z",  # early closes, in summer and in winter
        "2025-11-28T18:00Z",
    ],
)
def test_a_decision_sees_all_that_came_before_its_close_and_nothing_else(close):
    chance, close = random.Random(close), datetime.fromisoformat(close)
    seconds = {-3600, -1, 0, 1, 3599, *(chance.randint(-300_000, 300_000) for _ in range(150))}
    zones = [timezone(timedelta(hours=hours)) for hours in (0, -4, -5, -8, 5.5, 9)]
    stamps = {s: (close + timedelta(seconds=s)).astimezone(chance.choice(zones)) for s in seconds}
    news = "".join(f"AAPL,{stamp.isoformat()},{second}\n" for second, stamp in stamps.items())
    filings = "".join(f"AAPL,{stamp},{second},Text\n" for second, stamp in stamps.items())
    both = zipped(a=f"symbol,published_at,title\n{news}", b=f"symbol,date,form,mda\n{filings}")
    batch = read_stream("both", io.BytesIO(both))

    view = view_of(batch).until(close.date())

    before = {second for second in seconds if second < 0}
    assert {int(entry.preview) for entry in view.news("AAPL")} == before
    assert {int(entry.document_type) for entry in view.filings("AAPL")} == before


@pytest.mark.parametrize(
    ("name", "argument"),
    [
        ("get_prices", "date_end"),
        ("list_news", "date_end"),
        ("list_filings", "date_end"),
        ("get_filing_section", "date"),
        ("get_pair_prices", "target_date"),
    ],
)
def test_a_later_date_is_refused_by_name(name, argument):
    with pytest.raises(BadInput, match=f"{argument} 2025-01-14 is after as_of 2025-01-08"):
        TOOLS[name].call(small_view(january(8)), CALLS[name] | {argument: "2025-01-14"})


def test_the_other_tools_answer_as_if_nothing_later_existed():
    def call(name, **changes):
        return TOOLS[name].call(small_view(january(10)), CALLS[name] | changes)

    assert call("get_common_trading_dates", date_end="2026-01-01")[-1] == "2025-01-10"
    assert call("get_news_by_id", id="5") is None
    for later in ("2025-01-11", "2025-01-14"):
        reply = call("is_pair_trading_day", target_date=later)
        assert (reply["reason"], reply["latest_common_date"]) == ("not_loaded", "2025-01-10")


def test_a_view_cannot_be_widened():
    view = small_view(january(7))
    for derived in (view.until(january(15)), view.until(None), view.among(PAIR)):
        assert derived.history(PAIR, end=january(15)).columns == ((100, 110), (200, 200))
        assert derived.pair_prices(PAIR, january(8)) is None
        assert derived.filing_text("AAPL", january(14), "10-Q", "mda") is None
    with pytest.raises(AttributeError):
        view.as_of = january(15)
    with pytest.raises(BadInput):
        view.among(PAIR).among(["AAPL", "NVDA"])
    assert all(name.startswith("_") for name in MarketView.__slots__)


def test_a_history_keeps_the_dates_that_all_share():
    dates, columns = small_view().history(PAIR, last=3)
    assert dates == (january(10), january(14), january(15))
    assert columns == ((130, 150, 160), (240, 260, 280))


def test_the_step_asks_only_on_a_trading_day_and_hands_over_that_days_view():
    seen = []

    class Closing(Decider):
        formation_days: int = 0

        def decide(self, view, situation):
            seen.append(view.last_date("AAPL"))
            return Decision(Action.CLOSE)

    run = advance(small_view(), Closing(), Run(pair=PAIR, model="m"), map(january, (8, 9, 13)))

    assert seen == [january(8)]
    assert run.records == (record(8, "CLOSE"), record(9, "HOLD", 120, 220))
