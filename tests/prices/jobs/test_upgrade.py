"""Closes that an earlier release imported are read again from their kept files."""

import zlib
from datetime import date
from decimal import Decimal

import pyarrow as pa

from canary.common.store.base import Put
from canary.common.store.documents import put_document
from canary.common.store.parquet import put_table
from canary.prices.jobs.series import list_prices
from canary.prices.model.packed import pack
from canary.prices.store.closes import KEY, PARTITION, is_outdated, read_book, update_book
from canary.prices.store.originals import original_key, put_original
from tests.support.closes import DAYS, closes_of, keep, pointer, price_file


def release_imported(store, *series, kept=True):
    """Each of `series` is a file, a symbol, the closes that were taken from it, and its rank."""
    rows, receipts = [], []
    for content, symbol, closes, rank in series:
        if kept:
            put_original(store, content)
        days, words = pack({day: Decimal(close) for day, close in closes.items()})
        row = {"symbol": symbol, "conid": "", "dividend_adjusted": False, "rank": rank}
        rows.append(row | {"original": original_key(content), "days": days, "closes": words})
        checksum = zlib.crc32(words.encode(), zlib.crc32(days.encode()))
        receipts.append([symbol, "", checksum, False, original_key(content), rank])
    manifest = {"files": put_table(store, "closes", pa.Table.from_pylist(rows)), "fetched": None}
    manifest |= {"receipts": receipts, "source_order": [], "mappings": {}, "without_source": []}
    store.commit(Put(PARTITION, KEY, 0, {"manifest": put_document(store, "closes", manifest)}))


def upgraded(store):
    update_book(store, lambda _: None)
    assert not is_outdated(pointer(store))
    return {one.name: one.packed.unpack() for one in read_book(store).files}


def test_a_file_that_is_now_refused_is_set_aside_and_named(canary, store):
    release_imported(store, (price_file([10, "ERR204"]), "ACME", {DAYS[0]: 10, DAYS[1]: 204}, 0))
    assert closes_of(store) == [[10, 204]]

    said = " ".join(canary("rebuild").err.split())

    assert "The closes of ACME were misread, and are set aside" in said
    assert "line 3: 'ERR204'" in list_prices(store, []).set_aside[0]
    assert closes_of(store) == []
    keep(store, price_file([10, 11]))
    assert list_prices(store, []).set_aside == ()


def test_what_was_misread_is_corrected_and_what_was_removed_stays_away(store):
    rows = (f"{name},{DAYS[0]},10\n" for name in ("ACME", "GONE", "SUM"))
    long = f"symbol,date,close\n{''.join(rows)}".encode()
    berlin = b"date,close\n2025-03-02 23:00:00+00:00,50\n"
    release_imported(
        store, (long, "ACME", {DAYS[0]: 10}, 0), (berlin, "SAP.DE", {date(2025, 3, 2): 50}, 0)
    )

    assert upgraded(store) == {name: {DAYS[0]: 10} for name in ("ACME", "SUM")} | {
        "SAP.DE": {DAYS[0]: 50}
    }


def test_the_options_of_the_import_are_found_again(store):
    content = b"symbol;date;close\nOLD;01/02/2024;1.234\n"
    release_imported(store, (content, "ACME", {date(2024, 2, 1): 1234}, 0))

    assert upgraded(store) == {"ACME": {date(2024, 2, 1): 1234}}


def test_a_correction_that_won_still_wins(store):
    typo = price_file([10, 99, 12]), "ACME", dict(zip(DAYS, [10, 99, 12], strict=False)), 0
    release_imported(store, (price_file([11, 12], 1), "ACME", {DAYS[1]: 11, DAYS[2]: 12}, 1), typo)

    assert list(upgraded(store)["ACME"].values()) == [10, 11, 12]


def test_closes_whose_file_is_lost_stay(store):
    release_imported(store, (price_file([10]), "ACME", {DAYS[0]: 10}, 0), kept=False)

    assert upgraded(store) == {"ACME": {DAYS[0]: 10}}
