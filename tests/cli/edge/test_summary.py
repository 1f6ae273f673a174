"""`canary edge` on one screen, in every state, and `canary reporting` beside it."""

import re
import shutil
from datetime import date

import pytest

from canary.common.health import Problem, RefreshHealth
from canary.common.store.health import update_health
from canary.edge.review.period import Period
from canary.edge.store.accounts import read_catalog
from canary.edge.store.refusals import record_refusal
from canary.sample.account import NUMBER
from tests.support.edge_sample import everything_in, printed
from tests.support.flex import (
    ACCOUNT,
    buy,
    cash,
    change_in_nav,
    equity,
    held,
    iso,
    sell,
    statement,
    stock,
)
from tests.support.review import NOW, Reviewed, closes, decisions, pick

EXPIRED = Problem(
    code="token_expired",
    message="IBKR says that the Flex token has expired (code 1012).",
    next_step="Generate a new token in the Client Portal, and store it with `canary setup`.",
)
QUOTA = Problem(code="vendor_quota", message="The day's quota is spent.", next_step="Wait a day.")


def with_health(**fields):
    health = RefreshHealth(configured=True, **fields)
    return lambda reviewed: update_health(reviewed.store, lambda _: health)


def with_every_trouble(reviewed):
    """Beside the sample's headline and findings: notes, missing closes and two failures."""
    rows = [buy("12-15", 10, 50, stock("OAK")), cash("2026-01-05", 1), cash("12-16", 1, "Windfall")]
    reviewed.add(*rows, first="12-15", last="12-31", account=NUMBER, worth=None)
    with_health(permanent_failure=EXPIRED, partial_failure=QUOTA)(reviewed)


def damaged(reviewed):
    reviewed.store.remove(read_catalog(reviewed.store).accounts[0].snapshot.objects["review"])


# The state and reason, whether it starts from the sample, what brings it about, and the step.
STATES = {
    ("current", None): (True, lambda _: None, None),
    ("action_required", "token_expired"): (True, with_every_trouble, "Generate a new token"),
    ("action_required", "flex_configuration_required"): (False, lambda _: None, "canary setup"),
    ("action_required", "flex_query_incomplete"): (
        False,
        lambda reviewed: reviewed.add(buy("03-03", 1, 50), without=["Transfers"]),
        "Then import the period again.",
    ),
    ("backfilling", "market_data_backfill_pending"): (
        True,
        with_health(market_data_backfill_pending=True),
        "canary refresh",
    ),
    ("backfilling", "snapshot_pending"): (
        False,
        lambda reviewed: reviewed.add(statement(), build=False),
        "canary rebuild",
    ),
    ("degraded", "evidence_changed"): (
        True,
        lambda reviewed: reviewed.add(closes(50), build=False),
        "canary rebuild",
    ),
    ("degraded", "market_data_unavailable"): (
        False,
        lambda reviewed: reviewed.add(buy("03-03", 1, 50)),
        "Add daily closes for ACME (2025-03-03 to",
    ),
    ("insufficient_evidence", "trade_history_unproved"): (
        False,
        lambda reviewed: reviewed.add(without=["Trades"]),
        "Then import the period again.",
    ),
    ("unavailable", "snapshot_unreadable"): (True, damaged, "canary rebuild"),
}


def daily_equity(totals):
    """Each total stands until the next."""
    totals = {date.fromisoformat(iso(day)): total for day, total in totals.items()}
    days = Period(min(totals), max(totals)).weekdays()
    return [equity(str(day), totals[max(e for e in totals if e <= day)]) for day in days]


def screen(reviewed, monkeypatch, columns, *flags):
    monkeypatch.setenv("COLUMNS", str(columns))
    status, out, err = reviewed.run("edge", *flags)
    assert (status, err) == (0, "")
    return out.splitlines()


@pytest.mark.parametrize("state", STATES, ids=str)
def test_every_state_fits_one_screen_with_its_next_step(sample, tmp_path, monkeypatch, state):
    from_sample, bring_about, step = STATES[state]
    if from_sample:
        shutil.copytree(sample.folder, tmp_path / "store")
    reviewed = Reviewed(tmp_path / "store")
    bring_about(reviewed)

    assert pick(reviewed.edge, "state reason") == state
    assert pick(reviewed.ask("reporting", "status"), "state reason") == state
    assert (step or "Nothing to do.") in printed(reviewed, "reporting", "status").split(" Next ")[1]
    for columns in (80, 100):
        lines = screen(reviewed, monkeypatch, columns)
        text = " ".join(" ".join(lines).split())
        assert len(lines) <= (24 if state == ("current", None) else 30)
        assert max(map(len, lines)) <= columns
        assert f"State: {state[0].replace('_', ' ')}" in text
        assert (reviewed.edge["headline_sentence"] or "No review to show") in text
        assert step in text if step else "Next" not in text


@pytest.fixture(scope="module")
def troubled(sample, tmp_path_factory):
    folder = shutil.copytree(sample.folder, tmp_path_factory.mktemp("troubled") / "store")
    with_every_trouble(reviewed := Reviewed(folder))
    return reviewed


def test_the_screen_counts_the_notes_that_it_leaves_to_all(troubled):
    said, text = troubled.edge["sentences"], printed(troubled, "edge")
    tables, notes = printed(troubled, "edge", "--all"), [*said["cautions"], *said["notes"]]

    left_out = [note for note in notes if note not in text]

    assert f"`--all` has {len(left_out)} more notes." in text
    assert all(note in tables for note in notes)


def test_the_real_year_tells_what_happened_on_the_first_screen(real_year, monkeypatch):
    lines = screen(real_year, monkeypatch, 80)

    text = " ".join(" ".join(lines).split())
    assert len(lines) <= 24
    places = [
        text.index(part)
        for part in (
            "2025-01-01 to 2025-12-31, in CHF",
            "P/L -191,854.80 CHF after flows (rebuilt)",
            "-25.12% money-weighted",
            "MSTR shares -202,131.85, MSTR options +112,476.92, DN3 -89,040.97",
            "-154,632.13 against not trading, on 100% of the traded money",
            "3,400 MSTR assigned away at 290 USD on 2025-10-17",
            "Realized -164,563.34. Open -53,458.17 (MSTR)",
            "Realized +101,034.43",
            "Adding at a loss: -120,028.76, in 33 orders.",
            "19 of 64 stock decisions (29.7%), 1.8% of the traded money",
            "Add daily closes for DN3, MSTY",
            "tick: Net Asset Value (NAV) in Base; Include Currency Rates.",
        )
    ]
    assert places == sorted(places)


def test_one_day_of_statements_claims_nothing_about_the_year(own):
    own.add(first="03-04", last="03-04")

    text = printed(own, "edge")

    assert "no position changes in the statements, which cover 1 of the 365 days" in text
    assert "The statements cover 1 of the 365 days" in printed(own, "changes")


@pytest.mark.parametrize(
    ("impacts", "unscored", "caveat"),
    [
        ((300, 200, 100), 0, None),
        ((300, 200, 100), 1700, "USD), but only 15% of the traded money is scored."),
        (
            (900, -100, -150),
            0,
            "USD), but one decision changes the sign: without it the total is -250.00 USD. Scored",
        ),
    ],
)
def test_what_weakens_a_headline_is_in_its_own_sentence(own, impacts, unscored, caveat):
    large = [buy("03-03", unscored, 50, stock("OAK"))] * bool(unscored)
    review = own.add(decisions(*impacts), large).edge

    assert review["headline_is_weak"] is bool(caveat)
    assert (caveat or review["headline"]) in review["headline_sentence"]
    assert review["headline_sentence"] in printed(own, "edge")


def test_a_command_is_never_broken_across_lines(own, monkeypatch):
    own.add(buy("03-03", 1, 50), without=["Trades", "Transfers", "OpenPositions"], worth=None)

    for columns in range(60, 101, 8):
        assert all(line.count("`") % 2 == 0 for line in screen(own, monkeypatch, columns))


def test_a_disagreement_with_the_brokers_own_result_is_told(own):
    own.add(change_in_nav("03-01", "04-30", 100_000, 100_025))

    assert "The broker's own P/L differs by +25.00." in printed(own, "edge")


@pytest.mark.parametrize(
    ("without", "text"),
    [
        ([], "None realized. None open."),
        (["Trades", "OpenPositions"], "Realized unknown. Open positions unknown."),
    ],
)
def test_no_options_is_said_only_where_it_is_proved(own, without, text):
    assert f"Options {text}" in printed(own.add(without=without), "edge")


def test_what_is_known_only_in_part_is_not_given_as_the_answer(own):
    oak, elm = stock("OAK"), stock("ELM")
    own.add(
        buy("03-03", 10, 50, oak),
        sell("03-10", 10, 60, oak, fifoPnlRealized=100),
        buy("03-03", 20, 50, elm),
        sell("03-10", 10, 40, elm, fifoPnlRealized=None),
        held(10, elm, fifoPnlUnrealized=None),
        held(5, fifoPnlUnrealized=70),
    )

    stocks = printed(own, "edge").split(" Stocks ")[1]

    assert own.edge["realized_stocks"]["known_pnl_base"] == 100
    assert stocks.startswith("Realized unknown (rows lack realized P/L). Open unknown (2 symbols).")


def test_the_year_to_date_and_the_drawdown_are_on_the_first_screen(own):
    days = {"2024-11-29": 1000, "2024-12-31": 1250, "01-02": 1000, "01-03": 1100}
    own.add(daily_equity(days), first="2024-12-01", last="01-03")

    text = printed(own, "edge")

    assert text.startswith("2024-12-01 to 2025-01-03, in USD.")
    assert "Year to date: -150.00 (-12.00%)." in text
    assert "Drawdown -20.00% (2025-01-01 to 2025-01-02, not regained); now -12.00%." in text


def test_days_that_count_as_flat_are_told(own):
    days = {"02-28": 0, "03-05": 1000, "03-06": 1100}
    own.add(daily_equity(days), cash("03-05", 1000), last="03-06")

    assert "+10.00% time-weighted" in printed(own, "edge")
    assert "Counted as flat: 2 days" in printed(own, "edge")


def test_months_add_up_to_their_years_and_a_part_month_says_so(own):
    days = {"2024-11-29": 1000, "2024-12-31": 1250, "01-31": 1500, "02-05": 1400}
    own.add(daily_equity(days), cash("01-31", 100), first="2024-12-01", last="02-05")

    rows = [line.split()[:2] for line in own.run("edge", "--months")[1].splitlines()]

    assert [row for row in rows if row and re.fullmatch(r"[\d-]{4,7}\*?", row[0])] == [
        ["2024-12", "+250.00"],
        ["2024*", "+250.00"],
        ["2025-01", "+150.00"],
        ["2025-02*", "-100.00"],
        ["2025*", "+50.00"],
    ]


def test_without_daily_equity_no_month_is_invented(own):
    text = printed(
        own.add(change_in_nav("03-01", "04-30", 1000, 1100), worth=None), "edge", "--months"
    )

    assert "Statement P/L Equity Return 2025-03-01 to 2025-04-30 +100.00" in text
    assert "Months take daily equity" in text


def test_the_status_names_fields_closes_refusals_and_the_last_refresh(own):
    own.add(buy("03-03", 100, 50, fifoPnlRealized=None), held(100), without=["Transfers"])
    record_refusal(own.store, "x.xml", "x.xml was refused: it is empty.", now=NOW)
    with_health(attempted_at=NOW, token_expires=date(2026, 7, 1), partial_failure=QUOTA)(own)

    text = printed(own, "reporting", "status")

    for part in (
        "Trades > Realized P/L: unlocks",
        "Transfers: unlocks account P/L",
        "ACME (NYSE), 2025-03-03 to",
        "x.xml was refused: it is empty.",
        "Last tried 2026-06-01 12:00 UTC; last succeeded never.",
        "expiry is 2026-07-01",
        "Then run `canary refresh --year`.",
        "The day's quota is spent. Wait a day.",
    ):
        assert part in text
    assert ACCOUNT not in text


def test_a_check_says_what_one_file_lacks_and_stores_nothing(own, tmp_path):
    file = tmp_path / "s.xml"
    file.write_bytes(statement(buy("03-03", 1, 50, tradePrice=None), without=["OpenPositions"]))

    result, text = own.ask("reporting", "check", file), printed(own, "reporting", "check", file)

    assert result["complete"] is False
    assert result["missing_requirements"] == ["open_positions", "trades.tradePrice"]
    assert "Open Positions (choose Summary): unlocks every decision score" in text
    assert "Performance & Reports > Flex Queries" in text
    assert everything_in(own.store) == ({}, {"edge": [], "statements": []})


def test_a_check_passes_a_complete_file_and_refuses_what_import_would(own, tmp_path):
    (tmp_path / "s.xml").write_bytes(statement(buy("03-03", 1, 50)))
    (tmp_path / "s.csv").write_text("a,b\n")

    assert "has all that Canary needs" in printed(own, "reporting", "check", tmp_path / "s.xml")
    assert own.run("reporting", "check", tmp_path / "s.csv")[:2] == (1, "")
    assert own.run("reporting", "check", tmp_path / "absent.xml")[:2] == (1, "")
