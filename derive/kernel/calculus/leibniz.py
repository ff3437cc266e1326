"""Differentiation under a sum or an integral."""

from collections.abc import Iterator

from derive.kernel.calculus.derivatives import NO_RULE, derivative, derivative_at
from derive.kernel.calculus.majorants import Majorant
from derive.kernel.calculus.neighbourhoods import neighbourhood
from derive.kernel.integrals.ranges import (
    CONVERGENT,
    Vector,
    body_gaps,
    enter,
    is_backwards,
    is_spanned,
    nonempty,
    pieces,
)
from derive.kernel.integrals.sums import is_infinite
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.kernel.tables import DERIVATIVES, PREDICATES
from derive.language.binding import fresh, instantiate, substitute, subterms
from derive.language.functions import provided
from derive.language.logic import Eq, finite
from derive.language.terms import Term, total

LEIBNIZ = lemma(
    "Leibniz's rule",
    r"\frac{\partial}{\partial \phi} \int g(z, \phi) \, \mathrm{d}z"
    r" = \int \frac{\partial g}{\partial \phi}(z, \phi) \, \mathrm{d}z",
    "Near φ the integral is finite, its range is fixed, and one integrable function bounds the "
    "derivative of g.",
)
_LINEAR = ("integral", "measure", "sum")


@DERIVATIVES.on(*_LINEAR)
def _under_the_sign(term: Term, x: Term) -> Term:
    body, variable, *ends = term.args
    if any(x in end.free for end in ends):
        is_plain = term.op == "integral" and x not in body.free - {variable}
        return _moving_ends(term, x) if is_plain else NO_RULE
    inner = Term(term.op, (derivative(body, x), variable, *ends))
    if term.op == "sum" and not is_infinite(term):
        return inner
    return provided(inner, Term("dominated", (Term("derivative", (term, x, x), "d"),)))


def _moving_ends(integral: Term, x: Term) -> Term:
    """An integrand that has a derivative at an end is continuous there, and bounded nearby."""
    y = fresh(integral.args[1], integral.free)
    body, parts = instantiate(integral, y), []
    for side, end in zip((-1, 1), integral.args[2:], strict=True):
        if x in end.free:
            height = provided(instantiate(integral, end), finite(derivative_at(body, y, end)))
            parts.append(side * height * derivative(end, x))
    return total(parts)


def _bare(term: Term) -> Term:
    return _bare(term.args[0]) if term.op == "provided" else term


def _declared(scope: Scope) -> Iterator[Term]:
    """The derivatives, each of an integral over a fixed range, that are said to be dominated."""
    for fact in scope.facts:
        if fact.op == "dominated":
            body, x, _ = fact.args[0].args
            fixed = all(x not in end.free for end in _bare(body).args[2:])
            if _bare(body).op in _LINEAR and fixed and not is_backwards(_bare(body)):
                yield fact.args[0]


@CONVERGENT.on("dominated")
def _finite_by_domination(scope: Scope) -> Iterator[Term]:
    for declared in _declared(scope):
        body, x, at = declared.args
        yield substitute(_bare(body), {x: at})
        inner = substitute(_bare(derivative(_bare(body), x)), {x: at})
        if inner.op in _LINEAR and not body_gaps(scope, inner):
            yield inner


def _integrand(near: Scope, integral: Term, x: Term) -> Vector:
    """Coordinates in which only factors free of x count as constants."""
    return {
        (piece.atom, moving): fixed
        for piece, coefficient in pieces(near, integral)
        for moving, fixed in coefficient.split(x).items()
    }


def _has_majorant(scope: Scope, near: Scope, integral: Term, x: Term, at: Term) -> bool:
    """Whether, near the point, one integrable function bounds the body and its derivative."""
    if integral.op != "integral" or not is_concrete(*integral.args[:2]):
        return False
    inside, z, body = enter(near, integral, x, at)
    slope = derivative(body, x)
    if inside.gaps(slope):
        return False
    majorant = Majorant(scope, inside, z, x, at)
    try:
        bound = majorant.of(inside.value(body)) + majorant.of(inside.value(slope))
    except RejectedError:
        return False
    return scope.establishes(finite(Term("integral", (bound, z, *integral.args[2:]))))


@PREDICATES.on("dominated")
def _dominated(scope: Scope, formula: Term) -> bool:
    """Dominated integrands form a vector space."""
    wanted = formula.args[0]
    x, at = scope.fresh(wanted.args[1], wanted), wanted.args[2]
    whole = instantiate(wanted, x)
    integral = _bare(whole)
    if integral.op not in _LINEAR or is_backwards(integral) or scope.gaps(at):
        return False
    if any(x in end.free for end in integral.args[2:]) or not scope.holds(nonempty(integral)):
        return False
    near = neighbourhood(scope, whole, x, at)
    if body_gaps(near, integral):
        return False
    known = [
        _integrand(near, other, x)
        for declared in _declared(scope)
        if scope.establishes(Eq(declared.args[2], at))
        and scope.holds(nonempty(other := _bare(instantiate(declared, x))))
    ]
    is_declared = is_spanned(near, _integrand(near, integral, x), known)
    if not is_declared and not _has_majorant(scope, near, integral, x, at):
        return False
    scope.uses(LEIBNIZ)
    return True


@RULES.on("leibniz")
def _leibniz(goal: Goal, term: Term) -> list[Goal]:
    """Add that a derivative is what the rules give, whatever closed form it may also have."""
    require(term.op == "derivative", "Leibniz's rule applies to a derivative")
    x = goal.scope.fresh(term.args[1], term)
    expanded = derivative_at(instantiate(term, x), x, term.args[2])
    goal.establish(finite(term.args[2]) & finite(expanded))
    goal.scope.uses(LEIBNIZ)
    return [goal.assuming(Eq(expanded, term))]


def is_concrete(term: Term, x: Term) -> bool:
    """Whether no abstract function in it depends on x."""
    return not any(part.op == "apply" and x in part.free for part in subterms(term))
