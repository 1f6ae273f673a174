"""The broker's own daily bars, from a running TWS or IB Gateway. Read-only, and by conid."""

from collections.abc import Callable
from datetime import date
from typing import Any

from canary.common.calendars.nyse import new_york_day
from canary.common.environment import environment
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.source import (
    NOT_SUBSCRIBED,
    Bars,
    SourceError,
    VendorCloses,
    Wanted,
    volumes_in,
)

HOST, PORT, CLIENT_ID = "127.0.0.1", 7496, 47
_PAUSE = 0.5
_TIMEOUT = 60
_NO_SUCH_CONTRACT = 200


class Ibkr(PriceSource):
    name, label, local = "ibkr", "TWS", True
    _ib: Any = None

    def covers(self, wanted: Wanted) -> bool:
        return not (wanted.for_pool and wanted.mapped)  # Without a conid it finds only US shares.

    def closes(self, wanted: Wanted) -> VendorCloses | None:
        contract = self._contract(wanted)
        if contract is None:
            return None
        # TRADES bars are adjusted for splits and not for dividends.
        bars = self._bars(contract, wanted.first, "TRADES")
        total = self._bars(contract, wanted.first, "ADJUSTED_LAST") if wanted.with_dividends else {}
        closes, adjusted = (wanted.closes_in(each, "close") for each in (bars, total))
        return VendorCloses(wanted.listing.symbol, closes, adjusted, volumes_in(bars, "volume"))

    def close(self) -> None:
        if self._ib is not None:
            self._ib.disconnect()
            self._ib = None

    def _contract(self, wanted: Wanted) -> Any:
        api = self._library("ib_async")
        name = wanted.exact or wanted.listing.conid
        if name.isdecimal():
            sought = api.Contract(conId=int(name))
        elif name == "VIX":
            sought = api.Index("VIX", "CBOE", "USD")
        else:
            currency = wanted.listing.currency or "USD"
            sought = api.Stock(name.replace(".", " "), "SMART", currency)
        details = self._ask(lambda ib: ib.reqContractDetails(sought))
        return details[0].contract if details else None

    def _bars(self, contract: Any, first: date, what: str) -> Bars:
        """Up to now, because adjusted bars cannot be had with an end date."""
        days = (new_york_day(self._connection.clock()) - first).days + 1
        duration = f"{days} D" if days <= 365 else f"{-(-days // 365)} Y"
        self._connection.sleep(_PAUSE)
        bars = self._ask(
            lambda ib: ib.reqHistoricalData(
                contract, "", duration, "1 day", what, useRTH=True, timeout=0
            )
        )
        return {bar.date: vars(bar) for bar in bars}

    def _ask(self, request: Callable[[Any], list[Any]]) -> list[Any]:
        ib = self._connected()
        try:
            return request(ib)
        except self._library("ib_async").RequestError as error:
            said = error.message.lower()
            if error.code == _NO_SUCH_CONTRACT or "no data" in said:
                return []
            if "pacing" in said:
                raise SourceError(
                    "TWS asks for fewer requests.", code="price_rate_limited"
                ) from None
            if "permission" in said or "subscri" in said:
                raise SourceError(
                    "Your IBKR login has no market data subscription for some exchanges.",
                    code=NOT_SUBSCRIBED,
                ) from None
            raise SourceError(f"TWS refused a request for bars (error {error.code}).") from None
        except OSError:
            self.close()
            raise SourceError("TWS stopped answering.") from None

    def _connected(self) -> Any:
        if self._ib is None:
            api = self._library("ib_async")
            host, port = environment.ibkr_host or HOST, environment.ibkr_port or PORT
            client_id = environment.ibkr_client_id or CLIENT_ID
            ib = api.IB()
            try:
                ib.connect(host, port, client_id, readonly=True, fetchFields=api.StartupFetchNONE)
            except OSError:
                raise SourceError(
                    f"No TWS or IB Gateway answers at {host}:{port}. Start it and enable its API, "
                    "or set CANARY_IBKR_PORT (TWS: 7496, Gateway: 4001; paper: 7497, 4002).",
                    code="price_source_unavailable",
                ) from None
            ib.RaiseRequestErrors = True
            ib.RequestTimeout = _TIMEOUT
            self._ib = ib
        return self._ib
