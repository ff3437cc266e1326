"""Sums over a range of integers, and where they and products are defined."""

from fractions import Fraction

from derive.kernel.algebra.poly import Poly, add_all, of
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.convergence import series_gaps
from derive.kernel.integrals.indices import REINDEXING, reindexed
from derive.kernel.integrals.ranges import (
    body_gaps,
    convergence_gaps,
    is_backwards,
    nonempty,
    split,
)
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import instantiate
from derive.language.functions import Piecewise
from derive.language.logic import all_of, finite, is_integer
from derive.language.terms import Term, infinity_sign, number, product, total

_MAX_WRITTEN_OUT = 100


def is_infinite(term: Term) -> bool:
    return any(map(infinity_sign, term.args[2:]))


def written_out(scope: Scope, term: Term) -> Term | None:
    """The terms one by one, if there is a known small number of them."""
    if is_backwards(term) or (term.op == "product" and is_infinite(term)):
        raise RejectedError("the kernel has no rule for the range of `{}`", term)
    if is_infinite(term):
        return None
    lower, upper = term.args[2:]
    size = scope.value(upper) - scope.value(lower) + 1
    count = size.rational
    if count is None and scope.has_sign(size - 1, "="):  # as where n >= 1 and n < 2
        count = Fraction(1)
    if count is None or count.denominator != 1 or not 0 <= count <= _MAX_WRITTEN_OUT:
        return None
    parts = [instantiate(term, argument(scope, lower + number(k))) for k in range(int(count))]
    return total(parts) if term.op == "sum" else product(parts)


def index_range_gaps(scope: Scope, lower: Term, upper: Term) -> list[Term]:
    ends = [end for end in (lower, upper) if not infinity_sign(end)]
    gaps = scope.needs(all_of(map(is_integer, ends)))
    return gaps or (scope.needs(upper >= argument(scope, lower - 1)) if len(ends) == 2 else [])


@GAPS.on("sum", "product")
def _range_gaps(scope: Scope, term: Term) -> list[Term]:
    if gaps := index_range_gaps(scope, *term.args[2:]):
        return gaps
    if (written := written_out(scope, term)) is not None:
        return scope.gaps(written)
    return body_gaps(scope, term) or (_convergence_gaps(scope, term) if is_infinite(term) else [])


def _convergence_gaps(scope: Scope, series: Term) -> list[Term]:
    """The conditions of a closed form come first, as they also give the value."""
    gaps = convergence_gaps(scope, series)
    if (tested := series_gaps(scope, series) if gaps else None) is not None:
        scope.uses("growth of the terms")
    return tested if tested is not None and (not tested or gaps == [finite(series)]) else gaps


def _with_standard_index(scope: Scope, atom: Term) -> Poly:
    """The formal value of a series that may diverge does not survive a shift."""
    shifted = reindexed(scope, atom)
    if shifted is atom or (is_infinite(atom) and scope.gaps(atom)):
        return of(atom)
    scope.uses(REINDEXING)
    return split(scope, shifted).value


@VALUES.on("sum")
def _sum(scope: Scope, term: Term) -> Poly:
    if (written := written_out(scope, term)) is not None:
        return scope.value(written)
    if scope.holds(nonempty(term)):
        parts = split(scope, term)
        left = (_with_standard_index(scope, atom) * factor for atom, factor in parts.left.items())
        return add_all([parts.closed, *left])
    # A factor such as 1/n may be undefined when there are no terms to take it out of.
    return scope.value(Piecewise((term, nonempty(term)), (0, True)))
