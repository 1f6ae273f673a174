"""Set-up health: what the evidence lacks, and what to do about it."""

from datetime import date, datetime

from canary.common.health import RefreshHealth
from canary.common.record import Amount, Record
from canary.edge.model.evidence import Source
from canary.edge.model.terms import Reason, State

RATES = "conversion_rates"
"""Asked for when a score lacks an exchange rate, though a query is complete without it."""
DEPOSITS = "cash_transactions.deposits"
"""Asked for when the broker's totals show deposits and no row does."""


class MissingCloses(Record):
    symbol: str | None
    exchange: str | None
    currency: str | None
    first: date
    last: date
    changes: int
    reason: Reason
    marked_no_source: bool
    traded_base: Amount | None = None
    """The money of those changes. With no changes, the closes would value a holding."""


class Requirement(Record):
    """A section or a field, named as the Client Portal labels it."""

    key: str
    section: str
    field: str | None
    unlocks: str
    options: list[str] = []
    """For a whole section, what to choose at the top of its form."""


class SectionGuide(Record):
    key: str
    label: str
    container: str
    level_of_detail: str | None
    required: bool
    fields: list[str]
    """As the XML names them."""
    options: list[str] = []
    """What to choose at the top of the section's form."""
    labels: list[str] = []
    """Every field that is read, as the Client Portal labels it. Required ones end in `*`.
    Left out over MCP."""


class Setup(Record):
    manifest_version: str
    steps: list[str]
    sections: list[SectionGuide]
    missing_requirements: list[str]
    missing: list[Requirement]
    missing_closes: list[MissingCloses]
    missing_closes_count: int


class AccountChoice(Record):
    key: str
    masked: str
    label: str = ""
    """The masked number, and what tells the account from another that ends alike."""


class Refusal(Record):
    at: datetime
    message: str


class Local(Record):
    """What the store holds."""

    accounts: list[AccountChoice]
    refused_files: list[Refusal]
    archived: list[AccountChoice] = []


class EvidenceSummary(Record):
    statement_count: int
    first: date
    last: date
    present_sections: list[str]
    unproved_sections: list[str]
    """Present but always empty, so that their fields could not be checked."""
    trades_present: bool
    lists_trades: bool = True
    """Whether every trade is listed with its contract, so that no change means no trade."""
    changes_in_year: int
    missing_requirements: list[str]
    missing_closes: list[MissingCloses]
    missing_closes_count: int
    lacks_closes: bool
    """Whether a change lacks closes that the user has not marked as having no source."""
    traded_base: Amount | None = None
    """The year's money traded in stocks and ETFs."""
    query_unlocks_base: Amount | None = None
    """How much of it waits on `missing_requirements`. Null when the whole account does."""
    is_contradictory: bool = False
    """Whether a figure is withheld because the statements contradict it."""
    has_flex: bool = True
    csv_through: date | None = None
    """The year's last weekday that only an Activity CSV covers."""


class Reporting(Record):
    state: State
    reason: str | None
    manifest_version: str
    local: Local
    broker: RefreshHealth
    account_key: str | None
    """Whose evidence this is: of several accounts, the one that needs the most attention."""
    evidence: EvidenceSummary | None
    requirements: list[SectionGuide]
    missing_requirements: list[str]
    missing: list[Requirement]
    unproved_sections: list[str]
    action: str | None
    steps: list[str] = []
    """Everything to do, beginning with `action`."""
    optional_missing: list[Requirement] = []
    query_steps: list[str] = []
    """Where in the Client Portal the query is made, and with which settings."""
    notice: str | None = None
    """True of the whole store, as the demo's label is."""


class StatementCheck(Record):
    """What one account's part of one file lacks."""

    account: str
    first: date
    last: date
    present_sections: list[str]
    unproved_sections: list[str]
    missing_requirements: list[str]
    missing: list[Requirement]
    optional_missing: list[Requirement]
    source: Source = "flex"
    discrepancies: list[str] = []
    """Where it does not add up to its own totals."""


class FileCheck(Record):
    complete: bool
    manifest_version: str
    missing_requirements: list[str]
    missing: list[Requirement]
    statements: list[StatementCheck]
    action: str | None
    warnings: list[str] = []
