"""Flex rows with the attributes, and in the order, that the broker writes them."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from canary.common.calendars.nyse import next_session
from canary.sample.contracts import BASE_CURRENCY, Contract
from canary.sample.ledger import ZERO, DayEnd, Delivery, Fill, Payment, Position
from canary.sample.quotes import Quotes
from canary.sample.totals import Figures

FIRST_TRADE_ID = 7_100_000_000
_FIRST_ORDER_ID = 3_700_000_000
_PURPOSES = {"Broker Interest Received": " CREDIT INT", "Broker Interest Paid": " DEBIT INT"}
FIRST_TRANSACTION_ID = 31_000_000_000
_METALS = 'serialNumber="" deliveryType="" commodityType="" fineness="0.0" weight="0.0"'
_EVENTS = {"Ep": "Expiration", "A": "Assignment", "Ex": "Exercise"}


class Heading(NamedTuple):
    account: str
    first: date
    last: date
    generated: datetime
    """New York time, as the broker prints it."""

    @property
    def period(self) -> str:
        return f'fromDate="{day_text(self.first)}" toDate="{day_text(self.last)}"'


def plain(number: Decimal) -> str:
    """No exponent, no trailing zeros and no negative zero."""
    return f"{number.normalize():f}" if number else "0"


def day_text(day: date | None) -> str:
    return f"{day.year}{day.month:02d}{day.day:02d}" if day else ""


def time_text(at: datetime) -> str:
    return f"{day_text(at)};{at.hour:02d}{at.minute:02d}{at.second:02d}"


def order_reference(fill: Fill) -> str:
    return f"guard-{_FIRST_ORDER_ID + fill.order.number}" if fill.order.bucket else ""


def owner(account: str, currency: str, rate: Decimal = Decimal(1)) -> str:
    return (
        f'accountId="{account}" acctAlias="" model="" currency="{currency}" '
        f'fxRateToBase="{plain(rate)}"'
    )


@lru_cache(maxsize=1024)
def _identity(contract: Contract) -> str:
    under = contract.underlying
    return (
        f'assetCategory="{contract.category}" subCategory="{contract.kind}" '
        f'symbol="{contract.symbol}" description="{contract.description}" '
        f'conid="{contract.conid}" securityID="{contract.isin}" '
        f'securityIDType="{"ISIN" if contract.isin else ""}" cusip="" isin="{contract.isin}" '
        f'figi="" listingExchange="{contract.exchange}" '
        f'underlyingConid="{under.conid if under else ""}" '
        f'underlyingSymbol="{(under or contract).symbol}" '
        f'underlyingSecurityID="{under.isin if under else ""}" '
        f'underlyingListingExchange="{under.exchange if under else ""}" '
        'issuer="" issuerCountryCode=""'
    )


def _right(contract: Contract) -> str:
    return contract.kind if contract.underlying else ""


def described(contract: Contract) -> str:
    return (
        f'{_identity(contract)} multiplier="{contract.multiplier}" '
        f'strike="{contract.strike or ""}" expiry="{day_text(contract.expiry)}" '
        f'putCall="{_right(contract)}" principalAdjustFactor=""'
    )


def trade(account: str, fill: Fill) -> str:
    contract, original, booked = fill.contract, fill.cancels, fill.kind == "BookTrade"
    side = "BUY" if (original or fill).quantity > 0 else "SELL"
    transaction = FIRST_TRANSACTION_ID + fill.number
    is_forex = contract.category == "CASH"
    marked = ZERO if is_forex else fill.quantity * fill.close * contract.multiplier + fill.proceeds
    return (
        f"<Trade {owner(account, contract.currency, fill.rate)} {_identity(contract)} "
        f'tradeID="{"" if original else FIRST_TRADE_ID + fill.number}" '
        f'multiplier="{contract.multiplier}" relatedTradeID="" strike="{contract.strike or ""}" '
        f'reportDate="{day_text(fill.reported)}" expiry="{day_text(contract.expiry)}" '
        f'dateTime="{time_text(fill.time)}" putCall="{_right(contract)}" '
        f'tradeDate="{day_text(fill.time)}" principalAdjustFactor="" '
        f'settleDateTarget="{day_text(next_session(fill.time.date()))}" '
        f'transactionType="{fill.kind}" exchange="{"--" if booked else contract.exchange}" '
        f'quantity="{plain(fill.quantity)}" tradePrice="{plain(fill.price)}" '
        f'tradeMoney="{plain(-fill.proceeds)}" proceeds="{plain(fill.proceeds)}" taxes="0" '
        f'ibCommission="{plain(fill.commission)}" ibCommissionCurrency="{contract.currency}" '
        f'netCash="{plain(ZERO if is_forex else fill.proceeds + fill.commission)}" '
        f'closePrice="{plain(fill.close)}" openCloseIndicator="{fill.indicator}" '
        f'notes="{fill.note}" cost="{plain(fill.basis)}" '
        f'fifoPnlRealized="{plain(fill.realized)}" mtmPnl="{plain(marked)}" {_origin(original)} '
        f'buySell="{side}{" (Ca.)" if original else ""}" clearingFirmID="" '
        f'ibOrderID="{transaction if booked else _FIRST_ORDER_ID + fill.order.number}" '
        f'transactionID="{transaction}" ibExecID="{fill.execution_id}" relatedTransactionID="" '
        f'rtn="" brokerageOrderID="{"" if booked else f"00c0ffee.{fill.order.parent:08x}.0001"}" '
        f'orderReference="{order_reference(fill)}" volatilityOrderLink="" exchOrderId="N/A" '
        f'extExecID="N/A" orderTime="{"" if booked else time_text(fill.time)}" openDateTime="" '
        'holdingPeriodDateTime="" whenRealized="" whenReopened="" levelOfDetail="EXECUTION" '
        f'changeInPrice="0" changeInQuantity="0" orderType="{"" if booked else "LMT"}" '
        f'traderID="" isAPIOrder="{"Y" if fill.order.bucket else "N"}" accruedInt="0" '
        f'initialInvestment="" positionActionID="" {_METALS} />'
    )


def _origin(fill: Fill | None) -> str:
    if fill is None:
        return (
            'origTradePrice="0" origTradeDate="" origTradeID="" origOrderID="0" '
            'origTransactionID="0"'
        )
    return (
        f'origTradePrice="{plain(fill.price)}" origTradeDate="{day_text(fill.time)}" '
        f'origTradeID="{FIRST_TRADE_ID + fill.number}" '
        f'origOrderID="{_FIRST_ORDER_ID + fill.order.number}" '
        f'origTransactionID="{FIRST_TRANSACTION_ID + fill.number}"'
    )


def option_event(account: str, fill: Fill) -> str:
    """The broker repeats each booked trade here: the option's row, and any stock delivered."""
    delivery = "Buy" if fill.quantity > 0 else "Sell"
    kind = _EVENTS[fill.note] if fill.contract.underlying else delivery
    return (
        f"<OptionEAE {owner(account, fill.contract.currency, fill.rate)} "
        f'{described(fill.contract)} date="{day_text(fill.time)}" transactionType="{kind}" '
        f'quantity="{plain(fill.quantity)}" tradePrice="{plain(fill.price)}" '
        f'markPrice="{plain(fill.close)}" proceeds="{plain(fill.proceeds)}" commisionsAndTax="0" '
        f'costBasis="{plain(fill.basis)}" realizedPnl="{plain(fill.realized)}" fxPnl="0" '
        f'tradeID="{FIRST_TRADE_ID + fill.number}" />'
    )


def open_position(account: str, day: date, position: Position) -> str:
    contract = position.contract
    each = plain(round(position.cost / position.quantity / contract.multiplier, 9))
    return (
        f"<OpenPosition {owner(account, contract.currency, position.rate)} "
        f'{described(contract)} reportDate="{day_text(day)}" '
        f'position="{plain(position.quantity)}" markPrice="{plain(position.mark)}" '
        f'positionValue="{plain(position.value)}" openPrice="{each}" costBasisPrice="{each}" '
        f'costBasisMoney="{plain(position.cost)}" '
        f'fifoPnlUnrealized="{plain(position.value - position.cost)}" '
        f'side="{"Long" if position.quantity > 0 else "Short"}" levelOfDetail="SUMMARY" '
        'openDateTime="" holdingPeriodDateTime="" vestingDate="" code="" originatingOrderID="" '
        f'originatingTransactionID="" accruedInt="" {_METALS} />'
    )


def prior_close(account: str, day: date, contract: Contract, quotes: Quotes) -> str:
    close, rate = quotes.close(contract, day), quotes.rate(contract.currency, day)
    return (
        f"<PriorPeriodPosition {owner(account, contract.currency, rate)} {described(contract)} "
        f'date="{day_text(day)}" price="{plain(close)}" />'
    )


def equity(account: str, end: DayEnd) -> str:
    about = f'currency="{BASE_CURRENCY}" reportDate="{day_text(end.day)}"'
    held = {"cash": end.cash, "stock": end.worth("STK"), "options": end.worth("OPT")}
    accrued = {"dividendAccruals": end.dividend_accruals, "interestAccruals": end.interest_accruals}
    amounts = {**held, **accrued, "total": end.equity}
    return _summary("EquitySummaryByReportDateInBase", account, about, amounts)


def change_in_nav(heading: Heading, amounts: Figures) -> str:
    about = f'currency="{BASE_CURRENCY}" {heading.period}'
    return _summary("ChangeInNAV", heading.account, about, amounts)


def cash_report(heading: Heading, currency: str, amounts: Figures) -> str:
    level = "BaseCurrency" if currency == "BASE_SUMMARY" else "Currency"
    about = f'currency="{currency}" levelOfDetail="{level}" {heading.period}'
    return _summary("CashReportCurrency", heading.account, about, amounts)


def marked_to_market(account: str, day: date, subject: Contract | str, amounts: Figures) -> str:
    """`subject` is a contract, or the description of a row that has none."""
    if isinstance(subject, Contract):
        about = f'{described(subject)} reportDate="{day_text(day)}"'
    else:
        about = f'assetCategory="" symbol="" description="{subject}" conid=""'
    return _summary("MTMPerformanceSummaryUnderlying", account, about, amounts)


def _summary(tag: str, account: str, about: str, amounts: Figures) -> str:
    figures = " ".join(f'{name}="{plain(amount)}"' for name, amount in amounts.items())
    return f'<{tag} accountId="{account}" acctAlias="" model="" {about} {figures} />'


def cash_transaction(account: str, payment: Payment) -> str:
    # A field that the query selects is on every row, blank or not.
    purpose = _PURPOSES.get(payment.type, "")
    no_stock = f'symbol="" description="GENERATED SAMPLE{purpose}" conid=""'
    about = described(payment.stock) if payment.stock else no_stock
    day = day_text(payment.day)
    return (
        f"<CashTransaction {owner(account, payment.currency, payment.rate)} {about} "
        f'dateTime="{day}" settleDate="{day}" amount="{plain(payment.amount)}" '
        f'type="{payment.type}" tradeID="" code="" '
        f'transactionID="{FIRST_TRANSACTION_ID + payment.number}" reportDate="{day}" '
        'levelOfDetail="DETAIL" />'
    )


def transfer(account: str, delivery: Delivery) -> str:
    day, value = day_text(delivery.day), plain(delivery.value)
    return (
        f"<Transfer {owner(account, BASE_CURRENCY)} {described(delivery.stock)} "
        f'reportDate="{day}" date="{day}" dateTime="{day}" settleDate="{day}" type="ACATS" '
        f'direction="{"IN" if delivery.quantity > 0 else "OUT"}" company="--" '
        f'quantity="{plain(delivery.quantity)}" transferPrice="0" '
        f'positionAmount="{value}" positionAmountInBase="{value}" cashTransfer="0" code="" '
        f'transactionID="{FIRST_TRANSACTION_ID + delivery.number}" levelOfDetail="TRANSFER" />'
    )


def split(account: str, delivery: Delivery) -> str:
    """Only the added shares are reported, and the stamp is that of the evening before."""
    stock, eve = delivery.stock, delivery.day - timedelta(days=1)
    return (
        f"<CorporateAction {owner(account, stock.currency)} {described(stock)} "
        f'reportDate="{day_text(delivery.day)}" dateTime="{day_text(eve)};202500" '
        f'actionDescription="{stock.symbol}({stock.isin}) SPLIT" amount="0" proceeds="0" '
        f'value="0" quantity="{plain(delivery.quantity)}" fifoPnlRealized="0" mtmPnl="0" code="" '
        f'type="FS" transactionID="{FIRST_TRANSACTION_ID + delivery.number}" '
        f'actionID="{150_000_000 + delivery.number}" levelOfDetail="DETAIL" />'
    )


def security(contract: Contract) -> str:
    return f'<SecurityInfo currency="{contract.currency}" {described(contract)} code="" />'


def conversion_rate(day: date, currency: str, rate: Decimal) -> str:
    return (
        f'<ConversionRate reportDate="{day_text(day)}" fromCurrency="{currency}" '
        f'toCurrency="{BASE_CURRENCY}" rate="{plain(rate)}" />'
    )
