"""False claims about samples, families and matrices that were once accepted."""

from derive import Bernoulli, E, Eq, Piecewise, Sample, Sum, half, integer, real
from tests.claims import assert_not_accepted, assert_proved

w, z = real("w"), real("z")
j, k, n = map(integer, "jkn")


def indicator(condition):
    return Piecewise((1, condition), (0, True))


def test_merging_two_draws_does_not_capture_an_index():
    s = Sample(Bernoulli(z, half), 2)
    # Where j = k, the first is 1/2 and the second 1/4.
    mean = E(s, s[k] * indicator(Sum(s[j], (k, 1, 2)) > 1))
    captured = E(s, s[k] * indicator(Sum(s[k], (k, 1, 2)) > 1))
    given = [j >= 1, j <= 2, k >= 1, k <= 2]
    assert_not_accepted(mean, "=", Piecewise((captured, Eq(j, k)), (half / 2, True)), given)
    assert_proved(mean, "=", Piecewise((half, Eq(j, k)), (half / 2, True)), given)
