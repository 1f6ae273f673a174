"""What holds between the views of any review, since they are views of one ledger."""

from collections import defaultdict

from canary.edge.model.terms import HORIZONS
from canary.edge.review.unknown import Unknown, attempt

LINES = "positions dividends withholding interest fees other cash_currency accruals unexplained"


def assert_views_agree(book, built):
    _lines_add_up(built.review.figures.attribution, built.tables.holdings)
    _trades_add_up(built)
    _closing_scores_use_the_mark(book, built)


def close(one, other):
    return abs(one - other) < 0.0001


def _lines_add_up(attribution, holdings):
    if attribution.profit_loss_base is not None:
        lines = (getattr(attribution, f"{line}_base") or 0 for line in LINES.split())
        assert close(sum(lines), attribution.profit_loss_base)
    if attribution.positions_base is not None:
        assert close(sum(row.result_base or 0 for row in holdings), attribution.positions_base)


def _trades_add_up(built):
    """A stock's purchases and sales, change by change, are its effect against not trading."""
    result, by_symbol = built.review.figures.attribution, defaultdict(list)
    for change in built.tables.changes:
        if result.period_from < change.statement_day <= result.period_to:
            by_symbol[change.symbol].append(change.to_end_base)
    symbols = [row.symbol for row in built.tables.holdings]
    for row in built.tables.holdings:
        parts = row.purchases_base, row.sales_base, row.deliveries_base
        if None not in (row.effect_base, *parts):
            assert close(sum(parts), row.effect_base), row
            if symbols.count(row.symbol) == 1 and None not in by_symbol[row.symbol]:
                assert close(sum(by_symbol[row.symbol]), sum(parts[:2])), row


def _closing_scores_use_the_mark(book, built):
    last, conids = built.review.figures.as_of, list(book.ledger.histories)
    for change, score in zip(
        built.tables.changes * len(HORIZONS), built.tables.scores, strict=True
    ):
        if score.horizon_day == last and score.decision_impact_base is not None:
            mark = attempt(book.of(conids[change.contract]).unit, last)
            if not isinstance(mark, Unknown) and change.price_check != "rescaled":
                assert close(score.horizon_close * change.multiplier, mark), change
