"""Each lemma about matrices, as it is stated, on random numbers."""

import numpy as np
import pytest
from numpy.linalg import det, eigvalsh, inv
from scipy.integrate import dblquad

RANDOM = np.random.default_rng(0)
U, V, W = RANDOM.normal(size=(4, 2)), RANDOM.normal(size=(2, 4)), RANDOM.normal(size=(4, 2))
F, G = RANDOM.normal(size=(2, 4, 4))
A, B = F @ F.T, G @ G.T


def test_woodbury_and_sylvester():
    inner = np.eye(2) + V @ inv(F) @ U
    assert inv(F + U @ V) == pytest.approx(inv(F) - inv(F) @ U @ inv(inner) @ V @ inv(F))
    assert det(np.eye(4) + U @ V) == pytest.approx(det(np.eye(2) + V @ U))
    assert det(F @ G.T) == pytest.approx(det(F) * det(G))


def test_definite_matrices():
    for matrix in (A + U @ U.T, inv(A), U.T @ A @ U):
        assert min(*eigvalsh(matrix), det(matrix), *np.diag(matrix)) > 0
    assert np.trace(A @ U @ U.T) >= 0


def test_inequalities():
    assert np.log(det(A)) <= np.log(det(B)) + np.trace(inv(B) @ A) - 4
    assert det(A) <= np.diag(A).prod()
    assert np.trace(U.T @ A @ W) ** 2 <= np.trace(U.T @ A @ U) * np.trace(W.T @ A @ W)


def test_gaussian_integral_and_isserlis():
    precision, g = np.array([[2.0, 0.5], [0.5, 1.0]]), np.array([0.3, -0.4])
    spread = inv(precision)
    (m1, m2), mass = spread @ g, 2 * np.pi * det(precision) ** -0.5 * np.exp(g @ spread @ g / 2)

    def integral(polynomial):
        def integrand(*z):
            return polynomial(*z) * np.exp(g @ z - z @ precision @ z / 2)

        return dblquad(integrand, -9, 9, -9, 9, epsabs=1e-7)[0]

    assert integral(lambda a, b: 1) == pytest.approx(mass)
    laplacian = 2 * spread[0, 0] * m2 + 4 * spread[0, 1] * m1
    assert integral(lambda a, b: a**2 * b) == pytest.approx(mass * (m1**2 * m2 + laplacian / 2))
