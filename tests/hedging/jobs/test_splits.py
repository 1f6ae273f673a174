"""No split reaches a return: downloads are joined on one basis, or refused."""

from contextlib import nullcontext
from itertools import permutations

import pytest

from canary.common.errors import BadInput
from canary.hedging.data.files import read_paths
from canary.hedging.jobs.market import keep_market, load_paths
from canary.hedging.model.market.records import Bar
from canary.hedging.model.market.splits import refuse_split_jumps, rescaled
from canary.hedging.store.market.versions import current_version
from canary.hedging.store.market.views import open_market
from tests.support.closes import DAYS
from tests.support.files import read_prices
from tests.support.hedging import as_released, load


def download(prices, start=0, column="adj_close"):
    rows = zip(DAYS[start:], prices, strict=False)
    return f"symbol,date,{column}\n" + "".join(f"AAPL,{day},{price}\n" for day, price in rows)


def held(store):
    return list(open_market(store).prices("AAPL").prices)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_downloads_that_share_days_are_put_on_the_latest_basis(store, tmp_path, order, together):
    files = [download([400, 404, 408]), download([101, 102, 103, 104], 1), download([52, 53], 4)]
    paths = [tmp_path / f"{at}.csv" for at in order]
    for at, path in zip(order, paths, strict=True):
        path.write_text(files[at])
    if not together and 1 not in order[:2]:  # Until the second comes, nothing links the others.
        paths[1:] = reversed(paths[1:])

    for some in [paths] if together else [[path] for path in paths]:
        load_paths(store, some)

    assert held(store) == [50, 50.5, 51, 51.5, 52, 53]
    assert not load_paths(store, paths).changed


def test_downloads_that_were_joined_in_one_file_are_still_two(store):
    load(store, "both.csv", download([400, 404, 408]) + download([101, 102, 103], 1))

    assert held(store) == [100, 101, 102, 103]
    with pytest.raises(BadInput, match="where two downloads meet"):
        load(store, "both.csv", download([103, 104], 3) + download([52, 53], 5))


@pytest.mark.parametrize(
    ("rows", "is_one"),
    [
        (["400,400", "404,404", "101,101", "102,102"], False),
        (["10,10", "11,11", "110,110", "111,111"], False),
        (["150,149", "150,150", "100,98", "100,100"], False),
        (["150,150", "150,150", "150,100", "100,100"], False),
        (["150,147", "150,147", "100,98", "100,100"], True),
    ],
    ids=["4 for 1", "1 for 10", "3 for 2, and dividends", "3 for 2 in raw closes", "a real fall"],
)
def test_downloads_pasted_under_one_header_do_not_vouch_for_their_seam(store, rows, is_one):
    text = download(rows, column="close,adj_close")

    assert read_prices("a.csv", text).series[0].split_adjusted is is_one
    with nullcontext() if is_one else pytest.raises(BadInput, match=f"{DAYS[2]}.*two downloads"):
        load(store, "a.csv", text)
    assert load(store, "a.csv", text, adjusted=True).prices


def test_a_dividend_between_two_downloads_is_no_return(store):
    load(store, "old.csv", download([100, 100, 100]))

    (warning,) = load(store, "new.csv", download([99, 99, 99], 1)).warnings

    assert held(store) == [99] * 4
    assert "multiplied by 99/100" in warning


@pytest.mark.parametrize(("scale", "volume"), [(0.25, 400), (0.99, 100), (0.2475, None)])
def test_a_rescaled_volume_follows_the_split_or_is_withheld(scale, volume):
    assert rescaled(Bar(400, 100), scale) == (pytest.approx(400 * scale), volume)


def test_a_corrected_day_rescales_nothing(store):
    load(store, "typo.csv", download([100, 110, 102]))
    load(store, "fix.csv", download([101], 1))

    assert held(store) == [100, 101, 102]


@pytest.mark.parametrize(
    ("later", "message"),
    [
        (download([51, 52], 8), f"falls 52% on {DAYS[8]}, .* where two downloads meet"),
        (download([85], 8), "falls 21%"),
        (download([1070], 8), "rises 900%"),
        (download([90, 70, 95, 60, 99, 80, 81], 2), "on 6 days, .* not by one factor.*--replace"),
    ],
)
def test_downloads_that_cannot_be_joined_are_refused(store, later, message):
    version = load(store, "old.csv", download(range(100, 108))).version

    with pytest.raises(BadInput, match=message):
        load(store, "new.csv", later)
    assert current_version(store) == version


def test_a_jump_in_plain_closes_needs_the_users_word(canary, store, tmp_path):
    (path := tmp_path / "raw.csv").write_text(download([100, 101, 80], column="close"))

    refused = canary("hedging", "load", path)

    assert refused.status == 1
    assert f"AAPL falls 21% on {DAYS[2]}" in refused.err
    assert canary("hedging", "load", path, "--adjusted").status == 0
    refuse_split_jumps(open_market(store), ["AAPL"], DAYS[0], DAYS[2])
    assert load(store, "next.csv", download([81], 3, "close")).changed


def test_a_jump_that_an_earlier_release_stored_fails_only_the_days_around_it(store):
    load(store, "raw.csv", download([100, 101, 50, 51]), adjusted=True)
    as_released(store)
    load(store, "next.csv", download([52], 4))
    view = open_market(store)

    with pytest.raises(BadInput, match=f"AAPL falls 50% on {DAYS[2]}") as failure:
        refuse_split_jumps(view, ["MSFT", "AAPL"], DAYS[1], DAYS[4])

    assert failure.value.code == "suspected_split"
    refuse_split_jumps(view, ["AAPL"], DAYS[2], DAYS[4])
    refuse_split_jumps(view.until(DAYS[1]), ["AAPL"], DAYS[0], DAYS[4])
    load(store, "real.csv", download([101, 50], 1), adjusted=True)
    refuse_split_jumps(open_market(store), ["AAPL"], DAYS[0], DAYS[4])


@pytest.mark.parametrize(
    ("price", "volume", "suspect"),
    [(70, 6000, False), (145, 4000, False), (75, 1400, True), (70, "", True), (50, 9000, True)],
)
def test_a_stored_jump_is_real_if_it_is_small_and_came_with_a_rush(store, price, volume, suspect):
    rows = [f"AAPL,{day},100,1000" for day in DAYS[:6]] + [f"AAPL,{DAYS[6]},{price},{volume}"]
    load(store, "old.csv", "\n".join(["symbol,date,adj_close,volume", *rows]), adjusted=True)
    as_released(store)

    assert open_market(store).suspect_days("AAPL", DAYS[0], DAYS[6]) == [DAYS[6]] * suspect


def test_real_prices_with_real_crashes_load(store, shared_data):
    keep_market(store, read_paths([shared_data / "prices" / "pool.csv"]))
    as_released(store)
    view = open_market(store)

    assert min(view.prices("META").prices) < 90
    refuse_split_jumps(view, view.pool, view.prices("META").dates[0], DAYS[-1])
