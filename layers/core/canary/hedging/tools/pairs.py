"""The tools that work on one ordered pair."""

import json
from typing import Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from canary.common.errors import BadInput
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day, latest_common_date
from canary.hedging.model.runs.run import LEG_WEIGHT, SIDES, Action, Pair
from canary.hedging.tools.base import Arguments, Day, refuse_later, tool

_DIRECTIONS = (Action.LONG_SHORT, Action.SHORT_LONG)


class Legs(Arguments):
    left: str = Field(description="The pair's first ticker, which LONG_SHORT buys.")
    right: str = Field(description="The pair's second ticker, which LONG_SHORT sells short.")


class PairDay(Legs):
    target_date: Day = Field(description="The date, YYYY-MM-DD.")


class PairAction(Legs):
    action: str = Field(description="LONG_SHORT, SHORT_LONG, HOLD or CLOSE.")
    prices: dict[str, float] = Field(description="A JSON object of both legs' prices, by ticker.")
    current_position: dict[str, Any] | None = Field(
        default=None, description="The object that this tool last returned. Null when flat."
    )


class PairPrices(TypedDict):
    available: bool
    date: str
    prices: dict[str, float]


class TradingDay(TypedDict):
    left: str
    right: str
    date: str
    is_trading_day: bool
    reason: str
    prices: dict[str, float]
    prev_trading_day: str | None
    prev_prices: dict[str, float]
    latest_common_date: str | None
    should_upsert: bool
    missing: NotRequired[list[str]]


@tool
def get_pair_prices(view: MarketView, asked: PairDay) -> PairPrices:
    """Both legs' adjusted closes on one date. available is false unless both have one."""
    pair = view.pair(asked.left, asked.right)
    refuse_later(view, "target_date", asked.target_date)
    prices = _by_ticker(pair, view.pair_prices(pair, asked.target_date))
    return {"available": bool(prices), "date": asked.target_date.isoformat(), "prices": prices}


@tool
def is_pair_trading_day(view: MarketView, asked: PairDay) -> TradingDay:
    """Call this first each day.

    If reason is trading_day, decide and record at prices. If it is weekend or holiday, record
    HOLD at prev_prices. If it is not_loaded or missing_leg, should_upsert is false: record
    nothing. latest_common_date is the newest date that both legs have reached.
    """
    pair, day = view.pair(asked.left, asked.right), asked.target_date
    check = check_day(view, pair, day)
    previous = max((d for d in view.history(pair, end=day, last=2).dates if d < day), default=None)
    latest = latest_common_date(view, pair)
    reply: TradingDay = {
        "left": pair.left,
        "right": pair.right,
        "date": day.isoformat(),
        "is_trading_day": check.reason is Reason.TRADING_DAY,
        "reason": check.reason.value,
        "prices": _by_ticker(pair, view.pair_prices(pair, day)),
        "prev_trading_day": previous.isoformat() if previous else None,
        "prev_prices": _by_ticker(pair, view.pair_prices(pair, previous)) if previous else {},
        "latest_common_date": latest.isoformat() if latest else None,
        "should_upsert": check.prices is not None,
    }
    if check.missing:
        reply["missing"] = list(check.missing)
    return reply


@tool
def apply_pair_action(view: MarketView, asked: PairAction) -> dict[str, Any] | None:
    """Work out the position after an action. Nothing is recorded.

    An entry puts 0.5 in each leg and returns direction, shares and entry_prices. HOLD, or the
    direction already held, returns current_position as it is. CLOSE returns null.
    """
    pair, position = view.pair(asked.left, asked.right), asked.current_position
    action = action_named(asked.action)
    direction = _direction_of(position, pair) if position else None
    if action not in _DIRECTIONS:
        return position if action is Action.HOLD else None
    prices = {ticker.strip().upper(): price for ticker, price in asked.prices.items()}
    for leg in pair:
        # Below this, the number of shares would not be a finite number.
        if prices.get(leg, 0) < 1e-300:
            raise BadInput(f'prices needs a price above zero for {leg}, as in {{"{leg}": 101.5}}.')
    if action is direction:
        return position
    stakes = {pair.left: SIDES[action] * LEG_WEIGHT, pair.right: -SIDES[action] * LEG_WEIGHT}
    return {  # Rounded as the benchmark rounds.
        "direction": action.value,
        "shares": {leg: round(stake / prices[leg], 8) for leg, stake in stakes.items()},
        "entry_prices": {leg: round(prices[leg], 4) for leg in pair},
    }


def action_named(text: str) -> Action:
    action = Action.__members__.get(text.strip().upper())
    if action is None:
        raise BadInput(f"action must be one of {', '.join(Action)}, not {text[:40]!r}.")
    return action


def _by_ticker(pair: Pair, prices: tuple[float, float] | None) -> dict[str, float]:
    return dict(zip(pair, prices, strict=True)) if prices else {}


def _direction_of(position: dict[str, Any], pair: Pair) -> Action:
    """Refuses what cannot be a position in this pair."""
    try:
        json.dumps(position, allow_nan=False)
    except (ValueError, RecursionError):
        raise BadInput("current_position must hold finite numbers only.") from None
    direction = Action.__members__.get(str(position.get("direction")).upper())
    if direction is None or direction not in _DIRECTIONS:
        raise BadInput("current_position.direction must be LONG_SHORT or SHORT_LONG.")
    _legs(position, "entry_prices", pair)
    if _legs(position, "shares", pair).get(pair.left, 0) * SIDES[direction] < 0:
        raise BadInput(
            f"current_position is {direction} in {pair.right}/{pair.left}, not in {pair}. "
            "Keep left and right in the run's order."
        )
    return direction


def _legs(position: dict[str, Any], key: str, pair: Pair) -> dict[str, float]:
    values = position.get(key, {})
    if not isinstance(values, dict) or any(type(v) not in (int, float) for v in values.values()):
        raise BadInput(f"current_position.{key} must be a JSON object of numbers, by ticker.")
    by_ticker = {ticker.strip().upper(): value for ticker, value in values.items()}
    if by_ticker and by_ticker.keys() != set(pair):
        raise BadInput(
            f"current_position belongs to another pair: its {key} name "
            f"{', '.join(by_ticker)[:60]!r}, not {pair.left} and {pair.right}."
        )
    return by_ticker
