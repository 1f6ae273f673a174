import json

import pytest

from canary.common.errors import BadInput
from canary.hedging.model.runs.result_file import file_name, parse_result, result_bytes, result_of
from canary.hedging.model.runs.run import Pair, Run
from tests.support.hedging import PAIR, record

RUN = Run(pair=PAIR, model="GPT-5.4", records=(record(6, "LONG_SHORT"), record(7)))
TEXT = result_bytes(RUN).decode()


def test_the_layout_is_the_benchmarks():
    content = json.loads(TEXT)
    assert json.dumps(content, indent=2) == TEXT
    assert list(content.items())[:-1] == [
        ("status", "in_progress"),
        ("pair", "AAPL, MSFT"),
        ("left", "AAPL"),
        ("right", "MSFT"),
        ("model", "GPT-5.4"),
        ("start_date", "2025-01-06"),
        ("end_date", "2025-01-07"),
    ]
    assert json.dumps(content["recommendations"][1]) == (
        '{"pair": "AAPL, MSFT", "date": "2025-01-07", "price": {"AAPL": 110.0, "MSFT": 200.0}, '
        '"recommended_action": "HOLD"}'
    )


def test_a_name_keeps_only_safe_characters():
    assert file_name(Pair("BRK.B", "MSFT"), "../GPT-5.4") == "hedging_BRK_B_MSFT____gpt-5_4.json"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace('"2025-01-07"', '"20250107"').replace("HOLD", "hold").encode(),
        TEXT.replace("110.0", '"110"').replace('"AAPL":', '"aapl":').encode(),
        TEXT.replace('"left"', '"a"').replace('"model"', '"agent"').encode(),
    ],
)
def test_other_spellings_give_the_same_run(data):
    assert parse_result("run.json", data) == RUN


def test_records_are_sorted_and_keep_their_trajectory():
    content = result_of(RUN) | {"agent": "dropped"}
    content["recommendations"][0]["trajectory"] = "why"
    content["recommendations"].reverse()
    again = result_of(parse_result("run.json", json.dumps(content).encode()))
    assert again["recommendations"] == content["recommendations"][::-1]
    assert "agent" not in again


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "run.json is empty"),
        (TEXT[:-40], "run.json, line"),
        ("[" * 100_000, "is not JSON"),
        ("[]", "no list of recommendations"),
        (TEXT.replace("110.0", "NaN"), "record 2: the price of AAPL on 2025-01-07 is nan"),
        (TEXT.replace("110.0", "true"), "the price of AAPL on 2025-01-07 is True"),
        (TEXT.replace('"MSFT":', '"META":'), "the price of MSFT on 2025-01-06 is missing"),
        (TEXT.replace("HOLD", "BUY"), "not 'BUY'"),
        (TEXT.replace("01-07", "01-06"), "2025-01-06 already has a different record"),
        (TEXT.replace("2025-01-07", "01/07/2025"), "'01/07/2025' is not of the form YYYY-MM-DD"),
        (TEXT.replace('"right": "MSFT"', '"right": "AAPL"'), "two different tickers"),
    ],
    ids=range(11),
)
def test_damage_is_named(text, message):
    with pytest.raises(BadInput) as refusal:
        parse_result("run.json", text.encode())
    assert message in refusal.value.message
