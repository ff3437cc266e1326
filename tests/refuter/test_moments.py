"""The formulas of `moments` against quadrature and summation, which know none of them."""

import math

import pytest
from flint import arb, fmpq

from derive import Derivative, E, Integral, Laplace, Normal, Sum
from derive.evaluation.balls import Undecided, Undefined, precision
from derive.language.functions import Max, Min, Piecewise, exp, factorial, log, sign, sqrt
from derive.language.symbols import integer, real
from derive.language.terms import half, oo, pi
from derive.language.unfold import unfold
from derive.refuter.budget import BITS, Budget
from derive.refuter.evaluator import Evaluator
from derive.refuter.integrals import by_quadrature
from derive.refuter.moments import by_moments
from derive.refuter.series import by_terms

x, y, a, b, k = real("x"), real("y"), real("a"), real("b"), integer("k")
bell = exp(-a * x**2 + b * x + 1)


@pytest.fixture
def value():
    with precision(BITS):
        yield Evaluator({a: fmpq(3, 2), b: fmpq(2, 3)}, Budget(math.inf, 10**6))


@pytest.mark.parametrize(
    "term",
    [
        *(Integral((x - 2) ** 5 * bell, (x, *ends)) for ends in [(-oo, oo), (b, oo), (-oo, a)]),
        Integral(x**4 * bell, (x, a, -b)),
        Integral(bell * log(bell / a), x),
        Integral(bell * Derivative(log(bell), b), x),
        Integral((x + 1) ** 3 * exp(-a * x), (x, b, oo)),
        Integral(x**2 * a**x, (x, -oo, b)),
        Integral(x**2 / exp(x), (x, 2, -1)),
        Integral((x + a) ** 3, (x, b, -2)),
        Integral(x**a * log(x) ** 2 * exp(-b * x), (x, 0, oo)),
        Integral(x**a * log(x) * exp(-b * x**2), (x, 0, oo)),
        Integral(x**a * (1 - x) ** b * log(x) * log(1 - x), (x, 0, 1)),
        Integral(exp(-4 * (log(x) - b) ** 2) / x, (x, 0, oo)),
        Integral(abs(x - b) * exp(-abs(a - 2 * x)), x),
        Integral(Max(x, b) * Min(1 - x, 0) * sign(x - 2), (x, 0, 3)),
        Integral(Max(x, 5) + Min(x, -5), (x, 0, 3)),
        Integral(Piecewise((x * bell, 2 * x > b), (bell, x + 1 < 0), (2, True)), x),
        Integral(Piecewise((x, x > 0), (2, True)), (x, 1, 3)),
        Sum((k - 1) ** 4 * b**k, (k, -2, oo)),
        Sum(k**3 * a**k / factorial(k), (k, 0, oo)),
        Sum((k + a) ** 5, (k, -3, 7)),
    ],
    ids=str,
)
def test_a_formula_agrees_with_the_numerics(term, value):
    exact = arb(value(by_moments(term)))
    numeric = arb((by_terms if term.op == "sum" else by_quadrature)(term, value))
    assert exact.overlaps(numeric)
    assert exact.rad() < 1e-50 and numeric.rad() < 1e-8


@pytest.mark.parametrize(
    "term",
    [
        Integral(exp(a * x**2), x),
        Integral(x * exp((a - a) * x**2), x),
        Integral(exp(-x), x),
        Integral(exp(a * x), (x, 0, oo)),
        Integral(x**-a * exp(-x), (x, 0, oo)),
        Integral(x**-a - x**-a, (x, 0, 1)),
        Integral(x * bell * log(-a), x),
        Integral(bell * log(-a * bell), x),
        Integral(bell * sqrt(x**2 - 1), x),
        Integral(Piecewise((bell, -a * bell > 0)), x),
        Integral(Piecewise((x, x > 0)), (x, 1, -1)),
        Integral(abs(x + log(-a)), (x, 0, 1)),
        Sum(a**k, (k, 0, oo)),
        Sum(b**k, (k, half, oo)),
        Sum(Piecewise((b**k, k > 0)), (k, 0, oo)),
        Sum(1 / factorial(k), (k, -1, oo)),
        Sum(k, (k, 3, 1)),
    ],
    ids=str,
)
def test_what_has_no_value_has_no_formula_with_one(term, value):
    if (formula := by_moments(term)) is not None:
        with pytest.raises((Undefined, Undecided)):
            value(formula)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (E(Normal(y, b, sd=2), E(Normal(x, y, sd=a), x**2 * y)), b**3 + 12 * b + a**2 * b),
        (E(Normal(y, 0, sd=1), E(Laplace(x, 0, a), abs(x) * y**2)), a),
        (E(Normal(y, 0, sd=1), exp(-E(Normal(x, y, sd=1), x**2))), exp(-1) / sqrt(3)),
        (
            Derivative(E(Normal(x, 0, sd=1), Piecewise((1, x + b > 0), (0, True))), b),
            exp(-(b**2) / 2) / sqrt(2 * pi),
        ),
    ],
    ids=["polynomial", "kink", "under a function", "moving jump"],
)
def test_an_inner_integral_may_depend_on_an_outer_variable(term, expected, value):
    difference = arb(value(unfold(term) - expected))
    assert difference.contains(0) and difference.rad() < 1e-10
