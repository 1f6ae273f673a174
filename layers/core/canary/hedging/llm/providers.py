"""From a model's name, address and key to a client."""

from typing import Any
from urllib.parse import parse_qsl

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import infer_provider_class

from canary.common.errors import BadInput
from canary.common.net.addresses import address_of
from canary.hedging.llm.client import Client
from canary.hedging.llm.names import ADDRESSES, split_model
from canary.hedging.llm.retry import READ_TIMEOUT, Sleep
from canary.hedging.model.conversation import Options


def open_client(
    model: str,
    options: Options,
    *,
    endpoint: str | None,
    key: str | None,
    bedrock: Any,
    sleep: Sleep,
) -> Client:
    """`bedrock` is the boto3 client, for a model there."""
    provider, name = split_model(model)
    instead: dict[str, Model] = {}
    if provider == "ollama":
        endpoint = f"{(endpoint or ADDRESSES[provider]).rstrip('/').removesuffix('/v1')}/v1"
    known = {"base_url": endpoint, "api_key": key}
    access = {"bedrock_client": bedrock} if bedrock else {k: v for k, v in known.items() if v}
    try:
        if provider == "openai":
            made, instead = _openai(name, endpoint or ADDRESSES[provider], key)
        else:
            made = infer_model(model, lambda _: infer_provider_class(provider)(**access))
    except (ImportError, TypeError, UserError, ValueError) as error:
        raise BadInput(f"{model[:80]} cannot be used: {error}", code="no_model") from None
    settings = {
        "temperature": options.temperature,
        "seed": options.seed,
        "request_timeout": options.timeout or READ_TIMEOUT,
        "max_retries": None if "max_retries" in made.unsupported_settings else 0,
        "cache": True,
        "framing_announcement": "never",  # The transcript holds all that the model was told.
    }
    settings |= _reasoning(provider, name, options.reasoning)
    return Client(made, settings, key=key, sleep=sleep, instead=instead)


def _reasoning(provider: str, name: str, asked: str | int | None) -> dict[str, Any]:
    """The library's own setting is dropped for a model that it does not know to reason."""
    if asked is None:
        return {}
    if isinstance(asked, int):
        budget = {"type": "enabled", "budget_tokens": asked}
        if provider not in ("anthropic", "bedrock"):
            raise BadInput(f"{provider}:{name} takes reasoning as an effort, such as low or high.")
        fields = {"bedrock_additional_model_requests_fields": {"thinking": budget}}
        return fields if provider == "bedrock" else {"anthropic_thinking": budget}
    if provider in ("openai", "ollama"):
        return {"openai_reasoning_effort": asked}
    if "amazon.nova" in name and asked != "none":
        switch = {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": asked}}
        unset = dict.fromkeys(("max_tokens", "temperature") if asked == "high" else ())
        return {"bedrock_additional_model_requests_fields": switch, **unset}
    return {"thinking": asked != "none" and asked}


def _openai(name: str, endpoint: str, key: str | None) -> tuple[Model, dict[str, Model]]:
    """OpenAI's own address speaks Responses, and any other Chat Completions unless it objects."""
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import (
        OpenAIChatModel,
        OpenAIResponsesModel,
        OpenAIResponsesModelSettings,
    )
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    path, _, query = endpoint.partition("?")
    path = path.rstrip("/")
    client = AsyncOpenAI(
        base_url=path.removesuffix("/chat/completions").removesuffix("/responses"),
        api_key=key or "none",  # Never OPENAI_API_KEY, which is not this server's.
        default_query=dict(parse_qsl(query)),
    )
    provider = OpenAIProvider(openai_client=client)
    unstored = OpenAIResponsesModelSettings(openai_store=False)
    responses = OpenAIResponsesModel(name, provider=provider, settings=unstored)
    if f".{address_of(endpoint).host}".endswith(".api.openai.com") or path.endswith("/responses"):
        return responses, {}

    class CompatibleModel(OpenAIChatModel):
        def validate_completion(self, response: Any) -> Any:
            """Some servers leave out fields that say nothing, and that the library insists on."""
            response.id, response.object = response.id or "", "chat.completion"
            response.model = response.model or name
            for choice in response.choices or ():
                choice.index = 0
            if used := response.usage:  # xAI and Gemini bill reasoning that only the total counts.
                used.total_tokens = used.total_tokens or 0
                billed = used.total_tokens - (used.prompt_tokens or 0)
                used.completion_tokens = max(used.completion_tokens or 0, billed)
                used.completion_tokens_details = None  # Or the library may count them again.
            return super().validate_completion(response)

    # Some servers refuse the limit's old name, and others ignore the new.
    profiles = (
        OpenAIModelProfile(openai_chat_supports_max_completion_tokens=n) for n in (False, True)
    )
    old, new = (CompatibleModel(name, provider=provider, profile=each) for each in profiles)
    return old, {"v1/responses": responses, "max_completion_tokens": new}
