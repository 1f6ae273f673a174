import io
from datetime import UTC, datetime

import pytest

from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.model.queries import EdgeQuery
from canary.edge.queries.reader import EdgeReader
from canary.prices.model.closes import BENCHMARKS
from tests.support.closes import DAYS, price_file
from tests.support.flex import held, sell, statement
from tests.support.loopback import Answer
from tests.support.vendors import Vendors


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / "downloads" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def exited(store):
    """ACME was sold at 50 on the first of `DAYS`."""
    trades = statement(sell("03-03", 10, 50, closePrice=50), held(0), first="01-01")
    now = datetime(2025, 5, 1, 12, tzinfo=UTC)
    import_statements(store, "year.xml", io.BytesIO(trades), now=now)
    publish(store, now=now)


@pytest.fixture
def lacks_closes(store):
    return lambda: EdgeReader(store).review(EdgeQuery()).reason == "market_data_unavailable"


def words(text):
    return " ".join(text.split())


@pytest.mark.usefixtures("exited")
def test_an_import_says_what_it_took_and_rebuilds_the_review(canary, write, lacks_closes):
    assert lacks_closes()

    done = canary("prices", "import", write("acme_us_d.csv", price_file([50] * 21)))

    assert "ACME.US, 21 closes, 2025-03-03 to 2025-03-31" in done.out
    assert "symbol from the file's name" in done.out
    assert "Matches your trades in ACME." in done.out
    assert (done.status, done.err) == (0, "")
    assert not lacks_closes()


@pytest.mark.usefixtures("exited")
def test_a_series_under_another_name_is_mapped_and_a_wrong_one_removed(canary, write, lacks_closes):
    done = canary("prices", "import", write("OTHER.csv", price_file([50] * 21)))
    assert "canary prices map SYMBOL OTHER" in done.out
    assert canary("prices", "list", "--json").json["without_closes"] == ["ACME"]

    assert canary("prices", "map", "ACME", "OTHER").err == ""
    assert not lacks_closes()
    assert "OTHER file 2025-03-03 2025-03-31 21 ACME" in words(canary("prices", "list").out)

    assert "Removed 21 closes" in canary("prices", "remove", "other").out
    assert lacks_closes()


@pytest.mark.usefixtures("exited")
def test_marking_a_symbol_as_having_no_source_ends_the_degraded_state(canary, lacks_closes):
    canary("prices", "map", "ACME", "--no-source")
    assert not lacks_closes()

    canary("prices", "map", "ACME", "--undo")
    assert lacks_closes()

    assert "No traded contract has the symbol" in canary("prices", "map", "TYPO", "--no-source").err


def test_a_refused_file_does_not_stop_the_rest_of_a_folder(canary, write):
    write("prices.csv", price_file([50]))
    folder = write("SPY.csv", price_file([50])).parent

    done = canary("prices", "import", folder, folder / "absent.csv")

    assert done.status == 1
    assert "Give --symbol" in words(done.err)
    assert "No such file" in words(done.err)
    assert "Matches the benchmark SPY." in done.out


def test_flags_settle_what_the_file_leaves_open(canary, write):
    path = write("closes.csv", "date;close\n01/02/2024;1.234\n")
    flags = ["--symbol", "spy", "--date-format", "dmy", "--decimal", "comma", "--json"]

    assert "--date-format" in canary("prices", "import", path).err
    (file,) = canary("prices", "import", path, *flags).json["files"]

    (series,) = file["series"]
    assert (series["first"], series["used_for"]) == ("2024-02-01", ["SPY"])


@pytest.mark.parametrize(
    "arguments",
    [
        "map ACME",
        "map ACME OTHER --undo",
        "map ACME OTHER --source stooq",
        "import a.csv --date-format soon",
    ],
)
def test_wrong_usage_exits_2(canary, arguments):
    assert canary("prices", *arguments.split()).status == 2


@pytest.mark.usefixtures("exited")
def test_fetch_scores_the_exit_and_exits_1_only_when_a_failure_left_a_gap(
    canary, monkeypatch, lacks_closes
):
    assert "No price source is set" in canary("prices", "fetch").err
    with Vendors({symbol: dict.fromkeys(DAYS, 50) for symbol in ("ACME", *BENCHMARKS)}) as vendors:
        for name, value in vendors.environment("eodhd").items():
            monkeypatch.setenv(name, value)

        vendors.outage = Answer(status=403)
        refused = canary("prices", "fetch")
        assert (refused.status, "the key is wrong" in refused.err) == (1, True)

        vendors.outage, vendors.quota = None, 1
        assert len(canary("prices", "fetch", "--json").json["left"]) == 4

        assert canary("prices", "fetch", "--source", "alpaca,cboe", "--json").json["left"] == []
    assert not lacks_closes()
