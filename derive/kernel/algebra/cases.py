"""Absolute value, min, max, sign and definitions by cases."""

from collections.abc import Iterator

from derive.kernel.algebra.poly import Poly, constant, of, read, to_term
from derive.kernel.algebra.powers import magnitude_power
from derive.kernel.algebra.ring import argument
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.signs.axioms import polys_of, well_formed
from derive.kernel.signs.entailment import normal
from derive.kernel.tables import AXIOMS, GAPS, VALUES
from derive.language.binding import contains
from derive.language.functions import Piecewise, cases_of
from derive.language.logic import Eq, all_of, any_of, implies, negate
from derive.language.terms import BINDERS, TRUE, Term, half


def absolute(scope: Scope, poly: Poly) -> Poly:
    if scope.has_sign(poly, ">="):
        return poly
    return -poly if scope.has_sign(poly, "<=") else magnitude_power(scope, poly, 1)


@VALUES.on("abs")
def _abs(scope: Scope, term: Term) -> Poly:
    return absolute(scope, scope.value(term.args[0]))


@VALUES.on("min", "max")
def _extreme(scope: Scope, term: Term) -> Poly:
    values = list(dict.fromkeys(map(scope.value, term.args)))
    side = 1 if term.op == "max" else -1
    for value in list(values):
        others = [other for other in values if other is not value]
        if any(scope.has_sign((other - value) * side, ">=") for other in others):
            values = others
    best, *rest = values
    for value in rest:
        best = (best + value + absolute(scope, best - value) * side) * half.data
    return best


@VALUES.on("sign")
def _sign(scope: Scope, term: Term) -> Poly:
    value = scope.value(term.args[0])
    for relation, sign in ((">", 1), ("<", -1), ("=", 0)):
        if scope.has_sign(value, relation):
            return constant(sign)
    return of(Term("sign", (argument(scope, term.args[0]),)))


def _branches(scope: Scope, term: Term) -> Iterator[tuple[Scope, Term, Term]]:
    """For each case that may apply: the points where it does, its value and its condition."""
    for value, condition in cases_of(term):
        if scope.holds(condition):
            yield scope, value, TRUE
            return
        if not scope.holds(negate(condition)):
            yield scope.assume(condition), value, condition
            scope = scope.assume(negate(condition))


@VALUES.on("piecewise")
def _piecewise(scope: Scope, term: Term) -> Poly:
    branches = [
        (where, where.value(value), condition) for where, value, condition in _branches(scope, term)
    ]
    if not branches:
        raise RejectedError("no case of `{}` applies", term)
    if len(branches) == 1:
        return branches[0][1]
    for _, candidate, _ in branches:
        formula = to_term(candidate)
        if not scope.gaps(formula) and all(
            where.has_sign(where.value(formula) - value, "=") for where, value, _ in branches
        ):
            return candidate
    cases = []
    for _, value, condition in branches:
        # The parts of a split integral need not converge, so they must not come to be assumed.
        kept = contains(condition, *BINDERS)
        cases.append((to_term(value), condition if kept else normal(scope, condition)))
    return of(Piecewise(*cases))


@AXIOMS.on("piecewise")
def _piecewise_cases(atom: Term) -> Iterator[Term]:
    passed: list[Term] = []
    for value, condition in cases_of(atom):
        if contains(condition, *BINDERS):  # it is not in normal form
            return
        passed += (guard for poly in polys_of(condition) for guard in well_formed(poly))
        yield implies(all_of([*passed, condition, *well_formed(read(value))]), Eq(atom, value))
        passed.append(negate(condition))


@GAPS.on("piecewise")
def _piecewise_gaps(scope: Scope, term: Term) -> list[Term]:
    gaps: list[Term] = []
    passed: list[Term] = []
    for value, condition in cases_of(term):
        if undefined := scope.gaps(condition):
            return gaps + [implies(all_of(passed), gap) for gap in undefined]
        if scope.holds(condition):
            return gaps + [implies(all_of(passed), gap) for gap in scope.gaps(value)]
        if not scope.holds(negate(condition)):
            here = all_of([*passed, condition])
            gaps += [implies(here, gap) for gap in scope.assume(condition).gaps(value)]
            passed.append(negate(condition))
            scope = scope.assume(passed[-1])
    return [*gaps, any_of(map(negate, passed))]


@VALUES.on("provided")
def _provided(scope: Scope, term: Term) -> Poly:
    return scope.value(term.args[0])


@GAPS.on("provided")
def _provided_gaps(scope: Scope, term: Term) -> list[Term]:
    return scope.needs(term.args[1]) or scope.gaps(term.args[0])
