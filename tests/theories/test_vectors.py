import pytest

from derive import (
    Density,
    E,
    Function,
    InputError,
    Min,
    Sum,
    Var,
    finite,
    integer,
    matrix,
    point,
    real,
    vector,
)
from derive.language.latex import to_latex
from derive.language.vectors import Jacobian, gradient, inner, norm, vectors
from tests.claims import assert_conditional, assert_not_accepted, assert_proved, assert_refuted
from tests.theories.vector_cases import (
    FALSE,
    TRUE,
    A,
    K,
    b,
    d,
    f,
    g,
    k,
    once,
    size,
    steps,
    x,
    xs,
    y,
)


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    assert_proved(*TRUE[name])


@pytest.mark.parametrize("name", FALSE)
def test_a_near_miss_is_rejected_and_has_a_witness(name):
    assert_not_accepted(*FALSE[name])
    assert assert_refuted(*FALSE[name]).witness is not None


def test_a_fixed_matrix_comes_out_of_a_mean():
    z = point("z")
    q, M = Density("q", z), matrix("M", d, g.size)
    mean, moved = E(q, g(z)), E(q, M @ g(z))
    assert_proved(moved, "=", M @ mean, [finite(mean)])
    assert_proved(E(q, g(z).T @ A + x.T), "=", mean.T @ A + x.T, [finite(mean)])
    assert len(assert_conditional(moved, "=", M @ mean)) == 1
    assert_conditional(Var(q, M @ g(z)), "=", M @ Var(q, g(z)) @ M.T)
    assert_conditional(moved, "=", M @ mean, [finite(moved)])
    assert_not_accepted(moved, "=", 2 * M @ mean, [finite(mean)])
    assert_not_accepted(E(q, f(z) * M @ g(z)), "=", E(q, f(z)) * M @ mean)
    square = matrix("S", g.size, g.size)
    assert_not_accepted(E(q, square @ g(z)), "=", square.T @ mean, [finite(mean)])


def test_a_gradient_needs_smoothness():
    [condition] = assert_conditional(*TRUE["along a line"][:3])
    assert str(condition) == "f(x) is C¹ in x"


def test_a_law_about_vectors_of_one_size_says_nothing_of_another():
    assert_not_accepted(f(b), ">=", real("f_star"), TRUE["rate 6"][3])


def test_notations_print_as_written():
    assert str(inner(gradient(f, xs[k]), y) + norm(g(x))) == "⟨∇f(x[k]), y⟩ + ‖g(x)‖"
    assert to_latex(norm(gradient(f, x))) == r"\lVert \nabla f(x) \rVert"


@pytest.mark.parametrize(
    "build",
    [
        lambda: inner(x, b),
        lambda: xs[k, k],
        lambda: xs[x],
        lambda: vectors("v", d, indices=0),
        lambda: gradient(f(x), x),
        lambda: Jacobian(A, x),
        lambda: Jacobian(A @ x, x, at=b),
        lambda: Jacobian(A @ x, matrix("C", d, d)),
        lambda: Sum(Function("h")(vector("v", integer("n"))), (x, 1, 2)),
    ],
)
def test_bad_input_is_refused(build):
    with pytest.raises(InputError):
        build()


@pytest.mark.slow
def test_the_least_gradient_is_at_most_the_mean():
    least, mean = Min(size, steps), Sum(size, steps) / K
    assert_proved(least, "<=", mean, [once, K >= 1])
    assert_not_accepted(least, ">=", mean, [once, K >= 1])
