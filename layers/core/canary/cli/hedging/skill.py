"""`skill`: instructions for an agent, and the two scripts that the benchmark's prompts call."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.output import say
from canary.common.errors import BadInput
from canary.common.files.atomic import write_atomically

_SCRIPTS = {"date_offset.py": "date-offset", "upsert_hedging_decision.py": "upsert"}
_OURS = b"Installed by `canary hedging skill`"


def skill(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Such as skills/hedging.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace files of the same names that differ.")
    ] = False,
) -> None:
    """Install the agent's skill and its scripts."""
    contents = {folder.expanduser() / name: text.encode() for name, text in _files().items()}
    for path, content in contents.items():
        old = path.read_bytes() if path.exists() else content
        # A script of ours may name another installation. Instructions may have been edited.
        if not (force or old == content or (path.suffix == ".py" and _OURS in old)):
            raise BadInput(f"{path} exists, and differs. Give --force to replace it.")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, mode=0o777 if path.suffix == ".py" else 0o666)
        say(str(path))


def _files() -> dict[str, str]:
    from canary.hedging.jobs.agent.command import THIS_PROGRAM

    templates = files("canary.cli.hedging") / "templates"
    script = (templates / "script.py.txt").read_text(encoding="utf-8")
    scripts = {
        f"scripts/{name}": script.replace("$COMMAND", command).replace(
            "$PROGRAM", ascii(THIS_PROGRAM)
        )
        for name, command in _SCRIPTS.items()
    }
    return {"SKILL.md": (templates / "SKILL.md").read_text(encoding="utf-8"), **scripts}
