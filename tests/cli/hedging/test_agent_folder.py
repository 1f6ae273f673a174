"""What an outside agent's private folder is handed, and what is kept of it."""

import json
from pathlib import Path

from tests.support.outside_agent import NOTES, RESULT, agent, logged, records


def make_files(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Mine.")


def test_an_agent_gets_copies_of_its_program_and_of_what_is_named_and_no_more(hedging, market):
    needed = [".claude/skills/a/SKILL.md", ".mcp.json", "AGENTS.md", "src/rules.py"]
    asked = ["named.csv", "past/2024/a.csv"]
    make_files(*needed, *asked, ".venv/pyvenv.cfg", ".git/hooks/a.sh", "past/.git/HEAD")
    make_files(".tox/a/pyvenv.cfg", ".tox/a/bin/python")
    make_files("prices.dat", "q1.log", "notes.md", "backup/index.sqlite", "src/prices.csv")
    Path("src/loop").symlink_to("..")
    Path("agent-files.txt").write_text("\ufeffpast\r\n\r\n", encoding="utf-8")
    body = """
log(*sorted(os.path.join(top, name)[2:] for top, _, names in os.walk(".") for name in names))
log(*map(os.path.exists, ["src/../prices.dat", ".git", ".venv/pyvenv.cfg", ".tox/a/pyvenv.cfg"]))
for name in ("AGENTS.md", "backup/new.txt", root / "trace.txt"):
    open(name, "w").write("new")
write()
"""
    command = agent(body) + " --data=named.csv . backup .tox/a/bin/python {date}"

    done = hedging("run", "--start=2025-01-06", "--end=2025-01-06", "--agent-cmd", command)

    assert logged() == [sorted(["agent.py", *needed, *asked]), [False, False, True, True]]
    kept = RESULT.parent / "agent-files" / "mine"
    written = {str(path.relative_to(kept)) for path in kept.rglob("[!.]*.*")}
    assert written == {"AGENTS.md", "backup/new.txt", "log.jsonl", "results/hedging/trace.txt"}
    assert (Path("AGENTS.md").read_text(), str(kept) in done.err) == ("Mine.", True)


def test_an_agent_that_fails_is_told_how_to_get_a_file(run):
    make_files("prices.csv")
    assert "in agent-files.txt" in run(6, 6, "open('prices.csv')", "--retries=0").err

    Path("agent-files.txt").write_text("price.csv")
    assert "'price.csv', which is not in this folder" in run(6, 6, "write()").err


def test_a_folder_that_cannot_be_made_leaves_the_run_as_it_is(run):
    run(6, 6, "write()")
    before = RESULT.read_text()
    Path("agent-files.txt").write_text("price.csv")

    assert "not in this folder" in run(6, 7, "write()").err
    assert RESULT.read_text() == before


def test_notes_come_back_to_a_resumed_run_but_never_to_an_earlier_day(run):
    for last in (6, 7):
        run(6, last, NOTES + "write()")
    assert logged() == [["2025-01-06", []], ["2025-01-07", ["2025-01-06"]]]

    run(6, 8, NOTES + "write()")
    RESULT.write_text(
        json.dumps(json.loads(RESULT.read_text()) | {"recommendations": records()[:1]})
    )
    run(6, 7, NOTES + "write()")

    kept = RESULT.parent / "agent-files"
    notes = [(kept / name / "CLAUDE.md").read_text().split() for name in ("mine", "mine-1")]
    assert notes == [["2025-01-07"], ["2025-01-06", "2025-01-07", "2025-01-08"]]


def test_notes_that_were_kept_under_the_default_name_come_back(run):
    run(6, 6, NOTES + "write()")
    kept = RESULT.parent / "agent-files"
    (kept / "mine").rename(kept / "agent")

    run(6, 7, NOTES + "write()")

    assert logged()[-1] == ["2025-01-07", ["2025-01-06"]]


def test_a_file_that_the_agent_removed_stays_removed_when_the_run_resumes(run):
    body = """
order = pathlib.Path("pending-order.txt")
log(order.exists())
order.touch() if first else order.unlink(missing_ok=True)
write()
"""
    for last in (6, 7, 8):
        assert run(6, last, body).status == 0

    assert logged() == [[False], [True], [False]]


def test_a_resumed_run_finds_its_notes_without_the_model_and_the_users_edit_wins(run):
    Path("s.toml").write_text("1")
    body = "log(text := open('s.toml').read())\nopen('s.toml', 'w').write(text)\nwrite()"
    run(6, 6, body, "--model=mine")

    Path("s.toml").write_text("2")
    run(6, 7, body)

    assert logged() == [["1"], ["2"]]


def test_notes_follow_the_name_that_the_agent_gives_its_run_and_never_reach_a_new_one(run):
    run(6, 6, NOTES + "write()", "--model=mine")
    RESULT.unlink()

    run(7, 7, NOTES + "write()")
    run(7, 8, NOTES + "write()", "--model=mine")

    kept = RESULT.parent / "agent-files"
    notes = {each.name: (each / "CLAUDE.md").read_text().split() for each in kept.iterdir()}
    assert notes == {"mine": ["2025-01-07", "2025-01-08"], "mine-1": ["2025-01-06"]}


def test_uv_may_not_sync_the_users_environment_and_can_build_one_of_its_own(run):
    make_files("pyproject.toml", "README.md")
    body = "log(env.get('UV_NO_SYNC'), os.path.exists('README.md'))\nwrite()"
    run(6, 6, body)

    make_files(".venv/pyvenv.cfg")
    run(6, 7, body)

    assert logged() == [[None, True], ["1", False]]


def test_a_wrapper_named_by_its_whole_path_runs_from_the_copy(hedging, market):
    wrapper = Path("runner").absolute()
    wrapper.write_text(f'#!/bin/sh\ncd "$(dirname "$0")" && {agent("log(day); write()")}')
    wrapper.chmod(0o755)

    hedging("run", "--start=2025-01-06", "--end=2025-01-06", "--agent-cmd", str(wrapper))

    assert (logged(), Path("log.jsonl").exists()) == ([["2025-01-06"]], False)


def test_a_result_folder_behind_a_link_is_neither_shown_nor_touched(run, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "hedging").mkdir()
    (elsewhere / "hedging" / "notes.txt").write_text("Mine.")
    Path("results").symlink_to(elsewhere)

    run(6, 6, "log(os.listdir(root)); write()")

    assert (logged(), (RESULT.parent / "notes.txt").read_text()) == ([[[]]], "Mine.")
