"""An outside agent that speaks only MCP, through the official client, and trades as `momentum`.

It takes its day, its pair and the start of its history from the server's instructions.
"""

import asyncio
import json
import re
import sys
from datetime import date, timedelta
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

LOOKBACK = timedelta(7)


def transport(server):
    if "url" not in server:
        return stdio_client(StdioServerParameters(**server))
    http = httpx2.AsyncClient(headers=server["headers"], trust_env=False)
    return streamable_http_client(server["url"], http_client=http)


async def main(configuration):
    (server,) = json.loads(Path(configuration).read_text())["mcpServers"].values()
    async with Client(transport(server)) as client:
        task = client.instructions
        today = re.search(r"Today is (\S+),", task)[1]

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content

        async def gain(symbol, start):
            rows = await call("get_prices", symbol=symbol, date_start=start, date_end=today)
            prices = [row["price"] for row in rows["result"]]
            return prices[-1] / prices[0]

        if known := re.search(r"left (\w+), right (\w+),", task):
            left, right = known.groups()
        else:
            start = re.search(r"history from (\S+) on", task)[1]
            gains = {s: await gain(s, start) for s in (await call("get_stock_pool"))["symbols"]}
            left, right = max(gains, key=gains.get), min(gains, key=gains.get)
            await call("select_pair", left=left, right=right, reason="Strongest and weakest.")
        start = str(date.fromisoformat(today) - LOOKBACK)
        ahead = await gain(left, start) > await gain(right, start)
        await call("record_decision", action="LONG_SHORT" if ahead else "SHORT_LONG", reason=".")


asyncio.run(main(sys.argv[-1]))
