"""What an agent under test is handed: a dated token, and an MCP configuration that holds it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Annotated, Any

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.mcp import TOKEN_VARIABLE
from canary.cli.hedging.options import this_program
from canary.cli.output import note, print_json, say
from canary.common.store.secrets import Secrets

MAX_HOURS = 366 * 24


def token(
    context: typer.Context,
    as_of: Annotated[date, day_option(help="The last date that the token can see.")],
    hours: Annotated[
        int, typer.Option(min=1, max=MAX_HOURS, metavar="N", help="How long it lasts.")
    ] = 24,
    as_json: JsonFlag = False,
) -> None:
    """Issue a token for the tools, up to one date.

    It opens no later date, no stored run and no Edge data. Standard output holds the token alone.
    """
    from canary.app.tokens import issue_dated_token

    home = home_of(context)
    now, lifetime = home.clock().replace(microsecond=0), timedelta(hours=hours)
    issued = issue_dated_token(home.secrets, as_of, now=now, lifetime=lifetime)
    root = home.outputs.get("ApiUrl", "").rstrip("/")
    url, expires = f"{root}/mcp/hedging" if root else None, now + lifetime
    if as_json:
        print_json(
            {"token": issued, "as_of": str(as_of), "expires": expires.isoformat(), "url": url}
        )
        return
    say(issued)
    note(f"It opens the hedging tools up to {as_of}, until {expires:%Y-%m-%d %H:%M} UTC.")
    note(f"Send it as a bearer token to {url or '/mcp/hedging of `canary serve`'}.")


def mcp_configuration(url: str, dated_token: str, as_of: date, *, http: bool) -> dict[str, Any]:
    """It names no store and no file, so editing it opens nothing that the token does not."""
    from canary.hedging.api.tools import NAME

    server: dict[str, Any]
    if http:
        server = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {dated_token}"}}
    else:
        program, *arguments = this_program()
        server = {
            "command": program,
            "args": [*arguments, "mcp", "hedging", "--as-of", str(as_of), "--url", url],
            "env": {TOKEN_VARIABLE: dated_token},
        }
    return {"mcpServers": {NAME: server}}


class _PassingSecrets:
    """A signing key that is never written down, and so cannot be used to sign a later date."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def put(self, name: str, value: str) -> None:
        self._values[name] = value


@contextmanager
def private_api(
    home: Home, on_tool_call: Callable[[str, Any, Any], None] | None = None
) -> Iterator[tuple[str, Secrets]]:
    """The MCP address of a loopback API that has no owner's token, and the key to its tokens."""
    from canary.app.api import Api
    from canary.app.loopback import LoopbackServer
    from canary.common.api.services import Services

    secrets = _PassingSecrets()
    api = Api(
        Services(
            store=home.store,
            secrets=secrets,
            clock=home.clock,
            on_tool_call=on_tool_call,
        )
    )
    with LoopbackServer(api) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{server.url}/mcp/hedging", secrets
        finally:
            server.shutdown()
