"""Definitions with matrices, by both routes, against their true values and near misses."""

import numpy as np
import pytest

from derive import (
    KL,
    Chain,
    E,
    Entropy,
    Formula,
    Grad,
    Integral,
    Maximum,
    MultivariateNormal,
    Var,
    det,
    diag,
    exp,
    identity,
    integer,
    inverse,
    log,
    matrix,
    real,
    squared_norm,
    trace,
    vector,
)
from derive.codegen import plain_source
from derive.crosscheck.referee import Referee

D, K, v = integer("D"), integer("K"), real("v")
W, S = matrix("W", D, K), matrix("S", K, K)
x, m, s, z = vector("x", D), vector("m", K), vector("s", K), vector("z", K)
VALUES = {
    W: [[1, 0.5, -0.3], [0.2, -1, 0.7], [0.4, 0.1, 0.9], [-0.6, 0.8, 0.3]],
    S: [[2, 0.3, -0.4], [0.3, 1, 0.2], [-0.4, 0.2, 0.7]],
    x: [0.3, -1.2, 0.8, 2],
    m: [0.5, -0.7, 1.1],
    s: [-0.4, 0.2, -1],
    v: 0.8,
}
q, prior = MultivariateNormal(z, m, S), MultivariateNormal(z, 0, identity(K))
factorised = MultivariateNormal(z, m, diag(exp(2 * s)))
likelihood = MultivariateNormal(x, W @ z, v * identity(D))(x)
error = squared_norm(x - W @ z)
RESIDUAL, GRAM = "(x - W @ m)", "np.einsum('dk,dk->k', W, W)"
MARGINAL = "(W @ W.T + v * np.eye(4))"
EVIDENCE = (
    f"-(4 * np.log(2 * np.pi) + np.linalg.slogdet({MARGINAL})[1]"
    f" + x @ np.linalg.solve({MARGINAL}, x)) / 2"
)

CASES = {
    "a quadratic": (E(q, error), f"np.sum({RESIDUAL} ** 2) + np.trace(W.T @ W @ S)"),
    "a divergence": (KL(q, prior), "(np.trace(S) + m @ m - 3 - np.log(np.linalg.det(S))) / 2"),
    "an entropy": (
        Entropy(q),
        "1.5 * np.log(2 * np.pi * np.e) + np.linalg.slogdet(S)[1] / 2",
    ),
    "a marginal": (log(E(prior, likelihood)), EVIDENCE),
    "an integral over vectors": (log(Integral(prior(z) * likelihood, z)), EVIDENCE),
    "a gradient in the mean": (Grad(E(q, error), m), f"-2 * W.T @ {RESIDUAL}"),
    "a gradient in the scale": (Grad(E(factorised, error), s), f"2 * np.exp(2 * s) * {GRAM}"),
    "a score": (E(q, (error - E(q, error)) * Grad(log(q(z)), m)), f"-2 * W.T @ {RESIDUAL}"),
    "a covariance": (Var(q, W @ z), "W @ S @ W.T"),
    "a total variance": (trace(Var(q, Grad(error, z))), "4 * np.trace(W.T @ W @ S @ W.T @ W)"),
    "a gradient in a matrix": (Grad(log(det(S)) + E(q, z[1]), S), "np.linalg.inv(S).T"),
    "a power": (E(q, S**-2 @ z), "np.linalg.matrix_power(S, -2) @ m"),
}


def checks_of(definition, code, values=VALUES, maximum=None):
    names = ", ".join(map(str, values))
    body = f"def f({names}):\n    [{names}], _ = _floats({names})\n    return {code}\n"
    formula = Formula("f", list(values), Chain(definition), maximum=maximum)
    helpers = plain_source(Formula("first", [m], Chain(m[1])))
    return Referee(helpers + body, 0, 1, 2**16).check(formula, list(values.values()))


@pytest.mark.slow
@pytest.mark.parametrize(("definition", "code"), CASES.values(), ids=list(CASES))
def test_the_true_value_passes_and_a_near_miss_fails(definition, code):
    sampled, precise = checks_of(definition, code)
    assert (sampled.failure, precise.failure, precise.digits) == ("", "", 50)
    wrong = checks_of(definition, f"1.2 * ({code})")
    assert [(check.passed, bool(check.measured)) for check in wrong] == [(False, True)] * 2


def test_one_wrong_entry_is_found_and_named():
    checks = checks_of(E(q, z), "m + np.array([0, 0.1, 0])")
    assert [(c.passed, c.entry, c.entries) for c in checks] == [(False, (2,), 3)] * 2


def test_a_result_of_another_shape_fails():
    assert all("shape (3, 1)" in check.failure for check in checks_of(E(q, z), "m[:, None]"))


def test_a_search_runs_over_a_vector():
    best, maximum = inverse(W.T @ W) @ W.T @ x, Maximum(-error, {z: (-2, 2)}, observed=z)
    right = checks_of(best, "np.linalg.solve(W.T @ W, W.T @ x)", maximum=maximum)
    assert [check.failure for check in right] == ["", ""]
    assert [c.passed for c in checks_of(W.T @ x, "W.T @ x", maximum=maximum)] == [True, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({m: [1, 2]}, "length K differ"),
        ({S: [1, 2, 3]}, "a list of rows"),
        ({S: [[1, 2, 3], [1], [2]]}, "a list of rows"),
        ({S: -np.eye(3)}, "not positive definite"),
    ],
)
def test_a_bad_point_fails_with_its_cause(change, message):
    checks = checks_of(E(q, z), "m", VALUES | change)
    assert all(message in check.failure for check in checks)
