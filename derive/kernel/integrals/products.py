"""Finite products, split over the factors of their terms."""

from derive.kernel.algebra.factors import factored
from derive.kernel.algebra.poly import MINUS_ONE, Poly, Rational, multiply_all, of, read, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.calculus.derivatives import NO_RULE, derivative
from derive.kernel.integrals.indices import reindexed
from derive.kernel.integrals.ranges import ends_of, enter, nonempty, seal
from derive.kernel.integrals.sums import written_out
from derive.kernel.lemmas import lemma
from derive.kernel.scope import Scope
from derive.kernel.tables import DERIVATIVES, VALUES
from derive.language.functions import Piecewise, exp, log
from derive.language.terms import Term, number

PRODUCTS = lemma(
    "Product of products",
    r"\prod_k a_k b_k = \prod_k a_k \prod_k b_k, \quad \prod_k e^{u_k} = e^{\sum_k u_k}",
    "Over a finite range.",
)


@VALUES.on("product")
def _product(scope: Scope, term: Term) -> Poly:
    if (written := written_out(scope, term)) is not None:
        return scope.value(written)
    inside, k, body = enter(scope, term)
    ends = ends_of(scope, term)
    scope.uses(PRODUCTS)
    if inside.holds(body > 0):
        return scope.value(exp(Term("sum", (log(body), k, *ends))))
    if not scope.holds(nonempty(term)):
        return scope.value(Piecewise((term, nonempty(term)), (1, True)))
    count = ends[1] - ends[0] + 1

    def whole(factor: Term) -> Poly:
        atom = reindexed(scope, seal("product", argument(inside, factor), k, *ends))
        within, j, same = enter(scope, atom)
        return of(seal("product", argument(within, same), j, *atom.args[2:]))

    def over_range(atom: Term, power: Rational) -> Poly:
        base = to_term(read(atom.args[0])) if atom.op == "group" else atom
        factor = base if power == 1 else base ** number(power)
        if k not in atom.free:
            return scope.value(factor**count)
        for sign in (1, -1):
            if inside.holds(sign * factor > 0):
                size = exp(Term("sum", (log(sign * factor), k, *ends)))
                return scope.value(number(sign) ** count * size)
        if atom.op == "pow" and k not in atom.args[0].free and atom.args[0] is not MINUS_ONE:
            exponent = Term("sum", (atom.args[1], k, *ends))
            return scope.value(atom.args[0] ** exponent) ** int(power)
        if atom.op in ("abs", "radicand"):
            size = abs(Term("product", (atom.args[0], k, *ends)))
            return scope.value(size ** number(power))
        if inside.holds(base <= 0):
            return (scope.value(MINUS_ONE**count) * whole(-base)) ** int(power)
        return whole(base) ** int(power)

    coefficient, powers = factored(inside.value(body))
    factors = [over_range(atom, power) for atom, power in powers]
    return multiply_all([scope.value(number(coefficient) ** count), *factors])


@DERIVATIVES.on("product")
def _logarithmic_rule(term: Term, x: Term) -> Term:
    body, k, *ends = term.args
    if any(x in end.free for end in ends):
        return NO_RULE
    return term * Term("sum", (derivative(body, x) / body, k, *ends))
