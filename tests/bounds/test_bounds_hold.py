import pytest

from tests.bounds.simulations import WORLDS, allowed_failures, failure_rates

RUNS = 400


@pytest.mark.parametrize("name", WORLDS)
def test_a_bound_fails_no_more_often_than_delta_and_a_smaller_one_is_caught(name):
    failures, caught_at = failure_rates(name, RUNS)
    assert failures <= allowed_failures(RUNS)
    assert caught_at > 0
