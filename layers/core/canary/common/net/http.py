"""The one HTTP client. Its errors and logs never hold a URL's path or query, or a header.

Flex and some vendors take their secret in the query, and urllib3 quotes the URL in both its
exceptions and its log. So no exception of urllib3's leaves this module, not even as a cause, and
its log is muted while a request of ours is under way. Nothing is retried here: only the caller
knows what is safe to repeat.
"""

import io
import json
import logging
import socket
import ssl
import sys
import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import IO, Any
from urllib.parse import unquote, urlencode, urljoin

import certifi
import urllib3
from urllib3 import exceptions

from canary.common.environment import environment
from canary.common.errors import CanaryError
from canary.common.net.addresses import Address, address_of, proxy_for

USER_AGENT = f"Python/{sys.version_info.major}.{sys.version_info.minor} Canary"
MAX_BYTES = 64 * 2**20
_CHUNK = 2**18
_REDIRECTS = {301, 302, 303, 307, 308}

_requesting = ContextVar("requesting", default=False)
for _module in ("connection", "connectionpool", "poolmanager", "response", "util.retry"):
    logging.getLogger(f"urllib3.{_module}").addFilter(lambda _: not _requesting.get())


class HttpError(CanaryError):
    """No whole reply arrived. `code` is `unreachable`, `timeout`, `cut`, `too_large` or
    `bad_request`; only after the first and the last is it certain that nothing was sent."""

    status = 502

    @property
    def transient(self) -> bool:
        return self.code in {"unreachable", "timeout", "cut"}


@dataclass(frozen=True)
class Reply:
    """A whole reply, of any status."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    """With names in lower case."""
    body: bytes = field(repr=False)

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", errors="replace")

    def json(self) -> Any:
        """The body as JSON, or None when it is anything else."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def retry_after(self, now: datetime) -> float | None:
        """The seconds that `Retry-After` asks for."""
        value = self.headers.get("retry-after", "").strip()
        if value.isascii() and value.replace(".", "", 1).isdigit():
            return float(value[:12])
        try:
            until = parsedate_to_datetime(value)
        except (ValueError, OverflowError):
            return None
        until = until if until.tzinfo else until.replace(tzinfo=UTC)
        return max(0.0, (until - now).total_seconds())


@dataclass(kw_only=True)
class Http:
    """`timeout` bounds each silence, `deadline` the whole reply, and `max_bytes` its size."""

    timeout: float = 60
    deadline: float = 300
    max_bytes: int = MAX_BYTES
    monotonic: Callable[[], float] = time.monotonic

    def __post_init__(self) -> None:
        self._pool = cache(_new_pool)

    def get(
        self,
        url: str,
        *,
        params: Mapping[str, str | int] | None = None,
        headers: Mapping[str, str] | None = None,
        redirects: int = 0,
        into: IO[bytes] | None = None,
    ) -> Reply:
        """With `into`, a body of status 200 goes to that file instead of into the reply.

        A redirect is never followed from HTTPS to HTTP, and `headers` never to another host.
        """
        if params:
            url += ("&" if "?" in url else "?") + urlencode(params)
        reply = self._request("GET", url, headers or {}, None, into)
        location = reply.headers.get("location")
        if not (redirects and location and reply.status in _REDIRECTS):
            return reply
        here = address_of(url)
        try:
            there = address_of(onward := urljoin(url, location))
        except (ValueError, CanaryError):
            return reply
        if here.secure and not there.secure:
            return reply
        kept = headers if here == there else None
        return self.get(onward, headers=kept, redirects=redirects - 1, into=into)

    def post(self, url: str, content: Any, *, headers: Mapping[str, str] | None = None) -> Reply:
        """Send `content` as JSON."""
        body = json.dumps(content, allow_nan=False).encode()
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self._request("POST", url, headers, body, None)

    def _request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes | None,
        into: IO[bytes] | None,
    ) -> Reply:
        address = address_of(url)
        muted = _requesting.set(True)
        try:
            response = self._pool(proxy_for(address), address.secure).request(
                method,
                url,
                body=body,
                headers={"User-Agent": USER_AGENT, **headers},
                timeout=urllib3.Timeout(connect=min(self.timeout, 10), read=self.timeout),
                retries=False,
                redirect=False,
                preload_content=False,
            )
            return self._read(response, address, into)
        except (exceptions.HTTPError, ValueError) as error:
            failure = _explain(error, address)
        finally:
            _requesting.reset(muted)
        raise failure  # out here, so that it has no __context__

    def _read(
        self, response: urllib3.BaseHTTPResponse, address: Address, into: IO[bytes] | None
    ) -> Reply:
        body = io.BytesIO()
        sink = into if into is not None and response.status == 200 else body
        size, give_up_at = 0, self.monotonic() + self.deadline
        try:
            while chunk := response.read1(_CHUNK, decode_content=True):
                size += len(chunk)
                if size > self.max_bytes:
                    limit = f"{self.max_bytes:,} bytes"
                    raise HttpError(f"The reply of {address} is over {limit}.", code="too_large")
                if self.monotonic() > give_up_at:
                    raise HttpError(f"{address} did not finish its reply in time.", code="timeout")
                sink.write(chunk)
        except BaseException:
            response.close()
            raise
        finally:
            response.release_conn()
        headers = {name.lower(): value for name, value in response.headers.items()}
        return Reply(response.status, headers, body.getvalue())


def _tls() -> ssl.SSLContext:
    """python.org's macOS build has no system certificates, so Mozilla's are trusted as well."""
    context = urllib3.util.create_urllib3_context()
    context.load_default_certs()
    if not environment.certificates:
        context.load_verify_locations(certifi.where())
    return context


def _new_pool(proxy: str | None, secure: bool) -> urllib3.PoolManager:
    tls = _tls() if secure else None
    if proxy is None:
        return urllib3.PoolManager(ssl_context=tls)
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=unquote(login)) if login else None
    return urllib3.ProxyManager(proxy, proxy_headers=headers, ssl_context=tls)


def _explain(error: Exception, address: Address) -> HttpError:
    """Built from the error's type alone, because its text may quote the request."""
    if isinstance(error, exceptions.ProxyError | exceptions.ProxySchemeUnknown):
        cause = "the proxy failed (see HTTPS_PROXY)"
    elif isinstance(error.__cause__, socket.gaierror):
        cause = "its name was not found"
    elif isinstance(error, exceptions.NewConnectionError):
        cause = "the connection failed"
    elif isinstance(error, exceptions.ConnectTimeoutError):
        cause = "connecting timed out"
    elif any(isinstance(inner, ssl.SSLCertVerificationError) for inner in error.args):
        cause = "its certificate could not be verified (see SSL_CERT_FILE)"
    elif isinstance(error, exceptions.TimeoutError):
        return HttpError(f"{address} did not answer in time.", code="timeout")
    elif isinstance(error, ValueError):
        return HttpError(
            f"The request to {address} cannot be sent: a key or a setting holds a character "
            "that HTTP does not allow.",
            code="bad_request",
        )
    else:
        return HttpError(f"The connection to {address} was cut.", code="cut")
    return HttpError(f"{address} cannot be reached: {cause}.", code="unreachable")
