"""The one access check. It runs before routing, and what it does not name is closed."""

import logging
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple, TypeVar

from canary.common.api import tokens
from canary.common.api.services import Services
from canary.common.checking import iso_day, quoted
from canary.common.errors import BadInput, CanaryError, StoreUnavailable

TRUSTED_FOR = timedelta(seconds=60)
"""How long a cached secret admits a token, and so how long a replaced token can live on."""
REFUSED_FOR = timedelta(seconds=5)
"""How long a cached secret refuses one, and so how often wrong tokens can cause a read."""

T = TypeVar("T")
log = logging.getLogger(__name__)


class Unauthorized(CanaryError):
    status = 401
    code = "unauthorized"


class Forbidden(CanaryError):
    status = 403
    code = "forbidden"


def is_public(method: str, path: str) -> bool:
    return method == "GET" and (path in ("/", "/openapi.json") or path.startswith("/assets/"))


def is_dated(path: str) -> bool:
    """The paths that take `as_of`, which are also all that a dated token opens."""
    return path == "/mcp/hedging" or path.startswith("/api/hedging/tools/")


def check_origin(headers: Mapping[str, str]) -> None:
    """Only browsers send an origin, and no page but our own has any business here."""
    origin, host = headers.get("origin"), headers.get("host", "").lower()
    if origin is not None and origin.lower() not in (f"https://{host}", f"http://{host}"):
        raise Forbidden(f"Pages from {quoted(origin)} may not call this server.")


class _Read(NamedTuple):
    at: datetime
    value: str | None
    failed: bool = False


class Gate:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._reads: dict[str, _Read] = {}

    def admit(
        self, method: str, path: str, authorization: str, query: Sequence[tuple[str, str]]
    ) -> date | None:
        """The last date that this request may see, if it has one. Raises unless it may enter."""
        if is_public(method, path):
            return None
        token = _bearer(authorization)
        if not tokens.looks_dated(token):
            self._check_owner(token)
            return _asked_date(query) if is_dated(path) else None
        limit = self._check_dated(token)
        if not is_dated(path):
            raise Forbidden("A dated token opens only /api/hedging/tools/{name} and /mcp/hedging.")
        return min(limit, _asked_date(query) or limit)

    def _check_owner(self, token: str) -> None:
        extra = self._services.extra_token
        if extra and tokens.has_hash(token, tokens.token_hash(extra)):
            return
        if self._test(tokens.TOKEN_HASH, lambda stored: tokens.has_hash(token, stored)):
            return
        if not extra and self._reads[tokens.TOKEN_HASH].value is None:
            raise Unauthorized(
                "No API token has been issued yet. Run `canary --stack NAME token`.",
                code="token_not_issued",
            )
        raise Unauthorized("The token is wrong, or has been replaced.")

    def _check_dated(self, token: str) -> date:
        dated = self._test(tokens.SIGNING_KEY, lambda key: tokens.read_dated_token(token, key))
        if dated is None:
            raise Unauthorized("The dated token was not issued here, or has been revoked.")
        if self._services.clock() >= dated.expires:
            raise Unauthorized(
                f"The dated token expired at {dated.expires:%Y-%m-%d %H:%M} UTC. "
                "`canary hedging token` issues another.",
                code="token_expired",
            )
        return dated.as_of

    def _test(self, name: str, test: Callable[[str], T]) -> T | None:
        """`test` of a secret. A refusal looks again sooner, so that a new token works at once."""
        now = self._services.clock()
        read = self._reads.get(name) if self._services.cache_secrets else None
        trusted = read.value if read and abs(now - read.at) < TRUSTED_FOR else None
        if trusted and (passed := test(trusted)):
            return passed
        if read is None or abs(now - read.at) >= REFUSED_FOR:
            read = self._reads[name] = self._read(name, now)
        if read.failed:
            raise StoreUnavailable("The token cannot be checked now. The log has the cause.")
        return test(read.value) if read.value else None

    def _read(self, name: str, now: datetime) -> _Read:
        try:
            return _Read(now, self._services.secrets.get(name))
        except CanaryError as error:
            # The cause names roles and paths, and this caller has not shown who it is.
            log.error("%s cannot be read. %s", name, error.message)
            return _Read(now, None, failed=True)


def _bearer(authorization: str) -> str:
    scheme, _, token = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized(
            "Send the header `Authorization: Bearer TOKEN`. `canary token` issues a token."
        )
    return token.strip()


def _asked_date(query: Sequence[tuple[str, str]]) -> date | None:
    texts = [text for name, text in query if name == "as_of"]
    if not texts:
        return None
    if len(texts) > 1:
        raise BadInput(f"The parameter as_of is given {len(texts)} times. Give it once.")
    if day := iso_day(texts[0]):
        return day
    raise BadInput(f"as_of: {quoted(texts[0])} is not a date of the form YYYY-MM-DD.")
