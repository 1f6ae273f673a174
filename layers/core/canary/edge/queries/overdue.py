"""What the refresh cannot report itself, because it happens while nothing runs."""

from collections.abc import Iterator
from datetime import date

from canary.common.calendars.nyse import DAY, new_york_day
from canary.common.health import Problem, RefreshHealth

STALE_AFTER = 4 * DAY
EXPIRY_NOTICE = 14 * DAY
TOKEN_EXPIRED = "token_expired"

_NEW_TOKEN = "Generate a token in the Client Portal, then run `canary setup`."
_RESTATE = "`canary setup --token-expires DATE` corrects the date."
_TOKEN, _EXPIRES, _QUERY = "CANARY_FLEX_TOKEN", "CANARY_FLEX_TOKEN_EXPIRES", "CANARY_FLEX_QUERY_ID"
_SETTINGS_TO_CHANGE = {
    TOKEN_EXPIRED: (_TOKEN, _EXPIRES),
    "token_expiring": (_TOKEN, _EXPIRES),
    "token_expiry_wrong": (_EXPIRES,),
    "token_invalid": (_TOKEN,),
    "token_locked": (_TOKEN,),
    "ip_restricted": (_TOKEN,),
    "request_invalid": (_TOKEN, _QUERY),
    "query_invalid": (_QUERY,),
    "query_legacy": (_QUERY,),
    "query_not_activity": (_QUERY,),
}


def health_on(today: date, health: RefreshHealth, account_key: str | None) -> RefreshHealth:
    """The stored health as it bears on one account today."""
    covered = account_key is None or health.accounts is None or account_key in health.accounts
    found = _overdue(health, today) if health.configured and covered else ()
    overdue = tuple(naming_overrides(each, health.overrides) for each in found)
    return health.model_copy(update={"covers_account": covered, "overdue": overdue})


def naming_overrides(problem: Problem, overrides: tuple[str, ...]) -> Problem:
    """`canary setup` cannot change a setting that the environment gives."""
    names = [name for name in _SETTINGS_TO_CHANGE.get(problem.code, ()) if name in overrides]
    if not names:
        return problem
    verb, it = ("win", "them") if names[1:] else ("wins", "it")
    advice = (
        f"{problem.next_step} {' and '.join(names)} {verb} over what is saved, so change or "
        f"unset {it} where the refresh runs, and run `canary refresh`."
    )
    return problem.model_copy(update={"next_step": advice})


def _overdue(health: RefreshHealth, today: date) -> Iterator[Problem]:
    tried = health.attempted_at and new_york_day(health.attempted_at)
    delivered = health.downloaded_at and new_york_day(health.downloaded_at)
    is_explained = health.permanent_failure or health.partial_failure
    if (expires := health.token_expires) and expires - today <= EXPIRY_NOTICE:
        yield _expiry(expires, today, None if health.token_unproved else delivered)
    if tried and today - tried > STALE_AFTER:
        yield Problem(
            code="download_stale",
            message=f"The refresh has not run since {tried}, {(today - tried).days} days ago.",
            next_step="Run `canary refresh`, and check what should start it daily: cron on a "
            "laptop, the schedule on a stack.",
        )
    elif delivered and today - delivered > STALE_AFTER and not is_explained:
        yield Problem(
            code="download_stale",
            message=f"The refresh starts, but has downloaded no statement since {delivered}.",
            next_step="Run `canary refresh`, which names the cause if it fails.",
        )
    if health.token_unproved and not (health.statement_backfill_pending or is_explained):
        yield Problem(
            code="token_unproved",
            message="The new Flex token has not delivered a statement yet.",
            next_step="`canary refresh` tries it now.",
        )


def _expiry(expires: date, today: date, delivered: date | None) -> Problem:
    if today <= expires:
        message = f"The Flex token is stated to expire on {expires}."
        return Problem(code="token_expiring", message=message, next_step=_NEW_TOKEN)
    if delivered and delivered > expires:
        message = f"The Flex token was stated to expire on {expires}, but worked on {delivered}."
        return Problem(code="token_expiry_wrong", message=message, next_step=_RESTATE)
    message = f"The Flex token's stated expiry, {expires}, has passed."
    return Problem(code=TOKEN_EXPIRED, message=message, next_step=_NEW_TOKEN)
