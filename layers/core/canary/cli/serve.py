"""`canary serve`: the API's own handler and the web page, on loopback."""

import errno
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Annotated
from urllib.parse import quote

import typer

from canary.app.wiring.home import Home
from canary.cli.common import home_of
from canary.cli.output import note, say
from canary.common.environment import environment
from canary.common.errors import BadInput

DEFAULT_PORT = 8000

Port = Annotated[
    int,
    typer.Option(min=0, max=65535, metavar="N", help="The port on 127.0.0.1; 0 takes a free one."),
]


def command(context: typer.Context, port: Port = DEFAULT_PORT) -> None:
    """Serve the API, MCP and the web page on this machine, until Ctrl-C.

    The token is CANARY_API_TOKEN, or else a fresh one that is printed. The token of
    `canary token` and dated hedging tokens are accepted too.
    """
    serve_home(home_of(context), port)


def serve_home(home: Home, port: int) -> None:
    """Says where it listens, and returns when interrupted."""
    from canary.app.api import Api
    from canary.app.loopback import LoopbackServer
    from canary.common.api.tokens import new_token

    chosen = environment.api_token
    token = chosen or new_token()
    try:
        server = LoopbackServer(Api(replace(home, extra_token=token)), port)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error.strerror})"
        raise BadInput(f"Port {port} {cause}. Choose another with --port.") from error
    with server, suppress(KeyboardInterrupt):
        say(f"Serving on {server.url}")
        if chosen:
            # A lasting token is not repeated, since this output may end up in a log.
            say("Token:   the value of CANARY_API_TOKEN")
        else:
            say(f"Token:   {token}")
            say(f"Sign in: {server.url}/#token={quote(token)}")
        sys.stdout.flush()
        note("Press Ctrl-C to stop.")
        server.serve_forever()
