"""Inputs that are apt to give a confident wrong figure, and their neighbours."""

import pytest

from tests.support.built import CASES
from tests.support.review import Closes


@pytest.fixture
def case(example):
    def reviewed(name):
        prices = CASES / f"{name}.csv"
        lines = prices.read_text().splitlines()[1:] if prices.exists() else []
        return example((CASES / f"{name}.xml").read_bytes(), Closes(tuple(lines)))

    return reviewed
