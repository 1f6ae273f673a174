"""What the routes are handed. They never find out which home it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from canary.common.store.base import Store
from canary.common.store.secrets import Secrets

INTERFACE_VERSION = "1.0"
"""Of the routes and tools, as OpenAPI and MCP report it."""


@dataclass(frozen=True, kw_only=True)
class Services:
    store: Store
    secrets: Secrets
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    extra_token: str | None = field(default=None, repr=False)
    """Accepted as the owner's token. `canary serve` has one for as long as it runs."""
    cache_secrets: bool = False
    """Set where reading a secret is a network call."""
