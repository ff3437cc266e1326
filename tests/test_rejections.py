"""The helper of the negative tests takes no time-out for a rejection."""

import pytest

from derive import real
from derive.language.claims import Claim
from tests.claims import attempt

x = real("x")


def test_a_time_out_is_no_rejection():
    true = Claim.of(x + x, "=", 2 * x)
    with pytest.raises(TimeoutError):
        attempt(true, patience=-1, at_length=-1)
    assert attempt(true, patience=-1) is not None


def test_a_counterexample_or_a_finished_search_is_one():
    false = Claim.of(x, "=", x + 1)
    assert attempt(false, patience=-1, at_length=-1) is None
    assert attempt(false) is None
