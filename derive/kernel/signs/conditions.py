"""Signs as a reader would write them."""

from derive.kernel.algebra.factors import factored, is_zero
from derive.kernel.algebra.poly import Poly, constant, from_powers, primitive, to_term
from derive.kernel.scope import Scope
from derive.language.terms import Term


def sign_in(scope: Scope, poly: Poly) -> int:
    """1 or -1, or 0 if neither is known."""
    return 1 if scope.has_sign(poly, ">") else -1 if scope.has_sign(poly, "<") else 0


def positivity(scope: Scope, poly: Poly) -> Term:
    """poly > 0, as a reader would write it. The two agree wherever `poly` is defined."""
    if poly.rational is None and not is_zero(poly):
        coefficient, powers = factored(poly)
        poly = constant(coefficient)
        for atom, power in powers:
            factor = from_powers({atom: max(power, -power)})
            poly *= sign_in(scope, factor) or factor
    if poly.rational is not None:
        return to_term(poly) > 0
    poly *= 1 / abs(primitive(poly)[0])
    if (term := to_term(poly)).op == "log":
        return term.args[0] > 1
    if (term := to_term(-poly)).op == "log":
        return term.args[0] < 1
    above = Poly({monomial: value for monomial, value in poly.terms.items() if value > 0})
    if above.rational is not None:
        return to_term(above - poly) < to_term(above)
    return to_term(above) > to_term(above - poly)
