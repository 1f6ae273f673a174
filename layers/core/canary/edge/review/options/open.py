"""Options still held, as the broker last valued them."""

from datetime import date

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.options import OpenPositionDetail
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import stable_id, subtotal
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.pnl import missing_among, open_pnl_of
from canary.edge.review.options.episodes import right_of


def open_options(ledger: Ledger, last: date) -> tuple[date | None, list[OpenPositionDetail]]:
    day = ledger.anchors.latest(last)
    for later, lines in ledger.anchors.unlisted.items():
        is_unknown = "options" in lines or later not in ledger.anchors.by_day
        if is_unknown and (day or date.min) <= later <= last:
            return None, []
    has_unclassified = False
    rows: dict[str, OpenPositionDetail] = {}
    for row in ledger.reports.open_positions:
        if row.day != day or not row.quantity:
            continue
        has_unclassified |= row.asset_class is None
        if row.asset_class not in OPTION_CLASSES:
            continue
        result = open_pnl_of(row, ledger.rates)
        pnl, status = subtotal([result.amount])
        row_id = stable_id("option_", f"open {row.conid}")
        while row_id in rows:  # a query that lists lots without saying so
            row_id = stable_id("option_", row_id)
        rows[row_id] = OpenPositionDetail(
            id=row_id,
            symbol=row.symbol,
            underlying=row.underlying,
            snapshot_date=row.day,
            expiry=row.expiry,
            strike=rounded_or_none(row.strike),
            put_call=right_of(row.put_call),
            open_pnl_base=pnl,
            pnl_status=status,
            missing_evidence=missing_among([result], [row]),
            multiplier=rounded_or_none(row.multiplier),
            side="long" if row.quantity > 0 else "short",
            quantity=rounded(row.quantity),
            mark_price=rounded_or_none(row.mark_price),
            cost_basis_money=rounded_or_none(row.cost_basis),
            currency=row.currency,
        )
    return None if has_unclassified and not rows else day, list(rows.values())
