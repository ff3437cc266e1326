"""Closed forms and convergence of sums, against mpmath and against near misses."""

import mpmath
import pytest
import sympy

from derive import (
    Eq,
    ForAll,
    Ne,
    Piecewise,
    Product,
    Sum,
    between,
    exp,
    finite,
    half,
    indexed,
    integer,
    log,
    oo,
    pi,
    positive,
    real,
)
from derive.language.functions import binomial, cos, cosh, factorial, gamma, sin, sinh
from derive.language.to_sympy import to_sympy
from tests.claims import assert_conditional, assert_not_accepted, assert_proved, closed_form

k, m, n = map(integer, "kmn")
a, b, p, r = map(real, "abpr")
s, x = positive("s"), indexed("x")
SMALL, CHANCE = between(-1, r, 1), between(0, p, 1)
MASS = binomial(n, k) * p**k * (1 - p) ** (n - k)
POINT = {a: "7/5", b: "-2/3", p: "2/5", r: "-1/3", s: "3/2", m: 2, n: 6}

# (term, first, last, value, assumptions)
SUMS = [
    (k**2, 1, n, n * (n + 1) * (2 * n + 1) / 6, [n >= 0]),
    (r**k, m, oo, r**m / (1 - r), [SMALL, m >= 0]),
    (k * r ** (k - 1), 1, oo, 1 / (1 - r) ** 2, [SMALL]),
    (k**2 * p * (1 - p) ** (k - 1), 1, oo, (2 - p) / p**2, [CHANCE]),
    (a**k * b ** (n - k), 0, n, (a ** (n + 1) - b ** (n + 1)) / (a - b), [Ne(a, b), n >= 0]),
    (r**k / factorial(k), 2, oo, exp(r) - 1 - r, []),
    (k**2 * s**k / factorial(k), 0, oo, (s + s**2) * exp(s), []),
    (binomial(k, n) * s**k / factorial(k), 0, oo, s**n * exp(s) / factorial(n), [n >= 1]),
    (r ** (2 * k) / factorial(2 * k), 0, oo, cosh(r), []),
    (s ** (2 * k + 1) / factorial(2 * k + 1), 0, oo, sinh(s), []),
    ((-1) ** k * r ** (2 * k) / factorial(2 * k), 0, oo, cos(r), []),
    ((-1) ** k * r ** (2 * k + 1) / factorial(2 * k + 1), 0, oo, sin(r), []),
    ((k - n * p) ** 2 * MASS, 0, n, n * p * (1 - p), [CHANCE, n >= 1]),
    (binomial(n, k) * a**k * b ** (n - k), 0, n, (a + b) ** n, [n >= 0]),
    (binomial(n, k), 1, n - 1, 2**n - 2, [n >= 2]),
    (binomial(a, k) * r**k, 0, oo, (1 + r) ** a, [SMALL]),
    (
        k * gamma(k + s) / factorial(k) * p**k,
        0,
        oo,
        gamma(s + 1) * p / (1 - p) ** (s + 1),
        [CHANCE],
    ),
    (r**k / k, 1, oo, -log(1 - r), [SMALL]),
    (1 / (2 * k + 1) ** 2, 0, oo, pi**2 / 8, []),
    ((-1) ** (k + 1) / k**4, 1, oo, 7 * pi**4 / 720, []),
    (1 / (k * (k + 1) * (k + 2)), 1, oo, half / 2, []),
    ((-1) ** (k + 1) / (k * (k + 1)), 1, oo, 2 * log(2) - 1, []),
    (log(2 * k), 1, n, log(2**n * factorial(n)), [n >= 1]),
]


def numeric(term, index=0):
    names = {symbol: sympy.Rational(value) for symbol, value in (POINT | {k: index}).items()}
    return mpmath.mpf(to_sympy(term + 0 * k, names).evalf(mpmath.mp.dps + 5))


@pytest.mark.parametrize(("term", "first", "last", "value", "given"), SUMS)
def test_a_sum_has_its_closed_form_and_no_other(term, first, last, value, given):
    whole = Sum(term, (k, first, last))
    assert_proved(whole, "=", value, given)
    first, last = (mpmath.inf if end is oo else int(numeric(end)) for end in (first, last))
    with mpmath.workdps(25):
        total = 0
        if last == mpmath.inf:
            total = mpmath.nsum(lambda j: numeric(term, int(j)), [first + 8, last], tol=1e-12)
            last = first + 7  # the first terms may be 0, which would look like convergence
        total += sum(numeric(term, j) for j in range(first, last + 1))
        assert abs(total - numeric(closed_form(whole, [s > 0, *given]))) < 1e-9


@pytest.mark.parametrize(
    ("whole", "value", "given"),
    [
        (Sum(k, (k, 1, n)), n * (n - 1) / 2, [n >= 1]),
        (Sum(r**k, (k, 0, oo)), 1 / (1 - r), [r > 1]),
        (Sum(r**k, (k, 1, oo)), 1 / (1 - r), [SMALL]),
        (Sum((-1) ** k, (k, 0, oo)), half, []),
        (Sum(r**k / factorial(k), (k, 1, oo)), exp(r), []),
        (Sum(r ** (2 * k) / factorial(2 * k), (k, 0, oo)), cos(r), []),
        (Sum((-1) ** k * binomial(n, k), (k, 0, n)), 0, [n >= 0]),
        (Sum(binomial(a, k) * 2**k, (k, 0, oo)), 3**a, []),
        (Sum(1 / k, (k, 1, oo)) * 0, 0, []),
        (Sum(1 / ((k - 3) * (k - 2)), (k, 1, oo)), -half, []),
        (Sum(1 / k**2, (k, 2, oo)), pi**2 / 6, []),
        (Sum(log(k + 1) - log(k), (k, 1, oo)) * 0, 0, []),
        (Sum(factorial(k) / 3**k, (k, 1, oo)) * 0, 0, []),
        (Sum(k**k / (2**k * factorial(k)), (k, 1, oo)) * 0, 0, []),
    ],
)
def test_near_misses(whole, value, given):
    assert_not_accepted(whole, "=", value, given)


def test_convergence_is_a_plain_condition():
    assert assert_conditional(Sum(s**k, (k, 0, oo)), "=", 1 / (1 - s)) == (s < 1,)
    assert assert_conditional(Sum(k**-a, (k, 1, oo)), ">", 0) == (a > 1,)


@pytest.mark.parametrize(
    "term",
    [
        1 / (2**k + 1),
        log(k) / k**2,
        s**k * log(factorial(k)) / factorial(k),
        factorial(k) / k**k,
        exp(-(k**2)),
    ],
)
def test_a_series_converges_by_its_growth(term):
    assert_proved(Sum(term, (k, 1, oo)), ">=", 0)


def test_comparison_needs_the_larger_series_to_converge():
    larger, smaller = Sum(x[k], (k, 1, oo)), Sum(x[k] / (1 + x[k] ** 2), (k, 1, oo))
    assert_proved(0 * smaller, "=", 0, [finite(larger)])
    assert_not_accepted(0 * larger, "=", 0, [finite(smaller)])


def test_only_a_convergent_series_is_shifted():
    whole, rest = Sum(x[k], (k, 0, oo)), Sum(x[k + 1], (k, 0, oo))
    assert_proved(whole, "=", x[0] + rest, [finite(whole)])
    steps = Sum(x[k + 1] - x[k], (k, 0, oo))
    assert_not_accepted(steps, "=", -x[0], [finite(steps)])


def test_discounted_terms_must_be_bounded():
    discounted, bounded = Sum(p**k * x[k], (k, 0, oo)), ForAll(abs(x[k]) <= 1, k)
    assert_proved(discounted, "<=", 1 / (1 - p), [CHANCE, bounded])
    for bound in (x[k] <= 1, abs(x[k]) <= 2**k):
        assert_not_accepted(0 * discounted, "=", 0, [CHANCE, ForAll(bound, k)])


def test_degenerate_ratios_are_cases():
    assert_proved((1 - r) * Sum(r**k, (k, 0, n)), "=", 1 - r ** (n + 1), [n >= 0])
    alternating = Sum((-1) ** k * k * binomial(n, k), (k, 0, n))
    assert_proved(alternating, "=", Piecewise((-1, Eq(n, 1)), (0, True)), [n >= 1])


def test_telescoping():
    assert_proved(Sum(k / (k**4 + k**2 + 1), (k, 1, oo)), "=", half)
    assert_not_accepted(Sum(k / (k**4 + k**2 + 1), (k, 2, oo)), "=", half)
    assert_proved(Sum(1 / (k * (k + 1)), (k, 1, n)), "=", n / (n + 1), [n >= 1])
    assert_proved(Product(1 - 1 / k**2, (k, 2, n)), "=", (n + 1) / (2 * n), [n >= 2])


def test_induction():
    assert_proved(2**n, ">=", n**2, [n >= 4])
    assert_not_accepted(2**n, ">=", n**2, [n >= 2])
    assert_proved(Sum(1 / k**2, (k, 1, n)), "<=", 2 - 1 / n, [n >= 1])
