"""Shapes, printing, and input from SymPy."""

import pytest
import sympy as sp

import derive as d
from derive.language.latex import to_latex
from derive.language.terms import as_term
from tests.claims import assert_not_accepted, assert_proved
from tests.matrices.cases import A, B, S, U, a, i, k, n, u, v, w


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: U @ A, "`U` is n×k and `A` is n×n"),
        (lambda: u + w, "`u` is n×1 and `w` is k×1"),
        (lambda: A + 1, "`1` is a scalar"),
        (lambda: A * B, "write A @ B"),
        (lambda: d.exp(A), "only vectors"),
        (lambda: d.trace(U), "not square"),
        (lambda: d.inverse(U), "not square"),
        (lambda: d.matrix("M", n, k, "symmetric"), "not square"),
        (lambda: d.matrix("M", n, n, "normal"), "unknown property"),
        (lambda: d.vector("x", 0), "positive integer"),
        (lambda: d.Matrix([[1, 2], [3]]), "rows of one length"),
        (lambda: A[i], "does not take 1 index"),
        (lambda: A[1:2, 1], "only slices"),
        (lambda: d.prove(A, "<=", B), "positive_definite"),
        (lambda: d.prove(A, "=", 1), "a scalar"),
        (lambda: d.Grad(A @ u, u), "anything but a scalar"),
        (lambda: d.Sum(a, (u, 1, n)), "scalar variable"),
        (lambda: d.E(d.Normal(u, 0, sd=1), u), "scalar variable"),
        (lambda: d.indexed("x")[u], "`u` is n×1"),
        (lambda: d.MultivariateNormal(u, w, S), "`w` is k×1"),
        (lambda: d.emit(d.trace(A), [A, n]), "read from the shape"),
    ],
)
def test_a_misfit_names_its_cause(build, cause):
    with pytest.raises(d.InputError, match=cause):
        build()


@pytest.mark.parametrize(
    ("term", "text", "latex"),
    [
        (u.T @ d.inverse(A + B) @ v, "uᵀ·(A + B)⁻¹·v", r"u^{\top} (A + B)^{-1} v"),
        (d.inverse(A).T, "(A⁻¹)ᵀ", r"(A^{-1})^{\top}"),
        (A @ (u * v), "A·(u ⊙ v)", r"A (u \odot v)"),
        ((A @ u)[i], "(A·u)[i]", "(A u)_{i}"),
        (d.trace(d.identity(n)), "tr(I_n)", r"\operatorname{tr}(I_{n})"),
        (d.squared_norm(u), "‖u‖²", r"\lVert u \rVert^{2}"),
    ],
)
def test_printing(term, text, latex):
    assert (str(term), to_latex(term)) == (text, latex)


m, r, j = sp.Symbol("m"), sp.Symbol("r", integer=True), sp.Symbol("j", integer=True)
P, R, X = sp.MatrixSymbol("P", m, m), sp.MatrixSymbol("R", m, m), sp.MatrixSymbol("X", m, r)
x, t = sp.MatrixSymbol("x", m, 1), sp.Symbol("t", real=True)
SHEAR = sp.Matrix([[1, t], [0, 1]])


@pytest.mark.parametrize(
    ("lhs", "rhs", "spoiled", "given"),
    [
        (sp.Trace(P * R), sp.Trace(R * P), sp.Trace(R.T * P), []),
        (sp.Derivative(sp.log(sp.Determinant(P)), P), P.I, P, [sp.Q.positive_definite(P)]),
        (sp.Derivative(x.T * P * x, x), 2 * P * x, P * x, [sp.Eq(P, P.T)]),
        (P.T * P**2, P**3, P**2, [sp.Q.symmetric(P)]),
        (sp.Inverse(P * R), R.I * P.I, P.I * R.I, [sp.Q.invertible(P), sp.Q.invertible(R)]),
        (sp.Trace(X.T * X), sp.Sum((X.T * X)[j, j], (j, 0, r - 1)), sp.Trace(P), []),
        (sp.HadamardProduct(P, sp.Identity(m)) * sp.OneMatrix(m, 1), sp.DiagonalOf(P), x, []),
        (sp.Inverse(SHEAR), SHEAR.subs(t, -t), SHEAR, []),
    ],
)
def test_sympy_expressions(lhs, rhs, spoiled, given):
    assert_proved(lhs, "=", rhs, given)
    assert_not_accepted(lhs, "=", spoiled, given)


def test_sympy_counts_from_zero():
    assert str(as_term(P[0, j])) == "P[1, j + 1]"
