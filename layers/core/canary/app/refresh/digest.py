"""The weekly digest, sent by the first refresh on or after each Saturday."""

from datetime import date, timedelta

from canary.app.refresh.run import Outcome, Run
from canary.app.refresh.services import Services
from canary.app.refresh.settings import PARTITION
from canary.app.wiring.home import aws_client
from canary.common.environment import environment
from canary.common.store.base import Conflict, Put, version_of
from canary.edge.model.queries import DigestQuery
from canary.edge.queries.digest import digest_of
from canary.edge.queries.reader import EdgeReader

_KEY = "digest"
_SATURDAY = 5
_SENT_ALREADY = Outcome(status="skipped", message="This week's is sent already.")


def send(services: Services, run: Run) -> Outcome:
    """The week is claimed first, so that of two runs only one sends. Each digest begins where the
    last one that was sent ended, so a run that dies in between loses no day."""
    store, week = services.store, str(run.today - timedelta((run.today.weekday() - _SATURDAY) % 7))
    item = store.read(PARTITION, _KEY)
    last, version = item.data if item else {}, version_of(item)
    if last.get("week") == week:
        return _SENT_ALREADY
    after = last.get("through") and date.fromisoformat(last["through"])
    digest = digest_of(EdgeReader(store, services.clock), DigestQuery(), run.today, after)
    try:
        store.commit(Put(PARTITION, _KEY, version, last | {"week": week}))
    except Conflict:
        return _SENT_ALREADY
    try:
        _publish(digest.title, "\n".join(digest.lines))
        last = {"week": week, "through": digest.as_of and str(digest.as_of)}
    finally:  # one that failed gives the week back to the next run
        store.commit(Put(PARTITION, _KEY, version + 1, last))
    return Outcome(status="done", message="Sent.")


def _publish(subject: str, text: str) -> None:
    from canary.common.store.aws import aws_errors

    with aws_errors():
        aws_client("sns").publish(TopicArn=environment.digest_topic, Subject=subject, Message=text)
