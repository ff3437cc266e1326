"""Prove an inequality in two parts, such as the terms with a weight and those without."""

from collections.abc import Iterator

from derive.kernel.algebra.poly import Poly, to_term
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.signs.entailment import normal
from derive.language.logic import relation
from derive.prover.hints.signs import looks_false
from derive.prover.search import INEQUALITIES, Search, difference, is_defined, seems_false, tactic

_MAX_TRIES = 3


def _parts(poly: Poly) -> Iterator[Poly]:
    for atom in (atom for atom in poly.atoms if atom.op == "symbol"):
        with_it = Poly({m: value for m, value in poly.terms.items() if atom in dict(m)})
        rest = poly - with_it
        if rest and atom not in rest.free and len(with_it.terms) > 1:
            yield from (with_it, rest)


def _is_unlikely(goal: Goal) -> bool:
    """A split is only a guess, so samples may speak against it even among members like x[i]."""
    if goal.scope.universals:
        return looks_false(goal.scope, normal(goal.scope, goal.formula))
    return seems_false(goal)


@tactic(40, INEQUALITIES, is_defined, once="a branch")
def split_terms(search: Search, goal: Goal) -> Proof | None:
    scope, (lhs, rhs), sign = goal.scope, goal.formula.args, goal.formula.data
    tries = 0
    for part in _parts(difference(goal)):
        middle = lhs - to_term(part)
        halves = (relation(lhs, sign, middle), relation(middle, sign, rhs))
        if tries < _MAX_TRIES and not any(_is_unlikely(Goal(scope, half)) for half in halves):
            tries += 1
            if (proof := search.apply(goal, "transitivity", middle)) is not None:
                return proof
    return None
