"""A backtest's services in either home."""

from typing import Any

from canary.app.wiring.home import Home
from canary.app.wiring.models import language_models, list_prices, look_here_for_modules
from canary.hedging.jobs.backtest import Services


def backtest_services(home: Home) -> Services:
    def outside(*arguments: Any) -> Any:
        from canary.app.agent import outside_agent  # It brings the whole API with it.

        return outside_agent(home, *arguments)

    if local := home.stack is None:
        look_here_for_modules()
    return Services(
        store=home.store,
        clock=home.clock,
        models=language_models(home),
        list_price=list_prices(home),
        allow_own=local,
        outside=outside if local else None,
    )
