"""The manual stays true to the product."""

import re
from pathlib import Path

import pytest

from canary.common.api.tokens import SIGNING_KEY, TOKEN_HASH
from canary.common.environment import variable_for
from canary.hedging.jobs.agent.command import VARIABLES
from canary.hedging.store.model_settings import key_secret
from canary.prices.vendors.registry import vendors

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_readme_shows_what_the_demo_prints(canary, monkeypatch, home_folder):
    monkeypatch.setenv("COLUMNS", "96")
    text = (ROOT / "README.md").read_text()

    review, months, habits = re.findall(r"```text\n(.*?)```", text, re.DOTALL)

    assert review in canary("demo", "--keep", home_folder).out
    assert months in canary("edge", "--months").out
    assert habits in canary("habits").out


def test_the_guide_shows_what_its_commands_print(canary, monkeypatch, home_folder):
    monkeypatch.setenv("COLUMNS", "96")
    canary("demo", "--keep", home_folder)
    for page in (ROOT / "docs" / "guide").glob("*.md"):
        for commands, shown in re.findall(
            r"```sh\n([^`]*)```\n\n```text\n([^`]*)", page.read_text()
        ):
            lines = (line.split("#")[0].split()[1:] for line in commands.splitlines())

            assert shown in "".join(canary(*words).out for words in lines)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_make_target_that_the_manual_names_exists():
    targets = set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    named = {name for page in PAGES for name in re.findall(r"`make ([a-z-]+)", page.read_text())}

    assert named <= targets


def test_the_readme_lists_every_page():
    listed = re.findall(
        r"\]\((docs/[\w/-]+\.md)\)", PAGES[0].read_text().split("## Documentation")[1]
    )

    assert sorted(listed) == sorted(str(page.relative_to(ROOT)) for page in PAGES[1:])


def variables_in_the_code():
    sources = [*(ROOT / "layers/core/canary").rglob("*.py"), *(ROOT / "functions").rglob("*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    template = re.search(r"Variables:\n(.*?)\n\n", (ROOT / "template.yaml").read_text(), re.DOTALL)[
        1
    ]
    addresses = [
        *re.findall(r'base_url\("(\w+)"', code),
        *(n for n, v in vendors().items() if v.url),
    ]
    keys = [secret for vendor in vendors().values() for secret in vendor.secrets]
    return {
        *re.findall(r'"((?:CANARY|HEDGING)_\w+)"', code),
        *re.findall(r'(?:environ(?:\.\w+\(|\[)|Variable\(|envvar=)"(\w+)"', code),
        *re.findall(r"^ +([A-Z_]+):", template, re.MULTILINE),
        *VARIABLES.values(),
        *(variable_for(f"{name}/url") for name in addresses),
        *map(variable_for, [*keys, TOKEN_HASH, SIGNING_KEY]),
        *(variable_for(key_secret(provider)) for provider in ("openai", "anthropic")),
        *(variable_for(f"{provider}_endpoint") for provider in ("openai", "bedrock")),
    }


def test_the_list_of_environment_variables_agrees_with_the_code():
    listed = set(re.findall(r"`([A-Z][A-Z_]+)`", (ROOT / "docs" / "environment.md").read_text()))
    read_by_libraries = {"AWS_DEFAULT_REGION", "HTTPS_PROXY", "NO_PROXY"}

    assert listed == variables_in_the_code() | read_by_libraries
