"""The web page. It holds no data, so it needs no token."""

import hashlib

from aws_lambda_powertools.event_handler import Response

from canary.app.page import bundle as page_bundle
from canary.common.api.routing import App, Reply
from canary.common.api.services import Services

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


def register(app: App, services: Services) -> None:
    style = _add_asset(app, page_bundle.style(), "css", "text/css")
    script = _add_asset(app, page_bundle.script(), "js", "text/javascript")
    html = page_bundle.document(
        head=f'<link rel="stylesheet" href="{style}">',
        scripts=f'<script type="module" src="{script}"></script>',
    )

    @app.get("/", include_in_schema=False)
    def page() -> Reply:
        return Response(200, "text/html; charset=utf-8", html, {"Content-Security-Policy": POLICY})


def _add_asset(app: App, text: str, extension: str, media_type: str) -> str:
    """Its path changes with its content, so that a browser may keep it for good."""
    path = f"/assets/canary-{hashlib.sha256(text.encode()).hexdigest()[:12]}.{extension}"

    @app.get(path, include_in_schema=False, compress=True)
    def asset() -> Reply:
        headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
        return Response(200, f"{media_type}; charset=utf-8", text, headers)

    return path
