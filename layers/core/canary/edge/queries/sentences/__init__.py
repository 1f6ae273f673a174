"""Every sentence of a review. They describe, and never grade or advise."""

from collections.abc import Sequence

from canary.edge.model.history import Since
from canary.edge.model.review import Figures, HorizonView, Source
from canary.edge.model.sentences import Sentences
from canary.edge.queries.sentences import account, events, habits, trading


def sentences_of(
    figures: Figures,
    view: HorizonView,
    sources: Sequence[Source],
    since: Since | None,
    notes: Sequence[str],
) -> Sentences:
    movement, written = figures.largest_movement, figures.written_options
    return Sentences(
        period=account.period_text(figures),
        coverage=account.coverage_text(figures),
        result=account.result_text(figures),
        equity=account.equity_text(figures),
        cautions=account.cautions(figures),
        accounts=list(map(account.member_text, figures.by_account)),
        translation=account.translation_text(figures),
        returns=account.return_text(figures.returns),
        index_fund=account.index_fund_text(figures.returns),
        year_to_date=account.year_to_date_text(figures),
        drawdown=account.drawdown_text(figures.returns),
        sources=account.sources_text(sources),
        other_sources=account.other_sources_text(figures.attribution, sources),
        unvalued=account.unvalued_text(figures.attribution),
        trading=trading.against_not_trading_text(figures),
        movement=movement and f"{events.movement_text(movement)} on {movement.date}.",
        stocks=trading.stocks_text(figures),
        options=trading.options_text(figures),
        open_stocks_day=trading.listing_day_text(figures.open_stocks.snapshot_date, figures),
        open_options_day=trading.listing_day_text(figures.options.open.snapshot_date, figures),
        scored=trading.scored_text(view),
        habits_in_short=habits.in_short(figures),
        habits={each.key: habits.habit_text(each) for each in habits.largest_first(figures.habits)},
        round_trips=figures.round_trips and habits.round_trips_text(figures.round_trips),
        written_options=list(map(habits.written_text, written.rows if written else ())),
        costs=figures.costs and habits.payments_text("Costs", figures.costs),
        income=figures.income and habits.payments_text("Income", figures.income),
        lacking_closes=habits.lacking_closes_text(figures),
        since=since and events.since_text(since, figures.base_currency),
        notes=[*notes, *trading.unbalanced_notes(figures.coverage)],
    )
