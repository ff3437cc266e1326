import math
import time
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import (
    KL,
    Density,
    Derivative,
    E,
    Eq,
    ForAll,
    Function,
    Grad,
    Integral,
    Limit,
    Normal,
    Product,
    Sample,
    Sum,
    Uniform,
    dominated,
    independent,
    random_variable,
)
from derive.evaluation.balls import sign_of
from derive.language.binding import substitute
from derive.language.claims import Claim
from derive.language.functions import Max, Min, Piecewise, exp, log, sign, sin, sqrt
from derive.language.symbols import indexed, integer, point, positive, real
from derive.language.terms import as_term, half, number, oo, pi
from derive.refuter import find_model, probe

x, y, phi, a, b = real("x"), real("y"), real("phi"), positive("a"), positive("b")
i, j, n, z = integer("i"), integer("j"), integer("n"), point("z")
xs, ps, ws = indexed("x"), indexed("p", sign="positive"), indexed("w", indices=2)
f, g = Function("f"), Function("g")
q, p = Density("q", z, parameters=[phi]), Density("p", z)
density = Density("r", x)
draws = Sample(q, n)
one = as_term(1)
tiny = number(Fraction(1, 10**30))


def look(lhs, relation, rhs, given=(), **options):
    return probe(Claim.of(lhs, relation, rhs, given), math.inf, **options)


def total(body):
    return Sum(body, (i, 1, n))


moving = Uniform(x, 0, phi)
regular = [q.is_positive(), q.is_smooth_in(phi), dominated(E(q, f(z)), phi)]
mean_of_draws = total(f(draws[i])) / n
# Each is a false claim and a true one beside it: (lhs, relation, wrong rhs, right rhs, given).
PAIRS = {
    "tiny offset": ((x + 1) ** 2, "=", x**2 + 2 * x + 1 + tiny, x**2 + 2 * x + 1, []),
    "far out": (log(1 + exp(x)), "=", x, x + log(1 + exp(-x)), [x > 1000]),
    "isolated point": (Piecewise((0, Eq(7 * x, 22)), (1, True)), "=", 1, sign(7 * x - 22) ** 2, []),
    "huge scale": (log(a), ">=", a ** (one / 100), 1, [a > 3]),
    "narrow dip": (exp(x) - 3 * x, ">", number(Fraction(-2958, 10000)), -one / 3, []),
    "tangency": (a + b, ">", 2 * sqrt(a * b), sqrt(a * b), []),
    "irrational root": ((x - pi) ** 2, ">", 0, -tiny, []),
    "irrational minimum": (a * log(a), ">", -exp(-1), -exp(-1) - tiny, []),
    "spike": (exp(-(10**6) * ((x - 57) ** 2 + (y - 71) ** 2)), "<=", half, 1, []),
    "narrow facts": (x, "<", y - one / 10**6, y + tiny, [x < y, y < x + one / 10**5, x > 777]),
    "circle": (x + y, "<=", 1 + one / 3, 3 * half, [Eq(x**2 + y**2, 1)]),
    "transcendental fact": (y, "=", x + 1, exp(x), [Eq(log(y), x)]),
    "integer": (n**2, ">", n, n - 1, []),
    "decimal": (0.1 * x + 0.2 * x, "=", 0.3001 * x, (0.1 + 0.2) * x, []),
    "decimal fact": (3 * x, "=", 2, 1, [Eq(x, 1 / 3)]),
    "peak": (Integral(exp(-(10**4) * (x - 300) ** 2), x), "=", 0, sqrt(pi) / 100, []),
    "small integral": (Integral(exp(-(x**2)), (x, 9, oo)), "<=", 0, tiny, []),
    "limit": (Limit((x * y + 1) / (x * y + 2), y, oo), "=", 1, 1 - (1 - sign(x) ** 2) / 2, []),
    "moving support": (
        Grad(E(moving, x), phi),
        "=",
        E(moving, x * Grad(log(moving(x)), phi)),
        half,
        [phi > 0],
    ),
    "square of a sum": (total(xs[i]) ** 2, "<=", total(xs[i] ** 2), n * total(xs[i] ** 2), [n > 0]),
    "log of a product": (
        log(Product(ps[i], (i, 1, n))),
        "=",
        log(total(ps[i])),
        total(log(ps[i])),
        [n > 0],
    ),
    "simplex": (total(ps[i] ** 2), ">=", half, 1 / n, [n > 0, Eq(total(ps[i]), 1)]),
    "bounded table": (total(xs[i]), "<=", 1, n, [n > 0, ForAll(xs[i] <= 1, (i, 1, n))]),
    "transpose": (
        total(ws[i, 1]),
        "=",
        total(ws[i, i]),
        total(ws[1, i]),
        [n > 0, ForAll(ForAll(Eq(ws[i, j], ws[j, i]), j), i)],
    ),
    "product rule": (
        Derivative(f(x) * g(x), x),
        "=",
        Derivative(f(x), x) * Derivative(g(x), x),
        Derivative(f(x), x) * g(x) + f(x) * Derivative(g(x), x),
        [],
    ),
    "positive function": (f(x) + f(y), ">", 2 * f(x), f(x), [ForAll(f(x) > 0, x)]),
    "score": (
        Grad(E(q, f(z)), phi),
        "=",
        E(q, f(z) * Grad(q(z), phi)),
        E(q, f(z) * Grad(log(q(z)), phi)),
        regular,
    ),
    "gibbs": (KL(q, p), ">=", KL(p, q), 0, []),
    "sample mean": (
        E(draws, mean_of_draws**2),
        "=",
        E(q, f(z) ** 2),
        E(q, f(z) ** 2) / n + (1 - 1 / n) * E(q, f(z)) ** 2,
        [n > 0],
    ),
    "real density": (Integral(density(2 * x), x), "=", 1, half, []),
    "gaussian": (E(Normal(x, y, sd=a), x**2), "=", y**2 + a, y**2 + a**2, []),
}


@pytest.mark.parametrize("case", PAIRS.values(), ids=list(PAIRS))
def test_refutes_the_false_claim_and_not_its_true_neighbour(case):
    lhs, relation, wrong, right, facts = case
    assert look(lhs, relation, wrong, facts).witness is not None
    finding = look(lhs, relation, right, facts)
    assert (finding.witness, finding.nowhere_defined) == (None, "")
    assert finding.agreed > 0


def test_the_witness_is_simple_and_shows_both_values():
    witness = look(log(a), "<", a - 1).witness
    assert (witness.point, witness.lhs, witness.rhs) == (((a, one),), "0", "0")
    witness = look(exp(pi * sqrt(163)), "=", 640320**3 + 744).witness
    assert witness.lhs.startswith("262537412640768743.9999999999992")


def test_a_witness_names_the_entries_of_a_table():
    witness = look(total(xs[i]) ** 2, "=", total(xs[i] ** 2), [n > 0]).witness
    assert dict(witness.point) == {n: number(2), xs[1]: one, xs[2]: one}
    assert (witness.lhs, witness.rhs) == ("4", "2")


def test_undefined_somewhere_is_no_witness():
    finding = look((x**2 - 1) / (x - 1), "=", x + 1)
    assert (finding.witness, finding.nowhere_defined) == (None, "")
    assert finding.undefined_at == ((x, one),)
    assert finding.precision == "to 50 digits"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ((Sum(2**i, (i, 0, oo)), "=", -1), "diverges"),
        ((x + Sum(1 / i, (i, 1, oo)), "=", x), "diverges"),
        ((100, ">=", Sum(1 / i, (i, 1, oo))), "diverges"),
        ((Sum(1 / (i - 3) ** 2, (i, 1, oo)), "=", 1), "division by zero"),
        ((log(-a), "=", 0), "never positive"),
    ],
)
def test_defined_nowhere(claim, cause):
    assert cause in look(*claim).nowhere_defined


@pytest.mark.parametrize(
    "claim",
    [
        (Sum(1 / i, (i, 1, oo)), "=", oo),
        (Sum(1 / i, (i, 1, oo)), ">", 100),
        (Sum(1 / i, (i, 1, oo)), "=", Integral(1 / x, (x, 1, oo))),
        (Limit(1 / x, x, 0, "+"), "=", oo),
        (KL(Uniform(x, 0, 2), Uniform(x, 0, 1)), ">=", 0),
        (exp(-KL(Uniform(x, 0, 2), Uniform(x, 0, 1))), "=", 0),
        (Integral(sin(x) / x, (x, 0, oo)), "=", pi / 2),
        (Sum(i, (i, 1, n)), "=", n * (n + 1) / 2),
        (log(x - 10**400), "=", log(x - 10**400)),
        (x, "=", 0, [log(x) < 0, x > 2]),
        (f(x), "=", x, [ForAll(Eq(f(y), y), y)]),
        (xs[1], "<", xs[3], [ForAll(xs[i] < xs[i + 1], i)]),
        (number(10) ** number(10) ** number(10) ** 10, ">", x, [x < 1]),
    ],
)
def test_claims_that_may_be_meant_are_left_alone(claim):
    finding = look(*claim)
    assert (finding.witness, finding.nowhere_defined) == (None, "")


def test_a_strict_inequality_between_equal_irrationals_is_never_agreed():
    assert look(sqrt(2) * sqrt(3), "<", sqrt(6)).witness is not None
    finding = look(Sum(1 / i**2, (i, 1, oo)) * sin(1) ** 2, "<", pi**2 / 12 * (1 - sin(pi / 2 - 2)))
    assert finding.agreed == 0
    assert finding.doubtful or finding.witness


def test_a_pole_at_an_irrational_point_is_found():
    assert look((x**2 - 2) / (x**2 - 2), "=", 1).undefined_at == ((x, sqrt(2)),)


def test_a_passed_deadline_stops_the_search():
    assert probe(Claim.of(x, "=", x + 1), time.monotonic() - 1).witness is None


@pytest.mark.parametrize(
    "facts",
    [
        [x > 10**9, x < y, y < x + tiny],
        [Eq(x + y, 1), Eq(x - y, a), a > 5],
        [Eq(x**2 + y**2, 3), x > 0, y > 1],
        [Eq(2 * n + 1, 7 * j), n > 3],
    ],
)
def test_models_satisfy_the_facts(facts):
    model = find_model(facts, math.inf)
    for fact in facts:
        found = sign_of(substitute(fact.args[0] - fact.args[1], model))
        assert found in {"=": (0, None), ">": (1,), "<": (-1,)}[fact.data]


@pytest.mark.parametrize(
    "facts",
    [[a < 0], [Eq(sqrt(x), -1)], [Eq(2 * n, 1)], [Eq(x**2, 2), Eq(x, 1.4142135623730951)]],
)
def test_contradictory_facts_have_no_model(facts):
    assert find_model(facts, math.inf) is None


TERMS = st.recursive(
    st.sampled_from([x, y, a, one, number(2), half]),
    lambda inner: st.one_of(
        st.builds(lambda op, u: op(u), st.sampled_from([exp, log, sqrt, abs, sin, sign]), inner),
        st.builds(
            lambda op, u, v: op(u, v),
            st.sampled_from([Min, Max, lambda u, v: u - v, lambda u, v: u * v, lambda u, v: u / v]),
            inner,
            inner,
        ),
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(TERMS, TERMS)
def test_identities_have_no_witness_and_shifted_ones_no_agreement(u, v):
    lhs, rhs = (u + v) ** 2, u**2 + 2 * u * v + v**2
    assert look(lhs, "=", rhs, effort="quick").witness is None
    shifted = look(lhs, "=", rhs + 1, effort="quick")
    assert shifted.witness is not None or shifted.agreed == 0


@pytest.mark.parametrize(
    ("side", "value"), [(KL(density, density), 0), (sqrt(2) * sqrt(2), 2)], ids=["kl", "roots"]
)
def test_a_side_that_equals_a_number_is_shown_as_that_number(side, value):
    for witness in (look(side, ">", value).witness, look(value, "<", side).witness):
        assert (witness.lhs, witness.rhs) == (str(value), str(value))


def test_only_the_variables_that_are_said_to_be_are_independent():
    first, second, third = map(random_variable, "XYZ")
    sides = E(first * second), "=", E(first) * E(second)
    assert look(*sides, [independent(third)]).witness is not None
    assert look(*sides, [independent(first, third)]).witness is not None
    finding = look(*sides, [independent(first, second)])
    assert finding.witness is None and finding.agreed
