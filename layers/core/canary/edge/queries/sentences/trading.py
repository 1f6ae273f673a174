"""What the trading added, the broker's own results, and how much of the money has a score."""

from datetime import date
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session
from canary.common.figures import counted, money, share
from canary.edge.model.labels import ENDINGS, missing_text
from canary.edge.model.review import Coverage, Figures, HorizonView
from canary.edge.queries.sentences.account import with_reasons

_UNBALANCED = 2


def against_not_trading_text(figures: Figures) -> str | None:
    view = figures.against_not_trading
    unlisted = view.unavailable_count - len(view.unavailable)
    left_out = with_reasons(((e.symbol or "?", e.reason) for e in view.unavailable), unlisted)
    if view.total_base is None:
        return f"Unknown against not trading{f': {left_out}' * bool(left_out)}."
    if not (view.total_base or left_out or figures.coverage.trade_changes):
        return None
    covered = f", on {_share(view.covered_pct)} of the traded money"
    covered *= bool(left_out) or view.covered_pct is not None  # bonds and futures have no share
    text = f"{money(view.total_base)} against not trading{covered}."
    return text + f" Left out: {left_out}." * bool(left_out)


def stocks_text(figures: Figures) -> str | None:
    realized, held, parts = figures.realized_stocks, figures.open_stocks, []
    if realized.total_base is None:
        lacks = f" (rows lack {missing_text(realized.missing_evidence)})"
        parts.append(f"Realized unknown{lacks * bool(realized.missing_evidence)}.")
    elif realized.execution_count:
        parts.append(f"Realized {money(realized.total_base)}.")
    if held.symbol_count:
        only = held.by_symbol[0].symbol if held.symbol_count == 1 else None
        total = held.known_pnl_base if held.pnl_status == "complete" else None
        what = only or counted(held.symbol_count, "symbol")
        parts.append(f"Open {money(total)} ({what}){_if_earlier(held.snapshot_date, figures)}.")
    return " ".join(parts) or None


def options_text(figures: Figures) -> str:
    realized, held, ended = figures.options.realized, figures.options.open, figures.options.ended
    could_be_options = "asset_class" in figures.realized_stocks.missing_evidence
    closed = f"Realized {money(realized.total_base)}"
    if not realized.total_count:
        is_proved = realized.total_base is not None and not could_be_options
        closed = "None realized" if is_proved else "Realized unknown"
    else:
        counts = [(ended.count_by_ending.get(key), word) for key, word in ENDINGS.items()]
        endings = ", ".join(f"{count:,} {word}" for count, word in counts if count)
        closed += f" ({endings})" * bool(endings)
    if not held.total_count:
        none = "None open" if held.snapshot_date else "Open positions unknown"
        return f"{closed}. {none}{_if_earlier(held.snapshot_date, figures)}."
    total = held.known_pnl_base if held.complete_count == held.total_count else None
    return f"{closed}. Open {money(total)}{_if_earlier(held.snapshot_date, figures)}."


def _if_earlier(day: date | None, figures: Figures) -> str:
    return f" on {listing_day_text(day, figures)}" * _is_earlier(day, figures)


def listing_day_text(day: date | None, figures: Figures) -> str | None:
    """Open positions are listed only at a statement's end, and each account has its own."""
    may_differ = len(figures.by_account) > 1 and _is_earlier(day, figures)
    return f"{day}{' or later' * may_differ}" if day else None


def _is_earlier(day: date | None, figures: Figures) -> bool:
    return day is not None and day < previous_session(figures.as_of + DAY)


def scored_text(view: HorizonView) -> str | None:
    chosen = view.horizon_selection
    if not chosen.eligible_changes:
        return None
    return f"Scores cover {_share(chosen.notional_coverage_pct)} of the money traded in stocks."


def unbalanced_notes(coverage: Coverage) -> list[str]:
    shown = coverage.unbalanced[:_UNBALANCED]
    notes = [f"{each.symbol or 'A contract'} is not scored. {each.message}" for each in shown]
    more = coverage.unbalanced_count - len(shown)
    return notes + [f"The same holds for {counted(more, 'more contract')}."] * bool(more)


def _share(value: Decimal | None) -> str:
    return "an unknown share" if value is None else share(value)
