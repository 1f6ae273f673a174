import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import urllib3

from canary.app.wiring.home import open_home
from canary.common.api.tokens import TOKEN_HASH, token_hash


@contextmanager
def served(**variables):
    """`canary serve` as its own process, and the lines that it greets with."""
    command = [sys.executable, "-m", "canary", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **pipes) as process:
        try:
            greeting = ""
            while (line := process.stdout.readline()) and "Ctrl-C" not in line:
                greeting += line
            yield process, greeting
        finally:
            process.kill()


def status(greeting, token):
    """404 for a token that is let in."""
    url = re.search(r"Serving on (\S+)", greeting)[1]
    response = urllib3.request(
        "GET", f"{url}/nowhere", headers={"Authorization": f"Bearer {token}"}
    )
    assert json.loads(response.data).keys() == {"code", "message"}
    return response.status


def test_serve_prints_a_fresh_token_and_follows_the_issued_one(canary):
    with served() as (_, greeting):
        fresh = re.search(r"Sign in: http://127\.0\.0\.1:\d+/#token=(\S+)", greeting)[1]
        first = canary("token").out.strip()
        assert [status(greeting, token) for token in (fresh, first, "other")] == [404, 404, 401]

        second = canary("token", "--json").json["token"]
        assert [status(greeting, token) for token in (fresh, first, second)] == [404, 401, 404]


def test_a_chosen_token_is_accepted_and_not_printed_and_ctrl_c_ends_quietly():
    # A shell's background jobs inherit SIGINT as ignored, unless it has a handler here.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with served(CANARY_API_TOKEN="my-own-token-of-some-length") as (process, greeting):
        signal.signal(signal.SIGINT, before)
        assert "my-own-token-of-some-length" not in greeting
        assert status(greeting, "my-own-token-of-some-length") == 404

        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stdout.read()) == (0, "")


def test_a_port_in_use_is_named(canary):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = canary("serve", "--port", port)

    assert outcome.status == 1
    assert f"Port {port} is in use. Choose another with --port." in outcome.err


def test_a_token_that_no_header_can_carry_is_refused(canary, monkeypatch):
    monkeypatch.setenv("CANARY_API_TOKEN", "gehëim")

    assert "CANARY_API_TOKEN must be printable ASCII" in canary("serve", "--port", 0).err


def test_the_token_command_keeps_a_hash_and_revokes_dated_tokens_only_when_asked(canary):
    secrets = open_home().secrets
    secrets.put("api/signing-key", "first")

    token = canary("token").out.strip()
    assert (secrets.get(TOKEN_HASH), secrets.get("api/signing-key")) == (token_hash(token), "first")

    canary("token", "--revoke-dated")
    assert secrets.get("api/signing-key") != "first"
