"""Floor and ceiling, and values that are certainly not integers."""

import math
from collections.abc import Iterator

from derive.evaluation.balls import enclose
from derive.kernel.algebra.factors import canonical
from derive.kernel.algebra.poly import Poly, constant, is_whole, of, read, single, to_term
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import entails, normal
from derive.kernel.tables import AXIOMS, PREDICATES, VALUES
from derive.language.binding import contains
from derive.language.functions import floor
from derive.language.logic import is_integer
from derive.language.terms import BINDERS, Term

_NEARBY = (0, -1, 1, -2, 2, -3, 3)  # integers that are tried as a floor


def _fractional_part(poly: Poly) -> Poly:
    """It differs from the polynomial by an integer."""
    return Poly({m: value % 1 if is_whole(single(m)) else value for m, value in poly.terms.items()})


def _known_floor(scope: Scope, poly: Poly) -> int | None:
    if poly.rational is not None:
        return math.floor(poly.offset)
    if not poly.free and not contains(to_term(poly), "apply", *BINDERS):
        ball = enclose(floor(to_term(poly)), 1024)
        if ball.is_finite() and ball.is_exact() and abs(ball) < 2**1000:
            return int(ball.unique_fmpz())
    below = (k for k in _NEARBY if scope.has_sign(poly - k, ">="))
    return next((k for k in below if scope.has_sign(poly - k - 1, "<")), None)


@VALUES.on("floor")
def _floor(scope: Scope, term: Term) -> Poly:
    value = canonical(scope.value(term.args[0]))
    if scope.is_integer(value):
        return value
    if (known := _known_floor(scope, value)) is not None:
        return constant(known)
    rest = _fractional_part(value)
    known = _known_floor(scope, rest)
    return value - rest + (of(floor(to_term(rest))) if known is None else known)


@AXIOMS.on("floor")
def _floor_axioms(atom: Term) -> Iterator[Term]:
    """Without denominators, so that a strict inequality between integers gains a unit."""
    u = atom.args[0]
    scale = math.lcm(*(value.denominator for value in read(u).terms.values()))
    yield (atom <= u) & (scale * u < scale * (atom + 1))


def _is_fractional(scope: Scope, poly: Poly) -> bool:
    for part in dict.fromkeys((poly, _fractional_part(poly))):
        if (known := _known_floor(scope, part)) is not None and scope.has_sign(part - known, ">"):
            return True
    shifts = (sign * poly + k for sign in (constant(1), constant(-1)) for k in _NEARBY)
    stated = {fact.args[0] for fact in scope.known if fact.op == "not"}
    return bool(stated) and any(is_integer(to_term(other)) in stated for other in shifts)


@PREDICATES.on("not")
def _not(scope: Scope, formula: Term) -> bool:
    inner = formula.args[0]
    if inner.op == "is_integer" and _is_fractional(scope, scope.value(inner.args[0])):
        return True
    return entails(scope, normal(scope, formula))
