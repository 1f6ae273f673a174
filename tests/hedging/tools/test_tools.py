import json

import jsonschema
import pytest
from pydantic import TypeAdapter

from canary.common.errors import BadInput, NotFound
from canary.hedging.data.files import read_paths
from canary.hedging.jobs.market import keep_market
from canary.hedging.store.market.views import open_market
from canary.hedging.tools import TOOLS, tool_named
from tests.generators.market import memory_view
from tests.support.hedging import CALLS, january, small_view

VIEW = small_view()
POSITION = {
    "direction": "LONG_SHORT",
    "shares": {"AAPL": 0.005, "MSFT": -0.0025},
    "entry_prices": {"AAPL": 100.0, "MSFT": 200.0},
}


def call(name, view=VIEW, **changes):
    return TOOLS[name].call(view, CALLS[name] | changes)


def check(day, view=VIEW):
    return call("is_pair_trading_day", view, target_date=day)


def test_every_recorded_call_of_the_benchmarks_server_agrees(shared_data, store):
    folder = shared_data / "hedging"
    keep_market(store, read_paths(folder / f"{kind}.csv" for kind in ("prices", "news", "filings")))
    view = open_market(store)
    cases = [json.loads(line) for line in (folder / "calls.jsonl").read_text().splitlines()]
    assert len(cases) > 40
    for case in cases:
        tool = TOOLS[case["tool"]]
        if case.get("error"):
            with pytest.raises(BadInput):
                tool.call(view, case["arguments"])
            continue
        reply = tool.call(view, case["arguments"])
        if case["tool"] == "is_pair_trading_day" and reply["reason"] == "missing_leg":
            assert reply.pop("missing") == ["MSFT"]
        assert json.dumps(reply) == json.dumps(case["reply"]), case["case"]


@pytest.mark.parametrize("name", TOOLS)
def test_calls_and_replies_fit_the_published_schemas(name):
    jsonschema.validate(CALLS[name], TOOLS[name].input_schema)
    reply = call(name)
    assert reply
    jsonschema.validate(reply, TypeAdapter(TOOLS[name].reply).json_schema())


def test_the_pool_shows_no_paths():
    reply = call("get_stock_pool")
    assert (reply["pool_name"], len(reply["symbols"])) == ("offline_tech_pool", 8)
    assert (reply["backend"], reply["db_path"], reply["data_dir"]) == ("parquet", None, None)


def test_a_price_is_the_adjusted_close_and_a_range_includes_both_ends():
    assert call("get_prices", symbol=" aapl ", date_start="2025-01-07") == [
        {"symbol": "AAPL", "date": "2025-01-07", "price": 110.0, "volume": 1007},
        {"symbol": "AAPL", "date": "2025-01-08", "price": 120.0, "volume": 1008},
    ]


def test_common_dates_need_every_symbol_and_none_means_the_whole_pool():
    week = {"date_start": "2025-01-10", "date_end": "2025-01-14"}
    assert call("get_common_trading_dates", **week) == ["2025-01-10", "2025-01-14"]
    assert call("get_common_trading_dates", symbols=[], **week) == []


@pytest.mark.parametrize(
    ("day", "reason", "records", "previous"),
    [
        ("2025-01-08", "trading_day", True, "2025-01-07"),
        ("2025-01-09", "holiday", True, "2025-01-08"),
        ("2025-01-11", "weekend", True, "2025-01-10"),
        ("2025-01-13", "missing_leg", False, "2025-01-10"),
        ("2025-01-16", "not_loaded", False, "2025-01-15"),
        ("2025-01-03", "not_loaded", False, None),  # before the data
        ("2025-01-18", "not_loaded", False, "2025-01-15"),  # a weekend whose Friday is not loaded
        ("0001-01-01", "not_loaded", False, None),
        ("9999-12-31", "not_loaded", False, "2025-01-15"),
    ],
)
def test_the_day_check(day, reason, records, previous):
    reply = check(day)
    assert (reply["reason"], reply["should_upsert"]) == (reason, records)
    assert (reply["prev_trading_day"], reply["latest_common_date"]) == (previous, "2025-01-15")
    assert reply["is_trading_day"] == bool(reply["prices"]) == (reason == "trading_day")
    assert reply.get("missing") == (["MSFT"] if reason == "missing_leg" else None)


def test_an_open_day_that_lacks_both_legs_is_no_holiday():
    prices = {january(6): 1, january(8): 1}
    assert (
        check("2025-01-07", memory_view({"AAPL": prices, "MSFT": prices}))["reason"] == "not_loaded"
    )


def test_a_leg_that_lags_at_the_end_of_the_data_is_not_loaded():
    reply = check("2025-01-13", small_view(january(13)))
    assert (reply["reason"], reply["latest_common_date"]) == ("not_loaded", "2025-01-10")


def test_news_is_in_numeric_order_and_counted_in_code_points():
    rows = call("list_news", date_end="2025-01-11")
    assert [(r["id"], r["highlights_chars"], r["highlights_preview"]) for r in rows] == [
        ("3", 19, "Café 📈"),
        ("10", 12, "Second"),
        ("4", 0, ""),
    ]


def test_a_news_id_may_be_an_integer_but_not_another_symbols():
    assert call("get_news_by_id", id=10)["highlights"] == "Second by id"
    assert call("get_news_by_id", id="4")["highlights"] is None
    assert call("get_news_by_id", id="6") is None


def test_filings_are_newest_first_and_their_type_is_in_any_case():
    assert [r["document_type"] for r in call("list_filings", date_end="2025-02-01")] == [
        "10-Q",
        "10-K",
    ]
    (annual,) = call("list_filings", date_end="2025-02-01", document_type="10-k")
    assert (annual["mda_chars"], annual["risk_chars"]) == (10, 5)


@pytest.mark.parametrize(
    ("offset", "limit", "content", "more"),
    [(0, None, "0123456789", False), (2, 3, "234", True), (0, 0, "", True), (99, 5, "", False)],
)
def test_a_section_is_read_in_pages(offset, limit, content, more):
    page = call("get_filing_section", section="MDA", offset=offset, limit=limit)
    assert (page["content"], page["has_more"], page["section"]) == (content, more, "mda")


def test_an_unknown_filing_is_null():
    assert call("get_filing_section", document_type="10-Q") is None


def test_an_entry_puts_half_in_each_leg():
    assert call("apply_pair_action", prices={"aapl": 100, "msft": 200}) == POSITION
    flipped = call("apply_pair_action", action="short_long", current_position=POSITION)
    assert flipped["shares"] == {"AAPL": -0.005, "MSFT": 0.0025}


def test_holding_and_closing_read_no_price_and_the_same_direction_does_not_rebalance():
    held = {"current_position": POSITION}
    assert call("apply_pair_action", action="HOLD", prices={}, **held) == POSITION
    assert call("apply_pair_action", action="CLOSE", prices={}, **held) is None
    assert call("apply_pair_action", prices={"AAPL": 7, "MSFT": 9}, **held) == POSITION


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("get_prices", {"datestart": "2025-01-06"}, "Did you mean date_start?"),
        ("get_prices", {"date_start": "20250106"}, "date_start should be a real date of the form"),
        ("get_prices", {"date_start": "2025-01-09"}, "date_start 2025-01-09 is after date_end"),
        ("get_prices", {"symbol": "SPY"}, "'SPY' is not in the pool"),
        ("get_pair_prices", {"right": "aapl"}, "legs must differ"),
        ("get_common_trading_dates", {"symbols": '["AAPL"]'}, "symbols should be a valid list"),
        ("list_news", {"preview_chars": "5"}, "preview_chars should be a valid integer"),
        ("list_news", {"preview_chars": True}, "preview_chars should be a valid integer"),
        (
            "list_news",
            {"preview_chars": 2001},
            "preview_chars should be less than or equal to 2000",
        ),
        ("get_filing_section", {"limit": -1}, "limit should be greater than or equal to 0"),
        ("get_filing_section", {"section": "notes"}, "section should be 'mda' or 'risk'"),
        ("apply_pair_action", {"action": "BUY"}, "action must be one of"),
        ("apply_pair_action", {"prices": {"AAPL": 1}}, "above zero for MSFT"),
        ("apply_pair_action", {"prices": {"AAPL": 0, "MSFT": 1}}, "above zero for AAPL"),
        ("apply_pair_action", {"prices": {"AAPL": float("nan")}}, "prices.AAPL should be a finite"),
        (
            "apply_pair_action",
            {"current_position": "{}"},
            "current_position should be a valid dictionary",
        ),
        ("apply_pair_action", {"right": "META", "current_position": POSITION}, "another pair"),
        (
            "apply_pair_action",
            {"left": "MSFT", "right": "AAPL", "current_position": POSITION},
            "in AAPL/MSFT, not in MSFT/AAPL",
        ),
    ],
)
def test_a_refusal_names_the_argument_and_the_form(name, changes, message):
    with pytest.raises(BadInput) as refusal:
        call(name, **changes)
    assert message in refusal.value.message


def test_an_unknown_tool_gets_a_suggestion():
    with pytest.raises(NotFound, match="Did you mean get_prices"):
        tool_named("get_price")
