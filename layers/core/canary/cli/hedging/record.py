"""`upsert` and `date-offset`: the benchmark's two scripts, with their flags and their output."""

import json
from datetime import date, timedelta
from typing import Annotated

import typer

from canary.cli.common import day_option, parse_day
from canary.cli.hedging import options
from canary.cli.hedging.options import InStore, NewStatus, OutputRoot, option, pair_of, runs_at
from canary.hedging.jobs import runs as job
from canary.hedging.model.runs.result_file import YEARS, price_of
from canary.hedging.model.runs.run import Action, DayRecord


def _parse_price(text: str) -> float:
    if (price := price_of(text)) is None:
        raise typer.BadParameter(f"{text[:40]!r} is not a price above zero, such as 101.5.")
    return price


Leg = Annotated[str, option("TICKER", parser=options.parse_symbol)]
Price = Annotated[float, typer.Option(parser=_parse_price, metavar="PRICE")]


def upsert(
    context: typer.Context,
    left: Leg,
    right: Leg,
    target_date: Annotated[date, day_option(help="The day to record.")],
    left_price: Price,
    right_price: Price,
    action: Annotated[Action, typer.Option()],
    model: Annotated[str, option("NAME", "The name of the run.", parser=options.parse_model)],
    status: NewStatus = None,
    output_root: OutputRoot = None,
    in_store: InStore = False,
    _always_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Record one day's decision, as given.

    Needs no market data, and checks neither prices nor calendar. Prints one line of JSON.
    """
    if target_date.year not in YEARS:
        raise typer.BadParameter(f"--target-date is not between {YEARS[0]} and {YEARS[-1]}.")
    pair, runs = pair_of(left, right), runs_at(context, output_root, in_store)
    record = DayRecord(target_date, left_price, right_price, action)
    run = job.upsert(runs, model, pair, record, status=status)
    written = {
        "path": runs.place(run),
        "pair": ", ".join(pair),
        "action_recorded": action,
        "date_recorded": target_date,
        "total_records": len(run.records),
        "start_date": run.records[0].date,
        "end_date": run.records[-1].date,
    }
    print(json.dumps(written, default=str))


def date_offset(
    target_date: Annotated[date, typer.Argument(parser=parse_day, metavar="TARGET_DATE")],
    days: Annotated[list[str], typer.Argument(metavar="DAYS...")],
) -> None:
    """Print the date so many calendar days earlier."""
    for text in days:
        try:
            count = int(text)
            if count < 0:
                raise ValueError(count)
            print(f"{count}\t{target_date - timedelta(days=count)}")
        except (ValueError, OverflowError):
            most = (target_date - date.min).days
            raise typer.BadParameter(
                f"{text[:40]!r} is not a whole number of days from 0 to {most}."
            ) from None
