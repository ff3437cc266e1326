"""An assumption about a series or an integral does not say that it converges absolutely."""

import pytest

from derive import (
    E,
    Eq,
    ForAll,
    Function,
    Implies,
    InputError,
    Integral,
    Limit,
    Piecewise,
    RandomSequence,
    Sum,
    Var,
    exp,
    finite,
    indexed,
    integer,
    log,
    oo,
    prove,
    random_variable,
    real,
)
from derive.kernel.proofs import Proof, RejectedError
from derive.language.claims import Claim
from derive.prover import certify
from tests.claims import PATIENCE, assert_conditional, assert_proved, theorem_for

x, t, c = real("x"), real("t"), real("c")
k, m, n = integer("k"), integer("m"), integer("n")
u, v, w, f = indexed("u"), indexed("v"), indexed("w", indices=2), Function("f")
X, Xs = random_variable("X"), RandomSequence("X")
SERIES, AREA = Sum(u[k], (k, 1, oo)), Integral(f(t), (t, 1, oo))
# Both are 0 under absolute convergence. They are not for (-1)ᵏ/k and sin(t)/t.
GROWTH = Limit(Sum(abs(u[k]), (k, 1, n)) / log(n), n, oo)
AREA_GROWTH = Limit(Integral(abs(f(t)), (t, 1, x)) / log(x), x, oo)


@pytest.mark.parametrize(("limit", "whole"), [(GROWTH, SERIES), (AREA_GROWTH, AREA)])
@pytest.mark.parametrize(
    "mention",
    [
        lambda whole: [whole < 1],
        lambda whole: [whole < oo],
        lambda whole: [Eq(c, whole)],
        lambda whole: [~(whole >= 1)],
        lambda whole: [exp(whole) ** 2 < 1],
        lambda whole: [(c > 0) & (whole < c)],
        lambda whole: [c > 0, Implies(c > 0, whole < 1)],
    ],
)
def test_a_result_that_rests_on_a_mention_is_conditional(limit, whole, mention):
    [condition] = assert_conditional(limit, "=", 0, mention(whole))
    assert condition in (finite(whole), Implies(c > 0, finite(whole)))
    assert_proved(limit, "=", 0, [*mention(whole), finite(whole)])


@pytest.mark.parametrize(
    "whole",
    [
        Sum(Sum(w[m, k], (k, 1, oo)), (m, 1, n)),
        Piecewise((SERIES, c > 0), (0, True)),
        Limit(Integral(f(t), (t, 0, x)), x, oo),
        E(X),
    ],
)
def test_a_mention_inside_another_term_is_no_better(whole):
    assert assert_conditional(2 * whole, "<", 2, [n >= 1, whole < 1])
    assert_proved(2 * whole, "<", 2, [n >= 1, whole < 1, finite(whole)])


def test_a_universal_mention_gives_a_universal_condition():
    mean, means = E(Sum(Xs[k], (k, 1, n))), [n >= 1, ForAll(Eq(E(Xs[k]), c), (k, 1, n))]
    [condition] = assert_conditional(mean, "=", n * c, means)
    assert str(condition) == "E[X_k] is finite for all k with 1 ≤ k ≤ n"
    assert_proved(mean, "=", n * c, [*means, ForAll(finite(Var(Xs[m])), (m, 1, n))])


def test_only_what_the_proof_uses_becomes_a_condition():
    given = [SERIES < 1, Sum(v[k], (k, 1, oo)) > 0]
    assert_proved(x**2, ">=", 0, given)
    assert assert_conditional(GROWTH, "=", 0, given) == (finite(SERIES),)


def test_a_sum_of_magnitudes_below_infinity_converges():
    assert_proved(GROWTH, "=", 0, [Sum(abs(u[k]), (k, 1, oo)) < oo])


def test_the_kernel_takes_no_other_condition_for_one_of_convergence():
    claim = Claim.of(x, ">", 0, [SERIES < 1])
    with pytest.raises(RejectedError, match="no assumption waits"):
        certify(claim, Proof("convergence", (x > 0,), (Proof("arithmetic"),)))


def test_the_kernel_rejects_the_proof_without_its_condition():
    proved = Claim.of(2 * SERIES, "<", 2, [SERIES < 1, finite(SERIES)])
    assert theorem_for(proved).rules == ("linearity", "signs")
    with pytest.raises(RejectedError):
        certify(Claim.of(2 * SERIES, "<", 2, [SERIES < 1]), Proof("arithmetic"))


@pytest.mark.parametrize("whole", [SERIES, Var(X)])
def test_bounds_that_clash_are_an_error_without_convergence(whole):
    with pytest.raises(InputError, match="contradict"):
        prove(x, "=", x + 1, [whole < 1, whole > 2], timeout=PATIENCE)


@pytest.mark.parametrize(
    "claim",
    [
        (GROWTH, "=", 0, [SERIES < 1]),
        (AREA_GROWTH, "=", 0, [AREA < 1]),
        (E(Sum(Xs[k], (k, 1, n))), "=", n * c, [n >= 1, ForAll(Eq(E(Xs[k]), c), k)]),
    ],
)
def test_the_verdict_is_conditional(claim):
    assert prove(*claim, timeout=PATIENCE).verdict == "conditional"


@pytest.mark.parametrize(("power", "can_converge"), [(0, False), (1, False), (2, True)])
@pytest.mark.parametrize(
    "claim",
    [
        lambda p: (GROWTH, "=", 0, [SERIES < 1, ForAll(abs(u[k]) >= 1 / k**p, (k, 1, oo))]),
        lambda p: (AREA, ">=", 0, [c > 0, ForAll(Implies(t >= 1, f(t) >= c / t**p), t)]),
        lambda p: (Integral(f(t), (t, -oo, x)), ">=", 0, [ForAll(f(t) >= (1 + abs(t)) ** -p, t)]),
    ],
)
def test_no_condition_asks_a_heavy_tail_to_converge(claim, power, can_converge):
    result = prove(*claim(power), timeout=PATIENCE)
    assert (result.verdict == "conditional") == can_converge
    assert can_converge or "found no point at which" in result.reason
