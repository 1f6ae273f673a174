"""`canary backtest compare`, and its table for a paper."""

import re
import sys
from typing import Annotated, Literal

import typer

from canary.cli.common import JsonFlag, home_of
from canary.cli.hedging.backtest.read import reader_of
from canary.cli.hedging.options import option
from canary.cli.hedging.render import figure, gain
from canary.cli.output import print_json, print_paragraph, print_table, say, warn
from canary.common.files.csv_out import write_csv
from canary.hedging.model.backtests.experiments import (
    BacktestComparison,
    ComparisonQuery,
    Difference,
)
from canary.hedging.queries import comparison

_HEADS = ("Strategy", "Days", "Return", "Baseline", "Difference", "95% interval", "Adjusted p")


def compare(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    against: Annotated[str | None, option("LABEL", "The baseline; else the first.")] = None,
    view: Annotated[Literal["realistic", "benchmark"], typer.Option()] = "realistic",
    csv: Annotated[bool, typer.Option("--csv", help="Print every figure as CSV.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown table.")] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print a LaTeX table.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Tell whether each strategy beat a baseline, on the days that both have."""
    if csv + markdown + latex + as_json > 1:
        context.fail("Give only one of --csv, --markdown, --latex and --json.")
    reader = reader_of(home_of(context))
    found = comparison.compare(reader, ids, ComparisonQuery(against=against, view=view))
    warn(*(f"{each.label}: {each.withheld}" for each in found.differences if each.withheld))
    rows, foot = list(map(_cells, found.differences)), f"{found.method} * marks significance."
    if as_json:
        print_json(found)
    elif csv:
        _print_csv(found)
    elif markdown:
        for row in (_HEADS, ["---", *["--:"] * (len(_HEADS) - 1)], *rows):
            say(f"| {' | '.join(map(_markdown, row))} |")
        say(f"\n{_markdown(foot)}")
    elif latex:
        head, *lines = (" & ".join(map(_latex, row)) + r" \\" for row in (_HEADS, *rows))
        begin = r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{l{'r' * (len(_HEADS) - 1)}}}"
        end = r"\end{tabular}", rf"\caption{{{_latex(foot)}}}", r"\end{table}"
        say("\n".join([*begin, r"\hline", head, r"\hline", *lines, r"\hline", *end]))
    else:
        print_table(_HEADS, rows)
        say()
        print_paragraph(foot)


def _cells(each: Difference) -> list[str]:
    points = (figure(v, "+z.2f") for v in (each.difference_pct, each.low_pct, each.high_pct))
    difference, low, high = points
    return [
        each.label,
        f"{each.days:,}",
        gain(each.return_pct),
        gain(each.against_return_pct),
        difference + "*" * each.significant,
        "-" if each.withheld else f"{low} to {high}",
        figure(each.adjusted_p_value, ".4f"),
    ]


def _print_csv(found: BacktestComparison) -> None:
    shared = {"against": found.against.label, "view": found.view, "data": found.market_version}
    rows = [
        dict(each) | shared | {"served_models": " ".join(each.served_models)}
        for each in found.differences
    ]
    write_csv(sys.stdout, list(rows[0]), (row.values() for row in rows))


def _markdown(text: str) -> str:
    return re.sub(r"[*_|]", r"\\\g<0>", text)


def _latex(text: str) -> str:
    escaped = re.sub(r"[%_&#$]", r"\\\g<0>", text)
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", escaped)
