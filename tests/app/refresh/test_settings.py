from datetime import date

import pytest

from canary.app.refresh.settings import FlexSettings, load_settings, parse_queries, save_settings
from canary.common.errors import BadInput
from canary.common.store.secrets import LocalSecrets
from tests.support.flex_service import TOKEN

SAVED = FlexSettings(token=TOKEN, queries=("11", "22"), token_expires=date(2027, 1, 31))


@pytest.fixture
def load(store, tmp_path, monkeypatch):
    save_settings(store, secrets := LocalSecrets(tmp_path / "secrets"), SAVED)

    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return load_settings(store, secrets)

    return load


def test_what_was_saved_is_loaded_and_does_not_print_its_token(load):
    assert load() == SAVED
    assert TOKEN not in repr(load())


def test_the_environment_wins(load):
    settings = load(CANARY_FLEX_QUERY_ID="33", CANARY_FLEX_TOKEN_EXPIRES="2026-05-01")
    assert (settings.queries, settings.token_expires) == (("33",), date(2026, 5, 1))


def test_an_expiry_belongs_to_the_token_that_it_was_stated_for(load):
    assert load(CANARY_FLEX_TOKEN="another").token_expires is None


@pytest.mark.parametrize("text", ["11,22", " 11 , 22, ", "11 22", "11;22;11"])
def test_query_ids_are_read_however_they_are_separated(text):
    assert parse_queries(text) == ("11", "22")


@pytest.mark.parametrize("text", [",", TOKEN, "11&t=1", ",".join(map(str, range(21)))])
def test_other_text_is_refused_without_being_quoted(text):
    with pytest.raises(BadInput) as refused:
        parse_queries(text)
    assert TOKEN not in refused.value.message
