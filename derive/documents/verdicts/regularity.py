"""Authors change the order of two integrals, or differentiate under one, without asking."""

from collections.abc import Iterator

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.rewriting import Rule, rewrite
from derive.language.binding import contains, subterms
from derive.language.calculus import Integral, dominated
from derive.language.logic import finite
from derive.language.terms import Term, product
from derive.language.unfold import unfold

_INTEGRALS = ("integral", "measure")


def regularity_of(attempt: Attempt) -> list[Term]:
    """The hypotheses that would allow that in this step."""
    free = attempt.sides[0].free | attempt.sides[1].free
    found = [*map(finite, _absolute_doubles(attempt.sides)), *_interchanges(attempt.sides)]
    return [one for one in dict.fromkeys(found) if one.free <= free and contains(one, "apply")]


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


def _interchanges(sides: tuple[Term, Term]) -> Iterator[Term]:
    """For ∫ g ∇f, that ∫ g f is dominated. For the mean of a score, that its density is."""
    for whole in (part for part in subterms(*sides) if part.op in (*_INTEGRALS, "expectation")):
        for slope in (part for part in subterms(whole.args[0]) if part.op == "derivative"):
            body, x, at = slope.args
            if x is not at or x.shape:
                continue
            if whole.op != "expectation":
                bare = rewrite(whole.args[0], Rule(slope, body, False, True))
                yield dominated(Term(whole.op, (bare, *whole.args[1:])), x)
            elif body.op == "log":
                mass = Term("density", (whole.args[2], whole.args[1]))
                if unfold(body.args[0]) is unfold(mass):
                    yield dominated(Integral(body.args[0], whole.args[1]), x)
