"""Properties of the review, on generated accounts whose true answer is known."""

import json
import re
from collections import Counter
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from random import Random

import pytest

from tests.generators.account import SampleAccount
from tests.support import oracle
from tests.support.review import Closes, column, impacts, pick, reasons, sample_evidence

DAY = timedelta(days=1)
SEEDS = [11, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(12, 25))]


@pytest.fixture(scope="module", params=SEEDS)
def account(request):
    """Some fourteen months, ending on any day of the week."""
    last = date(2025, 1, 1) + DAY * Random(request.param).randrange(365)
    return SampleAccount(request.param, first=last - 430 * DAY, last=last)


@pytest.fixture(scope="module")
def whole(review, account):
    return review(final(account, account.first, account.last), sample_evidence(account))


def final(account, first, last):
    """A statement from after every restatement."""
    return account.statement(first, last, generated=datetime.combine(last + 10 * DAY, time()))


def overlapping_statements(account, chance):
    cuts = [account.first + DAY * n for n in sorted(chance.sample(range(1, 430), 4))]
    periods = pairwise([account.first, *cuts, account.last + DAY])
    return [
        final(account, first - DAY * chance.choice([0, 1, 35]), following - DAY)
        for first, following in periods
    ]


def close_to(values):
    return pytest.approx([None if value is None else float(value) for value in values], abs=1e-6)


def stocks(changes):
    return [change for change in changes if change["asset_class"] == "STK"]


def without(value, *names):
    """A result with every field removed, at any depth, whose name contains one of these."""
    if isinstance(value, dict):
        return {k: without(v, *names) for k, v in value.items() if not any(n in k for n in names)}
    return [without(item, *names) for item in value] if isinstance(value, list) else value


def comparable(result, *names):
    return without([result.edge, result.changes], "account_key", "accounts", "snapshot_id", *names)


@pytest.mark.parametrize("days", [90, 365])
def test_every_change_and_impact_is_the_true_one(account, whole, days):
    truth = oracle.stock_changes(account, days)

    changes = stocks(whole.ask("changes", "--window", days)["changes"])

    assert column(changes, "symbol action direction delta_quantity") == [
        (true.symbol, true.action, true.direction, true.delta) for true in truth
    ]
    for change, true in zip(changes, truth, strict=True):
        assert reasons(change) == true.reasons, true
        assert impacts(change) == close_to(true.impacts), true
        assert column(change["scores"], "overlapping_impact_base") == close_to(true.overlapping), (
            true
        )
        money = pick(change, "execution_notional_base direct_costs_base")
        assert list(money) == close_to([true.notional, true.costs]), true


@pytest.mark.parametrize("days", [90, 365])
def test_the_account_stock_and_option_results_are_the_true_ones(account, whole, days):
    edge = whole.ask("edge", "--window", days)

    assert [
        edge["account"]["profit_loss_base"],
        edge["realized_stocks"]["known_pnl_base"],
        edge["options"]["realized"]["known_pnl_base"],
    ] == close_to(
        [
            oracle.profit(account, days),
            oracle.realized(account, "STK", days),
            oracle.realized(account, "OPT", days),
        ]
    )
    assert edge["state"] == "current"


def test_scored_plus_excluded_is_eligible_and_the_summaries_add_up(whole):
    edge = whole.edge

    for place, sessions in enumerate(("1", "5", "20")):
        groups = [pattern["horizons"][place] for pattern in edge["patterns"]]
        assert [g["sample_count"] + sum(g["exclusions"].values()) for g in groups] == column(
            edge["patterns"], "eligible_changes"
        )
        scored = [x for change in whole.changes if (x := impacts(change)[place]) is not None]
        assert sum(column(groups, "sample_count")) == len(scored)
        assert edge["coverage"]["scored_by_horizon"][sessions] == len(scored)
        for parts in (groups, [row["horizons"][place] for row in edge["action_rollups"]]):
            assert sum(part["total_base"] or 0 for part in parts) == pytest.approx(sum(scored))
    assert sum(column(edge["patterns"], "eligible_changes")) == edge["coverage"]["eligible_changes"]


def test_the_halves_of_a_reversal_add_up_to_its_order(account, whole):
    start = oracle.window_start(account, 365)
    fills = [
        fill for fill in account.ledger.fills if fill.indicator == "C;O" and fill.reported >= start
    ]

    assert fills
    for fill in fills:
        halves = [c for c in whole.changes if c["executed_at"] == fill.time.isoformat()]
        assert column(halves, "action") == ["exit", "open"]
        fields = "delta_quantity execution_notional_base direct_costs_base"
        sums = [sum(pair) for pair in zip(*column(halves, fields), strict=True)]
        assert sums == close_to([fill.quantity, abs(fill.proceeds), -fill.commission])


def test_the_order_and_overlap_of_statements_do_not_matter(review, account, whole):
    chance = Random(account.seed)
    pieces = overlapping_statements(account, chance)
    shuffled = [*chance.sample(pieces, len(pieces)), chance.choice(pieces)]

    in_order = review(pieces, sample_evidence(account))
    in_disorder = review(sample_evidence(account), build=False).add(shuffled[:2]).add(shuffled[2:])

    assert comparable(in_disorder) == comparable(in_order)
    # The comparison with the broker's own figure follows the statements' periods.
    assert comparable(in_order, "broker_check") == comparable(whole, "broker_check")
    assert in_order.edge["account"]["broker_check"]["agrees"]


def test_a_restated_statement_replaces_its_draft(review, account, whole):
    day, _ = account.restatements[-1]
    draft = account.statement(day - 5 * DAY, day)

    result = review(final(account, account.first, account.last), draft, sample_evidence(account))

    assert comparable(result, "broker_check") == comparable(whole, "broker_check")


def test_market_and_protection_context_change_no_score(review, account, whole):
    symbols = {stock.symbol for stock in account.stocks}
    lines = sample_evidence(account)[0].lines
    own_closes = Closes(tuple(line for line in lines if line.split(",")[0] in symbols))

    bare = review(final(account, account.first, account.last), own_closes)

    context = ("market_context", "benchmarks", "index_", "protection", "fingerprint", "habits")
    context += ("sentences",)
    assert comparable(bare, *context) == comparable(whole, *context)
    assert any(score["market_context"] for change in whole.changes for score in change["scores"])
    assert Counter(c["protection_context"]["status"] for c in whole.changes)["linked"] > 0


def test_no_result_holds_an_account_number_a_broker_identifier_or_free_text(account, whole):
    named = r'\b(?:accountId|\w+ID|conid|orderReference|description|queryName)="([^"]{7,})"'
    secrets = set(re.findall(named, account.statement().decode())) | {
        account.number[1:],
        "example.xml",
    }
    for record in map(json.loads, account.protection_jsonl().splitlines()):
        secrets |= {record.get(name) for name in ("preview_token", "key", "policy_id")} - {None}
    options = whole.edge["options"]
    commands = [
        ["edge"],
        ["changes"],
        ["reporting", "status"],
        [
            "edge",
            "--change",
            next(c["id"] for c in whole.changes if c["protection_context"]["bucket"]),
        ],
        ["edge", "--option", options["realized"]["episodes"][0]["id"]],
        ["edge", "--option", options["open"]["positions"][0]["id"]],
    ]

    outcomes = [whole.run(*command, *form) for command in commands for form in ([], ["--json"])]
    outcomes.append(whole.run("changes", "--csv"))

    assert {status for status, _, _ in outcomes} == {0}
    printed = "".join(out + err for _, out, err in outcomes)
    assert len(secrets) > 500
    assert [secret for secret in secrets if secret in printed] == []
