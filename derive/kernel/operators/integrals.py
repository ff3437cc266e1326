"""Integrals over an interval or a whole measure space. Only absolute convergence counts."""

from derive.kernel.operators.kinks import ADDITIVITY, cut
from derive.kernel.operators.ranges import (
    CLOSED_FORMS,
    Piece,
    body_gaps,
    convergence_gaps,
    is_backwards,
    is_forwards,
    split,
)
from derive.kernel.poly import Poly, single, to_term
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import contains
from derive.language.functions import Piecewise
from derive.language.terms import Term, infinity_sign


def _by_orientation(term: Term) -> Term:
    """The same integral, in terms of ones whose lower end is the lower."""
    body, x, lower, upper = term.args
    reverse = Term("integral", (body, x, upper, lower))
    if not is_backwards(term):
        return Piecewise((term, lower < upper), (-reverse, upper < lower), (0, True))
    if is_backwards(reverse):
        raise RejectedError(f"both ends of `{term}` are the same infinity")
    return -reverse


@VALUES.on("integral", "measure")
def _integral(scope: Scope, term: Term) -> Poly:
    if is_forwards(scope, term):
        parts = cut(scope, term)
        return split(scope, term).value if parts is None else scope.value(parts)
    return scope.value(_by_orientation(term))


@GAPS.on("integral", "measure")
def _integral_gaps(scope: Scope, term: Term) -> list[Term]:
    if gaps := scope.gaps_of(end for end in term.args[2:] if not infinity_sign(end)):
        return gaps
    if is_forwards(scope, term):
        if (parts := cut(scope, term)) is not None:
            return scope.gaps(parts)
        return body_gaps(scope, term) or convergence_gaps(scope, term)
    return scope.gaps(_by_orientation(term))


def _kinked(piece: Piece) -> Term | None:
    """A concrete piece of an integrand that was too abstract to be cut as a whole."""
    is_kinked = contains(to_term(single(piece.monomial)), "abs", "sign", "piecewise")
    parts = cut(piece.scope, piece.atom) if is_kinked else None
    return None if parts is None or piece.scope.gaps(parts) else parts


CLOSED_FORMS["integral"].append((ADDITIVITY, _kinked))
