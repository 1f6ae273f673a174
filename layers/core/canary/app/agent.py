"""An outside agent at work: its folder, its server, and the token that opens one day of it."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from canary.app.api import Api
from canary.app.loopback import LoopbackServer
from canary.app.tokens import issue_dated_token
from canary.app.wiring.home import Home
from canary.common.api.routing import App
from canary.common.api.services import Services
from canary.common.environment import Environment
from canary.common.files.atomic import write_atomically
from canary.hedging.api.routes import add_tools
from canary.hedging.api.tools import NAME
from canary.hedging.deciders.agent.briefing import ANSWERS
from canary.hedging.deciders.agent.outside import CommandDecider, Visit
from canary.hedging.deciders.base import today
from canary.hedging.jobs.agent.command import THIS_PROGRAM, agent_environment, run_command, words_of
from canary.hedging.jobs.agent.folder import FILE_LIST, AgentFolder
from canary.hedging.store.runs_folder import DEFAULT_ROOT

_TOKEN, _AS_OF = (vars(Environment)[name].name for name in ("hedging_token", "as_of"))
_LONGEST_PAUSE = 60


class _DayKeys(dict[str, str]):
    """A signing key that is never written down, and is dropped when its day's start has ended."""

    put = dict.__setitem__


@dataclass(frozen=True, kw_only=True)
class _DayServices(Services):
    visit: Callable[[], Visit]


def register(app: App, services: _DayServices) -> None:
    """The tools are all that this server has, and they see only the visit's own market."""
    add_tools(
        app,
        lambda tool, arguments: services.visit().call(tool, arguments, app.as_of),
        ANSWERS,
        lambda: services.visit().task,
    )


@contextmanager
def outside_agent(
    home: Home,
    decider: CommandDecider,
    command: str,
    model: str,
    kept: Path,
    stopping: threading.Event,
    results: Path | None = None,
) -> Iterator[CommandDecider]:
    """The decider, able to start `command`.

    The files that it writes go to `kept`. `results` is the user's folder for a single run.
    """
    keys, visits, here = _DayKeys(), list[Visit](), Path.cwd()
    services = _DayServices(
        store=home.store, secrets=keys, clock=home.clock, visit=lambda: visits[-1]
    )
    api = Api(services, {__name__: ("/mcp/hedging", "/api/hedging/tools")})
    # A script that names the result folder by a relative path finds the private one there.
    inside = results and here in results.resolve().parents and results.resolve().relative_to(here)

    def program(visit: Visit) -> str | None:
        if visit.attempt and stopping.wait(min(2 ** (visit.attempt - 1), _LONGEST_PAUSE)):
            raise KeyboardInterrupt
        visits[:], day = [visit], today(visit.view)
        lifetime = timedelta(seconds=decider.timeout + 60)
        token = issue_dated_token(keys, day, now=home.clock(), lifetime=lifetime)
        url, configuration = f"{server.url}/mcp/hedging", folder.parent / "mcp.json"
        servers = {NAME: _mcp_server(decider.transport, url, token, str(day))}
        write_atomically(configuration, json.dumps({"mcpServers": servers}, indent=2).encode())
        values = {
            "date": str(day),
            "first_day": str(visit.first_day).lower(),
            "mcp_config": str(configuration),
            "mcp_url": url,
            "model": own.begin(day, visit.run, model),
            "output_root": str(own.results),
            "pair": ",".join(visit.pair or ()),
            "prompt": visit.task,
        }
        environ = agent_environment(on_stack=bool(home.stack)) | {_TOKEN: token, _AS_OF: str(day)}
        trouble = run_command(
            command, values, environ, folder=folder, timeout=decider.timeout, stopping=stopping
        )
        keys.clear()
        if visit.decision:
            return None
        if trouble:
            trouble += f" (if it needs another file of this folder, list that in {FILE_LIST})"
        fault = own.take_answer(visit, results and results / "rejected")
        return "; ".join(filter(None, (fault, trouble)))

    scratch = TemporaryDirectory(prefix="canary-agent-", ignore_cleanup_errors=True)
    with scratch, LoopbackServer(api) as server:
        folder = Path(scratch.name).resolve() / "work"
        own = AgentFolder(folder, inside or DEFAULT_ROOT, kept, words_of(command))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield decider.starting(program)
        finally:
            server.shutdown()
            own.keep()


def _mcp_server(transport: str, url: str, token: str, day: str) -> dict[str, Any]:
    """It names no store and no file, so editing it opens nothing that the token does not."""
    if transport == "http":
        return {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}
    program, *arguments = [*THIS_PROGRAM, "mcp", "hedging", "--as-of", day, "--url", url]
    return {"command": program, "args": arguments, "env": {_TOKEN: token}}
