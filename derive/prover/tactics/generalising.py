"""Forget what a repeated subterm is made of, and keep only its bounds."""

from collections.abc import Iterator

from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import contains, replaced, subterms
from derive.language.logic import FORMULAS, all_of
from derive.language.symbols import real
from derive.language.terms import BINDERS, Term
from derive.prover.search import Search, seems_false, tactic


def _candidates(formula: Term, hole: Term) -> Iterator[Term]:
    """The largest subterms that occur twice or more and hold all there is of two symbols."""
    parts = list(subterms(formula))
    for part in sorted(parts, key=lambda part: -part.depth):
        repeated = sum(other.args.count(part) for other in parts) > 1
        is_value = part.op not in FORMULAS and part.free <= formula.free
        if repeated and is_value and len(part.free - replaced(formula, part, hole).free) > 1:
            yield part


@tactic(25)
def generalise(search: Search, goal: Goal) -> Proof | None:
    scope, formula = goal.scope, goal.formula
    if formula.op != "relation" or contains(formula, *BINDERS):
        return None
    hole = scope.fresh(real("u"), formula)
    part = next(_candidates(formula, hole), None)
    if part is None or scope.gaps(part):
        return None
    bounds = [
        bound
        for bound in (hole > 0, hole >= 0, hole < 0, hole <= 0, hole <= 1, hole >= 1)
        if scope.holds(replaced(bound, hole, part))
    ]
    general = replaced(formula, part, hole)
    if seems_false(Goal(scope.assume(all_of(bounds)), general)):
        return None
    universal = Term("forall", (Term("implies", (all_of(bounds), general)), hole))
    return search.apply(goal, "generalise", universal, part)
