"""Short arguments for the sign of a normal form, where inspection does not show it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from derive.kernel.algebra.factors import factored, is_zero
from derive.kernel.algebra.poly import Poly, add_all, from_powers, is_whole, read, single, to_term
from derive.kernel.signs.entailment import entails
from derive.kernel.signs.inspection import atom_signs, evident_signs, product_signs
from derive.kernel.tables import Table
from derive.language.binding import instantiate
from derive.language.logic import ALLOWED_SIGNS, relation
from derive.language.terms import infinity_sign

if TYPE_CHECKING:
    from derive.kernel.scope import Scope


# (scope, poly, sign, the arguments of a hint) -> whether the argument holds.
WAYS: Table[Callable[..., bool]] = Table()


def has_sign(scope: Scope, poly: Poly, sign: str) -> bool:
    allowed, signs = ALLOWED_SIGNS[sign], evident_signs(scope, poly)
    if signs <= allowed or not signs & allowed:
        return signs <= allowed
    if is_zero(poly):
        return 0 in allowed
    return bool(scope.first(("sign", poly, sign), WAYS, scope, poly, sign))


@WAYS.on("adding bounds")
def _by_bounds(scope: Scope, poly: Poly, sign: str, side: int, *bounds: tuple[Poly, int]) -> bool:
    """Add up known bounds on whole numbers. Between them, a strict inequality gains a unit."""
    allowed = ALLOWED_SIGNS[sign]
    if side not in allowed or not side or not is_whole(poly):
        return False
    rest = poly * side - int(0 not in allowed)
    for known, own_side in bounds:
        signs = scope.signs.get(known)
        if signs is None or own_side not in (1, -1) or -own_side in signs or not is_whole(known):
            return False
        rest -= known * own_side - int(0 not in signs)
    return rest.rational is not None and rest.rational >= 0


@WAYS.on("sum of squares")
def _by_squares(scope: Scope, poly: Poly, sign: str) -> bool:
    """Whether its finite sums, put under one Σ, have a term that is not negative, as ‖u − v‖²."""
    sums = [[a for a, power in monomial if a.op == "sum" and power == 1] for monomial in poly.terms]
    if sign not in (">=", "<=") or len(sums) < 2 or any(len(own) != 1 for own in sums):
        return False
    ranges = {atom.args[2:] for [atom] in sums}
    if len(ranges) > 1 or any(map(infinity_sign, ranges.pop())):
        return False
    k = scope.fresh(sums[0][0].args[1], to_term(poly))
    terms = (
        single(monomial - {(atom, 1)}) * read(instantiate(atom, k)) * value
        for (monomial, value), [atom] in zip(poly.terms.items(), sums, strict=True)
    )
    coefficient, powers = factored(add_all(terms))
    odd = {atom: power for atom, power in powers if power % 2}
    rest = from_powers(odd) * coefficient
    return k not in rest.free and scope.has_sign(rest, sign)


@WAYS.on("factoring")
def _by_factors(scope: Scope, poly: Poly, sign: str) -> bool:
    return product_signs(scope, *factored(poly)) <= ALLOWED_SIGNS[sign]


@WAYS.on("z3")
def _by_z3(scope: Scope, poly: Poly, sign: str) -> bool:
    """Factors that are plainly positive would only burden z3."""
    coefficient, powers = factored(poly)
    kept = {atom: power for atom, power in powers if atom_signs(scope, atom) != {1}}
    return entails(scope, relation(to_term(from_powers(kept) * coefficient), sign, 0))
