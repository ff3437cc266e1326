"""Norms and inner products. They are stated for matrices, and so hold for vectors."""

from derive.language.matrices import matrix
from derive.language.symbols import integer
from derive.language.vectors import inner, norm
from derive.theories.statements import state

m, n = integer("m"), integer("n")
u, v = matrix("u", m, n), matrix("v", m, n)

CAUCHY_SCHWARZ = state(
    "Cauchy-Schwarz inequality for norms",
    (inner(u, v) <= norm(u) * norm(v)) & (-inner(u, v) <= norm(u) * norm(v)),
)
TRIANGLE = state("Triangle inequality", norm(u + v) <= norm(u) + norm(v))
