import gzip
import re
from datetime import date, timedelta

import pytest

from canary.hedging.data.filings import edgar
from canary.hedging.jobs.fetch.filings import add_earlier_cik
from canary.hedging.jobs.market import set_pool
from canary.hedging.store.market import fetch_log
from canary.hedging.store.market.views import open_market
from tests.support.documents import CONTACT, annual_report
from tests.support.hedging import as_released, load
from tests.support.loopback import Answer


def listed(store, symbol="KO"):
    return [(str(each.date), each.document_type) for each in open_market(store).filings(symbol)]


def documents(sources):
    return [name for name in sources.asked() if name.endswith(".htm")]


@pytest.mark.parametrize(
    ("accepted", "filed", "visible"),
    [
        ("2025-02-20T15:59", None, "2025-02-20"),
        ("2025-02-20T16:00", None, "2025-02-21"),
        ("2025-07-03T13:05", None, "2025-07-04"),  # an early close
        ("2025-02-21T18:00", "2025-02-24", "2025-02-24"),  # Friday night, dated Monday
    ],
)
def test_a_filing_is_visible_once_it_could_be_known(
    store, sources, fetch, accepted, filed, visible
):
    sources.file("KO", "10-K", accepted, filed=filed)
    fetch("filings")
    assert listed(store) == [(visible, "10-K")]


def test_older_index_pages_are_read_and_a_document_is_downloaded_once(store, sources, fetch):
    sources.recent = 2
    sources.file("KO", "10-K", "2024-02-20T09:00")
    older = sources.file("KO", "10-K", "2025-02-20T09:00")
    sources.file("KO", "8-K", "2026-01-05T09:00")
    newer = sources.file("KO", "10-K", "2026-02-20T09:00")

    report = fetch("filings")

    assert (report.added, report.unavailable, report.errors) == ({"KO": 2}, ["PEP"], [])
    assert {request.headers["user-agent"] for request in sources.requests} == {CONTACT}
    assert documents(sources) == [newer, older]
    assert fetch("filings").added == {}
    assert sources.asked() == ["company_tickers.json", "CIK0000001000.json"]
    assert fetch("filings", date(2024, 1, 1)).added == {"KO": 1}
    assert len(listed(store)) == 3


def test_share_classes_have_a_dash_and_share_a_download(store, sources, fetch):
    set_pool(store, ("BRK.A", "BRK B"))
    name = sources.file("BRK-A", "10-K", "2025-02-20T09:00")
    sources.ciks["BRK-B"] = sources.ciks["BRK-A"]

    assert fetch("filings").added == {"BRK.A": 1, "BRK B": 1}
    assert documents(sources) == [name]


def test_an_amendment_stands_beside_its_original(store, sources, fetch):
    sources.file("KO", "10-K", "2025-02-20T09:00", annual_report("Sales rose a lot."))
    fetch("filings")
    sources.file("KO", "10-K/A", "2026-03-02T09:00", annual_report("Sales fell a lot."))
    sources.file("KO", "10-K/A", "2026-03-01T09:00", "<p>Form 10-K/A, with only Part III</p>")

    assert "it amends neither section" in fetch("filings").warnings[0]

    assert listed(store) == [("2025-02-20", "10-K"), ("2026-03-02", "10-K/A")]
    assert "rose" in open_market(store).filing_text("KO", date(2025, 2, 20), "10-K", "mda")
    sources.asked()
    fetch("filings")
    assert documents(sources) == []


def test_what_cannot_be_had_is_null_and_reported(store, sources, fetch):
    sources.file("KO", "10-K", "2025-02-20T09:00", annual_report("It is in Exhibit 13."))
    sources.file("PEP", "20-F", "2025-02-20T09:00")

    null, foreign = fetch("filings").warnings

    assert "KO 10-K of 2025-02-20 (0000001000-25-000000): `mda` is null" in null
    assert "PEP files 20-F" in foreign
    [entry] = open_market(store).filings("KO")
    assert (entry.mda_chars, entry.risk_chars > 0) == (0, True)


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([Answer("<h1>We are down for maintenance</h1>")], "error page"),
        ([Answer(status=404)], "status 404"),
        ([Answer(annual_report(), cut_after=200)] * 3, "was cut"),
    ],
)
def test_a_failing_document_is_named_stops_no_other_and_is_tried_again(
    store, sources, fetch, faults, cause
):
    sources.file("KO", "10-K", "2025-02-20T09:00")
    failing = sources.file("KO", "10-K", "2026-02-20T09:00")
    sources.file("PEP", "10-K", "2025-02-20T09:00")
    sources.faults[failing] = list(faults)

    report = fetch("filings")

    assert (report.added, report.left) == ({"KO": 1, "PEP": 1}, ["KO"])
    assert re.match(rf"KO 10-K of 2026-02-20 \(.*{cause}", report.errors[0])
    sources.asked()
    assert (fetch("filings").added, documents(sources)) == ({"KO": 1}, [failing])


def test_a_document_over_the_limit_is_named_and_not_asked_for_again(sources, fetch, monkeypatch):
    monkeypatch.setattr(edgar, "MAX_DOCUMENT_BYTES", 2000)
    sources.file("KO", "10-K", "2025-02-20T09:00", annual_report("Long. " * 500))

    assert re.match(r"KO 10-K of 2025-02-20 .* over the limit", fetch("filings").warnings[0])
    sources.asked()
    assert (fetch("filings").errors, documents(sources)) == ([], [])


@pytest.mark.parametrize("status", [403, 429])
def test_a_block_ends_the_run_at_its_first_sign(sources, fetch, status):
    *_, blocked, _ = (sources.file("KO", "10-K", f"2025-0{n}-20T09:00") for n in range(1, 6))
    sources.file("PEP", "10-K", "2025-02-20T09:00")
    sources.faults[blocked] = [Answer("<html/>", status, {"Retry-After": "1"})]

    report = fetch("filings")

    assert (sources.asked()[-1], sources.requests, report.added) == (blocked, [], {"KO": 1})
    (said,) = report.errors if status == 403 else report.warnings
    assert ("Wait ten minutes" in said, report.left) == (True, ["KO", "PEP"])
    assert fetch("filings").added == {"KO": 4, "PEP": 1}


def test_filings_that_begin_late_are_named_and_an_earlier_number_brings_the_rest(
    canary, store, sources, fetch, tmp_path
):
    sources.file("OLD", "10-K", "2025-02-20T09:00")
    sources.file("KO", "10-K", "2026-02-20T09:00")

    (warning,) = fetch("filings").warnings

    assert "KO filed no 10-K or 10-Q from 2025-01-01 to 2026-02-20" in warning
    done = canary("hedging", "fetch", "filings", "--cik", f"ko={sources.ciks['OLD']}")
    assert (done.status, "filed no" in done.err) == (0, False)
    assert listed(store) == [("2025-02-20", "10-K"), ("2026-02-20", "10-K")]
    assert canary("hedging", "fetch", "--cik", "KO").status == 2

    (own := tmp_path / "own.csv").write_text("symbol,date,form,mda\nKO,2026-01-05,8-K,Text\n")
    canary("hedging", "load", own, "--replace")
    fetch("filings")
    assert ("2025-02-20", "10-K") in listed(store)


def test_requests_are_paced_and_a_run_out_of_time_resumes(store, sources, fetch, clock):
    for day in range(1, 21):
        sources.file("KO", "10-K", f"2025-04-{day:02}T09:00")

    report = fetch("filings", deadline=clock.now + timedelta(seconds=0.5))

    # Eight requests fill the first second: the tickers, the index and six documents.
    assert (report.added, report.left, clock.slept) == ({"KO": 7}, ["KO"], [1])
    assert fetch("filings").added == {"KO": 13}


def test_a_refused_contact_ends_the_run_at_once(sources, fetch):
    sources.faults["tickers.json"] = [Answer("<html/>", 403)]
    report = fetch("filings")
    assert ("status 403" in report.errors[0], len(sources.requests)) == (True, 1)


LETTERS = {
    "aapl-10-k-2024-11-01": (11_219, 57_258),
    "aapl-10-q-2025-08-01": (14_725, 730),
    "googl-10-k-2025-02-05": (45_557, 68_830),
    "meta-10-k-2025-01-30": (47_588, 154_889),
    "nvda-10-q-2025-08-27": (24_764, 25_334),
    "tsla-10-k-2025-01-30": (38_088, 65_875),
}


@pytest.mark.parametrize("name", LETTERS)
def test_real_filings_give_their_whole_sections(store, sources, fetch, shared_data, name):
    form, day = name[-15:-11].upper(), date.fromisoformat(name[-10:])
    html = gzip.decompress((shared_data / "filings" / f"{name}.html.gz").read_bytes())
    sources.file("KO", form, f"{day}T09:00", html)

    assert fetch("filings", day).warnings == []

    headings = {"mda": r"item [72]\. management", "risk": r"item 1a\. risk factors\n"}
    for (section, heading), letters in zip(headings.items(), LETTERS[name], strict=True):
        text = open_market(store).filing_text("KO", day, form, section)
        assert re.match(heading, text, re.IGNORECASE)
        assert not re.search(r"(?im)^(item \d+\w?\. |table of contents$|\d+\.?$)", text[1:])
        assert len(re.findall("[A-Za-z]", text)) == pytest.approx(letters, rel=0.02)


@pytest.mark.parametrize("with_cik", [False, True])
@pytest.mark.parametrize("fetched_before", [False, True])
def test_a_fetch_does_not_change_how_an_earlier_releases_filings_were_dated(
    store, sources, fetch, fetched_before, with_cik
):
    header = "symbol,date,document_type,mda_content,risk_content\n"
    load(store, "filings.csv", f"{header}KO,2025-02-20,10-K,Sales rose.,Rivals.\n")
    as_released(store)
    if fetched_before:
        fetch_log.write_progress(store, "filings", "KO", {"passed_over": []})
    sources.file("KO", "10-K", "2025-02-20T09:00")

    fetch("filings")
    if with_cik:
        add_earlier_cik(store, "KO", 34088)

    assert open_market(store).sees_same_day(["KO"], date.min, date.max) is not fetched_before
