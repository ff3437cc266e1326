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
    ForAll,
    Function,
    Grad,
    Independent,
    InputError,
    Normal,
    Piecewise,
    Sample,
    Sum,
    Var,
    define,
    finite,
    half,
    identity,
    indexed,
    integer,
    prove,
    random_variable,
    real,
    trace,
)
from derive.language.unfold import unfold
from tests.claims import assert_not_accepted, assert_proved

pytestmark = pytest.mark.slow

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


def test_a_bound_size_says_nothing_of_a_free_symbol():
    assert_not_accepted(k + 0 * Sum(trace(identity(k)), (k, 1, 2)), ">=", 1)
    assert_not_accepted(k, ">=", 1, [ForAll(trace(identity(k)) >= 1, (k, 1, 3))])
    assert_proved(trace(identity(k)) + 0 * Sum(trace(identity(k)), (k, 1, 2)), ">=", 1)


def test_a_parameter_under_an_expectation_takes_no_random_argument():
    chance = random_variable("Y")
    spread = define("V", [w], E(w**2) - E(w) ** 2)
    for function in (spread, define("V", [w], Var(w)), define("W", [z], 2 * spread(z))):
        with pytest.raises(InputError, match="cannot take the random"):
            function(chance + 1)
    assert_proved(spread(z), "=", 0, [finite(E(chance))])
    centred = define("c", [w], w - E(chance))
    assert_proved(E(centred(chance)), "=", 0, [finite(E(chance))])


FAMILY = indexed("u")


@pytest.mark.parametrize(
    "side", [Sum(FAMILY, (k, 1, 3)), 3 * FAMILY, FAMILY, E(Normal(z, FAMILY, sd=1), z)]
)
def test_a_family_without_an_index_is_no_number(side):
    with pytest.raises(InputError, match="needs an index"):
        prove(side, "=", side)


def test_a_law_of_numbers_says_nothing_of_a_family():
    f = Function("f")
    assert_not_accepted(f(FAMILY), ">", 0, [ForAll(f(z) > 0, z)])
    assert_proved(f(indexed("v")), ">", 0, [ForAll(f(FAMILY) > 0, FAMILY)])
    with pytest.raises(InputError, match="draw it with Independent"):
        Normal(FAMILY, 0, sd=1)


@pytest.mark.parametrize("argument", [n, 3, 2 * FAMILY, indexed("v", indices=2)])
def test_only_a_like_family_stands_for_a_family(argument):
    first = define("h", [FAMILY], FAMILY[1])
    flat = Family("F", z, [FAMILY], 1 / FAMILY[1], support=(0, FAMILY[1]))
    for call in (first, lambda value: flat(z, value)):
        with pytest.raises(InputError, match="takes a symbol with 1 index"):
            call(argument)
    assert_proved(first(indexed("v")), "=", indexed("v")[1])


def test_a_parameter_is_named_once():
    with pytest.raises(InputError, match="twice"):
        define("d", [w, w], w)
    with pytest.raises(InputError, match="twice"):
        Family("F", z, [z], 1 / z)
