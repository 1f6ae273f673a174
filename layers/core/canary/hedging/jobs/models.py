"""Choosing the agent's language model."""

from canary.common.store.base import Store, update
from canary.hedging.llm.names import checked_endpoint, split_model
from canary.hedging.store.model_settings import ITEM


def save_model(store: Store, model: str, endpoint: str | None = None) -> None:
    """Make `model` the default. An empty `endpoint` goes back to the provider's own."""
    provider, name = split_model(model)
    changes: dict[str, str | None] = {"model": f"{provider}:{name}"}
    if endpoint is not None:
        address = checked_endpoint(endpoint, keyed=False) if endpoint else None
        changes[f"{provider}_endpoint"] = address
    update(store, *ITEM, lambda settings: (settings or {}) | changes)
