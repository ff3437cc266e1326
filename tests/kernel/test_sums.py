"""Sums and products over indexed symbols."""

import math
import random
from fractions import Fraction

import pytest
import sympy

from derive import (
    Derivative,
    Eq,
    ForAll,
    Function,
    Ne,
    Piecewise,
    Product,
    Sum,
    exp,
    indexed,
    integer,
    log,
    real,
    sqrt,
)
from derive.kernel.algebra.poly import to_term
from derive.kernel.proofs import RejectedError
from derive.kernel.rules import Goal
from derive.kernel.verify import plain, subgoals
from derive.language.calculus import kronecker
from derive.language.functions import binomial, cases_of
from derive.language.logic import ALLOWED_SIGNS
from derive.language.terms import FALSE, ONE, ZERO, number
from derive.prover import scope_of
from derive.prover.matching import lemma
from derive.theories import Lambda
from derive.theories.rearranging import MAGNITUDE, TELESCOPING_SUM
from tests.claims import assert_conditional, assert_not_accepted, assert_proved

i, j, k, m, n = map(integer, "ijkmn")
a, b = real("a"), real("b")
x, y, A = indexed("x"), indexed("y"), indexed("A", indices=2)
p, q = indexed("p", sign="positive"), indexed("q", sign="positive")


def S(body, index=i, first=1, last=n):
    return Sum(body, (index, first, last))


def P(body, last=n):
    return Product(body, (i, 1, last))


SOME, J, K = n >= 1, (j >= 1) & (j <= n), (k >= 1) & (k <= n)
MEAN, Z = S(x[j], j) / n, S(exp(x[i]))
LAW_P, LAW_Q = Eq(S(p[i]), 1), Eq(S(q[i]), 1)
LINE = ForAll(Eq(y[i], a * x[i] + b), (i, 1, n))
CUMULATIVE = ForAll(Eq(q[i], p[i] * q[i - 1]), (i, 1, n))
NONZERO = ForAll(Ne(x[i], 0), i)
RESIDUAL = y[i] - S(A[i, j] * x[j], j)

TRUE_CLAIMS = [
    (S(x[i + 1], i, 0, n - 1), "=", S(x[n + 1 - i]), [SOME]),
    (S(x[i], i, 1, m) + S(x[i], i, m + 1), "=", S(x[i]), [m >= 0, m <= n]),
    (S(x[i + 1] - x[i]), "=", x[n + 1] - x[1], [n >= 0]),
    (S((x[i] - MEAN) ** 2), "=", S(x[i] ** 2) - n * MEAN**2, [SOME]),
    (S((x[i] - MEAN) ** 2), ">=", 0, [SOME]),
    (S(S(A[i, j], j, 1, m)), "=", S(S(A[i, j]), j, 1, m), [SOME, m >= 1]),
    (S(S(A[i, j], j, 1, i)), "=", S(S(A[i, j], i, j), j), [SOME]),
    (S(S((1 - kronecker(i, j)) * x[i] * x[j], j)), "=", S(x[i]) ** 2 - S(x[i] ** 2), [SOME]),
    (S(x[i]) ** 2, "=", S(x[i] ** 2) + 2 * S(S(x[i] * x[j], j, i + 1)), [SOME]),
    (P(a * x[i] / p[i]), "=", a**n * P(x[i]) / P(p[i]), [SOME]),
    (P(x[i], n + 1), "=", P(x[i]) * x[n + 1], [n >= 0]),
    (log(abs(P(x[i]))), "=", S(log(abs(x[i]))), [SOME, NONZERO]),
    (P(p[i]), "<=", 1, [SOME, ForAll(p[i] <= 1, i)]),
    (S(exp(x[j]) / Z, j), "=", 1, [SOME]),
    (exp(x[j]) / Z, "<=", 1, [J]),
    (log(Z), "<=", a + log(n), [SOME, ForAll(x[i] <= a, (i, 1, n))]),
    (abs(S(x[i])), "<=", S(abs(x[i])), [SOME]),
    (S(p[i] * log(p[i] / q[i])), ">=", 0, [SOME, LAW_P, LAW_Q]),
    (S(p[i] * log(p[i])), "<=", 0, [SOME, LAW_P]),
    (exp(S(p[i] * x[i])), "<=", S(p[i] * exp(x[i])), [SOME, LAW_P]),
    (S(x[i] * y[i]), "<=", sqrt(S(x[i] ** 2)) * sqrt(S(y[i] ** 2)), [SOME]),
    (Derivative(log(Z), x[k]), "=", exp(x[k]) / Z, [K]),
    (Derivative(S(x[k] ** 2, k), x[k]), "=", 2 * x[k], [K]),
    (Derivative(S(RESIDUAL**2), x[k]), "=", -2 * S(A[i, k] * RESIDUAL), [K]),
    (S(y[i]) / n, "=", a * MEAN + b, [SOME, LINE]),
    (exp(y[j]), "=", exp(a * x[j]) * exp(b), [J, LINE]),
    (p[1], ">", 0, [ForAll(Eq(p[i], x[i]), i)]),
    (q[n], "=", P(p[i]), [CUMULATIVE, Eq(q[0], 1), n >= 0]),
    (q[j], "=", p[j] * q[j - 1], [J, ForAll(Eq(q[k], P(p[i], k)), (k, 0, n))]),
    (S(S(p[i] * A[i, j], j)), "=", S(p[i]), [SOME, ForAll(Eq(S(A[i, j], j), 1), (i, 1, n))]),
]
NEAR_MISSES = [
    (S(x[i + 1]), "=", S(x[i]), [SOME]),
    (S(x[i + 1] - x[i]), "=", x[n] - x[1], [SOME]),
    (S(x[i] ** 2), ">", 0, [SOME]),
    (S(p[i]), ">", 0, [n >= 0]),
    (S(S(A[i, j], j, 1, i)), "=", S(S(A[i, j], i, 1, j), j), [SOME]),
    (S(kronecker(i, j) * x[i]), "=", x[j], [SOME]),
    (P(2 * x[i]), "=", 2 * P(x[i]), [SOME]),
    (P(x[i]), "<=", 1, [SOME, ForAll(x[i] <= 1, i)]),
    (p[j], "<=", 1, [SOME, LAW_P]),
    (x[j], "<=", 1, [J, Eq(S(x[i]), 1)]),
    (S(x[i] * y[i]) ** 2, "<", S(x[i] ** 2) * S(y[i] ** 2), [SOME]),
    (Derivative(S(x[i] ** 2), x[k]), "=", 2 * x[k], [SOME]),
    (y[j], "=", a * x[j] + b, [SOME, LINE]),
    (x[n], "=", 0, [n >= 0, Eq(x[0], 0), Eq(x[n + 1], x[n])]),
]


@pytest.mark.parametrize("claim", TRUE_CLAIMS)
def test_proved(claim):
    assert_proved(*claim)


@pytest.mark.parametrize("claim", NEAR_MISSES)
def test_not_accepted(claim):
    assert_not_accepted(*claim)


def test_the_log_of_a_product_needs_positive_factors():
    [condition] = assert_conditional(log(P(x[i])), "=", S(log(x[i])), [SOME])
    assert "x[i] > 0" in str(condition)


def test_a_universal_equation_defines_a_function():
    f = Function("f")
    assert_proved(Derivative(f(a), a), "=", 2 * a, [ForAll(Eq(f(b), b**2), b)])


def test_circular_definitions_end():
    assert_proved(x[1], "=", y[1], [ForAll(Eq(x[i], y[i]), i), ForAll(Eq(y[i], x[i]), i)])


def test_sympy_deltas_and_derivatives():
    v, (row, column, size) = sympy.IndexedBase("v"), sympy.symbols("r c s", integer=True)
    slope = sympy.Derivative(sympy.Sum(v[row] ** 2, (row, 1, size)), v[column])
    picked = sympy.Sum(2 * v[row] * sympy.KroneckerDelta(row, column), (row, 1, size))
    assert_proved(slope, "=", picked, [size >= 1])


@pytest.mark.parametrize(
    "step",
    [
        ("cut", S(x[i]), m),
        ("cut", S(x[i]), n + 1),
        ("exchange", S(S(A[i, j], j, 1, i)), S(S(A[i, j]), j), (1, 0)),
        ("exchange", S(S(A[i, j], j)), S(S(A[j, i]), j), (1, 1)),
        ("termwise", S(x[i]), ">=", S(x[i], i, 2)),
        ("termwise", S(x[i]), "!=", S(y[i])),
        ("termwise", S(1 / i, i, 1, math.inf), ">=", S(ZERO, i, 1, math.inf)),
        ("cauchy-schwarz", P(x[i] ** 2), P(ONE), P(x[i])),
        lemma(TELESCOPING_SUM, u=Lambda((i,), x[i]), g=Lambda((i,), 1 / (i - 1)), m=ONE, n=n),
        lemma(MAGNITUDE, u=Lambda((i,), x[i]), m=ONE, n=n),
        ("induction", m, ZERO),
        ("induction", n, ONE / 2),
        ("instance", LINE, ONE),
    ],
)
def test_rules_check_their_arguments(step):
    with pytest.raises(RejectedError):
        subgoals(Goal(scope_of([SOME]), FALSE), *step)


def test_the_logarithm_of_a_product_is_that_of_its_size():
    given = [SOME, ForAll(Ne(x[i], 0), (i, 1, n)), P(x[i]) > 0]
    assert MAGNITUDE.lemma in assert_proved(log(P(x[i])), "=", S(log(abs(x[i]))), given).lemmas


def evaluate(term, point):
    """Exactly, and without the kernel."""

    def at(part):
        return evaluate(part, point)

    match term.op:
        case "number" | "truth":
            return term.data
        case "symbol":
            return point[term]
        case "index":
            return Fraction(
                random.Random(str([term.args[0], *map(at, term.args[1:])])).randint(-4, 4)
            )
        case "sum" | "product":
            body, index, first, last = term.args
            indices = map(Fraction, range(int(at(first)), int(at(last)) + 1))
            values = [evaluate(body, point | {index: value}) for value in indices]
            return Fraction(sum(values) if term.op == "sum" else math.prod(values))
        case "piecewise":
            return next(at(value) for value, condition in cases_of(term) if at(condition))
        case "and" | "or":
            return (all if term.op == "and" else any)(map(at, term.args))
    values = list(map(at, term.args))
    u, v = values[0], values[-1]
    return {
        "add": lambda: sum(values),
        "mul": lambda: math.prod(values),
        "neg": lambda: -u,
        "div": lambda: u / v,
        "abs": lambda: abs(u),
        "pow": lambda: u**v,
        "exp": lambda: math.exp(u),
        "log": lambda: math.log(u),
        "gamma": lambda: Fraction(math.gamma(u)),
        "binomial": lambda: Fraction(sympy.binomial(int(u), int(v))),
        "relation": lambda: (u > v) - (u < v) in ALLOWED_SIGNS[term.data],
    }[term.op]()


def random_range(generator):
    def shift():
        return generator.randint(-1, 2)

    factors = [
        i + shift(),
        1 / (i + 3 + shift()),
        1 / (2 * i + 1),
        a ** (i + 1 + shift()),
        b ** (n - i + 2),
        number(generator.choice([-1, 2, -3])) ** i,
        binomial(n + shift(), i),
        x[i + shift()],
        y[n - i],
        a - x[i],
        abs(i - m),
        kronecker(i, m + shift()),
        Piecewise((a, generator.choice([i < m, i <= m, i > m, i >= m])), (x[i], True)),
    ]
    body = math.prod(generator.sample(factors, generator.randint(1, 3)), start=ONE)
    build = generator.choice([Sum, Sum, Sum, Product])
    return build(body, (i, generator.randint(0, 2), n + generator.randint(-1, 1)))


def check_normal_form(seed):
    generator = random.Random(seed)
    term = random_range(generator)
    facts = [
        n >= 2,
        *generator.sample([m >= 2, m < n, a > 0, b < 0, Ne(a, 1), Ne(a, b), a <= 0], 2),
    ]
    normal = plain(to_term(scope_of(facts).value(term)))
    for _ in range(30):
        ranges = {n: (2, 5), m: (-1, 5), a: (-2, 2), b: (-2, 2)}
        point = {symbol: Fraction(generator.randint(*ends)) for symbol, ends in ranges.items()}
        if all(evaluate(fact, point) for fact in facts):
            expected = pytest.approx(evaluate(term, point), rel=1e-7, abs=1e-7)
            assert evaluate(normal, point) == expected, (term, facts, point)


@pytest.mark.parametrize("seed", range(60))
def test_the_normal_form_keeps_the_value(seed):
    check_normal_form(seed)


def test_an_assumed_sum_has_its_denominators_only_if_it_has_terms():
    score = Eq(S(x[i] / a - (1 - x[i]) / (1 - a)), 0)
    assert_proved(S(x[i] - a), "=", 0, [n >= 1, score])
    assert assert_conditional(a / a, "=", 1, [n >= 0, score])
    guarded = Eq(S(Piecewise((x[i] / a, x[i] > 0), (0, True))), 0)
    assert assert_conditional(a / a, "=", 1, [n >= 1, guarded])
