"""Limits: each value against a far point at high precision, and against near misses."""

import pytest
import sympy

from derive import Integral, Limit, Max, Min, Piecewise, Sum, exp, log, oo, pi, sqrt
from derive.language.abstract import Function, smooth
from derive.language.binding import instantiate
from derive.language.calculus import Derivative
from derive.language.functions import (
    atan,
    binomial,
    cos,
    digamma,
    erf,
    erfc,
    factorial,
    floor,
    gamma,
    polygamma,
    sign,
    sin,
    tanh,
)
from derive.language.logic import Eq, between
from derive.language.symbols import integer, positive, real
from derive.language.terms import as_term, half, infinity_sign, number
from derive.language.to_sympy import to_sympy
from tests.claims import assert_conditional, assert_not_accepted, assert_proved

x, t, c, d = real("x"), real("t"), real("c"), real("d")
a, b = positive("a"), positive("b")
n, k = integer("n"), integer("k")

LIMITS = [
    (Limit((1 + c / t) ** t, t, oo), exp(c)),
    (Limit((1 - c / n) ** n, n, oo), exp(-c)),
    (Limit(log(exp(c * t) + exp(d * t)) / t, t, oo), Max(c, d)),
    (Limit(t * log(exp(c / t) + exp(d / t) + 1), t, 0, "+"), Max(c, d, 0)),
    (Limit(log(1 + exp(c * t)) / t, t, oo), Max(c, 0)),
    (Limit(x * log(x), x, 0, "+"), 0),
    (Limit(x**x, x, 0, "+"), 1),
    (Limit(x**a * log(x) ** 2, x, 0, "+"), 0),
    (Limit(sin(c * x) / x, x, 0), c),
    (Limit((1 - cos(x)) / x**2, x, 0), half),
    (Limit((x - sin(x)) / x**3, x, 0), number(1) / 6),
    (Limit((a**x - 1) / x, x, 0), log(a)),
    (Limit(((a**x + b**x) / 2) ** (1 / x), x, 0), sqrt(a * b)),
    (Limit((x**2 - c**2) / (x - c), x, c), 2 * c),
    (Limit(exp(x) * abs(x) + x**2, x, c), exp(c) * abs(c) + c**2),
    (Limit(x * sin(1 / x), x, 0), 0),
    (Limit((t + sin(t)) / t, t, oo), 1),
    (Limit((-1) ** n / n, n, oo), 0),
    (Limit(sqrt(t**2 + c * t) - t, t, oo), c / 2),
    (Limit(t**c * exp(-a * t), t, oo), 0),
    (Limit(binomial(n, 3) / n**3, n, oo), number(1) / 6),
    (Limit(cos(2 * pi * n), n, oo), 1),
    (Limit(n ** (1 / n), n, oo), 1),
    (Limit(tanh(a * t), t, -oo), -1),
    (Limit(atan(1 / x), x, 0, "-"), -pi / 2),
    (Limit(erf(t), t, -oo), -1),
    (Limit(t**2 * (1 - sqrt(pi) * t * exp(t**2) * erfc(t)), t, oo), half),
    (Limit(factorial(n) / (sqrt(n) * (n / exp(1)) ** n), n, oo), sqrt(2 * pi)),
    (Limit(gamma(t + a) / (gamma(t) * t**a), t, oo), 1),
    (Limit(t * (digamma(t) - log(t)), t, oo), -half),
    (Limit(t * (t * polygamma(1, t) - 1), t, oo), half),
    (Limit(x * gamma(x), x, 0), 1),
    (Limit(x * digamma(x), x, 0), -1),
    (Limit(floor(x), x, 1, "-"), 0),
    (Limit(floor(c * t) / t, t, oo), c),
    (Limit(Piecewise((0, x <= 0), (1, True)), x, 0, "+"), 1),
    (Limit(Min(x, 0) / x, x, 0, "-"), 1),
    (Limit(1 / (1 + exp(-c * t)), t, oo), (1 + sign(c)) / 2),
]


@pytest.mark.parametrize(("limit", "value"), LIMITS, ids=str)
def test_a_limit_is_proved_and_its_neighbour_is_not(limit, value):
    assert_proved(limit, "=", value)
    assert_not_accepted(limit, "=", value + number(1) / 100)


@pytest.mark.parametrize(("limit", "value"), LIMITS, ids=str)
def test_the_body_is_close_to_its_limit(limit, value):
    target, side = limit.args[2], 1 if "+" in limit.data else -1
    far = number(10**4) + (0 if limit.args[1] is n else number(1) / 7)
    point = infinity_sign(target) * far if infinity_sign(target) else target + side / far
    difference = to_sympy(instantiate(limit, point) - as_term(value))
    values = {"a": sympy.Float(2.5, 60), "b": 3, "c": sympy.Float(0.7, 60), "d": -1}
    error = difference.evalf(40, subs={s: values[s.name] for s in difference.free_symbols})
    assert abs(error) < 2e-3


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        (Limit((c * t + 1) / (c * t + 2), t, oo), 1),
        (Limit(log(exp(a * t) + exp(b * t)) / t, t, oo), b),
        (Limit(abs(x) / x, x, 0), 1),
        (Limit(sqrt(x), x, 0), 0),
        (Limit(x * log(x), x, 0), 0),
        (Limit(sin(t), t, oo), 0),
        (Limit((-1) ** n, n, oo), 1),
        (Limit((-1) ** t / t, t, oo), 0),
        (Limit(sin(pi * t), t, oo), 0),
        (Limit(floor(x), x, 1), 1),
        (Limit(0 * (1 / sin(1 / x)), x, 0), 0),
        (Limit(t * sin(t), t, oo), oo),
        (Limit(1 / x, x, 0), oo),
        (Limit(c * t, t, oo), oo),
        (Limit(log(x), x, 0, "+"), oo),
        (Limit(t, t, oo) - Limit(t, t, oo), 0),
        (Limit(Function("f")(x), x, 0), Function("f")(0)),
    ],
    ids=str,
)
def test_false_or_undefined_limits(limit, value):
    assert_not_accepted(limit, "=", value)


def test_infinite_limits():
    assert_proved(Limit(exp(a * t) / t**c, t, oo), "=", oo)
    assert_proved(Limit(log(x), x, 0, "+"), "=", -oo)
    assert_proved(Limit(1 / x**2, x, 0), "=", oo)
    assert_proved(Limit(t + sin(t), t, oo), "=", oo)


def test_geometric_sequences_of_either_sign():
    assert_proved(Limit(n * c**n, n, oo), "=", 0, [between(-1, c, 1)])
    assert_not_accepted(Limit(c**n, n, oo), "=", 0, [c > -1, c <= 1])


def test_conditions_are_plain():
    assert list(map(str, assert_conditional(Limit(t * exp(-c * t), t, oo), "=", 0))) == ["c > 0"]
    assert list(map(str, assert_conditional(Limit(n * a**n, n, oo), "=", 0))) == ["a < 1"]
    assert list(map(str, assert_conditional(Limit(log(c) / t, t, oo), "=", 0))) == ["c > 0"]


def test_sums_and_integrals_under_a_limit():
    assert_proved(Limit(Integral(exp(-a * x), (x, 0, t)), t, oo), "=", 1 / a)
    assert_proved(Limit(Integral(exp(-(x**2)), (x, 0, t)) / t, t, 0), "=", 1)
    assert_proved(Limit(Sum(k, (k, 1, n)) / n**2, n, oo), "=", half)
    assert_not_accepted(Limit(Integral(t * exp(-t * x), (x, 0, oo)), t, oo), "=", 0)


def test_the_difference_quotient_of_a_smooth_function():
    f = Function("f")
    quotient = Limit((f(x + t) - f(x)) / t, t, 0)
    assert_proved(quotient, "=", Derivative(f(x), x), [smooth(f(x), x)])


def test_limits_that_are_assumed():
    f, g = Function("f"), Function("g")
    given = [Eq(Limit(f(n), n, oo), a), Eq(Limit(g(n), n, oo), c)]
    assert_proved(Limit(g(n) / f(n) + log(f(n)), n, oo), "=", c / a + log(a), given)
    assert_not_accepted(Limit(2 * f(t), t, oo), "=", 2 * a, given)
    assert_not_accepted(Limit(n * (f(n) - a), n, oo), "=", 0, given)
    conditions = assert_conditional(Limit(sign(g(n)), n, oo), "=", sign(c), given)
    assert list(map(str, conditions)) == ["c ≠ 0"]
