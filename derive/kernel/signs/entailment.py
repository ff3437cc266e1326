"""Formulas in normal form, and whether z3 finds that the facts imply one."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

from derive.kernel.algebra.factors import is_zero
from derive.kernel.algebra.poly import is_whole, read, to_term
from derive.kernel.instances import may_stand_for, outside_binders, prenex
from derive.kernel.proofs import require
from derive.kernel.signs import smt
from derive.kernel.signs.axioms import well_formed
from derive.kernel.signs.inspection import atom_signs, evident_signs
from derive.kernel.tables import FACTS, PREDICATES, SIGNS
from derive.language.binding import substitute
from derive.language.logic import ALLOWED_SIGNS, all_of, any_of, is_integer, negate, relation
from derive.language.terms import FALSE, TRUE, Term

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

# A universal fact, and a value for each of its variables.
Instance: TypeAlias = tuple[Term, tuple[Term, ...]]


def normal(scope: Scope, formula: Term) -> Term:
    """A formula in `and`, `or`, relations `p ? 0` and opaque predicates, equal where defined."""
    match formula:
        case Term("truth"):
            return formula
        case Term("relation", (lhs, rhs), sign):
            poly = scope.value(lhs) - scope.value(rhs)
            signs = frozenset({0}) if is_zero(poly) else evident_signs(scope, poly)
            if signs <= ALLOWED_SIGNS[sign]:
                return TRUE
            return relation(to_term(poly), sign, 0) if signs & ALLOWED_SIGNS[sign] else FALSE
        case Term("not", (inner,)):
            return negate(normal(scope, inner))
        case Term("implies", (premise, conclusion)):
            return normal(scope, any_of([negate(premise), conclusion]))
        case Term("or", parts):
            return negate(normal(scope, all_of(map(negate, parts))))
        case Term("and", parts):
            done = [normal(scope, parts[0])]
            for before, part in pairwise(parts):
                if done[-1] is FALSE:
                    break
                scope = scope.assume(before)
                done.append(normal(scope, part))
            return FALSE if done[-1] is FALSE else all_of(done)
        case Term("is_integer", (inner,)):
            poly = scope.value(inner)
            if poly.rational is not None and not is_whole(poly):
                return FALSE
            return TRUE if scope.is_integer(poly) else is_integer(to_term(poly))
    return TRUE if formula.op in PREDICATES and scope.holds(formula) else formula


def entails(scope: Scope, goal: Term, effort: int = 1) -> bool:
    """Whether the facts imply a formula in normal form, wherever it is defined."""
    if goal is TRUE:
        return True
    scope.guide.spend("sign")
    return bool(scope.first(("entailment", goal, effort), {"z3": _by_z3}, scope, goal, effort))


def _by_z3(
    scope: Scope, goal: Term, effort: int, facts: Iterable[Term], instances: Iterable[Instance]
) -> bool:
    require(set(facts) <= set(scope.known), "a premise is not among the facts")
    premises = [*facts, *(instance(scope, *own) for own in instances)]
    scope.guide.spend("solver", effort)
    problem = smt.Problem(denial(scope, goal, premises), lambda a: -1 not in atom_signs(scope, a))
    if not smt.is_unsatisfiable(smt.Query(problem.script, effort, scope.guide.solver_milliseconds)):
        return False
    scope.uses(*problem.lemmas)
    return True


def instance(scope: Scope, fact: Term, values: tuple[Term, ...]) -> Term:
    """A universal fact at these values, in normal form."""
    earlier = [before for before, known in scope.universals if known is fact]
    variables, body = prenex(fact)
    require(earlier and len(values) == len(variables), "it is no instance of a known law")
    require(all(map(partial(may_stand_for, scope), values, variables)), "a value is out of range")

    # An earlier scope, so that simplifying the instance cannot ask for it again.
    def simplified() -> Term:
        return normal(earlier[0], substitute(body, dict(zip(variables, values, strict=True))))

    return earlier[0].remember(("instance", fact, values), simplified)


@FACTS.on("apply", "product", "measure", "integral", "sample_expectation")
def sign_facts(scope: Scope, atom: Term) -> list[Term]:
    signs = SIGNS[atom.op](scope, atom)
    return [relation(atom, sign, 0) for sign, allowed in ALLOWED_SIGNS.items() if allowed == signs]


def denial(scope: Scope, goal: Term, premises: list[Term]) -> list[Term]:
    """The premises, what the scope knows of their atoms and the goal's, and the goal's negation."""
    readable = (formula for formula in (goal, *premises) if formula.op != "finite")  # opaque to z3
    atoms = (part for part in outside_binders(*readable) if part.op in FACTS)
    about_atoms = [fact for atom in atoms for fact in FACTS[atom.op](scope, atom)]
    guards = well_formed(read(goal.args[0])) if goal.op == "relation" else []
    return [*premises, *about_atoms, *guards, negate(goal)]
