import pytest

from canary.hedging.llm.retry import READ_TIMEOUT, Allowance, Busy, retry
from canary.hedging.model.conversation import ModelUnavailable


def test_a_silent_endpoint_is_given_up_on_well_before_a_lambda_dies():
    passed = []

    def silence():
        passed.append(READ_TIMEOUT)
        raise Busy("No answer.")

    with pytest.raises(ModelUnavailable, match="failed 2 times running: No answer"):
        retry(silence, passed.append, lambda: sum(passed))

    assert 361 <= sum(passed) <= 362


@pytest.mark.parametrize(
    ("seconds_a_day", "days"), [(10, 49), (200, 3), (350, 2), (470, 1), (890, 1)]
)
def test_however_slow_the_days_are_none_is_begun_that_900_seconds_would_cut_off(
    seconds_a_day, days
):
    begun = []
    allowance = Allowance(lambda: 900 - sum(begun))
    while not allowance.is_spent():
        begun.append(seconds_a_day)

    assert len(begun) == days
    assert sum(begun) <= 900
