"""Rules of proof for matrices."""

from derive.kernel.algebra.poly import to_term
from derive.kernel.matrices import definiteness, indices
from derive.kernel.matrices.definiteness import Sign
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import contains, subterms, transform
from derive.language.entrywise import written_out
from derive.language.logic import Eq, finite, relation
from derive.language.matrix_meaning import entry, has_matrices
from derive.language.symbols import integer
from derive.language.terms import ONE, ZERO, Term, call

# The arguments of each operator that may be the size of a matrix.
_SIZES = {
    **dict.fromkeys(["symbol", "identity", "zeros", "ones"], (0, 1)),
    **{"unit": (0,), "diagonal": (2,), "table": (2,), "sum": (3,), "product": (3,)},
}


@RULES.on("any size")
def _any_size(goal: Goal) -> list[Goal]:
    """Give each size that is a number a name, in the goal and in copies of the facts."""
    scope, terms = goal.scope, (goal.formula, *goal.scope.facts)
    sizes = (size for part in subterms(*terms) for size in part.shape or ())
    names: dict[Term, Term] = {}
    for size in dict.fromkeys(n for n in sizes if n.op == "number" and n is not ONE):
        # Bound variables count too, so that none captures the name.
        names[size] = scope.fresh(integer("size"), *subterms(*terms))
        # Said by squares, so that the name is not eliminated again at once.
        scope = scope.assume((names[size] >= 1) & relation(names[size] ** 2, "=", size**2))
    require(names and not any(contains(term, "explicit") for term in terms), "no size to name")

    def rename(part: Term) -> Term:
        places = _SIZES.get(part.op, ())
        args = (names.get(arg, arg) if k in places else arg for k, arg in enumerate(part.args))
        return Term(part.op, tuple(args), part.data)

    for fact in filter(has_matrices, goal.scope.facts):
        scope = scope.assume(transform(fact, rename))
    return [Goal(scope, transform(goal.formula, rename))]


@RULES.on("entry by entry")
def _entry_by_entry(goal: Goal) -> list[Goal]:
    require(goal.formula.op == "same", "it is not an equation between matrices")
    lhs, rhs = goal.formula.args
    goal.establish(finite(lhs - rhs))
    inside, places = indices.any_place(goal.scope, lhs - rhs)
    return [Goal(inside, Eq(entry(lhs, *places), entry(rhs, *places)))]


@RULES.on("definiteness")
def _definiteness(goal: Goal, value: Term) -> list[Goal]:
    """Add the sign of a quadratic form, trace or determinant, which expanding it would hide."""
    goal.establish(finite(value))
    sign = definiteness.of_scalar(goal.scope, value)
    require(sign, "could not tell the sign of `{}`", value)
    return [
        Goal(goal.scope.noting(value > 0 if sign is Sign.POSITIVE else value >= 0), goal.formula)
    ]


@RULES.on("traces and determinants")
def _traces_and_determinants(goal: Goal) -> list[Goal]:
    """Add what the facts about square matrices say of these two numbers."""
    scope = goal.scope
    for before, fact in goal.scope.matrix_facts:
        matrix = fact.args[0]
        for op in ("trace", "det") if matrix.shape == matrix.T.shape else ():
            other = call(op, fact.args[1]) if fact.op == "same" else ZERO
            sign = "=" if fact.op == "same" else ">" if fact.data else ">="
            # Read before the fact, which would itself reduce the difference to 0.
            scope = scope.noting(relation(to_term(before.value(call(op, matrix) - other)), sign, 0))
            if fact.op == "definite":
                scope.uses(definiteness.DEFINITE)
    return [Goal(scope, goal.formula)]


@RULES.on("write out")
def _write_out(goal: Goal) -> list[Goal]:
    """Matrices whose sizes are small numbers, entry by entry, in the goal and in the facts."""
    scope, formula = goal.scope, written_out(goal.formula)
    if formula is None:
        raise RejectedError("the sizes are not small numbers")
    for fact in goal.scope.facts:
        if has_matrices(fact) and (written := written_out(fact)) is not None:
            scope = scope.assume(written)
    return [Goal(scope, formula)]
