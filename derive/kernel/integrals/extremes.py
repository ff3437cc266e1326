"""The greatest term of a finite range that is not empty. Its bounds are lemmas in the theories."""

from derive.kernel.algebra.poly import Poly, constant, of, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import body_gaps, ends_of, enter, seal
from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import instantiate
from derive.language.logic import is_integer
from derive.language.terms import Term

_MAX_WRITTEN_OUT = 8  # each term doubles the normal form


@GAPS.on("greatest")
def _greatest_gaps(scope: Scope, term: Term) -> list[Term]:
    first, last = term.args[2:]
    gaps = scope.needs(is_integer(first) & is_integer(last)) or scope.needs(first <= last)
    return gaps or body_gaps(scope, term)


@VALUES.on("greatest")
def _greatest(scope: Scope, term: Term) -> Poly:
    """What all terms have in common is added outside."""
    first, last = term.args[2:]
    steps = (scope.value(last) - scope.value(first)).rational
    if steps is not None and steps in range(_MAX_WRITTEN_OUT):
        places = (argument(scope, first + step) for step in range(int(steps) + 1))
        return scope.value(Term("max", tuple(instantiate(term, place) for place in places)))
    inside, k, body = enter(scope, term)
    value = inside.value(body)
    common = value.split(k).get(frozenset(), constant(0))
    if not value - common:
        return common
    own = argument(inside, to_term(value - common))
    return common + of(seal("greatest", own, k, *ends_of(scope, term)))
