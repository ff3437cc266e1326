"""Authors change the order of two sums or integrals without asking whether they may."""

from collections.abc import Iterator
from dataclasses import replace

from derive.language.binding import contains, subterms
from derive.language.logic import finite
from derive.language.terms import Term, product
from derive.language.unfold import unfold
from derive.notes.judging.attempts import Attempt

_INTEGRALS = ("integral", "measure")


def with_absolute_convergence(attempt: Attempt) -> Attempt | None:
    """The condition that lets them. None without a double integral of abstract functions."""
    free = attempt.sides[0].free | attempt.sides[1].free
    conditions = dict.fromkeys(
        finite(double)
        for double in _absolute_doubles(attempt.sides)
        if double.free <= free and contains(double, "apply")
    )
    return replace(attempt, signs=(*attempt.signs, *conditions)) if conditions else None


def _absolute_doubles(sides: tuple[Term, Term]) -> Iterator[Term]:
    for outer in (part for part in subterms(*map(unfold, sides)) if part.op in _INTEGRALS):
        body = _integrand(outer)
        *weight, inner = body.args if body.op == "mul" else (body,)
        if inner.op in _INTEGRALS and not any(inner.args[1] in factor.free for factor in weight):
            size = abs(product([*weight, _integrand(inner)]))
            yield Term(outer.op, (Term(inner.op, (size, *inner.args[1:])), *outer.args[1:]))


def _integrand(integral: Term) -> Term:
    """Without the case in which its density is 0."""
    body = integral.args[0]
    return body.args[0].args[0] if body.op == "supported" else body
