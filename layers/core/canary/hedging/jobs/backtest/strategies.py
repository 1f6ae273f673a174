"""From the strategies asked for to those that run: a labelled one for each setting and repeat."""

import json
import re
from collections.abc import Iterator
from itertools import count, product
from math import prod
from pathlib import PurePath
from typing import Any

from canary.common.checking import refuse_unknown
from canary.common.errors import BadInput
from canary.hedging.deciders.factory import DECIDERS, is_own
from canary.hedging.jobs.agent.command import SCRIPTS, words_of
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.model.backtests.backtest import (
    AGENTS,
    MAX_SETTINGS,
    BacktestRequest,
    StrategyChoice,
)
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.store.model_settings import default_model

_MAX_LABEL_CHARS = 78
"""Before any number that tells two labels, or two repeats, apart."""


def expanded(services: Services, asked: BacktestRequest) -> tuple[list[StrategyChoice], list[str]]:
    """With a warning for the settings that are left out. A planned request's stay as they are."""
    plain = _labelled(services, asked)
    if any(choice.is_trial for choice in plain):
        return plain, []
    grids = [_grid_of(choice, asked.grid) for choice in plain]
    repeats = [asked.repeats if _can_vary(choice) else 1 for choice in plain]
    _check_experiment(asked, grids, repeats)
    strategies: list[StrategyChoice] = []
    faults: list[str] = []
    taken = {run_id(choice.title) for choice in plain}
    for choice, grid, times in zip(plain, grids, repeats, strict=True):
        settings, refused = _settings(services, choice, grid)
        faults += refused
        for setting in settings:
            label = choice.title
            if setting:
                words = [label] * (sum(map(bool, grids)) > 1) + list(map(_word, setting.items()))
                label = _free(",".join(words)[:_MAX_LABEL_CHARS], taken)
            parameters = choice.parameters | setting
            made = {"parameters": parameters, "label": label, "setting": setting or None}
            strategies += _repeated(choice.model_copy(update=made), times, taken)
    if not faults:
        return strategies, []
    return strategies, [
        f"Settings that cannot be run are left out of the grid ({len(faults)}). {faults[0]}"
    ]


def _labelled(services: Services, asked: BacktestRequest) -> list[StrategyChoice]:
    named = [run_id(choice.label) for choice in asked.strategies if choice.label]
    if len(taken := set(named)) < len(named):
        raise BadInput("Two strategies have the same label.")

    def label(choice: StrategyChoice) -> str:
        """After the model, the script or the program, or else the decider."""
        name = re.sub(r"[^a-z0-9]+", "_", choice.name.rpartition(":")[2].lower())
        if choice.command:
            words = list(map(PurePath, words_of(choice.command)))
            name = next((word for word in words[:3] if word.suffix in SCRIPTS), words[0]).stem
        elif choice.name == "agent" and "model" not in asked.grid:
            model = choice.parameters.get("model") or default_model(services.store)
            name = str(model).partition(":")[2].rpartition("/")[2] or name
        stem = re.sub(r"[^a-z0-9.-]+", "_", name.lower()).strip("_.-")[:50] or "own"
        masked = choice.name in AGENTS and choice.parameters.get("masked")
        return _free(f"{stem}-masked" if masked else stem, taken)

    return [c.model_copy(update={"label": c.label or label(c)}) for c in asked.strategies]


def _free(stem: str, taken: set[str]) -> str:
    """Labels name result files, so they must differ even there."""
    labels = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    label = next(label for label in labels if run_id(label) not in taken)
    taken.add(run_id(label))
    return label


def _word(parameter: tuple[str, Any]) -> str:
    name, value = parameter
    text = value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
    return re.sub(r"[^a-z0-9_=.+-]+", "_", f"{name}={text[-40:]}".lower()).lstrip("_=.+-") or "x"


def _can_vary(choice: StrategyChoice) -> bool:
    """The built-in rules decide the same way every time."""
    return choice.name in AGENTS or is_own(choice.name)


def _grid_of(choice: StrategyChoice, grid: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The parameters that the strategy has, each value once."""
    decider = DECIDERS.get(choice.name)
    own = {name: grid[name] for name in grid if not decider or name in decider.model_fields}
    if fixed := own.keys() & choice.parameters.keys():
        raise BadInput(f"{min(fixed)} is in the grid, and is also given a value. Leave one out.")
    return {
        name: [value for at, value in enumerate(values) if value not in values[:at]]
        for name, values in own.items()
    }


def _check_experiment(
    asked: BacktestRequest, grids: list[dict[str, list[Any]]], repeats: list[int]
) -> None:
    deciders = (DECIDERS[choice.name] for choice in asked.strategies if choice.name in DECIDERS)
    known = [name for grid in grids for name in grid]
    known += [name for decider in deciders for name in decider.model_fields]
    refuse_unknown(asked.grid, dict.fromkeys(known), "grid parameter")
    if max(repeats) < asked.repeats:
        raise BadInput(
            "Repeats are for an agent, or a decider of your own. The built-in rules decide the "
            "same way every time."
        )
    sizes = zip((prod(map(len, grid.values())) for grid in grids), repeats, strict=True)
    total = sum(size * times for size, times in sizes if size * times > 1)
    if total > MAX_SETTINGS:
        what = "settings" if asked.repeats == 1 else "settings and repeats"
        raise BadInput(f"That makes {total:,} {what}, and the limit is {MAX_SETTINGS}.")


def _settings(
    services: Services, choice: StrategyChoice, grid: dict[str, list[Any]]
) -> tuple[list[dict[str, Any]], list[str]]:
    """The combinations that the decider takes, and its objections to the others.

    An exit above its entry is a corner of an honest grid. A value that fits nowhere is a mistake.
    """
    settings, refused = [], []
    for values in product(*grid.values()):
        setting = dict(zip(grid, values, strict=True))
        try:
            services.vetted(choice.model_copy(update={"parameters": choice.parameters | setting}))
        except BadInput as refusal:
            refused.append((setting, refusal))
        else:
            settings.append(setting)
    for setting, objection in refused:
        unfit = (all(good[name] != value for good in settings) for name, value in setting.items())
        if not settings or any(unfit):
            raise objection
    return settings, [objection.message for _, objection in refused]


def _repeated(choice: StrategyChoice, times: int, taken: set[str]) -> Iterator[StrategyChoice]:
    if times == 1:
        yield choice
        return
    seed = choice.parameters.get("seed")
    for number in range(1, times + 1):
        # One seed for all would ask for the same run each time.
        own = {"seed": seed + number - 1} if type(seed) is int else {}
        label = _free(f"{choice.title[:80]}-run{number}", taken)
        made = {"label": label, "repeat": number, "parameters": choice.parameters | own}
        yield choice.model_copy(update=made)
