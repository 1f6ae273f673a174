"""What `canary setup` is told: by flags and the environment, or in answer to its questions."""

import getpass
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import TypeVar

import typer

from canary.app.refresh.services import Services
from canary.app.refresh.settings import FlexSettings, parse_expiry, parse_queries, parse_token
from canary.app.wiring.home import Home
from canary.app.wiring.prices import source_names, vendor_key
from canary.cli.edge.setup.guide import query_guide, token_guide
from canary.cli.output import note, wrapped
from canary.common.calendars.nyse import new_york_day
from canary.common.environment import environment, variable_for
from canary.common.errors import BadInput
from canary.prices.vendors.registry import parse_source_names, vendors

_LONGEST_LIFE = timedelta(days=367)

T = TypeVar("T")


@dataclass(frozen=True)
class Answers:
    flex: FlexSettings
    sources: list[str]
    keys: dict[str, str] = field(repr=False)
    """Vendors' secrets to store, by name."""


def from_flags(
    home: Home,
    *,
    token: str | None,
    queries: str | None,
    expires: date | None,
    sources: str | None,
    may_ask: bool,
) -> Answers:
    """A flag wins over the environment, and that over what is saved."""
    flex = _with_token(Services(home).flex(), token or environment.flex_token)
    if queries is not None:
        flex = replace(flex, queries=parse_queries(queries))
        if may_ask and not flex.token:
            flex = _ask_token(flex)
    if expires:
        flex = replace(flex, token_expires=_plausible(home, expires))
    names = _runnable(home, source_names(home) if sources is None else parse_source_names(sources))
    return Answers(flex, names, _keys(home, names, may_ask=may_ask, offer_to_replace=False))


def from_questions(home: Home) -> Answers:
    flex = _with_token(Services(home).flex(), environment.flex_token)
    if not flex.queries:
        note(query_guide() + "\n")
    queries = _ask("Query ID (commas between several)", parse_queries, ",".join(flex.queries))
    note(f"\n{token_guide()}\n")
    flex = _ask_token(replace(flex, queries=queries))
    expires = _ask(
        "The token expires on (YYYY-MM-DD, or unknown)",
        lambda text: None if text == "unknown" else _plausible(home, parse_expiry(text)),
        str(flex.token_expires or "unknown"),
    )
    offered = [name for name, vendor in vendors().items() if not (home.stack and vendor.local)]
    advice = (
        "Statements hold no prices after a position is sold, so exits are scored only with a "
        "price source. For US shares, alpaca,cboe is free. Sources are tried in order: "
        f"{', '.join(offered)}."
    )
    note(f"\nChoose a price source\n{wrapped(advice, '  ')}\n")
    names = _ask(
        "Price sources",
        lambda text: _runnable(home, parse_source_names(text)),
        ",".join(source_names(home)) or "none",
    )
    keys = _keys(home, names, may_ask=True, offer_to_replace=True)
    note("")
    return Answers(replace(flex, token_expires=expires), names, keys)


def _ask(question: str, parse: Callable[[str], T], default: str | None, hide: bool = False) -> T:
    while True:
        if hide:  # Typer shows its prompt before it turns the echo off, so a quick paste is seen.
            hint = "hidden; Enter keeps the one that is set" if default else "hidden"
            answer = getpass.getpass(f"{question} ({hint}): ").strip() or default or ""
        else:
            answer = typer.prompt(question, default or None, err=True)
        try:
            if answer.strip():
                return parse(answer.strip())
        except BadInput as refusal:
            note(wrapped(refusal.message))


def _ask_token(flex: FlexSettings) -> FlexSettings:
    return _with_token(flex, _ask("Token", parse_token, flex.token, hide=True))


def _with_token(flex: FlexSettings, text: str | None) -> FlexSettings:
    if not (text and text.strip()) or (token := parse_token(text)) == flex.token:
        return flex
    return replace(flex, token=token, token_expires=environment.flex_token_expires)


def _plausible(home: Home, expires: date) -> date:
    today = new_york_day(home.clock())
    if not today <= expires <= today + _LONGEST_LIFE:
        raise BadInput(f"A Flex token expires between today and a year on, and {expires} is not.")
    return expires


def _runnable(home: Home, names: list[str]) -> list[str]:
    if home.stack and (local := [name for name in names if vendors()[name].local]):
        raise BadInput(
            f"The source {local[0]} cannot run in the stack. Feed the stack from this machine "
            f"with `canary --stack {home.stack} prices fetch --source {local[0]}`."
        )
    return names


def _keys(home: Home, names: list[str], *, may_ask: bool, offer_to_replace: bool) -> dict[str, str]:
    keys = {}
    for source in names:
        for secret, label in vendors()[source].secrets.items():
            key = vendor_key(home, secret)
            if may_ask and (offer_to_replace or not key):
                key = _ask(label, str, key, hide=True)
            if not key:
                raise BadInput(f"The {label} is missing. Set {variable_for(secret)}.")
            keys[secret] = key
    return keys
