"""Starting an outside agent for one day. Its command is split into words, and no shell sees it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import Event

from canary.common.errors import BadInput

# Each value that a day hands over: its placeholder, and its variable.
VARIABLES = {
    "date": "TARGET_DATE",
    "first_day": "IS_FIRST_DAY",
    "mcp_config": "MCP_CONFIG",
    "mcp_url": "CANARY_MCP_URL",
    "model": "HEDGING_MODEL",
    "output_root": "HEDGING_OUTPUT_ROOT",
    "pair": "HEDGING_PAIR",
    "prompt": "HEDGING_PROMPT",
}
THIS_PROGRAM = [sys.executable, "-E", "-P", "-m", "canary"]
"""Starts this installation of Canary, whatever the caller's folder and Python variables."""
SCRIPTS = {".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".r", ".jl"}
_APPENDED = ["{date}", "{first_day}", "{mcp_config}"]
_PLACEHOLDER = re.compile(rf"\{{({'|'.join(VARIABLES)})\}}")
_SHELL_WORDS = {"|", "||", "&&", ";", ">", ">>", "<", "2>&1"}
_NO_AWS = {
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
}
_STANDARD_ERROR = 2


def words_of(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise BadInput(f"--agent-cmd cannot be split into words: {error}.") from None
    if not words or shutil.which(words[0]) is None:
        raise BadInput(f"--agent-cmd: {''.join(words[:1])!r} is not a program that can be run.")
    if shell := _SHELL_WORDS.intersection(words):
        raise BadInput(
            f"--agent-cmd is not run by a shell, so {min(shell)!r} would be a plain argument. "
            "Put the pipeline in a script."
        )
    return words if any(map(_PLACEHOLDER.search, words)) else words + _APPENDED


def agent_environment(*, on_stack: bool) -> dict[str, str]:
    """This process's, less all that names or opens the store, the data and the real pool."""
    dropped = ("CANARY_", "HEDGING_", "OLDPWD", *(["AWS_"] if on_stack else []))
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    if Path(".venv").is_dir():  # uv would install the project there from the agent's own folder.
        kept["UV_NO_SYNC"] = "1"
    return kept | (_NO_AWS if on_stack else {})


def run_command(
    command: str,
    values: Mapping[str, str],
    environ: Mapping[str, str],
    *,
    folder: Path,
    timeout: float,
    stopping: Event,
) -> str | None:
    """What went wrong, if anything. The agent's output goes to standard error."""
    words = [_seen_from(folder, word) for word in words_of(command)]
    words = [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in words]
    variables = {VARIABLES[name]: value for name, value in values.items()}
    try:
        agent = subprocess.Popen(
            words,
            cwd=folder,
            env={**environ, **variables, "PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=_STANDARD_ERROR,
            start_new_session=True,
        )
    except OSError as error:
        raise BadInput(f"--agent-cmd: {words[0]} cannot be run: {error.strerror}.") from None
    deadline = time.monotonic() + timeout
    try:
        while agent.poll() is None:
            if stopping.wait(0.01):
                raise KeyboardInterrupt
            if time.monotonic() > deadline:
                return f"it was stopped after {timeout:g} s"
    finally:
        _end(agent)
    return f"it exited with status {agent.returncode}" if agent.returncode else None


def _seen_from(folder: Path, word: str) -> str:
    """A path as the agent needs it in its own folder."""
    path, here = Path(word), Path.cwd()
    if path.is_relative_to(here):  # A program may write beside itself.
        copy = folder / path.relative_to(here)
        is_copied = os.access(copy, os.R_OK) and copy.is_file() and folder in copy.resolve().parents
        return str(copy) if is_copied else word
    return str(path.absolute()) if word.startswith("../") else word


def _end(agent: "subprocess.Popen[bytes]") -> None:
    """Its children go too: one that lived on could write into a later day."""
    if sys.platform == "win32":
        agent.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(agent.pid, signal.SIGKILL)
    agent.wait()
