"""The invented stocks, and options on them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

BASE_CURRENCY = "USD"


@dataclass(frozen=True, slots=True)
class Contract:
    conid: int
    symbol: str
    currency: str = BASE_CURRENCY
    exchange: str = "NASDAQ"
    category: str = "STK"
    kind: str = "COMMON"
    """The broker's `subCategory`; for an option, its right."""
    multiplier: int = 1
    underlying: "Contract | None" = None
    strike: Decimal = Decimal(0)
    expiry: date | None = None

    def __hash__(self) -> int:
        return self.conid

    @property
    def isin(self) -> str:
        """ZZ is a code that no country has."""
        return f"ZZ{self.conid:010d}" if self.category == "STK" else ""

    @property
    def description(self) -> str:
        if self.underlying and self.expiry:
            return (
                f"{self.underlying.symbol} {self.expiry:%d%b%y} {self.strike} {self.kind}".upper()
            )
        return f"{self.symbol} (GENERATED SAMPLE)"


ALDER = Contract(990_000_101, "ALDER")
BIRCH = Contract(990_000_102, "BIRCH", exchange="NYSE")
CEDAR = Contract(990_000_103, "CEDAR")
GROVE = Contract(990_000_104, "GROVE", exchange="ARCA", kind="ETF")
HAZEL = Contract(990_000_105, "HAZEL", exchange="NYSE")
LARCH = Contract(990_000_106, "LARCH")
MAPLE = Contract(990_000_107, "MAPLE")
ROWAN = Contract(990_000_108, "ROWAN", exchange="NYSE")
SPRUCE = Contract(990_000_109, "SPRUCE")
TANNE = Contract(990_000_110, "TANNE", currency="EUR", exchange="IBIS")
YEW = Contract(990_000_131, "YEW", exchange="NYSE")
EURO = Contract(990_000_199, "EUR.USD", exchange="", category="CASH", kind="")


def option(underlying: Contract, right: str, strike: int, expiry: date) -> Contract:
    """The conid is made of the terms, so that equal terms are one contract."""
    terms = f"{underlying.conid % 100:02d}{expiry:%y%m%d}{'CP'.index(right)}{strike:04d}"
    return Contract(
        conid=int(f"9{terms}"),
        symbol=f"{underlying.symbol:<6}{expiry:%y%m%d}{right}{strike * 1000:08d}",
        exchange="CBOE",
        category="OPT",
        kind=right,
        multiplier=100,
        underlying=underlying,
        strike=Decimal(strike),
        expiry=expiry,
    )
