from datetime import date, datetime, timedelta

import pytest

from canary.hedging.model.market.digest import MAX_DIGEST_CHARS
from canary.hedging.store.market.views import open_market
from tests.support.loopback import Answer
from tests.support.vendors import TOKEN

START = date(2026, 2, 23)


def digests(store, symbol="KO"):
    view = open_market(store)
    return {each.date.day: view.news_item(symbol, each.id).text for each in view.news(symbol)}


@pytest.fixture
def busy(sources):
    """KO has 300 stories on each day from 23 February to 1 March, and PEP has one."""
    for day in range(7):
        for at in range(300):
            moment = datetime.fromisoformat("2026-02-23T09:00-05:00") + timedelta(day, at)
            sources.tell("KO", moment, f"Story number {at} of day {day}", "Words. " * 100)
    sources.tell("PEP", "2026-02-24T09:00-05:00", "Crisps")
    return sources


def test_a_digest_has_headlines_first_and_only_what_came_before_the_close(store, sources, fetch):
    sources.tell("KO", "2026-02-24T15:59-05:00", "Markets drift", "A round-up.", ["PEP.US"])
    sources.tell("KO", "2026-02-24T09:00-05:00", "Cola\nsells \x1b<b>", "Sales rose.")
    sources.tell("KO", "2026-02-24T08:00-05:00", "COLA sells <b>", "The same, syndicated.")
    sources.tell("KO", "2026-02-24T16:00-05:00", "After the bell", "")

    report = fetch("news", START)

    assert (report.added, report.unavailable) == ({"KO": 2}, ["PEP"])
    assert digests(store) == {
        24: "- Cola sells <b>\n- Markets drift\n\nCola sells <b>: Sales rose.\n"
        "\nMarkets drift: A round-up.",
        25: "- After the bell",
    }


def test_a_day_is_written_once_when_it_is_over(store, sources, fetch, clock):
    sources.tell("KO", "2026-03-02T17:00-05:00", "Monday night")
    sources.tell("PEP", "2026-03-02T09:00-05:00", "Monday")
    assert fetch("news", START).added == {"PEP": 1}
    sources.asked()
    assert (fetch("news", START).added, sources.asked()) == ({}, [])

    sources.tell("KO", "2026-03-03T12:00-05:00", "Tuesday noon")
    clock.wake(date(2026, 3, 4))

    assert fetch("news", START).added == {"KO": 1}
    assert digests(store)[3].startswith("- Tuesday noon\n- Monday night\n")


def test_pages_are_followed_and_a_digest_is_bounded(store, busy, fetch):
    assert fetch("news", START).added == {"KO": 7, "PEP": 1}

    assert busy.asked() == ["KO.US", "KO.US", "KO.US", "PEP.US"]
    for text in digests(store).values():
        assert len(text) <= MAX_DIGEST_CHARS
        assert f"({300 - text.count('- Story')} more stories are left out.)" in text


def test_a_spent_quota_keeps_whole_days_and_the_next_runs_bring_the_rest(store, busy, fetch):
    busy.quota = 1
    report = fetch("news", START)

    assert (report.left, report.errors, list(digests(store))) == (["KO", "PEP"], [], [27, 28, 1])
    assert "quota" in report.warnings[0]
    busy.quota = 1
    assert fetch("news", START).added == {"PEP": 1}
    busy.quota = 2
    assert fetch("news", START).added == {"KO": 4}


@pytest.mark.parametrize(
    "faults",
    [
        [Answer("Forbidden", 403)],
        [Answer("<html/>")],
        [Answer([{"title": "Undated"}])],
        [Answer([{}] * 99, cut_after=9)] * 3,
    ],
)
def test_one_symbol_failing_stops_no_other(sources, fetch, faults):
    for symbol in ("KO", "PEP"):
        sources.tell(symbol, "2026-02-24T09:00-05:00", "News")
    sources.faults["news"] = list(faults)

    report = fetch("news", START)

    assert (report.added, report.left, report.errors[0][:9]) == ({"PEP": 1}, ["KO"], "KO: EODHD")
    assert TOKEN not in report.model_dump_json()
    assert fetch("news", START).added == {"KO": 1}


def test_a_rate_limit_is_waited_out(sources, fetch, clock):
    sources.tell("KO", "2026-02-24T09:00-05:00", "News")
    sources.faults["news"] = [Answer(status=429, headers={"Retry-After": "9"})]
    assert (fetch("news", START).added, clock.slept) == ({"KO": 1}, [9])
