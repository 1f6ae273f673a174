"""The flags that the review's commands share."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from canary.cli.common import day_option
from canary.edge.model.ids import ID_PREFIXES, whole_id

if TYPE_CHECKING:
    from pydantic import BaseModel

Query = TypeVar("Query", bound="BaseModel")

AccountFlag = Annotated[
    str | None, typer.Option(metavar="KEY", help="Which account; needed only with several.")
]
WindowFlag = Annotated[str, typer.Option(metavar="90d|365d", help="How far back to look.")]
SnapshotFlag = Annotated[
    str | None, typer.Option(metavar="ID|DATE", help="The review as it stood then.")
]
FromFlag = Annotated[
    date | None, day_option("--from", help="Instead of the window: a period's first day.")
]
ToFlag = Annotated[date | None, day_option("--to", help="A period's last day.")]
YearFlag = Annotated[int | None, typer.Option(metavar="YYYY", help="That calendar year.")]
PeriodFlag = Annotated[
    str | None,
    typer.Option(
        metavar="mtd|qtd|ytd|all", help="The month, quarter or year to date, or every day held."
    ),
]

_FLAGS = {
    "horizon_sessions": "horizon",
    "change_id": "change",
    "option_id": "option",
    "window_end": "as-of",
}


def asked(model: type[Query], **values: Any) -> Query:
    """The API's own query model, whose refusals are wrong usage here."""
    from pydantic import ValidationError

    from canary.common.checking import describe_faults

    for name, prefix in ID_PREFIXES.items():
        if values.get(name) is not None:
            values[name] = _whole_id(values[name], prefix)
    try:
        return model(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        faults = [
            fault | {"loc": [f"--{_FLAGS.get(str(name), name)}" for name in fault["loc"][:1]]}
            for fault in error.errors()
        ]
        raise typer.BadParameter(describe_faults(faults)) from None


def _whole_id(text: str, prefix: str) -> str:
    if (whole := whole_id(text, prefix)).startswith(prefix):
        return whole
    raise typer.BadParameter(
        f"{text[:40]!r} is not an id such as {prefix}1a2b3c4d.", param_hint=f"--{prefix[:-1]}"
    )
