"""On a stack too, every function refuses a table that does not describe the bucket."""

import pytest

from canary.common.errors import LostIndex
from tests.faults.desk import APRIL, MARCH, importing, price_file, publishing
from tests.formats.test_stored_formats import unpack
from tests.support.aws import copy_of, create_store, items_of, replace_items
from tests.support.stack import deployed


@pytest.fixture
def stack():
    with deployed() as stack:
        yield stack


def keys(stack):
    return {found.key for found in stack.store.objects("") if "inbox/" not in found.key}


def anothers():
    store = create_store("another")
    importing(APRIL)(store)
    publishing(store)
    return items_of(store)


@pytest.mark.parametrize(
    ("made_by", "left"),
    [
        ("today", list),
        ("the release", anothers),
        pytest.param("today", anothers, marks=pytest.mark.soak),
        pytest.param("the release", list, marks=pytest.mark.soak),
    ],
)
def test_it_is_refused_and_then_recovered(stack, canary, tmp_path, made_by, left):
    if made_by == "today":
        stack.invoke("ingest", stack.drop("inbox/a.xml", MARCH))
        stack.invoke("ingest", stack.drop("inbox/a.csv", price_file(51)))
    else:
        copy_of(unpack(1, tmp_path / "released"), stack.store)
    stack.guard.calls.clear()
    scored = stack.api.get("/api/edge").json["coverage"]["scored_by_horizon"]
    listed = "s3:ListBucket" in [action for _, action, _ in stack.guard.calls]
    assert listed == (made_by == "the release")  # which has no id yet to go by
    stack.guard.calls.clear()
    assert (stack.api.get("/api/edge").status, len(stack.guard.calls)) == (200, 1)
    before = keys(stack)

    replace_items(stack.store, left())

    for path in ("/api/edge", "/api/hedging/runs"):
        assert stack.api.get(path).json["code"] == "lost_index"
    for function, event in {
        "ingest": stack.drop("inbox/b.xml", APRIL),
        "refresh": {"options": {}},
        "backtest": {"task": "summarise", "id": "gone"},
    }.items():
        with pytest.raises(LostIndex):
            stack.invoke(function, event)
    assert "--from-originals" in canary("--stack", stack.name, "refresh").err
    assert keys(stack) == before

    assert canary("--stack", stack.name, "rebuild", "--from-originals").status == 0

    assert stack.api.get("/api/edge").json["coverage"]["scored_by_horizon"] == scored
    assert len(list(stack.store.objects("originals/indexes/"))) == (left is anothers)


def test_the_log_holds_no_account_number(stack, capsys):
    name = "inbox/U9876543_20250101_20250131.xml"
    for body in (MARCH, MARCH[:-40]):
        stack.invoke("ingest", stack.drop(name, body))
    event = stack.drop(name.lower(), MARCH)

    def refuse(*_, **__):
        raise OSError(f"No access to {name}")

    stack.module("ingest").ingest = refuse
    with pytest.raises(Exception, match=r"No access to inbox/U\*+543_") as raised:
        stack.invoke("ingest", event)

    log = capsys.readouterr().out
    assert (log.count("\n"), "U****543_20250101" in log, "9876543" in log) == (3, True, False)
    assert raised.value.__suppress_context__
