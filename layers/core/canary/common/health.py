"""How the nightly refresh last went. The refresh writes it, and the review's state reads it."""

from datetime import date, datetime

from canary.common.record import Record


class Problem(Record):
    code: str
    message: str
    next_step: str


class RefreshHealth(Record):
    """Shown by the API as it is, so it holds no token, query id or account number."""

    configured: bool = False
    attempted_at: datetime | None = None
    succeeded_at: datetime | None = None
    full_year_fetched_at: datetime | None = None
    """When every query last delivered its whole year."""
    token_expires: date | None = None
    price_sources: tuple[str, ...] = ()
    permanent_failure: Problem | None = None
    """A download failure that only the owner can clear, such as `token_expired`."""
    partial_failure: Problem | None = None
    """What went wrong in the last refresh, if anything did."""
    statement_backfill_pending: bool = False
    market_data_backfill_pending: bool = False
    downloaded_at: datetime | None = None
    """When the stalest query last delivered a statement."""
    token_unproved: bool = False
    """The present token has not delivered a statement yet."""
    overrides: tuple[str, ...] = ()
    """The environment variables that win over the saved settings where the refresh runs."""
    accounts: tuple[str, ...] | None = None
    """The keys of the accounts that the queries deliver, once every query has."""
    covers_account: bool = True
    """False when the account that was asked about is fed only by files. Set on each read."""
    overdue: tuple[Problem, ...] = ()
    """What time alone has put wrong, such as a refresh that has stopped. Set on each read."""
