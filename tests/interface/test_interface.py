"""Routes, fields and flags change only on purpose."""

import pytest

from tests.interface.current import HERE, SAVED


@pytest.mark.parametrize("file", SAVED)
def test_the_interface_is_the_one_that_was_saved(file):
    saved = (HERE / file).read_text(encoding="utf-8")

    assert SAVED[file]().splitlines() == saved.splitlines(), (
        "If the change is meant, run `make reference`. A break needs its step in docs/upgrading.md."
    )
