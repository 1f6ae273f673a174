"""Language models from settings and secrets, and deciders that can use them.

A model is named `bedrock:ID` or `openai:NAME`. Its address and key are the owner's settings,
never part of a request, so that no backtest can send the key anywhere else.
"""

import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from canary.app.wiring.home import Home, aws_region
from canary.common.errors import BadInput
from canary.hedging.deciders import Decider, Models, make_decider
from canary.hedging.deciders.factory import top_module
from canary.hedging.llm.names import checked_endpoint, split_model
from canary.hedging.llm.patience import READ_TIMEOUT, Sleep
from canary.hedging.model.conversation import NO_OPTIONS, LanguageModel, Options
from canary.hedging.store.model_settings import KEY_SECRET, ModelSettings, read_settings
from canary.hedging.store.runs import decider_folder


def model_settings(home: Home) -> ModelSettings:
    return read_settings(home.store)


def language_models(home: Home, *, sleep: Sleep = time.sleep) -> Models:
    """Nothing is read or opened until an agent asks for its model."""

    def open_model(asked: str, options: Options = NO_OPTIONS) -> tuple[str, LanguageModel]:
        settings = model_settings(home)
        if not (model := asked or settings.model):
            raise BadInput(
                "The strategy agent needs a model. Choose one with canary backtest model "
                "bedrock:MODEL_ID or openai:MODEL_NAME.",
                code="no_model",
            )
        protocol, name = split_model(model)
        if protocol == "bedrock":
            return f"{protocol}:{name}", _bedrock(
                home, name, settings.bedrock_endpoint, sleep, options
            )
        return f"{protocol}:{name}", _openai(home, name, settings.openai_endpoint, sleep, options)

    return open_model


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


def folder_of(module: str) -> str:
    """The entry of the Python path under which an imported module was found."""
    loaded = sys.modules[module]
    place = next(iter(getattr(loaded, "__path__", ())), None) or getattr(loaded, "__file__", None)
    return str(Path(place).absolute().parent if place else Path.cwd())


def _bedrock(
    home: Home, model_id: str, endpoint: str | None, sleep: Sleep, options: Options
) -> LanguageModel:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    from canary.hedging.llm.bedrock import BedrockModel

    config = Config(
        retries={"total_max_attempts": 1},
        connect_timeout=10,
        read_timeout=options.timeout or READ_TIMEOUT,
    )
    address = checked_endpoint(endpoint, keyed=True) if endpoint else None
    try:
        client = boto3.Session(region_name=aws_region(home.region)).client(
            "bedrock-runtime", endpoint_url=address, config=config
        )
    except BotoCoreError as error:
        raise BadInput(f"Bedrock cannot be called: {error} See --region or AWS_REGION.") from error
    return BedrockModel(client, model_id, sleep=sleep, options=options)


def _openai(
    home: Home, name: str, endpoint: str | None, sleep: Sleep, options: Options
) -> LanguageModel:
    from canary.common.net.http import Http
    from canary.hedging.llm.openai import OPENAI, OpenAiModel

    key = home.secrets.get(KEY_SECRET)
    if not (key or endpoint):
        raise BadInput(
            f"openai:{name} needs a key, or the address of another server. Give them with "
            "canary backtest model --key or --endpoint.",
            code="no_model",
        )
    address = checked_endpoint(endpoint or OPENAI, keyed=bool(key))
    client = Http(timeout=options.timeout or READ_TIMEOUT)
    return OpenAiModel(client, address, name, key, sleep=sleep, options=options)
