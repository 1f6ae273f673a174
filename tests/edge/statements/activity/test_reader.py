"""The Activity Statement CSV: its rows, its totals, how people save it, and what looks like it."""

import csv
import io
import re
from datetime import date, datetime
from decimal import Decimal

import pytest

from canary.common.errors import BadInput
from canary.edge.statements.activity import sheet
from canary.edge.statements.files import read_file
from tests.support.activity import MARCH, MOVEMENTS, OWNER, edited, saved, without

HEADING = "".join(MARCH.splitlines(True)[:8])


def read(text=MARCH, **options):
    content = text if isinstance(text, bytes) else saved(text)
    [evidence] = read_file("s.csv", lambda: [content], **options).accounts.values()
    return evidence


def refusal(text):
    with pytest.raises(BadInput) as refused:
        read(text)
    assert refused.value.message.startswith("s.csv was refused: ")
    return refused.value.message


def fields(rows, names):
    return [tuple(getattr(row, name) for name in names.split()) for row in rows]


def test_each_order_is_one_fill_of_its_listed_contract():
    fills = sorted(read().trades, key=lambda fill: (fill.time, fill.conid))

    assert fields(fills, "conid symbol quantity kind open_close notes") == [
        ("1002", "BOLT", 1000, "EXCHTRADE", "O", "P"),
        ("2001", "ACME  250321C00060000", -1, "EXCHTRADE", "O", None),
        ("1001", "ACME", -100, "BOOKTRADE", "C", "A"),
        ("2001", "ACME  250321C00060000", 1, "BOOKTRADE", "C", "A"),
    ]
    assert fields(fills[1:2], "underlying expiry strike multiplier net_cash time") == [
        ("ACME", date(2025, 3, 21), 60, 100, 199, datetime(2025, 3, 5, 11))
    ]


def test_totals_and_lots_are_no_rows_and_equal_deposits_stay_two():
    evidence = read()

    assert fields(evidence.cash_transactions, "kind amount conid") == [
        ("DEPOSITS/WITHDRAWALS", 750, None),
        ("DEPOSITS/WITHDRAWALS", 750, None),
        ("DIVIDENDS", 20, "1001"),
    ]
    assert fields(evidence.open_positions, "conid quantity value") == [("1002", 1000, 6000)]
    assert fields(evidence.nav_changes, "starting ending deposits bill_pay twr") == [
        (15000, Decimal("18217.5"), 1500, 0, Decimal("10.8125"))
    ]
    assert fields(evidence.statements, "gaps discrepancies") == [((), ())]
    assert OWNER not in repr(evidence)


def test_movements_keep_their_contracts_and_no_free_text():
    evidence = read(MARCH + MOVEMENTS)

    assert fields(evidence.corporate_actions, "kind symbol quantity description") == [
        ("SO", "NUTS", 100, "BOLT(US0000000029)")
    ]
    assert fields(evidence.transfers, "conid direction position_value_base") == [
        (evidence.corporate_actions[0].conid, "OUT", -300)
    ]
    assert fields(evidence.grants, "conid currency is_vesting") == [("1002", "USD", True)]
    assert fields(evidence.sales_taxes, "currency amount") == [("USD", -1)]
    assert not evidence.statements[0].discrepancies


def test_a_section_that_is_repeated_in_its_older_layout_counts_once():
    older = (
        "Dividends,Header,Currency,Date,Description,Amount,Code\n"
        "Dividends,Data,USD,2025-03-14,ACME (US0000000011) Cash Dividend,20,\n"
        "Dividends,Data,Total,,,20,\n"
    )

    assert read(MARCH + older) == read()


def test_without_the_instrument_list_contracts_have_stand_ins_and_their_own_terms():
    fills = read(without("Financial Instrument")).trades

    assert len({fill.conid for fill in fills}) == 3
    assert {(fill.symbol, fill.multiplier) for fill in fills if fill.strike} == {
        ("ACME  250321C00060000", 100)
    }


def test_a_symbol_on_two_exchanges_is_told_apart_by_its_currency():
    listed = "Financial Instrument Information,Data,Stocks,ACME,ACME CORP,1001,"
    order = 'Trades,Data,Order,Stocks,EUR,ACME,"2025-03-06, 04:00:00",5,40,40,-200,-1,201,0,0,O\n'
    german = "Financial Instrument Information,Data,Stocks,ACME,ACME CORP,1003,,IBIS,1,,\n"

    fills = read(edited(listed, german + listed) + order).trades

    assert {(f.currency, f.conid, f.fx) for f in fills if f.symbol == "ACME"} == {
        ("USD", "1001", 1),
        ("EUR", "1003", None),
    }


@pytest.mark.parametrize("original", ["O", "Ca;O"])
def test_a_cancel_undoes_its_order(original):
    row = 'Trades,Data,Order,Stocks,USD,ACME,"2025-03-06, 10:00:00",{},50,50,0,0,0,0,0,{}\n'

    fills = read(MARCH + row.format(5, original) + row.format(-5, "Ca")).trades

    assert sorted(fields((f for f in fills if f.price == 50), "quantity buy_sell")) == [
        (-5, "BUY (CA.)"),
        (5, "BUY"),
    ]


def test_transaction_fees_count_unless_the_commission_holds_them_already():
    def taxes(commissions):
        return read(
            MARCH + "Cash Report,Header,Currency Summary,Currency,Total\n"
            f"Cash Report,Data,Commissions,Base Currency Summary,{commissions}\n"
            "Cash Report,Data,Transaction Fees,Base Currency Summary,-1\n"
            "Transaction Fees,Header,Asset Category,Currency,Date/Time,Symbol,Amount\n"
            "Transaction Fees,Data,Stocks,USD,2025-03-04,BOLT,-1\n"
        ).transaction_taxes

    assert fields(taxes("-2.5"), "conid amount") == [("1002", -1)]
    assert not taxes("-1.5")


def test_an_absent_section_is_empty_only_if_the_totals_say_so():
    idle = HEADING + (
        "Net Asset Value,Header,Asset Class,Prior Total,Current Total\n"
        "Net Asset Value,Data,Cash,5,5\n"
        "Change in NAV,Header,Field Name,Field Value\n"
        "Change in NAV,Data,Starting Value,5\n"
        "Change in NAV,Data,Ending Value,5\n"
    )

    assert read(idle).statements[0].gaps == ()
    assert read(without("Trades", "Open Pos")).statements[0].gaps == ("trades", "open_positions")
    assert "cash_transactions" in read(HEADING).statements[0].gaps


DISCREPANCIES = {
    "the lines of Change in NAV come to 18,197.50": without("Change in NAV,Data,Dividends"),
    "Change in NAV ends at 18,217.50, and Net Asset Value at 18,000.00": edited(
        "Total,15000,18217.5,0,18217.5", "Total,15000,18000,0,18000"
    ),
    "in Trades, line 42 gives Proceeds as -5,500.00, and its rows come to -5,000.00": edited(
        '"1,000",5.5,5.5,-5500', '"1,000",5.5,5.5,-5000'
    ),
    "its rows leave 100 ACME": without("Trades,Data,Order,Stocks,USD,ACME"),
    "Change in NAV has 1,500.00 of Deposits & Withdrawals, and there are no rows": without("Depo"),
    "in Dividends, line 52 gives Amount as 20.00, and its rows come to 2.00": edited(
        "Share,20", "Share,2"
    ),
    "may be money moved in or out: Windfall": edited("NAV,Data,Dividends", "NAV,Data,Windfall"),
}


@pytest.mark.parametrize("where", DISCREPANCIES)
def test_a_file_that_does_not_add_up_says_where(where):
    assert where in " ".join(read(DISCREPANCIES[where]).statements[0].discrepancies)


def resaved(cell=str, **dialect):
    """As a spreadsheet writes it: every row as wide as the widest."""
    rows, out = list(csv.reader(io.StringIO(MARCH))), io.StringIO()
    width = max(map(len, rows))
    csv.writer(out, **dialect).writerows([*map(cell, r), *[""] * (width - len(r))] for r in rows)
    return out.getvalue()


def dates(spelling, clock=" %H:%M:%S"):
    def respell(cell):
        if found := re.fullmatch(r"(\d{4}-\d\d-\d\d)(?:, (\S+))?", cell):
            moment = datetime.fromisoformat(" ".join(filter(None, found.groups())))
            return moment.strftime(spelling + clock * bool(found[2]))
        return cell

    return respell


def german(cell):
    is_number = re.fullmatch(r"-?[\d,]+(\.\d+)?%?", cell)
    return cell.translate(str.maketrans(".,", ",.")) if is_number else dates("%d.%m.%Y")(cell)


def accounting(cell):
    is_amount = re.fullmatch(r"-\d+(\.5)?", cell)
    return f"({-float(cell):,.2f})" if is_amount else cell


AS_SAVED = {
    "padded, without a BOM": resaved().encode(),
    "German": resaved(german, delimiter=";").encode("cp1252"),
    "American dates": resaved(dates("%m/%d/%y", " %I:%M:%S %p")).encode(),
    "British dates": resaved(dates("%d/%m/%Y")).encode(),
    "accountants' negatives": resaved(accounting).encode(),
    "Unicode text": resaved(delimiter="\t").encode("utf-16"),
    "all quoted, under a title": f"sep=,\nMine\n\n{resaved(quoting=csv.QUOTE_ALL)}".encode(),
    "old Mac line ends": MARCH.replace("\n", "\r").encode(),
    "twice, end to end": saved() * 2,
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_how_a_file_was_saved_changes_nothing(way):
    assert read(AS_SAVED[way]) == read()


def test_dates_that_could_be_either_way_need_the_flag():
    year = edited("March 31, 2025", "December 31, 2025", "2025-03-07", "07/03/2025")

    assert "--date-format" in refusal(year)
    assert read(year, date_format="dd/MM/yyyy").cash_transactions[0].day == date(2025, 3, 7)


REFUSED = {
    "Download it again in English": edited("Field Name,Field Value", "Feldname,Feldwert"),
    "it is a Transaction History": edited("Activity Statement", "Transaction History"),
    "Set the Flex query's format to XML": '"Buy/Sell","TradeDate"\n"BUY","20250303"\n',
    "CSV from a Flex query": '"BOF","U5550123","q"\n"BOS","TRNT"\n',
    "a PDF, which Canary does not read. Download": b"%PDF-1.7\n\xe2\xe3",
    "(HTML), which Canary does not read. Download": "<!DOCTYPE html><html></html>",
    "a statement for each account alone": edited(
        "Data,Base", 'Data,Accounts Included,"U5550123, U5550124"\nAccount Information,Data,Base'
    ),
    "it has no Statement section": without("Statement"),
    "no Account under Account Information": without("Account Information,Data,Account"),
    "line 3, Statement: Period is not a date": edited("March 31", "Smarch 31"),
    "line 36, Trades: its header has no column T. Price": edited("T. Price", "Price"),
    "line 47, Deposits & Withdrawals: the row has more cells": edited(OWNER, f"x, {OWNER}"),
    "line 47, Deposits & Withdrawals: Amount is not a number": edited(
        f"Transfer from {OWNER},750", f"750,{OWNER}"
    ),
    "line 6: a quote is opened and never closed": edited(f"Name,{OWNER}", f'Name,"{OWNER}'),
    "the whole row in one cell": "".join(
        f'"{line}"\n' for line in without("Statement,Data").split("\n")
    ),
    "cut short": MARCH[: MARCH.index("Transfer from")],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_way_out_and_never_the_owner(cause):
    message = refusal(REFUSED[cause])

    assert cause in message
    assert "Quimby" not in message


def test_the_limits_of_statements_apply(monkeypatch):
    assert "a line of more than" in refusal(MARCH + "Notes,Data," + "x" * sheet.MAX_LINE)
    monkeypatch.setattr(sheet, "MAX_ROWS", 20)
    assert "limit of 20 rows" in refusal(MARCH)


class TestThePublicFiles:
    @pytest.fixture
    def public(self, shared_data):
        return lambda name: (shared_data / "activity-csv" / f"{name}.csv").read_text("utf-8-sig")

    @pytest.mark.parametrize(
        ("name", "stocks", "options", "booked", "realized"),
        [
            ("trades-assignments", 4, 8, 8, "40708.1482"),
            ("trades-orders-and-lots", 4, 0, 0, "551.629075"),
            ("trades-with-account", 2, 4, 2, "8808.457564"),
        ],
    )
    def test_real_trades_are_read_under_a_heading(
        self, public, name, stocks, options, booked, realized
    ):
        evidence = read(HEADING + public(name))

        shares = [fill for fill in evidence.trades if fill.asset_class == "STK"]
        assert (len(shares), len(evidence.trades) - len(shares)) == (stocks, options)
        assert sum(fill.kind == "BOOKTRADE" for fill in evidence.trades) == booked
        assert round(sum(fill.realized_pnl for fill in shares), 4) == round(Decimal(realized), 4)
        assert not evidence.statements[0].discrepancies
        assert "only a part" in refusal(public(name))

    def test_the_scrambled_statement_does_not_add_up(self, public):
        evidence = read(public("full-layout-scrambled"))

        [change], [statement] = evidence.nav_changes, evidence.statements
        assert change.ending - change.starting - change.deposits == Decimal("14414.90")
        assert "125,664.90, and Net Asset Value at 131,150.00" in statement.discrepancies[0]
        assert sum(fill.asset_class == "STK" for fill in evidence.trades) == 53

    def test_a_flex_query_saved_as_csv_is_refused(self, public):
        assert "format to XML" in refusal(public("flex-saved-as-csv"))


def test_a_symbol_is_the_successors_where_the_trades_name_the_old_contract():
    listed = "Financial Instrument Information,Data,Stocks,"
    old = edited(
        *(f"{listed}ACME,", f"{listed}BOLT.OLD,"),
        *("Stocks,USD,ACME,", "Stocks,USD,BOLT.OLD,"),
        *("Summary,Data,Stocks,ACME,", "Summary,Data,Stocks,BOLT.OLD,"),
    )

    evidence = read(old)

    stocks = [fill for fill in evidence.trades if fill.asset_class == "STK"]
    assert sorted(fields(stocks, "conid quantity")) == [("1001", -100), ("1002", 1000)]
    assert fields(evidence.statements, "discrepancies") == [((),)]


@pytest.mark.parametrize("name", ["GST", "HST", "VAT", "Billable Sales Tax"])
def test_a_sales_tax_of_any_name_stays_in_the_base_summary(name):
    evidence = read(
        edited("Sales Tax,Base Currency Summary", f"{name},USD", text=MARCH + MOVEMENTS)
    )

    assert fields(evidence.cash_balances, "sales_tax ending") == [(-1, Decimal("12217.5"))]
