"""The vendors by name. A module of this folder joins by defining a `PriceSource`."""

import logging
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from canary.common.environment import variable_for
from canary.common.errors import BadInput
from canary.prices import vendors as folder
from canary.prices.vendors.source import SourceError, VendorCloses, Wanted
from canary.prices.vendors.web import Connection, WebVendor


class PriceSource(ABC):
    """A request raises `SourceError`."""

    name: str
    label: str
    url = ""
    """`CANARY_<NAME>_URL` overrides it."""
    per_minute = 60
    secrets: Mapping[str, str] = {}
    """Their names, under `prices/`, and what to call each in a prompt."""
    local = False
    """It cannot run in Lambda."""

    def __init__(self, keys: Sequence[str | None], url: str, connection: Connection) -> None:
        self._keys, self._connection = keys, connection
        self._web = WebVendor(self.label, url, self.per_minute, connection)

    @property
    def keys(self) -> list[str]:
        """The values of its `secrets`. A missing one fails only when it is used."""
        if not all(self._keys):
            variables = " and ".join(map(variable_for, self.secrets))
            raise SourceError(f"{self.label} needs a key: {variables}.", code="price_key_missing")
        return list(map(str, self._keys))

    @abstractmethod
    def covers(self, wanted: Wanted) -> bool:
        """Whether it is worth asking. Makes no request."""

    @abstractmethod
    def closes(self, wanted: Wanted) -> VendorCloses | None:
        """None when the source does not know the listing."""

    def close(self) -> None:  # noqa: B027
        """Ends any session."""

    def _library(self, name: str) -> Any:
        try:
            library = import_module(name)
        except ImportError:
            raise SourceError(
                f"The {self.name} source runs on your own machine and needs {name}: "
                f"pip install {name}.",
                code="price_source_unavailable",
            ) from None
        logging.getLogger(name).setLevel(logging.CRITICAL)
        return library


@cache
def vendors() -> dict[str, type[PriceSource]]:
    names = (f"{folder.__name__}.{each.name}" for each in pkgutil.iter_modules(folder.__path__))
    members = [each for module in map(import_module, names) for each in vars(module).values()]
    found = [each for each in PriceSource.__subclasses__() if each in members]
    found.sort(key=lambda vendor: (vendor.local, not vendor.secrets, vendor.name))
    return {vendor.name: vendor for vendor in found}


def vendor_named(name: str) -> type[PriceSource]:
    if name not in vendors():
        raise BadInput(
            f"{name[:40]!r} is not a price source. Give none, or any of {', '.join(vendors())}, "
            "separated by commas.",
            code="price_source_unknown",
        )
    return vendors()[name]


def parse_source_names(text: str) -> list[str]:
    """`alpaca, cboe` as a list. `none` is the empty one."""
    names = list(dict.fromkeys(text.lower().replace(",", " ").split()))
    return [] if names == ["none"] else [vendor_named(name).name for name in names]
