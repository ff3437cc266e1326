"""False claims about limits, integrals and derivatives that were once accepted."""

import pytest

from derive import (
    Derivative,
    ForAll,
    Integral,
    Limit,
    Piecewise,
    Product,
    Sum,
    floor,
    gamma,
    half,
    indexed,
    log,
    oo,
    pi,
    prove,
    sign,
    sin,
)
from derive.kernel.proofs import Proof, RejectedError
from derive.language.abstract import Function
from derive.language.claims import Claim
from derive.language.logic import Eq, finite, implies
from derive.language.symbols import integer, real
from derive.prover import certify
from tests.claims import assert_conditional, assert_not_accepted, assert_proved, assert_refuted

pytestmark = pytest.mark.slow

x, t, c = real("x"), real("t"), real("c")
n, k = integer("n"), integer("k")
f = Function("f")
FAR, AREA = Limit(f(x), x, oo), Integral(f(t), (t, 0, oo))


@pytest.mark.parametrize(
    ("limit", "fact"),
    [
        (Limit(f(x) / x, x, oo), Eq(FAR, oo)),
        (Limit(f(x) / x, x, oo), Eq(-oo, FAR)),
        (Limit(f(x) / x, x, oo), oo >= FAR),
        (Limit(f(x) / x, x, oo), Eq(FAR, Piecewise((oo, c > 0), (0, True)))),
        (Limit(Integral(f(t), (t, 0, x)) / x, x, oo), Eq(AREA, oo)),
        (Limit(Sum(1 / k, (k, 1, n)) / log(n), n, oo), Eq(Sum(1 / k, (k, 1, oo)), oo)),
    ],
)
def test_what_is_assumed_infinite_does_not_converge(limit, fact):
    assert_not_accepted(limit, "=", 0, [fact])


def test_what_is_below_infinity_converges_if_nothing_cancels():
    limit = Limit(Integral(f(t), (t, 0, x)) / x, x, oo)
    assert_proved(limit, "=", 0, [oo > AREA, ForAll(f(t) >= 0, t)])
    assert assert_conditional(limit, "=", 0, [oo > AREA]) == (finite(AREA),)


def test_a_limit_shown_to_be_infinite_is_not_a_number():
    limit = Limit(x, x, oo)
    proof = Proof("have", (Eq(limit, oo),), (Proof("divergence"), Proof("arithmetic")))
    with pytest.raises(RejectedError):
        certify(Claim.of(limit + 1, ">", limit), proof)


@pytest.mark.parametrize(
    ("limit", "given"),
    [
        (Limit(Sum(1 / k, (k, 1, n)) / log(n), n, oo), [Sum((-1) ** k / k, (k, 1, oo)) < 0]),
        (Limit(Sum(1 / k, (k, 1, n)) / log(n), n, oo), [Eq(c, -1), Sum(c**k / k, (k, 1, oo)) < 0]),
        (
            Limit(Integral(abs(sin(t)) / t, (t, 1, x)) / log(x), x, oo),
            [Integral(sin(t) / t, (t, 1, oo)) < 1],
        ),
    ],
)
def test_a_value_reached_by_cancelling_is_not_absolute_convergence(limit, given):
    assert_not_accepted(limit, "=", 0, given)


u = indexed("u")
HARMONIC = Limit(Sum(1 / k, (k, 1, n)) / log(n), n, oo)  # 1, and 0 if Σ 1/k were finite
ALTERNATING = ForAll(Eq(u[k], (-1) ** k / k), (k, 1, oo))


def series(body):
    return Sum(body, (k, 1, oo))


@pytest.mark.parametrize(
    "given",
    [
        [series(Product(-1, (n, 1, k)) / k) < 0],
        [series((2 * Sum((-1) ** n, (n, 0, k)) - 1) / k) < 0],
        [series(1 / k) > 0],
        [series(1 / k) > -oo],
        [series(u[k]) < 0, ALTERNATING],
        [series(u[k]) < 0, ForAll(Eq((-1) ** k, k * u[k]), (k, 1, oo))],
        [Eq(series(u[k]), c), series(u[k]) < 0, ALTERNATING],
        [series((-1) ** k * f(k) / k) < 0, ForAll(Eq(f(x), 1), x)],
        [series(u[k] + (-1) ** k / k) < 0, series(u[k]) < 0],
        [series(u[k]) > 0, c > 0, implies(c > 0, ForAll(Eq(u[k], 1 / k), (k, 1, oo)))],
        [series(u[k]) > 0, ForAll(Eq(u[k], 1 / k), (k, n, oo)), Eq(n, Sum(1, (k, 1, 1)))],
        [series(u[k]) > 0, ForAll(u[k] >= 1 / k, (k, 1, oo))],
    ],
)
def test_no_mention_makes_the_harmonic_series_converge(given):
    assert_not_accepted(HARMONIC, "=", 0, given)


v, m = indexed("v"), integer("m")
ABSOLUTE = Limit(Sum(abs(u[k]), (k, 1, n)) / log(n), n, oo)  # 1 if |uₖ| is 1/k, 0 if summable
NEGATIVE = series(u[k]) < 0
UNIT = Integral(1, (t, 0, 1))


def always(equation, first=1):
    return ForAll(equation, (k, first, oo))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "given",
    [
        [NEGATIVE, ALTERNATING],
        [Eq(series(u[k]), c), NEGATIVE, ALTERNATING],
        [NEGATIVE, Eq(c, UNIT), implies(c > 0, ALTERNATING)],
        [NEGATIVE, Eq(m, UNIT), always(Eq(u[k], (-1) ** k / k), m)],
        [NEGATIVE, series(v[k]) > 0, implies(series(v[k]) > 0, ALTERNATING)],
        [c > 0, implies(c > 0, NEGATIVE & ALTERNATING)],
        [NEGATIVE, implies(c > 0, ALTERNATING), implies(c <= 0, ALTERNATING)],
        [NEGATIVE, always(Eq(k * u[k], (-1) ** k))],
        [NEGATIVE, always(Eq(u[k], (-1) ** k / k), 2), Eq(u[1], -1)],
        [NEGATIVE, always(Eq((k + 1) * u[k + 1], -k * u[k])), Eq(u[1], -1)],
        [NEGATIVE, always(Eq(k * u[k], v[k])), always(Eq(v[k], (-1) ** k), 2)],
        [NEGATIVE, always(Eq(Integral(u[k], (t, 0, k)), (-1) ** k))],
        [NEGATIVE, always(Eq(k * u[k], (-1) ** k + c * v[k])), Eq(c, 0)],
        [NEGATIVE, always(Eq(u[k], (-1) ** k / k + c * v[k]), 2), Eq(c, 0)],
        [NEGATIVE, always(Eq(u[k] + v[k], 2 * (-1) ** k / k)), always(Eq(k * u[k], k * v[k]))],
        [NEGATIVE, always(Eq(u[k + 1], v[k])), always(Eq((k + 1) * v[k], -k * u[k]))],
        [NEGATIVE, always(implies(~Eq(u[k], (-1) ** k / k), k < 0))],
    ],
)
def test_a_series_that_equations_determine_does_not_converge_by_being_mentioned(given, step):
    assert_not_accepted(ABSOLUTE, "=", 0, given[::step])


@pytest.mark.parametrize(
    "facts",
    [
        [always(Eq(u[k], v[k])), always(v[k] >= 1 / k)],
        [always(Eq(u[k], 2 * v[k])), always(u[k] >= 1 / k)],
        [always(Eq(u[k], abs(v[k] + 1 / k) + abs(v[k])))],
    ],
)
def test_a_defined_symbol_is_no_majorant_of_the_harmonic_series(facts):
    assert_not_accepted(HARMONIC, "=", 0, [series(u[k]) > 0, *facts])


def test_a_total_over_one_index_leaves_the_members_free():
    w = indexed("w", indices=2)
    limit = Limit(Sum(abs(w[k, 1]), (k, 1, n)) / log(n), n, oo)
    mention = series(w[k, 1]) < 0
    assert_conditional(limit, "=", 0, [mention, always(Eq(Sum(w[k, m], (m, 1, oo)), 1))])
    assert_not_accepted(limit, "=", 0, [mention, always(Eq(k * w[k, 1], (-1) ** k))])


@pytest.mark.parametrize("fact", [always(u[k] < 1), always(Eq(k * u[k], v[k]))])
def test_a_series_that_universal_facts_leave_free_may_converge(fact):
    assert assert_conditional(ABSOLUTE, "=", 0, [NEGATIVE, fact]) == (finite(series(u[k])),)


def test_signs_that_alternate_inside_gamma_vouch_for_nothing():
    wave = gamma(half - k) * gamma(half + k)  # π (-1)ᵏ
    limit = Limit(Sum(abs(wave) / k, (k, 1, n)) / log(n), n, oo)
    assert_not_accepted(limit, "=", 0, [series(wave / k) < 0])


def test_an_integrand_that_a_definition_makes_concrete_vouches_for_nothing():
    limit = Limit(Integral(abs(sin(t)) / t, (t, 1, x)) / log(x), x, oo)  # 2/π
    given = [Integral(f(t), (t, 1, oo)) < 1, ForAll(Eq(f(t), sin(t) / t), t)]
    assert_not_accepted(limit, "=", 0, given)


def test_an_assumption_is_not_shown_to_be_defined_by_repeating_it():
    fact = series(1 / k) > 0
    proof = Proof("have", (fact,), (Proof("arithmetic"), Proof("arithmetic")))
    with pytest.raises(RejectedError):
        certify(Claim.of(HARMONIC, "=", 0, [fact]), proof)


def test_an_assumption_about_an_alternating_series_is_still_used():
    total = series((-1) ** k / (k**3 + 2))
    assert_proved(2 * total, "=", 2 * c, [Eq(total, c)])


@pytest.mark.parametrize(
    ("term", "fact"),
    [
        (FAR, Eq(Limit(2 * f(x), x, oo), oo)),
        (FAR, oo <= FAR),
        (AREA, -oo >= AREA),
        (AREA, ~finite(2 * AREA)),
    ],
)
def test_a_condition_cannot_be_what_an_assumption_denies(term, fact):
    assert_not_accepted(0 * term, "=", 0, [fact])
    assert_conditional(0 * term, "=", 0, [term <= oo])


def test_an_assumed_limit_exists_under_any_name():
    assert_proved(Limit(2 * f(t), t, oo), "=", 2 * c, [Eq(FAR, c)])
    assert_not_accepted(FAR, "=", c, [Eq(Limit(f(n), n, oo), c)])


@pytest.mark.parametrize(
    "limit",
    [
        Limit(c * sin(x), x, oo),
        Limit(c * (x - floor(x)), x, oo),
        Limit(pi + c * sign(x), x, 0),
        Limit(pi + c * (-1) ** n, n, oo),
        Derivative(pi * x + c * abs(x), x, 0),
    ],
)
def test_a_tiny_wave_or_jump_is_no_limit(limit):
    assert prove(c, "=", 0, [finite(limit)]).verdict != "refuted"


def test_a_wave_that_dies_away_has_a_limit():
    assert_refuted(c, "=", 0, [finite(Limit(c * sin(x) / x, x, oo))])
