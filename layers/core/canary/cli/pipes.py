"""Standard output and error, when they lead to a pipe or a file that may stop taking text."""

import io
import sys
from typing import Any

from canary.common.errors import CanaryError


class _Pipe(io.FileIO):
    """After one failure it drops what it is given, or Python would fail again as it exits."""

    _has_failed = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self._has_failed else super().write(data)
        except BrokenPipeError:  # A reader that leaves early, as `head` does, stops no work.
            return len(data)
        except OSError as error:
            self._has_failed = True
            raise CanaryError(f"The output cannot be written: {error.strerror}.") from None


def guard_output() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is getattr(sys, f"__{name}__") and stream and not stream.isatty():
            pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            text = io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=by_line)
            setattr(sys, name, text)
