"""Integrals over an interval or a whole measure space. Only absolute convergence counts."""

from derive.kernel.algebra.poly import Poly
from derive.kernel.integrals.ranges import (
    Piece,
    body_gaps,
    closed_form,
    convergence_gaps,
    cut_at,
    enter,
    is_backwards,
    is_forwards,
    split,
)
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import RejectedError, require
from derive.kernel.scope import Scope, Ways
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import contains, substitute, transform
from derive.language.functions import Piecewise
from derive.language.logic import Eq, conjuncts, finite, negate, relation, within
from derive.language.terms import BINDERS, TRUE, Term, infinity_sign

ADDITIVITY = lemma(
    "Additivity over ranges",
    r"\int_a^b f = \int_a^c f + \int_c^b f",
    "For a ≤ c ≤ b. The left side converges absolutely exactly if both parts do.",
)
THRESHOLD = lemma(
    "Threshold of a monotone function",
    r"h(x) \le h(c) \iff x \le c",
    "For x and c in an interval on which h′ > 0. The order is reversed if h′ < 0.",
)


def _by_orientation(term: Term) -> Term:
    """The same integral, in terms of ones whose lower end is the lower."""
    body, x, lower, upper = term.args
    reverse = Term("integral", (body, x, upper, lower))
    if not is_backwards(term):
        return Piecewise((term, lower < upper), (-reverse, upper < lower), (0, True))
    if is_backwards(reverse):
        raise RejectedError("both ends of `{}` are the same infinity", term)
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


def cut(scope: Scope, integral: Term) -> Term | None:
    """A term that is defined where the integral is, and equal. The range must not be empty."""
    if integral.op != "integral" or scope.gaps_of(
        e for e in integral.args[2:] if not infinity_sign(e)
    ):
        return None
    ways: Ways[Term] = {"additivity": _at, "threshold": _solved}
    question = "cut", integral
    return scope.remember(question, lambda: scope.first(question, ways, scope, integral))


def _at(scope: Scope, integral: Term, point: Term) -> Term:
    """By cases, if the point may lie outside the range."""
    scope.establish(finite(point))
    inside = within(point, integral.args[2], integral.args[3], "<")
    outside = [negate(side) for side in conjuncts(inside) if not scope.holds(side)]
    require(not any(map(scope.holds, outside)), "the point is outside the range")
    scope.uses(ADDITIVITY)
    parts = cut_at(integral, point)
    return Piecewise(*((integral, side) for side in outside), (parts, TRUE)) if outside else parts


def _solved(scope: Scope, integral: Term, variable: Term, condition: Term, point: Term) -> Term:
    """A condition on a monotone function of the variable, as one on the variable itself.

    `condition` is written in `variable`, and its sides meet at `point`.
    """
    require(condition.op == "relation" and not contains(integral.args[0], *BINDERS), "not plain")
    inside, x, body = enter(scope, integral, condition, point)
    condition = substitute(condition, {variable: x})
    gap = condition.args[0] - condition.args[1]
    is_root = Eq(substitute(gap, {x: point}), 0)
    inside.establish(finite(gap) & within(point, integral.args[2], integral.args[3], "<") & is_root)
    slope = Term("derivative", (gap, x, x), "d")
    if not (rises := inside.establishes(slope > 0)):
        inside.establish(slope < 0)
    solved = relation(x, condition.data, point) if rises else relation(point, condition.data, x)
    plain = transform(body, lambda part: solved if part is condition else part)
    require(plain is not body, "the integrand has no such condition")
    scope.uses(THRESHOLD)
    return Term("integral", (plain, x, *integral.args[2:]))


@closed_form("cutting at kinks", "integral")
def _kinked(piece: Piece) -> Term | None:
    """A concrete piece of an integrand that was too abstract to be cut as a whole."""
    parts = (
        cut(piece.scope, piece.atom) if contains(piece.atom, "abs", "sign", "piecewise") else None
    )
    return None if parts is None or piece.scope.gaps(parts) else parts
