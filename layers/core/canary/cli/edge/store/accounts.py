"""`canary accounts`."""

from typing import Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, home_of
from canary.cli.output import print_json, print_paragraph, print_section
from canary.cli.root import new_app
from canary.edge.jobs.upkeep.archive import set_archived
from canary.edge.model.reporting import Local
from canary.edge.queries.reader import EdgeReader

app = new_app()

Name = Annotated[str, typer.Argument(metavar="ACCOUNT", help="Its last digits, alias or key.")]


@app.callback(invoke_without_command=True)
def accounts(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the accounts, or put away one that was imported by mistake."""
    if context.invoked_subcommand is None:
        _report(home_of(context), as_json)


@app.command()
def archive(context: typer.Context, account: Name, as_json: JsonFlag = False) -> None:
    """Leave an account out of the review, its state and the price fetch. Nothing is deleted."""
    home = home_of(context)
    key = set_archived(home.store, account, archived=True).key
    _report(home, as_json, f"Its statements are kept. To undo: `canary accounts restore {key}`.")


@app.command()
def restore(context: typer.Context, account: Name, as_json: JsonFlag = False) -> None:
    """Bring an archived account back."""
    from canary.edge.jobs.publish import publish

    home = home_of(context)
    key = set_archived(home.store, account, archived=False).key
    publish(home.store, now=home.clock())
    _report(home, as_json, f"`canary edge --account {key}` shows its review.")


def show_accounts(held: Local, shown: str | None = None) -> None:
    marks = {shown: " (shown below)"} if len(held.accounts) > 1 else {}
    print_section(
        "Accounts", *(f"{e.masked}: {e.key}{marks.get(e.key, '')}" for e in held.accounts)
    )
    print_section("Archived", *(f"{each.masked}: {each.key}" for each in held.archived))


def _report(home: Home, as_json: bool, next_step: str | None = None) -> None:
    held = EdgeReader(home.store).held()
    if as_json:
        print_json(held.model_dump(mode="json", include={"accounts", "archived"}))
    elif held.accounts or held.archived:
        show_accounts(held)
        print_section("Next", next_step)
    else:
        print_paragraph("No account is held. `canary import FILE` adds one.")
