"""The routes and flags that programs rely on, as the code has them. `make reference` saves them."""

import json
import tempfile
from pathlib import Path

import typer.main

from canary.cli.root import COMMANDS, app, load_command
from canary.common.store.folder import FolderStore
from tests.support.api import ApiClient

HERE = Path(__file__).parent


def openapi():
    with tempfile.TemporaryDirectory() as folder:
        document = ApiClient.of(FolderStore(Path(folder))).get("/openapi.json").json
    return json.dumps(document, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def flags():
    """A line for each argument and option of each command."""
    lines = list(_own_flags("canary", typer.main.get_command(app)))
    for name in COMMANDS:
        lines += _all_flags(f"canary {name}", load_command(name))
    return "".join(f"{line}\n" for line in sorted(lines))


def _all_flags(path, command):
    yield from _own_flags(path, command)
    for name, below in getattr(command, "commands", {}).items():
        yield from _all_flags(f"{path} {name}", below)


def _own_flags(path, command):
    yield path
    for each in command.params:
        is_option = each.param_type_name == "option"
        words = ["/".join([*each.opts, *each.secondary_opts]) if is_option else f"<{each.name}>"]
        if is_option and not each.is_flag:
            words.append(each.metavar or "VALUE")
        if each.multiple or each.nargs < 0:
            words.append("...")
        if each.required:
            words.append("(required)")
        elif each.default is not None and each.default is not False:
            words.append(f"(default {each.default})")
        yield " ".join([path, *words])


SAVED = {"openapi.json": openapi, "flags.txt": flags}

if __name__ == "__main__":
    for file, current in SAVED.items():
        (HERE / file).write_text(current(), encoding="utf-8")
