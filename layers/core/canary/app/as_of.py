"""What may run while CANARY_AS_OF sets a last day. Whatever is not named here is refused."""

from collections.abc import Sequence

from canary.common.environment import environment
from canary.common.errors import BadInput

_HONOURING = (
    *("hedging step", "hedging score", "mcp hedging"),
    *("hedging upsert", "hedging date-offset", "hedging skill"),  # These read no market.
)


def check_as_of(words: Sequence[str] = ()) -> None:
    """`words` are a command's. The Python interface has none, and is always refused."""
    only_help = [word for word in words if word.startswith("-")] == ["--help"]
    if (day := environment.as_of) and not only_help and " ".join(words[:2]) not in _HONOURING:
        raise BadInput(
            f"CANARY_AS_OF ends the data on {day}, and this could show what came later. Only "
            f"these commands run until it is unset: {', '.join(_HONOURING)}.",
            code="after_as_of",
        )
