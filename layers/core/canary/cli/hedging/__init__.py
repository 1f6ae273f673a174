"""`canary hedging`. Each command imports what it needs when it runs, as agents call some daily."""

from canary.cli.hedging import agent, data, fetch, record, runs, score, skill, step, token
from canary.cli.root import new_app

app = new_app("Load or fetch market data, record pair-hedging runs and score them.")
app.command()(data.load)
app.command()(fetch.fetch)
app.command()(data.pool)
app.command()(step.step)
app.command()(agent.run)
app.command()(score.score)
app.add_typer(runs.app, name="runs")
app.command()(record.upsert)
# A negative offset must reach the command, to be refused as an offset and not as an option.
app.command("date-offset", context_settings={"ignore_unknown_options": True})(record.date_offset)
app.command()(token.token)
app.command()(skill.skill)
