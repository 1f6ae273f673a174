"""--html writes the served page's views into one file, which asks for nothing else."""

import pytest
from playwright.sync_api import expect

from canary.app.page import backtest as page_backtest
from canary.app.page import review as page_review
from canary.common.store.folder import FolderStore
from canary.edge.model.queries import EdgeQuery
from canary.edge.queries.reader import EdgeReader
from canary.hedging.queries.backtests import BacktestReader
from tests.app.page.browser import fact, signed
from tests.app.page.sample import EARLIER, scored_by_the_broker
from tests.support import backtests
from tests.support.flex import held, statement
from tests.support.review import Reviewed, closes


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my review.html"


@pytest.fixture
def save(sample_folder, file):
    def run(*arguments, folder=sample_folder):
        status, _, err = Reviewed(folder).run(*arguments, "--html", file)
        assert (status, f"Wrote {file}." in err) == (0, True), err
        return file.as_uri()

    return run


def views(visit):
    """The text of the opened rows, and of the table of changes in each order."""
    opened = ["By symbol", "Findings", "Largest unscored decisions", "Realized options"]
    opened += ["Round trips", "Cycles", "Income"]
    visit.page.locator(".news summary").wait_for()
    texts = [visit.open_row(name).inner_text() for name in opened]
    visit.card("Habits").locator("summary").first.click()
    texts += [
        visit.open_row(
            visit.card("Habits").get_by_role("table").get_attribute("aria-label")
        ).inner_text()
    ]
    texts += visit.page.locator(".card:not(:has(.years)), .news").all_inner_texts()
    texts += visit.page.locator(".year").all_inner_texts()
    for order in ("symbol", "action", "action", "notional", "impact_5", "impact_5"):
        visit.page.locator(f'[data-sort="{order}"]').click()
        texts.append(visit.settle().table("Every change").inner_text())
    filters = visit.page.get_by_role("group", name="Filters")
    filters.get_by_label("Direction").select_option("long")
    filters.get_by_label("Stocks and ETFs only").check()
    texts.append(visit.settle().table("Every change").inner_text())
    filters.get_by_label("Stocks and ETFs only").uncheck()
    filters.get_by_label("Direction").select_option("short")
    filters.get_by_label("Symbol").fill("yew")
    expect(visit.rows("Every change").filter(has_not_text="YEW")).to_have_count(0)
    return [*texts, visit.settle().table("Every change").inner_text()]


def test_a_saved_review_reads_as_the_served_one(desktop, sample, save):
    served = views(desktop.go(sample.link("horizon=5&window=90d")))
    desktop.requests.clear()

    saved = views(desktop.go(address := save("edge", "--horizon", 5, "--window", 90)))

    assert saved == served
    assert desktop.requests == [address]


def test_a_saved_review_switches_window_horizon_and_tab(phone, save):
    page = phone.go(save("edge", "--window", 90)).page
    expect(page.locator("h1")).to_have_text("90 days to 2025-12-31")

    phone.choose("Period", "365 days", "365 days to 2025-12-31")
    phone.press("1")
    expect(page.get_by_role("heading", name="Groups after 1 session")).to_be_visible()
    expect(page.locator("h1")).to_have_text("365 days to 2025-12-31")
    phone.check_text()
    phone.follow("Setup", "Setup")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)


def test_a_review_of_a_past_day_is_saved_with_that_days_rows(desktop, save):
    page = desktop.go(save("edge", "--as-of", "2025-06-30")).page

    expect(page.locator("h1")).to_have_text("365 days to 2025-06-30")
    expect(desktop.rows("Every change").first).to_contain_text("2025-06-")
    expect(page.locator("figcaption").first).to_contain_text("2025-06-30")


def test_a_period_is_saved_as_its_one_window(desktop, sample_folder, file):
    reader = EdgeReader(FolderStore(sample_folder), lambda: backtests.NOW)
    spring = EdgeQuery(start="2025-03-01", end="2025-06-30")
    file.write_text(page_review.review_page(reader, spring), encoding="utf-8")
    result = reader.review(spring).attribution

    page = desktop.go(file.as_uri()).page

    expect(page.locator("h1")).to_have_text("2025-03-01 to 2025-06-30")
    expect(page.locator(".lead").first).to_contain_text(signed(result.profit_loss_base))
    expect(page.get_by_role("combobox", name="Period")).to_have_count(0)
    expect(desktop.open_row("By symbol").locator("canvas")).to_be_visible()
    expect(desktop.rows("Every change").first).to_contain_text("2025-06-")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_stock_that_was_only_held_has_its_chart_in_the_file(desktop, save, tmp_path):
    kept = Reviewed(tmp_path / "kept").add(held(100, markPrice=50), closes(50))

    desktop.go(save("edge", folder=kept.folder))

    expect(desktop.open_row("By symbol").locator("figcaption")).to_contain_text("50.00")


def test_a_saved_earlier_review_says_that_it_is_one(desktop, save):
    page = desktop.go(save("edge", "--snapshot", EARLIER)).page

    expect(page.locator("main")).to_contain_text("This is an earlier review.")


def test_a_saved_review_holds_one_account_and_its_symbols_as_text(desktop, save, tmp_path):
    symbol = "</script> ~É*"
    two = Reviewed(tmp_path / "two").add(scored_by_the_broker(symbol))
    two.add(statement(account="U5550999"))

    desktop.go(save("edge", "--account", "U****123", folder=two.folder))

    expect(desktop.rows("Findings").first).to_contain_text(symbol)
    expect(desktop.open_row("Findings").locator("canvas")).to_be_visible()
    assert "999" not in desktop.page.locator("main").text_content()
    assert "999" not in desktop.follow("Setup", "Setup").page.locator("main").text_content()


def test_a_viewer_without_scripts_still_gets_the_headline(save, file, sample_folder):
    save("edge")

    assert Reviewed(sample_folder).edge["headline_sentence"] in file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["edge", "--html", "{file}"], 1, "There is no review to write. Download"),
        (["edge", "--html", "{file}/inside.html"], 1, "there is no folder"),
        (["edge", "--html", "{file.parent}"], 1, "is not a file"),
        (["backtest", "show", "none", "--html", "{file}"], 1, "none"),
        (["backtest", "--resume", "none", "--html", "{file}/inside.html"], 1, "there is no folder"),
        (["edge", "--html", "{file}", "--snapshots"], 2, "writes the whole review"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_old_file(canary, file, arguments, status, cause):
    file.write_text("old")

    outcome = canary(*(each.format(file=file) for each in arguments), "--force")

    assert (outcome.status, cause in outcome.err) == (status, True), outcome.err
    assert file.read_text() == "old"


def test_a_saved_backtest_reads_as_the_served_one(desktop, sample, save):
    def texts():
        main = desktop.page.locator("main")
        report = main.locator(".card").all_inner_texts()
        desktop.follow("2025-01-01", "AAA/").page.get_by_text("Transcript").first.click()
        expect(main.locator(".transcript")).to_contain_text("record_decision")
        return report, main.inner_text()

    desktop.go(sample.link("tab=hedging&backtest=agent"))
    served = texts()
    desktop.requests.clear()

    desktop.go(address := save("backtest", "show", "agent"))

    assert texts() == served
    assert desktop.requests == [address]


def test_a_backtest_is_saved_as_it_is_run(desktop, save, store, home_folder):
    backtests.load(store)
    dates = "--start", "2025-01-01", "--end", "2025-02-28", "--window-days", 1
    asked = "backtest", *dates, "--strategy", "hold", "--formation-days", 60, "--id", "daily"

    page = desktop.go(save(*asked, folder=home_folder)).page
    desktop.press("Last")

    expect(page.locator("h1")).to_have_text("Backtest daily")
    expect(desktop.rows("Windows").last).to_contain_text("2025-02-28")


def test_windows_past_the_limit_keep_their_row_and_say_so(
    desktop, sample_folder, file, monkeypatch
):
    monkeypatch.setattr(page_backtest, "MAX_OPENED_DAYS", 45)
    text, left_out = page_backtest.backtest_page(
        BacktestReader(FolderStore(sample_folder)), "rules"
    )
    file.write_text(text, encoding="utf-8")

    # Two strategies in three windows of about 20 days: each keeps its first.
    assert left_out == 4
    desktop.go(file.as_uri()).follow("2025-01-01", "/")
    expect(fact(desktop.page, "Position after")).to_be_visible()
    desktop.follow("Backtest rules", "Backtest rules").follow("2025-01-31", "did not load")
    expect(desktop.page.get_by_role("alert")).to_contain_text("This file does not hold that view.")
