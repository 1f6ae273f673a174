"""The benchmark's result file: its name, its layout, and reading one that anybody wrote."""

import json
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from pydantic_core import to_json

from canary.common.checking import iso_day
from canary.common.errors import BadInput
from canary.common.files.text import decode
from canary.hedging.model.market.records import ticker
from canary.hedging.model.runs.run import Action, DayRecord, Pair, Run, Status, Strategy

MAX_FILE_BYTES = 64 * 2**20
MAX_RECORDS = 50_000
MAX_BRACKETS = 2_000_000
"""Two bytes of JSON make a list that takes thirty times as much memory."""
MAX_MODEL_CHARS = 100
YEARS = range(1900, 2401)
"""A masked run's dates begin in 2301."""
MIN_PRICE, MAX_PRICE = 1e-9, 1e12

_RECORD_KEYS = ("pair", "date", "price", "recommended_action")


def run_id(model: str) -> str:
    """A folder or a store holds one run for each model, under this name."""
    if not model.strip() or len(model) > MAX_MODEL_CHARS or not model.isprintable():
        raise BadInput(f"A model's name takes 1 to {MAX_MODEL_CHARS} printable characters.")
    return _safe(model).lower()


def file_name(pair: Pair, model: str) -> str:
    return f"hedging_{_safe(pair.left)}_{_safe(pair.right)}_{run_id(model)}.json"


def is_price(value: float) -> bool:
    """The bounds keep every ratio of two prices finite."""
    return MIN_PRICE <= value <= MAX_PRICE


def price_of(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and is_price(price := float(value)):
            return price
    return None


def result_of(run: Run) -> dict[str, Any]:
    left, right = run.pair
    pair = f"{left}, {right}"
    records = [
        {
            "pair": pair,
            "date": record.date.isoformat(),
            "price": {left: record.left_price, right: record.right_price},
            "recommended_action": record.action.value,
            **run.extras.get(record.date, {}),
        }
        for record in run.records
    ]
    return {
        "status": run.status.value,
        "pair": pair,
        "left": left,
        "right": right,
        "model": run.model,
        "start_date": records[0]["date"] if records else None,
        "end_date": records[-1]["date"] if records else None,
        "recommendations": records,
    }


def result_bytes(run: Run) -> bytes:
    """An agent gets it daily, and `json` indents slowly. Extras may hold half a surrogate pair."""
    if run.extras:
        return json.dumps(result_of(run), indent=2, allow_nan=False).encode()
    return to_json(result_of(run), indent=2, ensure_ascii=True)


def notes_of(run: Run) -> dict[str, Any]:
    """What the result file has no place for."""
    return {
        "strategy": run.strategy and [run.strategy.name, dict(run.strategy.parameters)],
        "live": run.live,
        "selection": run.selection,
        "closing": run.closing and [run.closing.date.isoformat(), *run.closing[1:3]],
        "figures": {day.isoformat(): dict(run.figures[day]) for day in sorted(run.figures)},
        "decided": {day.isoformat(): run.decided[day].isoformat() for day in sorted(run.decided)},
    }


def with_notes(run: Run, notes: Mapping[str, Any]) -> Run:
    figures = {date.fromisoformat(day): dict(values) for day, values in notes["figures"].items()}
    # Before format 3, the selection stood among the first day's figures.
    nested = [values.pop("selection") for values in figures.values() if "selection" in values]
    decided = {
        date.fromisoformat(day): datetime.fromisoformat(at).astimezone(UTC)
        for day, at in notes.get("decided", {}).items()
    }
    if closing := notes.get("closing"):
        closing = DayRecord(date.fromisoformat(closing[0]), closing[1], closing[2], Action.HOLD)
    return replace(
        run,
        strategy=Strategy(*notes["strategy"]) if notes["strategy"] else None,
        live=notes["live"],
        selection=nested[0] if nested else notes.get("selection"),
        closing=closing,
        figures={r.date: figures[r.date] for r in run.records if figures.get(r.date)},
        decided={r.date: decided[r.date] for r in run.records if r.date in decided},
    )


def encode_run(run: Run) -> dict[str, Any]:
    """A run as the store keeps it, by itself or in a backtest."""
    return {"result": result_of(run), "notes": notes_of(run)}


def decode_run(name: str, content: Mapping[str, Any]) -> Run:
    return with_notes(run_from(name, content["result"]), content["notes"])


def parse_result(name: str, data: bytes) -> Run:
    if len(data) > MAX_FILE_BYTES or data.count(b"[") + data.count(b"{") > MAX_BRACKETS:
        raise _damaged(
            f"{name} is too large for a result file: it has over {MAX_FILE_BYTES // 2**20} MiB, or "
            f"over {MAX_BRACKETS:,} objects and lists."
        )
    if not data.strip():
        raise _damaged(f"{name} is empty.")
    try:
        content = json.loads(decode(name, data))
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise _damaged(f"{name}, line {error.lineno}: this is not JSON ({cause}).") from None
    except (BadInput, ValueError, RecursionError):
        raise _damaged(f"{name} is not JSON text.") from None
    return run_from(name, content)


def run_from(name: str, content: Any) -> Run:
    """The run in a result file's JSON. Its dates may be in any order."""
    rows = content.get("recommendations") if isinstance(content, dict) else None
    if not isinstance(rows, list):
        raise _damaged(f"{name} is not a result file: it has no list of recommendations.")
    if len(rows) > MAX_RECORDS:
        raise _damaged(f"{name} has more than {MAX_RECORDS:,} records.")
    records: dict[date, DayRecord] = {}
    extras = {}
    where = name
    try:
        pair, status = _pair(content), _status(content.get("status"))
        model = _model(name, content, pair)
        for number, row in enumerate(rows, 1):
            where = f"{name}, record {number}"
            record = _record(row, pair)
            if records.setdefault(record.date, record) != record:
                raise BadInput(f"{record.date} already has a different record. Keep one.")
            if extra := {key: value for key, value in row.items() if key not in _RECORD_KEYS}:
                extras[record.date] = _plain_json(extra)
    except BadInput as fault:
        raise _damaged(f"{where}: {fault.message}") from None
    ordered = tuple(sorted(records.values()))
    return Run(pair=pair, model=model, records=ordered, status=status, extras=extras)


def _safe(part: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", part)


def _damaged(message: str) -> BadInput:
    return BadInput(message, code="damaged_result")


def _pair(content: Mapping[str, Any]) -> Pair:
    legs = [content.get("left"), content.get("right")]
    if not all(legs):
        named = content.get("pair")
        legs = named if isinstance(named, list) else re.split("[,/]", str(named))
    symbols = [ticker(leg) if isinstance(leg, str) else None for leg in legs]
    if len(symbols) != 2 or not symbols[0] or not symbols[1] or symbols[0] == symbols[1]:
        raise BadInput("left and right must be two different tickers.")
    return Pair(symbols[0], symbols[1])


def _status(value: object) -> Status:
    try:
        return Status(str(value or Status.IN_PROGRESS).strip().lower())
    except ValueError:
        raise BadInput(f"status must be {', '.join(Status)}, not {reprlib.repr(value)}.") from None


def _model(name: str, content: Mapping[str, Any], pair: Pair) -> str:
    """Older files name an agent instead, and some name neither."""
    stem = re.split(r"[/\\]", name)[-1].removesuffix(".json")
    named = stem.removeprefix(f"hedging_{_safe(pair.left)}_{_safe(pair.right)}_")
    model = str(content.get("model") or content.get("agent") or named[:MAX_MODEL_CHARS])
    run_id(model)
    return model


def _record(row: object, pair: Pair) -> DayRecord:
    if not isinstance(row, dict):
        raise BadInput(f"expected an object with {', '.join(_RECORD_KEYS)}.")
    # The benchmark's script lets 20250301 through, and other writers add a midnight.
    form = r"\s*(\d{4})-?(\d\d)-?(\d\d)(?:[T ]00:00[:0.]*Z?)?\s*"
    parts = re.fullmatch(form, str(row.get("date")))
    day = iso_day("-".join(parts.groups())) if parts else None
    if day is None:
        raise BadInput(f"the date {reprlib.repr(row.get('date'))} is not of the form YYYY-MM-DD.")
    if day.year not in YEARS:
        raise BadInput(f"the date {day} is not between {YEARS[0]} and {YEARS[-1]}.")
    asked = row.get("recommended_action")
    action = Action.__members__.get(str(asked).strip().upper())
    if action is None:
        raise BadInput(
            f"recommended_action on {day} must be one of {', '.join(Action)}, "
            f"not {reprlib.repr(asked)}."
        )
    prices = row.get("price")
    by_leg = {k.strip().upper(): v for k, v in prices.items()} if isinstance(prices, dict) else {}
    left, right = (_price(by_leg.get(leg), leg, day) for leg in pair)
    return DayRecord(day, left, right, action)


def _price(value: Any, leg: str, day: date) -> float:
    if (price := price_of(value)) is None:
        found = "missing" if value is None else reprlib.repr(value)
        raise BadInput(f"the price of {leg} on {day} is {found}. It must be a number above zero.")
    return price


def _plain_json(extra: dict[str, Any]) -> dict[str, Any]:
    """Python writes NaN, which JSON does not have."""
    try:
        return dict(json.loads(json.dumps(extra), parse_constant=lambda _: None))
    except RecursionError:
        raise BadInput("it is nested too deeply.") from None
