"""The derivative at a point, which depends on the function near that point and on nothing else."""

from derive.kernel.algebra.functions import OPEN
from derive.kernel.algebra.poly import Poly, of, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.calculus.derivatives import derivative_at
from derive.kernel.integrals.ranges import seal
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope, remembered
from derive.kernel.tables import GAPS, VALUES
from derive.language.binding import instantiate, substitute, subterms
from derive.language.logic import finite
from derive.language.terms import BINDERS, FALSE, Term

_ROUGH = BINDERS | {"abs", "min", "max", "sign", "piecewise", "provided"}
_FINITE = ("sum", "product", "diagonal", "table")  # binders that are differentiated term by term
_ROUNDS = 4  # of finding conditions that hold nearby


def _is_open(formula: Term, x: Term) -> bool:
    """Whether, if it is true at a value of x, it is true at all values near enough."""
    if formula.op != "relation" or formula.data not in ("<", ">", "!="):
        return False
    return all(
        part.op in OPEN
        or (part.op == "pow" and part.args[1].op == "number" and part.args[1].data.denominator == 1)
        for part in subterms(*formula.args)
        if x in part.free
    )


def neighbourhood(scope: Scope, body: Term, x: Term, at: Term) -> Scope:
    """The scope with a fresh x close to `at`, which must be defined."""
    candidates = [x > 0, x < 0]
    if at.op == "symbol":
        candidates += [substitute(fact, {at: x}) for fact in scope.facts if at in fact.free]
    near = scope
    for _ in range(_ROUNDS):
        before = near
        for fact in candidates:
            if _is_open(fact, x) and scope.establishes(substitute(fact, {x: at})):
                near = near.assume(fact)
        candidates = near.about(x).gaps(body)
        if not candidates or (near is before and before is not scope):
            break
    return near.about(x)


def _simplified(near: Scope, term: Term, x: Term) -> Term | None:
    """The normal form, if the term is defined nearby and no binder is left to differentiate."""
    try:
        if near.gaps(term):
            return None
        result = to_term(near.value(term))
    except RejectedError:
        return None
    left = (part for part in subterms(result) if x in part.free and part.op in BINDERS)
    return None if any(part.op not in _FINITE for part in left) else result


def _smoothed(near: Scope, term: Term, x: Term) -> Term:
    """An equal term in which integrals and cases are resolved, as far as they can be."""
    if x not in term.free or not term.args:
        return term
    if term.op in _ROUGH:
        result = _simplified(near, term, x)
        return term if result is None else result
    return Term(term.op, tuple(_smoothed(near, arg, x) for arg in term.args), term.data)


@remembered
def expansion(scope: Scope, term: Term) -> Term:
    """A term that, where it is defined, shows that the derivative exists and gives it."""
    x, at = scope.fresh(term.args[1], term), term.args[2]
    body = instantiate(term, x)
    plain = derivative_at(body, x, at)
    is_rough = any(part.op in _ROUGH and x in part.free for part in subterms(body))
    if scope.gaps(at) or not (is_rough or scope.gaps(plain)):
        return plain
    near = neighbourhood(scope, body, x, at)
    first = derivative_at(_smoothed(near, body, x), x, at)
    if not scope.gaps(first) or (whole := _simplified(near, body, x)) is None:
        return first
    second = derivative_at(whole, x, at)
    return first if scope.gaps(second) else second


@GAPS.on("derivative")
def _derivative_gaps(scope: Scope, term: Term) -> list[Term]:
    gaps = scope.gaps(term.args[2]) or scope.gaps(expansion(scope, term))
    return [finite(term) if gap is FALSE else gap for gap in gaps]


@VALUES.on("derivative")
def _derivative(scope: Scope, term: Term) -> Poly:
    if not scope.gaps(expansion(scope, term)):
        scope.uses("differentiation")
        return scope.value(expansion(scope, term))
    x = scope.fresh(term.args[1], term)
    return of(seal("derivative", instantiate(term, x), x, argument(scope, term.args[2]), data="d"))
