"""Cboe: the VIX, with no key. One file holds its whole history."""

from datetime import date
from decimal import Decimal

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder
from canary.common.files.intake import FileOptions
from canary.common.files.numbers import DecimalMark
from canary.common.files.unpack import Document
from canary.prices.vendors.registry import Vendor
from canary.prices.vendors.source import (
    DailyRow,
    VendorCloses,
    Wanted,
    closes_within,
    wanted_symbol,
)
from canary.prices.vendors.web import Connection, WebVendor

BASE_URL = "https://cdn-api.cboe.com"
_PATH = "/api/global/us_indices/daily_prices/VIX_History.csv"


class Cboe:
    name = "cboe"

    def __init__(self, *, base_url: str = BASE_URL, connection: Connection | None = None) -> None:
        self._web = WebVendor("Cboe", base_url, 60, connection or Connection())

    def covers(self, wanted: Wanted) -> bool:
        return wanted.is_vix

    def closes(self, wanted: Wanted) -> VendorCloses:
        return VendorCloses("VIX", closes_within(wanted, self._history().items()))

    def daily_rows(self, symbol: str, first: date, last: date) -> list[DailyRow]:
        wanted = wanted_symbol(symbol, first, last)
        closes = self.closes(wanted).closes if self.covers(wanted) else {}
        return [
            DailyRow(day, None, None, None, float(close), float(close), None)
            for day, close in sorted(closes.items())
        ]

    def close(self) -> None:
        """There is no session to end."""

    def _history(self) -> dict[date, Decimal]:
        from canary.common.files.table import read_table
        from canary.prices.files.bars import BarFile
        from canary.prices.files.layouts import price_header

        reply = self._web.get(_PATH, redirects=3)
        try:
            table = read_table(price_header(Document.of("Cboe", reply.body)))
            file = BarFile(table, FileOptions("VIX", DateOrder.MDY, DecimalMark.POINT))
            return next((file.prices(bars, bars.columns.close) for bars in file.symbols), {})
        except BadInput:
            raise self._web.unexpected(reply) from None


VENDOR = Vendor(
    Cboe.name, lambda given: Cboe(base_url=given.url, connection=given.connection), BASE_URL
)
