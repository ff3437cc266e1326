"""When two abstract densities are the same, and where one may be read."""

from derive import Density, Joint, point, prove, real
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
