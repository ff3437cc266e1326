"""The greatest term of a range, and a sum of bounded terms."""

from derive.language.calculus import Sum
from derive.language.functions import Max
from derive.language.logic import Eq, ForAll, Implies, relation
from derive.language.symbols import indexed, integer, real
from derive.theories.statements import state

i, k, m, n = map(integer, "ikmn")
a, b, u, w = real("a"), real("b"), indexed("u"), indexed("w")
is_greatest = ForAll(u[k] <= u[i], (k, m, n)) & Eq(Max(u[k], (k, m, n)), u[i])

# By relation: what follows whichever term is the greatest is true.
ATTAINED = {
    sign: state(
        f"A maximum is attained ({kind})",
        relation(a, sign, b),
        given=[m <= n, ForAll(Implies(is_greatest, relation(a, sign, b)), (i, m, n))],
    )
    for sign, kind in (("=", "equation"), ("<=", "inequality"), ("<", "strict inequality"))
}
BOUNDED_TERMS = state(
    "A weighted sum of bounded terms",
    Sum(w[k] * u[k], (k, m, n)) <= a * Sum(w[k], (k, m, n)),
    given=[m <= n, ForAll(w[k] >= 0, (k, m, n)), ForAll(u[k] <= a, (k, m, n))],
)
