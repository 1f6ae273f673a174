"""Earlier reviews, what is new since one, and checking the store against its originals."""

import gzip
import json

import pytest

from canary.common.store.base import Conflict
from canary.common.store.originals import all_originals
from canary.edge.jobs.upkeep.verify import verify
from canary.edge.store.accounts import read_catalog
from tests.support.edge_sample import everything_in, printed
from tests.support.flex import CALL, buy, cancel, cash, equity, held, sell, statement, stock
from tests.support.review import closes, column, pick

OAK, ELM = stock("OAK"), stock("ELM")
KEPT, MISTAKE = buy("03-03", 100, 50), buy("03-04", 10, 20, OAK)
CLOSES = [closes(50, {"03-04": 52, "03-31": 55}), closes(20, of=OAK), closes(30, of=ELM)]
MID_MARCH = statement(KEPT, MISTAKE, last="03-14")
APRIL = statement(
    KEPT.but(ibCommission=-1),
    MISTAKE,
    cancel(MISTAKE, "03-17"),
    buy("04-28", 5, 30, ELM),
    sell("04-29", 1, 2, CALL, fifoPnlRealized=70),
    held(0, CALL),
    equity("02-28", 100_000),
    equity("03-14", 100_250),
    equity("04-30", 101_000),
)


@pytest.fixture
def twice(own):
    """A review of mid-March, and then one of April that restates it."""
    own.first = own.add(MID_MARCH, CLOSES).edge
    return own.add(APRIL)


def test_an_earlier_review_is_given_as_it_stood(twice):
    for name in (twice.first["snapshot_id"], "2025-03-20"):
        assert twice.ask("edge", "--snapshot", name) == twice.first
    earlier = twice.ask("changes", "--snapshot", "2025-03-20")["changes"]
    assert column(earlier, "symbol") == ["ACME", "OAK"]
    assert twice.ask("edge", "--snapshot", "2026-06-01") == twice.edge
    assert f"{twice.edge['snapshot_id']} 2026-06-01 12:00 2025-04-30 3 current" in printed(
        twice, "edge", "--snapshots"
    )


def test_as_of_reviews_an_earlier_day_from_todays_evidence_and_publishes_nothing(twice):
    partition = f"snapshots/{twice.edge['account_key']}"
    before = everything_in(twice.store, partition)

    review = twice.ask("edge", "--as-of", "2025-03-20", "--change", twice.change["id"])

    assert pick(review, "as_of snapshot_id") == ("2025-03-20", None)
    assert column(review["change"]["scores"], "decision_impact_base reason") == [
        (199, None),
        (199, None),
        (None, "missing_horizon"),
    ]
    assert everything_in(twice.store, partition) == before


def test_as_of_the_last_day_is_the_current_review(twice):
    assert twice.ask("edge", "--as-of", "2025-04-30")["fingerprint"] == twice.edge["fingerprint"]


def test_since_names_what_is_new_matured_restated_and_removed(twice):
    since = twice.ask("edge", "--since", twice.first["snapshot_id"])["since"]

    assert column(since["new_changes"], "symbol") == ["ELM", CALL["symbol"]]
    assert column(since["matured"], "symbol sessions decision_impact_base") == [("ACME", 20, 499)]
    assert column(since["restated"], "day figure before after") == [
        ("2025-03-03", "direct_costs_base", 0, 1),
        ("2025-03-14", "equity_base", 100_000, 100_250),
    ]
    assert column(since["removed"], "symbol") == ["OAK"]
    assert since["new_option_ids"] == column(twice.edge["options"]["realized"]["episodes"], "id")
    for name in ("previous", "2025-03-20"):
        assert twice.ask("edge", "--since", name)["since"] == since


def test_since_prints_each_kind_of_news(twice):
    text = printed(twice, "edge", "--since", "previous")

    assert text.startswith("P/L +750.00 USD (+0.75%) after flows, 2025-03-15 to 2025-04-30.")
    assert "2025-04-29 Sold 1 ACME 2025-06-20 50 call at 2 USD, realized +70.00" in text
    assert "Scored 2025-03-03 ACME open long, after 20 sessions: +499.00" in text
    assert "2025-03-14 equity: 100,000 to 100,250" in text
    assert "Removed 2025-03-04 Bought 10 OAK at 20 USD" in text
    assert text.endswith("The window's P/L moved by +1,000.00, with the days that left it.")


def test_the_first_review_has_nothing_before_it_and_a_later_one_is_not_earlier(twice):
    first = ["edge", "--snapshot", twice.first["snapshot_id"], "--since"]

    assert "nothing to compare" in printed(twice, *first, "previous")
    assert twice.run(*first, twice.edge["snapshot_id"])[0] == 1


def test_a_decision_that_only_left_the_window_is_no_news(own):
    own.add(KEPT, CLOSES).add(statement(held(100), first="05-01", last="07-31"))

    since = own.ask("edge", "--window", "90d", "--since", "previous")["since"]

    assert pick(since, "new_count matured_count restated_count removed_count") == (0, 0, 0, 0)


def test_equity_days_filled_in_later_restate_no_flow(own):
    rows = [cash("03-05", 500), equity("02-28", 1000), equity("04-30", 1500)]
    own.add(*rows).add(*rows, equity("03-14", 1500), generated="05-05")

    assert own.ask("edge", "--since", "previous")["since"]["restated"] == []


def account(reviewed):
    return read_catalog(reviewed.store).accounts[0]


def test_verify_finds_a_sound_store_identical_and_writes_nothing(twice):
    before = everything_in(twice.store)

    [result] = twice.ask("verify")["accounts"]

    assert pick(result, "identical originals") == (True, 2)
    assert result["rebuilt_fingerprint"] == twice.edge["fingerprint"]
    assert "rebuilt from 2 originals, and identical" in printed(twice, "verify")
    assert everything_in(twice.store) == before


def alter_the_review(reviewed):
    key = account(reviewed).snapshot.objects["review"]
    document = json.loads(reviewed.store.get(key))
    document["figures"]["account"]["profit_loss_base"] = 1_000_000
    reviewed.store.put(key, json.dumps(document).encode())


def swap_a_table(reviewed):
    objects = account(reviewed).snapshot.objects
    reviewed.store.put(objects["scores"], reviewed.store.get(objects["equity"]))


def lose_a_section_and_rebuild(reviewed):
    held_now = account(reviewed)
    evidence = {name: key for name, key in held_now.evidence.items() if name != "trades"}
    reviewed.store.commit(held_now.put(evidence=evidence))
    printed(reviewed, "rebuild")


@pytest.mark.parametrize(
    ("tamper", "difference"),
    [
        (alter_the_review, ".json is damaged."),
        (swap_a_table, ".parquet is damaged."),
        (lose_a_section_and_rebuild, "The fingerprints differ."),
    ],
)
def test_verify_finds_tampering_and_the_originals_mend_it(twice, tamper, difference):
    sound = twice.edge["fingerprint"]
    tamper(twice)

    status, out, _ = twice.run("verify")

    assert status == 1
    assert difference in out
    assert printed(twice, "rebuild", "--from-originals") == "Rebuilt 1 review."
    assert twice.ask("verify")["accounts"][0]["fingerprint"] == sound


def test_verify_finds_an_altered_original(own):
    [original] = all_originals(own.add(MID_MARCH).store)
    own.store.put(original.object_key, gzip.compress(MID_MARCH.replace(b'"50"', b'"40"')))

    status, _, err = own.run("verify")

    assert status == 1
    assert f"{original.object_key} is damaged" in err


def test_an_import_during_a_verify_is_not_taken_for_tampering(own):
    as_verify_read_it = account(own.add(MID_MARCH))
    own.add(APRIL)

    with pytest.raises(Conflict):
        verify(own.store, as_verify_read_it)


def test_rebuild_finishes_an_interrupted_import(own):
    own.add(MID_MARCH, CLOSES).add(APRIL, build=False)
    assert "Run `canary rebuild` first." in own.run("verify")[2]

    assert own.ask("rebuild") == {"rebuilt": [account(own).key]}
    assert pick(own.edge, "state as_of") == ("current", "2025-04-30")


def test_rebuild_names_the_way_out_of_damaged_evidence(own):
    own.add(MID_MARCH).store.put(account(own).evidence["trades"], b"damaged")

    status, _, err = own.run("rebuild")

    assert status == 1
    assert "`canary rebuild --from-originals`" in err
    assert printed(own, "rebuild", "--from-originals") == "Rebuilt 1 review."


def test_an_empty_store_has_nothing_to_rebuild_or_verify(own):
    assert printed(own, "rebuild") == "No statement is held yet."
    assert own.run("verify")[0] == 1
