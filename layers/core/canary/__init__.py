"""Canary: a review of past trading decisions (Edge), and a pair-hedging test bench.

`from canary import Canary` is the Python interface. Each name is imported when it is first used.
"""

TYPE_CHECKING = False  # Importing `typing` would take longer than importing this package.
if TYPE_CHECKING:
    from canary.app.interface import Canary
    from canary.common.errors import (
        BadInput,
        CanaryError,
        LostIndex,
        NewerFormat,
        NotFound,
        StoreUnavailable,
        Unreadable,
    )

__all__ = [
    "BadInput",
    "Canary",
    "CanaryError",
    "LostIndex",
    "NewerFormat",
    "NotFound",
    "StoreUnavailable",
    "Unreadable",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'canary' has no attribute {name!r}")
    from importlib import import_module

    home = "canary.app.interface" if name == "Canary" else "canary.common.errors"
    return getattr(import_module(home), name)
