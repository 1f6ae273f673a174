"""The weekly digest: once a week, of every day, whatever fails."""

import re
from datetime import date

import pytest

from canary.app.refresh import digest
from canary.common.errors import StoreUnavailable
from tests.support.flex_service import error
from tests.support.nights import result_of


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setenv("CANARY_DIGEST_TOPIC", "arn:aws:sns:us-east-1:123456789012:digest")
    monkeypatch.setattr(digest, "_publish", lambda *message: messages.append(message))
    return messages


def days_in(sent):
    return [re.search(r"(\S+) to (\S+)\.", text).groups() for _, text in sent]


def test_each_saturday_tells_the_days_since_the_last_digest(trader, sent):
    trader.refresh()  # a Tuesday
    for days in (1, 3, 0, 1, 6):
        trader.next_night(days)

    week = trader.review(start=date(2026, 3, 7)).attribution.profit_loss_base
    assert days_in(sent) == [
        ("2026-02-24", "2026-03-02"),
        ("2026-03-03", "2026-03-06"),
        ("2026-03-07", "2026-03-13"),
    ]
    assert sent[-1][1].startswith(f"U****234: P/L {week:+,.2f} USD")


def test_one_that_cannot_be_sent_fails_the_run_and_is_sent_by_the_next(owner, sent, monkeypatch):
    def refuse(*_):
        raise StoreUnavailable("AWS refused Publish.")

    with monkeypatch.context() as patch:
        patch.setattr(digest, "_publish", refuse)
        assert result_of(owner.refresh(), "digest").status == "failed"

    assert owner.state[0] == "current"
    assert result_of(owner.next_night(), "digest").status == "done"
    assert len(sent) == 1


def test_of_two_runs_at_once_only_one_sends(owner, sent, monkeypatch):
    run, write = owner.begin(), digest.digest_of

    def overtaken(*arguments):
        monkeypatch.setattr(digest, "digest_of", write)
        assert digest.send(owner.services, run).status == "done"
        return write(*arguments)

    monkeypatch.setattr(digest, "digest_of", overtaken)

    assert digest.send(owner.services, run).status == "skipped"
    assert len(sent) == 1


def test_a_download_that_has_stopped_is_what_the_digest_tells(owner, sent):
    owner.refresh()
    owner.ibkr.on_request = [error(1012)]

    owner.next_night(11)

    subject, text = sent[-1]
    assert subject.endswith("needs attention")
    assert "The statements have no day after 2026-03-02." in text
    assert "the statements end 12 days ago" in text
    assert "`canary setup`" in text
