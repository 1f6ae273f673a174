"""Cboe: the VIX, with no key. One file holds its whole history."""

from datetime import date
from decimal import Decimal

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder
from canary.common.files.intake import FileOptions
from canary.common.files.numbers import DecimalMark
from canary.common.files.unpack import Document
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.source import VendorCloses, Wanted

_PATH = "/api/global/us_indices/daily_prices/VIX_History.csv"


class Cboe(PriceSource):
    name, label, url = "cboe", "Cboe", "https://cdn-api.cboe.com"

    def covers(self, wanted: Wanted) -> bool:
        return wanted.is_vix

    def closes(self, wanted: Wanted) -> VendorCloses:
        closes = {
            d: close for d, close in self._history().items() if wanted.first <= d <= wanted.last
        }
        return VendorCloses("VIX", closes, closes if wanted.for_pool else {})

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
