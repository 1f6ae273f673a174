"""`canary backtest model`: which language model the agent uses."""

import sys
from typing import Annotated

import typer

from canary.app.wiring.models import language_models
from canary.cli.common import JsonFlag, home_of
from canary.cli.hedging.options import option
from canary.cli.output import print_json, print_paragraph, say
from canary.common.errors import BadInput
from canary.hedging.jobs.models import save_model
from canary.hedging.llm.names import split_model
from canary.hedging.llm.probe import probe
from canary.hedging.model.conversation import Options
from canary.hedging.store.model_settings import default_model, endpoint_of, key_secret


def model(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="MODEL", help="PROVIDER:NAME, such as ollama:qwen3.")
    ] = None,
    endpoint: Annotated[str | None, option("URL", "Another server; '' for the vendor's.")] = None,
    key: Annotated[
        bool, typer.Option("--key", help="Ask for the API key, or read it from standard input.")
    ] = False,
    test: Annotated[
        bool, typer.Option("--test", help="Make one small call, to see whether it can call a tool.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show, set or test the agent's language model."""
    home = home_of(context)
    chosen = name or default_model(home.store)
    if endpoint is not None and not chosen:
        context.fail("--endpoint needs a MODEL, which says what protocol it speaks.")
    if chosen and (name or endpoint is not None):
        save_model(home.store, chosen, endpoint)
    provider = split_model(chosen)[0] if chosen else "openai"
    if key:
        home.secrets.put(key_secret(provider), _read_key())
    works, verdict = probe(*language_models(home)("", Options())) if test else (True, "")
    shown = {
        "model": default_model(home.store),
        "endpoint": endpoint_of(home.store, provider),
        "has_key": bool(home.secrets.get(key_secret(provider))),
    }
    if as_json:
        print_json(shown | ({"test": {"calls_tools": works, "message": verdict}} if test else {}))
    else:
        say(f"Model     {shown['model'] or 'none'}")
        say(f"Endpoint  {shown['endpoint'] or 'the default'}")
        say(f"Key       {'stored' if shown['has_key'] else 'none stored'}")
        print_paragraph(verdict)
    if not works:
        raise typer.Exit(1)


def _read_key() -> str:
    """Never from an argument, which would stay in the shell's history."""
    asking = sys.stdin.isatty()
    text = typer.prompt("API key", hide_input=True, err=True) if asking else sys.stdin.readline()
    if not text.strip():
        raise BadInput("The key is empty, so it was not stored.")
    return str(text).strip()
