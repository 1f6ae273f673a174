"""The shortcut through like rows must never differ from lxml alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.common.errors import BadInput
from canary.edge.statements.files import read_file
from canary.edge.statements.flex import repeats

HEAD = (
    '<FlexQueryResponse type="AF"><FlexStatements>'
    '<FlexStatement accountId="U1" fromDate="20250101" toDate="20250131"><Trades>\n'
)
TAIL = "</Trades></FlexStatement></FlexStatements></FlexQueryResponse>"


def row(number, symbol="ACME", level="EXECUTION", tag="Trade", note="plain"):
    return (
        f'<{tag} symbol="{symbol}" description="{note}" conid="1" tradeDate="20250102" '
        f'quantity="{number}" transactionID="{number}" levelOfDetail="{level}" />\n'
    )


def outcome(text, chunk=2**20):
    data = text.encode()
    chunks = [data[at : at + chunk] for at in range(0, len(data), chunk)]
    try:
        return read_file("big.xml", lambda: chunks).accounts["U1"]
    except BadInput as error:
        return error.message.partition(", column")[0]


ODDITIES = [
    row(9001, symbol="S&amp;P"),
    row(9002, symbol="Zürich 日本"),
    row(9003, symbol="A\tB"),
    row(9004, note="a /> b"),
    row(9005, level="ORDER"),
    row(9006, tag="Lot") * 120,
    f"<!-- {row(9007) * 3} -->",
    f"<![CDATA[ {row(9008) * 3} ]]>",
    f"<?note {row(9009) * 3} ?>",
    row(9010).replace(" />", "></Trade>"),
    row(9011).replace('"', "'"),
    row(9012).replace("description", "notes"),
    row("12x"),
    row(9013, note="a & b"),
    row(9014, note="a < b"),
    row(9015, note="\x01"),
    f'<Other note="/> {row(9016) * 3} " />',
    "</Trades><Trades>",
]


@given(
    st.lists(st.tuples(st.integers(90, 299), st.sampled_from(ODDITIES)), max_size=4),
    st.sampled_from([997, 2**20]),
)
def test_the_shortcut_reads_and_refuses_exactly_as_lxml_does(oddities, chunk):
    rows = [row(number) for number in range(1, 300)]
    for at, oddity in oddities:
        rows.insert(at, oddity)
    text = HEAD + "".join(rows) + TAIL

    with_shortcut = outcome(text, chunk)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "MAX_LAYOUTS", 0)
        assert with_shortcut == outcome(text)


@pytest.mark.parametrize("oddity", ODDITIES, ids=range(len(ODDITIES)))
def test_each_oddity_inside_a_long_run_is_left_to_lxml(oddity, monkeypatch):
    text = (
        HEAD + "".join(map(row, range(1, 200))) + oddity + "".join(map(row, range(200, 300))) + TAIL
    )
    with_shortcut = outcome(text)
    monkeypatch.setattr(repeats, "MAX_LAYOUTS", 0)
    assert with_shortcut == outcome(text)


def among_plain_quantities(text):
    rows = [row(f"{number}.25") for number in range(1, 300)]
    rows[250] = row(251).replace('quantity="251"', f'quantity="{text}"')
    return outcome(HEAD + "".join(rows) + TAIL)


@pytest.mark.parametrize(
    ("text", "value"),
    [("-7.5", -7.5), ("1,234.5", 1234.5), (" 3 ", 3), ("1E2", 100), ("", None), ("--", None)],
)
def test_a_number_among_plain_ones_is_read_as_it_is_alone(text, value):
    quantities = {f.transaction_id: f.quantity for f in among_plain_quantities(text).trades}

    assert (quantities["250.25"], quantities["251"]) == (250.25, value)


@pytest.mark.parametrize("text", ["NaN", "Infinity", "1_000", "١٢", "1" * 16, "1.2.3"])
def test_a_bad_number_among_plain_ones_is_refused_with_its_row(text):
    assert f"Trades/Trade row 251, attribute quantity: {text!r}" in among_plain_quantities(text)


def test_lxml_sees_only_the_first_rows_of_a_long_run(monkeypatch):
    seen, start = [], repeats.Repeats.start

    def counted(self, tag, attributes):
        seen.append(tag)
        start(self, tag, attributes)

    monkeypatch.setattr(repeats.Repeats, "start", counted)
    evidence = outcome(HEAD + "".join(map(row, range(1, 1001))) + TAIL)
    assert sum(fill.quantity for fill in evidence.trades) == 500_500
    assert len(seen) == 4 + repeats.ROWS_BEFORE_SHORTCUT
