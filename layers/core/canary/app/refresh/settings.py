"""What to download: the Flex token, its stated expiry and the queries."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import date

from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.store.base import Store, update
from canary.common.store.secrets import Secrets

PARTITION = "refresh"
TOKEN_SECRET = "flex/token"
MAX_QUERIES = 20
_KEY = "settings"


@dataclass(frozen=True, kw_only=True)
class FlexSettings:
    token: str | None = field(default=None, repr=False)
    queries: tuple[str, ...] = ()
    token_expires: date | None = None
    url: str | None = None
    overrides: tuple[str, ...] = ()
    """The environment variables that gave any of these."""

    @property
    def complete(self) -> bool:
        return bool(self.token and self.queries)

    @property
    def token_mark(self) -> str:
        """Tells one token from the next, and is far too short to give either away."""
        return hashlib.sha256(f"flex token {self.token}".encode()).hexdigest()[:8]


def load_settings(store: Store, secrets: Secrets) -> FlexSettings:
    """The environment wins over what was saved."""
    item = store.read(PARTITION, _KEY)
    saved = item.data if item else {}
    token = (secrets.get(TOKEN_SECRET) or "").strip() or None
    queries, expires = environment.flex_queries, environment.flex_token_expires
    overrides = {
        "CANARY_FLEX_TOKEN": environment.flex_token,
        "CANARY_FLEX_TOKEN_EXPIRES": expires,
        "CANARY_FLEX_QUERY_ID": queries,
    }
    # An expiry that was stated for another token says nothing about this one.
    same_token = saved.get("token_mark") == FlexSettings(token=token).token_mark
    if not expires and same_token and saved.get("token_expires"):
        expires = parse_expiry(saved["token_expires"])
    return FlexSettings(
        token=token,
        queries=parse_queries(queries) if queries else tuple(saved.get("queries", ())),
        token_expires=expires,
        url=environment.flex_url,
        overrides=tuple(name for name, value in overrides.items() if value),
    )


def is_saved(store: Store, settings: FlexSettings) -> bool:
    """Whether this very token and these queries were saved, not just found in the environment."""
    item = store.read(PARTITION, _KEY)
    saved = (item.data["token_mark"], tuple(item.data["queries"])) if item else None
    return saved == (settings.token_mark, settings.queries)


def save_settings(store: Store, secrets: Secrets, settings: FlexSettings) -> None:
    if settings.token:
        secrets.put(TOKEN_SECRET, settings.token)
    saved = {
        "queries": list(settings.queries),
        "token_mark": settings.token_mark,
        "token_expires": settings.token_expires and settings.token_expires.isoformat(),
    }
    update(store, PARTITION, _KEY, lambda _: saved)


def parse_queries(text: str) -> tuple[str, ...]:
    """A refusal does not quote the text: the likeliest mistake is a token in the wrong place."""
    queries = tuple(dict.fromkeys(re.findall(r"[^\s,;]+", text)))
    if not queries or not all(re.fullmatch(r"[\w-]{1,16}", query, re.ASCII) for query in queries):
        raise BadInput(
            "A Flex query id is a short number such as 804213, not the query's name or the "
            "token. Separate several with commas."
        )
    if len(queries) > MAX_QUERIES:
        raise BadInput(f"There are {len(queries)} Flex queries, and the limit is {MAX_QUERIES}.")
    return queries


def parse_token(text: str) -> str:
    token = text.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]{1,256}", token):
        raise BadInput("The Flex token is one long number without spaces. Copy it again.")
    return token


def parse_expiry(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput("The token's expiry must be a date of the form YYYY-MM-DD.") from None
