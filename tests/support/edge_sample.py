"""The sample account's store, built once for the tests that only read it."""

import hashlib
from functools import cache

from tests.generators.account import SampleAccount
from tests.support.review import Reviewed, sample_evidence


def sample_review(tmp_path_factory):
    return _built(tmp_path_factory.getbasetemp() / "edge-sample")


@cache
def _built(folder):
    account = SampleAccount()
    return Reviewed(folder).add(account.statement(), sample_evidence(account))


def everything_in(store, *partitions):
    """The objects and the index, to show that something has changed neither."""
    folders = ("originals", "evidence", "snapshots", "closes", "protection")
    keys = [each.key for folder in folders for each in store.objects(f"{folder}/")]
    objects = {key: hashlib.sha256(store.get(key)).hexdigest() for key in keys}
    return objects, {name: store.query(name) for name in ("edge", "statements", *partitions)}


class Watched:
    """A store that lists its calls, and can let something happen before its first commit."""

    def __init__(self, store, before_commit=None):
        self._store, self._before_commit = store, before_commit
        self.calls = []

    def __getattr__(self, method):
        def call(*arguments, **options):
            self.calls.append(method)
            if method == "commit" and self.calls.count("commit") == 1 and self._before_commit:
                self._before_commit()
            return getattr(self._store, method)(*arguments, **options)

        return call


def printed(reviewed, *arguments):
    """What a command that succeeds prints, on one line and with single spaces."""
    status, out, err = reviewed.run(*arguments)
    assert status == 0, err
    return " ".join(out.split())
