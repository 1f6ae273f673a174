"""What an action does to a position."""

from collections.abc import Iterable
from typing import Any

from canary.hedging.model.runs.run import Action, DayRecord, Pair

LEG_WEIGHT = 0.5

_SIDES = {Action.LONG_SHORT: 1, Action.SHORT_LONG: -1, Action.CLOSE: 0}


def side_after(side: int, action: Action) -> int:
    """A side is +1 when long the left leg, -1 when short it, and 0 when flat."""
    return _SIDES.get(action, side)


def side_of(records: Iterable[DayRecord]) -> int:
    """The side held after the last of these records."""
    side = 0
    for record in records:
        side = side_after(side, record.action)
    return side


def open_position(pair: Pair, direction: Action, left: float, right: float) -> dict[str, Any]:
    """Half of one unit of money in each leg, rounded as the benchmark rounds."""
    stake = _SIDES[direction] * LEG_WEIGHT
    return {
        "direction": direction.value,
        "shares": {pair.left: round(stake / left, 8), pair.right: round(-stake / right, 8)},
        "entry_prices": {pair.left: round(left, 4), pair.right: round(right, 4)},
    }
