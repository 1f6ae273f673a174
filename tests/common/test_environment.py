import re
from datetime import date
from pathlib import Path

import pytest

import canary
from canary.common.environment import environment
from canary.common.errors import BadInput


def test_a_value_is_typed_and_a_blank_one_is_not_set(monkeypatch):
    monkeypatch.setenv("CANARY_AS_OF", " 2025-03-04\r")
    monkeypatch.setenv("CANARY_IBKR_PORT", "4001")
    monkeypatch.setenv("CANARY_IBKR_CLIENT_ID", " ")

    assert (environment.as_of, environment.ibkr_port) == (date(2025, 3, 4), 4001)
    assert environment.ibkr_client_id is None


@pytest.mark.parametrize(
    ("field", "variable", "value", "rule"),
    [
        ("as_of", "CANARY_AS_OF", "4 March", "a date of the form YYYY-MM-DD"),
        ("ibkr_client_id", "CANARY_IBKR_CLIENT_ID", "0", "a whole number from 1 to 65535"),
        ("ibkr_port", "CANARY_IBKR_PORT", "²", "a whole number from 1 to 65535"),
        ("api_token", "CANARY_API_TOKEN", "hunter2", "at least 20 characters"),
    ],
)
def test_a_wrong_value_is_named_and_not_quoted(monkeypatch, field, variable, value, rule):
    monkeypatch.setenv(variable, value)

    with pytest.raises(BadInput, match=f"^{variable} must be {rule}") as refused:
        getattr(environment, field)
    assert value not in refused.value.message


def test_a_wrong_value_stops_only_the_command_that_needs_it(canary, monkeypatch):
    monkeypatch.setenv("CANARY_API_TOKEN", "a")

    assert canary("accounts").status == 0
    assert "at least 20 characters" in canary("serve", "--port", 0).err


def test_no_other_module_reads_a_variable():
    readers = [
        path.name
        for path in Path(canary.__file__).parent.rglob("*.py")
        if re.search(r"getenv\(|environ(\.get\(|\[)", path.read_text(encoding="utf-8"))
    ]

    assert readers == ["environment.py"]
