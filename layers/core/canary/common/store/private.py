"""Files and folders that only their owner can read."""

import os
from contextlib import suppress
from pathlib import Path

_OTHERS = 0o077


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
