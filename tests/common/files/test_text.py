import pytest

from canary.common.errors import BadInput
from canary.common.files.text import ANY_SCRIPT, Decoded, encoding_note
from canary.prices.store.closes import read_book, repair_prices
from tests.support.files import read_prices


def read_text(name, data, encoding=None):
    text = Decoded([data], encoding, ANY_SCRIPT, name)
    return "".join(text.lines()), text.encoding


def news(headline, rows=1):
    return "symbol,date,highlights\n" + f"AAPL,2025-03-03,{headline}\n" * rows


@pytest.mark.parametrize("rows", [1, 100])
@pytest.mark.parametrize(
    ("encoding", "headline"),
    [
        ("utf-8", "plain"),
        ("utf-8", "ŁÓDŹ"),
        ("utf-8", "Ã©"),
        ("utf-16", "é"),
        ("utf-16-le", "plain"),
        ("utf-16-be", "苹果"),
        ("cp1252", "Años de crecimiento en España"),
        ("cp1252", "L'Oréal relève ses prévisions"),
        ("cp1252", "Apple’s “record” quarter — £5 up…"),
        ("cp1250", "Wyniki spółki są lepsze niż oczekiwano"),
        ("cp1251", "Сбербанк увеличил прибыль в третьем квартале"),
        ("gb18030", "苹果公司发布新款手机"),
        ("cp932", "トヨタ自動車は決算を発表した"),
    ],
)
def test_the_encoding_is_found_and_named(encoding, headline, rows):
    text = news(headline, rows)

    assert read_text("f.csv", text.encode(encoding)) == (text, encoding)
    assert len(encoding_note("f.csv", encoding)) == (encoding != "utf-8")


@pytest.mark.parametrize("rows", [1, 100])
@pytest.mark.parametrize("name", ["L’Oréal", "Nestlé", "Münchener Rück", "Société Générale"])
def test_a_western_name_stays_western(name, rows):
    assert read_text("f.csv", news(name, rows).encode("cp1252"))[0] == news(name, rows)


def test_a_given_encoding_is_not_second_guessed():
    assert read_text("f", "ŁÓDŹ".encode("iso-8859-2"), "latin2") == ("ŁÓDŹ", "iso8859-2")


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "base64"])
def test_a_given_encoding_that_does_not_fit_is_refused(encoding):
    with pytest.raises(BadInput, match=f"cannot be read in the encoding '{encoding}'"):
        read_text("f.csv", news("Nestlé").encode("cp1252"), encoding)


@pytest.mark.parametrize("ending", [b"\x1a", b"\0" * 4000, b"# \x81\x8d\n"])
def test_stray_bytes_at_the_end_cost_no_text(ending):
    assert read_text("f.csv", news("plain").encode() + ending)[0].startswith(news("plain"))


@pytest.mark.parametrize("cell", ["£10,5", "10,5\xa0€", "¥10,5"])
def test_a_long_column_of_currency_signs_stays_western(cell):
    text = "Date;Clôture\n" + f"2025-03-03;{cell}\n" * 900

    assert read_prices("A.csv", text.encode("cp1252")).series[0].packed.closes == "10.5"


def test_an_import_names_the_encoding_and_a_repair_keeps_to_it(canary, store, tmp_path):
    file = tmp_path / "7203.T.csv"
    file.write_bytes("date,close\n2025-03-03,2800円\n".encode("cp932"))

    assert canary("prices", "import", file).status == 1
    assert "read as cp932" in canary("prices", "import", file, "--encoding", "cp932").err
    held = read_book(store).files
    for each in store.objects("closes/"):
        if each.key.endswith(".parquet"):
            store.put(each.key, b"damaged")

    assert repair_prices(store).restored == ("7203.T",)
    assert read_book(store).files == held
