"""Every environment variable that Canary reads, apart from those that stand in for a flag.

A variable is read and checked when it is used, so a wrong one stops only the work that needs it.
A blank one counts as not set.
"""

import os
import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Generic, TypeVar

from canary.common.errors import BadInput

T = TypeVar("T")
_SHORTEST_TOKEN = 20


class Variable(Generic[T]):
    def __init__(self, name: str, parse: Callable[[str], T]) -> None:
        self.name, self._parse = name, parse

    def __get__(self, *_: object) -> T | None:
        text = os.environ.get(self.name, "").strip()
        try:
            return self._parse(text) if text else None
        except ValueError as error:  # The value is not quoted: it may be a secret.
            raise BadInput(f"{self.name} must be {error}.") from None


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError("a date of the form YYYY-MM-DD") from None


def _one_to_65535(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,5}", text) and 0 < int(text) < 65536):
        raise ValueError("a whole number from 1 to 65535")
    return int(text)


def _token(text: str) -> str:
    if not re.fullmatch("[ -~]*", text):
        raise ValueError("printable ASCII, as it is sent in a header")
    if len(text) < _SHORTEST_TOKEN:
        raise ValueError(
            f"at least {_SHORTEST_TOKEN} characters long, or it could be guessed. "
            "Unset it to be given a token, or set it to what `canary token` prints"
        )
    return text


class Environment:
    home = Variable("CANARY_HOME", lambda text: Path(text).expanduser())
    stack = Variable("CANARY_STACK", str)
    region = Variable("AWS_REGION", str)
    api_token = Variable("CANARY_API_TOKEN", _token)
    debug = Variable("CANARY_DEBUG", bool)
    has_columns = Variable("COLUMNS", bool)
    certificates = Variable("SSL_CERT_FILE", Path)

    flex_token = Variable("CANARY_FLEX_TOKEN", str)
    flex_token_expires = Variable("CANARY_FLEX_TOKEN_EXPIRES", _day)
    flex_queries = Variable("CANARY_FLEX_QUERY_ID", str)
    flex_url = Variable("CANARY_FLEX_URL", str)

    price_sources = Variable("CANARY_PRICE_SOURCE", str)
    ibkr_host = Variable("CANARY_IBKR_HOST", str)
    ibkr_port = Variable("CANARY_IBKR_PORT", _one_to_65535)
    # Never 0: TWS binds manually placed orders to the client of that number.
    ibkr_client_id = Variable("CANARY_IBKR_CLIENT_ID", _one_to_65535)
    edgar_contact = Variable("CANARY_EDGAR_CONTACT", str)

    pool_symbols = Variable("HEDGING_STOCK_POOL", str)
    pool_name = Variable("HEDGING_POOL_NAME", str)
    hedging_token = Variable("CANARY_HEDGING_TOKEN", str)
    as_of = Variable("CANARY_AS_OF", _day)
    model = Variable("CANARY_MODEL", str)
    openai_key = Variable("OPENAI_API_KEY", str)
    mcp_url = Variable("CANARY_MCP_URL", str)

    bucket = Variable("CANARY_BUCKET", str)
    table = Variable("CANARY_TABLE", str)
    digest_topic = Variable("CANARY_DIGEST_TOPIC", str)
    memory_mb = Variable("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", str)

    def override(self, name: str) -> str | None:
        """What stands in for a secret such as `flex/token`, or an address such as `eodhd/url`."""
        return Variable(variable_for(name), str).__get__()


environment = Environment()


def variable_for(name: str) -> str:
    """`flex/token` is `CANARY_FLEX_TOKEN`."""
    return "CANARY_" + re.sub(r"\W", "_", name).upper()
