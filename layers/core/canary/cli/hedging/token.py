"""`token`: what opens the tools of `canary serve` or a stack, up to one date."""

from datetime import date, timedelta
from typing import Annotated

import typer

from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.options import option
from canary.cli.output import note, print_json, say


def token(
    context: typer.Context,
    as_of: Annotated[date, day_option(help="The last date that the token can see.")],
    hours: Annotated[int, option("N", "How long it lasts.", min=1, max=366 * 24)] = 24,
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
