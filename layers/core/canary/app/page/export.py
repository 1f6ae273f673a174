"""The page as one file: its script, its style, and every answer that its views would ask for."""

import base64
import gzip
import hashlib
import html
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote_plus

from canary.app.page import bundle as page_bundle
from canary.common.api.results import json_text


class SavedPage:
    """`route` is what the file opens on, in the words of the page's address."""

    def __init__(self, tabs: Sequence[str], route: Mapping[str, object], **about: object) -> None:
        self._about = {"tabs": tabs, **about}
        self._route = {name: str(value) for name, value in route.items() if value is not None}
        self._answers: dict[str, str] = {}

    def add(self, answer: Any, path: str, **query: object) -> None:
        """Each answer is packed by itself, so that a browser unpacks only what it shows."""
        packed = gzip.compress(json_text(answer).encode(), compresslevel=2, mtime=0)
        self._answers[_request(path, query)] = base64.b64encode(packed).decode()

    def html(self, summary: str) -> str:
        """`summary` is plain text for a viewer that runs no scripts, such as a mail preview."""
        script, style = page_bundle.script(), page_bundle.style()
        policy = (
            f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
            "img-src data:; base-uri 'none'; form-action 'none'; "
            "require-trusted-types-for 'script'; trusted-types 'none'"
        )
        saved = {**self._about, "route": self._route, "answers": self._answers}
        data = json_text(saved).replace("<", "\\u003c")
        return page_bundle.document(
            head=f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
            f"<style>{style}</style>",
            scripts=f'<script type="application/json" id="saved">{data}</script>\n'
            f'<script type="module">{script}</script>',
            summary=html.escape(summary),
        )


def _request(path: str, query: Mapping[str, Any]) -> str:
    """As the browser's URLSearchParams would write it, with the names in order."""
    pairs = [
        f"{name}={quote_plus(str(value), safe='*').replace('~', '%7E')}"
        for name, value in sorted(query.items())
        if value is not None
    ]
    return f"{path}?{'&'.join(pairs)}" if pairs else path


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
