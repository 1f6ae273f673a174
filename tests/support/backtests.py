"""A small generated market for backtests, and a scripted model in both protocols."""

import io
import json
import math
import random
from datetime import UTC, date, datetime

from canary.common.calendars.nyse import sessions_between
from canary.common.files.intake import FileOptions
from canary.hedging.deciders.driver import eligible
from canary.hedging.jobs.backtest import Services, plan, run_here
from canary.hedging.jobs.market import load_market, set_pool
from canary.hedging.model.backtests.backtest import BacktestRequest, StrategyChoice, WindowRow
from canary.hedging.model.conversation import Reply, Tokens, ToolCall
from canary.hedging.model.runs.report import Costs
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.scoring.experiments import Leaders
from canary.hedging.scoring.luck import Draws
from canary.hedging.scoring.performance import accounts_of, scores_of
from canary.hedging.scoring.strategy import Tally
from tests.generators.market import memory_view
from tests.support.loopback import Answer

POOL = ("AAA", "BBB", "CCC", "DDD")
NOW = datetime(2026, 1, 5, tzinfo=UTC)


def walks(seed=1, first=date(2024, 6, 3), last=date(2025, 6, 30), symbols=(*POOL, "SPY")):
    """Random walks, but for the first symbol, which is tied to the second."""
    chance, days = random.Random(seed), sessions_between(first, last)
    prices = {}
    for symbol in symbols[1:]:
        level = math.log(100)
        prices[symbol] = {
            day: round(math.exp(level := level + chance.gauss(0, 0.02)), 4) for day in days
        }
    gap = 0.0
    prices[symbols[0]] = {
        day: round(price * math.exp(gap := 0.6 * gap + chance.gauss(0, 0.01)), 4)
        for day, price in prices[symbols[1]].items()
    }
    return prices


def view_of(prices, **more):
    return memory_view(prices, pool=sorted(set(prices) - {"SPY"}), **more)


def select(view, decider, day):
    return decider.select(eligible(view, decider, day))


def load(store, prices=None):
    rows = (f"{s},{day},{p}\n" for s, by in (prices or walks()).items() for day, p in by.items())
    text = "symbol,date,adj_close\n" + "".join(rows)
    load_market(store, "prices.csv", io.BytesIO(text.encode()), FileOptions(adjusted=True))
    set_pool(store, POOL)


def request(**changes):
    asked = {"start": "2025-01-01", "end": "2025-03-31", "window_days": 30, "formation_days": 120}
    return BacktestRequest(**asked | changes)


def services(store, model=None):
    models = model and (lambda *_: ("scripted:model", model))
    return Services(store=store, clock=lambda: NOW, models=models, allow_own=True)


def run(store, name="test", model=None, **changes):
    made = services(store, model)
    run_here(made, plan(made, name, request(**changes)))
    return BacktestReader(store).report(name)


def runs(store, name="test"):
    return [state.run for state in BacktestReader(store).states(name)]


FREE = Costs(cost_bps=0, borrow_pct=0, fill_delay=0)


def tally_of(label, by_window, **changes):
    """A setting's report and rows, without costs. A window without a run has failed."""
    choice = StrategyChoice(name="x", label=label, setting={"x": label})
    tally = Tally(choice, request(costs=FREE, **changes))
    for window, made in by_window.items():
        scores = scores_of(accounts_of(made, FREE), None) if made else None
        status = "completed" if made else "failed"
        row = WindowRow(**dict(window), strategy=label, status=status, scores=scores)
        tally.add(row, made or None, Draws(1, [1], 0, 0))
    return tally.report(None), tally.rows


def sweep_of(settings):
    leaders, results = Leaders(), []
    for label, by_window in settings.items():
        result, rows = tally_of(label, by_window)
        leaders.add(result, rows)
        results.append(result)

    def follow(choices):
        chosen = {(c.start, c.label) for c in choices}
        runs = {
            w: r for k, each in settings.items() for w, r in each.items() if (w.start, k) in chosen
        }
        return tally_of("forward", dict(sorted(runs.items(), key=lambda each: each[0].start)))[0]

    return leaders.report(results, follow)


def next_call(task, results):
    """A model that reads a week of prices and then follows the last day's move."""
    day = task.removeprefix("Today is ")[:10]
    if not results:
        week = date.fromordinal(date.fromisoformat(day).toordinal() - 7).isoformat()
        return "get_prices", {"symbol": "CCC", "date_start": week, "date_end": day}
    _key, *months = json.loads(results[-1])["data"].values()
    *_, before, last = (float(day.split()[1]) for day in "; ".join(months).split("; "))
    rising = last > before
    if "select_pair" in task:
        return "select_pair", {"left": "AAA", "right": "CCC" if rising else "DDD", "reason": "Why."}
    return "record_decision", {"action": "LONG_SHORT" if rising else "CLOSE", "reason": "Trend."}


class FollowingModel:
    """`next_call` without a network. It answers in plain words on the days in `broken`."""

    def __init__(self, broken=()):
        self.broken = set(broken)
        self.days = []

    def answer(self, system, turns, tools, max_tokens):
        task = turns[0].text
        self.days.append(task.removeprefix("Today is ")[:10])
        if self.days[-1] in self.broken:
            return Reply("I would hold.", [], Tokens(100, 10))
        results = [result.content for result in turns[-1].results]
        return Reply("", [ToolCall("1", *next_call(task, results))], Tokens(100, 10))


class OpenAi:
    name = "openai"

    @staticmethod
    def reply(*calls, text=None, **fields):
        sent = [
            {
                "id": f"c{at}",
                "type": "function",
                "function": {"name": name, "arguments": a if type(a) is str else json.dumps(a)},
            }
            for at, (name, a) in enumerate(calls)
        ]
        message = {"role": "assistant", "content": text} | ({"tool_calls": sent} if sent else {})
        choice = {"message": message, "finish_reason": "tool_calls" if sent else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        return Answer({"choices": [choice], "usage": usage} | fields)

    @staticmethod
    def error(status, _kind):
        return Answer({"error": {"message": "No."}}, status, {"Retry-After": "7"})

    @staticmethod
    def results(sent):
        """Checks what the service checks: each call is valid JSON, and has one result."""
        messages = sent.json["messages"]
        calls = [call for message in messages for call in message.get("tool_calls", [])]
        results = [message for message in messages if message["role"] == "tool"]
        assert [call["id"] for call in calls] == [result["tool_call_id"] for result in results]
        assert all(type(json.loads(call["function"]["arguments"])) is dict for call in calls)
        return [result["content"] for result in results]

    @staticmethod
    def tools(sent):
        return [tool["function"]["name"] for tool in sent.json["tools"]]

    @classmethod
    def following(cls, sent):
        return cls.reply(next_call(sent.json["messages"][1]["content"], cls.results(sent)))


class Bedrock:
    name = "bedrock"

    @staticmethod
    def reply(*calls, text=None):
        uses = [
            {"toolUse": {"toolUseId": f"c{at}", "name": name, "input": arguments}}
            for at, (name, arguments) in enumerate(calls)
        ]
        message = {"role": "assistant", "content": [{"text": text or ""}, *uses]}
        return Answer(
            {
                "output": {"message": message},
                "stopReason": "tool_use" if uses else "end_turn",
                "usage": {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110},
            }
        )

    @staticmethod
    def error(status, kind):
        return Answer({"message": "No."}, status, {"x-amzn-ErrorType": kind})

    @staticmethod
    def results(sent):
        """Checks what the service checks: roles alternate, and no text or message is empty."""
        messages = sent.json["messages"]
        assert [m["role"] for m in messages] == (["user", "assistant"] * 99)[: len(messages)]
        blocks = [block for message in messages for block in message["content"]]
        assert all(m["content"] for m in messages)
        assert all(block.get("text", "x").strip() for block in blocks)
        uses = [block["toolUse"] for block in blocks if "toolUse" in block]
        results = [block["toolResult"] for block in blocks if "toolResult" in block]
        assert [use["toolUseId"] for use in uses] == [each["toolUseId"] for each in results]
        assert all(type(use["input"]) is dict and " " not in use["name"] for use in uses)
        return [result["content"][0]["text"] for result in results]

    @staticmethod
    def tools(sent):
        return [tool["toolSpec"]["name"] for tool in sent.json["toolConfig"]["tools"]]


class Anthropic:
    @staticmethod
    def reply(*calls, **fields):
        uses = [
            {"type": "tool_use", "id": f"c{at}", "name": name, "input": arguments}
            for at, (name, arguments) in enumerate(calls)
        ]
        message = {"id": "m", "type": "message", "role": "assistant", "model": "some-model"}
        usage = {"input_tokens": 100, "output_tokens": 10}
        message |= {"content": uses, "stop_reason": "tool_use", "usage": usage}
        return Answer(message | fields)
