"""A model that remembers every price wins, until the market is masked."""

import json
import re
from datetime import date
from itertools import pairwise

import pytest

from canary.common.calendars.nyse import next_session
from canary.hedging.deciders.driver import advance, open_run
from canary.hedging.deciders.factory import make_decider
from canary.hedging.deciders.mask import Mask
from canary.hedging.model.conversation import Reply, Tokens, ToolCall
from canary.hedging.model.market.records import Filing, NewsItem
from canary.hedging.model.runs.days import weekdays
from canary.hedging.scoring.luck import draws_of, luck_of
from tests.support.backtests import view_of, walks

START, END = date(2025, 1, 2), date(2025, 3, 31)
REAL = ("AAPL", "MSFT", "NVDA")


class Cheat:
    """It looks tomorrow up by symbol and date, or else by price. Failing that, it guesses."""

    def __init__(self, prices):
        self.prices = prices
        self.by_price = {f"{p:g}": (s, day) for s, by in prices.items() for day, p in by.items()}

    def answer(self, system, turns, tools, max_tokens):
        task = turns[0].text
        if "select_pair" in task:
            left, *_, right = re.search(r"pair from (.*), using", task)[1].split(", ")
            call = "select_pair", {"left": left, "right": right, "reason": f"{left} it is."}
        else:
            call = "record_decision", {"action": self.action(task), "reason": task[:20]}
        return Reply("", [ToolCall("1", *call)], Tokens(1, 1))

    def action(self, task):
        day = date.fromisoformat(task[9:19])
        *legs, a, b = re.search(
            r"left (\w+), right (\w+), which closed at (\S+) and (\S+)\. ", task
        ).groups()
        known = [
            (leg, day) if day in self.prices.get(leg, ()) else self.by_price.get(price)
            for leg, price in zip(legs, (a, b), strict=True)
        ]
        if not all(known):
            return "LONG_SHORT" if day.toordinal() % 3 else "SHORT_LONG"
        left, right = (self.prices[s][next_session(d)] / self.prices[s][d] for s, d in known)
        return "LONG_SHORT" if left > right else "SHORT_LONG"


def played(view, model, last=END, **parameters):
    agent = make_decider(
        "agent", {"formation_days": 120} | parameters, models=lambda *_: ("m", model)
    )
    run = open_run(view, agent, START, name="agent", model="m")
    return advance(view, agent, run, weekdays(START, last))


def luck_of_cheat(seed, masked):
    prices = walks(seed, last=date(2025, 4, 4), symbols=("SPY", *REAL))
    return luck_of(draws_of(played(view_of(prices), Cheat(prices), masked=masked)))


def test_a_model_that_cheats_wins_unmasked_and_not_when_masked():
    assert luck_of_cheat(1, masked=False).share_pct == 0.1
    assert luck_of_cheat(1, masked=True).share_pct > 5


@pytest.mark.soak
def test_a_masked_cheat_does_no_better_than_chance_over_many_markets():
    found = [luck_of_cheat(seed, masked=True) for seed in range(100)]

    assert 42 < sum(luck.share_pct for luck in found) / len(found) < 58
    assert sum(luck.significant for luck in found) <= 5


class Curious(Cheat):
    """It first calls every tool, rightly and wrongly, and keeps all that it is sent."""

    def __init__(self, prices):
        super().__init__(prices)
        self.sent, self.results = [], []

    def answer(self, system, turns, tools, max_tokens):
        self.sent += [system, json.dumps(tools), turns[-1].text]
        self.results += [result.content for result in turns[-1].results]
        if len(turns) > 1:
            return super().answer(system, turns, tools, max_tokens)
        day, (left, right, *_) = turns[0].text[9:19], re.findall(r"Z\d{5}", turns[0].text)
        ever = {"date_start": "1900-01-01", "date_end": day}
        pair = {"left": left, "right": right, "target_date": day}
        calls = [
            ("get_stock_pool", {}),
            ("get_prices", {"symbol": left, **ever}),
            ("list_news", {"symbol": left, **ever}),
            ("list_filings", {"symbol": left, **ever}),
            ("get_common_trading_dates", ever),
            ("is_pair_trading_day", pair),
            ("get_pair_prices", pair | {"target_date": "2400-01-01"}),
            ("get_prices", {"symbol": "AAPL", **ever}),
            ("get_prices", {}),
        ]
        return Reply("", [ToolCall(str(at), *call) for at, call in enumerate(calls)], Tokens(1, 1))


def test_nothing_real_is_sent_and_the_run_has_only_what_is_real():
    prices = walks(symbols=("SPY", *REAL))
    news = {symbol: [NewsItem(START, "1", symbol)] for symbol in REAL}
    filings = {symbol: [Filing(START, "10-K", symbol, None)] for symbol in REAL}
    view, model = view_of(prices, news=news, filings=filings), Curious(prices)
    told = "Beware of NVDA after 2025-01-03."

    run = played(view, model, date(2025, 1, 13), masked=True, instructions=told)

    sent = " ".join(model.sent + model.results)
    assert not re.search(rf"{'|'.join(REAL)}|SPY|202\d-|offline_tech", sent)
    _, series, news, filings, dates, *_ = (json.loads(each).get("data") for each in model.results)
    assert (series["2301-01"].split("; ")[-1], news, filings) == ("07 100", [], [])
    assert len(dates) == 84  # the formation, and nothing before it
    assert {(date.fromisoformat(b) - date.fromisoformat(a)).days for a, b in pairwise(dates)} == {
        1,
        3,
    }
    assert set(run.pair) < set(REAL)
    assert run.records[-1][:3] == (
        date(2025, 1, 13),
        *view.pair_prices(run.pair, date(2025, 1, 13)),
    )
    assert run.selection["reason"] == f"{run.pair.left} it is."
    assert run.figures[date(2025, 1, 10)]["reason"] == "Today is 2025-01-10,"


@pytest.mark.parametrize(
    "real",
    [
        *("nvda", "Nvda", "$NVDA", "nvda's", "_NVDA_"),
        *("March 3 2025", "March 3, 2025", "3 March 2025", "3rd of March", "mar. 3", "March 2025"),
        *("3/3/2025", "03/03/25", "3.3.2025", "2025/3/3", "20250303", "3-Mar-25", "3/2025"),
        *("2025-03-03T16:00:00Z", "2025-03", "Q1 2025", "FY2025", "2025Q1", "in 2025"),
        *("3 Mar 25", "3-Mar", "Mar-25", "03MAR25", "Mar2025", "1Q25", "FY25", "2025-W10"),
        *("from_2025-03-01", "在2025年3月3日"),
    ],
)
def test_a_ticker_or_a_date_in_the_instructions_is_masked_however_it_is_written(real):
    mask = Mask(view_of(walks(symbols=("SPY", *REAL))).until(START), START, 120)

    hidden = re.sub(r"Z\d{5}", "", mask.hide(f"Mind {real}."))

    assert not re.search(r"nvda|mar|\d", hidden, re.IGNORECASE), hidden


def test_ordinary_words_and_figures_in_the_instructions_stay_as_they_are():
    mask = Mask(view_of(walks(symbols=("SPY", "A", "NVDA"))).until(START), START, 120)
    text = "You may open a pair at 1.5 deviations, for 20 days, on a margin of 50%."

    assert mask.hide(text) == text
