"""False claims about samples, families and matrices that were once accepted."""

import pytest

from derive import (
    Bernoulli,
    Categorical,
    CrossEntropy,
    E,
    Entropy,
    Eq,
    Family,
    Function,
    Grad,
    Independent,
    InputError,
    Normal,
    Piecewise,
    Sample,
    Sum,
    define,
    finite,
    half,
    identity,
    indexed,
    integer,
    real,
)
from derive.language.unfold import unfold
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
    wrong = Piecewise((captured, Eq(j, k)), (half / 2, True))
    assert_not_accepted(mean, "=", wrong, [*given, finite(captured)])
    assert_proved(mean, "=", Piecewise((half, Eq(j, k)), (half / 2, True)), given)


def test_a_derivative_in_a_member_leaves_bound_draws_alone():
    outer = Sample(Normal(z, 0, sd=1), n)
    inner = Independent(Normal(z, outer[j], sd=1), (j, 1, n))
    slope = Grad(E(inner, inner[1]), outer[1])
    assert_not_accepted(slope, "=", 2, [n >= 1])
    assert_proved(slope, "=", 1, [n >= 1])


def test_a_family_that_is_used_whole_is_not_constant_in_its_members():
    p = indexed("p")
    draws = Sample(Categorical(z, p, n), 2)
    for body in (Function("f")(p), E(draws, draws[1])):
        with pytest.raises(InputError, match="used whole"):
            unfold(Grad(body, p[1]))


def test_an_integer_parameter_of_a_family_takes_only_integers():
    odds = n * (n - 1)  # negative between 0 and 1
    family = Family("F", k, [n], (k * odds + 1 - k) / (odds + 1), support=(0, 1), discrete=True)
    assert_not_accepted(E(family(z, half), z**2), "<", 0)
    assert_proved(3 * E(family(z, 2), z**2), "=", 2)


def test_an_entropy_does_not_capture_a_parameter():
    standard = Sample(Normal(z, 0, sd=1), n)
    shifted = Independent(Normal(z, standard[j], sd=1), (j, 1, n))
    with pytest.raises(InputError, match="among its parameters"):
        Entropy(shifted)
    with pytest.raises(InputError, match="among its parameters"):
        CrossEntropy(standard, shifted)
    for later in (w, z):
        with pytest.raises(InputError, match="before it is drawn"):
            Entropy([Normal(z, w, sd=1), Normal(later, 0, sd=2)])


def test_matrices_of_different_sizes_have_no_sum():
    with pytest.raises(InputError, match="shape varies"):
        Sum(identity(k), (k, 1, 3))


def test_an_argument_does_not_move_with_a_derivative_in_the_definition():
    a = indexed("a")
    slope = define("g", [w], Grad(w * a[1], a[1]))
    assert_not_accepted(slope(a[1]), "=", 2 * a[1])
    assert_proved(slope(a[1]), "=", a[1])


def test_exchanging_draws_comes_to_an_end():
    s = Sample(Bernoulli(z, half), n)
    total = 1 + Sum(s[k], (k, 1, n - 1))
    assert_not_accepted(E(s, s[1] / total), "=", E(s, s[n] / total), [n >= 2])
