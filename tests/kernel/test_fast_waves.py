"""A multiple of an angle expands into a long product of sines and cosines."""

import pytest

from derive import E, Integral, Normal, cos, exp, half, oo, real, sin
from tests.claims import assert_not_accepted, assert_proved

x = real("x")
q = Normal(x, 0, sd=1)


@pytest.mark.parametrize(
    ("term", "value", "near_miss"),
    [
        (E(q, cos(8 * x)), exp(-32), exp(-64)),
        (E(q, x * sin(7 * x)), 7 * exp(-49 * half), exp(-49 * half)),
        (Integral(exp(-x) * cos(7 * x), (x, 0, oo)), half / 25, half / 24),
    ],
)
def test_a_fast_wave_is_integrated(term, value, near_miss):
    assert_proved(term, "=", value)
    assert_not_accepted(term, "=", near_miss)
