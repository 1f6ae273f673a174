"""The sample broker, taught corporate actions, grants, taxes, futures and accruals."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from canary.common.calendars.nyse import is_session, previous_session
from canary.prices.model.venues import BY_EXCHANGE
from canary.sample import rows, statement, totals
from canary.sample.books import Books
from canary.sample.contracts import BASE_CURRENCY, Contract
from canary.sample.ledger import ONE, ZERO, Delivery, Ledger, Payment
from canary.sample.quotes import _EUROPEAN_HOLIDAYS, Quotes, Walk
from canary.sample.rows import (
    FIRST_TRADE_ID,
    FIRST_TRANSACTION_ID,
    day_text,
    described,
    owner,
    plain,
)

TRANSACTION_TAX = "French Daily Trade Charge Tax"
_ACTION_TIME = time(20, 25)
_TAKEOVER_PREMIUM = Decimal("1.02")
_TAX_RATE = Decimal("0.003")
_SPIN_OFF_FALL = 1.2


class Reorganization(NamedTuple):
    """A spin-off (`SO`), a merger (`TC`) or a reverse split (`RS`), by the broker's codes."""

    kind: str
    stock: Contract
    day: date
    """The first day after it. Only a spin-off leaves `stock` listed."""
    into: Contract | None = None
    """`None` in a merger for cash."""
    ratio: Decimal = Decimal(1)
    """New shares for each old one."""


class Leg(NamedTuple):
    """What a spin-off, a merger or a reverse split did to one holding."""

    number: int
    action: int
    """Shared by the legs of one event."""
    event: Reorganization
    stock: Contract
    quantity: Decimal
    value: Decimal
    proceeds: Decimal = ZERO
    realized: Decimal = ZERO

    @property
    def day(self) -> date:
        return self.event.day


@dataclass
class EventfulLedger(Ledger):
    legs: list[Leg] = field(default_factory=list)
    grants: list[Delivery] = field(default_factory=list)
    taxes: list[Payment] = field(default_factory=list)


def eventful(ledger):
    return EventfulLedger(**vars(ledger))


def is_open(contract, day):
    venue = BY_EXCHANGE.get(contract.exchange)
    return venue.calendar.is_session(day) if venue and venue.calendar else is_session(day)


class EventfulQuotes(Quotes):
    def __init__(self, *terms, reorganizations):
        self.reorganizations = reorganizations
        super().__init__(*terms)
        self._rates["GBP"] = self._path("GBP", Walk(1.27, 0.0, 0.004), self._days, places=4)

    def _closes_of(self, stock, walk):
        days = self._sessions
        if stock.currency != BASE_CURRENCY:
            usual = (day for day in self._days if (day.month, day.day) not in _EUROPEAN_HOLIDAYS)
            days = sorted({*usual, *(day for day in self._days if is_open(stock, day))})
        ratios = {split.day: split.ratio for split in self.splits if split.stock == stock}
        listed, delisted = date.min, date.max
        for kind, old, day, into, ratio in self.reorganizations:
            if stock == old and kind == "SO":
                ratios[day] = _SPIN_OFF_FALL
            elif stock == old:
                delisted = day
            elif stock == into and kind != "TC":
                listed = day
                ratios[day] = float(ratio)
        path = self._path(stock.symbol, walk, days, ratios=ratios)
        return {
            d: close for d, close in path.items() if listed <= d < delisted and is_open(stock, d)
        }


class EventfulBooks(Books):
    def __init__(self, *terms):
        super().__init__(*terms)
        self.ledger = EventfulLedger()
        self.dividend_accruals = self.interest_accruals = ZERO

    def tax_purchase(self, stock, paid):
        """Charged by the day, in a row of its own."""
        self.pay(TRANSACTION_TAX, -round(paid * _TAX_RATE, 2), stock)
        self.ledger.taxes.append(self.ledger.payments.pop())

    def grant(self, stock, quantity):
        self.transfer(stock, quantity)
        self.ledger.grants.append(self.ledger.transfers.pop())

    def open_day(self, day):
        super().open_day(day)
        for event in self.quotes.reorganizations:
            if event.day == day and self.held(event.stock):
                self._reorganize(event)

    def close_day(self):
        """A future's notional was taken from cash: adding it back leaves the daily settlements."""
        super().close_day()
        end = self.ledger.days[-1]
        for held in (each for each in end.positions if each.contract.category == "FUT"):
            end.balances[held.contract.currency] += held.value
        self.ledger.days[-1] = end._replace(
            cash=sum(amount * self.quotes.rate(c, end.day) for c, amount in end.balances.items()),
            dividend_accruals=self.dividend_accruals,
            interest_accruals=self.interest_accruals,
        )

    def _reorganize(self, event: Reorganization) -> None:
        """New shares take over the old ones' cost, except in a spin-off, where they have none."""
        old, new, action = event.stock, event.into, next(self._numbers)
        held, cost = self.held(old), ZERO
        if event.kind != "SO":
            value = held * self.quotes.close(old, event.day)
            proceeds = ZERO if new else round(value * _TAKEOVER_PREMIUM, 2)
            cost = self._lots.pop(old).cost
            self._cash[old.currency] += proceeds
            realized = ZERO if new else proceeds - cost
            self.ledger.legs.append(
                Leg(next(self._numbers), action, event, old, -held, -value, proceeds, realized)
            )
        if new is None:
            return
        shares, close = held * event.ratio, self.quotes.close(new, event.day)
        self._lots[new].move(shares, cost)
        self.ledger.legs.append(
            Leg(next(self._numbers), action, event, new, shares, shares * close)
        )
        if fraction := shares % ONE:
            eve = datetime.combine(previous_session(event.day), _ACTION_TIME)
            sale = self._fill(self.new_order(), new, eve, -fraction, close)
            self._post(sale._replace(kind="FracShare"))


def mark_to_market(period, quotes):
    """A grant counts as shares that came in, and a merger's cash as shares that went out."""
    sold = [Delivery(leg.number, leg.day, leg.stock, ZERO, -leg.proceeds) for leg in period.legs]
    transfers, payments = period.transfers + period.grants + sold, period.payments + period.taxes
    return totals.mark_to_market(replace(period, transfers=transfers, payments=payments), quotes)


def change_in_nav(period, marked):
    lines = totals.change_in_nav(
        replace(period, transfers=period.transfers + period.grants), marked
    )
    granted = sum((grant.value for grant in period.grants), ZERO)
    taxes = sum((tax.amount * tax.rate for tax in period.taxes), ZERO)
    return lines | {
        "assetTransfers": lines["assetTransfers"] - granted,
        "grantActivity": granted,
        "transactionTax": taxes,
        "fxTranslation": lines["fxTranslation"] - taxes,
    }


def sections(heading, period, quotes):
    account = heading.account
    usual, marked = statement.sections(heading, period, quotes), mark_to_market(period, quotes)
    legs = [reorganization(account, leg) for leg in period.legs]
    return usual | {
        "Trades": (trade(account, fill) for fill in period.fills),
        "CorporateActions": [*usual["CorporateActions"], *legs],
        "StockGrantActivities": (grant(account, each) for each in period.grants),
        "TransactionTaxes": (transaction_tax(account, tax) for tax in period.taxes),
        "": [rows.change_in_nav(heading, change_in_nav(period, marked))],
        "MTMPerformanceSummaryInBase": (
            rows.marked_to_market(account, period.days[-1].day, *row) for row in marked.items()
        ),
    }


def trade(account, fill):
    """A remainder's sale has no id. A future costs nothing to hold: only its result is paid."""
    row = rows.trade(account, fill)
    if fill.kind == "FracShare":
        return row.replace(f'tradeID="{FIRST_TRADE_ID + fill.number}"', 'tradeID=""')
    if fill.contract.category == "FUT":
        paid, worth = fill.proceeds + fill.commission, fill.quantity * fill.close
        settled = paid + worth * fill.contract.multiplier
        return row.replace(f'netCash="{plain(paid)}"', f'netCash="{plain(settled)}"')
    return row


def reorganization(account: str, leg: Leg) -> str:
    """The text begins with the old stock, which in a spin-off has no row of its own."""
    (kind, old, day, new, ratio), stock = leg.event, leg.stock
    gets, gives = ratio.as_integer_ratio()
    deed = {"SO": "SPINOFF ", "RS": "SPLIT", "TC": "MERGED(Acquisition)"}[kind]
    terms = f"{gets} FOR {gives}" if new else "FOR CASH"
    text = f"{old.symbol}({old.isin}) {deed} {terms} ({stock.symbol}, SAMPLE, {stock.isin})"
    about = described(stock).replace(stock.description, text)
    return (
        f"<CorporateAction {owner(account, stock.currency)} {about} "
        f'reportDate="{day_text(day)}" dateTime="{day_text(previous_session(day))};202500" '
        f'actionDescription="{text}" amount="{plain(-leg.proceeds)}" '
        f'proceeds="{plain(leg.proceeds)}" value="{plain(leg.value)}" '
        f'quantity="{plain(leg.quantity)}" fifoPnlRealized="{plain(leg.realized)}" mtmPnl="0" '
        f'code="" type="{kind}" transactionID="{FIRST_TRANSACTION_ID + leg.number}" '
        f'actionID="{150_000_000 + leg.action}" levelOfDetail="DETAIL" />'
    )


def grant(account: str, delivery: Delivery) -> str:
    day = day_text(delivery.day)
    return (
        f"<StockGrantActivity {owner(account, BASE_CURRENCY)} {described(delivery.stock)} "
        f'reportDate="{day}" activityDescription="Stock Award Grant for Cash Deposit" '
        f'awardDate="{day}" vestingDate="{day_text(delivery.day + timedelta(days=365))}" '
        f'quantity="{plain(delivery.quantity)}" '
        f'price="{plain(delivery.value / delivery.quantity)}" value="{plain(delivery.value)}" />'
    )


def transaction_tax(account: str, tax: Payment) -> str:
    assert tax.stock is not None
    day = day_text(tax.day)
    return (
        f"<TransactionTax {owner(account, tax.currency, tax.rate)} {described(tax.stock)} "
        f'date="{day}" taxDescription="{tax.type}" reportDate="{day}" '
        f'taxAmount="{plain(tax.amount)}" tradeId="{FIRST_TRADE_ID + tax.number}" tradePrice="0" '
        'source="STANDALONE" code="" />'
    )
