"""The Trades section: each order as one fill."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import Fill
from canary.edge.review.arithmetic import ZERO
from canary.edge.statements.activity.sheet import Row, Sheet
from canary.edge.statements.activity.source import Source

TRADES = "Trades"

_CUT_OFF = time(20, 20)
"""What happens later in New York is reported on the next day."""
_BOOKED = frozenset({"A", "Ex", "Ep"})


def order_rows(sheet: Sheet) -> Iterator[Row]:
    """An order's executions and closed lots follow it, and repeat what it says."""
    ordered = None
    for row in sheet.data(TRADES, "Currency", "Symbol", "Date/Time", "Quantity", "T. Price"):
        level = row.key("DataDiscriminator")
        if level == "order":
            ordered = row.text("Symbol")
        if level in ("order", "") or (level == "trade" and row.text("Symbol") != ordered):
            yield row


def commission_column(row: Row) -> tuple[str, str | None]:
    """Its heading, and its currency where that is not the trade's: `Comm in EUR`."""
    if not row.has("Comm/Fee"):
        for heading in row.columns:
            if heading.startswith("commin"):
                return f"Comm in {heading[6:9].upper()}", heading[6:9].upper()
    return "Comm/Fee", None


def read_fills(source: Source, rows: Sequence[Row]) -> list[Fill]:
    fills = [_fill(source, row) for row in rows]
    return _numbered(_with_cancels(_with_multipliers(fills)))


def _fill(source: Source, row: Row) -> Fill:
    day, stamp = source.moment(row, "Date/Time")
    quantity, number = source.number(row, "Quantity"), source.number
    if day is None or quantity is None:
        raise row.refusal(
            "the order has no date or no quantity. If it was cut short, get it again."
        )
    reported = source.booked(_reported(day, stamp))
    contract, currency = source.contract(row, reported), row.currency()
    codes = [code for code in map(str.strip, row.text("Code").split(";")) if len(code) <= 4]
    heading, commission_currency = commission_column(row)
    commission, proceeds = number(row, heading), number(row, "Proceeds")
    # As in Flex, where only what is paid for outright has net cash.
    is_paid = contract.asset_class not in ("CASH", "FUT", "CFD", "FXCFD")
    has_cash = is_paid and proceeds is not None and commission is not None
    return source.record(
        Fill,
        contract,
        currency=currency,
        day=day,
        time=stamp,
        report_day=None if reported == day else reported,
        kind="EXCHTRADE" if _BOOKED.isdisjoint(codes) else "BOOKTRADE",
        buy_sell="SELL" if quantity < 0 else "BUY",
        open_close=";".join(code for code in ("C", "O") if code in codes) or None,
        notes=";".join(code for code in codes[:20] if code not in ("C", "O")) or None,
        quantity=quantity,
        price=number(row, "T. Price"),
        close_price=number(row, "C. Price"),
        commission=commission,
        commission_currency=commission_currency or currency,
        taxes=ZERO,  # those charged with the trade are inside Comm/Fee
        proceeds=proceeds,
        net_cash=(proceeds or ZERO) + (commission or ZERO) if has_cash else None,
        realized_pnl=number(row, "Realized P/L"),
        day_inferred=True,
    )


def _reported(day: date, stamp: datetime | None) -> date:
    if stamp and stamp.time() > _CUT_OFF:
        day += DAY
    while not is_weekday(day):
        day += DAY
    return day


def _with_multipliers(fills: list[Fill]) -> list[Fill]:
    """Where no instrument is listed, an option's proceeds show how many shares it is for."""
    shown = {
        fill.conid: Decimal(round(abs(fill.proceeds / fill.quantity / fill.price)))
        for fill in fills
        if fill.multiplier is None
        and fill.strike
        and fill.proceeds
        and fill.quantity
        and fill.price
    }
    shown = {conid: size for conid, size in shown.items() if 0 < size < 10**9}
    return [f._replace(multiplier=shown[f.conid]) if f.conid in shown else f for f in fills]


def _with_cancels(fills: list[Fill]) -> list[Fill]:
    """A row marked `Ca` undoes the opposite order, which may bear the same mark."""

    def order(fill: Fill, sign: int = 1) -> tuple[object, ...]:
        return fill.conid, fill.time, fill.price, sign * (fill.quantity or ZERO)

    marked = [at for at, fill in enumerate(fills) if "Ca" in (fill.notes or "").split(";")]
    later = Counter(order(fills[at]) for at in marked)
    for at in marked:
        fill = fills[at]
        if later[order(fill)] > 0 and later[order(fill, -1)] > 0:
            later.subtract((order(fill), order(fill, -1)))  # it is the one that was cancelled
        else:
            undone = "BUY" if fill.buy_sell == "SELL" else "SELL"
            fills[at] = fill._replace(kind="TRADECANCEL", buy_sell=f"{undone} (CA.)")
    return fills


def _numbered(fills: list[Fill]) -> list[Fill]:
    """Ids that are the same in every file that lists the order.

    Options on one underlying that were dealt in the same second are the legs of one order.
    """
    seen: Counter[str] = Counter()
    numbered = []
    for fill in fills:
        moment = f"{fill.symbol} {fill.time or fill.day}"
        seen[moment] += 1
        order = f"{moment} {seen[moment]:04}"
        is_leg = fill.strike and fill.time and fill.kind == "EXCHTRADE"
        legs = f"{fill.underlying} {fill.time} {seen[moment]:04}" if is_leg else None
        numbered.append(
            fill._replace(transaction_id=order, order_id=order, brokerage_order_id=legs)
        )
    return numbered
