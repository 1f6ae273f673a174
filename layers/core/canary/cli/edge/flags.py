"""One flag for each field of the API's queries, so that a command asks what a route asks."""

from collections.abc import Callable
from datetime import date
from inspect import Parameter, signature
from typing import Annotated, Any

import typer
from pydantic import BaseModel, ValidationError

from canary.cli.common import parse_day
from canary.common.checking import describe_faults

_FLAGS: dict[str, tuple[str, type, str, str]] = {
    "account": ("--account", str, "NAME", "Its last digits, alias or key, or `all`."),
    "window": ("--window", str, "90d|365d", "How far back to look."),
    "window_end": ("--as-of", date, "YYYY-MM-DD", "The window that ended on this day."),
    "year": ("--year", int, "YYYY", "That calendar year."),
    "start": ("--from --start", date, "YYYY-MM-DD", "A period's first day."),
    "end": ("--to --end", date, "YYYY-MM-DD", "A period's last day."),
    "period": ("--period", str, "mtd|qtd|ytd|all", "The month, quarter or year to date, or all."),
    "snapshot": ("--snapshot", str, "ID|DATE", "The review as it stood then."),
    "currency": ("--currency", str, "CODE", "In this currency. [default: the largest account's]"),
    "horizon_sessions": ("--horizon", int, "1|5|20", "Sessions after each trade. [default: auto]"),
    "limit": ("--limit", int, "1-3", "How many findings."),
    "change_id": ("--change", str, "ID", "The arithmetic of one decision."),
    "option_id": ("--option", str, "ID", "The broker's facts on one option row."),
    "since": ("--since", str, "DATE|ID", "What happened after that day, or since `previous`."),
    "symbol": ("--symbol", str, "S", "Only this symbol, and the options on it."),
    "action": ("--action", str, "open|add|trim|exit", ""),
    "direction": ("--direction", str, "long|short", ""),
    "stocks_only": ("--stocks", bool, "", "Only stocks and ETFs."),
    "sort": ("--sort", str, "BY", "time, symbol, action, notional, or impact_1, _5 or _20."),
    "descending": ("--descending", bool, "", "The largest first."),
}


def with_query(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags of its parameter `query`, whose refusals are then wrong usage."""
    own = dict(signature(command).parameters)
    model: type[BaseModel] = own.pop("query").annotation
    fields = [name for name in model.model_fields if name in _FLAGS]

    def run(**values: Any) -> None:
        try:
            query = model(**{name: values.pop(name) for name in fields})
        except ValidationError as error:
            faults = [
                e | {"loc": [_names(name)[0] for name in e["loc"][:1]]} for e in error.errors()
            ]
            raise typer.BadParameter(describe_faults(faults)) from None
        command(query=query, **values)

    flags = [_flag(name, model.model_fields[name].default) for name in fields]
    parameters = [*flags, *(each.replace(kind=Parameter.KEYWORD_ONLY) for each in own.values())]
    run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    return run


def _names(field: object) -> list[str]:
    return _FLAGS[str(field)][0].split()


def _flag(field: str, default: object) -> Parameter:
    _, kind, metavar, summary = _FLAGS[field]
    parser = parse_day if kind is date else None
    option = typer.Option(*_names(field), metavar=metavar or None, help=summary, parser=parser)
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return Parameter(field, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
