"""The real client against the loopback service. Its fixture also fails any test that breaks the
pace of one request a second and ten a minute, or that gets the token locked."""

import gzip
import logging
from datetime import date

import pytest

from canary.app.refresh import job
from canary.app.refresh.logbook import REQUESTS_A_DAY
from tests.support import flex_service as flex
from tests.support.flex import statement
from tests.support.flex_service import QUERY, TOKEN, Asked, error
from tests.support.loopback import Answer
from tests.support.nights import configure, quiet_statement, result_of, statuses

CURRENT = ("current", "no_trade_changes")


def test_the_first_night_fetches_a_year_and_the_next_35_days(owner):
    first, year_at = owner.refresh(), owner.clock()
    owner.next_night()

    assert owner.ibkr.asked == [
        Asked(QUERY, date(2025, 3, 3), date(2026, 3, 2)),
        Asked(QUERY, date(2026, 1, 28), date(2026, 3, 3)),
    ]
    assert result_of(first).message.startswith("Kept 2025-03-03 to 2026-03-02 for ")
    assert (owner.state, owner.review().as_of) == (CURRENT, date(2026, 3, 3))
    assert (owner.health.full_year_fetched_at, owner.health.succeeded_at) == (
        year_at,
        owner.clock(),
    )


def test_a_quick_service_costs_one_second(owner):
    owner.refresh()
    assert owner.clock.slept == [1]


def test_while_the_first_year_downloads_the_state_says_so(owner):
    job.advance(owner.services, owner.begin())
    assert owner.state == ("backfilling", "statement_backfill_pending")


def test_todays_download_is_repeated_only_by_force(owner):
    runs = [owner.refresh(), owner.refresh(), owner.refresh(force=True), owner.refresh(year=True)]

    assert [statuses(run) for run in runs] == [["done"], ["skipped"], ["done"], ["done"]]
    assert [asked.days for asked in owner.ibkr.asked] == [365, 35, 365]


def test_a_download_that_came_before_its_last_day_was_ready_is_repeated_later(owner):
    owner.ibkr.on_collect = [Answer(quiet_statement(QUERY, date(2025, 3, 3), date(2026, 2, 27)))]

    at_once = [statuses(owner.refresh()) for _ in range(2)]
    owner.clock.sleep(3600)

    assert [*at_once, statuses(owner.refresh())] == [["done"], ["skipped"], ["done"]]
    assert owner.review().as_of == date(2026, 3, 2)


def test_missed_nights_are_caught_up(owner):
    owner.refresh()
    owner.next_night(days=60)

    assert owner.ibkr.asked[-1].first <= date(2026, 3, 2)
    assert owner.review().as_of == date(2026, 5, 1)


def test_slow_generation_is_polled_soon_at_first_and_never_requested_twice(owner):
    owner.ibkr.on_collect = [error(1019)] * 7

    assert statuses(owner.refresh()) == ["done"]
    assert (owner.clock.slept, len(owner.ibkr.asked)) == ([1, 1, 2, 4, 8, 15, 15, 30], 1)


def test_a_statement_that_outlasts_one_run_is_collected_by_the_next(owner):
    owner.ibkr.on_collect = [error(1019)] * 10
    gave_up = owner.refresh(wait_minutes=1)

    assert (statuses(gave_up), sum(owner.clock.slept) <= 60) == (["failed"], True)
    assert statuses(owner.refresh()) == ["done"]
    assert len(owner.ibkr.asked) == 1


@pytest.mark.parametrize(
    ("stage", "fault", "waited", "requests"),
    [
        ("on_request", error(1018), [60, 1], 2),
        ("on_collect", error(1018), [1, 60], 1),
        ("on_request", flex.too_many_requests(7), [7, 1], 2),
        ("on_request", error(1001), [1800, 1], 2),
        ("on_request", error(1005), [10, 1], 2),
        ("on_request", error(1020), [15, 1], 2),
        ("on_request", flex.MAINTENANCE_PAGE, [2, 1], 2),
        ("on_collect", flex.cut_short, [1, 2], 1),
        ("on_collect", error(1017), [1, 2, 1], 2),
    ],
)
def test_a_passing_fault_is_waited_out(owner, stage, fault, waited, requests):
    setattr(owner.ibkr, stage, [fault])

    assert statuses(owner.refresh()) == ["done"]
    assert (owner.clock.slept, len(owner.ibkr.asked), owner.state) == (waited, requests, CURRENT)


def one_day(_answer):
    return Answer(
        statement(first="2026-03-02", last="2026-03-02", account=f"U9{QUERY}", worth=None)
    )


def with_a_bad_number(answer):
    return Answer(answer.content.replace(b'total="', b'total="' + TOKEN.encode() + b"x", 1))


@pytest.mark.parametrize(
    ("stage", "faults", "state", "reason", "requests"),
    [
        ("on_collect", [error(1019)] * 99, "degraded", "statement_generating", 1),
        ("on_request", [error(1018)] * 99, "degraded", "rate_limited", 4),
        ("on_request", [flex.too_many_requests(7200)], "degraded", "rate_limited", 1),
        ("on_request", [error(1001)] * 99, "degraded", "statement_not_generated", 2),
        ("on_request", [error(1001), error(1025)], "action_required", "token_locked", 2),
        ("on_request", [error(1003)], "degraded", "statement_unavailable", 2),
        ("on_request", [error(1004)] * 99, "degraded", "statement_not_ready", 4),
        ("on_request", [error(1012)], "action_required", "token_expired", 1),
        ("on_collect", [error(1012)], "action_required", "token_expired", 1),
        ("on_request", [error(1014)], "action_required", "query_invalid", 1),
        ("on_request", [error(4242)], "degraded", "flex_error", 1),
        ("on_collect", [error(1017)] * 99, "degraded", "reference_invalid", 2),
        ("on_collect", [flex.CSV], "action_required", "query_not_xml", 1),
        ("on_collect", [flex.CONFIRMATIONS], "action_required", "query_not_activity", 1),
        ("on_collect", [flex.MAINTENANCE_PAGE] * 99, "degraded", "unexpected_reply", 1),
        ("on_collect", [flex.EMPTY_PAGE] * 99, "degraded", "unexpected_reply", 1),
        ("on_collect", [flex.cut_short] * 99, "degraded", "connection_cut", 1),
        ("on_collect", [flex.cut_silently] * 99, "degraded", "connection_cut", 1),
        ("on_request", [flex.HANG_UP] * 99, "degraded", "connection_cut", 5),
        ("on_request", [Answer(status=503)] * 99, "degraded", "service_unavailable", 5),
        ("on_collect", [one_day], "degraded", "statement_range_short", 1),
        ("on_collect", [with_a_bad_number], "degraded", "statement_refused", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_after_a_fault_the_last_review_is_served_and_the_state_says_what_happened(
    owner, home_folder, caplog, stage, faults, state, reason, requests
):
    caplog.set_level(logging.DEBUG)
    owner.refresh()
    good = owner.review().fingerprint
    setattr(owner.ibkr, stage, list(faults))

    run = owner.next_night()

    assert (owner.state, owner.review().fingerprint) == ((state, reason), good)
    assert len(owner.ibkr.asked) == 1 + requests
    assert sum(owner.clock.slept) <= 3600
    stored = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in home_folder.rglob("*")
        if path.is_file()
    ]
    assert TOKEN.encode() not in b"".join(stored) + (caplog.text + run.model_dump_json()).encode()
    assert QUERY not in owner.health.model_dump_json()

    setattr(owner.ibkr, stage, [])
    owner.next_night(days=7)
    assert (owner.state, owner.review().as_of) == (CURRENT, date(2026, 3, 10))


def test_a_one_day_reply_is_kept_but_the_year_is_still_owed(owner):
    owner.ibkr.on_collect = [one_day]

    run = owner.refresh()

    assert (statuses(run), run.failures) == (["partial"], [])
    assert owner.state == ("backfilling", "statement_backfill_pending")
    assert (owner.review().as_of, owner.health.full_year_fetched_at) == (date(2026, 3, 2), None)
    owner.refresh()
    assert owner.health.partial_failure.code == "statement_range_short"
    owner.next_night()
    assert ([asked.days for asked in owner.ibkr.asked], owner.state) == ([365, 365], CURRENT)


def test_an_account_under_a_year_old_is_current_from_its_second_trading_night(owner):
    opened = date(2025, 11, 12)
    owner.ibkr.statement = lambda query, first, last: quiet_statement(
        query, max(first, opened), last
    )

    owner.refresh(), owner.next_night(), owner.next_night()

    assert ([asked.days for asked in owner.ibkr.asked], owner.state) == ([365, 365, 35], CURRENT)


def test_when_ibkr_has_no_whole_year_the_recent_days_get_a_turn(owner):
    owner.ibkr.on_request = [error(1003)]

    owner.refresh(), owner.next_night(), owner.next_night()

    assert [asked.days for asked in owner.ibkr.asked] == [365, None, 35, 365]


@pytest.mark.parametrize("stage", ["on_request", "on_collect"])
def test_when_dates_are_refused_the_saved_period_is_asked_for(owner, stage):
    setattr(owner.ibkr, stage, [error(1003)])
    owner.ibkr.saved_period = date(2025, 3, 4), date(2026, 3, 2)  # a day later than ours begins

    assert statuses(owner.refresh()) == ["done"]
    assert (owner.state, owner.health.full_year_fetched_at) == (CURRENT, owner.clock())
    owner.next_night()
    assert [asked.days for asked in owner.ibkr.asked] == [365, None, 35]


def test_a_short_saved_period_counts_only_for_its_days(owner):
    owner.ibkr.refuses_dates = True
    owner.ibkr.saved_period = date(2026, 2, 2), date(2026, 3, 2)

    assert result_of(owner.refresh()).problem.code == "statement_range_short"
    assert (owner.review().as_of, owner.health.full_year_fetched_at) == (date(2026, 3, 2), None)


def test_on_one_request_a_day_the_saved_period_still_gets_its_turn(owner):
    owner.ibkr.refuses_dates = True
    owner.refresh(), owner.next_night()
    assert [asked.days for asked in owner.ibkr.asked] == [365, None, 35]

    owner.ibkr.saved_period = date(2025, 3, 5), date(2026, 3, 4)
    owner.next_night()
    assert (len(owner.ibkr.asked), owner.state) == (4, CURRENT)


def test_a_refresh_every_ten_minutes_cannot_get_the_token_locked(owner):
    owner.ibkr.outage = error(1001)
    for _ in range(20):
        run = owner.refresh(wait_minutes=3)
        owner.clock.sleep(600)

    assert (len(owner.ibkr.asked), result_of(run).problem.code) == (3, "request_limit")
    owner.next_night(), owner.refresh()
    assert len(owner.ibkr.asked) == 4

    owner.ibkr.outage = None
    assert statuses(owner.refresh(force=True)) == ["done"]


def test_requests_are_bounded_across_runs_whatever_the_fault(owner):
    owner.ibkr.outage = flex.MAINTENANCE_PAGE
    for _ in range(6):
        owner.refresh(wait_minutes=3)

    assert len(owner.ibkr.asked) == REQUESTS_A_DAY


def test_a_pause_that_ibkr_asks_for_binds_the_next_run_too(owner):
    owner.ibkr.on_request = [flex.too_many_requests(600)]

    runs = [owner.refresh(wait_minutes=3), owner.refresh(wait_minutes=3, force=True)]

    assert [result_of(run).problem.code for run in runs] == ["rate_limited"] * 2
    assert len(owner.ibkr.asked) == 1


def test_a_dead_token_is_tried_once_a_week_and_a_new_one_at_once(owner, monkeypatch):
    owner.ibkr.outage = error(1012)
    runs = [owner.refresh(), *(owner.next_night() for _ in range(8))]

    assert (len(owner.ibkr.asked), {statuses(run)[0] for run in runs}) == (2, {"failed"})
    assert "`canary setup`" in owner.health.permanent_failure.next_step

    owner.ibkr.outage, owner.ibkr.token = None, "999" + TOKEN
    configure(monkeypatch, owner.ibkr.environment)
    assert (statuses(owner.refresh()), owner.state) == (["done"], CURRENT)


def test_force_tries_a_refused_token_once_however_many_queries_there_are(owner, monkeypatch):
    owner.ibkr.queries, owner.ibkr.outage = {"1", "2", "3"}, error(1011)
    configure(monkeypatch, owner.ibkr.environment)

    owner.refresh(), owner.refresh(force=True)
    assert len(owner.ibkr.asked) == 2

    owner.ibkr.outage = None
    assert statuses(owner.refresh(force=True)) == ["done"] * 3
    assert owner.health.permanent_failure is None


def test_a_query_changed_from_csv_to_xml_works_without_force(owner):
    owner.ibkr.on_collect = [flex.CSV]
    assert [statuses(owner.refresh()) for _ in range(2)] == [["failed"], ["done"]]


def test_one_bad_query_stops_no_other_and_is_forgotten_once_removed(owner, monkeypatch):
    owner.ibkr.queries = {"1", "3"}
    monkeypatch.setenv("CANARY_FLEX_QUERY_ID", "1, 2, 3")

    assert statuses(owner.refresh()) == ["done", "failed", "done"]
    assert owner.health.permanent_failure.code == "query_invalid"
    owner.next_night()
    assert [asked.query for asked in owner.ibkr.asked] == ["1", "2", "3", "1", "3"]

    monkeypatch.setenv("CANARY_FLEX_QUERY_ID", "1,3")
    owner.refresh()
    assert (owner.health.permanent_failure, owner.health.statement_backfill_pending) == (
        None,
        False,
    )


def test_many_queries_share_ten_requests_a_minute(owner, monkeypatch):
    owner.ibkr.queries = set("1234567")
    configure(monkeypatch, owner.ibkr.environment)

    assert statuses(owner.refresh()) == ["done"] * 7
    assert max(owner.clock.slept) == 51  # the eleventh call, 9 s after the first


def test_our_own_pace_is_not_blamed_on_ibkr(owner, monkeypatch):
    owner.ibkr.queries = set("1234567")
    configure(monkeypatch, owner.ibkr.environment)
    reasons = set()

    def watch(run):
        reasons.add(run.waiting_for.partition(",")[0])

    job.drive(owner.services, owner.begin(), watch=watch)

    assert "Canary is spacing its calls" in reasons
    assert not any("limiting" in reason for reason in reasons)


def test_two_runs_in_step_share_one_request(owner):
    owner.ibkr.on_collect = [error(1019)] * 2
    runs = [owner.begin(), owner.begin()]
    while any(run.steps for run in runs):
        runs = [job.advance(owner.services, run) if run.steps else run for run in runs]
        owner.clock.sleep(max(run.wait_seconds for run in runs))

    assert sorted(statuses(run) for run in runs) == [["done"], ["skipped"]]
    assert (len(owner.ibkr.asked), owner.state) == (1, CURRENT)


def test_a_run_waits_while_another_is_in_the_middle_of_its_request(owner):
    second = []

    def meanwhile(answer):
        owner.clock.sleep(5)
        second.append(job.advance(owner.services, owner.begin()))
        return answer

    owner.ibkr.on_request = [meanwhile]
    owner.refresh()

    assert (second[0].wait_seconds, len(owner.ibkr.asked)) == (1, 1)
