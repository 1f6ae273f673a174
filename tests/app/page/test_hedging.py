import base64
import gzip
import re
from dataclasses import replace
from datetime import timedelta

from playwright.sync_api import expect

from canary.app.page.backtest import backtest_page
from canary.hedging.jobs.backtest import plan
from canary.hedging.jobs.backtest.cleanup import delete_backtest
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.store.runs import StoredRuns
from tests.app.page.browser import fact, signed
from tests.support import backtests

BACKTESTS = "/api/hedging/backtests"


def test_a_backtest_opens_down_to_one_days_reasons(visit, sample):
    first = sample.api.get(f"{BACKTESTS}/rules").json["results"][0]
    window = sample.api.get(f"{BACKTESTS}/rules/windows/2025-01-31", strategy="momentum").json
    run = window["run"]
    page = visit.go(sample.link("tab=hedging")).page
    visit.check()

    visit.follow("rules", "Backtest rules")
    for title, view in (("Benchmark view", "benchmark"), ("Realistic view", "realistic")):
        expect(visit.rows(title)).to_have_count(3)  # Momentum only held, so it has one row.
        for row, name in enumerate((view, f"held_{view}")):
            gain = first["overall"][name]["cumulative_return_pct"]
            expect(visit.rows(title).nth(row)).to_contain_text(f"{signed(gain)}%")
    page.get_by_role("combobox", name="Strategy").select_option("momentum")
    expect(page.get_by_role("heading", name="Equity and windows of momentum")).to_be_visible()
    expect(page.locator("canvas")).to_have_count(5)
    visit.check()

    visit.follow("2025-01-31", f"{run['left']}/{run['right']}")
    expect(visit.rows("Days")).to_have_count(sum(day["traded"] for day in run["days"]))
    reasons = page.locator(".part", has_text="One day’s reasons")
    page.get_by_role("img", name="The spread").press("End")
    page.keyboard.press("Enter")
    expect(reasons.get_by_role("combobox")).to_have_value(run["days"][-1]["date"])
    expect(reasons).to_contain_text(run["days"][-1]["reason"])
    visit.check()


def test_overlapping_windows_are_paged_and_show_each_start(desktop, sample):
    total = sample.api.get(f"{BACKTESTS}/overlap").json["windows"]["total"]
    page = desktop.go(sample.link("tab=hedging&backtest=overlap")).page

    expect(page.locator("main")).to_contain_text("The windows overlap")
    expect(desktop.rows("By start date")).to_have_count(1)
    desktop.press("Last")
    expect(desktop.rows("Windows")).to_have_count(total - 25)

    last = desktop.rows("Windows").last.get_by_role("link").inner_text()
    desktop.follow(last, "/").follow("Backtest overlap", "Backtest overlap")
    expect(page.get_by_role("link", name=last)).to_be_focused()


def test_an_agents_transcripts_open_and_so_does_its_failure(phone, sample):
    page = phone.go(sample.link("tab=hedging&backtest=agent")).page
    expect(page.locator(".notice.caution")).to_contain_text("No tool was called")
    expect(page.locator(".notice.caution")).to_contain_text("canary backtest --resume agent")
    expect(phone.table("Windows").locator(".rest").first).to_contain_text("Drawdown")

    phone.follow("2025-01-01", "AAA/")
    page.get_by_text("Transcript").first.click()
    expect(page.locator(".transcript")).to_contain_text("Call record_decision")
    phone.check()

    phone.follow("Backtest agent", "Backtest agent").follow("Open agent from 2025-01-31", "AAA/")
    expect(page.locator("main")).to_contain_text("it has no score")
    expect(page.locator("main")).to_contain_text("Failed on 2025-02-05")
    expect(page.locator(".transcript")).to_contain_text("I would hold.")


def test_a_run_without_a_day_has_no_curve(desktop, sample):
    page = desktop.go(sample.link("tab=hedging")).follow("CCC/DDD", "CCC/DDD").page

    expect(page.locator("main")).to_contain_text("No day is recorded yet.")
    desktop.check()


def test_a_reason_and_a_transcript_are_shown_as_text(desktop, serve, sample, store):
    text = "<img src=x> **news** </pre>"
    played = backtests.runs(sample.store, "rules")[0]
    figures = {"reason": text, "<b>": [1], "transcript": [{"role": "result", "text": text}]}
    run = replace(played, figures={record.date: figures for record in played.records})
    StoredRuns(store).update(run.model, lambda _: run)

    page = desktop.go(serve(store).link("tab=hedging")).follow(str(run.pair), str(run.pair)).page
    page.get_by_text("Transcript").click()

    expect(page.locator(".quoted").first).to_have_text(text)
    expect(page.locator("pre")).to_have_text(text)
    expect(fact(page, "<b>")).to_have_text("[1]")
    expect(page.locator("img")).to_have_count(0)


def test_a_sweep_is_a_heat_map_and_a_table_that_sorts(desktop, serve, store):
    backtests.load(store)
    report = backtests.run(store, grid={"entry": [1, 1.5, 2], "exit": [0, 0.5]}, window_days=45)
    page = desktop.go(serve(store).link("tab=hedging&backtest=test")).page
    worst = min(report.results, key=lambda each: each.overall.realistic.cumulative_return_pct)

    expect(desktop.table("Heat map").get_by_role("link")).to_have_count(6)
    expect(page.locator("a.best")).to_have_text(f"{report.sweep.best.sharpe:.2f}")
    for _ in range(2):
        desktop.table("All strategies").get_by_role("button", name="Return").click()
    expect(desktop.rows("All strategies").first).to_contain_text(worst.label)
    desktop.check()

    page.get_by_title(worst.label, exact=True).click()
    expect(page.get_by_role("heading", name=f"Equity and windows of {worst.label}")).to_be_visible()
    expect(desktop.settle().rows("Windows").first).to_be_in_viewport()
    desktop.settle().rows("Windows").first.get_by_role("link").click()
    expect(desktop.rows("Benchmark view").first.locator("b")).to_have_text(worst.label)


def test_a_running_backtest_shows_its_progress_until_it_stops(desktop, serve, store):
    backtests.load(store)
    made, site = backtests.services(store), serve(store)
    plan(made, "test", backtests.request())
    made.backtests.renew_lease("test", "a", backtests.NOW + timedelta(9999))
    desktop.page.clock.install()
    page = desktop.go(site.link("tab=hedging&backtest=test")).page
    expect(page.get_by_role("status")).to_contain_text("Running. 0 of 3 runs completed.")

    made.backtests.renew_lease("test", "a", backtests.NOW - timedelta(9999))
    page.clock.fast_forward(3000)

    expect(page.locator("main")).to_contain_text("It has stopped")
    expect(desktop.rows("Windows")).to_have_count(3)

    made.backtests.renew_lease("test", "b", backtests.NOW + timedelta(9999))
    page.clock.fast_forward(3000)
    expect(page.get_by_role("status")).to_contain_text("Running.")

    delete_backtest(store, "test")
    page.clock.fast_forward(3000)
    expect(page.locator("main")).to_contain_text("There is no backtest 'test'")
    desktop.expect_refusal(404)


def test_the_list_is_asked_for_again_without_being_dimmed_or_losing_the_focus(desktop, sample):
    desktop.page.clock.install()
    page = desktop.go(sample.link("tab=hedging")).page
    link, waiting = page.get_by_role("link", name="rules", exact=True), []
    link.focus()
    page.route(f"**{BACKTESTS}?*", lambda route: waiting.append(route))

    for asked in (1, 2):
        while len(waiting) < asked:
            page.clock.fast_forward(3000)
        assert page.locator("[aria-busy]").count() == 0
        waiting[-1].continue_()

    expect(link).to_be_focused()


def test_differences_are_drawn_with_their_intervals(visit, serve, store):
    backtests.load(store)
    backtests.run(store, strategies=["hold", "distance"])
    backtests.run(store, "other", strategies=["momentum"])
    site = serve(store)
    (row,) = site.api.get(f"{BACKTESTS}/test/comparison").json["differences"]
    page = visit.go(site.link("tab=hedging&backtest=test")).page

    interval = f"{signed(row['low_pct'])} to {signed(row['high_pct'])}"
    expect(visit.rows("Differences")).to_contain_text([interval])
    assert page.locator(".interval i").bounding_box()["width"] > 50
    visit.check()

    page.get_by_role("combobox", name="With the backtest").select_option("other")
    expect(visit.rows("Differences")).to_contain_text(["distance", "momentum"])
    page.get_by_role("combobox", name="Against").select_option("distance")
    expect(visit.rows("Differences")).to_contain_text(["hold", "momentum"])


def test_back_from_a_choice_of_the_walk_forward_leads_to_that_choice(desktop, serve, store):
    backtests.load(store)
    backtests.run(store, grid={"entry": [0.75, 1]}, step_days=2, pair="AAA,BBB")
    page = desktop.go(serve(store).link("tab=hedging&backtest=test")).page
    page.locator(".part", has_text="Its choices").get_by_role("button", name="Next").click()
    expect(page.locator(".part", has_text="Its choices")).to_contain_text("13–")
    choice = desktop.rows("Choices").last.get_by_role("link")
    start = choice.inner_text()

    choice.click()
    expect(page.get_by_role("heading", name="AAA/BBB")).to_be_visible()
    page.go_back()

    expect(choice).to_have_text(start)
    expect(choice).to_be_focused()
    expect(choice).to_be_in_viewport()


class Crashing:
    def select(self, view):
        return "AAA", "BBB"

    def decide(self, view, situation):
        raise FileNotFoundError(2, "No such file", "/home/jo doe/secret/weights.bin")


def test_a_saved_page_names_no_folder_of_a_crashed_decider(store):
    backtests.load(store)
    backtests.run(store, strategies=[f"{__name__}:Crashing"], window_days=None)

    html, _ = backtest_page(BacktestReader(store), "test")

    packed = re.findall(r'"(H4sI[^"]*)"', html)
    answers = b" ".join(gzip.decompress(base64.b64decode(each)) for each in packed).decode()
    assert "'weights.bin' (test_hedging.py, line" in answers
    assert "jo doe" not in answers
