import gzip
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from canary.common.errors import BadInput, NotFound, StoreUnavailable
from canary.common.store.folder import FolderStore
from canary.prices.jobs import imports as prices
from canary.prices.jobs.imports import import_prices
from canary.prices.jobs.series import (
    list_prices,
    map_symbol,
    mark_without_source,
    remove_series,
    unmap_symbol,
)
from canary.prices.model.closes import Listing
from canary.prices.model.packed import pack
from canary.prices.model.series import FileCloses, add_closes
from canary.prices.store.closes import objects_of, read_book, repair_prices
from canary.prices.store.originals import original_key
from tests.support.closes import (
    ACME,
    DAYS,
    Watched,
    closes_of,
    keep,
    outside,
    pointer,
    price_file,
)


def test_a_file_becomes_a_series_not_known_to_be_split_adjusted(either_store):
    content = price_file([10, 11])
    keep(either_store, content)

    (series,) = outside(either_store, ACME).by_conid["1"]
    assert (series.source, series.split_adjusted) == ("file", False)
    assert series.closes == {DAYS[0]: 10, DAYS[1]: 11}
    assert gzip.decompress(either_store.get(original_key(content))) == content


@pytest.mark.parametrize(
    ("older", "newer", "series", "warning"),
    [
        pytest.param([10, 11, 12, 13], ([12, 13, 14], 2), [[10, 11, 12, 13, 14]], None, id="agree"),
        pytest.param([9, 10.004], ([10, 11], 1), [[9, 10.004, 11]], None, id="rounded"),
        pytest.param([10, 11], ([12, 13], 2), [[10, 11, 12, 13]], None, id="adjoin"),
        pytest.param([40, 44, 48], ([11, 12, 13], 1), [[10, 11, 12, 13]], "by 1/4", id="split"),
        pytest.param([30, 10], ([6.67, 7], 1), [[20, 6.67, 7]], "by 2/3", id="three for two"),
        pytest.param(
            [100, 200, 300, 400], ([198, 297, 396, 5], 1), [[99, 198, 297, 396, 5]], "by 99/100"
        ),
        pytest.param([9, 10, 11, 11.5], ([10, 11, 12, 13], 1), [[9, 10, 11, 13]], "on 1 day"),
        pytest.param([10, 110, 12], ([11], 1), [[10, 12]], "--replace", id="a slipped point"),
        pytest.param(
            range(10, 17),
            ([50, 20, 35, 70, 27, 90, 91], 1),
            [[91], [10]],
            "on 6 days",
            id="no splice",
        ),
        pytest.param([20, 21], ([10, 11], 2), [[10, 11], [20, 21]], None, id="split in between"),
    ],
)
def test_two_files_of_one_symbol_in_either_order(tmp_path, older, newer, series, warning):
    books = []
    for at, (first, second) in enumerate(permutations([price_file(older), price_file(*newer)])):
        store = FolderStore(tmp_path / str(at))
        keep(store, first)
        warnings = keep(store, second).warnings

        assert closes_of(store) == series
        assert [warning in text for text in warnings] == ([True] if warning else [])
        books.append(read_book(store).files)
    assert books[0] == books[1]


@pytest.mark.parametrize("name", ["ACME.csv", "acme_us_d.csv"])
@pytest.mark.parametrize("right", [([10, 11], 0), ([11], 1), ([10, 11, 12], 0)])
def test_a_day_on_which_two_files_differ_is_withheld_until_one_replaces(store, name, right):
    keep(store, price_file([10, 99, 12]))

    (warning,) = keep(store, price_file(*right), name).warnings

    assert "11 here, 99 held). Neither is used" in warning
    assert closes_of(store) == [[10, 12]]
    keep(store, price_file(*right), name, replace=True)
    assert closes_of(store) == [[10, 11, 12]]


def test_replacing_corrects_days_that_are_all_off_by_one_factor(store):
    keep(store, price_file([10, 110, 120, 13]))
    keep(store, price_file([11, 12], 1), replace=True)

    assert closes_of(store) == [[10, 11, 12, 13]]


def test_a_short_correction_is_not_scaled_to_the_error(store):
    keep(store, price_file([100, 103, 206, 309, 300]))
    keep(store, price_file([100, 200, 300], 1))

    assert closes_of(store) == [[100, 300]]


def test_a_correction_that_ends_on_the_same_day_is_not_scaled_to_the_error(store):
    keep(store, price_file([100, 103, 206, 309]))
    keep(store, price_file([100, 200, 300], 1))
    assert closes_of(store) == [[100]]

    keep(store, price_file([100, 200, 300], 1), replace=True)
    assert closes_of(store) == [[100, 100, 200, 300]]


@pytest.mark.parametrize("scale", [1, 4])
def test_the_brokers_close_decides_a_disputed_day(store, scale):
    keep(store, price_file([10, 99, 12, 13, 14]))
    keep(store, price_file([10, 11, 12, 13, 15]))
    (series,) = outside(store, ACME).by_conid["1"]

    decided = series.decided_by({DAYS[0]: Decimal(10 * scale), DAYS[1]: Decimal(11 * scale)})

    assert list(decided.closes.values()) == [10, 11, 12, 13]
    assert decided.disputed == {DAYS[4]: (14, 15)}
    assert series.decided_by({DAYS[1]: Decimal(50)}) == series


def test_the_brokers_close_decides_between_files_that_differ_throughout(store):
    right = [10, 11, 12, 13, 14, 15, 16]
    keep(store, price_file(right))
    keep(store, price_file([50, 27, 35, 70, 27, 91, 93]))
    rivals = outside(store, ACME).by_conid["1"]

    decided = [list(one.decided_by({DAYS[2]: Decimal(12)}).closes.values()) for one in rivals]

    assert [one.closes for one in rivals] == [{}, {}]
    assert sorted(decided) == [[], right]


def test_raw_closes_do_not_dispute_those_adjusted_for_a_split(store):
    keep(store, price_file([20] * 6 + [10] * 6))
    keep(store, price_file([10] * 12))

    assert [len(each) for each in closes_of(store)] == [12, 12]


def split_adjusted(store):
    return [series.split_adjusted for series in outside(store, ACME).by_conid["1"]]


def test_the_user_can_vouch_for_a_file_and_for_no_other(store):
    keep(store, price_file([10, 8]))

    assert keep(store, price_file([10, 8]), adjusted=True).new
    assert not keep(store, price_file([10, 8])).new
    assert split_adjusted(store) == [True]
    keep(store, price_file([8, 9], 1))
    assert split_adjusted(store) == [False]


@pytest.mark.parametrize(("later", "known"), [(9, True), (8, False)])
def test_nobody_vouches_for_the_step_between_two_files(store, later, known):
    keep(store, price_file([10, 10]), adjusted=True)
    keep(store, price_file([later, later], 2), adjusted=True)

    assert split_adjusted(store) == [known]


@pytest.mark.parametrize(("closes", "known"), [((10, 8), True), ((12.5, 8), False)])
def test_an_adjusted_column_shows_whether_the_close_is_raw(store, closes, known):
    rows = f"{DAYS[0]},{closes[0]},9.9\n{DAYS[1]},{closes[1]},8\n"
    keep(store, f"date,close,adj close\n{rows}".encode())

    assert split_adjusted(store) == [known]


def test_an_adjusted_column_shows_nothing_of_downloads_joined_in_one_file(store):
    parts = (f"date,close,adj close\n{DAYS[at]},{c},{c}\n" for at, c in enumerate((10, 8)))
    keep(store, "".join(parts).encode())

    assert split_adjusted(store) == [False]


def test_nightly_files_make_one_row_and_a_repair_makes_it_again(store):
    for at in range(30):
        rows = "".join(f"{name},{DAYS[at]},{100 + at},{99 + at}\n" for name in ("ACME", "B", "C"))
        keep(store, f"symbol,date,close,adj_close\n{rows}".encode(), "eod.csv")
    keep(store, price_file([101.5], 1), replace=True)
    remove_series(store, ["B"])
    held = read_book(store).files
    store.put(next(key for key in objects_of(store, pointer(store)) if "parquet" in key), b"x")

    assert [(one.name, one.packed.size) for one in held] == [("ACME", 30), ("C", 30)]
    assert repair_prices(store).restored == ("ACME", "C")
    assert read_book(store).files == held


def test_repeating_imports_changes_nothing(store):
    files = [price_file([9, 10, 50, 12]), price_file([10, 11, 12], 1), price_file([5, 6], 9)]
    for content in files:
        keep(store, content)
    first_time = pointer(store)

    for content in files:
        keep(store, content)

    assert pointer(store) == first_time
    version = store.read("edge", "closes").version
    assert not keep(store, files[-1]).new
    assert store.read("edge", "closes").version == version


@given(st.data())
def test_overlapping_downloads_on_any_bases_give_one_true_series_in_any_order(data):
    truth = dict(zip(DAYS, range(600, 4200, 60), strict=False))
    days = list(truth)
    ends = data.draw(st.lists(st.integers(30, 60), min_size=1, max_size=5, unique=True))
    files, starts = [], []
    for end in ends:
        starts.append(data.draw(st.integers(0, 28)))
        split = 1 if end == max(ends) else data.draw(st.sampled_from([1, 2, 10]))
        closes = {day: Decimal(truth[day] * split) for day in days[starts[-1] : end]}
        files.append(FileCloses("ACME", "", pack(closes)))

    held = []
    for file in data.draw(st.permutations(files * 2)):
        held, _ = add_closes(held, file)

    assert [one.packed.unpack() for one in held] == [
        {day: truth[day] for day in days[min(starts) : max(ends)]}
    ]


def listing(symbol, exchange, currency, *former):
    return Listing("1", symbol, former, exchange, currency)


@pytest.mark.parametrize(
    ("traded", "found_as", "not_as"),
    [
        (listing("BRK B", "NYSE", "USD"), "BRK-B BRK.B brk/b BRKb BRK-B.US NYSE:BRK.B", "BRK.A"),
        (listing("4063", "TSEJ", "JPY"), "4063 4063.T 4063.jp", "4063.HK"),
        (listing("4063.T", "TSEJ", "JPY"), "4063 4063.T", "4063.HK"),
        (listing("700", "SEHK", "HKD"), "700 0700 00700 0700.HK", "700.T"),
        (listing("EQQQ.L", "LSEETF", "GBP"), "EQQQ EQQQ.L EQQQ.LSE eqqq.uk", "EQQQ.DE EQQQ.US"),
        (listing("CHSPIz", "EBS", "CHF"), "CHSPI CHSPIz CHSPI.SW", "CHSPI.L"),
        (listing("DN3", "FWB2", "EUR"), "DN3 DN3.F DN3.DE DN3.XETRA", "DN3.US DN3.PA"),
        (listing("BP.", "LSE", "GBP"), "BP BP.L", "BP.US"),
        (listing("RIO", None, "USD"), "RIO RIO.US", "RIO.L RIO.AX"),
        (listing("SAP", None, "EUR"), "SAP SAP.DE", "SAP.US"),
        (listing("MKC V", "NYSE", "USD"), "MKC-V MKC.V", "MKC"),
        (listing("BAC PRL", "NYSE", "USD"), "BAC-PL BAC.PRL", "BAC"),
        (listing("GCM.OLD", None, "CAD"), "GCM GCM.TO GCM.OLD", "GCM.US"),
        (listing("META", "NASDAQ", "USD", "FB"), "META FB", "FB.L"),
    ],
)
def test_a_listing_finds_its_spellings_and_no_other_countrys(store, traded, found_as, not_as):
    for symbol in [*found_as.split(), *not_as.split()]:
        keep(store, price_file([10]), symbol=symbol)

        assert closes_of(store, traded) == ([[10]] if symbol in found_as.split() else []), symbol
        remove_series(store, [symbol])


def test_a_conid_comes_first_and_belongs_to_one_contract(store):
    keep(store, price_file([10]))
    keep(store, f"conid,symbol,date,close\n1,ACME,{DAYS[0]},50\n".encode())

    assert closes_of(store) == [[50], [10]]
    assert closes_of(store, ACME._replace(conid="2")) == [[10]]


def test_benchmarks_are_found_without_being_traded(store):
    for name in ("^VIX.csv", "spy_us_d.csv", "DIA.MI.csv"):
        keep(store, price_file([10]), name)

    assert set(outside(store).benchmarks) == {"VIX", "SPY"}


@pytest.mark.parametrize("named_by", ["acme", "1"])
def test_a_mapping_overrides_the_symbol_until_it_is_undone(store, named_by):
    keep(store, price_file([10]))
    keep(store, price_file([20]), "OTHER.DE.csv")

    map_symbol(store, named_by, "other.xetra")
    assert closes_of(store) == [[20]]

    assert unmap_symbol(store, named_by)
    assert closes_of(store) == [[10]]


def test_a_symbol_can_be_marked_as_having_no_source(store):
    assert list_prices(store, [ACME]).without_closes == ("ACME",)

    mark_without_source(store, "ACME")
    assert outside(store, ACME).without_source == {"1"}
    assert list_prices(store, [ACME]).without_closes == ()

    unmap_symbol(store, "ACME")
    assert outside(store, ACME).without_source == set()


def test_removing_takes_all_or_nothing_and_keeps_the_original(store):
    content = price_file([10, 11])
    keep(store, content)

    with pytest.raises(NotFound, match="No closes of TYPO"):
        remove_series(store, ["ACME", "TYPO"])
    assert remove_series(store, ["acme"]) == 2

    assert closes_of(store) == []
    assert store.get(original_key(content))


def archive(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, content in members.items():
            file.writestr(f"{name}.csv", content)
    return io.BytesIO(packed.getvalue())


def test_archives_are_unpacked_and_one_bad_member_stores_nothing(store):
    with pytest.raises(BadInput, match=r"all\.zip: BAD\.csv"):
        import_prices(store, "all.zip", archive(ACME=price_file([10]), BAD=price_file(["x"])))
    assert pointer(store) is None

    import_prices(store, "all.zip", archive(ACME=price_file([10]), SPY=price_file([5])))
    keep(store, gzip.compress(price_file([10, 11])), "ACME.csv.gz")

    assert closes_of(store) == [[10, 11]]
    assert set(outside(store).benchmarks) == {"SPY"}


def test_the_limit_on_closes_is_refused_with_nothing_lost(store, monkeypatch):
    monkeypatch.setattr(prices, "MAX_CLOSES", 2)
    keep(store, price_file([10, 11]))

    with pytest.raises(BadInput, match="up to 2 imported closes"):
        keep(store, price_file([10, 11, 12]))
    assert closes_of(store) == [[10, 11]]
    assert len(list(store.objects("originals/prices/"))) == 1


def test_many_symbols_take_the_store_calls_of_one(store):
    rows = "".join(f"S{number},{DAYS[0]},{number + 1}\n" for number in range(200))
    listings = [Listing(str(number), f"S{number}", currency="USD") for number in range(200)]
    importing, loading = Watched(store), Watched(store)

    keep(importing, f"symbol,date,close\n{rows}".encode())

    assert len(outside(loading, *listings).by_conid) == 200
    assert importing.calls == {"put": 4, "read": 1, "commit": 1}
    assert loading.calls == {"read": 1, "get": 2}
    assert objects_of(store, pointer(store)) == {one.key for one in store.objects("closes/")}


def test_imports_at_once_all_land(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: keep(store, price_file([10]), name), ["AA", "BB", "CC", "DD"]))

    assert [one.symbol for one in list_prices(store, []).series] == ["AA", "BB", "CC", "DD"]


@pytest.mark.parametrize("lands", [False, True])
@pytest.mark.parametrize("call", range(7))
def test_a_failed_store_call_leaves_old_or_new_and_a_rerun_finishes(store, call, lands):
    keep(store, price_file([10, 11]))

    with pytest.raises(StoreUnavailable):
        keep(Watched(store, call, lands=lands), price_file([11, 12], 1))
    assert closes_of(store) in ([[10, 11]], [[10, 11, 12]])

    keep(store, price_file([11, 12], 1))
    assert closes_of(store) == [[10, 11, 12]]
