"""One short text that is equal for equal results, in any store."""

import hashlib
from typing import Any

from canary.edge.model.review import Figures
from canary.edge.model.rows import Tables

# These depend on how the evidence was cut into statements, and not only on what it says.
_CHECKS: Any = {
    "warnings": True,
    "account": {"broker_check", "flows_check", "flows_note"},
    "attribution": {"notes"},
    "returns": {"broker_check"},
}


def fingerprint(figures: Figures, tables: Tables) -> str:
    """Of the figures, whose totals span every row, and of which rows those are."""
    digest = hashlib.sha256(figures.model_dump_json(exclude=_CHECKS).encode())
    for rows in (tables.changes, tables.episodes, tables.open_options, tables.movements):
        digest.update("".join([row.id for row in rows]).encode())
    return "edge_" + digest.hexdigest()[:32]
