"""A home's settings and secrets to what the refresh needs."""

import time
from collections.abc import Callable

from canary.app.refresh.services import Services
from canary.app.refresh.settings import FlexSettings, load_settings
from canary.app.wiring.home import Home, aws_client
from canary.app.wiring.models import open_decider
from canary.app.wiring.pool import fetcher_for
from canary.app.wiring.prices import price_sources, source_names
from canary.common.environment import environment


def flex_settings(home: Home) -> FlexSettings:
    return load_settings(home.store, home.secrets)


def refresh_services(
    home: Home,
    *,
    sleep: Callable[[float], None] = time.sleep,
    progress: Callable[[str], None] = lambda _: None,
) -> Services:
    """`sleep` serves only the vendors' own short pauses."""
    return Services(
        store=home.store,
        clock=home.clock,
        flex=lambda: flex_settings(home),
        source_names=lambda: source_names(home),
        price_sources=lambda: price_sources(home, sleep=sleep),
        deciders=lambda name, parameters: open_decider(home, name, parameters, nightly=True),
        progress=progress,
        fetcher=lambda kind: fetcher_for(home, kind, sleep=sleep),
        send_digest=_publish if environment.digest_topic else None,
    )


def _publish(subject: str, text: str) -> None:
    from canary.common.store.aws import aws_errors

    with aws_errors():
        aws_client("sns").publish(TopicArn=environment.digest_topic, Subject=subject, Message=text)
