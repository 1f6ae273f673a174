"""What a refresh is handed. Settings are read when a step needs them, so that a bad one fails
that step alone, and so that no secret has to travel between steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from canary.app.refresh.settings import FlexSettings
from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.hedging.jobs.fetch.run import Fetcher
from canary.hedging.jobs.live import Deciders
from canary.hedging.model.market.records import Kind
from canary.prices.vendors.registry import PriceSource

STEP_SECONDS = 900
"""All that a Lambda has."""
WORK_SECONDS = 480
"""After this a step begins no new symbol."""


def _no_fetcher(kind: Kind) -> Fetcher:
    raise BadInput(f"This refresh was given no source of {kind}.")


@dataclass(frozen=True, kw_only=True)
class Services:
    store: Store
    clock: Callable[[], datetime]
    flex: Callable[[], FlexSettings]
    source_names: Callable[[], Sequence[str]]
    price_sources: Callable[[], Sequence[PriceSource]]
    deciders: Deciders
    progress: Callable[[str], None] = lambda _: None
    fetcher: Callable[[Kind], Fetcher] = _no_fetcher
    send_digest: Callable[[str, str], None] | None = None
    """Takes the subject and the text."""
