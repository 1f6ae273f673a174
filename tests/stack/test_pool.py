"""moto runs the pool's nightly steps, with the real handler held to its role."""

from dataclasses import replace
from datetime import date

from canary.app.wiring.home import lambda_home
from canary.common.store.health import read_health
from canary.hedging.store.market.coverage import market_contents
from canary.prices.store.settings import write_source_names
from tests.support import vendors as vendor
from tests.support.documents import CONTACT, Sources
from tests.support.loopback import Answer
from tests.support.nights import Clock, configure
from tests.support.stack import deployed


def test_the_nights_keep_up_what_was_fetched_and_resume_the_rest(canary, monkeypatch, capsys):
    prices = {symbol: {date(2026, 3, 2): 60} for symbol in ("KO", "PEP")}
    with deployed() as stack, Sources() as sources, vendor.Vendors(prices) as vendors:
        handler = stack.module("refresh")
        monkeypatch.setattr(handler, "lambda_home", lambda: replace(lambda_home(), clock=Clock()))
        configure(monkeypatch, sources.environment | {"CANARY_ALPACA_URL": vendors.url})
        sources.quota = 0
        canary("--stack", stack.name, "hedging", "pool", "KO", "PEP")
        assert (
            canary("--stack", stack.name, "hedging", "fetch", "--start", "2026-02-01").status == 0
        )

        monkeypatch.delenv("CANARY_EDGAR_CONTACT")
        monkeypatch.delenv("CANARY_PRICES_EODHD_TOKEN")
        write_source_names(stack.store, ["alpaca"])
        stack.secrets.put("prices/alpaca/key_id", vendor.KEY_ID)
        stack.secrets.put("prices/alpaca/secret_key", vendor.SECRET_KEY)
        stack.secrets.put("prices/eodhd/token", vendor.TOKEN)
        for symbol in ("KO", "PEP"):
            document = sources.file(symbol, "10-K", "2026-02-20T09:00")
            sources.tell(symbol, "2026-03-02T09:00-05:00", "News")
        sources.faults[document] = [Answer("<h1>Down for maintenance</h1>")]

        def night():
            sources.quota = 1
            finished = stack.execute("refresh", {})
            held = market_contents(stack.store).symbols
            return finished, [(each.prices, each.filings, each.news) for each in held]

        first, held = night()
        assert (first.status, held) == ("FAILED", [(1, 1, 1), (1, 0, 0)])
        assert first.cause.startswith("Filings: PEP 10-K of 2026-02-20")
        assert read_health(stack.store).partial_failure is None

        second, held = night()
        assert (second.status, held) == ("SUCCEEDED", [(1, 1, 1), (1, 1, 1)])

    everything = repr(first.history) + repr(second.history) + capsys.readouterr().out
    assert not any(private in everything for private in (vendor.TOKEN, CONTACT))
