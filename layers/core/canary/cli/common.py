"""What most commands share: their home, and the flags that mean the same everywhere."""

import codecs
from datetime import date
from typing import Annotated, Any

import typer

from canary.app.wiring.home import Home, open_home
from canary.common.checking import iso_day
from canary.common.store.identity import check_index

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise typer.BadParameter("Give an encoding, such as utf-8, cp1250 or gbk.") from None


Encoding = Annotated[
    str | None,
    typer.Option(parser=_encoding, metavar="NAME", help="If the text is misread: cp1250, gbk, ..."),
]


def home_of(context: typer.Context, *, checked: bool = True) -> Home:
    """A lost index is refused here, before a command asks, starts or writes anything."""
    home = open_home(context.find_root().obj, region_of(context))
    if checked:
        check_index(home.store)
    return home


def region_of(context: typer.Context) -> str | None:
    return context.find_root().params.get("region")


def parse_day(text: str) -> date:
    if day := iso_day(text):
        return day
    raise typer.BadParameter(f"{text!r} is not a date of the form YYYY-MM-DD.")


def day_option(*names: str, help: str) -> Any:  # noqa: A002 (Typer's own name for it)
    return typer.Option(*names, parser=parse_day, metavar="YYYY-MM-DD", help=help)
