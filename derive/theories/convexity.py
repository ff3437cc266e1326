"""Convexity over finite sums."""

from derive.language.calculus import Sum
from derive.language.functions import log
from derive.language.logic import Eq, ForAll
from derive.language.symbols import indexed, integer
from derive.theories.statements import state

k, m, n = map(integer, "kmn")
w, u = indexed("w"), indexed("u")
each = (k, m, n)

JENSEN_FOR_LOG = state(
    "Jensen's inequality for the logarithm",
    Sum(w[k] * log(u[k]), each) <= log(Sum(w[k] * u[k], each)),
    given=[ForAll(w[k] >= 0, each), ForAll(u[k] > 0, each), Eq(Sum(w[k], each), 1)],
    triggers=[Sum(w[k] * log(u[k]), each), log(Sum(indexed("v")[k], each))],
)
