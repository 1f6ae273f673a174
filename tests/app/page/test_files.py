"""What is served, and what the modules keep to. No browser is needed."""

import gzip
import re
from pathlib import Path

import pytest

from canary.app.page import backtest as page_backtest
from canary.app.page import bundle as page_bundle
from canary.edge.model.labels import LABELS
from tests.support.api import ApiClient

WEB = Path(page_bundle.__file__).with_name("web")
MODULES = {
    path.relative_to(WEB).as_posix(): path.read_text(encoding="utf-8")
    for path in WEB.rglob("*.js")
    if path.parent.name != "vendor"
}


@pytest.fixture
def api(store):
    return ApiClient.of(store)


def assets(api):
    return re.findall(r'"(/assets/[^"]+)"', api.get("/", token=None).body.decode())


def test_the_page_needs_no_token_and_allows_only_its_own_files(api):
    page = api.get("/", token=None, shared="from-a-chat")
    policy = page.headers["content-security-policy"]

    assert (page.status, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert "unsafe" not in policy


def test_assets_are_compressed_and_kept_for_good(api):
    for path, text in zip(assets(api), (page_bundle.style(), page_bundle.script()), strict=True):
        plain = api.get(path, token=None)
        packed = api.get(path, token=None, headers={"Accept-Encoding": "gzip, br"})

        assert plain.body == gzip.decompress(packed.body) == text.encode()
        assert "immutable" in packed.headers["cache-control"]


@pytest.mark.parametrize("path", ["/assets/main.js", "/assets/../page_routes.py", "/assets/"])
def test_no_other_file_is_served(api, path):
    assert api.get(path).status == 404


def test_the_chart_library_travels_with_its_licence():
    assert (WEB / "vendor/uPlot.LICENSE").read_text() in page_bundle.script()


def test_every_module_is_joined_and_can_stand_inside_a_saved_file():
    script = page_bundle.script()

    assert set(re.findall(r'^modules\["(.+)"\] =', script, re.MULTILINE)) == set(MODULES)
    assert not re.search(r"^(import|export)\b", script, re.MULTILINE)
    assert not re.search("</script|</style|<!--", script + page_bundle.style(), re.IGNORECASE)


def test_every_imported_name_is_exported_and_used():
    for name, code in MODULES.items():
        for names, target in re.findall(r'import \{([^}]*)\} from "(.+)";', code):
            other = (WEB / name).parent.joinpath(target).read_text(encoding="utf-8")
            for each in re.findall(r"\w+", names):
                assert re.search(rf"export (const|(async )?function) {each}\b", other), (name, each)
                assert len(re.findall(rf"\b{each}\b", code)) > 1, (name, each)


def test_no_module_parses_markup():
    for name, code in MODULES.items():
        assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|DOMParser|eval\(", code), name


def test_no_module_has_a_label_of_its_own_for_a_reason_or_a_cause():
    for text in (*LABELS["lacks"].values(), *LABELS["causes"].values()):
        assert text in page_bundle.script()
        assert not any(f'"{text}"' in code.lower() for code in MODULES.values()), text


def test_a_saved_backtest_holds_the_pages_that_its_table_asks_for():
    assert f"const ROWS = {page_backtest.ROWS};" in MODULES["hedging/backtest.js"]
