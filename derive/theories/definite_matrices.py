"""Inequalities for positive definite matrices."""

from derive.language.calculus import Product
from derive.language.functions import log
from derive.language.matrices import (
    det,
    inverse,
    matrix,
    positive_definite,
    positive_semidefinite,
    trace,
)
from derive.language.symbols import integer
from derive.theories.statements import state

i, m, n = map(integer, "imn")
A, B, U, V = matrix("A", n, n), matrix("B", n, n), matrix("U", n, m), matrix("V", n, m)
diagonal = Product(A[i, i], (i, 1, n))

LOG_DET_TANGENT = state(
    "Tangent of log det",
    log(det(A)) <= log(det(B)) + trace(inverse(B) @ A) - n,
    given=[positive_definite(A), positive_definite(B)],
)
HADAMARD = state(
    "Hadamard's inequality",
    (det(A) <= diagonal) & (log(det(A)) <= log(diagonal)),
    given=[positive_definite(A)],
)
WEIGHTED_CAUCHY_SCHWARZ = state(
    "Cauchy-Schwarz inequality for matrices",
    trace(U.T @ A @ V) ** 2 <= trace(U.T @ A @ U) * trace(V.T @ A @ V),
    given=[positive_semidefinite(A)],
)
