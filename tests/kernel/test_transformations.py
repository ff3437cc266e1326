"""Laws of transformed variables: thresholds, iterated integrals and products of draws."""

import mpmath
import pytest

from derive import (
    Derivative,
    E,
    Eq,
    Exponential,
    ForAll,
    Function,
    Integral,
    Limit,
    Piecewise,
    Product,
    Sample,
    Sum,
    atan,
    exp,
    finite,
    integer,
    log,
    oo,
    pi,
    real,
    smooth,
    tan,
)
from derive.kernel.proofs import RejectedError
from derive.kernel.verify import subgoals
from derive.language.claims import Claim
from tests.claims import assert_not_accepted, assert_proved, attempt, goal_for

x, y, t, s = real("x"), real("y"), real("t"), real("s")
j, n = integer("j"), integer("n")
f, g = Function("f"), Function("g")


def length(condition, lower=0, upper=1):
    return Integral(Piecewise((1, condition), (0, True)), (x, lower, upper))


def assert_not_outright(lhs, rhs, given=()):
    theorem = attempt(Claim.of(lhs, "=", rhs, given), patience=1)
    assert theorem is None or theorem.conditions


def test_a_threshold_of_a_rising_function():
    assert_proved(length(tan(pi * x / 2) < t), "=", 2 * atan(t) / pi, [t > 0])
    assert_proved(length(t >= x / (1 - x)), "=", t / (1 + t), [t > 0])


def test_a_threshold_of_a_falling_function():
    assert_proved(length(log(-log(x)) <= t), "=", 1 - exp(-exp(t)))
    assert_not_outright(length(log(-log(x)) <= t), exp(-exp(t)))
    share = sum(mpmath.log(-mpmath.log((k + 0.5) / 1000)) <= 0.3 for k in range(1000)) / 1000
    assert abs(share - (1 - mpmath.exp(-mpmath.exp(0.3)))) < 1e-3


@pytest.mark.parametrize(
    ("integral", "wrong"),
    [
        (length(exp(x**2) <= exp(1), -2, 2), 3),  # not monotone
        (length(1 / x <= 2, -1, 1), 0.5),  # a pole
        (length(tan(x) <= 1, 0, 3), pi / 4),  # a second branch
        (length(-log(1 - x) <= -1), 1 - exp(1)),  # the root is outside
    ],
)
def test_no_threshold_without_its_hypotheses(integral, wrong):
    assert_not_outright(integral, wrong)


def test_a_claim_names_its_antiderivative():
    area = Integral(s * x ** (s - 1) * exp(-(x**s)), (x, 0, t))
    assert_proved(area, "=", 1 - exp(-(t**s)), [s > 0, t > 0])
    assert_not_outright(area, 2 - exp(-(t**s)), [s > 0, t > 0])


def test_a_substitution_in_the_inner_integral():
    def double(body):
        return Integral(Integral(body, (y, 0, oo)), (x, 1, 2))

    one, right, wrong = double(f(x * y)), double(f(y) / x), double(f(y) * x)
    assert_proved(one, "=", right, [finite(one), finite(right)])
    assert_not_outright(one, wrong, [finite(one), finite(wrong)])


def test_equal_integrands_need_one_range():
    one, other = Integral(x, (x, 0, 1)), Integral(x, (x, 0, 2))
    with pytest.raises(RejectedError):
        subgoals(goal_for(Claim.of(one, "=", other)), "equal integrands", one, other)


def test_an_abstract_substitution_needs_both_limits():
    whole, changed = Integral(f(y), y), Integral(f(g(x)) * Derivative(g(x), x), x)
    given = [smooth(g(x), x), ForAll(Derivative(g(x), x) > 0, x), finite(whole), finite(changed)]
    below, above = Eq(Limit(g(x), x, -oo), -oo), Eq(Limit(g(x), x, oo), oo)
    assert_proved(whole, "=", changed, [*given, below, above])
    assert_not_outright(whole, 2 * changed, [*given, below, above])
    for other in (Eq(Limit(g(x), x, oo), 1), Eq(Limit(f(x), x, oo), oo)):
        assert_not_outright(whole, changed, [*given, below, other])


def test_an_infinite_limit_is_no_number():
    given = [Eq(Limit(g(x), x, oo), oo), Eq(Limit(f(x), x, oo), oo)]
    assert_not_outright(Limit(g(x) - f(x), x, oo), 0, given)
    assert_not_accepted(t, "=", 0, given)


draws, each = Sample(Exponential(x, 1), n), (j, 1, n)


def test_a_product_of_draws():
    assert_proved(E(draws, Product(2 * draws[j], each)), "=", 2**n, [n >= 1])
    transform = E(draws, exp(t * Sum(draws[j], each)))
    assert_proved(transform, "=", (1 - t) ** -n, [n >= 1, t < 1])
    assert_not_outright(transform, (1 - t) ** -n, [n >= 1, t > 1])


@pytest.mark.parametrize(
    ("body", "wrong"),
    [
        (Product(draws[1], each), 1),
        (Product(draws[j] * draws[1], each), 1),
        (Product(2 * draws[j], (j, 2, n)), 2**n),
        (exp(-1 - Sum(draws[j], each)), (exp(-1) / 2) ** n),
    ],
)
def test_what_is_no_product_of_draws(body, wrong):
    assert_not_outright(E(draws, body), wrong, [n >= 2])
