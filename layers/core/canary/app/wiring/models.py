"""Language models from settings and secrets, and deciders that can use them.

A model is named `PROVIDER:NAME`. Its address and key are the owner's settings, never part of a
request, so that no backtest can send the key anywhere else.
"""

import sys
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from canary.app.wiring.home import Home, aws_region
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.hedging.deciders.base import Decider
from canary.hedging.deciders.factory import Models, make_decider, top_module
from canary.hedging.llm.names import checked_endpoint, list_price, split_model
from canary.hedging.llm.retry import READ_TIMEOUT, Sleep
from canary.hedging.model.backtests.backtest import MAX_CONCURRENCY
from canary.hedging.model.conversation import LanguageModel, Options, Tokens
from canary.hedging.store.model_settings import default_model, endpoint_of, key_secret
from canary.hedging.store.runs import decider_folder


def language_models(home: Home, *, sleep: Sleep = time.sleep) -> Models:
    """Nothing is read, imported or opened until an agent asks for its model."""

    @cache
    def client(
        model: str, options: Options, endpoint: str | None, key: str | None
    ) -> LanguageModel:
        from canary.hedging.llm.providers import open_client

        bedrock = _bedrock(home, endpoint, options) if model.startswith("bedrock:") else None
        return open_client(model, options, endpoint=endpoint, key=key, bedrock=bedrock, sleep=sleep)

    def open_model(asked: str, options: Options) -> tuple[str, LanguageModel]:
        if not (model := asked or default_model(home.store)):
            raise BadInput(
                "The strategy agent needs a model. Choose one with canary backtest model "
                "PROVIDER:NAME.",
                code="no_model",
            )
        provider, name = split_model(model)
        endpoint, key = endpoint_of(home.store, provider), home.secrets.get(key_secret(provider))
        if provider == "openai" and not (endpoint or (key := key or environment.openai_key)):
            raise BadInput(
                f"openai:{name} needs a key, or the address of another server. Give them with "
                "canary backtest model --key or --endpoint.",
                code="no_model",
            )
        keyed = bool(key) or provider not in ("openai", "ollama")
        endpoint = endpoint and checked_endpoint(endpoint, keyed=keyed)
        return f"{provider}:{name}", client(f"{provider}:{name}", options, endpoint, key)

    return open_model


def list_prices(home: Home) -> Callable[[str, Tokens], float | None]:
    return lambda model, tokens: list_price(
        model, endpoint_of(home.store, split_model(model)[0]), tokens
    )


def open_decider(
    home: Home, name: str, parameters: Mapping[str, Any] | None = None, *, nightly: bool = False
) -> Decider:
    """A decider by name.

    In a folder home, `module:object` is also looked for in this folder, and then where a live run
    found it. The `nightly` refresh goes straight there.
    """
    if (module := top_module(name)) and home.stack is None:
        kept = decider_folder(home.store, module)
        if not (kept and nightly):
            look_here_for_modules()
        if kept and kept not in sys.path:
            sys.path.append(kept)
    return make_decider(
        name, parameters, models=language_models(home), allow_own=home.stack is None
    )


def look_here_for_modules() -> None:
    """Last, so that a stray file cannot stand in for a library."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def _bedrock(home: Home, endpoint: str | None, options: Options) -> Any:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=10,
        read_timeout=options.timeout or READ_TIMEOUT,
        max_pool_connections=MAX_CONCURRENCY,
    )
    try:
        session = boto3.Session(region_name=aws_region(home.region))
        return session.client("bedrock-runtime", endpoint_url=endpoint, config=config)
    except BotoCoreError as error:
        raise BadInput(f"Bedrock cannot be called: {error} See --region or AWS_REGION.") from error
