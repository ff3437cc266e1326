from fractions import Fraction

import pytest

from derive import (
    Eq,
    Max,
    Piecewise,
    exp,
    half,
    indexed,
    integer,
    log,
    oo,
    pi,
    positive,
    real,
    sqrt,
)
from derive.kernel.proofs import Proof, RejectedError
from derive.language import functions as fn
from derive.language.claims import Claim
from derive.language.terms import ONE, ZERO, number
from derive.prover import certify
from derive.prover.matching import lemma
from derive.theories import Lambda
from derive.theories.convexity import MEANS
from derive.theories.polynomials import POSITIVE_QUADRATIC, PRODUCT, QUADRATIC
from tests.claims import assert_not_accepted, assert_proved

x, y, z = map(real, "xyz")
a, b, c, p, q = map(positive, "abcpq")
n, w = integer("n"), indexed("w")
binary_kl = p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))
squares = (x**2 + y**2 + z**2) * (a**2 + b**2 + c**2)

# lhs, relation, rhs, a near miss for the rhs, assumptions
CLAIMS = [
    (log(1 + x), ">=", x - x**2 / 2, x - x**2 / 3, x >= 0),
    (log(1 + w[n]), ">=", w[n] - w[n] ** 2 / 2, w[n], w[n] >= 0),
    (log(1 + 1 / a), ">", 1 / (a + half), 1 / a),
    (exp(x), "<=", 1 + x + x**2, 1 + x + x**2 / 2, x <= 1),
    (fn.cosh(x), "<=", exp(x**2 / 2), exp(x**2 / 3)),
    (fn.tanh(a), "<", a, a - a**3 / 3),
    (log(exp(x) + exp(y)), "<=", Max(x, y) + log(2), Max(x, y) + half),
    (binary_kl, ">=", 2 * (p - q) ** 2, 3 * (p - q) ** 2, p < 1, q < 1),
    (-p * log(p) - (1 - p) * log(1 - p), "<=", log(2), Fraction(2, 3), p < 1),
    ((1 + x) ** n, ">=", 1 + n * x, 1 + n * abs(x), x >= -1, n >= 0),
    (a**p * b ** (1 - p), "<=", p * a + (1 - p) * b, p * b + (1 - p) * a, p < 1),
    ((1 + 1 / a) ** a, "<", exp(1), 2),
    (a * x - exp(x), "<=", a * log(a) - a, a * log(a) - 2 * a),
    (fn.sin(x), ">=", 2 * x / pi, 3 * x / pi, x >= 0, x <= pi / 2),
    ((x * a + y * b + z * c) ** 2, "<=", squares, squares / 2),
    (x**4 + y**4 + z**4 + a**4, ">=", 4 * x * y * z * a, 5 * x * y * z * a),
    ((a - b) / (log(a) - log(b)), "<=", (a + b) / 2, sqrt(a * b), a > b),
    (fn.erfc(a), "<", exp(-(a**2)) / (a * sqrt(pi)), exp(-(a**2)) / (2 * a)),
    (1 / (a - fn.tanh(a)), ">", 0, 1),
    (fn.tanh(x), "=", x, x + 1, x >= 0, fn.tanh(x) >= x),
    (sqrt(3 - 2 * sqrt(2)), "=", sqrt(2) - 1, 1 - sqrt(2)),
    (log(Piecewise((x, x > 0), (1 - x, True))), "<=", abs(x), x),
]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: str(claim[0]))
def test_claim_is_proved_and_its_near_miss_is_not(claim):
    lhs, relation, rhs, near_miss, *given = claim
    assert_proved(lhs, relation, rhs, given)
    assert_not_accepted(lhs, relation, near_miss, given)


def test_an_equation_among_the_assumptions_is_solved():
    assert_proved(a * b, "<=", a**p / p + b**q / q, [p > 1, Eq(1 / p + 1 / q, 1)])


def accepts(lhs, relation, given, rule, *arguments):
    """Whether the kernel takes this one step for `lhs relation 0`, with no sample to warn it."""
    for count in range(1, 5):
        try:
            proof = Proof(rule, arguments, (Proof("arithmetic"),) * count)
            return bool(certify(Claim.of(lhs, relation, 0, given), proof))
        except RejectedError:
            continue
    return False


def walks(f, relation, given, start, strictly=False):
    return accepts(f, relation, given, "mean value", f, x, x, start, strictly)


def test_the_mean_value_rule_minds_direction_and_strictness():
    f = exp(x) - 1 - x
    assert walks(f, ">=", [], ZERO)
    assert walks(f, ">", [x > 0], ZERO, strictly=True)
    assert not walks(f, ">", [], ZERO, strictly=True)
    assert not walks(f, ">", [], ZERO)
    assert not walks(f, "<=", [], ZERO)
    assert not walks(exp(x) - 1, ">=", [], ZERO)


def test_the_mean_value_rule_crosses_no_pole_and_no_jump():
    assert walks(1 - 1 / x, "<=", [x > 0, x < 1], ONE)
    assert not walks(1 - 1 / x, "<=", [x < 0], ONE)
    assert not walks(fn.sign(x), "=", [x > 0], ZERO)
    assert not walks(0**x - 1, "=", [x > 0], ZERO)
    assert not walks(fn.atan(x) + fn.atan(1 / x) - pi / 2, "=", [x < 0], ONE)


def test_the_mean_value_rule_starts_from_limits():
    assert walks(exp(-x), ">", [], oo, strictly=True)
    assert not walks(exp(-x) - 1, ">", [], oo, strictly=True)
    assert not walks(1 / x, ">", [x < 0], oo, strictly=True)


def test_the_chord_rule_holds_only_between_its_ends():
    def spans(f, relation, given, strictly=False):
        return accepts(f, relation, given, "chord", f, x, x, (ZERO, ONE), strictly)

    arch, inside = x * (1 - x), [x >= 0, x <= 1]
    assert spans(arch, ">=", inside)
    assert not spans(arch, ">=", [x >= 0])
    assert not spans(-arch, ">=", inside)
    assert not spans(arch, ">", inside, strictly=True)
    assert not spans(abs(x - half) - half, ">=", inside)


def test_increasing_maps_need_their_signs():
    assert accepts(x - 1, ">", [x > 2], "compare", ONE, x, ONE, 2)
    assert not accepts(x - 1, ">", [x < -2], "compare", ONE, x, ONE, 2)
    assert not accepts(x - 1, ">", [x < -2], "compare", -ONE, ONE, x, 1)
    assert not accepts(x - 1, ">", [x < -2], "compare", ONE, x, ONE, "log")
    assert not accepts(x**2, ">", [], *lemma(PRODUCT, a=x**2, b=ONE))


def test_the_sign_of_a_quadratic():
    def by_discriminant(statement, relation, *coefficients):
        a, b, c = map(number, coefficients)
        step = lemma(statement, a=a, b=b, c=c, u=x)
        return accepts(a * x**2 + b * x + c, relation, [], *step)

    assert by_discriminant(QUADRATIC, ">=", 1, 2, 1)
    assert by_discriminant(POSITIVE_QUADRATIC, ">", 1, 1, 1)
    assert not by_discriminant(POSITIVE_QUADRATIC, ">", 1, 2, 1)
    assert not by_discriminant(QUADRATIC, ">=", 1, 3, 1)
    assert not by_discriminant(QUADRATIC, ">=", -1, 0, -1)


def test_the_means_lemma_needs_signs_and_the_right_mean():
    def by_means(difference, mean, first, second):
        k = integer("k")
        pair = Lambda((k,), fn.Piecewise((first, k <= 1), (second, True)))
        return accepts(difference, ">=", [], *lemma(MEANS, t=mean, n=number(2), u=pair))

    assert by_means(x**2 + y**2 - 2 * x * y, x * y, x**2, y**2)
    assert not by_means(x**2 + y**2 - 4 * x * y, 2 * x * y, x**2, y**2)
    assert not by_means(2 * x, ZERO, x, x)
