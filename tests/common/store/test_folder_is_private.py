"""Whatever the folder's mode was, only its owner can read the store."""

import os

import pytest

from tests.faults.desk import MARCH, NOW, cleaning, importing, price_file, pricing, publishing
from tests.faults.harness import age
from tests.formats.test_stored_formats import unpack


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder):
    return {path.name for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o077}


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_store_is_private(store, home_folder, exists):
    if exists:
        home_folder.mkdir()
    for job in (importing(MARCH), pricing(price_file(5)), pricing(price_file(6)), publishing):
        job(store)
    age(store, NOW)

    assert cleaning(store)
    assert open_to_others(home_folder) == set()


def test_an_open_store_is_closed_by_the_next_write_and_not_by_a_read(home_folder, canary):
    unpack(2, home_folder)
    before = open_to_others(home_folder)
    assert "index.sqlite" in before

    assert canary("edge").status == 0
    assert open_to_others(home_folder) == before
    assert canary("prices", "map", "A", "B").status == 0
    assert open_to_others(home_folder) == set()


def test_a_folder_that_holds_other_files_too_is_left_open_for_them(store, home_folder):
    home_folder.mkdir()
    (home_folder / "notes.txt").write_text("For everyone.")

    importing(MARCH)(store)

    assert open_to_others(home_folder) == {"home", "notes.txt"}
