"""Settings and secrets to price sources."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from canary.app.wiring.home import Home
from canary.common.environment import environment, variable_for
from canary.common.errors import BadInput
from canary.common.net.addresses import address_of
from canary.prices.store.settings import read_source_names
from canary.prices.vendors.registry import PriceSource, vendor_named, vendors
from canary.prices.vendors.registry import parse_source_names as parse_source_names
from canary.prices.vendors.web import Connection

Source = TypeVar("Source", bound=PriceSource)

SOURCE_SECRETS = {name: vendor.secrets for name, vendor in vendors().items()}


def source_names(home: Home) -> list[str]:
    """`CANARY_PRICE_SOURCE`, else the stored setting, else none."""
    if named := environment.price_sources:
        return parse_source_names(named)
    return read_source_names(home.store)


def price_sources(
    home: Home, names: Sequence[str] | None = None, *, sleep: Callable[[float], None] = time.sleep
) -> list[PriceSource]:
    """The named sources, else the configured ones."""
    chosen = map(vendor_named, source_names(home) if names is None else names)
    return [open_source(home, vendor, sleep) for vendor in chosen]


def open_source(home: Home, vendor: type[Source], sleep: Callable[[float], None]) -> Source:
    keys = [vendor_key(home, secret) for secret in vendor.secrets]
    url = vendor.url and base_url(vendor.name, vendor.url)
    return vendor(keys, url, Connection(sleep=sleep, clock=home.clock))


def vendor_key(home: Home, name: str) -> str | None:
    """The environment also wins when a laptop feeds a stack."""
    return environment.override(name) or home.secrets.get(name)


def base_url(name: str, default: str) -> str:
    variable = variable_for(f"{name}/url")
    url = environment.override(f"{name}/url") or default
    address = address_of(url, variable)
    if not (address.secure or address.loopback):
        raise BadInput(f"{variable} must be an https:// address.", code="bad_address")
    return url
