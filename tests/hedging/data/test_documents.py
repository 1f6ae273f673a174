"""News and filings as vendors and data sets give them."""

import csv
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from canary.common.errors import BadInput
from canary.common.files.intake import FileOptions
from canary.hedging.data.columns import parse_columns
from canary.hedging.data.files import read_stream
from canary.hedging.jobs.market import load_paths
from canary.hedging.store.market.views import open_market
from tests.support.hedging import as_released, january, load

CASES = Path(__file__).parents[2] / "cases"
LATE = "2025-01-29T21:05:00Z"
STORY = {"symbols": ["AAPL"], "created_at": LATE, "headline": "Head", "summary": "Body"}


def news(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    batch = read_stream("news", io.BytesIO(data), FileOptions(**options))
    return [(s, item.date.day, item.text) for s in batch.news for item in batch.news[s].values()]


def stored(store):
    return [(entry.id, entry.preview) for entry in open_market(store).news("AAPL")]


@pytest.mark.parametrize(
    "content",
    [
        f"ticker,published_at,title,text\nAAPL,{LATE},Head,Body\n",
        "Date,Article_title,Stock_symbol,Article\n2025-01-29 21:05:00 UTC,Head,AAPL,Body\n",
        "date;time;stock;headline;content\n29.01.2025;04:05PM;$aapl;Head;Body\n",
        f"date,published_at,symbol,title,summary\n2025-01-29,{LATE},AAPL,Head,Body\n",
        "symbol,stock,date,created,headline,title,text\n,AAPL,,2025-01-29 4:05 PM ET,,Head,Body\n",
        json.dumps([STORY]),
        json.dumps({"news": [STORY], "next_page_token": None}, indent=2),
        json.dumps(STORY | {"created_at": "2025-01-28T12:00:00Z", "updated_at": LATE}),
        "\n" + json.dumps(STORY | {"content": "Body"}) + "\r\n\r\n",
        json.dumps([STORY]).encode("utf-16"),
        json.dumps({key: {"0": value} for key, value in STORY.items()}),
        json.dumps([{"date": LATE, "title": "Head", "content": "Body", "symbols": ["AAPL.US"]}]),
        json.dumps(
            [{"datetime": 1738184700, "headline": "Head", "summary": "Body", "related": "AAPL"}]
        ),
        '{"feed": [{"time_published": "20250129T160500", "title": "Head", "summary": "Body", '
        '"ticker_sentiment": [{"ticker": "AAPL", "relevance_score": "0.9"}]}]}',
    ],
    ids=range(14),
)
def test_the_usual_layouts_give_the_same_item(content):
    assert news(content) == [("AAPL", 30, "Head\n\nBody")]


@pytest.mark.parametrize("cell", ["AAPL,MSFT", "['AAPL', 'MSFT']", "AAPL; msft", "['AAPL' 'MSFT']"])
def test_a_story_is_kept_for_each_of_its_symbols(cell):
    content = f'date,symbols,title\n2025-01-28,"{cell}",Both\n2025-01-28,[],Neither\n'
    assert news(content) == [("AAPL", 29, "Both"), ("MSFT", 29, "Both")]
    assert news(content, symbol="MSFT") == [("MSFT", 29, "Both")]


def test_a_companys_name_beside_its_ticker_is_no_symbol():
    story = STORY | {"symbols": [{"symbol": "AAPL", "name": "Apple Inc."}]}
    assert news(json.dumps([story])) == [("AAPL", 30, "Head\n\nBody")]


def test_a_file_without_symbols_takes_only_a_ticker_from_its_name():
    content = json.dumps([{"date": LATE, "title": "Head"}]).encode()
    for name in ("AAPL.json", "aapl_news.jsonl"):
        assert list(read_stream(name, io.BytesIO(content)).news) == ["AAPL"]
    with pytest.raises(BadInput, match="no symbol column"):
        read_stream("news.json", io.BytesIO(content))


def test_columns_names_unusual_headings_and_overrules_usual_ones():
    content = f"Firma,Wann,Inhalt,date,summary\nAAPL,{LATE},Body,2020-01-01,No\n"
    columns = parse_columns(["ticker=Firma, date=Wann", "text=inhalt"])
    assert news(content, columns=columns) == [("AAPL", 30, "Body")]
    with pytest.raises(BadInput, match="give --columns"):
        news(f"Firma,Wann,Inhalt\nAAPL,{LATE},Body\n")
    with pytest.raises(BadInput, match="Story"):
        news(content, columns={"text": "Story"})
    with pytest.raises(BadInput, match="The fields are symbol, date"):
        parse_columns(["Wann=date"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{json.dumps(STORY)}\n\n{json.dumps(STORY)[:-9]}", "line 3: the JSON is damaged"),
        (json.dumps([STORY, STORY | {"created_at": None}]), "row 2: the row has no date"),
        (json.dumps([STORY, 3]), "row 2: it is not a JSON object"),
        ('{"error": "Invalid key"}', "needs a date"),
        ((CASES / "news-stray-quote.csv").read_text(), "line 2: a quote opens here"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_the_place(content, message):
    with pytest.raises(BadInput, match=message):
        news(content)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_filings_read_the_same_with_any_line_end(end):
    content = 'symbol,date,form,mda\nAAPL,2025-01-05,10-K,"One\n\nTwo"\n'.replace("\n", end)
    batch = read_stream("filings", io.BytesIO(content.encode()))
    assert batch.filings["AAPL"][january(6), "10-K"].mda == "One\n\nTwo"


def test_another_encoding_is_named_and_can_be_given(store, tmp_path):
    text = "苹果公司发布了新款手机，市场反应积极，分析师上调了目标价。"  # noqa: RUF001
    (path := tmp_path / "news.csv").write_text(f"symbol,date,title\nAAPL,{LATE},{text}\n", "gbk")

    assert "was read as gb18030" in load_paths(store, [path]).warnings[0]
    assert stored(store)[0][1] == text
    assert load_paths(store, [path], options=FileOptions(encoding="gbk")).warnings == []


@pytest.mark.parametrize("together", [True, False])
def test_items_without_ids_never_replace_each_other(store, together):
    paths = [CASES / "news-morning.csv", CASES / "news-evening.csv"]
    for some in [paths] if together else [paths[:1], paths[1:]]:
        load_paths(store, some)

    assert not any(load_paths(store, [path]).changed for path in paths)
    assert stored(store) == [
        ("AAPL|2025-03-04|0", "morning story"),
        ("AAPL|2025-03-04|1", "evening story"),
    ]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("second_day", [29, 30])
def test_files_that_each_number_their_rows_from_one_lose_no_story(
    store, tmp_path, together, second_day
):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path, day in zip(paths, (29, second_day), strict=True):
        rows = (f"{at},AAPL,2025-01-{day},{path.stem}{at}\n" for at in (1, 2))
        path.write_text("id,symbol,date,highlights\n" + "".join(rows))

    loads = [load_paths(store, some) for some in ([paths] if together else [paths[:1], paths[1:]])]

    assert "ids of other stories (2)" in loads[-1].warnings[0]
    assert not any(load_paths(store, [path]).changed for path in paths)
    assert stored(store) == [
        *(("1", "a1"), ("2", "a2")),
        *((f"AAPL|2025-01-{second_day}|{at}", f"b{at + 1}") for at in (0, 1)),
    ]


def test_a_vendors_id_corrects_only_a_story_of_its_own_day(store):
    for stamp, text in ((LATE, "Typo"), (LATE, "Right"), ("2025-02-03T12:00Z", "Another")):
        load(store, "a.csv", f"id,symbol,date,title\n4711,AAPL,{stamp},{text}\n")

    assert stored(store) == [("4711", "Right"), ("AAPL|2025-02-03|0", "Another")]


@pytest.mark.parametrize(
    ("stamp", "day"),
    [
        ("2025-01-27", 28),
        ("2025-01-27 00:00:00 UTC", 28),
        ("2025-01-27T00:00:00-05:00", 28),
        ("2025-01-27 09:30", 28),
        ("2025-01-27 09:30 ET", 27),
        ("2025-01-27T14:30Z", 27),
    ],
)
def test_news_that_may_have_come_after_the_close_waits_for_the_next_day(store, stamp, day):
    loaded = load(store, "news.csv", f"symbol,date,title\nAAPL,{stamp},Story\n")

    view = open_market(store)
    assert [entry.date.day for entry in view.news("AAPL")] == [day]
    assert ["visible from the next day" in each for each in loaded.warnings] == [True] * (day - 27)
    assert not view.sees_same_day(["AAPL"], january(1), january(31))


def test_a_time_beside_a_bare_date_decides():
    content = "symbol,date,published_at,title\nAAPL,2025-01-27,2025-01-27T14:30Z,Story\n"
    assert news(content) == [("AAPL", 27, "Story")]


@pytest.mark.parametrize(
    "content",
    [
        "id,symbol,date,highlights\n7,AAPL,2025-01-27,Story\n",
        "symbol,date,document_type,mda_content\nAAPL,2025-01-27,10-K,Text\n",
        "symbol,date,prices,news\nAAPL,2025-01-27,100,Story\n",
    ],
)
def test_the_benchmarks_layouts_keep_its_rule_and_the_view_says_so(store, content):
    load(store, "data.csv", content)
    load(store, "later.csv", f"symbol,date,title\nAAPL,{LATE},Timed\n")

    view = open_market(store, as_of=january(27))
    assert len([*view.news("AAPL"), *view.filings("AAPL")]) == 1
    assert view.sees_same_day(view.pool, january(27), january(31))
    assert not view.sees_same_day(["MSFT"], january(27), january(31))
    assert not view.until(january(26)).sees_same_day(["AAPL"], january(1), january(31))
    assert not open_market(store).sees_same_day(["AAPL"], january(28), january(31))


def test_news_that_an_earlier_release_stored_is_treated_alike(store):
    rows = [
        "7,AAPL,2025-01-31,Benchmark",
        ",AAPL,2025-01-31,Own",
        "a|eodhd,AAPL,2025-01-31,Fetched",
    ]
    load(store, "old.csv", "\n".join(["id,symbol,date,highlights", *rows]))
    as_released(store)

    for _ in ("as it was stored", "after the file was loaded again"):
        view = open_market(store)
        days = {view.news_item("AAPL", each.id).text: each.date.day for each in view.news("AAPL")}
        assert (days, len(stored(store))) == ({"Benchmark": 31, "Fetched": 31, "Own": 1}, 3)
        assert view.sees_same_day(["AAPL"], january(31), january(31))
        load(store, "own.csv", "symbol,date,title\nAAPL,2025-01-31,Own\n")


@pytest.mark.parametrize("suffix", ["csv", "utf16.csv", "jsonl", "parquet"])
def test_long_sections_pass_through_the_disk_unchanged(store, tmp_path, suffix):
    texts = {day: f'Café "{day}",\n' * 200 for day in (8, 6, 7)}
    rows = [
        {
            "symbol": "AAPL",
            "date": f"2025-01-0{day}T14:00Z",
            "form": "10-Q",
            "mda": text,
            "risk": "Few",
        }
        for day, text in texts.items()
    ]
    path = tmp_path / f"filings.{suffix}"
    if suffix == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif suffix == "jsonl":
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        with path.open("w", encoding="utf-16" if "16" in suffix else "utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    load(
        store, "old.csv", "symbol,date,form,mda\nAAPL,2025-01-01,10-K,Old\nAAPL,2024-05-02,10-Q,A\n"
    )

    load_paths(store, [path])

    view = open_market(store)
    assert {day: view.filing_text("AAPL", january(day), "10-Q", "mda") for day in texts} == texts
    assert [entry.mda_chars for entry in view.filings("AAPL")] == [1, 3, 2000, 2000, 2000]
    assert view.filing_text("AAPL", january(2), "10-K", "mda") == "Old"
