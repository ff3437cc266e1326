"""Expectations, moments, joint densities and samples, through the kernel alone."""

import pytest

from derive import (
    KL,
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Cov,
    Density,
    E,
    Entropy,
    Eq,
    Exponential,
    Family,
    ForAll,
    Gamma,
    Geometric,
    Independent,
    InputError,
    Integral,
    Joint,
    Laplace,
    LogNormal,
    Normal,
    Poisson,
    Sample,
    Sum,
    Uniform,
    Var,
    exp,
    finite,
    independent,
    log,
    oo,
    prove,
    sqrt,
)
from derive.kernel.proofs import RejectedError
from derive.kernel.rules import Goal
from derive.kernel.verify import subgoals
from derive.language.claims import Claim
from derive.language.latex import to_latex
from derive.language.terms import ONE, ZERO, Term
from derive.language.unfold import unfold
from derive.prover import scope_of
from derive.refuter import probe
from tests.claims import (
    assert_conditional,
    assert_not_accepted,
    assert_proved,
    assert_refuted,
    goal_for,
)
from tests.kernel import probability_cases as cases
from tests.kernel.probability_cases import (
    X,
    Xs,
    Y,
    a,
    b,
    f,
    i,
    j,
    k,
    n,
    p,
    prior,
    q,
    s,
    u,
    v,
    x,
    y,
    z,
)

CASES = {
    f"{group}: {name}": case
    for group in ("FAMILIES", "MOMENTS", "DENSITIES", "SAMPLES")
    for name, case in getattr(cases, group).items()
}
# A counterexample to these needs two densities that agree.
WITHOUT_EXAMPLE = {"gibbs", "gibbs on the line", "equality in gibbs"}
# The search is slow to give up on these, which the refuter answers first.
SLOW = (
    "FAMILIES",
    "of a sum",
    "MOMENTS: variance of a mean",
    "mean of means",
    "bound",
    "elbo ",
    "information",
    "on the line",
)
NEAR_MISSES = [name for name in CASES if not any(part in name for part in SLOW)]


@pytest.mark.parametrize("name", CASES)
def test_true_claims_are_proved(name):
    lhs, relation, rhs, _, given = CASES[name]
    assert_proved(lhs, relation, rhs, given)


@pytest.mark.slow
@pytest.mark.parametrize("name", NEAR_MISSES)
def test_near_misses_are_not_accepted(name):
    assert_not_accepted(*cases.near_miss(*CASES[name]))


@pytest.mark.parametrize("name", [n for n in CASES if n.split(": ")[1] not in WITHOUT_EXAMPLE])
def test_near_misses_have_counterexamples(name):
    assert probe(Claim.of(*cases.near_miss(*CASES[name])), float("inf")).witness is not None


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("FAMILIES")])
def test_true_claims_hold_in_examples(name):
    lhs, relation, rhs, _, given = CASES[name]
    finding = probe(Claim.of(lhs, relation, rhs, given), float("inf"), effort="quick")
    assert finding.witness is None and not finding.nowhere_defined


@pytest.mark.parametrize(
    "member",
    [
        Normal(y, 0, sd=1),
        LogNormal(y, 0, sd=1),
        Exponential(y, 1),
        Gamma(y, 1, rate=1),
        Beta(y, 1, 1),
        Laplace(y, 0, 1),
        Uniform(y, 0, 1),
        Bernoulli(k, a),
        Binomial(k, 2, a),
        Poisson(k, 1),
        Geometric(k, a, counts="trials"),
        Geometric(k, a, counts="failures"),
        cases.cat,
        Categorical(k, [a, b, s]),
    ],
    ids=str,
)
def test_named_families_are_densities(member):
    assert scope_of().holds(Term("normalised", (), member.term.data[0]))


@pytest.mark.parametrize(
    ("density", "support", "mass", "complaint"),
    [
        (2 * exp(-y), (0, oo), 2, "total mass is 2"),
        (6 * y - 2, (0, 1), 1, "negative"),
        (-ONE, (1, 0), 1, None),
    ],
)
def test_a_family_that_is_no_density_gives_no_theorem(density, support, mass, complaint):
    member = Family("Bad", y, [], density, support=support)(y)
    assert_not_accepted(E(member, 1), "=", mass)
    if complaint:
        with pytest.raises(InputError, match=complaint):
            prove(E(member, 1), "=", mass, timeout=120)


def test_a_users_family_is_checked_and_used():
    rayleigh = Family("Rayleigh", y, [s], y / s**2 * exp(-(y**2) / (2 * s**2)), support=(0, oo))
    assert_proved(E(rayleigh(y, a), y**2), "=", 2 * a**2)
    assert_refuted(E(rayleigh(y, a), y**2), "=", a**2)


def test_missing_moments_are_readable_conditions():
    conditions = assert_conditional(Var(X + Y), "=", Var(X) + Var(Y) + 2 * Cov(X, Y))
    assert set(map(str, conditions)) == {"E[X²] is finite", "E[Y²] is finite"}
    [condition] = assert_conditional(E(cases.whole), "=", Sum(E(Xs[i]), (i, 1, n)), [n >= 1])
    assert str(condition) == "E[X_i] is finite for all i with 1 ≤ i ≤ n"


@pytest.mark.parametrize(
    ("term", "given"),
    [
        (E(X**2), [finite(E(X))]),
        (E(X * Y), [finite(E(X)), finite(E(Y))]),
        (E(X**2 * Y), [finite(Var(X)), finite(Var(Y))]),
        (E(X), [finite(E(X + Y))]),
        (E(1 / X), [X > 0, finite(E(X**2))]),
        (E(cases.zs, f(cases.zs[1]) - f(cases.zs[2])), [n >= 2]),
    ],
    ids=str,
)
def test_convergence_is_not_taken_for_granted(term, given):
    assert_conditional(term, "=", term, given)


def test_a_hypothesis_about_a_sum_does_not_lead_back_to_itself():
    assert_proved(E(2 * cases.whole), "=", 2 * E(cases.whole), [n >= 1, finite(E(cases.whole))])


def test_members_of_a_sequence_take_its_hypotheses():
    assert_proved(Var(Xs[1] + Xs[2]), "=", 2 * s**2, [n >= 2, *cases.alike])
    assert_not_accepted(
        E(Xs[2]), "=", cases.mu, [n >= 1, ForAll(Eq(E(Xs[i]), cases.mu), (i, 1, n))]
    )


def test_only_a_logarithm_forgives_a_vanishing_density():
    [condition] = assert_conditional(E(q, prior(z) / q(z)), "=", 1)
    assert str(condition) == "q(z) ≠ 0 for all z"
    conditions = assert_conditional(KL(q, prior), ">=", 0)
    assert "for all z with q(z) > 0" in str(conditions[0])


def test_the_order_of_integration_needs_absolute_convergence():
    other = Density("s", x)
    sides = E([q, other], f(z, x)), "=", E([other, q], f(z, x))
    assert_not_accepted(*sides)
    given = [finite(sides[0]), finite(sides[2])]
    assert_not_accepted(*sides, given)
    assert_proved(*sides, [*given, finite(E([q, other], abs(f(z, x))))])


def test_draws_of_different_laws_are_not_exchanged():
    draws = Independent(Density("q", z, parameters=[j]), (j, 1, n))
    one, last = (E(draws, exp(Sum(f(draws[j]), (j, 1, n)) * f(draws[m]))) for m in (1, n))
    assert_not_accepted(one, "=", last, [n >= 2])


def test_a_weight_on_the_divergence_keeps_the_bound_only_above_one():
    given = [*cases.regular, finite(cases.likelihood)]
    bound = cases.likelihood - a * KL(q, p.law(z)), "<=", log(p(x))
    assert_proved(*bound, [*given, a >= 1])
    assert probe(Claim.of(*bound, given), float("inf")).witness is not None


def test_rules_check_their_hypotheses():
    cube, signed = unfold(E(q, f(z) ** 3)), unfold(Integral(u * q(z) * f(z) ** 2, z))
    goal = goal_for(Claim.of(0, "<", 1, [finite(cube), finite(E(q, f(z) ** 2)), finite(signed)]))
    whole = Sum(f(i), (i, 1, 200))
    for step in (
        ("jensen", cube, (cube.args[1], q(cube.args[1]), f(cube.args[1])), (v, v**3), 1, (-oo, oo)),
        (
            "jensen",
            cube,
            (cube.args[1], q(cube.args[1]), f(cube.args[1])),
            (v, v**3),
            1,
            (ZERO, oo),
        ),
        ("jensen", cube, (cube.args[1], q(cube.args[1]), f(cube.args[1])), (v, v**2), 1, (-oo, oo)),
        ("cauchy-schwarz", signed, signed, unfold(E(q, f(z) ** 4))),
        ("log-sum", ((ONE, cube),), z, q(z), prior(z)),
        ("term of a sum", whole, ONE),
        ("integrate inequality", ((ONE, unfold(E(q, f(z) ** 4))),), z, None),
    ):
        with pytest.raises(RejectedError):
            subgoals(Goal(goal.scope, goal.formula), *step)
    square = unfold(E(q, f(z) ** 2))
    for integrals, is_sound in (
        ([square] * 3, True),
        ([signed] * 3, False),
        ([square, square, cube], False),
    ):
        pointwise, _ = subgoals(goal, "cauchy-schwarz", *integrals)
        assert pointwise.scope.establishes(pointwise.formula) == is_sound


@pytest.mark.parametrize(
    ("term", "text", "latex"),
    [
        (Var(q, f(z)), "Var_q(f(z))", r"\mathrm{Var}_{q}(f(z))"),
        (Cov(X, Xs[i]), "Cov(X, X_i)", r"\mathrm{Cov}(X, X_{i})"),
        (Entropy(p.law(z, given=x)), "H(p(z | x))", r"H(p(z \mid x))"),
        (p.information(x, z), "I(x; z)", "I(x; z)"),
        (E(sqrt(X)), "E[sqrt(X)]", r"\mathbb{E}[\sqrt{X}]"),
    ],
)
def test_statistics_print_as_written(term, text, latex):
    assert str(term) == text
    assert to_latex(term).replace(r"\left", "").replace(r"\right", "").replace(r"\!", "") == latex


@pytest.mark.parametrize(
    "build",
    [
        lambda: Gamma(y, 1),
        lambda: Geometric(k, a),
        lambda: Categorical(k, cases.table),
        lambda: Categorical(k, []),
        lambda: Joint("p", x, x),
        lambda: p(y),
        lambda: p(x, given=x),
        lambda: independent(X, X),
        lambda: independent(X + Y),
        lambda: E(q),
        lambda: Cov(q, f(z)),
        lambda: Entropy(X),
        lambda: Entropy(Sample(q, n)[1]),
    ],
)
def test_bad_input_is_refused(build):
    with pytest.raises(InputError):
        build()
