"""`canary accounts`."""

from typing import Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, home_of
from canary.cli.output import print_json
from canary.cli.page import Page
from canary.cli.root import new_app
from canary.edge.model.reporting import Local
from canary.edge.queries.reader import EdgeReader

app = new_app()

Name = Annotated[str, typer.Argument(metavar="ACCOUNT", help="Its key, or its masked number.")]


@app.callback(invoke_without_command=True)
def accounts(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the accounts, or put away one that was imported by mistake."""
    if context.invoked_subcommand is None:
        _report(home_of(context), as_json)


@app.command()
def archive(context: typer.Context, account: Name, as_json: JsonFlag = False) -> None:
    """Leave an account out of the review, its state and the price fetch. Nothing is deleted."""
    from canary.edge.jobs.upkeep.archive import archive_account

    home = home_of(context)
    key = archive_account(home.store, account).key
    _report(home, as_json, f"Its statements are kept. To undo: `canary accounts restore {key}`.")


@app.command()
def restore(context: typer.Context, account: Name, as_json: JsonFlag = False) -> None:
    """Bring an archived account back."""
    from canary.edge.jobs.upkeep.archive import restore_account

    home = home_of(context)
    key = restore_account(home.store, account, now=home.clock()).key
    _report(home, as_json, f"`canary edge --account {key}` shows its review.")


def show_accounts(page: Page, held: Local, shown: str | None = None) -> None:
    page.section("Accounts")
    for each in held.accounts:
        is_shown = len(held.accounts) > 1 and each.key == shown
        page.line(f"{each.masked}: {each.key}" + " (shown below)" * is_shown)
    page.section("Archived")
    for each in held.archived:
        page.line(f"{each.masked}: {each.key}")


def _report(home: Home, as_json: bool, next_step: str | None = None) -> None:
    held = EdgeReader(home.store).held()
    if as_json:
        return print_json(held.model_dump(mode="json", include={"accounts", "archived"}))
    page = Page()
    show_accounts(page, held)
    if not (held.accounts or held.archived):
        page.paragraph("No account is held. `canary import FILE` adds one.")
    if next_step:
        page.blank()
        page.paragraph(next_step)
    return None
