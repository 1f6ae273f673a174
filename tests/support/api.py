"""The API in tests: through its handler, on a loopback port, and with the official MCP client.

api = ApiClient.of(store)
assert api.get("/api/edge", window="90d").json["state"] == "current"
assert api.get("/api/edge", token=None).status == 401

with serving(api.handler) as url, mcp_over_http(f"{url}/mcp/edge") as client:
    assert not client.call("canary_brief").is_error
with mcp_over_stdio("mcp", "edge", revision="2025-03-26") as client:
    assert "canary_brief" in client.tools()
"""

import json
import os
import ssl
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from canary.app.api import AREAS, Api
from canary.app.loopback import LoopbackServer, body_of, http_event
from canary.app.tokens import issue_dated_token
from canary.common.api.mcp import HANDSHAKE_REVISIONS, STATELESS_REVISIONS
from canary.common.api.services import Services

TOKEN = "the-owners-test-token"
NEWEST = STATELESS_REVISIONS[-1]


class MemorySecrets:
    def __init__(self):
        self.values = {}
        self.reads = 0

    def get(self, name):
        self.reads += 1
        return self.values.get(name)

    def put(self, name, value):
        self.values[name] = value


class Answer(NamedTuple):
    status: int
    headers: dict
    """By lower-case name."""
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class ApiClient:
    """Sends events to a handler. `token=None` sends none."""

    def __init__(self, handler, token=TOKEN, services=None):
        self.handler = handler
        self.token = token
        self.services = services

    @classmethod
    def of(cls, store, *, areas=AREAS, **services):
        """An API on `store`. Keywords replace fields of its `Services`, such as `clock`."""
        defaults = {"secrets": MemorySecrets(), "extra_token": TOKEN}
        services = Services(store=store, **defaults | services)
        return cls(Api(services, areas), services=services)

    def dated_token(self, as_of, **options):
        return issue_dated_token(self.services.secrets, as_of, now=self.services.clock(), **options)

    def get(self, path, /, *, token=..., headers=None, **query):
        return self.request("GET", path, token=token, headers=headers, **query)

    def post(self, path, body=b"", /, *, token=..., headers=None, **query):
        return self.request("POST", path, body, token=token, headers=headers, **query)

    def request(self, method, path, body=b"", /, *, token=..., headers=None, **query):
        """A body that is not bytes is sent as JSON."""
        token = self.token if token is ... else token
        sent = {"host": "127.0.0.1", "content-type": "application/json"}
        sent |= {"authorization": f"Bearer {token}"} if token else {}
        sent |= {name.lower(): value for name, value in (headers or {}).items()}
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        answer = self.handler(http_event(method, target, sent.items(), raw))
        received = {name.lower(): value for name, value in answer["headers"].items()}
        return Answer(answer["statusCode"], received, body_of(answer))


@contextmanager
def serving(handler):
    """Serves a handler on a free loopback port, and gives its address."""
    with LoopbackServer(handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server.url
        finally:
            server.shutdown()
            thread.join()


class McpClient:
    """The official client, without the `await`s."""

    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, name, /, **arguments):
        """A `CallToolResult`, which the client has checked against the tool's output schema."""
        return self.portal.call(self.client.call_tool, name, arguments)


def mcp_over_http(url, *, token=TOKEN, revision=NEWEST):
    """`revision` is any that the server speaks, or "auto" to let the client find out."""
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    @asynccontextmanager
    async def transport():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(
                headers=headers, trust_env=False, verify=ssl.create_default_context(), timeout=60
            ) as http,
            streamable_http_client(url, http_client=http) as streams,
        ):
            yield streams

    return _connected(transport(), revision)


def mcp_over_stdio(*arguments, revision=NEWEST, env=None, program=("-m", "canary")):
    """Starts `canary ARGUMENTS` in this test's environment, and so on its home."""
    from mcp.client.stdio import StdioServerParameters, stdio_client

    server = StdioServerParameters(
        command=sys.executable,
        args=[*program, *map(str, arguments)],
        env=dict(os.environ) | (env or {}),
    )
    return _connected(stdio_client(server, errlog=sys.__stderr__), revision)


@contextmanager
def _connected(transport, revision):
    from unittest.mock import patch

    from anyio.from_thread import start_blocking_portal
    from mcp import Client

    handshake = revision in HANDSHAKE_REVISIONS
    # The client has no setting for the revision that its handshake offers.
    offered = revision if handshake else HANDSHAKE_REVISIONS[-1]
    client = Client(transport, mode="legacy" if handshake else revision, read_timeout_seconds=60)
    with (
        patch("mcp.client.session.LATEST_HANDSHAKE_VERSION", offered),
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(client),
    ):
        assert revision in ("auto", client.protocol_version)
        yield McpClient(portal, client)
