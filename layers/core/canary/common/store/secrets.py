"""Secrets: SSM Parameter Store on AWS, the environment or an owner-only file on a laptop.

Names look like `flex/token`. Their first part is what a function's role is granted.
"""

import os
from pathlib import Path
from typing import Protocol

from canary.common.environment import environment
from canary.common.errors import BadInput, StoreUnavailable
from canary.common.files.atomic import make_private_folder, write_atomically


class Secrets(Protocol):
    def get(self, name: str) -> str | None: ...

    def put(self, name: str, value: str) -> None: ...


class LocalSecrets:
    """One file for each secret. The environment wins over the file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str) -> str | None:
        if value := environment.override(name):
            return value
        path = self._path(name)
        try:
            if os.name == "posix" and path.stat().st_mode & 0o077:
                raise BadInput(f"Other users can read the secret {path}. Run chmod 600 on it.")
            return path.read_text(encoding="utf-8").strip() or None
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StoreUnavailable(f"{path} cannot be read: {error.strerror}.") from error

    def put(self, name: str, value: str) -> None:
        make_private_folder(self._folder)
        write_atomically(self._path(name), value.encode())

    def _path(self, name: str) -> Path:
        return self._folder / name.replace("/", ".")
