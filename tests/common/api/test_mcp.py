import io
import json
from datetime import date

import pytest

from canary.common.api.limits import MAX_REQUEST_BYTES
from canary.common.api.mcp import REVISIONS
from canary.common.api.mcp_transports import serve_stdio
from tests.support import toy_api
from tests.support.api import NEWEST, ApiClient, mcp_over_http, mcp_over_stdio, serving

META = {
    "io.modelcontextprotocol/protocolVersion": NEWEST,
    "io.modelcontextprotocol/clientCapabilities": {},
}
NO_CAPABILITIES = {"io.modelcontextprotocol/protocolVersion": NEWEST}


@pytest.fixture
def api(store):
    return ApiClient.of(store, areas=toy_api.AREAS)


@pytest.fixture
def client(api):
    with serving(api.handler) as url, mcp_over_http(f"{url}/mcp/hedging") as client:
        yield client


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def texts(result):
    return [block.text for block in result.content]


@pytest.mark.parametrize("revision", [*REVISIONS, "auto"])
def test_the_official_client_lists_and_calls_over_http(api, revision):
    with serving(api.handler) as url, mcp_over_http(f"{url}/mcp/hedging", revision=revision) as mcp:
        assert all(tool.annotations.read_only_hint for tool in mcp.tools().values())
        result = mcp.call("word", size=2, letter="é")
        assert mcp.client.protocol_version == (NEWEST if revision == "auto" else revision)

    assert result.structured_content == {"text": "éé"}
    assert texts(result) == ['{"text":"éé"}']


@pytest.mark.parametrize("revision", ["2024-11-05", NEWEST])
def test_the_official_client_lists_and_calls_over_stdio_whatever_a_tool_prints(revision):
    with mcp_over_stdio(program=[toy_api.__file__], revision=revision) as mcp:
        assert mcp.tools()["word"].input_schema["properties"]["size"]["minimum"] == 0
        assert mcp.call("noisy", line="é\n").structured_content == {"line": "é\n"}


def test_lists_and_nulls_are_wrapped_as_the_official_server_wraps_them(client):
    import anyio
    from mcp.server.mcpserver import MCPServer

    official = MCPServer("toy")

    @official.tool()
    def words(size: int) -> list[toy_api.Word]:
        return [toy_api.Word(text="a")] * size

    @official.tool()
    def maybe(size: int) -> toy_api.Word | None:
        return toy_api.Word(text="a" * size) if size else None

    for name in ("words", "maybe"):
        for size in (0, 2):
            theirs = anyio.run(official.call_tool, name, {"size": size})
            ours = client.call(name, size=size)
            assert ours.structured_content == theirs.structured_content
            assert list(map(json.loads, texts(ours))) == [theirs.structured_content["result"]]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("word", {"sise": 1}, "Unknown argument 'sise'. Did you mean size?"),
        ("word", {"size": -1}, "size should be greater than or equal to 0, not -1."),
        ("missing", {}, "There is no such word."),
        ("broken", {}, "The tool failed. The server's log has the cause."),
    ],
)
def test_a_failed_call_is_a_result_that_names_the_cause(client, name, arguments, cause):
    result = client.call(name, **arguments)

    assert (result.is_error, texts(result)) == (True, [cause])


@pytest.mark.parametrize("name", ["wordz", "wörd"])  # The client sends the second in base64.
def test_an_unknown_tool_is_an_error_of_the_protocol(client, name):
    from mcp import MCPError

    with pytest.raises(MCPError, match=f"Unknown tool '{name}'. Did you mean word") as refused:
        client.call(name)

    assert refused.value.code == -32602


@pytest.mark.parametrize(
    ("header", "status"),
    [("=?base64?d29yZA==?=", 200), ("=?base64?d29yZHM=?=", 400), ("=?base64?d29y!ZA==?=", 400)],
)
def test_a_name_in_base64_is_decoded_before_it_is_compared(api, header, status):
    message = request("tools/call", name="word", arguments={"size": 1}, _meta=META)
    headers = {"MCP-Protocol-Version": NEWEST, "Mcp-Method": "tools/call", "Mcp-Name": header}

    answer = api.post("/mcp/hedging", message, headers=headers)

    assert answer.status == status
    assert status == 200 or answer.json["error"]["code"] == -32020


def test_a_request_without_capabilities_is_refused_on_stdio_too():
    reply = toy_api.server().answer(request("tools/list", _meta=NO_CAPABILITIES))

    assert reply["error"]["code"] == -32602
    assert "clientCapabilities" in reply["error"]["message"]


def test_a_reply_too_large_for_lambda_is_refused_whole(client):
    # The word is sent twice: as structured content, and as text.
    result = client.call("word", size=3_100_000)

    assert result.is_error
    assert result.structured_content is None
    assert "Narrow the date range" in texts(result)[0]


def test_tools_see_the_date_of_the_token(api):
    token = api.dated_token(date(2026, 1, 5))
    with (
        serving(api.handler) as url,
        mcp_over_http(f"{url}/mcp/hedging?as_of=2026-03-01", token=token) as mcp,
    ):
        result = mcp.call("dates")

    assert (result.structured_content, texts(result)) == (
        {"result": ["2026-01-05"]},
        ['["2026-01-05"]'],
    )


def test_ping_notifications_and_batches_are_answered(api):
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    pong = {"jsonrpc": "2.0", "id": 7, "result": {}}

    assert api.post("/mcp/hedging", request("ping")).json == pong
    assert api.post("/mcp/hedging", [notification, request("ping")]).json == [pong]
    accepted = api.post("/mcp/hedging", notification)
    assert (accepted.status, accepted.body) == (202, b"")


def test_an_unknown_revision_in_a_handshake_is_offered_the_newest_that_has_one(api):
    answer = api.post("/mcp/hedging", request("initialize", protocolVersion="2023-01-01"))

    assert answer.json["result"]["protocolVersion"] == "2025-11-25"


@pytest.mark.parametrize(
    ("message", "headers", "status", "code"),
    [
        (b"{", {}, 400, -32700),
        (b"[" * 100_000, {}, 400, -32700),
        ([], {}, 400, -32600),
        ({"id": 1, "method": "ping"}, {}, 400, -32600),
        (request("ping") | {"id": True}, {}, 400, -32600),
        (request("ping") | {"params": [1]}, {}, 200, -32602),
        (request("tools/call", name=["word"]), {}, 200, -32602),
        (request("prompts/list"), {}, 200, -32601),
        (request("ping"), {"MCP-Protocol-Version": "2030-01-01"}, 400, -32022),
        (request("tools/call", name="wordz"), {}, 200, -32602),
        (request("tools/list"), {"MCP-Protocol-Version": NEWEST}, 400, -32602),
        (
            request("tools/list", _meta=NO_CAPABILITIES),
            {"MCP-Protocol-Version": NEWEST, "Mcp-Method": "tools/list"},
            400,
            -32602,
        ),
        (request("tools/list", _meta=META), {}, 400, -32020),
        (
            request("tools/call", name="word", _meta=META),
            {"MCP-Protocol-Version": NEWEST, "Mcp-Method": "tools/call", "Mcp-Name": "words"},
            400,
            -32020,
        ),
        (
            request("ping", _meta=META),
            {"MCP-Protocol-Version": NEWEST, "Mcp-Method": "ping"},
            404,
            -32601,
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_message_outside_the_protocol_gets_its_error(api, message, headers, status, code):
    answer = api.post("/mcp/hedging", message, headers=headers)

    assert (answer.status, answer.json["error"]["code"]) == (status, code)


@pytest.mark.parametrize(
    ("origin", "status"), [("http://127.0.0.1", 200), ("https://other.example", 403), ("null", 403)]
)
def test_only_our_own_origin_may_call(api, origin, status):
    assert api.post("/mcp/hedging", request("ping"), headers={"Origin": origin}).status == status


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_there_is_no_stream_and_no_session(api, method):
    answer = api.request(method, "/mcp/hedging")

    assert (answer.status, answer.headers["allow"]) == (405, "POST")


def test_stdio_carries_on_after_a_bad_line():
    lines = [b"not json", b"", b"x" * (3 * MAX_REQUEST_BYTES), json.dumps(request("ping")).encode()]
    sink = io.BytesIO()

    serve_stdio(toy_api.server(), io.BytesIO(b"\r\n".join(lines)), sink)

    replies = [json.loads(line) for line in sink.getvalue().splitlines()]
    assert [reply.get("error", {}).get("code") for reply in replies] == [-32700, -32600, None]
