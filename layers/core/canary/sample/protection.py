"""The records that the sample trader's order tooling would have kept."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from hashlib import sha256

from canary.common.calendars.nyse import new_york
from canary.sample.ledger import Fill
from canary.sample.rows import order_reference


def protection_records(account: str, fills: Iterable[Fill]) -> Iterator[dict[str, object]]:
    """One proposal for each order that the tooling placed, and one record for each of its fills."""
    owner = {"account": account, "mode": "live"}
    proposed = set()
    for fill in fills:
        if not (reference := order_reference(fill)):
            continue
        order = {"order_reference": reference, "preview_token": _digest(reference)}
        if reference not in proposed:
            proposed.add(reference)
            yield {"kind": "proposal", **owner, **order, **_proposal(fill)}
        execution = {"execution_id": fill.execution_id, "conid": str(fill.contract.conid)}
        yield {"kind": "execution", **owner, **execution, **order}


def _proposal(fill: Fill) -> dict[str, object]:
    submitted = fill.time.replace(tzinfo=new_york()) - timedelta(seconds=20)
    return {
        "type": "submitted",
        "time": submitted.isoformat(),
        "bucket": fill.order.bucket,
        "key": f"{fill.order.bucket}:{fill.contract.conid}",
        "revision": "1",
        "policy_id": "generated-sample-policy",
        "policy_version": "1",
        "policy_fingerprint": _digest("generated-sample-policy"),
    }


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
