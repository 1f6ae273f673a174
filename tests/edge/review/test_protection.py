"""A link to the owner's order tooling is exact, or it is withheld."""

import pytest

from tests.support.flex import ACCOUNT, ACME, CALL, buy, held, sell, stock
from tests.support.review import closes, column, impacts, pick

SOLD = [sell("03-03", 100, 50, ibExecID="e1", ibOrderID="7"), held(0), closes(50, {"03-04": 48})]
SOLD_IN_TWO = [*SOLD, sell("03-03 10:01", 50, 50, ibExecID="e2", ibOrderID="7")]
ORDER = {"account": ACCOUNT, "mode": "live", "order_reference": "ref", "preview_token": "token"}
OTHER_ORDER = {"order_reference": "ref2", "preview_token": "token2"}


def execution(**fields):
    return {"kind": "execution", **ORDER, "execution_id": "e1", "conid": ACME["conid"]} | fields


def proposal(**fields):
    return {
        "kind": "proposal",
        **ORDER,
        "type": "submitted",
        "time": "2025-03-03T09:59:00-05:00",
        "bucket": "trailing_stop",
        "key": "stop-acme",
        "revision": "3",
        "policy_id": "house-rules",
        "policy_version": "2",
        "policy_fingerprint": "abc123",
    } | fields


def status(result):
    return result.change["protection_context"]["status"]


def test_a_fill_with_its_record_and_proposal_is_linked(review):
    result = review(SOLD, execution(), proposal())

    context = result.change["protection_context"]
    assert pick(context, "status bucket") == ("linked", "trailing_stop")
    assert pick(context, "execution_count matched_executions") == (1, 1)
    assert result.edge["protection_state"] == "current"
    assert result.edge["patterns"][0]["horizons"][0]["linked_protection_count"] == 1


MATCHES = {
    "repeated records": [execution(), execution(), proposal(), proposal()],
    "a proposal in the second of the fill": [execution(), proposal(time="2025-03-03T15:00:00Z")],
    "a draft beside it": [execution(), proposal(), proposal(type="previewed", revision="2")],
    "an unrelated proposal": [execution(), proposal(), proposal(**OTHER_ORDER, key="other")],
    **{
        bucket: [execution(), proposal(bucket=bucket)]
        for bucket in (
            "theta_hygiene",
            "risk_reduction",
            "option_loss_exit",
            "option_expiry_close",
            "option_exit_review",
        )
    },
}
NEAR_MISSES = {
    "no record": [proposal()],
    "another execution": [execution(execution_id="e9"), proposal()],
    "another contract": [execution(conid="1"), proposal()],
    "a second record of another contract": [execution(), execution(conid="1"), proposal()],
    "records of two orders": [
        execution(),
        execution(**OTHER_ORDER),
        proposal(),
        proposal(**OTHER_ORDER),
    ],
    "no reference": [execution(order_reference=""), proposal(order_reference="")],
    "no token": [execution(preview_token=""), proposal(preview_token="")],
    "no proposal": [execution()],
    "never submitted": [execution(), proposal(type="previewed")],
    "a proposal with the reference alone": [execution(), proposal(), proposal(preview_token="x")],
    "a proposal with the token alone": [execution(), proposal(), proposal(order_reference="x")],
    "a proposal after the fill": [execution(), proposal(time="2025-03-03T15:00:01Z")],
    "an unknown bucket": [execution(), proposal(bucket="hunch")],
    "two times": [execution(), proposal(), proposal(time="2025-03-03T09:58:00-05:00")],
    "two buckets": [execution(), proposal(), proposal(bucket="risk_reduction")],
    **{
        f"{how} {field}": [execution(), *proposals]
        for field in ("key", "revision", "policy_id", "policy_version", "policy_fingerprint")
        for how, proposals in (
            ("a blank", [proposal(**{field: ""})]),
            ("a second", [proposal(), proposal(**{field: "9"})]),
        )
    },
}


@pytest.mark.parametrize("records", MATCHES.values(), ids=MATCHES)
def test_what_does_not_contradict_a_link_leaves_it_standing(example, records):
    assert status(example(SOLD, records)) == "linked"


@pytest.mark.parametrize("records", NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_anything_short_of_an_exact_match_is_no_link(example, records):
    context = example(SOLD, records).change["protection_context"]

    assert pick(context, "status bucket") == ("unavailable", None)


@pytest.mark.parametrize("owner", [{"account": "U9"}, {"mode": "paper"}], ids=str)
def test_the_records_of_another_account_or_mode_are_no_link(review, owner):
    context = review(SOLD, execution(**owner), proposal(**owner)).change["protection_context"]

    assert pick(context, "status bucket") == ("unavailable", None)


def test_a_contradiction_in_another_account_leaves_a_link_standing(review):
    other = proposal(account="U9", key="x")

    assert status(review(SOLD, execution(), proposal(), other)) == "linked"


def test_a_paper_account_takes_paper_records(review):
    owner = {"account": "DU5550123", "mode": "paper"}

    assert (
        status(review(SOLD, execution(**owner), proposal(**owner), account="DU5550123")) == "linked"
    )


@pytest.mark.parametrize(
    ("time", "expected"), [("14:00:00", "linked"), ("14:00:01", "unavailable")]
)
def test_a_fills_time_is_new_yorks_in_summer_too(example, time, expected):
    fill = sell("04-01", 100, 50, ibExecID="e1")

    assert status(example(fill, execution(), proposal(time=f"2025-04-01T{time}Z"))) == expected


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ([execution(execution_id="e2")], ("linked", 2, "trailing_stop")),
        ([], ("partial", 1, None)),
        (
            [execution(execution_id="e2", **OTHER_ORDER), proposal(**OTHER_ORDER, key="other")],
            ("partial", 2, None),
        ),
    ],
    ids=["both fills", "one fill", "two proposals"],
)
def test_a_change_is_linked_only_if_every_fill_has_the_same_proposal(example, second, expected):
    result = example(SOLD_IN_TWO, execution(), proposal(), second)

    assert pick(result.change["protection_context"], "status matched_executions bucket") == expected
    assert result.edge["patterns"][0]["horizons"][0][f"{expected[0]}_protection_count"] == 1


def test_a_completed_option_position_counts_its_links(example):
    trip = [buy("03-01", 1, 2, CALL), sell("03-03", 1, 3, CALL, ibExecID="e1")]

    edge = example(trip, execution(conid=CALL["conid"]), proposal()).edge

    assert column(edge["options"]["cycles"]["cycles"], "linked_protection_count") == [1]


def test_links_are_withheld_between_new_records_and_the_next_build(review):
    result = review(SOLD, execution(), proposal())

    result.add(execution(execution_id="e5", conid=stock("OTHER")["conid"]), build=False)

    assert result.edge["protection_state"] == "changed"
    assert result.edge["patterns"][0]["horizons"][0]["linked_protection_count"] == 0
    assert (status(result), impacts(result.change)) == ("unavailable", [200] * 3)
    assert status(result.add()) == "linked"


@pytest.mark.parametrize(
    ("kind", "count", "expected"),
    [
        ("execution", 9_999, ("current", "linked")),
        ("execution", 10_000, ("unavailable", "unavailable")),
        ("proposal", 10_000, ("unavailable", "unavailable")),
    ],
)
def test_ten_thousand_records_of_a_kind_are_too_many_to_trust(review, kind, count, expected):
    record = execution if kind == "execution" else proposal
    names = [f"x{number}" for number in range(count - 1)]
    filler = [record(order_reference=name, preview_token=name) for name in names]
    if kind == "execution":
        filler = [row | {"execution_id": row["order_reference"]} for row in filler]

    result = review(SOLD, execution(), proposal(), filler)

    assert (result.edge["protection_state"], status(result)) == expected
    assert impacts(result.change) == [200] * 3
