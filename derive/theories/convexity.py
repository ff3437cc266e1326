"""Convexity: tangents, means and Jensen's inequality."""

from derive.language.calculus import Product, Sum
from derive.language.functions import exp, log
from derive.language.logic import Eq, ForAll, implies
from derive.language.symbols import indexed, integer, real
from derive.theories.statements import state

k, m, n = map(integer, "kmn")
t, w, u = real("t"), indexed("w"), indexed("u")
each = (k, m, n)

JENSEN_FOR_LOG = state(
    "Jensen's inequality for the logarithm",
    Sum(w[k] * log(u[k]), each) <= log(Sum(w[k] * u[k], each)),
    given=[ForAll(w[k] >= 0, each), ForAll(u[k] > 0, each), Eq(Sum(w[k], each), 1)],
    triggers=[Sum(w[k] * log(u[k]), each), log(Sum(indexed("v")[k], each))],
)
LOG_TANGENT = state(
    "Tangent bound for log", (log(t) <= t - 1) & ((log(t) < t - 1) | Eq(t, 1)), given=[t > 0]
)
EXP_TANGENT = state("Tangent bound for exp", (exp(t) >= 1 + t) & ((exp(t) > 1 + t) | Eq(t, 0)))
MEANS = state(
    "Arithmetic and geometric means",
    implies(t**n <= Product(u[k], (k, 1, n)), n * t <= Sum(u[k], (k, 1, n))),
    given=[n >= 1, ForAll(u[k] >= 0, (k, 1, n))],
)
