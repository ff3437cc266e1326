"""The signs of a normal form, as far as its terms, its factors and the stated bounds show them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from derive.evaluation.balls import sign_of
from derive.kernel.algebra.poly import Poly, Rational, of, primitive, read, to_term
from derive.kernel.tables import SIGNS
from derive.language.binding import contains
from derive.language.terms import BINDERS, Term

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

Signs: TypeAlias = frozenset[int]
_ANY = frozenset({-1, 0, 1})
_ONLY = {sign: frozenset({sign}) for sign in _ANY}


def evident_signs(scope: Scope, poly: Poly) -> Signs:
    """The signs that it may have where it is defined, as far as inspection tells."""
    if (value := poly.rational) is not None:
        return _ONLY[_sign(value)]
    parts = [product_signs(scope, value, monomial) for monomial, value in poly.terms.items()]
    signs = frozenset().union(*parts)
    if signs >= {-1, 1} and len(parts) > 1:
        signs = _ANY
    elif any(0 not in part for part in parts):
        signs -= {0}
    is_closed = not poly.free and not contains(to_term(poly), "apply", *BINDERS)
    if len(signs) > 1 and is_closed and (exact := sign_of(to_term(poly))) is not None:
        scope.uses("ball arithmetic")
        return _ONLY[exact]
    scale, key = primitive(poly)
    return signs & {sign * _sign(scale) for sign in scope.signs.get(key, _ANY)}


def _sign(value: Rational) -> int:
    return (value.numerator > 0) - (value.numerator < 0)


def product_signs(scope: Scope, value: Rational, powers: Iterable[tuple[Term, Rational]]) -> Signs:
    signs = {_sign(value)}
    for atom, power in powers:
        own = atom_signs(scope, atom)
        if own != _ONLY[1]:
            own = own - {0} if power < 0 else own
            signs = {a * (b if power % 2 else abs(b)) for a in signs for b in own}
    return frozenset(signs)


def atom_signs(scope: Scope, atom: Term) -> Signs:
    if atom.op in ("exp", "constant"):
        return _ONLY[1]
    if atom.op in ("group", "radicand", "abs"):
        inner = evident_signs(scope, read(atom.args[0]))
        return inner if atom.op == "group" else frozenset(map(abs, inner))
    stated = scope.signs.get(of(atom), _ANY)
    return stated & SIGNS[atom.op](scope, atom) if atom.op in SIGNS else stated
