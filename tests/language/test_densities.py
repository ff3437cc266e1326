"""When two abstract densities are the same, and where one may be read."""

from derive import Density, E, Joint, Normal, pi, point, prove, real, sqrt
from tests.claims import assert_not_accepted, assert_proved

x, z, t = real("x"), real("z"), real("t")


def test_densities_of_different_variables_are_unrelated_though_they_share_a_name():
    assert_not_accepted(Density("p", x)(t), "=", Density("p", z)(t))
    assert_not_accepted(Density("p", x)(t), ">", 0, [Density("p", z).is_positive()])
    assert_proved(Density("p", x)(t), "=", Density("p", x)(t))


def test_a_density_on_points_is_not_negative_at_a_number():
    u, v = point("u"), point("v")
    for value in (Density("q", u)(-5), Joint("p", u, v)(u, v, at={v: t})):
        assert prove(value, ">=", 0).verdict == "proved"


def test_a_standard_deviation_must_be_positive():
    s = real("s")
    size, value = E(Normal(x, 0, sd=s), abs(x)), s * sqrt(2 / pi)
    assert prove(size, "=", value).conditions == (s > 0,)
    assert prove(size, "=", value, [s > 0])
    assert prove(size, "=", -value, [s > 0]).verdict == "refuted"
    assert prove(E(Normal(x, 0, sd=-1), x**2), "=", 1).verdict == "refuted"
