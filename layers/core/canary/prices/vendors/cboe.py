"""Cboe: the VIX, with no key. One file holds its whole history."""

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
        from canary.prices.files.reader import PriceFile

        reply = self._web.get(_PATH, redirects=3)
        options = FileOptions("VIX", DateOrder.MDY, DecimalMark.POINT)
        try:
            file = PriceFile(Document.of("Cboe", reply.body), options)
        except BadInput:
            raise self._web.unexpected(reply) from None
        history = file.series[0].packed.unpack()
        closes = {day: history[day] for day in history if wanted.first <= day <= wanted.last}
        return VendorCloses("VIX", closes, closes if wanted.for_pool else {})
