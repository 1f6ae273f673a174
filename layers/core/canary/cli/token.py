"""`canary token`: the owner's token for the API."""

from typing import Annotated

import typer

from canary.app.tokens import issue_owner_token, replace_signing_key
from canary.cli.common import JsonFlag, home_of
from canary.cli.output import note, print_json, say
from canary.common.api.access import TRUSTED_FOR


def command(
    context: typer.Context,
    revoke_dated: Annotated[
        bool, typer.Option("--revoke-dated", help="Also end every dated hedging token.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Issue the API token, replacing the one before it.

    Only its hash is kept, so it is shown this once. Standard output holds the token alone.
    """
    home = home_of(context)
    if revoke_dated:
        replace_signing_key(home.secrets)
    issued = issue_owner_token(home.secrets)
    url = home.outputs.get("ApiUrl")
    if as_json:
        print_json({"token": issued, "url": url})
    else:
        say(issued)
    ended = "earlier tokens, dated ones included," if revoke_dated else "an earlier token"
    when = f"within {TRUSTED_FOR.total_seconds():.0f} seconds" if home.stack else "at once"
    note("Keep this token: it is not shown again.")
    note(f"Access by {ended} ends {when}.")
    note(f"Sign in with it at {url}" if url else "`canary serve` accepts it.")
