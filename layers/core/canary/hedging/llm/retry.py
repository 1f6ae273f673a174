"""Waiting out a model endpoint that is throttling or briefly down, within a Lambda's time."""

import random
import time
from collections.abc import Callable
from typing import Any, TypeVar

from canary.hedging.model.conversation import ModelUnavailable

T = TypeVar("T")
Sleep = Callable[[float], None]

ATTEMPTS = 6
LONGEST_WAIT = 60.0
READ_TIMEOUT = 180.0
LONGEST_TURN = 400.0
"""With all its attempts. A silent endpoint is reported after two, before a Lambda would die."""


class Busy(Exception):
    """This attempt failed in a way that the next one may not."""

    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


def retry(
    attempt: Callable[[], T], sleep: Sleep, monotonic: Callable[[], float] = time.monotonic
) -> T:
    """Waits double from about two seconds, and are jittered so that parallel windows part ways."""
    from tenacity import RetryError, Retrying, retry_if_exception_type

    def wait(state: Any) -> float:
        backoff = 2.0**state.attempt_number * random.uniform(0.5, 1)
        return float(min(max(state.outcome.exception().wait, backoff), LONGEST_WAIT))

    last_start = monotonic() + LONGEST_TURN - READ_TIMEOUT
    try:
        return Retrying(
            retry=retry_if_exception_type(Busy),
            wait=wait,
            stop=lambda at: (
                at.attempt_number == ATTEMPTS or monotonic() + at.upcoming_sleep > last_start
            ),
            sleep=sleep,
        )(attempt)
    except RetryError as error:
        tries, busy = error.last_attempt.attempt_number, error.last_attempt.exception()
        raise ModelUnavailable(f"The model failed {tries} times running: {busy}") from None


class Allowance:
    """Asked between days, it tells when the next one might not fit in the time that is left.

    A day that is cut off is paid for again. So the reserve is one turn at its worst, or half as
    much again as the slowest day so far.
    """

    def __init__(self, seconds_left: Callable[[], float]) -> None:
        self._seconds_left = seconds_left
        self._before = seconds_left()
        self._reserve = LONGEST_TURN + 20

    def is_spent(self) -> bool:
        left = self._seconds_left()
        self._reserve = max(self._reserve, 1.5 * (self._before - left))
        self._before = left
        return left < self._reserve
