"""Everything that can go wrong in a download, and what is safe to do about each.

The words are ours: a reply's own text is never repeated, since it might echo the token.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from canary.common.errors import CanaryError
from canary.common.health import Problem


class Remedy(Enum):
    POLL = auto()
    """Not ready yet: ask for the same reference again."""
    RETRY = auto()
    SLOW_DOWN = auto()
    """The whole token must pause."""
    RETRY_LATER = auto()
    RETRY_SPARINGLY = auto()
    """Repeating the request is what gets a token locked."""
    REQUEST_AGAIN = auto()
    """The reference is of no more use."""
    STOP = auto()
    """Nothing more in this run."""
    RETRY_OR_FIX = auto()
    """Common while a new token takes effect. If it stays, a setting is wrong."""
    FIX_QUERY = auto()
    FIX_TOKEN = auto()


@dataclass(frozen=True)
class Fault:
    remedy: Remedy
    code: str
    message: str
    next_step: str = "The next refresh catches up. `canary refresh` tries again now."
    rest_days: int = 0
    """How long to leave the service alone, unless the owner acts first."""

    @property
    def permanent(self) -> bool:
        return self.remedy in {Remedy.RETRY_OR_FIX, Remedy.FIX_QUERY, Remedy.FIX_TOKEN}

    def problem(self) -> Problem:
        return Problem(code=self.code, message=self.message, next_step=self.next_step)


class FlexError(CanaryError):
    status = 502

    def __init__(
        self, fault: Fault, *, retry_after: float | None = None, sent: bool = True
    ) -> None:
        super().__init__(fault.message, code=fault.code)
        self.fault = fault
        self.retry_after = retry_after
        self.sent = sent
        """False only when it is certain that the service never saw the request."""


_NEW_TOKEN = "Generate a token in the Client Portal, then run `canary setup`."
_FORCE = "then run `canary refresh --force`."
_ACTIVITY_QUERY = "Create an Activity Flex query, and give its id to `canary setup`."

_token = partial(Fault, Remedy.FIX_TOKEN, rest_days=7)
_query = partial(Fault, Remedy.FIX_QUERY, rest_days=7)


def _pending(what: str) -> Fault:
    return Fault(Remedy.RETRY_LATER, "statement_not_ready", f"IBKR has not finished {what}.")


RATE_LIMITED = Fault(Remedy.SLOW_DOWN, "rate_limited", "IBKR is limiting this token's requests.")
GENERATING = Fault(Remedy.POLL, "statement_generating", "IBKR is still generating the statement.")
NO_STATEMENT = Fault(
    Remedy.STOP,
    "statement_unavailable",
    "IBKR has no statement for the days requested.",
    "The next refresh asks again, and `canary refresh --year` does now. If this goes on, set "
    "the query's period to Last 365 Calendar Days in the Client Portal.",
)
NOT_VALIDATED = Fault(
    Remedy.RETRY_OR_FIX,
    "request_invalid",
    "IBKR could not validate the request.",
    "This is common just after a token is made, so the next refresh tries again, and `canary "
    "refresh --force` does now. If it stays, check the token and the query id with `canary setup`.",
)
NOT_XML = _query(
    "query_not_xml",
    "The Flex query is saved as CSV or text.",
    f"Set its format to XML in the Client Portal, {_FORCE}",
    rest_days=0,
)
NOT_ACTIVITY = _query(
    "query_not_activity",
    "The Flex query gives trade confirmations, not an Activity statement.",
    _ACTIVITY_QUERY,
)

_BY_NUMBER = {
    1001: Fault(
        Remedy.RETRY_SPARINGLY, "statement_not_generated", "IBKR cannot generate the statement now."
    ),
    1003: NO_STATEMENT,
    1004: _pending("the statement"),
    1005: _pending("the settlement data"),
    1006: _pending("the FIFO P/L"),
    1007: _pending("the mark-to-market P/L"),
    1008: _pending("the FIFO and mark-to-market P/L"),
    1009: Fault(Remedy.RETRY, "service_unavailable", "IBKR's server is overloaded."),
    1010: _query("query_legacy", "The Flex query is of a legacy type.", _ACTIVITY_QUERY),
    1011: _token(
        "service_inactive",
        "The Flex Web Service is switched off.",
        f"Switch it on in the Client Portal, {_FORCE}",
    ),
    1012: _token("token_expired", "The Flex token has expired.", _NEW_TOKEN),
    1013: _token(
        "ip_restricted",
        "The Flex token is tied to another IP address.",
        "Generate a token with the IP address left blank, then run `canary setup`.",
    ),
    1014: _query(
        "query_invalid",
        "IBKR does not know the Flex query.",
        "Look up the query's id in the Client Portal, and give it to `canary setup`.",
    ),
    1015: _token("token_invalid", "IBKR does not accept the Flex token.", _NEW_TOKEN),
    1016: _query(
        "account_invalid",
        "The Flex query names an account that the token cannot read.",
        f"Check the query's accounts in the Client Portal, {_FORCE}",
    ),
    1017: Fault(Remedy.REQUEST_AGAIN, "reference_invalid", "IBKR no longer knows the request."),
    1018: RATE_LIMITED,
    1019: GENERATING,
    1020: NOT_VALIDATED,
    1021: Fault(Remedy.RETRY, "service_unavailable", "IBKR cannot hand over the statement now."),
    1025: _token(
        "token_locked",
        "IBKR has locked the Flex token after repeated failures.",
        "Stop any other program that uses it. Canary waits two days; to go on sooner, "
        "generate a new token and run `canary setup`.",
        rest_days=2,
    ),
}


def fault_of(number: int) -> Fault:
    """An unknown error stops the run, since repeating it might count towards a lock."""
    fault = _BY_NUMBER.get(number) or Fault(Remedy.STOP, "flex_error", "IBKR refused the request.")
    return replace(fault, message=f"{fault.message[:-1]} (error {number}).")
