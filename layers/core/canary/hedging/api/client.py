"""Another Canary's hedging tools, reached with a token. This process then holds no data."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

from canary.common.api import mcp
from canary.common.environment import environment
from canary.common.errors import BadInput, CanaryError
from canary.common.net.addresses import address_of
from canary.common.net.http import Http
from canary.hedging.model.market.records import (
    MAX_PREVIEW_CHARS,
    FilingEntry,
    NewsEntry,
    Pool,
    PriceSeries,
    Section,
)
from canary.hedging.model.market.view import MarketView


class RemoteServer(mcp.Server):
    """It passes each MCP message on, so it has whichever tools the token opens."""

    def __init__(self, url: str, as_of: date | None) -> None:
        self._address, self._token = address_of(url, "--url"), environment.hedging_token
        if not self._token:
            raise BadInput("--url needs CANARY_HEDGING_TOKEN. `canary hedging token` issues one.")
        if not (self._address.secure or self._address.loopback):
            raise BadInput(
                f"The token would reach {self._address} unencrypted. Use an https:// address."
            )
        root = url.rstrip("/").removesuffix("/mcp/hedging")
        self._url = f"{root}/mcp/hedging{f'?as_of={as_of}' if as_of else ''}"
        self._http = Http()

    def answer(self, message: Any) -> mcp.Json | None:
        try:
            return self._post(message) if mcp.is_request(message) else None
        except mcp.ProtocolError as error:
            return error.reply_to(message)
        except CanaryError as error:
            return mcp.ProtocolError(mcp.INVALID_REQUEST, error.message).reply_to(message)

    def call(self, tool: str, **arguments: Any) -> Any:
        params = {"name": tool, "arguments": arguments}
        result = self._post({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        if (result := result["result"])["isError"]:
            raise BadInput(result["content"][0]["text"])
        return result["structuredContent"].get("result", result["structuredContent"])

    def _post(self, request: mcp.Json) -> mcp.Json:
        headers = {"Authorization": f"Bearer {self._token}"}
        if revision := mcp.revision_of(request):
            named = (revision, request["method"], (request["params"] or {}).get("name", ""))
            names = ("MCP-Protocol-Version", "Mcp-Method", "Mcp-Name")
            headers |= {k: ascii(str(v))[1:-1] for k, v in zip(names, named, strict=True)}
        reply = self._http.post(self._url, request, headers=headers)
        if isinstance(answer := reply.json(), dict) and "jsonrpc" in answer:
            return answer
        cause = answer.get("message") if isinstance(answer, dict) else None
        raise CanaryError(cause or f"{self._address} does not answer as Canary ({reply.status}).")


def remote_view(url: str, as_of: date) -> MarketView:
    server = RemoteServer(url, as_of)
    pool = server.call("get_stock_pool")
    market = _RemoteMarket(server, pool["symbols"], as_of)
    return MarketView(market, Pool(pool["pool_name"], tuple(pool["symbols"])), as_of)


class _RemoteMarket:
    def __init__(self, server: RemoteServer, pool: Sequence[str], as_of: date) -> None:
        self._call, self._pool = server.call, pool
        self._range = {"date_start": "1900-01-01", "date_end": str(as_of)}
        self._rows = cache(self._ask_rows)

    def prices(self, symbol: str) -> PriceSeries:
        return PriceSeries(*zip(*self._rows("get_prices", symbol), strict=True))

    def news(self, symbol: str) -> Sequence[NewsEntry]:
        rows = self._rows("list_news", symbol, preview_chars=MAX_PREVIEW_CHARS)
        return [NewsEntry(*row) for row in rows]

    def news_text(self, symbol: str, entry: NewsEntry) -> Any:
        return self._call("get_news_by_id", symbol=symbol, id=entry.id)["highlights"]

    def filings(self, symbol: str) -> Sequence[FilingEntry]:
        return [FilingEntry(*row) for row in reversed(self._rows("list_filings", symbol))]

    def filing_text(self, symbol: str, entry: FilingEntry, section: Section) -> Any:
        which = {"date": str(entry.date), "document_type": entry.document_type}
        return self._call("get_filing_section", symbol=symbol, section=section, **which)["content"]

    def suspect_days(self, symbol: str) -> Sequence[Any]:
        return ()

    same_day_spans = suspect_days  # The server's own report tells of both.

    def _ask_rows(self, tool: str, symbol: str, **more: Any) -> list[tuple[Any, ...]]:
        """Each row's values from its date on, which is the order of our own records."""
        rows = (
            self._call(tool, symbol=symbol, **self._range, **more) if symbol in self._pool else []
        )
        return [(date.fromisoformat(row["date"]), *list(row.values())[2:]) for row in rows]
