"""Sums and products over a range of integers."""

from derive.kernel.operators.derivatives import NO_RULE, derivative
from derive.kernel.operators.ranges import (
    CLOSED_FORMS,
    LINEARITY,
    Piece,
    body_gaps,
    convergence_gaps,
    ends_of,
    enter,
    is_backwards,
    nonempty,
    seal,
    split,
)
from derive.kernel.operators.ring import argument
from derive.kernel.poly import Poly, of
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import DERIVATIVES, GAPS, VALUES
from derive.language.binding import instantiate
from derive.language.functions import Piecewise, exp, log
from derive.language.logic import all_of, is_integer
from derive.language.terms import Term, infinity_sign, number, product, total

_MAX_WRITTEN_OUT = 100


def is_infinite(term: Term) -> bool:
    return any(map(infinity_sign, term.args[2:]))


def _written_out(scope: Scope, term: Term) -> Term | None:
    """The terms one by one, if there is a known small number of them."""
    if is_backwards(term) or (term.op == "product" and is_infinite(term)):
        raise RejectedError(f"the kernel has no rule for the range of `{term}`")
    if is_infinite(term):
        return None
    lower, upper = term.args[2:]
    count = (scope.value(upper) - scope.value(lower) + 1).rational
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
    if (written := _written_out(scope, term)) is not None:
        return scope.gaps(written)
    return body_gaps(scope, term) or (convergence_gaps(scope, term) if is_infinite(term) else [])


@VALUES.on("sum")
def _sum(scope: Scope, term: Term) -> Poly:
    if (written := _written_out(scope, term)) is not None:
        return scope.value(written)
    if scope.holds(nonempty(term)):
        return split(scope, term).value
    # A factor such as 1/n may be undefined when there are no terms to take it out of.
    return scope.value(Piecewise((term, nonempty(term)), (0, True)))


@VALUES.on("product")
def _product(scope: Scope, term: Term) -> Poly:
    if (written := _written_out(scope, term)) is not None:
        return scope.value(written)
    inside, k, body = enter(scope, term)
    if inside.holds(body > 0):
        return scope.value(exp(Term("sum", (log(body), k, *term.args[2:]))))
    return of(seal("product", argument(inside, body), k, *ends_of(scope, term)))


def _count(piece: Piece) -> Term | None:
    if piece.monomial or any(map(infinity_sign, piece.ends)):
        return None
    return piece.ends[1] - piece.ends[0] + 1


CLOSED_FORMS["sum"].append((LINEARITY, _count))


@DERIVATIVES.on("product")
def _logarithmic_rule(term: Term, x: Term) -> Term:
    body, k, *ends = term.args
    if any(x in end.free for end in ends):
        return NO_RULE
    return term * Term("sum", (derivative(body, x) / body, k, *ends))
