"""An outside agent's tool calls, kept as a transcript like the built-in agent's."""

import json
import threading
from typing import Any

from canary.common.errors import CanaryError
from canary.hedging.deciders.agent.dialogue import MAX_RESULT_CHARS

MAX_CHARS_A_DAY = 400_000


class CallLog:
    """The server's threads write to it, and the loop takes what a day left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[dict[str, str]] = []
        self._chars = self._dropped = 0

    def note(self, tool: str, arguments: Any, outcome: Any) -> None:
        """`outcome` is the reply, or the refusal."""
        refused = isinstance(outcome, CanaryError)
        asked = _text(arguments)
        answer = _text({"error": outcome.message} if refused else {"data": outcome})
        with self._lock:
            if self._chars > MAX_CHARS_A_DAY:
                self._dropped += 1
                return
            self._chars += len(asked) + len(answer)
            self._entries += [
                {"role": "call", "text": asked, "tool": tool},
                {"role": "error" if refused else "result", "text": answer, "tool": tool},
            ]

    def take(self) -> list[dict[str, str]]:
        with self._lock:
            entries, dropped = self._entries, self._dropped
            self._entries, self._chars, self._dropped = [], 0, 0
        more = {"role": "system", "text": f"{dropped:,} more calls were made, and not kept."}
        return [*entries, more] if dropped else entries


def _text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    if len(text) > MAX_RESULT_CHARS:
        text = f"{text[:MAX_RESULT_CHARS]}… (cut here; {len(text):,} characters were sent)"
    return text.encode(errors="replace").decode()
