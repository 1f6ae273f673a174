"""Writing a file so that a crash leaves the old content or the new, never a part."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, body: bytes, *, mode: int = 0o600) -> None:
    """`mode` is the most that the file allows: replacing one never opens it to more users."""
    with suppress(FileNotFoundError):
        mode &= path.stat().st_mode | 0o700
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(body)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if os.name == "posix":
        # The rename must be on disk before an index entry points to it.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
