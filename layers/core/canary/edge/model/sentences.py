"""The review in words, which the terminal, the page, the brief and the digest lay out."""

from pydantic import Field

from canary.common.record import Record
from canary.edge.model.habits import HabitKey


class Sentences(Record):
    """Made when a review is read. Null has nothing to say. The wording may change in a release."""

    period: str = Field(description="The days that the result covers, and the currency.")
    coverage: str | None = Field(description="Where those are not the days asked for.")
    result: str
    equity: str | None
    cautions: list[str] = Field(description="What weakens the result.")
    accounts: list[str] = Field(description="One for each of `by_account`.")
    translation: str | None = Field(description="With `accounts`, it adds up to the result.")
    returns: str | None
    index_fund: str | None
    year_to_date: str | None
    drawdown: str | None
    sources: str | None
    other_sources: str | None = Field(description="With `sources`, it adds up to the result.")
    unvalued: str | None
    trading: str | None
    movement: str | None
    stocks: str | None
    options: str | None
    open_stocks_day: str | None = Field(description="The day on which the broker listed them.")
    open_options_day: str | None
    scored: str | None = Field(description="The share of the traded money that has a score.")
    habits_in_short: list[str] = Field(description="At most two, for a first screen.")
    habits: dict[HabitKey, str] = Field(description="Of those with orders, the largest first.")
    round_trips: str | None
    written_options: list[str] = Field(description="One for each of `written_options.rows`.")
    costs: str | None
    income: str | None
    lacking_closes: str | None
    since: str | None
    notes: list[str] = Field(description="The warnings, and whatever else is withheld.")
