import time

import pytest

from derive import (
    JS,
    Density,
    E,
    Eq,
    ForAll,
    Function,
    Grad,
    InputError,
    Mixture,
    Normal,
    Process,
    RandomSequence,
    Sum,
    WithDensity,
    exp,
    finite,
    independent,
    indexed,
    integer,
    log,
    positive,
    sequence,
    vector,
)
from derive.language.claims import Claim
from derive.refuter import probe
from tests.claims import (
    PATIENCE,
    assert_conditional,
    assert_not_accepted,
    assert_proved,
    assert_refuted,
)
from tests.theories import probability_cases as cases
from tests.theories.probability_cases import FALSE, TRUE, T, X, Y, Z, a, f, k, p, s, t, u, v, w, x


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    assert_proved(*TRUE[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE)
def test_a_near_miss_is_rejected_and_has_a_witness(name):
    assert_not_accepted(*FALSE[name])
    assert assert_refuted(*FALSE[name]).witness is not None


def test_independence_must_cover_all_that_is_given():
    assert_not_accepted(E(X, given=[Y, Z]), "=", E(X), [finite(E(X)), independent(X, Y)])
    noise = RandomSequence("e")
    given = [independent(noise), finite(E(noise[t]))]
    assert_proved(E(noise[t], given=noise[t - 1]), "=", E(noise[t]), given)
    assert_not_accepted(E(noise[t], given=noise[k]), "=", E(noise[t]), given)


def test_a_conditional_mean_must_be_finite():
    conditions = assert_conditional(E(Y * X, given=Y), "=", Y * E(X, given=Y))
    assert list(map(str, conditions)) == ["E[X | Y] is finite"]


def test_a_formula_must_be_a_density():
    assert_not_accepted(E(WithDensity("r", u, exp(-(u**2))), u), "=", 0)
    assert_not_accepted(E(WithDensity("r", cases.z, 2 * p(cases.z)), 1), "=", 2)


def test_the_law_of_a_path_moves_with_its_parameters():
    mean = E(cases.episode, f(s[1]))
    assert_not_accepted(Grad(mean, cases.theta), "=", 0, [T >= 1, finite(mean)])


def test_a_step_must_be_a_law():
    chain = Process("q", [], [Normal(u, x[t - 1], sd=w)(x[t])], (t, 1, T))
    assert list(map(str, assert_conditional(E(chain, 1), "=", 1, [T >= 1]))) == ["w > 0"]


def test_a_sum_does_not_capture_the_length_of_a_path():
    inside = E(cases.walk, Sum(x[T], (T, 2, 2)))
    assert_proved(inside, "=", x[2], [T >= 0, T <= 1])
    assert_not_accepted(inside, "=", x[2], [T >= 2, finite(inside)])


def test_a_wrong_stationary_variance_is_refuted():
    n, share, sd = integer("n"), indexed("g", indices=2, sign="positive"), positive("sigma")
    data, error, each = (n, 1, T), x[n] - w, (t, 1, cases.K)
    count, squares = Sum(share[n, k], data), Sum(share[n, k] * error**2, data)
    given = [
        *(T >= 1, k >= 1, k <= cases.K, ForAll(Eq(Sum(share[n, t], each), 1), n)),
        Eq(-count / sd + squares / sd**3, 0),
        Eq(Sum(share[n, k] * error / sd**2, data), 0),
    ]
    assert_refuted(sd**2, "=", squares / T, given)
    right = probe(
        Claim.of(sd**2, "=", squares / count, given), time.monotonic() + PATIENCE, effort="quick"
    )
    assert right.agreed and right.witness is None


def test_several_positive_functions_have_examples():
    functions = list(map(Function, "abcde"))
    logs = sum(log(function(u)) for function in functions)
    assert_refuted(logs, "=", -logs, [ForAll(function(v) > 0, v) for function in functions])


step = Density("q", u, given=[v])
other, over = sequence(u, "y"), (t, 1, T)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: E(X, given=u), "only a random variable"),
        (lambda: E(p, f(cases.z), given=X), "given= is for random variables"),
        (lambda: Mixture("m", [p]), "list of"),
        (lambda: Mixture("m", [(w, p), (1 - w, Normal(u, 0, sd=1))]), "must give a law"),
        (lambda: WithDensity("r", positive("b"), 1), "no sign"),
        (lambda: JS(p, Normal(u, 0, sd=1)), "one space"),
        (lambda: sequence(vector("y", T)), "not a number or a point"),
        (lambda: Process("q", [], [], over), "one step or more"),
        (lambda: Process("q", [], [step(x[t], [x[t - 1]])], (t, k, T)), "from a number"),
        (lambda: Process("q", [], [f(x[t])], over), "not the density"),
        (lambda: Process("q", [], [step(x[2 * t], [u])], over), "must draw a new"),
        (lambda: Process("q", [], [step(x[t], [x[t]])], over), "not drawn before"),
        (lambda: Process("q", [], [step(x[t], [x[t + 1]])], over), "not drawn before"),
        (lambda: Process("q", [], [step(x[t], [x[1]])], over), "not drawn before"),
        (lambda: Process("q", [], [step(x[t], [other[t]]), step(other[t], [u])], over), "before"),
        (lambda: Process("q", [step(x[1], [u])], [step(x[t], [u])], over), "member before"),
        (lambda: Process("q", [], [Normal(u, 0, sd=x[t - 1])(x[t])], over), "depends on a draw"),
        (lambda: E(cases.walk, log(f(x))), "used whole"),
        (lambda: cases.walk.law(other[t], u), "not a member"),
        (lambda: cases.episode.law(s[t], u), "does not range over"),
        (lambda: cases.episode.posterior(a[t], cases.action, u), "not a Markov chain"),
    ],
)
def test_bad_input_names_its_cause(build, cause):
    with pytest.raises(InputError, match=cause):
        build()
