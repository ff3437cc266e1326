"""The table, its substitutions and cuts: against quadrature, and against near misses."""

import mpmath
import pytest
import sympy

from derive import Derivative, E, Integral, Max, Min, Normal, Piecewise, exp, log, oo, pi, sqrt
from derive.language.abstract import Function
from derive.language.functions import cos, digamma, erf, gamma, sign, sin
from derive.language.logic import finite
from derive.language.symbols import positive, real
from derive.language.terms import half
from derive.language.to_sympy import to_sympy
from tests.claims import assert_conditional, assert_not_accepted, assert_proved, closed_form

x, y, m, n = real("x"), real("y"), real("m"), real("n")
a, b, c = positive("a"), positive("b"), positive("c")
POINT = {"a": 2.5, "b": 1.75, "c": 1.5, "m": 0.5, "n": -1.25}

INTEGRALS = [
    (x ** (a - 1) * exp(-b * x), 0, oo),
    (x ** (a - 1) * exp(-b * x) * log(x) ** 2, 0, oo),
    (x**c * exp(-((x / b) ** c)) * log(x), 0, oo),
    (x ** (-a - 1) * exp(-b / x) * log(x), 0, oo),
    ((x - m) ** a * x * exp(-x), m, oo),
    ((-x) ** a * exp(b * x), -oo, 0),
    (x ** (a - 1) * (1 - x) ** (b - 1) * log(x) * log(1 - x), 0, 1),
    ((x - m) ** a * (m + c - x) ** b * x, m, m + c),
    (x ** (a - 1) * (1 - x**c) ** (b - 1), 0, 1),
    (sqrt(1 - x**2), 0, 1),
    (sqrt(1 - x**2), -1, 1),
    (x ** (a - 1) * (c + 2 * x) ** (-a - b) * log(c + 2 * x), 0, oo),
    (x**2 * (1 + (x - m) ** 2 / a) ** (-(a + 3) / 2), -oo, oo),
    (log(1 + x**2) / (1 + x**2), -oo, oo),
    (1 / (1 + x**3), 0, oo),
    (x ** (-a - 1) * log(x), b, oo),
    (x**2 / (x - 3), 0, 1),
    (x**a * log(x) ** 2, 0, c),
    (exp(-((log(x) - m) ** 2) / (2 * a)) * log(x), 0, oo),
    (x**3 * exp(-a * x**2 + m * x), n, oo),
    (x**2 * exp(-a * x**2 + m * x), -1, b),
    (x**2 * exp(m * x), -1, b),
    (x * exp(a * x), -oo, m),
    (x**2 * exp(-x / b) / (1 + exp(-x / b)) ** 2, -oo, oo),
    (x * exp(-x - exp(-x)), -oo, oo),
    (abs(x - n) * exp(-abs(x - m) / b), -oo, oo),
    (Max(x - m, 0) * exp(-(x**2) / 2), -oo, oo),
    (Max(x, 0) * exp(-x), -oo, oo),
    (Min(1, 1 / x**2), -oo, oo),
    (Max(exp(x) - 1, 0) * exp(-(x**2)), -oo, oo),
    (Piecewise((x**2 / 2, abs(x) <= 1), (abs(x) - half, True)) * exp(-(x**2)), -oo, oo),
    (sign(x - m) * x, 0, 1),
    (log(abs(x)), -1, 1),
    (x * exp(-a * x) * sin(b * x + m), 1, oo),
    (x * cos(b * x) * sin(m * x) ** 2, -1, c),
    (x * exp(-a * x**2 + m * x) * cos(b * x + n) * sin(x), -oo, oo),
    (x * exp(-a * x**2 + m * x) * erf(n * x + b), -oo, oo),
]


def at_point(term):
    expression = to_sympy(term)
    values = {s: POINT[s.name] for s in expression.free_symbols if s.name in POINT}
    return expression.subs(values)


@pytest.mark.parametrize(("body", "lower", "upper"), INTEGRALS, ids=str)
def test_closed_forms_agree_with_quadrature(body, lower, upper):
    value = closed_form(Integral(body, (x, lower, upper)), [a > 0, b > 0, c > 0])
    assert value is not None
    low, high = (float(at_point(x * 0 + end)) for end in (lower, upper))
    low, high = max(low, -1e30), min(high, 1e30)
    if sympy.exp(-sympy.exp(-to_sympy(x))) in sympy.expand(at_point(body)).atoms(sympy.exp):
        low = -10
    marks = [-1e6, -1e3, -30, -5, -1.25, -1, 0, 0.5, 1, 5, 30, 1e3, 1e6]
    nodes = [low, *(mark for mark in marks if low < mark < high), high]
    nodes = [node * mpmath.inf if abs(node) == 1e30 else node for node in nodes]
    expected = mpmath.quad(sympy.lambdify(to_sympy(x), at_point(body), "mpmath"), nodes)
    assert float(at_point(value)) == pytest.approx(float(expected), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (Integral(log(x) * x ** (a - 1) * exp(-x) / gamma(a), (x, 0, oo)), digamma(a)),
        (
            Integral(x**a * (1 - x) ** (b - 1), (x, 0, 1)),
            a * gamma(a) * gamma(b) / gamma(a + b + 1),
        ),
        (Integral(exp(-(x**2)), (x, 0, a)), sqrt(pi) * erf(a) / 2),
        (E(Normal(x, 0, sd=a), Max(x, 0)), a / sqrt(2 * pi)),
        (E(Normal(y, 0, sd=1), E(Normal(x, 0, sd=a), abs(x) * y**2)), a * sqrt(2 / pi)),
        (Derivative(Integral(x ** (a - 1) * exp(-x), (x, 0, oo)), a), gamma(a) * digamma(a)),
        (
            Integral(abs(x - n) * exp(-abs(x - m) / b) / (2 * b), x),
            abs(m - n) + b * exp(-abs(m - n) / b),
        ),
        (Integral(1 / (x**2 - 2 * m * x + m**2 + a), x), pi / sqrt(a)),
        (Integral(abs(cos(x)) - cos(x) + 1, (x, -1, 0)), 1),
    ],
    ids=str,
)
def test_a_value_is_proved_and_its_double_is_not(lhs, rhs):
    assert_proved(lhs, "=", rhs)
    assert_not_accepted(lhs, "=", 2 * rhs)


@pytest.mark.parametrize(
    ("integral", "value", "condition"),
    [
        (Integral(x ** (a - 2) * exp(-x), (x, 0, oo)), gamma(a) / (a - 1), "a > 1"),
        (Integral(x**-a, (x, 1, oo)), 1 / (a - 1), "a > 1"),
        (Integral(x**-a, (x, 0, 1)), 1 / (1 - a), "a < 1"),
        (Integral(exp((m - a) * x), (x, 0, oo)), 1 / (a - m), "a > m"),
    ],
    ids=str,
)
def test_convergence_is_a_plain_condition(integral, value, condition):
    assert list(map(str, assert_conditional(integral, "=", value))) == [condition]


@pytest.mark.parametrize(
    ("body", "lower", "upper"),
    [
        (x / (1 + x**2), -oo, oo),
        (1 / x, -1, 1),
        (1 / x**2, -1, 1),
        (1 / x, 1, oo),
        (1 / (1 - x), 0, 1),
        (exp(-x) / x, 0, oo),
        (exp(-1 / x), 0, oo),
        (exp(x), 0, oo),
        (sqrt(x), -1, 1),
        (sign(x), -oo, oo),
        (sin(x) / x, 0, oo),
        (1 / (1 + exp(x)), -oo, oo),
        (1 / (x * log(x)), 2, oo),
    ],
    ids=str,
)
def test_what_does_not_converge_absolutely_is_not_defined(body, lower, upper):
    assert_not_accepted(0 * Integral(body, (x, lower, upper)), "=", 0)


def test_a_concrete_kink_beside_an_abstract_function():
    f, law = Function("f"), Normal(x, 0, sd=1)
    given = [finite(E(law, f(x)))]
    assert_proved(E(law, abs(x) + f(x)), "=", sqrt(2 / pi) + E(law, f(x)), given)
