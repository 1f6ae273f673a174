"""Several accounts in the terminal: together unless one is chosen."""

import csv
import io
from datetime import date

import pytest

from tests.generators.household import Household
from tests.support.edge_sample import printed
from tests.support.flex import buy, statement
from tests.support.review import Reviewed, decisions

MADE = Household(2)
MASKED = {"U****111", "U****222", "U****333"}


@pytest.fixture(scope="module")
def household(tmp_path_factory):
    return Reviewed(tmp_path_factory.mktemp("household")).add(MADE.statements())


@pytest.mark.parametrize("currency", ["USD", "EUR"])
def test_a_year_is_the_sum_of_the_accounts_in_any_currency(household, currency):
    gain, _, rate = MADE.result(date(2023, 1, 1), date(2023, 12, 31), currency)

    text = printed(household, "edge", "--year", 2023, "--currency", currency.lower())

    assert text.startswith(f"3 accounts, 2023-01-01 to 2023-12-31, in {currency}.")
    assert f"P/L {gain:+,.2f} {currency} after flows" in text
    assert f"{rate:+.2f}% time-weighted" in text
    assert all(f"{name} P/L" in text for name in MASKED)


def test_every_month_of_five_years_is_one_command(household):
    march = MADE.result(date(2022, 3, 1), date(2022, 3, 31))[0]

    lines = household.run("edge", "--months", "--period", "all")[1].splitlines()

    rows = {line.split()[0]: line.split()[1] for line in lines if line.startswith("202")}
    assert len(rows) == 60 + 5
    assert rows["2022-03"] == f"{march:+,.2f}"


def test_each_account_keeps_its_own_headline(own):
    own.add(decisions(300, 200, 100), statement(account="U5550999"))
    headline = own.ask("edge", "--account", "123")["headline_sentence"]

    text = printed(own, "edge")

    assert headline.startswith("Long opens: +600.00 USD")
    assert f"U****123 P/L 0.00 USD, +0.00% time-weighted. {headline}" in text
    assert "U****999 P/L 0.00 USD, +0.00% time-weighted. No headline." in text


@pytest.mark.parametrize("command", ["edge", "changes", "habits"])
def test_json_asks_for_a_choice(household, command):
    assert household.ask(command)["reason"] == "account_required"
    assert household.ask(command, "--account", "all")["base_currency"] == "USD"


def test_lists_and_exports_name_the_account_of_each_row(household, tmp_path):
    listed = csv.DictReader(io.StringIO(household.run("changes", "--csv", "--year", 2024)[1]))
    household.run("export", tmp_path, "--year", 2024)
    exported = csv.DictReader(io.StringIO((tmp_path / "changes.csv").read_text()))

    assert {row["account"] for row in listed} == {row["account"] for row in exported} == MASKED
    assert all(name in printed(household, "changes", "--year", 2024) for name in MASKED)


@pytest.mark.parametrize("flags", [["--since", "previous"], ["--snapshots"]])
def test_snapshots_are_each_accounts_own(household, flags):
    assert "--account" in printed(household, "edge", *flags)


def test_steps_that_do_not_fit_are_counted_with_the_command_for_that_account(own):
    flawed = statement(buy("03-03", 1, 50), without=["Transfers"], account="U5550999")
    own.add(statement(), flawed).add(statement(buy("03-04", 1, 5), account="U5550999"), build=False)
    key = own.ask("edge", "--account", "999")["account_key"]

    text = printed(own, "edge", "--account", "999")

    assert f"`canary reporting status --account {key}` has 1 more step." in text


@pytest.mark.parametrize("number", ["U1111111", "U7654321"])
@pytest.mark.parametrize(
    "command",
    [
        "edge",
        "edge --all",
        "edge --snapshots",
        "habits",
        "digest",
        "changes",
        "verify",
        "reporting status",
    ],
)
def test_a_typed_number_is_not_repeated(household, command, number):
    for flags in ([], ["--json"]):
        _, out, err = household.run(*command.split(), "--account", number, *flags)

        assert out or err
        assert number[1:] not in out + err


def test_the_digest_has_the_week_of_all_accounts_and_of_each(household):
    gain = MADE.result(date(2025, 12, 25), date(2025, 12, 31))[0]

    digest = household.ask("digest")

    assert digest["profit_loss_base"] == pytest.approx(float(gain))
    assert digest["lines"][0].startswith(f"All accounts: P/L {gain:+,.2f} USD")
    assert {line.split(":")[0] for line in digest["lines"][1:4]} == MASKED
    assert printed(household, "digest") == " ".join(digest["lines"])
