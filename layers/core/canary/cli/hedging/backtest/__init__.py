"""`canary backtest`: run one, or read, compare or delete those that were run."""

from canary.cli.hedging.backtest import compare, model, read, run
from canary.cli.root import new_app

app = new_app()
app.callback(invoke_without_command=True, no_args_is_help=True)(run.backtest)
app.command("list")(read.list_backtests)
app.command()(read.show)
app.command()(compare.compare)
app.command()(read.delete)
app.command()(model.model)
