"""Emitted functions of vectors and matrices, against NumPy on one point at a time."""

import tracemalloc

import numpy as np
import pytest
from numpy.linalg import det, inv
from scipy import stats

import derive as d

n, k, j, c = d.integer("n"), d.integer("k"), d.integer("j"), d.real("c")
A, B, W = d.matrix("A", n, n), d.matrix("B", n, n), d.matrix("W", n, k)
u, v, w, one = d.vector("u", n), d.vector("v", n), d.vector("w", k), d.identity(n)
ARGUMENTS = [A, B, W, u, v, w, c]
CASES = [
    (c * A.T - B / c + one, "c * A.T - B / c + np.eye(4)"),
    (u.T @ A @ B, "u @ A @ B"),
    (u.T @ d.inverse(A @ B).T @ v, "u @ inv(A @ B).T @ v"),
    (u @ v.T @ A, "np.outer(u, v) @ A"),
    (A @ u @ (v.T @ W), "np.outer(A @ u, v @ W)"),
    (u @ (v.T @ W) @ w, "u * (v @ W @ w)"),
    (u.T @ (u @ v.T), "(u @ u) * v"),
    (
        (c * A @ B - u @ v.T / c + one) @ v,
        "(c * A @ B - np.outer(u, v) / c + np.eye(4)) @ v",
    ),
    (d.inverse(A) @ d.diag(u) @ B @ W, "inv(A) @ np.diag(u) @ B @ W"),
    (W.T @ A @ d.inverse(B), "W.T @ A @ inv(B)"),
    (d.inverse(A) @ d.inverse(B), "inv(A) @ inv(B)"),
    (A @ d.inverse(d.diag(u) + c * one), "A / (u + c)"),
    ((c * one) @ A @ (one / 2), "c * A / 2"),
    (d.inverse(d.diag(u.T)) + A**-2, "np.diag(1 / u) + inv(A @ A)"),
    (d.diag(A @ B @ d.diag(u) - c * one), "np.diag(A @ B) * u - c"),
    (d.trace(d.inverse(A) @ B @ A.T) / n, "np.trace(inv(A) @ B @ A.T) / 4"),
    (d.trace(u @ v.T @ A) + d.trace(one), "v @ A @ u + 4"),
    (d.log(d.det(A)) + d.det(B), "np.log(det(A)) + det(B)"),
    (d.log(d.det(-d.diag(u))) + d.det(c * one), "np.log(u).sum() + c**4"),
    (d.squared_norm(d.hadamard(A, B)) + d.squared_norm(w), "((A * B) ** 2).sum() + w @ w"),
    (d.exp(u) * v / (c + u**2) + d.ones(n), "np.exp(u) * v / (c + u**2) + 1"),
    (
        d.Sum(j * A[j, j] * u[j] + c * W[j, 2], (j, 1, n)),
        "(J * np.diag(A) * u + c * W[:, 1]).sum()",
    ),
    (d.Product((W @ w)[j] + A[2, j], (j, 1, n)), "np.prod(W @ w + A[1])"),
    (A[1, 2] * W[:, k] + u[n], "A[0, 1] * W[:, -1] + u[-1]"),
    (d.Matrix([[c, 1], [u[2], 0]]), "np.array([[c, 1], [u[1], 0]])"),
    (d.zeros(n, k), "0 * W"),
    (
        d.MultivariateNormal(u, v, A @ A.T)(u),
        "stats.multivariate_normal(v, A @ A.T).pdf(u)",
    ),
]


def batch(size=4):
    """As long as a side, so that a leading axis taken for another would not show as an error."""
    rng = np.random.default_rng(0)
    shapes = {"A": (4, 4), "B": (4, 4), "W": (4, 3), "u": (4,), "v": (4,), "w": (3,), "c": ()}
    values = {name: rng.uniform(0.5, 1.5, (size, *shape)) for name, shape in shapes.items()}
    return values | {name: values[name] + 3 * np.eye(4) for name in "AB"}


@pytest.mark.parametrize(("term", "code"), CASES, ids=[code for _, code in CASES])
def test_a_function_agrees_with_numpy_and_broadcasts(term, code):
    function, values = d.emit(term, ARGUMENTS), batch()
    names = {"np": np, "inv": inv, "det": det, "stats": stats, "J": np.arange(1, 5)}
    first = {name: value[0] for name, value in values.items()}
    for varying in [list(values), *values]:
        points = [first | {name: values[name][i] for name in varying} for i in range(4)]
        found = function(**first | {name: values[name] for name in varying})
        np.testing.assert_allclose(found, [eval(code, names, point) for point in points], 1e-9)
    single = function(**{name: np.float32(value) for name, value in first.items()})
    assert (single.dtype, single.shape) == (np.float32, found.shape[1:])


def test_no_large_square_is_formed():
    marginal = W @ W.T + c * one
    small = W.T @ W @ W.T @ d.diag(u) @ W
    term = u.T @ marginal @ u + d.trace(marginal) + d.trace(small) + (W @ W.T @ W)[1, 1]
    function = d.emit(term + d.log(d.det(c * one)), [W, u, c])
    tracemalloc.start()
    value = function(np.ones((2048, 3)), np.ones(2048), 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(value)
    assert peak < 2048**2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"u": np.ones(1)}, r"u has shape \(1,\), but needs \(\.\.\., n\), n = 4"),
        ({"A": np.ones((4, 3))}, r"A has shape \(4, 3\), but needs \(\.\.\., n, n\)"),
        ({"W": np.ones(4)}, "W has shape"),
        ({"w": 1}, "w has shape"),
    ],
)
def test_shapes_that_do_not_fit_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        d.emit(u + v, ARGUMENTS)(**batch() | change)


@pytest.mark.parametrize(
    "term", [d.Sum(u[j], (j, 1, k)), d.Sum(u[j + 1], (j, 1, n)), u[0], d.Grad(u.T @ u, u)], ids=str
)
def test_what_has_no_array_code_is_refused(term):
    with pytest.raises(d.InputError):
        d.emit(term, ARGUMENTS)
