"""Links from fills to the proposals behind them. A link is exact, or it is withheld."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from canary.common.calendars.nyse import new_york
from canary.edge.model.evidence import Fill
from canary.edge.model.protection import MAX_RECORDS, ExecutionRecord, Proposal, ProtectionRecords
from canary.edge.model.terms import LinkStatus
from canary.edge.review.arithmetic import stable_id
from canary.edge.review.ledger.posting import Posting

BUCKETS = frozenset(
    {"theta_hygiene", "risk_reduction", "trailing_stop"}
    | {"option_loss_exit", "option_expiry_close", "option_exit_review"}
)


class Link(NamedTuple):
    status: LinkStatus = "unavailable"
    matched: int = 0
    bucket: str | None = None
    evidence_at: str | None = None


_NO_LINK = Link()


class Protection:
    def __init__(self, records: ProtectionRecords | None) -> None:
        self._executions: dict[str | None, list[ExecutionRecord]] = defaultdict(list)
        self._proposals: dict[tuple[str, str], list[Proposal]] = defaultdict(list)
        if records is None or not are_usable(records):
            return
        for record in records.executions:
            self._executions[record.execution_id].append(record)
        for proposal in records.proposals:
            if proposal.type == "submitted":
                self._proposals["reference", proposal.order_reference].append(proposal)
                self._proposals["token", proposal.preview_token].append(proposal)

    def proposal_behind(self, fill: Fill) -> str | None:
        """Its bucket, its time and a digest of its identity, apart by spaces."""
        if not self._executions:
            return None
        claims = set(self._executions.get(fill.execution_id, ()))
        if len(claims) != 1 or fill.time is None:
            return None
        _, conid, reference, token = claims.pop()
        proposals = {
            *self._proposals.get(("reference", reference), ()),
            *self._proposals.get(("token", token), ()),
        }
        if conid != fill.conid or len(proposals) != 1:
            return None
        proposal = proposals.pop()
        is_exact = (
            all(proposal)
            and (proposal.order_reference, proposal.preview_token) == (reference, token)
            and proposal.bucket in BUCKETS
            and datetime.fromisoformat(proposal.time) <= fill.time.replace(tzinfo=new_york())
        )
        identity = stable_id("", repr(proposal._replace(order_reference="", preview_token="")))
        return f"{proposal.bucket} {proposal.time} {identity}" if is_exact else None


def are_usable(records: ProtectionRecords | None) -> bool:
    """`None` stands for records that could not be read."""
    return records is not None and max(map(len, records)) < MAX_RECORDS


def link_of(order: Sequence[Posting]) -> Link:
    matched = [fill.proposal for fill in order if fill.proposal]
    if not matched:
        return _NO_LINK
    if len(matched) < len(order) or len(set(matched)) > 1:
        return Link("partial", len(matched))
    bucket, time, _ = matched[0].split()
    return Link("linked", len(matched), bucket, time)
