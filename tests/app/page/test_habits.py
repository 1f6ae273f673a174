"""The habits' pictures are drawn to the API's figures, and each opens into its orders."""

import pytest
from playwright.sync_api import expect

from tests.app.page.browser import as_shown, signed
from tests.support.flex import buy, sell
from tests.support.review import Reviewed


def test_each_picture_opens_into_its_orders(visit, sample):
    review = sample.api.get("/api/edge").json
    said, (wheel, _) = review["sentences"], review["written_options"]["rows"]

    def rows(**query):
        return sample.api.get("/api/edge/habits", limit=1000, **query).json["rows"]

    page = visit.go(sample.link()).page

    for habit in (each for each in review["habits"]["rows"] if each["chance_base"]):
        entry = page.locator("summary", has_text=as_shown(said["habits"][habit["key"]]))
        made, chance = (entry.locator(each).bounding_box() for each in (".made", ".chance"))
        drawn = abs(habit["beside_index_base"]) / (2 * habit["chance_base"]) * chance["width"]
        middle = chance["x"] + chance["width"] / 2
        assert made["width"] == pytest.approx(max(drawn, 2), abs=1)
        assert made["x"] == pytest.approx(middle - drawn * (habit["beside_index_base"] < 0), abs=1)
    visit.card("Habits").get_by_text("Closing at a loss").click()
    orders = rows(kind="orders", key="closing_at_loss")[:10]
    expect(visit.rows("Closing at a loss")).to_contain_text(
        [signed(e["result_base"]) for e in orders]
    )
    expect(visit.open_row("Closing at a loss")).to_contain_text("Calculation")

    dots = [each for each in rows() if each["days"] is not None]
    best = max(dots, key=lambda each: each["result_base"])
    plot = page.locator(".dots .u-over")
    box, longest = plot.bounding_box(), max(each["days"] for each in dots)
    across = (0.03 + (best["days"] / longest) ** 0.5) / 1.06
    plot.click(position={"x": across * box["width"], "y": 0.08 / 1.16 * box["height"]})
    picked = visit.card("Round trips").locator(".part .part").first
    expect(picked.locator("h3").first).to_have_text(
        f"{best['symbol']} {signed(best['result_base'])} in {best['days']} days"
    )
    expect(picked.locator(".opener").first).to_have_text(best["opened_on"])
    expect(picked.locator(".opener").last).to_have_text(best["closed_on"])

    written = visit.card("Written options, beside holding the shares")
    expect(written.locator("summary").first).to_have_text(as_shown(said["written_options"][0]))
    expect(written.locator("figcaption")).to_contain_text(f"Holding {signed(wheel['holding'])}")
    cycle = wheel["cycles"][-2]
    expect(
        visit.open_row("Cycles", 1).get_by_role("table", name="Orders").locator(".opener")
    ).to_have_count(cycle["put_count"] + cycle["call_count"])

    for name in ("costs", "income"):
        expect(visit.card("Costs and income")).to_contain_text(signed(review[name]["total_base"]))
    visit.rows("Income").get_by_role("button", name="Dividends").click()
    paid = rows(kind="payments", key="dividends")
    expect(visit.rows("Dividends")).to_contain_text([signed(each["amount_base"]) for each in paid])
    visit.check()


def test_without_closes_there_are_round_trips_and_it_says_which_closes_lack(
    desktop, serve, tmp_path
):
    held = Reviewed(tmp_path).add(
        buy("03-03", 100, 50), sell("03-13", 100, 53, fifoPnlRealized=300)
    )

    page = desktop.go(serve(held.store).link()).page

    expect(page.locator("main")).to_contain_text("Daily closes for ACME, SPY would show")
    notice = page.locator(".notice", has_text="Daily closes for ACME, SPY would show")
    expect(notice.locator("code")).to_have_text(
        ["canary prices import FILE", "canary prices fetch"]
    )
    expect(page.locator(".band")).to_have_count(0)
    page.locator(".dots .plot").press("Home")
    expect(page.locator(".dots figcaption")).to_contain_text("ACME +300.00 in 10 days")
    page.keyboard.press("Enter")
    expect(desktop.rows("Orders")).to_contain_text(["+100", "−100"])
