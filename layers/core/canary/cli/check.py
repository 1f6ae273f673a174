"""`canary --stack NAME check`."""

import typer

from canary.app.check.run import Finding, check_stack
from canary.cli.common import JsonFlag, region_of
from canary.cli.output import fail, print_json, say, wrapped


def command(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Prove a deployed stack from end to end, and name what fails.

    It changes no data and does not call IBKR. The report holds no secret, account number or
    address, so it can be pasted into a bug report.
    """
    if not (stack := context.find_root().obj):
        raise typer.BadParameter("Name the stack: `canary --stack NAME check`.")
    report = check_stack(stack, region_of(context), (lambda _: None) if as_json else _show)
    if as_json:
        print_json(report)
    else:
        say(
            f"\nCanary {report.version}, stack {report.stack}, region {report.region or 'not set'}."
        )
    if failed := [each.part for each in report.findings if each.status == "failed"]:
        fail(f"The check failed at: {', '.join(failed)}.")


def _show(finding: Finding) -> None:
    say(wrapped(finding.message, f"{finding.part:<13}{finding.status:<9}"))
