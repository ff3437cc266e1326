"""Integrals over an interval or a whole measure space. Only absolute convergence counts."""

from derive.kernel.operators.ranges import (
    body_gaps,
    convergence_gaps,
    is_backwards,
    nonempty,
    split,
)
from derive.kernel.poly import Poly
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, VALUES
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


def _is_forwards(scope: Scope, term: Term) -> bool:
    return not is_backwards(term) and scope.holds(nonempty(term))


@VALUES.on("integral", "measure")
def _integral(scope: Scope, term: Term) -> Poly:
    if _is_forwards(scope, term):
        return split(scope, term).value
    return scope.value(_by_orientation(term))


@GAPS.on("integral", "measure")
def _integral_gaps(scope: Scope, term: Term) -> list[Term]:
    if gaps := scope.gaps_of(end for end in term.args[2:] if not infinity_sign(end)):
        return gaps
    if _is_forwards(scope, term):
        return body_gaps(scope, term) or convergence_gaps(scope, term)
    return scope.gaps(_by_orientation(term))
