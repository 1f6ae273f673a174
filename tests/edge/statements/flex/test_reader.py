"""Statements as IBKR really writes them, and as people then save them."""

import codecs
import gzip
import io
import re
import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from canary.common.errors import BadInput
from canary.edge.statements.files import read_file
from tests.support.edge_sample import everything_in
from tests.support.flex import ACCOUNT, ACME, Row, buy, cash, equity, held, statement, stock
from tests.support.review import column

DATES = {
    "yyyyMMdd": "%Y%m%d",
    "yyyy-MM-dd": "%Y-%m-%d",
    "MM/dd/yyyy": "%m/%d/%Y",
    "MM/dd/yy": "%m/%d/%y",
    "dd/MM/yyyy": "%d/%m/%Y",
    "dd/MM/yy": "%d/%m/%y",
    "dd-MMM-yy": "%d-%b-%y",
}
TIMES = ["%H%M%S", "%H:%M:%S", "%H%M%S EDT", "%H:%M:%S AEST"]
SEPARATORS = [";", ",", " ", "", ", "]

FILL = buy("03-04 14:30:05", 100, 50)
PLAIN = statement(FILL, cash("04-07", 5000))
# Every day here is the twelfth or earlier, and the period runs forwards under both orders.
EITHER_WAY = statement(buy("03-04", 100, 50), first="02-02", last="11-11", worth=None)


def read(xml, date_format=None, account=ACCOUNT):
    return read_file("s.xml", lambda: [xml], date_format).accounts[account]


def spelled(xml, dates, times="%H%M%S", separator=";"):
    def respell(found):
        text = date.fromisoformat(found[1]).strftime(dates)
        return text + (separator + time.fromisoformat(found[2]).strftime(times) if found[2] else "")

    return re.sub(r"(\d{4}-\d\d-\d\d)(?:;(\d\d:\d\d:\d\d))?", respell, xml.decode()).encode()


def joined(*files):
    """One file that holds all their statements."""
    inner = [re.search(rb"<FlexStatement .*</FlexStatement>", xml, re.DOTALL)[0] for xml in files]
    return files[0].replace(inner[0], b"\n".join(inner))


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return packed.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(name, body):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(body)
        return tmp_path / name

    return save


def test_a_fill_is_read_as_printed():
    [fill] = read(PLAIN).trades

    assert (fill.day, fill.time) == (date(2025, 3, 4), datetime(2025, 3, 4, 14, 30, 5))
    assert (fill.symbol, fill.quantity, fill.price) == ("ACME", 100, 50)


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("dates", DATES)
def test_every_format_of_dates_and_times_gives_the_same_evidence(dates, separator):
    for times in TIMES:
        assert read(spelled(PLAIN, DATES[dates], times, separator)) == read(PLAIN), times


def test_formats_may_mix_within_a_file():
    stamps = ["20250304;143005", "2025-03-04, 14:30:05", "04-Mar-25 143005", "03/04/25,14:30:05"]
    fills = [buy("03-04", 1, 50, dateTime=stamp, tradeDate=None) for stamp in stamps]

    trades = read(statement(*fills, buy("03-20", 1, 50, tradeDate="03/20/2025"))).trades

    assert [fill.time for fill in trades].count(datetime(2025, 3, 4, 14, 30, 5)) == 4


def test_a_date_may_carry_a_time_and_a_timestamp_may_lack_one():
    [fill] = read(statement(FILL.but(dateTime="20250304", reportDate="20250305;202500"))).trades

    assert (fill.day, fill.time, fill.report_day) == (date(2025, 3, 4), None, date(2025, 3, 5))


def test_older_files_give_the_time_apart_from_the_date():
    [fill] = read(statement(FILL.but(dateTime=None, tradeTime="143005"))).trades

    assert fill.time == datetime(2025, 3, 4, 14, 30, 5)


class TestDayAndMonthOrder:
    def test_one_day_past_the_twelfth_settles_it_even_where_nothing_reads_it(self):
        witness = b'<FxPositions><FxPosition reportDate="25/06/2025" /></FxPositions><Trades>'
        xml = spelled(EITHER_WAY, "%d/%m/%Y").replace(b"<Trades>", witness)

        assert read(xml).trades[0].day == date(2025, 3, 4)

    def test_rows_that_fit_the_period_one_way_only_settle_it(self):
        # Read month first, 04/03 would fall after a period that ends on 3 March.
        xml = statement(buy("02-04", 100, 50), first="01-01", last="03-03", worth=None)

        assert read(spelled(xml, "%d/%m/%Y")).trades[0].day == date(2025, 2, 4)
        assert read(spelled(xml, "%m/%d/%Y")).trades[0].day == date(2025, 2, 4)

    def test_it_is_never_guessed(self):
        with pytest.raises(BadInput, match=r"s\.xml.*ambiguous: 03/04/2025.*--date-format"):
            read(spelled(EITHER_WAY, "%m/%d/%Y"))

    @pytest.mark.parametrize(("order", "month"), [("MM/dd/yyyy", 3), ("dd/MM/yyyy", 4), ("dmy", 4)])
    def test_it_can_be_stated(self, order, month):
        assert read(spelled(EITHER_WAY, "%m/%d/%Y"), order).trades[0].day.month == month

    def test_a_stated_order_that_the_file_contradicts_is_refused(self):
        with pytest.raises(BadInput, match=r"'04/30/2025' is not a date read as dd/MM/yyyy"):
            read(spelled(PLAIN, "%m/%d/%Y"), "dd/MM/yyyy")

    def test_a_file_that_proves_both_orders_is_refused(self):
        with pytest.raises(BadInput, match=r"20/03/2025.*03/21/2025"):
            read(statement(FILL.but(tradeDate="20/03/2025", reportDate="03/21/2025")))

    def test_importing_again_under_the_other_order_replaces_the_first_reading(self, canary, saved):
        file = saved("s.xml", spelled(EITHER_WAY, "%m/%d/%Y"))

        def days_after(*flags):
            assert canary("import", file, *flags).status == 0
            return column(canary("changes", "--json").json["changes"], "trading_day")

        assert days_after("--date-format", "dd/MM/yyyy") == ["2025-04-03"]
        assert days_after("--date-format", "MM/dd/yyyy") == ["2025-03-04"]
        assert canary("verify").status == 0

    def test_an_unknown_format_is_named(self, canary, saved):
        outcome = canary("import", saved("s.xml", PLAIN), "--date-format", "soon")

        assert outcome.status == 2
        assert "'soon' is not known" in outcome.err


@pytest.mark.parametrize("placeholder", ["", " ", "-", "--", "N/A", None])
def test_a_placeholder_is_missing_and_never_zero(placeholder):
    row = FILL.but(tradePrice=placeholder, reportDate=placeholder, ibOrderID=placeholder)

    [fill] = read(statement(row)).trades

    assert (fill.price, fill.report_day, fill.order_id) == (None, None, None)


@pytest.mark.parametrize(
    ("text", "value"),
    [("4,250.00", "4250"), ("-1,234,567.5", "-1234567.5"), ("1.5E-4", "0.00015"), (" .1 ", "0.1")],
)
def test_numbers_are_exact_however_they_are_written(text, value):
    assert read(statement(cash("03-04", text))).cash_transactions[0].amount == Decimal(value)


def test_other_spellings_fill_the_same_columns():
    usual = FILL.but(ibCommission="-1.5", ibCommissionCurrency="EUR")
    names = {
        "ibCommission": "IBCommission",
        "ibCommissionCurrency": "IBCommissionCurrency",
        "ibOrderID": "orderID",
        "ibExecID": "execID",
    }
    other = usual.but(**dict.fromkeys(names), **{new: usual[old] for old, new in names.items()})

    assert read(statement(other)) == read(statement(usual))
    assert read(statement(other)).trades[0].commission == Decimal("-1.5")


def test_only_one_level_of_detail_is_counted():
    deposit, position = cash("03-05", 5000), held(100)
    clean = statement(FILL, deposit, position)
    summary = deposit.but(accountId="-", levelOfDetail=None, transactionID="")
    others = {
        b"</Trades>": b'<Order quantity="100" levelOfDetail="ORDER" dateTime="MULTI" />'
        b'<Lot quantity="100" levelOfDetail="CLOSED_LOT" /><SymbolSummary tradeDate="MULTI" />'
        b'<Trade quantity="100" levelOfDetail="ORDER" />',
        b"</OpenPositions>": b'<OpenPosition position="100" levelOfDetail="LOT" />',
        b"</Transfers>": b'<TransferLot quantity="7" />',
    }
    noisy = statement(FILL, deposit, summary, deposit.but(levelOfDetail="SUMMARY"), position)
    for end, rows in others.items():
        noisy = noisy.replace(end, rows + end)

    found, expected = read(noisy), read(clean)

    assert (found.trades, found.open_positions) == (expected.trades, expected.open_positions)
    assert (found.cash_transactions, list(found.transfers)) == (expected.cash_transactions, [])


def test_unknown_sections_and_attributes_are_passed_over():
    unknown = b'<Novelties><Trade quantity="many" /><A><B>text</B></A></Novelties><!-- a note -->'
    xml = PLAIN.replace(b"<Trades>", unknown + b"<Trades>").replace(b"<Trade a", b'<Trade x="?" a')

    assert read(xml) == read(PLAIN)


def test_several_accounts_in_a_file_stay_apart():
    xml = joined(PLAIN, statement(buy("03-05", 7, 50), account=f"{ACCOUNT}F"))

    assert read(xml) == read(PLAIN)
    assert [fill.quantity for fill in read(xml, account=f"{ACCOUNT}F").trades] == [7]


def test_one_statement_a_day_gives_the_periods_review(canary, saved):
    def day(today, before, opening, closing, *rows):
        sums = [equity(before, opening), equity(today, closing)]
        return statement(*rows, *sums, first=today, last=today)

    xml = joined(
        day("03-04", "03-03", 1000, 1010, FILL),
        day("03-05", "03-04", 1010, 1530, cash("03-05", 500), held(100)),
    )
    canary("import", saved("days.xml", xml))

    review = canary("edge", "--json").json

    assert review["account"]["profit_loss_base"] == 1530 - 1000 - 500
    assert review["coverage"]["trade_changes"] == 1


def test_escaped_text_is_read_once():
    xml = statement(buy("03-04", 1, 50, stock("S&P")), buy("03-05", 1, 50, stock("A&amp;B")))

    assert b"S&amp;P" in xml
    assert {fill.symbol for fill in read(xml).trades} == {"S&P", "A&amp;B"}


ACCENTED = statement(buy("03-04", 100, 50, ACME | {"symbol": "NESTLÉ"})).decode()
DECLARED = '<?xml version="1.0" encoding="UTF-8"?>\n' + ACCENTED
AS_SAVED = {
    "UTF-8 with a BOM": DECLARED.encode("utf-8-sig"),
    "UTF-16 that still declares UTF-8": DECLARED.encode("utf-16"),
    "UTF-16, big end first": codecs.BOM_UTF16_BE + ACCENTED.encode("utf-16-be"),
    "UTF-16 without a BOM": ACCENTED.encode("utf-16-le"),
    "Windows-1252": DECLARED.encode("cp1252"),
    "CRLF after blank lines": f"\n\n{DECLARED}".replace("\n", "\r\n").encode(),
    "one line": ACCENTED.replace("\n", "").encode(),
    "single quotes": ACCENTED.replace('"', "'").encode(),
    "a line for each attribute": ACCENTED.replace('" ', '"\n\t').encode(),
    "copied from a browser": f"This XML file does not appear to have style.\n{ACCENTED}".encode(),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_how_a_file_was_saved_changes_nothing(way):
    found = read(AS_SAVED[way])

    assert found == read(ACCENTED.encode())
    assert found.trades[0].symbol == "NESTLÉ"


@pytest.mark.parametrize("size", [61, 257])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_where_the_chunks_of_a_file_end_changes_nothing(encoding, size):
    xml = ACCENTED.encode(encoding)
    chunks = [xml[at : at + size] for at in range(0, len(xml), size)]

    assert read_file("s.xml", lambda: chunks).accounts[ACCOUNT] == read(ACCENTED.encode())


PACKED = {
    "s.xml.gz": gzip.compress(PLAIN),
    "gzip under another name.xml": gzip.compress(PLAIN),
    "s.zip": zipped({"2025/s.xml": PLAIN, "README.txt": b"hello", "__MACOSX/._s.xml": b"\0"}),
    "gzip in a zip.zip": zipped({"s.xml.gz": gzip.compress(PLAIN)}),
}


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_statement_is_the_same_statement(canary, saved, name):
    assert canary("import", saved(name, PACKED[name]), "--json").json["new"]
    assert not canary("import", saved("plain.xml", PLAIN), "--json").json["new"]


def test_a_folder_is_searched_for_statements(canary, saved):
    saved("flex/notes.txt", b"not a statement")
    saved("flex/._a.xml", b"\0")
    saved("flex/old/B.XML.GZ", gzip.compress(statement(first="02-01", last="02-28")))
    folder = saved("flex/a.xml", PLAIN).parent

    imported = canary("import", folder, "--json").json

    assert column(imported["statements"], "first") == ["2025-03-01", "2025-02-01"]


OTHER = statement(buy("03-06", 5, 51), buy("03-07", 5, 52))
REPLY = b"<FlexStatementResponse><Status>Fail</Status><ErrorCode>1012</ErrorCode>"
REFUSED = {
    "it is empty": b"",
    "seems to be CSV": b'"ClientAccountID","Symbol"\n"U1","ACME"\n',
    "seems to be a PDF": b"%PDF-1.7\n",
    "seems to be JSON": b'{"trades": []}',
    "a web page": b"<!DOCTYPE html><html><body>Log in</body></html>",
    "error reply (code 1012)": REPLY + b"</FlexStatementResponse>",
    "trade confirmations": OTHER.replace(b'type="AF"', b'type="TCF"'),
    "the root <portfolio>": b"<portfolio />",
    "has a DOCTYPE": b'<!DOCTYPE a [<!ENTITY b "c">]>' + OTHER,
    "not well-formed": OTHER[:-200],
    "no FlexStatement": b"<FlexQueryResponse><FlexStatements /></FlexQueryResponse>",
    "no accountId": statement(account=""),
    "fromDate (2025-05-01) is after": statement(first="05-01"),
    "Trade row 2, attribute tradePrice: '5,2'": OTHER.replace(b'"52"', b'"5,2"'),
    "Trade row 1, attribute tradePrice: 'NaN'": OTHER.replace(b'"51"', b'"NaN"'),
    "attribute tradePrice: '1e99'": OTHER.replace(b'"51"', b'"1e99"'),
    "attribute reportDate: '2025-02-30'": statement(cash("02-30", 1)),
    "attribute dateTime: '20250304;250000'": statement(FILL.but(dateTime="20250304;250000")),
    "two different equity totals": statement(equity("03-04", 1), equity("03-04", 2)),
    "damaged or cut short": gzip.compress(OTHER)[:-20],
    "README.txt was refused": zipped({"README.txt": b"hello"}),
    "b.xml was refused": zipped({"a.xml": OTHER, "b.xml": OTHER[:99]}),
    "attribute total: 'x'": joined(
        OTHER, statement(Row("EquitySummaryByReportDateInBase", {"total": "x"}), account="U5550999")
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause_and_stores_nothing(canary, saved, store, cause):
    outcome = canary("import", saved("march.xml", REFUSED[cause]))

    assert (outcome.status, outcome.out) == (1, "")
    assert "march.xml" in outcome.err
    assert cause in outcome.err
    assert everything_in(store) == ({}, {"edge": [], "statements": []})
