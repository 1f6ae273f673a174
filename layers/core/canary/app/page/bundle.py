"""The page's files, joined into one script and one style sheet.

A browser would fetch the modules one by one, and on Lambda each fetch could be a cold start. A
saved page cannot import files at all. So they are joined here, with no build step and no change
to their code beyond `import { names } from` and `export`, the only two forms that they use.
"""

import json
import posixpath
import re
from functools import cache
from importlib.resources import files
from string import Template

from canary.edge.model.labels import LABELS

ENTRY = "main.js"

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|function|async function) (\w+))", re.MULTILINE)


def source(name: str) -> str:
    return files("canary.app.page").joinpath("web", *name.split("/")).read_text(encoding="utf-8")


def document(*, head: str, scripts: str, summary: str = "") -> str:
    """The arguments are markup."""
    return Template(source("index.html")).substitute(head=head, scripts=scripts, summary=summary)


@cache
def style() -> str:
    return "\n".join(map(source, ("vendor/uPlot.min.css", "style.css", "hedging/style.css")))


@cache
def script() -> str:
    joined: dict[str, str] = {}
    _add_module(ENTRY, joined)
    licence = f"/*! uPlot\n{source('vendor/uPlot.LICENSE')}*/"
    shared = f"const LABELS = {json.dumps(LABELS)};\nconst modules = {{}};"
    return "\n".join([licence, source("vendor/uPlot.iife.min.js"), shared, *joined.values()])


def _add_module(name: str, joined: dict[str, str]) -> None:
    """Adds what it imports first, so that each module runs after those that it needs."""

    def imported(found: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
        if other not in joined:
            _add_module(other, joined)
        return f'const {found[1]} = modules["{other}"];'

    code = _IMPORT.sub(imported, source(name))
    exports = ", ".join(_EXPORT.findall(code))
    body = _EXPORT.sub("", code)
    joined[name] = f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n'
