"""`canary habits`, and what happened since a day."""

import re
from datetime import date

import pytest

from canary import Canary
from tests.generators.stubborn import StubbornAccount
from tests.support.edge_sample import printed
from tests.support.flex import (
    ACME,
    BAUM,
    PUT,
    booked,
    buy,
    cash,
    equity,
    event,
    held,
    sell,
    statement,
)
from tests.support.review import closes, column, sample_evidence

GRADES = r"\b(should|good|bad|better|worse|mistake|poor|too (early|late)|consider|avoid)\b"


def test_a_habit_is_told_with_the_market_beside_it(own):
    own.add(
        buy("03-03", 100, 50),
        buy("03-10", 100, 40),
        sell("03-17", 200, 46),
        cash("03-20", -30, "Broker Interest Paid", description="USD DEBIT INT FOR FEB-2025"),
        closes(50, {"03-10": 40, "03-17": 46, "04-01": 60}),
        closes(500, of="SPY"),
    )

    text = printed(own, "habits")

    # 200 × (60 - 46) given up, 100 × (46 - 40) made, and 100 × (46 - 50) lost.
    told = [
        "Closing at a gain: 1 order made 2,800.00 less than holding up to 60 sessions, or "
        "from the next close on 2,800.00 less net of SPY. That is too few orders to tell from "
        "chance.",
        "Adding at a loss: 1 order made +600.00, and from the next close on 600.00 more than the "
        "same money in SPY.",
        "Opening: 1 order made -400.00",
        "(margin interest -30.00)",
        "1 winner +200.00, held 14 days; no loser; no open position.",
    ]
    assert list(map(text.index, told)) == sorted(map(text.index, told))


def test_what_lacks_closes_says_which_and_what_they_would_show(own):
    own.add(buy("03-03", 100, 50), sell("03-17", 100, 46))

    text = printed(own, "habits")

    assert "Opening: 1 order made -400.00. " in text
    assert "The result is unknown (no daily closes) for: closing at a loss (1)." in text
    assert "closes for ACME, SPY would show the unknown results and each habit beside SPY:" in text


def test_lacking_closes_do_not_hide_what_the_query_lacks(own):
    own.add(buy("03-03", 100, 50), sell("03-17", 100, 46), without=["Transfers"])

    text = printed(own, "habits")

    assert "closes for ACME, SPY" in text
    assert "In your Flex query, tick: Transfers" in text


@pytest.mark.parametrize(
    "rows",
    [
        (sell("03-17", 100, 50), closes(50, {"04-22": 40})),
        (held(100, markPrice=50), closes("13.7")),
    ],
    ids=["a fall like a split", "another scale"],
)
def test_closes_in_doubt_are_not_asked_for_again(own, rows):
    own.add(buy("03-03", 100, 50, closePrice=50), *rows, closes(500, of="SPY"))

    text = printed(own, "habits")

    assert "Daily closes for" not in text
    assert "The closes of ACME look like a split or disagree with the broker's" in text
    assert "`canary prices import --adjusted --replace FILE`" in text


def test_closes_are_asked_for_a_stock_that_was_only_held_from_before(own):
    own.add(held(100, markPrice=50))

    text = printed(own, "habits")

    assert "The result is unknown (no daily closes) for: held from before (1)." in text
    assert "Daily closes for ACME would show the unknown results:" in text


def test_closes_are_not_promised_what_only_a_rate_can_give(own):
    foreign = BAUM | {"fxRateToBase": None}
    own.add(buy("03-03", 100, 50, foreign), sell("03-17", 100, 46, foreign))

    text = printed(own, "habits")

    assert "The result is unknown (no exchange rate) for: opening (1)" in text
    assert "would show" not in text


def test_puts_on_a_stock_that_was_never_held_stand_beside_holding_it(own):
    put = PUT | {"underlyingConid": ACME["conid"]}
    own.add(sell("03-03", 1, 2, put), buy("03-17", 1, 1, put), closes(50, {"03-17": 53}))

    assert "+100.00 USD with the shares, which is 200.00 less than holding" in printed(
        own, "habits"
    )


def test_an_account_without_stocks_is_told_so(own):
    own.add(statement())

    assert printed(own, "habits").endswith("No stock was held or traded in these days.")


@pytest.mark.parametrize("columns", [80, 100])
def test_the_sample_fits_one_screen_and_is_not_graded(sample, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))

    lines = sample.run("habits")[1].splitlines()

    assert len(lines) <= 30
    assert max(map(len, lines)) <= columns
    assert not re.search(GRADES, " ".join(lines), re.IGNORECASE)
    assert len(sample.edge["sentences"]["habits_in_short"]) == 2
    assert max(map(len, sample.edge["sentences"]["habits_in_short"])) <= 70


def test_json_python_and_the_rows_agree(sample):
    told, canary = sample.ask("habits", "--all"), Canary(home=sample.folder)
    tables, text = canary.tables(), printed(sample, "habits", "--all")

    for name in ("habits", "round_trips", "written_options", "costs", "income"):
        assert told[name] == sample.edge[name] == canary.review().model_dump(mode="json")[name]
    for name in ("round_trips", "payments"):
        assert len(told["rows"][name]) == len(tables[name]) > 0
    assert all(each[:15] in text for each in column(told["rows"]["orders"], "change_id") if each)
    assert "YEW 2025-01-15 to 2025-05-16 3 1 +1,294.80 USD +894.80" in text


def test_one_who_holds_losers_is_shown_the_days(own):
    account = StubbornAccount(first=date(2024, 1, 1))
    own.add(account.statement(), sample_evidence(account)[0])

    text = printed(own, "edge", "--period", "all")

    winners, losers = re.search(r"Median hold: winners (\d+) days, losers (\d+)", text).groups()
    assert int(losers) > 2 * int(winners)


def test_the_real_year_is_told_what_its_first_screen_is_not(real_year):
    first_screen, text = printed(real_year, "edge"), printed(real_year, "habits")

    for fact in ("138,873.42 more than holding", "2 losers -105,412.99", "-1,625.63"):
        assert fact in text
        assert fact not in first_screen


def test_since_leads_with_those_days_and_names_each_contract(own):
    own.add(
        *(equity(*each) for each in (("02-28", 90_000), ("04-23", 100_000), ("04-30", 104_000))),
        buy("03-03", 10, 50),
        sell("04-22", 1, 2, PUT),
        sell("04-24", 4, 55, ibCommission=-1),
        event("04-25", "Assignment", 1, PUT),
        booked("04-25", 100, 45, notes="A"),
        held(106),
        cash("04-28", 1_000),
        cash("04-29", 12, "Dividends", symbol="ACME"),
        cash("04-29", -10, "Other Fees"),
    )

    text = printed(own, "edge", "--since", "2025-04-23")

    assert re.match(
        r"P/L \+3,000.00 USD .*after flows of \+1,000.00, 2025-04-24 to 2025-04-30", text
    )
    assert (
        "Trades 2025-04-24 Sold 4 ACME at 55 USD "
        "Options 2025-04-25 1 short ACME 2025-06-20 45 put assigned, premium +200.00 USD "
        "Movements 2025-04-25 100 ACME received on assignment at 45 USD "
        "Payments 2025-04-29 Dividends, ACME: +12.00 USD 2025-04-29 Other fees: -10.00 USD "
        "In all income +12.00 USD, costs -11.00 USD with commissions"
    ) in text


def test_since_says_that_a_gap_cuts_it_short(own):
    own.add(statement(last="03-14"), statement(first="04-01"))

    text = printed(own, "edge", "--since", "2025-03-10")

    assert "2025-04-01 to 2025-04-30. The statements prove no result from 2025-03-10" in text


def test_the_digest_explains_the_flow_of_an_account_that_is_a_day_behind(own):
    days = [equity(f"04-{day}", 1_000) for day in (22, 23, 24, 25, 28, 29, 30)]
    own.add(statement(*days), statement(*days[:-1], last="04-29", account="U2222222"))

    assert "ends on 2025-04-29: its equity then counts as a withdrawal" in printed(own, "digest")
