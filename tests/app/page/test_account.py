"""The tab opens with the whole account, and says why wherever a figure is missing."""

from playwright.sync_api import expect

from tests.app.page.browser import as_shown, fact, signed
from tests.faults.desk import price_file
from tests.support.closes import keep
from tests.support.flex import ACME, CALL, PUT, buy, sell, stock
from tests.support.review import Reviewed, closes

WATERFALL = "From opening to closing equity"


def amounts(visit):
    rows = [row.locator("td").all_inner_texts() for row in visit.rows(WATERFALL).all()]
    return {cells[0]: cells[-1] for cells in rows}


def test_the_waterfall_leads_from_opening_to_closing_equity(desktop, sample):
    result = sample.api.get("/api/edge").json["attribution"]

    *steps, closing = amounts(desktop.go(sample.link())).values()

    total = sum(
        float(each.replace(",", "").replace("−", "-")) for each in steps if each != "unknown"
    )
    assert abs(total - result["ending_equity_base"]) <= 0.005 * len(steps)
    assert closing == f"{result['ending_equity_base']:,.2f}"
    assert "Not explained" in amounts(desktop)
    expect(desktop.rows("By symbol").first).to_contain_text(
        signed(result["by_symbol"][0]["total_base"])
    )


def test_what_cannot_be_valued_has_its_reason_and_no_figure(phone, serve, tmp_path):
    held = Reviewed(tmp_path).add(buy("03-03", 100, 50, stock("DARK")))

    phone.go(serve(held.store).link())

    expect(phone.rows(WATERFALL).filter(has_text="DARK")).to_contain_text("unknown")
    expect(phone.region("Account")).to_contain_text("Not valued: DARK (no daily closes)")
    expect(phone.region("Account").locator(".lead").last).to_have_text("Unknown")


def test_a_part_of_a_sum_is_never_the_answer(desktop, serve, tmp_path):
    def closed(contract, result):
        return [buy("03-03", 1, 2, contract), sell("03-04", 1, 3, contract, fifoPnlRealized=result)]

    trades = [closed(CALL, 100), closed(PUT, None), closed(ACME, 1), closed(stock("DARK"), None)]
    desktop.go(serve(Reviewed(tmp_path).add(trades).store).link())

    expect(desktop.region("Options").locator(".lead").first).to_have_text("Unknown realized")
    expect(desktop.card("Option results").locator(".sum")).to_have_text(
        ["unknownknown part +100.00"] * 2
    )
    expect(fact(desktop.page, "All symbols")).to_have_text("unknownknown part +1.00")
    expect(desktop.region("Account")).to_contain_text("Realized unknown")


def test_a_price_import_is_news(desktop, serve, tmp_path):
    held = Reviewed(tmp_path).add(buy("03-03", 100, 50), closes(50))
    keep(held.store, price_file(51), "closes.csv", replace=True)
    held.add()
    site = serve(held.store)
    expect(desktop.go(site.link()).page.locator(".news")).to_contain_text("1 change priced anew")

    held.add(closes(500, of="SPY"))
    desktop.page.reload()

    expect(desktop.page.locator(".news")).to_contain_text("Since the review built 2026-06-01 12:00")
    expect(desktop.page.locator(".news")).to_contain_text("the market beside each score")
    assert "the market beside each score" in held.run("edge", "--since", "previous")[1]


def test_the_real_year_is_told_on_a_phones_first_screen(phone, serve, shared_data, tmp_path):
    held = Reviewed(tmp_path)
    held.run("import", shared_data / "flex/year-stocks-options-chf.xml")
    held.run("prices", "import", shared_data / "prices/MSTR.csv", shared_data / "prices/etfs.csv")
    site = serve(held.store)

    page = phone.go(site.link()).page

    summary = phone.region("Account")
    expect(fact(summary, "Traded money scored")).to_be_in_viewport(ratio=1)
    expect(summary.locator(".lead")).to_contain_text(["−191,854.80", "−154,632.13"])
    expect(summary.locator(".lead").first).to_contain_text("rebuilt")
    expect(summary.locator("dd")).to_contain_text(
        ["−25.12%", "+11,162.67", "100%", "1.8%", "−202,131.85", "+112,476.92", "−89,040.97"]
    )
    for words in ("3,400 MSTR assigned away at 290 USD on 2025-10-17", "Realized −164,563.34"):
        expect(summary).to_contain_text(words)
    expect(phone.region("Options").locator(".lead").first).to_contain_text("+101,034.43")
    expect(phone.card("Coverage and method").locator("dd")).to_contain_text(
        ["144", "64", "19 (", "10 (", "5 (", "9"]
    )
    # Rounded once. Adding amounts that were rounded to cents gives 578.74 and 1,422.37.
    expect(phone.table("Every change").locator("tfoot td")).to_contain_text(
        ["−460.11", "+578.75", "+1,422.36"]
    )
    expect(phone.card("Findings")).to_contain_text("not a rebuilt one")
    assert (
        amounts(phone).items()
        >= {
            "Equity on 2024-12-31": "74,781.90",
            "Net flows": "+759,587.41",
            "MSTY": "−16,372.02",
            "Dividends": "+6,817.84",
            "Withholding tax": "−1,022.69",
            "Interest": "+155.13",
            "Fees": "−140.09",
            "Equity on 2025-12-31": "642,514.51",
        }.items()
    )
    mstr = phone.open_row("By symbol")
    expect(fact(mstr, "of which currency")).to_have_text(["−114,699.51", "+3,499.90"])
    expect(fact(mstr, "Purchases")).to_have_text("−538,746.61")
    expect(fact(mstr, "Deliveries")).to_have_text("+372,809.12")
    expect(mstr.get_by_role("table", name="Movements")).to_contain_text("−3,400")
    ended = "7 expired (premium +15,269.57), 1 assigned (premium +6,747.89)"
    for words in ("−1,754.72", "−53,458.17", ended, "+14,924.41"):
        expect(page.locator("main")).to_contain_text(words)
    steps = site.api.get("/api/edge").json["setup"]["steps"]
    expect(page.get_by_role("region", name="Next steps").locator("li")).to_have_text(
        list(map(as_shown, steps))
    )
    phone.check_text()

    page.get_by_label("From", exact=True).fill("2025-10-20")
    page.get_by_label("To", exact=True).fill("2025-10-20")
    page.get_by_label("Action").select_option("exit")
    page.get_by_label("Stocks and ETFs only").check()
    expect(phone.rows("Every change")).to_have_count(1)
    expect(fact(phone.open_row("Every change"), "Impact").last).to_contain_text("+2,810.13")
