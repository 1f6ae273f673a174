"""The flags that say how a file is written. They mean the same to every import."""

from typing import Annotated

import typer

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder, date_order
from canary.common.files.numbers import DecimalMark


def _order(text: str) -> DateOrder:
    try:
        return date_order(text)
    except BadInput as error:
        raise typer.BadParameter(error.message) from None


DateFormat = Annotated[
    DateOrder | None,
    typer.Option(parser=_order, metavar="mdy|dmy|ymd", help="For dates like 01/02/2025."),
]
Decimal = Annotated[
    DecimalMark | None, typer.Option(help="The decimal mark, for numbers like 1,234.")
]
Adjusted = Annotated[
    bool, typer.Option("--adjusted", help="The closes are adjusted for splits: jumps are real.")
]
