"""What a refresh is handed. Settings are read when a step needs them, so that a bad one fails
that step alone, and so that no secret has to travel between steps."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from canary.app.refresh.settings import FlexSettings, load_settings
from canary.app.wiring.home import Home
from canary.app.wiring.models import open_decider
from canary.app.wiring.prices import source_names


@dataclass
class Services:
    home: Home
    sleep: Callable[[float], None] = time.sleep
    """For the vendors' own short pauses, and on a laptop for the waits between steps."""
    progress: Callable[[str], None] = lambda _: None
    new_flex: FlexSettings | None = None
    new_sources: list[str] | None = None
    """With `new_flex`, what `canary setup` was just told, in place of what is saved."""

    def __post_init__(self) -> None:
        self.store, self.clock = self.home.store, self.home.clock
        self.deciders = partial(open_decider, self.home, nightly=True)

    def flex(self) -> FlexSettings:
        return self.new_flex or load_settings(self.store, self.home.secrets)

    def source_names(self) -> list[str]:
        return source_names(self.home) if self.new_sources is None else self.new_sources
