"""Sums that telescope, and products that become sums."""

from derive.language.calculus import Limit, Product, Sum
from derive.language.functions import log
from derive.language.logic import Eq, ForAll, Ne
from derive.language.symbols import indexed, integer
from derive.language.terms import oo
from derive.theories.statements import state

k, m, n = map(integer, "kmn")
g, u = indexed("g"), indexed("u")
each, onwards, is_difference = (k, m, n), (k, m, oo), Eq(u[k], g[k + 1] - g[k])

TELESCOPING_SUM = state(
    "Telescoping sum", Eq(Sum(u[k], each), g[n + 1] - g[m]), [ForAll(is_difference, each)]
)
TELESCOPING_SERIES = state(
    "Telescoping series",
    Eq(Sum(u[k], onwards), Limit(g[k], k, oo) - g[m]),
    given=[ForAll(is_difference, onwards)],
)
MAGNITUDE = state(
    "Logarithm of a product",
    Ne(Product(u[k], each), 0) & Eq(Sum(log(abs(u[k])), each), log(abs(Product(u[k], each)))),
    given=[ForAll(Ne(u[k], 0), each)],
)
