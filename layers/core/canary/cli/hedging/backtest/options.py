"""From flags to a request."""

import re
from collections.abc import Sequence
from typing import Any

import typer

from canary.cli.hedging.options import parse_parameter, parse_parameters, parse_strategy
from canary.common.errors import BadInput
from canary.hedging.deciders.factory import DECIDERS
from canary.hedging.model.backtests.backtest import COMMAND, DEFAULT_STRATEGY


def strategy_choices(
    named: Sequence[str], commands: Sequence[str], shared: Sequence[str]
) -> list[dict[str, Any]]:
    """`hold,distance,entry=1.5` is two strategies, the second with a parameter of its own.

    A parameter in `shared` goes to every strategy that has it.
    """
    choices: list[dict[str, Any]] = []
    for word in comma_separated(named or [DEFAULT_STRATEGY] * bool(shared and not commands)):
        if "=" not in word:
            choices.append({"name": parse_strategy(word), "parameters": []})
        elif not choices:
            raise BadInput(f"{word} needs a strategy before it, as in cointegration,{word}.")
        elif word.startswith("label="):
            choices[-1]["label"] = word.removeprefix("label=")
        else:
            choices[-1]["parameters"].append(word)
    for text in commands:
        labelled = re.fullmatch(r"([a-z0-9][a-z0-9_.+-]*)=(.*)", text, re.DOTALL)
        label, command = labelled.groups() if labelled else (None, text)
        choices.append(
            {"name": COMMAND, "command": command or " ", "label": label, "parameters": []}
        )
    choices = [each | {"parameters": parse_parameters(each["parameters"])} for each in choices]
    for name, value in parse_parameters(shared).items():
        # If none has it, each is handed it, and the first refuses it by name.
        for choice in [each for each in choices if _takes(each["name"], name)] or choices:
            choice["parameters"].setdefault(name, value)
    return choices


def grid_of(texts: Sequence[str]) -> dict[str, list[Any]]:
    """`entry=1,1.5` is one parameter with two values. Naming it again adds more."""
    grid: dict[str, list[Any]] = {}
    for text in texts:
        name, _, values = text.partition("=")
        if not (name.strip() and (listed := comma_separated([values]))):
            raise typer.BadParameter(
                f"a grid is NAME=A,B,..., such as entry=1,2, not {text[:60]!r}."
            )
        for key, value in (parse_parameter(f"{name}={word}") for word in listed):
            grid.setdefault(key, []).append(value)
    return grid


def comma_separated(texts: Sequence[str]) -> list[str]:
    return [word.strip() for text in texts for word in text.split(",") if word.strip()]


def _takes(strategy: str, parameter: str) -> bool:
    return strategy not in DECIDERS or parameter in DECIDERS[strategy].model_fields
