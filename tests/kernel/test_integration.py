"""Antiderivatives, substitutions, convergence and differentiation of integrals."""

import mpmath
import pytest
import sympy

from derive import Derivative, E, Integral, Normal, exp, log, oo, pi, sqrt
from derive.kernel.proofs import RejectedError
from derive.kernel.verify import subgoals
from derive.language.abstract import Function, smooth
from derive.language.claims import Claim
from derive.language.functions import atan, cos, erf, erfc, sin, tan, tanh
from derive.language.logic import finite
from derive.language.symbols import positive, real
from derive.language.terms import as_term, half, number
from derive.language.to_sympy import to_sympy
from tests.claims import assert_not_accepted, assert_proved, attempt, goal_for

x, u, t, m, c = real("x"), real("u"), real("t"), real("m"), real("c")
a, s = positive("a"), positive("s")
f = Function("f")


def over(body, lower, upper, variable=x):
    return Integral(body, (variable, lower, upper))


def sigmoid(value):
    return 1 / (1 + exp(-value))


NUMBERS = [
    (over(sin(x), 0, pi), 2),
    (over(x * cos(x), 0, pi), -2),
    (over(sin(x) ** 2, 0, 2 * pi), pi),
    (over(abs(cos(x)), -1, 0), sin(1)),
    (over(abs(sin(x)), 0, 2 * pi), 4),
    (over(1 / (1 + x**2), 0, 1), pi / 4),
    (over(1 / (x * (x + 1)), 1, oo), log(2)),
    (over(1 / (x * log(x) ** 2), 2, oo), 1 / log(2)),
    (over(exp(-x) * sin(x), 0, oo), half),
    (over(erfc(x), 0, oo), 1 / sqrt(pi)),
    (over(exp(-(x**2)) * erf(x), 0, oo), sqrt(pi) / 4),
    (over(atan(x), 0, 1), pi / 4 - log(2) / 2),
    (over(x / sqrt(1 + x**2), 0, 1), sqrt(2) - 1),
    (over(sigmoid(x), 0, 1), log((1 + exp(1)) / 2)),
    (over(log(1 + x**2), 0, 1), log(2) - 2 + pi / 2),
]


@pytest.mark.parametrize(("integral", "value"), NUMBERS, ids=str)
def test_the_fundamental_theorem(integral, value):
    assert_proved(integral, "=", value)
    assert_not_accepted(integral, "=", value + number(1) / 100)


@pytest.mark.parametrize(("integral", "value"), NUMBERS[:3] + NUMBERS[-4:], ids=str)
def test_the_values_agree_with_quadrature(integral, value):
    body, variable, *ends = map(to_sympy, integral.args)
    expected = mpmath.quad(sympy.lambdify(variable, body, "mpmath"), list(map(float, ends)))
    assert float(to_sympy(as_term(value))) == pytest.approx(float(expected))


def test_antiderivatives_with_parameters():
    assert_proved(over(1 / (x**2 + c), 0, 1), "=", atan(1 / sqrt(c)) / sqrt(c), [c > 0])
    assert_proved(over(cos(x), 0, t), "=", sin(t))
    assert_proved(over(1 / (pi * (1 + x**2)), -oo, t), "=", half + atan(t) / pi)
    assert_proved(over(exp(-a * x) * cos(m * x), 0, oo), "=", a / (a**2 + m**2))
    assert_proved(over(Derivative(f(x), x), 0, a), "=", f(a) - f(0), [smooth(f(x), x, 2)])


@pytest.mark.parametrize(
    ("rule", "integral", "argument"),
    [
        ("antiderivative", over(1 / x**2, -1, 1), -1 / x),
        ("antiderivative", over(1 / (1 + x**2), -1, 1), -atan(1 / x)),
        ("antiderivative", over(1 / cos(x) ** 2, 0, pi), tan(x)),
        ("antiderivative", over(cos(x), 0, oo), sin(x)),
        ("antiderivative", over(cos(x) / x - sin(x) / x**2, 1, oo), sin(x) / x),
        ("antiderivative", over(1 / x, 0, 1), log(x)),
        ("antiderivative", over(sin(x), 0, 1), cos(x)),
        ("substitution", over(exp(x**3), 0, 1), over(u**2, -1, 1, u)),
        ("substitution", over(exp(x**3), 0, 1), over(2 * u, 0, 1, u)),
        ("substitution", over(exp(-(x**4)), -oo, oo), over(exp(u), -oo, oo, u)),
        ("substitution", over(f(x), -oo, oo), over(u + 1, -oo, oo, u)),
        ("additivity", over(f(x), 0, 1), half),
        ("additivity", over(sqrt(1 - x**3), 0, 1), number(2)),
    ],
    ids=str,
)
def test_the_rules_check_their_hypotheses(rule, integral, argument):
    with pytest.raises(RejectedError):
        subgoals(goal_for(Claim.of(0, "=", 0)), rule, integral, argument)


@pytest.mark.parametrize(
    "integral",
    [
        over(exp(x**3), 0, 1),
        over(sin(x) / x, -1, 1),
        over(sin(x) / x**2, 1, oo),
        over(log(x) * cos(x), 0, 1),
        over(exp(-(x**4) + m * x), -oo, oo),
        over(x ** (a - 1) / (1 + exp(x)), 0, oo),
        E(Normal(x, m, sd=s), log(1 + exp(x))),
    ],
    ids=str,
)
def test_convergence_by_comparison(integral):
    assert_proved(0 * integral, "=", 0)


@pytest.mark.parametrize(
    "integral",
    [
        over(cos(x) / x, 0, 1),
        over(tan(x), 0, 2),
        over(1 / (x + sin(x) / 2), 1, oo),
        over(1 / sin(x), 1, 4),
        over(exp(-x) / (x**3 - 2), 0, oo),
        over(1 / (exp(x) - 1), 0, 1),
    ],
    ids=str,
)
def test_divergence_is_not_overlooked(integral):
    assert_not_accepted(0 * integral, "=", 0)


def test_reparameterisation_follows_from_either_side_being_finite():
    direct, noise = E(Normal(x, m, sd=s), f(x)), Normal(u, 0, sd=1)
    shifted = E(noise, f(m + s * u))
    for side in (direct, shifted):
        assert_proved(direct, "=", shifted, [finite(side)])
    wrong = E(noise, f(m + s**2 * u))
    assert_not_accepted(direct, "=", wrong, [finite(direct), finite(wrong)])


def test_substitutions():
    whole = over(f(x), 0, oo)
    assert_proved(over(f(exp(u)) * exp(u), -oo, oo, u), "=", whole, [finite(whole)])
    assert_proved(over(f(a * x), 0, oo), "=", whole / a, [finite(whole)])
    assert_proved(over(f(-x), -oo, 0), "=", whole, [finite(whole)])
    assert_not_accepted(over(f(x + 1), 0, oo), "=", whole, [finite(whole)])
    assert_proved(E(Normal(x, m, sd=s), tanh(x)), "=", E(Normal(u, 0, sd=1), tanh(m + s * u)))
    assert_proved(over(exp(x**4), 0, 1), "=", over(2 * u * exp(u**8), 0, 1, u))


def test_symmetry():
    assert_proved(E(Normal(x, 0, sd=s), sigmoid(x)), "=", half)
    assert_not_accepted(E(Normal(x, m, sd=s), sigmoid(x)), "=", half)
    assert_not_accepted(over(x / sqrt(1 + x**4), -oo, oo), "=", 0)


def test_a_shift_needs_convergence():
    difference = over(f(x + 1) - f(x), -oo, oo)
    assert_not_accepted(difference, "=", 0, [finite(difference)])


def test_adjacent_ranges():
    whole, left, right = over(f(x), 0, 2), over(f(x), 0, 1), over(f(x), 1, 2)
    assert_proved(left + right, "=", whole, [finite(whole)])
    assert_proved(left + right, "=", whole, [finite(left), finite(right)])
    assert_not_accepted(left - right, "=", whole, [finite(whole)])


def test_integration_by_parts():
    law = Normal(x, m, sd=s)
    lhs, slope = E(law, (x - m) * f(x)), E(law, Derivative(f(x), x))
    given = [smooth(f(x), x), finite(lhs), finite(slope), finite(E(law, f(x)))]
    assert_proved(lhs, "=", s**2 * slope, given)
    assert_not_accepted(lhs, "=", s * slope, given)


def test_moving_ends():
    assert_proved(Derivative(over(exp(x**3), t, t**2), t), "=", 2 * t * exp(t**6) - exp(t**3))
    assert_proved(Derivative(over(f(x), 0, t), t), "=", f(t), [smooth(f(x), x)])
    assert_not_accepted(Derivative(over(exp(t * x**3), 0, t), t), "=", exp(t**4))
    assert_not_accepted(Derivative(over(abs(x) / x, -1, t), t, at=0), "=", 0)


def test_domination_by_growth():
    law, noise = Normal(x, m, sd=s), Normal(u, 0, sd=1)
    score = E(law, sigmoid(x) * (x - m) / s**2)
    assert_proved(Derivative(E(law, sigmoid(x)), m), "=", score)
    path = sigmoid(m + s * u)
    assert_proved(Derivative(E(noise, log(1 + exp(m + s * u))), s), "=", E(noise, u * path))
    assert_proved(Derivative(over(exp(t * x**3), 0, 1), t), "=", over(x**3 * exp(t * x**3), 0, 1))


def test_no_domination_where_the_derivative_jumps():
    # The integral is π|t|/2, though its integrand has derivative 0 at t = 0.
    kinked = over((1 - cos(t * x)) / x**2, 0, oo)
    assert_not_accepted(Derivative(kinked, t, at=0), "=", 0)


def test_an_integrand_on_which_sympy_fails_is_merely_not_proved():
    degenerate = as_term(0) ** t
    spread = E(Normal(x, degenerate, variance=degenerate), (x - degenerate) * (x - degenerate))
    theorem = attempt(Claim.of(degenerate, "=", spread), patience=1)
    assert theorem is None or theorem.conditions
