"""The API of a home."""

from canary.app.api import Api
from canary.app.wiring.home import Home
from canary.common.api.services import Services


def api_of(home: Home, extra_token: str | None = None) -> Api:
    services = Services(
        store=home.store,
        secrets=home.secrets,
        clock=home.clock,
        extra_token=extra_token,
        cache_secrets=home.stack is not None,
    )
    return Api(services)
