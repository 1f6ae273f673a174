"""What the set-up status remembers of files that the inbox refused."""

from canary.edge.store.refusals import MAX_KEPT, clear_refusal, read_refusals, record_refusal
from tests.support.review import NOW


def messages(store):
    return [refusal.message for refusal in read_refusals(store)]


def test_a_file_has_one_refusal_until_a_good_one_takes_its_name(store):
    for name, message in [("a", "first"), ("b", "other"), ("a", "second")]:
        record_refusal(store, name, message, now=NOW)
    assert messages(store) == ["second", "other"]

    clear_refusal(store, "a")

    assert messages(store) == ["other"]


def test_an_account_number_in_a_files_name_is_masked(store):
    record_refusal(store, "U5550123_2025.xml", "U5550123_2025.xml is empty.", now=NOW)

    assert messages(store) == ["U****123_2025.xml is empty."]
    assert "5550123" not in str(store.query("inbox"))


def test_only_the_latest_are_kept(store):
    for number in range(MAX_KEPT + 1):
        record_refusal(store, f"{number}.xml", str(number), now=NOW)

    assert messages(store) == [str(number) for number in range(MAX_KEPT, 0, -1)]
