"""The agent's default language model, and each provider's address and key."""

from canary.common.environment import environment
from canary.common.store.base import Data, Store

ITEM = ("settings", "model")


def default_model(store: Store) -> str | None:
    return environment.model or _settings(store).get("model")


def endpoint_of(store: Store, provider: str) -> str | None:
    return environment.override(name := f"{provider}_endpoint") or _settings(store).get(name)


def key_secret(provider: str) -> str:
    """Each has its own, so that no key is sent to another."""
    return "model/key" if provider == "openai" else f"model/{provider}/key"


def _settings(store: Store) -> Data:
    item = store.read(*ITEM)
    return item.data if item else {}
