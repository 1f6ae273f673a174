"""How much a request and a reply may hold. The same in both homes."""

import json

from canary.common.errors import CanaryError

MAX_REQUEST_BYTES = 1_000_000
MAX_JSON_DEPTH = 32
MAX_QUERY_PARAMETERS = 1_000
MAX_REPLY_BYTES = 6_000_000
"""Lambda allows 6 MiB, which must also hold the headers."""


class RequestTooLarge(CanaryError):
    status = 413
    code = "request_too_large"

    def __init__(self) -> None:
        super().__init__(f"A request may hold up to {MAX_REQUEST_BYTES:,} bytes.")


class ReplyTooLarge(CanaryError):
    status = 413
    code = "reply_too_large"


def check_reply_size(body: str) -> None:
    """Lambda carries the body as a JSON string, in which a character takes up to 12 bytes."""
    if len(body) * 12 > MAX_REPLY_BYTES and (size := len(json.dumps(body))) > MAX_REPLY_BYTES:
        raise ReplyTooLarge(
            f"The reply would take {size:,} bytes, and the limit is {MAX_REPLY_BYTES:,}. "
            "Narrow the date range or the filter, or page with offset and limit."
        )
