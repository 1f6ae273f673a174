"""Requests to a web vendor: paced, retried a little, and never waiting long."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from canary.common.net.http import Http, HttpError, Reply
from canary.prices.vendors.source import SourceError

ATTEMPTS = 3
LONGEST_WAIT = 65.0
"""For one request, in all. A limit per minute clears within it; others wait for the next run."""


class ReplyTooLarge(SourceError):
    """Asking again would not help."""


@dataclass(frozen=True, kw_only=True)
class Connection:
    http: Http = field(default_factory=lambda: Http(timeout=15, deadline=30))
    sleep: Callable[[float], None] = time.sleep
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)


@dataclass
class WebVendor:
    label: str
    base_url: str
    most_requests: int
    """Within any `window` of seconds."""
    connection: Connection
    window: float = 60
    waits_out_limits: bool = True
    _recent: list[float] = field(default_factory=list)

    def get(
        self,
        path: str,
        params: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
        *,
        redirects: int = 0,
    ) -> Reply:
        """A reply of status 200, 400, 404 or 422. The others mean the same at every vendor."""
        from tenacity import Retrying, retry_if_exception

        asked: float | None = None
        passing = False

        def attempt() -> Reply:
            nonlocal asked, passing
            self._pace()
            try:
                reply = self.connection.http.get(
                    self.base_url.rstrip("/") + path,
                    params=params,
                    headers=headers,
                    redirects=redirects,
                )
            except HttpError as error:
                asked, passing = None, error.transient
                kind = ReplyTooLarge if error.code == "too_large" else SourceError
                raise kind(f"{self.label} failed: {error.message}") from None
            if reply.status in (200, 400, 404, 422):
                return reply
            asked = self._asked_wait(reply)
            passing = reply.status >= 500 or (reply.status == 429 and self.waits_out_limits)
            raise self._failure(reply.status)

        return Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, SourceError) and passing),
            wait=lambda state: asked or 2.0**state.attempt_number,
            stop=lambda state: (
                state.attempt_number == ATTEMPTS
                or state.idle_for + state.upcoming_sleep > LONGEST_WAIT
            ),
            sleep=self.connection.sleep,
            reraise=True,
        )(attempt)

    def unexpected(self, reply: Reply | None = None) -> SourceError:
        if reply and reply.status != 200:
            return self._failure(reply.status)
        return SourceError(f"{self.label} answered with something other than its data.")

    def day(self, row: Any, key: str) -> date:
        try:
            return date.fromisoformat(row[key][:10])
        except (TypeError, KeyError, ValueError):
            raise self.unexpected() from None

    def _failure(self, status: int) -> SourceError:
        if status in (401, 403):
            return SourceError(
                f"{self.label} refused the request (status {status}): the key is wrong, or its "
                "plan does not cover this.",
                code="price_key_rejected",
            )
        if status == 402:
            return SourceError(f"Today's quota at {self.label} is spent.", code="price_quota_spent")
        if status == 429:
            return SourceError(f"{self.label} asks for fewer requests.", code="price_rate_limited")
        return SourceError(f"{self.label} answered with status {status}.")

    def _asked_wait(self, reply: Reply) -> float | None:
        now = self.connection.clock()
        reset = reply.headers.get("x-ratelimit-reset", "")
        if reply.status == 429 and "retry-after" not in reply.headers and reset.isdecimal():
            return max(1.0, int(reset[:12]) - now.timestamp())
        return reply.retry_after(now)

    def _pace(self) -> None:
        """Any window holds at most the documented number of requests."""
        if len(self._recent) >= self.most_requests:
            wait = self._recent.pop(0) + self.window - self.connection.clock().timestamp()
            if wait > 0:
                self.connection.sleep(min(wait, self.window))
        self._recent.append(self.connection.clock().timestamp())
