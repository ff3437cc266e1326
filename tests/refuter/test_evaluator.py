import math

import mpmath
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import Derivative, Eq, ForAll, Integral, Limit, Ne, Product, Sum, dominated, finite
from derive.evaluation.balls import Undecided, Undefined, precision
from derive.language import functions as fn
from derive.language.functions import Max, Piecewise, exp, gamma, log, sin, sqrt
from derive.language.symbols import integer, real
from derive.language.terms import as_term, call, euler_gamma, half, oo, pi
from derive.refuter.budget import BITS, Budget
from derive.refuter.evaluator import Evaluator
from derive.refuter.germs import Divergent

x, y, j, k = real("x"), real("y"), integer("j"), integer("k")
one = as_term(1)


def value(term):
    with precision(BITS):
        return Evaluator({}, Budget(math.inf, 50000))(as_term(term))


KNOWN = {
    "far narrow peak": (Integral(exp(-5000 * (x - 200) ** 2), x), sqrt(pi / 5000)),
    "heavy tails": (Integral(1 / (x**2 - x + 1), x), 2 * pi / sqrt(3)),
    "singular ends": (Integral(1 / sqrt(x * (1 - x)), (x, 0, 1)), pi),
    "logarithmic end": (Integral(log(x) * exp(-x), (x, 0, oo)), -euler_gamma),
    "singular inside": (Integral(log(abs(x)), (x, -1, 1)), -2),
    "removable hole": (Integral((x**2 - 1) / (x - 1), (x, 0, 2)), 4),
    "rational kink": (Integral(Max(x, 0) * exp(-(x**2) / 2), x), 1),
    "irrational kink": (Integral(abs(fn.cos(x)), (x, 0, pi)), 2),
    "jumps": (Integral(fn.floor(x), (x, 0, 3)), 3),
    "reversed": (Integral(x, (x, 2, 0)), -2),
    "gumbel": (Integral(exp(-x - exp(-x)), x), 1),
    "bose": (Integral(x / (exp(x) - 1), (x, 0, oo)), pi**2 / 6),
    "normal tail": (Integral(fn.erfc(x), (x, 0, oo)), 1 / sqrt(pi)),
    "sum inside": (Integral(Sum(x**k, (k, 0, 2)), (x, 0, 1)), one * 11 / 6),
    "basel": (Sum(1 / k**2, (k, 1, oo)), pi**2 / 6),
    "telescope": (Sum(1 / (k * (k + 1)), (k, 1, oo)), 1),
    "alternating": (Sum((-one) ** (k + 1) / k, (k, 1, oo)), log(2)),
    "poisson": (Sum((k - 3) ** 2 * 3**k / fn.factorial(k), (k, 0, oo)), 3 * exp(3)),
    "alternating factorials": (Sum((-2 * one) ** k / fn.factorial(k), (k, 0, oo)), exp(-2)),
    "cosine": (Sum((-4 * one) ** k / fn.factorial(2 * k), (k, 0, oo)), fn.cos(2)),
    "two-sided": (Sum(half ** abs(k), (k, -oo, oo)), 3),
    "binomial": (Sum(fn.binomial(5, k), (k, 0, oo)), 32),
    "empty": (Sum(1 / k, (k, 1, 0)) + Product(k, (k, 1, 0)), 1),
    "wallis": (Product(4 * k**2 / (4 * k**2 - 1), (k, 1, oo)), pi / 2),
    "cancelling": (Limit((sin(x) - x + x**3 / 6) / x**5, x, 0), one / 120),
    "compound": (Limit((1 + 2 / x) ** x, x, oo), exp(2)),
    "x log x": (Limit(x**x, x, 0, "+"), 1),
    "squeezed": (Limit(x * sin(1 / x), x, 0), 0),
    "logs": (Limit(log(x + 5) / log(2 * x), x, oo), 1),
    "stirling": (Limit(fn.factorial(k) * exp(k) / k ** (k + half), k, oo), sqrt(2 * pi)),
    "mills": (Limit(x * exp(x**2) * fn.erfc(x), x, oo), 1 / sqrt(pi)),
    "digamma": (Limit(fn.digamma(x) - log(x), x, oo), 0),
    "trigamma": (Limit(x**2 * (fn.polygamma(1, x) - 1 / x), x, oo), half),
    "difference quotient": (Limit((exp(1 + x) - exp(1)) / x, x, 0), exp(1)),
    "partial sums": (Limit(Sum(half**j, (j, 0, k)), k, oo), 2),
    "gamma pole": (Limit(gamma(x) - 1 / x, x, 0), -euler_gamma),
    "squashed": (Limit(fn.tanh(x) + fn.atan(x) + fn.erf(x), x, -oo), -2 - pi / 2),
    "powers": (Limit((2**k + 1) / 2 ** (k + 1), k, oo), half),
    "smooth at a kink": (Derivative(x * abs(x), x, at=0), 0),
    "patched": (Derivative(Piecewise((x**2 * sin(1 / x), Ne(x, 0)), (0, True)), x, at=0), 0),
    "second": (Derivative(Derivative(x**x, x), x, at=1), 2),
    "moving jump": (
        Derivative(Integral(Piecewise((1, x - y < 0), (0, True)), (x, 0, 2)), y, at=1),
        1,
    ),
    "long sum": (Sum(k, (k, 1, 10**12)), 10**12 * (10**12 + 1) // 2),
    "mean of a range": (Limit(Sum(j, (j, 1, k)) / k**2, k, oo), half),
    "digamma pole": (Limit(x * fn.digamma(x) + x**2 * fn.polygamma(1, x) * 3, x, 0), 2),
    "power of e": (Limit(fn.factorial(k) / (sqrt(k) * (k / exp(1)) ** k), k, oo), sqrt(2 * pi)),
    "moving end": (Derivative(Integral(x / y, (x, 0, y)), y, at=3), half),
    "under the integral": (Derivative(Integral(exp(-y * x), (x, 0, oo)), y, at=2), -one / 4),
}


@pytest.mark.parametrize(("term", "expected"), KNOWN.values(), ids=list(KNOWN))
def test_known_values_are_enclosed_tightly(term, expected):
    difference = arb(value(term - expected))
    assert difference.contains(0)
    assert difference.rad() < 1e-9


@pytest.mark.parametrize(
    ("term", "direction"),
    [
        (Sum(2**k, (k, 0, oo)), 1),
        (-Sum(1 / k, (k, 1, oo)), -1),
        (Sum(1 / (k * log(k)), (k, 2, oo)), 1),
        (Sum((-one) ** k, (k, 0, oo)), 0),
        (Integral(1 / x**2, (x, -1, 1)), 1),
        (Integral(x / (1 + x**2), x), 0),
        (Limit(log(x), x, 0, "+"), -1),
        (Limit(1 / x, x, 0), 0),
    ],
)
def test_divergence(term, direction):
    with pytest.raises(Divergent) as caught:
        value(term)
    assert caught.value.direction == direction


@pytest.mark.parametrize(
    "term",
    [
        Sum(1 / ((k - 5000) * k), (k, 1, oo)),
        Integral(sqrt(x) * sqrt(x), (x, -1, 1)),
        Limit(fn.sign(x), x, 0),
        Limit((-one) ** k, k, oo),
        Derivative(abs(x), x, at=0),
        Derivative(fn.floor(x), x, at=1),
        Derivative(log(x), x, at=-1),
        Derivative(Piecewise((1, Eq(x, 0)), (0, True)), x, at=0),
    ],
)
def test_certainly_undefined(term):
    with pytest.raises(Undefined):
        value(term)


@pytest.mark.parametrize(
    "term",
    [
        Sum(k, (k, 3, 0)),
        Sum(1 / k, (k, 1, 10**12)),
        Integral(sin(x) / x, (x, 0, oo)),
        Integral(1 / (x**2 - 2), (x, 0, 2)),
        Limit(sin(x), x, oo),
        Limit((exp(1 + x) - exp(1 + one / 10**200)) / x, x, 0),
        Limit(sin(pi * k), k, oo),
        exp(-Sum(1 / k, (k, 1, oo))),
        1 / Integral(one, (x, 0, oo)),
        Derivative(x ** (3 * half), x, at=0),
        # Passing the derivative inside would give 0 for these, where it is 1.
        Derivative(Integral(Piecewise((1, x**3 < y**3), (0, True)), (x, 0, 2)), y, at=1),
        Derivative(Integral(y**3 * exp(-(y**2) * x), (x, 0, oo)), y, at=0),
    ],
)
def test_abstains(term):
    with pytest.raises(Undecided):
        value(term)


@pytest.mark.parametrize(
    ("holds", "near_miss"),
    [
        (ForAll(ForAll(exp(x) + y**2 > 0, x), y), ForAll(ForAll(x**2 + y**2 > 0, x), y)),
        (ForAll(x / (1 + x**2) < 1, x), ForAll(x / (1 + x**2) < 0.49, x)),
        (ForAll(x**2 + 1 > x, x), ForAll((x - 100) ** 2 > 0, x)),
        (ForAll(k**2 < 10, (k, 1, 3)), ForAll(k**2 < 10, (k, 1, 4))),
        (finite(Sum((-half) ** k, (k, 1, oo))), finite(Sum((-one) ** k / k, (k, 1, oo)))),
        (
            dominated(Integral(exp(-((x - y) ** 2)), x), y),
            dominated(Integral(x, (x, 0, y)), y),
        ),
    ],
)
def test_hypotheses(holds, near_miss):
    with precision(BITS):
        at_one = Evaluator({y: fmpq(1)}, Budget(math.inf, 50000))
        assert at_one(holds) is True
        try:
            accepted = at_one(near_miss)
        except (Undefined, Undecided):
            accepted = False
        assert not accepted


ALTERNATING = {
    "plain": lambda p: Sum((-one) ** k / k**p, (k, 1, oo)),
    "leftwards": lambda p: Sum(fn.sign(k) ** k / (-k) ** p, (k, -oo, -1)),
    "sign from an outer index": lambda p: Sum(Sum((1 - 2 * j) ** k / k**p, (k, 1, oo)), (j, 1, 1)),
    "product": lambda p: Product(1 + (-one) ** k / k**p, (k, 2, oo)),
}


@pytest.mark.parametrize("series", ALTERNATING.values(), ids=ALTERNATING)
def test_finite_means_absolute_convergence(series):
    with precision(BITS):
        at_one = Evaluator({}, Budget(math.inf, 500000)).bind(y, fmpq(1))
        assert at_one(finite(series(2 * y))) is True
        assert at_one(series(y)).is_finite()  # the sum that it now remembers must not count
        with pytest.raises(Undecided):
            at_one(finite(series(y)))


SMOOTH = "exp log sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc gamma loggamma"


@pytest.mark.slow
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.sampled_from([*SMOOTH.split(), "factorial"]), st.integers(2, 6))
def test_calculus_agrees_with_mpmath(op, eighths):
    def reference(u):
        return getattr(mpmath, op)(u**2)

    body, at = call(op, x**2), one * eighths / 8
    with mpmath.workdps(40):
        slope = mpmath.diff(reference, eighths / 8)
        area = mpmath.quad(reference, [1 / 8, eighths / 8])
    assert float(arb(value(Derivative(body, x, at)))) == pytest.approx(float(slope), rel=1e-12)
    assert float(arb(value(Integral(body, (x, one / 8, at))))) == pytest.approx(float(area))
