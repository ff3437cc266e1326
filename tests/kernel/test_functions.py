from fractions import Fraction

import mpmath
import pytest

from derive import Derivative, Eq, Piecewise, Sum, exp, half, integer, log, pi, positive, real, sqrt
from derive.kernel.algebra.poly import to_term
from derive.kernel.signs.axioms import axioms_for
from derive.language import functions as fn
from derive.language.functions import binomial, cos, digamma, factorial, floor, gamma, sin
from derive.language.terms import euler_gamma, number
from derive.prover import scope_of
from tests.claims import assert_conditional, assert_not_accepted, assert_proved
from tests.grid import ball, fails, points

x, y, a, b = real("x"), real("y"), positive("a"), positive("b")
n, k = integer("n"), integer("k")
third, fifth = number(Fraction(1, 3)), number(Fraction(1, 5))

# lhs, relation, rhs, a near miss for the rhs, assumptions
CLAIMS = [
    (gamma(a + 1), "=", a * gamma(a), (a + 1) * gamma(a)),
    (gamma(x + 1), "=", x * gamma(x), abs(x) * gamma(x), x > -1, x < 0),
    (fn.loggamma(a + 1) - fn.loggamma(a), "=", log(a), log(a + 1)),
    (gamma(a) * gamma(a + half) / gamma(2 * a), "=", 2 * sqrt(pi) / 4**a, sqrt(pi) / 4**a),
    (gamma(a) * gamma(1 - a), "=", pi / sin(pi * a), pi / cos(pi * a / 2), a < 1),
    (fn.beta_function(a + 1, b) / fn.beta_function(a, b), "=", a / (a + b), b / (a + b)),
    (digamma(half), "=", -euler_gamma - log(4), -euler_gamma - log(2)),
    (fn.polygamma(3, 1), "=", pi**4 / 15, pi**4 / 90),
    (fn.polygamma(1, a), ">", 1 / a, 1 / a + 1 / a**2),
    (digamma(a), "<", log(a), log(a) - 1 / a),
    (binomial(n, k) + binomial(n, k - 1), "=", binomial(n + 1, k), binomial(n + 1, k + 1), n >= 0),
    (k * binomial(n, k), "=", n * binomial(n - 1, k - 1), n * binomial(n, k - 1), n >= 1),
    (binomial(-1, k), "=", (-1) ** k, 0, k >= 0),
    (fn.erfc(-x), "=", 1 + fn.erf(x), 1 - fn.erf(x)),
    (fn.erfc(x), "<", 2, 1),
    (fn.acosh(fn.cosh(x)), "=", abs(x), x),
    (fn.tanh(x), "=", 2 / (1 + exp(-2 * x)) - 1, 2 / (1 + exp(-x)) - 1),
    (cos(x), "=", 1 - 2 * sin(x / 2) ** 2, 2 * sin(x / 2) ** 2 - 1),
    (sqrt(1 - sin(x) ** 2), "=", abs(cos(x)), cos(x)),
    (cos(pi / 5), "=", (1 + sqrt(5)) / 4, (sqrt(5) - 1) / 4),
    (log(sin(x) ** 2 + cos(x) ** 2), "=", 0, 1),
    (cos(n * pi), "=", (-1) ** n, 1),
    (fn.atan(x) + fn.atan(1 / x), "=", -pi / 2, pi / 2, x < 0),
    (fn.asin(sin(x)), "=", pi - x, x, x >= 2, x <= 4),
    (4 * fn.atan(fifth) - fn.atan(1 / number(239)), "=", pi / 4, -3 * pi / 4),
    (floor(n / 2) + fn.ceiling(n / 2), "=", n, 2 * floor(n / 2)),
    (floor(x + y), ">=", floor(x) + floor(y), floor(x) + fn.ceiling(y)),
    ((x * y) ** n, "=", x**n * y**n, abs(x) ** n * y**n, n >= 0),
    ((x**n) ** k, "=", x ** (n * k), x ** (n + k), n >= 0, k >= 0),
    ((x**2) ** a, "=", abs(x) ** (2 * a), abs(x) ** a),
    ((-1) ** (n * (n + 1)), "=", 1, (-1) ** n),
    (Sum(Piecewise((1, x > k), (2, True)), (k, 1, 9)), "<=", 18, 17),
]
TERMS = [
    *(f(x + c) for f in (gamma, digamma, fn.loggamma) for c in (-2, half, 3 * half, 3)),
    *(factorial(n + 2), gamma(n - half), fn.polygamma(2, x - half), fn.polygamma(1, n + half)),
    *(binomial(n, k), binomial(x, k), binomial(x, y), binomial(x, 3), fn.beta_function(x, y + 1)),
    *(f(1 - x) for f in (fn.asinh, fn.acosh, fn.atanh, fn.tanh, fn.erfc, fn.acos, fn.ceiling)),
    *(sin(3 * x / 2 - y + 7 * pi / 5), cos(n * pi / 2 + pi * third), fn.tan(x + pi / 12)),
    *(cos(2 * fn.atan(x) - fn.asin(y)), floor(3 * n / 2 - x - third)),
    *((-2 * x * y) ** n, (x / y) ** (n - 1), x ** (2 * n + k - 1), (x**y) ** n, (x**n) ** y),
    *((x**2) ** y, (1 - x) ** (n - k), abs(x) ** n, sqrt(x) ** n, (x * (x + 1)) ** (y / 2)),
]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: str(claim[0]))
def test_claim_is_proved_and_its_near_miss_is_not(claim):
    lhs, relation, rhs, near_miss, *given = claim
    assert_proved(lhs, relation, rhs, given)
    assert_not_accepted(lhs, relation, near_miss, given)


@pytest.mark.parametrize("term", TERMS, ids=str)
def test_normal_forms_and_domains_agree_with_arb(term):
    compared = 0
    for facts in ([], [x >= 0, y >= 0, n >= 1, k >= 0], [x < 0, n >= 0, k >= 0, k <= n], [x > 0]):
        scope = scope_of(fact for fact in facts if fact.free <= term.free)
        value, is_defined = to_term(scope.value(term)), not scope.gaps(term)
        for point in points(term):
            if not any(fails(fact, point) for fact in scope.facts):
                expected = ball(term, point)
                assert expected.is_finite() or not is_defined, point
                if expected.is_finite():
                    assert ball(value, point).overlaps(expected), point
                    assert ball(value, point).is_finite(), point
                    compared += 1
    assert compared


@pytest.mark.parametrize(
    "atom",
    [
        *(gamma(x), gamma(n), fn.polygamma(1, x), fn.polygamma(2, x), binomial(x, k)),
        *(binomial(n, k), fn.erf(x), sin(x), sin(x * third), fn.asin(x), fn.atan(x), x**y),
        *(floor(half * n), sin(pi * fifth), Piecewise((x**-1, x > 1), (y, y > 0), (2, True))),
    ],
    ids=str,
)
def test_axioms_hold_numerically(atom):
    axioms, _ = axioms_for([to_term(scope_of().value(atom)) > 0])
    assert axioms
    assert not [(one, p) for p in points(atom) for one in axioms if fails(one, p)]


NAMES = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc gamma loggamma"


@pytest.mark.parametrize("name", [*NAMES.split(), "factorial", "digamma"])
def test_derivatives_agree_with_mpmath(name):
    at = Fraction(7, 4) if name == "acosh" else Fraction(3, 8)
    slope = to_term(scope_of().value(Derivative(getattr(fn, name)(x), x, at)))
    assert float(ball(slope, {})) == pytest.approx(mpmath.diff(getattr(mpmath, name), float(at)))


@pytest.mark.parametrize(
    ("lhs", "rhs", "given", "condition"),
    [
        (gamma(x + 1), x * gamma(x), [x > -1], "x > 0"),
        (factorial(n), n * factorial(n - 1), [n >= 0], "n ≥ 1"),
        (fn.tan(x) * cos(x), sin(x), [], "cos(x) ≠ 0"),
    ],
)
def test_poles_become_conditions(lhs, rhs, given, condition):
    assert list(map(str, assert_conditional(lhs, "=", rhs, given))) == [condition]


def test_edges_are_not_overlooked():
    assert_not_accepted(binomial(n, k), "=", binomial(n, n - k))
    assert_not_accepted(0 * gamma(n), "=", 0, [n <= 0])
    assert_not_accepted(x**n, "=", 0, [Eq(x, 0), n >= 0])
    assert_not_accepted(Derivative(fn.asin(x), x, 1), ">", 0)
    assert_conditional(Derivative(floor(x), x), "=", 0)
