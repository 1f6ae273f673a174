"""A user's own decider, named as `module:object`. Nothing that it returns is taken on trust."""

import inspect
import json
import re
import reprlib
import traceback
from collections.abc import Callable, Mapping
from functools import reduce
from importlib import import_module
from typing import Any

from pydantic import PrivateAttr

from canary.common.checking import checked
from canary.common.errors import BadInput
from canary.hedging.deciders.base import Decider, Decision, DecisionFailed, Selection, Situation
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Action, Figures, Pair

_MAX_FIGURE_CHARS = 4000
_RESERVED = {"reason", "selection", "transcript"}
_FAULTS = (Exception, SystemExit)


class OwnDecider(Decider):
    _name: str = PrivateAttr()
    _inner: Any = PrivateAttr()
    _parameters: dict[str, Any] = PrivateAttr()

    @classmethod
    def load(cls, name: str, parameters: Mapping[str, Any]) -> "OwnDecider":
        """The object is a decider, or a class or function that makes one from the parameters."""
        passed = dict(parameters)
        shared = {key: passed.pop(key) for key in cls.model_fields if key in passed}
        own = checked(cls, shared, name)
        inner = _build(name, _find(name), passed, shared)
        if not all(callable(getattr(inner, method, None)) for method in ("select", "decide")):
            raise BadInput(f"{name} is not a decider: it needs the methods select and decide.")
        if isinstance(inner, Decider):
            own, passed = cls(formation_days=inner.formation_days), inner.parameters | passed
        own._name, own._inner, own._parameters = name, inner, passed
        return own

    @property
    def parameters(self) -> dict[str, Any]:
        return super().parameters | self._parameters

    def select(self, view: MarketView) -> Selection:
        chosen = self._call(self._inner.select, view)
        legs = chosen.pair if isinstance(chosen, Selection) else chosen
        if not (isinstance(legs, tuple | list) and [type(leg) for leg in legs] == [str, str]):
            raise self._wrong("select", chosen, "a Selection or two tickers")
        pair = view.pair(*legs)
        if not isinstance(chosen, Selection):
            return Selection(pair)
        return Selection(pair, str(chosen.reason), self._kept(chosen.figures), bool(chosen.passed))

    def form(self, view: MarketView, pair: Pair) -> Any:
        form = getattr(self._inner, "form", None)
        return self._call(form, view, pair) if form else None

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        made = self._call(self._inner.decide, view, situation)
        decision = made if isinstance(made, Decision) else Decision(made)
        if not (isinstance(decision.action, str) and decision.action in Action.__members__):
            raise self._wrong("decide", made, f"a Decision or one of {', '.join(Action)}")
        return Decision(Action(decision.action), str(decision.reason), self._kept(decision.figures))

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except _FAULTS as error:
            raise DecisionFailed(f"{self._name} {_raised(error)}") from error

    def _kept(self, figures: Figures) -> Figures:
        """A copy as it will be stored, so that the decider cannot change it afterwards."""
        try:
            text = json.dumps(dict(figures), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise DecisionFailed(f"{self._name} gave figures that are not JSON: {error}.") from None
        if len(text) > _MAX_FIGURE_CHARS or _RESERVED & set(figures):
            raise DecisionFailed(
                f"{self._name} gave figures that cannot be kept: they take up to "
                f"{_MAX_FIGURE_CHARS} characters, and none is named {', '.join(sorted(_RESERVED))}."
            )
        kept: Figures = json.loads(text)
        return kept

    def _wrong(self, method: str, found: object, expected: str) -> DecisionFailed:
        return DecisionFailed(
            f"{self._name}: {method} should return {expected}, not {reprlib.repr(found)}."
        )


def _find(name: str) -> Any:
    module, _, path = name.partition(":")
    try:
        return reduce(getattr, path.split("."), import_module(module))
    except _FAULTS as error:
        raise BadInput(
            f"The decider {name} cannot be loaded ({type(error).__name__}: {error}). Name it as "
            "module:object, with the module in this folder or on PYTHONPATH."
        ) from error


def _build(name: str, found: Any, passed: dict[str, Any], shared: dict[str, Any]) -> Any:
    if inspect.isclass(found) and issubclass(found, Decider):
        return checked(found, passed | shared, name)
    if not inspect.isclass(found) and (hasattr(found, "decide") or not callable(found)):
        if passed and not (
            isinstance(found, Decider) and passed.items() <= found.parameters.items()
        ):
            raise BadInput(f"{name} is already made, so it takes no parameters. Name its class.")
        return found
    try:
        wanted = inspect.signature(found).parameters
        return found(**passed, **{key: value for key, value in shared.items() if key in wanted})
    except _FAULTS as error:
        raise BadInput(f"{name} cannot be made ({type(error).__name__}: {error}).") from error


def _raised(error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    name = re.split(r"[/\\]", place.filename)[-1]  # Reports are shared, and a path names its owner.
    return f"raised {type(error).__name__}: {error} ({name}, line {place.lineno})."
