"""How a model and its endpoint are written, and what the model costs."""

import re
from contextlib import suppress

from canary.common.errors import BadInput
from canary.hedging.model.conversation import Tokens

ADDRESSES = {"openai": "https://api.openai.com/v1", "ollama": "http://localhost:11434"}


def split_model(model: str) -> tuple[str, str]:
    provider, _, name = model.strip().partition(":")
    if not (re.fullmatch(r"[a-z][a-z-]*", provider.lower()) and name.strip()):
        raise BadInput(
            f"{model[:80]!r} does not name a model. Write PROVIDER:NAME, with a provider such as "
            "anthropic, bedrock, ollama or openai."
        )
    return provider.lower(), name.strip()


def list_price(model: str, endpoint: str | None, tokens: Tokens) -> float | None:
    """In dollars, from the table that genai-prices ships with. None for a model not in it."""
    from genai_prices import Usage, calc_price

    provider, name = split_model(model)
    usage = Usage(
        input_tokens=max(tokens.input, tokens.cached + tokens.written),
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.written,
    )
    # The address knows best who bills: `openai:` also names the servers of xAI and others.
    for seller in ({"provider_api_url": endpoint or "none"}, {"provider_id": provider}):
        with suppress(LookupError):
            return float(calc_price(usage, name, **seller).total_price)  # type: ignore[call-overload]
    return None


def checked_endpoint(endpoint: str, *, keyed: bool) -> str:
    """With `keyed`, credentials will be sent to it."""
    from canary.common.net.addresses import address_of

    address = address_of(endpoint := endpoint.strip(), "The model's endpoint")
    if keyed and not (address.secure or address.loopback):
        raise BadInput(f"Credentials would reach {address} unencrypted. Use an https:// endpoint.")
    return endpoint
