"""How one broker event is recognised in two statements."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import Any, NamedTuple

from canary.edge.model.evidence import Fill, OptionEvent
from canary.edge.review.evidence.fills import is_cancel, side_of, signed_quantity

Parts = tuple[Any, ...]

_transaction = attrgetter("transaction_id")


class Recognition(NamedTuple):
    identifiers: tuple[Callable[[Any], str | None], ...]
    """The strongest first."""
    content: Callable[[Any], Parts]
    """What tells rows without identifiers apart. Costs are left out: they get restated."""
    dates: Callable[[Any], Parts]
    """The best first. Two queries may have selected different ones."""


def _execution(fill: Fill) -> str | None:
    return fill.execution_id and f"{fill.execution_id} {is_cancel(fill)}"


def _trade(fill: Fill) -> str | None:
    return fill.trade_id and f"{fill.trade_id} {side_of(fill)} {is_cancel(fill)}"


def _event_trade(event: OptionEvent) -> str | None:
    return event.trade_id and f"{event.trade_id} {event.conid} {event.kind}"


EVENTS = {
    "trades": Recognition(
        (_transaction, _execution, _trade),
        lambda row: (row.conid, row.time, signed_quantity(row), row.price),
        lambda row: (row.day,),
    ),
    "cash_transactions": Recognition(
        (_transaction,),
        lambda row: (_cash_kind(row.kind), row.currency, row.amount),
        lambda row: (row.report_day, row.settle_day, row.day),
    ),
    "transfers": Recognition(
        (_transaction,),
        lambda row: (row.conid, row.direction, row.quantity, row.cash),
        lambda row: (row.report_day, row.settle_day, row.day),
    ),
    "corporate_actions": Recognition(
        (_transaction,),
        lambda row: (row.conid, row.quantity),
        lambda row: (row.report_day, row.day),
    ),
    "option_events": Recognition(
        (_event_trade,), lambda row: (row.conid, row.kind, row.quantity), lambda row: (row.day,)
    ),
    "sales_taxes": Recognition(
        (_transaction,), lambda row: (row.currency, row.amount), lambda row: (row.day,)
    ),
    "transaction_taxes": Recognition(
        (_transaction,),
        lambda row: (row.conid, row.currency, row.amount, row.trade_id),
        lambda row: (row.day, row.report_day),
    ),
    "grants": Recognition(
        (lambda _row: None,),
        lambda row: (row.conid, row.kind, row.quantity),
        lambda row: (row.report_day, row.day),
    ),
}


def identities(recognition: Recognition, rows: Sequence[Any]) -> list[str]:
    """Equal for one event as two runs of the same query print it."""
    strongest = map(recognition.identifiers[0], rows)
    return [
        f"0 {found}" if found else _weaker_identity(recognition, row)
        for row, found in zip(rows, strongest, strict=True)
    ]


def canonical_text(values: Iterable[object]) -> str:
    """Text that is equal for equal values, so that 1.50 and 1.5 agree."""
    return "\t".join([str(v.normalize() + 0 if isinstance(v, Decimal) else v) for v in values])


def _weaker_identity(recognition: Recognition, row: Any) -> str:
    for weakness, identifier in enumerate(recognition.identifiers[1:], 1):
        if found := identifier(row):
            return f"{weakness} {found}"
    return canonical_text(recognition.content(row) + recognition.dates(row))


def _cash_kind(kind: str | None) -> str | None:
    return kind and kind.replace(" & ", "/")
