"""`canary demo`: generated files through the real jobs, in a store of their own."""

import io
import tempfile
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from canary.app.wiring.home import Home, folder_home
from canary.cli.common import JsonFlag
from canary.cli.edge.review.summary import show_summary
from canary.cli.hedging.backtest.read import present
from canary.cli.hedging.backtest.run import run_with_progress
from canary.cli.output import print_heading, print_json, print_paragraph, say
from canary.cli.serve import DEFAULT_PORT, Port, serve_home
from canary.common.errors import BadInput
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.model.queries import EdgeQuery
from canary.edge.model.review import Review
from canary.edge.queries.reader import EdgeReader
from canary.edge.store.accounts import set_notice
from canary.hedging.jobs.market import load_market
from canary.hedging.model.backtests.backtest import BacktestRequest
from canary.hedging.queries.backtests import BacktestReader
from canary.prices.jobs.imports import import_prices
from canary.sample.account import SampleAccount
from canary.sample.market import sample_market

LABEL = "SAMPLE DATA: a generated account and generated prices. None of it is real."
BACKTEST = {
    "start": date(2025, 1, 1),
    "end": date(2025, 12, 26),
    "window_days": 90,
    "strategies": [{"name": "cointegration"}],
}


def command(
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the sample store there, to use as CANARY_HOME."),
    ] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve it as a web page.")] = False,
    port: Port = DEFAULT_PORT,
    as_json: JsonFlag = False,
) -> None:
    """Review a generated sample year, and backtest on generated prices.

    Your own store is not touched.
    """
    if serve and as_json:
        raise typer.BadParameter("Give --serve or --json, not both.")
    if keep and keep.exists() and any(keep.iterdir()):
        raise BadInput(f"{keep} is not empty. Name a new folder, so that no real data is mixed in.")
    with tempfile.TemporaryDirectory(prefix="canary-demo-") as scratch:
        home = folder_home(keep or Path(scratch))
        _load_samples(home)
        backtest_id = run_with_progress(home, BacktestRequest.model_validate(BACKTEST), "sample")
        review = EdgeReader(home.store).review(EdgeQuery())
        if as_json:
            report = BacktestReader(home.store).report(backtest_id)
            print_json({"sample": LABEL, "review": review, "backtest": report})
        else:
            _show(home, review, backtest_id, keep)
        set_notice(home.store, LABEL)  # for whoever opens the store or its page later
        if serve:
            serve_home(home, port)


def _load_samples(home: Home) -> None:
    store, account = home.store, SampleAccount()
    import_statements(store, "sample.xml", io.BytesIO(account.statement()), now=home.clock())
    import_prices(store, "closes.csv", io.BytesIO(account.closes_csv()))
    import_protection(store, "sample.jsonl", io.BytesIO(account.protection_jsonl()))
    publish(store, now=home.clock())
    for name, table in sample_market()._asdict().items():
        load_market(store, f"{name}.csv", io.BytesIO(table))


def _show(home: Home, review: Review, backtest_id: str, keep: Path | None) -> None:
    print_paragraph(LABEL, "bold")
    say()
    show_summary(review, with_hints=False)
    print_heading("SAMPLE DATA: a backtest on generated prices.")
    say()
    present(home, backtest_id)
    say()
    if keep:
        print_paragraph(f"To explore it, set CANARY_HOME to {keep} and run `canary edge --all`.")
    else:
        print_paragraph("`canary demo --serve` shows this as a web page; `--keep DIR` keeps it.")
    print_paragraph("For your own account: `canary import statement.xml`, then `canary edge`.")
