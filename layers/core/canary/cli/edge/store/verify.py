"""`canary verify`."""

import typer

from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.flags import with_query
from canary.cli.output import print_json, say
from canary.common.errors import BadInput
from canary.common.figures import counted
from canary.common.store.base import IndexReport
from canary.edge.jobs.upkeep.originals import Rereader
from canary.edge.jobs.upkeep.verify import verify as verify_account
from canary.edge.model.history import Verification
from canary.edge.model.queries import AccountQuery
from canary.edge.store.accounts import read_catalog
from canary.edge.store.names import choices_of, named


@with_query
def command(context: typer.Context, query: AccountQuery, as_json: JsonFlag = False) -> None:
    """Check the index, then rebuild the current review from the kept statements and compare.

    Stores nothing, and exits 1 when an item is damaged or the reviews differ.
    """
    store = home_of(context, checked=False).store
    index, accounts = store.verify_index(), []
    if not index.damaged:
        name = None if query.names_all_accounts else query.account
        accounts = named(store, name, read_catalog(store).accounts)
        if not accounts and (name or not index.items):
            whose = " of that account" * bool(name)
            raise BadInput(f"No statement{whose} is held, so there is nothing to verify.")
    if not as_json:
        _show_index(index)
    rereader = Rereader(store) if accounts else None
    results = [verify_account(store, each, rereader) for each in accounts]
    identical = not index.damaged and all(result.identical for result in results)
    if as_json:
        print_json({"identical": identical, "index": index._asdict(), "accounts": results})
    else:
        for choice, result in zip(choices_of(accounts), results, strict=True):
            _show(choice.label, result)
    raise typer.Exit(0 if identical else 1)


def _show_index(index: IndexReport) -> None:
    say(f"Index: {counted(index.items, 'item')}, and {len(index.damaged) or 'none'} damaged.")
    for name in index.damaged:
        say(f"  {name}")
    if index.damaged:
        say("  Restore a backup of the index, or run `canary rebuild --from-originals`.")


def _show(account: str, result: Verification) -> None:
    verdict = "identical" if result.identical else "different"
    say(f"{account}: rebuilt from {counted(result.originals, 'original')}, and {verdict}.")
    say(f"  published {result.fingerprint}")
    say(f"  rebuilt   {result.rebuilt_fingerprint}")
    for difference in result.differences:
        say(f"  {difference}")
    if not result.identical:
        say("  `canary rebuild --from-originals` publishes the rebuilt review.")
