from datetime import UTC, datetime, timedelta

import pytest

from canary.edge.jobs.upkeep.cleanup import clean_up
from canary.edge.store.accounts import read_catalog
from canary.edge.store.snapshots import forget, history, remember
from tests.faults.desk import MARCH, importing, publishing

TODAY = datetime(2025, 12, 31, 12, tzinfo=UTC)


def ages_kept(store, ages, *, clock_ahead=0):
    """Of snapshots built so many days ago."""
    importing(MARCH)(store)
    publishing(store)
    (account,) = read_catalog(store).accounts
    built = [
        account.snapshot.model_copy(update={"id": f"z{at:04}", "built_at": TODAY - timedelta(age)})
        for at, age in enumerate(sorted(ages, reverse=True))
    ]
    store.commit(forget(account, account.snapshot))
    for at in range(0, len(built), 100):
        store.commit(*(remember(account, each) for each in built[at : at + 100]))
    clean_up(store, now=TODAY + timedelta(clock_ahead))
    return [(TODAY - each.built_at).days for each in history(store, account)]


@pytest.mark.parametrize("clock_ahead", [0, 365])
def test_beyond_90_days_the_last_of_each_month_stays(store, clock_ahead):
    # 30 September was 92 days ago, and 31 August 122.
    assert ages_kept(store, range(150), clock_ahead=clock_ahead) == [*range(93), 122]


def test_a_snapshot_that_the_wrong_clock_dated_makes_no_other_old(store):
    assert ages_kept(store, [-365, *range(90)], clock_ahead=365) == [-365, *range(90)]


def test_nor_do_many_of_them_drop_last_week(store):
    ages = [*range(-370, -365), *range(7)]
    assert ages_kept(store, ages, clock_ahead=370) == ages
