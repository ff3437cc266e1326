"""Where formulas are defined, and when quantified ones hold."""

from derive.kernel.scope import Scope
from derive.kernel.tables import GAPS, PREDICATES
from derive.language.binding import instantiate
from derive.language.logic import all_of, implies, negate
from derive.language.terms import TRUE, Term


def for_all(variable: Term, condition: Term, gaps: list[Term]) -> list[Term]:
    """Gaps under a binder, as they read outside it."""
    return [
        Term("forall", (implies(condition, gap), variable)) if variable in gap.free else gap
        for gap in gaps
    ]


@GAPS.on("and", "or", "implies")
def _left_to_right(scope: Scope, formula: Term) -> list[Term]:
    passed: list[Term] = []
    for part in formula.args:
        if passed:
            scope = scope.assume(passed[-1])
        if gaps := scope.gaps(part):
            return [implies(all_of(passed), gap) for gap in gaps]
        passed.append(negate(part) if formula.op == "or" else part)
    return []


@GAPS.on("finite", "smooth", "dominated", "normalised", "mutually_independent")
def _always_defined(scope: Scope, formula: Term) -> list[Term]:
    return []


@GAPS.on("forall")
def _forall_gaps(scope: Scope, formula: Term) -> list[Term]:
    x = scope.fresh(formula.args[1], formula)
    return for_all(x, TRUE, scope.about(x).gaps(instantiate(formula, x)))


@PREDICATES.on("forall")
def _forall(scope: Scope, formula: Term) -> bool:
    x = scope.fresh(formula.args[1], formula)
    body = instantiate(formula, x)
    premise, conclusion = body.args if body.op == "implies" else (TRUE, body)
    return scope.about(x, premise).holds(conclusion)


@PREDICATES.on("finite")
def _finite(scope: Scope, formula: Term) -> bool:
    return not scope.gaps(formula.args[0])
