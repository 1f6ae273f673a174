"""Writing files that only their owner can read, and that a crash never leaves in part."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

_OTHERS = 0o077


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


def make_private_folder(folder: Path) -> None:
    """With any parents that are missing. A folder that exists is left as it is."""
    if not folder.is_dir() and folder != folder.parent:
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def make_private(path: Path) -> None:
    """With all that it holds. A folder is closed last, so a closed one needs no second look."""
    # Some file systems have no modes, and another job may remove a file meanwhile.
    with suppress(PermissionError, FileNotFoundError):
        if os.name == "posix" and (mode := path.stat().st_mode) & _OTHERS:
            for inner in path.iterdir() if path.is_dir() else ():
                if not inner.is_symlink():
                    make_private(inner)
            path.chmod(mode & ~_OTHERS)
