"""The agent's default language model, and the addresses of its vendors."""

from canary.common.environment import environment
from canary.common.record import Record
from canary.common.store.base import Store

KEY_SECRET = "model/key"
ITEM = ("settings", "model")


class ModelSettings(Record):
    """Each is overridden by `CANARY_` and its name in capitals."""

    model: str | None = None
    openai_endpoint: str | None = None
    bedrock_endpoint: str | None = None


def read_settings(store: Store) -> ModelSettings:
    item = store.read(*ITEM)
    named = {name: getattr(environment, name) for name in ModelSettings.model_fields}
    overrides = {name: value for name, value in named.items() if value}
    return ModelSettings(**(item.data if item else {}) | overrides)
