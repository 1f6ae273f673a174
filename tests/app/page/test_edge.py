"""The Edge tab shows the API's figures, and no others."""

import pytest
from playwright.sync_api import expect

from tests.app.page.browser import as_shown, fact, signed
from tests.app.page.sample import scored_by_the_broker
from tests.support.flex import buy, option, sell, stock
from tests.support.review import Reviewed, closes, decisions


# A phone's review is also checked in test_account.py and test_saved.py, and a desktop's only here.
@pytest.mark.parametrize(
    "visit", ["desktop", pytest.param("phone", marks=pytest.mark.soak)], indirect=True
)
def test_the_three_answers_stand_apart_and_their_rows_open(visit, sample):
    review = sample.api.get("/api/edge").json
    change = sample.api.get("/api/edge", change_id=review["findings"][0]["change_id"]).json[
        "change"
    ]
    episode = review["options"]["realized"]["episodes"][0]

    visit.go(sample.link())

    expect(visit.region("Account")).to_contain_text(signed(review["account"]["profit_loss_base"]))
    expect(visit.page.get_by_role("img", name="Daily equity")).to_be_visible()
    expect(visit.page.locator("figcaption").first).to_contain_text("In SPY")
    expect(visit.region("Decisions")).to_contain_text(as_shown(review["headline_sentence"]))
    money = review["horizon_selection"]["notional_coverage_pct"]
    expect(fact(visit.page, "Traded money scored")).to_have_text([f"{money:.1f}%"] * 2)
    # The group's total over the decisions that were left alone is another figure.
    for name in ("Account", "Decisions"):
        figure = visit.region(name).locator(".lead").last
        expect(figure).to_contain_text(signed(review["headline_total_base"]))
    expect(visit.page.get_by_role("img", name="from its peak")).to_be_visible()
    expect(visit.page.locator("figcaption").nth(1)).to_contain_text(
        signed(review["returns"]["drawdown"]["current_pct"])
    )
    realized = review["options"]["realized"]["total_base"]
    expect(visit.region("Options")).to_contain_text(signed(realized))

    finding = visit.open_row("Findings")
    expect(fact(finding, "Position before")).to_have_text(f"{change['position_before']:,.0f}")
    expect(fact(finding, "Day")).to_have_text([score["horizon_day"] for score in change["scores"]])
    expect(finding).to_contain_text("S&P 500 proxy (SPY)")
    expect(finding.locator("canvas")).to_be_visible()

    option = visit.open_row("Realized options")
    expect(fact(option, "Symbol")).to_have_text([leg["symbol"] for leg in episode["legs"]])
    expect(fact(option, "Missing")).to_have_text("nothing")
    expect(fact(visit.open_row("Open options"), "Multiplier")).to_have_text("100")
    expect(fact(visit.open_row("Completed options"), "Evidence")).to_have_text("Complete")
    visit.page.locator(".news summary").click()
    visit.check()


def test_horizon_and_window_are_kept_in_the_address(visit, sample):
    page = visit.go(sample.link()).page
    expect(fact(visit.region("Account"), "Traded money scored")).to_be_in_viewport(ratio=1)

    visit.press("5")
    expect(page.get_by_role("heading", name="Groups after 5 sessions")).to_be_visible()
    expect(page.get_by_role("button", name="5", exact=True)).to_be_focused()
    expect(visit.settle().page.get_by_role("button", name="5", exact=True)).to_be_in_viewport()
    visit.choose("Period", "90 days", "90 days to 2025-12-31")
    assert page.url.endswith("#horizon=5&window=90d")

    page.reload()
    review = sample.api.get("/api/edge", window="90d", horizon_sessions=5).json
    expect(page.locator(".headline")).to_have_text(as_shown(review["headline_sentence"]))
    page.go_back()
    expect(page.locator("h1")).to_have_text("365 days to 2025-12-31")


def test_a_calculation_can_be_checked_on_paper(desktop, serve, tmp_path):
    bought = buy("03-03", 100, 50, ibCommission="-1.005")
    site = serve(Reviewed(tmp_path).add(bought, closes(50, {"03-04": 53}, last="03-12")).store)

    finding = desktop.go(site.link("horizon=1")).open_row("Findings")

    # 100 shares x $3, less $1.005, is $298.995, and a half cent rounds away from zero.
    expect(finding).to_contain_text("+100 × 1 × (53 − 50) × 1 − 1.005 = +299.00")
    expect(finding.locator(".horizon").last).to_contain_text("Not scored. A close is missing.")
    expect(finding.locator(".readout").first).to_contain_text("Open long at 50.00")


def test_changes_are_sorted_filtered_and_paged_by_the_api(desktop, sample):
    def shows(**query):
        listing = sample.api.get("/api/edge/changes", limit=25, **query).json
        days = desktop.rows("Every change").locator(".opener")
        expect(days).to_have_text([change["executed_at"][:10] for change in listing["changes"]])
        total = listing["totals"]["horizons"][0]["total_base"]
        expect(desktop.table("Every change").locator("tfoot")).to_contain_text(signed(total))

    card = desktop.go(sample.link()).card("Every change")
    shows(descending="true")

    card.get_by_role("button", name="20 sessions").click()
    shows(sort="impact_20", descending="true")
    expect(card.get_by_role("button", name="20 sessions")).to_be_focused()
    card.get_by_role("button", name="Next").click()
    shows(sort="impact_20", descending="true", offset=25)
    card.get_by_label("Symbol").fill("larch")
    card.get_by_label("Action").select_option("add")
    card.get_by_label("From", exact=True).fill("2025-06-01")
    shows(
        sort="impact_20", descending="true", symbol="LARCH", action="add", date_start="2025-06-01"
    )
    card.get_by_label("Symbol").fill("NONE")
    expect(card).to_contain_text("No change matches.")


def test_what_is_new_is_marked_and_the_earlier_review_opens(desktop, sample):
    since = sample.api.get("/api/edge", since="previous").json["since"]

    page = desktop.go(sample.link()).page

    expect(page.locator(".news")).to_contain_text(f"{since['new_count']} new changes")
    marked = desktop.rows("Every change").locator('.tag:text-is("new")')
    expect(marked).to_have_count(since["new_count"])
    page.locator(".news summary").click()
    desktop.follow("Show it", "365 days to 2025-12-10")
    desktop.follow("Show the latest", "365 days to 2025-12-31")


def test_rows_and_charts_work_from_the_keyboard(desktop, sample):
    [line] = sample.api.get("/api/edge/prices", symbol="LARCH").json["lines"]
    first = line["marks"][0]
    page = desktop.go(sample.link()).page

    desktop.rows("Findings").first.locator(".opener").press("Enter")
    expect(desktop.table("Findings").locator("tr.detail")).to_contain_text("Calculation")
    page.keyboard.press("Space")
    expect(desktop.table("Findings").locator("tr.detail")).to_have_count(0)

    desktop.rows("By symbol").get_by_role("button", name="LARCH").click()
    page.locator(".prices .plot").press("Home")
    for _ in range(line["days"].index(first["day"])):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".prices figcaption")).to_contain_text(first["day"])
    page.keyboard.press("Enter")
    that_day = [mark["day"] for mark in line["marks"] if mark["day"] == first["day"]]
    expect(desktop.rows("Decisions of the day")).to_contain_text(that_day)


def test_a_symbol_is_shown_as_text(desktop, serve, tmp_path):
    symbol = "<img src=x>`&amp;"
    held = Reviewed(tmp_path).add(scored_by_the_broker(symbol))

    page = desktop.go(serve(held.store).link()).page

    expect(desktop.rows("Findings").first).to_contain_text(symbol)
    expect(page.locator("img")).to_have_count(0)


def test_a_symbol_that_is_too_small_to_be_listed_can_still_be_charted(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(decisions(*[100] * 50), buy("03-03", 1, 50), closes(50))
    page = desktop.go(serve(held.store).link()).page

    page.get_by_role("searchbox", name="Find").fill("ac")
    expect(desktop.rows("By symbol")).to_contain_text(["ACME"])
    desktop.open_row("By symbol")

    expect(page.get_by_role("img", name="Daily closes of ACME")).to_be_visible()
    page.reload()
    expect(desktop.rows("By symbol")).to_contain_text(["ACME"])


def test_a_contract_without_closes_says_so_instead_of_drawing(desktop, serve, tmp_path):
    site = serve(Reviewed(tmp_path).add(buy("03-03", 100, 50, stock("DARK"))).store)

    change = desktop.go(site.link()).open_row("Largest unscored decisions")

    expect(change).to_contain_text("There are no daily closes for this contract.")
    expect(fact(change, "Impact")).to_have_count(0)
    expect(desktop.open_row("By symbol")).to_contain_text("only its trades are drawn")


def test_filter_order_and_page_outlast_a_reload_and_going_back(desktop, sample):
    page = desktop.go(sample.link()).page
    card = desktop.card("Every change")
    card.get_by_label("Direction").select_option("long")
    card.get_by_role("button", name="20 sessions").click()
    desktop.settle()
    card.get_by_role("button", name="Next").first.click()
    expect(card.get_by_role("status").first).to_contain_text("26–50")
    shown = desktop.settle().table("Every change").inner_text()

    def is_as_it_was():
        expect(desktop.table("Every change")).to_have_text(shown, use_inner_text=True)
        expect(card.get_by_label("Direction")).to_have_value("long")

    desktop.follow("Setup", "Setup").follow("Edge", "365 days")
    is_as_it_was()
    page.go_back()
    page.go_back()
    page.reload()
    is_as_it_was()
    page.go_back()
    expect(card.get_by_role("status").first).to_contain_text("1–25")

    desktop.go(sample.link("page=999&sort=size&action=hold&from=never"))
    expect(card.get_by_role("status").first).to_contain_text("1–25")


def test_every_option_row_can_be_reached(desktop, serve, tmp_path):
    calls = [option("C", 50 + n) for n in range(1, 24)]
    trades = [
        [buy("03-03", 1, 2, call), sell("03-04", 1, 3, call, fifoPnlRealized=100 + n)]
        for n, call in enumerate(calls)
    ]
    page = desktop.go(serve(Reviewed(tmp_path).add(trades).store).link()).page

    for name in ("Realized options", "Completed options"):
        listed = page.locator(".part", has=desktop.table(name))
        listed.get_by_role("button", name="Last").click()
        expect(desktop.rows(name)).to_contain_text(["+102.00", "+101.00", "+100.00"])
    expect(fact(desktop.open_row("Realized options", 2), "Symbol")).to_have_text(calls[0]["symbol"])


def test_a_headline_on_little_of_the_money_is_not_printed_large(desktop, serve, tmp_path):
    scored, unscored = decisions(300, 400, 500), buy("03-03", 1000, 50, stock("DARK"))
    covered = serve(Reviewed(tmp_path / "covered").add(scored).store)
    thin = serve(Reviewed(tmp_path / "thin").add(scored, unscored).store)

    card = desktop.go(covered.link()).region("Decisions")
    expect(card.locator(".lead")).to_contain_text("+1,200.00")
    desktop.go(thin.link())
    expect(card.locator(".headline")).to_contain_text("only 23.1% of the traded money")
    expect(card.locator(".lead")).to_have_count(0)
