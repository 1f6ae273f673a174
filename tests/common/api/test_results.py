import json

import pytest

from canary.cli.output import print_json
from canary.common.api.results import json_data, json_text
from canary.common.record import Amount, Record


@pytest.fixture
def inner():
    """A record that was only ever read inside another."""

    class Inner(Record):
        price: Amount

    class Outer(Record):
        inner: Inner

    return Outer.model_validate({"inner": {"price": "1.5"}}).inner


@pytest.mark.parametrize("write", [json_data, lambda result: json.loads(json_text(result))])
def test_a_record_from_inside_another_can_be_written(inner, write):
    assert write({"rows": [inner]}) == {"rows": [{"price": 1.5}]}


def test_a_record_from_inside_another_can_be_printed(inner, capsys):
    print_json({"rows": (inner,)})

    assert json.loads(capsys.readouterr().out) == {"rows": [{"price": 1.5}]}
