"""Each state is told truly, and doing what it advises clears it."""

import io
import re
from datetime import date

import pytest

from canary.app.wiring.home import open_home
from canary.common.calendars.nyse import DAY, sessions_between
from canary.common.store.health import update_health
from canary.common.store.originals import all_originals
from canary.edge.jobs.imports.statements import import_statements
from tests.support.flex import buy, statement
from tests.support.flex_service import CSV, MAINTENANCE_PAGE, QUERY, TOKEN, error
from tests.support.nights import configure, quiet_statement

NEW_TOKEN = "7" + TOKEN


class User:
    def __init__(self, canary, ibkr, monkeypatch, tmp_path):
        self.canary, self.ibkr, self.monkeypatch = canary, ibkr, monkeypatch
        self.file = tmp_path / "statement.xml"

    def set_up(self, *flags):
        self.monkeypatch.setattr("sys.stdin", io.StringIO(f"{self.ibkr.token}\n"))
        return self.canary("setup", "--token-stdin", "--query-id", QUERY, *flags)

    def wait(self, days):
        self.ibkr.clock.wake(self.ibkr.clock.today + days * DAY)

    def upload(self, content):
        self.file.write_bytes(content)
        return self.canary("import", self.file)

    @property
    def status(self):
        return self.canary("reporting", "status", "--json").json

    @property
    def state(self):
        report = self.status
        return report["state"], report["reason"]

    def follow_the_advice(self, naming=""):
        """Runs the first command that it names, with a token that IBKR now accepts."""
        report = self.status
        commands = re.findall("`canary ([^`]*)`", report["action"])
        words = next(each for each in commands if naming in each).split()
        given = {"KEY": report["account_key"], "DATE": "2026-12-01", "FILE": self.file}
        self.ibkr.outage = None
        if words == ["setup"]:
            return self.set_up()
        return self.canary(*(given.get(word, word) for word in words))


@pytest.fixture
def user(canary, ibkr, monkeypatch, tmp_path):
    return User(canary, ibkr, monkeypatch, tmp_path)


def cron_stops(user):
    user.set_up()
    user.wait(5)


def cron_stops_for_ten_months(user):
    user.set_up("--token-expires", "2026-06-01")
    user.wait(300)
    assert "has not run since 2026-03-03, 300 days ago" in user.status["steps"][1]
    user.ibkr.token = NEW_TOKEN


def the_expiry_nears(user):
    user.set_up("--token-expires", "2026-03-17")
    user.ibkr.token = NEW_TOKEN


def the_token_outlives_its_stated_expiry(user):
    user.set_up("--token-expires", "2026-03-04")
    user.wait(2)
    user.canary("refresh")


def the_token_is_replaced_unchecked(user):
    user.set_up()
    user.ibkr.token = NEW_TOKEN
    user.set_up("--no-check")


def nothing_was_tried(user):
    user.set_up("--no-check")


def only_the_recent_days_came(user):
    first_download_gets(error(1003))(user)
    user.ibkr.outage = None
    user.canary("refresh")


def first_download_gets(fault):
    def happen(user):
        user.ibkr.outage = fault
        assert "settings are saved" in user.set_up().err
        assert user.status["broker"]["attempted_at"]

    return happen


def later_download_gets(fault):
    def happen(user):
        user.set_up()
        user.wait(1)
        user.ibkr.outage = fault
        user.canary("refresh")

    return happen


def the_query_is_saved_as_csv(user):
    user.set_up()
    user.ibkr.on_collect = [CSV]
    user.canary("refresh", "--force")


def the_query_lacks_a_section(user):
    user.ibkr.statement = lambda *asked: quiet_statement(*asked).replace(b"Transfers>", b"Other>")
    user.set_up()
    user.ibkr.statement = quiet_statement


def nothing_is_held(user):
    user.file.write_bytes(statement())


def the_build_never_ran(user):
    store, now = open_home().store, user.ibkr.clock()
    import_statements(store, "later.xml", io.BytesIO(statement(last="05-30")), now=now)


def the_last_build_never_ran(user):
    user.upload(statement())
    the_build_never_ran(user)


def the_review_is_damaged(user):
    user.upload(statement())
    store = open_home().store
    for found in list(store.objects("snapshots/")):
        store.put(found.key, b"damaged")


def closes_are_missing(user):
    user.upload(statement(buy("03-03", 100, 50)))
    days = sessions_between(date(2025, 2, 3), date(2025, 4, 30))
    user.file = user.file.with_name("closes.csv")
    user.file.write_text("symbol,date,close\n" + "".join(f"ACME,{day},50\n" for day in days))


CASES = [
    (nothing_is_held, "action_required", "flex_configuration_required"),
    (the_build_never_ran, "backfilling", "snapshot_pending"),
    (the_last_build_never_ran, "degraded", "evidence_changed"),
    (the_review_is_damaged, "unavailable", "snapshot_unreadable"),
    (closes_are_missing, "degraded", "market_data_unavailable"),
    (cron_stops, "degraded", "download_stale"),
    (cron_stops_for_ten_months, "action_required", "token_expired"),
    (the_expiry_nears, "degraded", "token_expiring"),
    (the_token_outlives_its_stated_expiry, "degraded", "token_expiry_wrong"),
    (the_token_is_replaced_unchecked, "degraded", "token_unproved"),
    (nothing_was_tried, "backfilling", "statement_backfill_pending"),
    (only_the_recent_days_came, "backfilling", "statement_backfill_pending"),
    (first_download_gets(error(1003)), "degraded", "statement_unavailable"),
    (first_download_gets(error(1020)), "action_required", "request_invalid"),
    (first_download_gets(MAINTENANCE_PAGE), "degraded", "unexpected_reply"),
    (later_download_gets(error(1001)), "degraded", "statement_not_generated"),
    (later_download_gets(error(1011)), "action_required", "service_inactive"),
    (later_download_gets(error(1012)), "action_required", "token_expired"),
    (later_download_gets(error(1014)), "action_required", "query_invalid"),
    (later_download_gets(error(1025)), "action_required", "token_locked"),
    (the_query_is_saved_as_csv, "action_required", "query_not_xml"),
    (the_query_lacks_a_section, "action_required", "flex_query_incomplete"),
]


@pytest.mark.parametrize(("happen", "state", "reason"), CASES, ids=[case[2] for case in CASES])
def test_following_the_advice_clears_the_state(user, happen, state, reason):
    happen(user)
    assert user.state == (state, reason)

    assert user.follow_the_advice().status == 0

    report = user.status
    assert (report["state"], report["steps"]) == ("current", [])


def test_a_store_that_was_never_connected_or_missed_a_weekend_is_not_stale(user):
    user.upload(statement(account=f"U9{QUERY}"))
    assert user.state[0] == "current"

    user.set_up()
    user.wait(4)
    assert user.state[0] == "current"


def test_a_refresh_that_starts_and_is_always_killed_is_stale(user, store):
    user.set_up()
    user.wait(9)
    started = {"attempted_at": user.ibkr.clock()}
    update_health(store, lambda health: health.model_copy(update=started))

    assert "has downloaded no statement since 2026-03-03" in user.status["action"]


def test_error_1020_is_retried_by_the_next_days_refresh_too(user):
    first_download_gets(error(1020))(user)
    user.wait(1)
    user.ibkr.outage = None

    assert (user.canary("refresh").status, user.state[0]) == (0, "current")


@pytest.mark.parametrize(
    ("variable", "wrong"), [("CANARY_FLEX_TOKEN", "1234"), ("CANARY_FLEX_QUERY_ID", "99")]
)
def test_a_variable_that_wins_over_set_up_is_named(user, variable, wrong):
    configure(user.monkeypatch, user.ibkr.environment | {variable: wrong})
    assert variable in user.canary("refresh").err

    assert f"{variable} wins over what was saved" in user.set_up().err
    assert variable in user.status["action"]

    user.monkeypatch.delenv(variable)
    user.follow_the_advice("refresh")
    assert user.state[0] == "current"


def test_an_account_outside_the_query_is_not_sent_to_refresh_and_can_be_put_away(user, store):
    user.upload(statement(buy("03-03", 100, 50), without=["Transfers"]))
    assert "The query lacks" not in user.set_up().out
    key, originals = user.status["account_key"], all_originals(store)
    before = user.canary("edge", "--account", key, "--json").json
    assert "refresh --year" not in before["next_step"]

    user.follow_the_advice("archive")

    assert user.state[0] == "current"
    assert user.canary("edge", "--json").json["as_of"] == str(date(2026, 3, 2))
    assert user.canary("edge", "--account", key, "--json").json["reason"] == "account_archived"
    assert [each["key"] for each in user.canary("accounts", "--json").json["archived"]] == [key]

    assert user.canary("accounts", "restore", "U****123").status == 0
    assert user.canary("edge", "--account", key, "--json").json == before
    assert all_originals(store) == originals


def test_an_unknown_account_cannot_be_archived(user):
    outcome = user.canary("accounts", "archive", "account_0")

    assert (outcome.status, "No such account" in outcome.err) == (1, True)


def test_the_guide_names_the_options_that_select_all_leaves_alone(canary):
    text = " ".join(canary("setup", "--guide").out.split())

    assert "Cash Transactions (choose Detail; tick every type, Deposits/Withdrawals" in text
    assert "leave Exclude prior report date off" in text


def test_a_statement_of_orders_alone_is_told_everything_at_once(user):
    orders = statement(buy("03-03", 100, 50, ibOrderID=None), without=["Transfers"])
    user.upload(orders.replace(b"<Trade ", b"<Order ").replace(b'"EXECUTION"', b'"ORDER"'))

    report = user.status

    assert report["action"].startswith("In your Flex query, tick: Trades > Execution")
    assert {"trades.ibOrderID", "transfers"} < set(report["missing_requirements"])
    assert "Change in NAV" in [each["section"] for each in report["optional_missing"]]
