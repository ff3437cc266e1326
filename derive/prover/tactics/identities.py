"""Instances of the lemmas about special functions that the normal form does not apply itself."""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel.algebra.poly import Poly, primitive, read, single, to_term
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import closed_parts
from derive.language.logic import Eq
from derive.language.terms import Term
from derive.prover.matching import lemma
from derive.prover.roots import roots
from derive.prover.search import RELATIONS, Search, Step, difference, is_defined, tactic
from derive.theories.special_functions import DIGAMMA_BOUNDS, PASCAL, REFLECTION, SMALL_ANGLE

_MAX_INSTANCES = 6
_MAX_MULTIPLE = 12


def _instances(goal: Goal, poly: Poly) -> Iterator[Step]:
    parts = closed_parts(to_term(poly))
    if any(part.op == "binomial" for part in parts):
        written = closed_parts(goal.formula)
        yield from (lemma(PASCAL, u=p.args[0], k=p.args[1]) for p in written if p.op == "binomial")
    gammas = [part for part in parts if part.op in ("gamma", "polygamma")]
    for one, other in combinations(gammas, 2):
        total = (read(one.args[-1]) + read(other.args[-1])).rational
        if total is not None and total.denominator == 1 and one.args[:-1] == other.args[:-1]:
            order = one.args[0].data if one.op == "polygamma" else -1
            if order in REFLECTION:
                yield lemma(REFLECTION[order], u=one.args[-1])
    for part in gammas if goal.formula.data != "=" else ():
        if part.op == "polygamma" and not part.args[0].data:
            yield lemma(DIGAMMA_BOUNDS, u=part.args[1])
    angles = Poly(
        {m: v for m, v in poly.terms.items() if to_term(single(m)).op in ("atan", "asin")}
    )
    if angles and primitive(angles)[1].height <= _MAX_MULTIPLE:
        yield lemma(SMALL_ANGLE, u=to_term(poly / primitive(angles)[0]))


@tactic(28, RELATIONS, is_defined)
def use_identities(search: Search, goal: Goal) -> Proof | None:
    steps = list(dict.fromkeys(_instances(goal, difference(goal))))[:_MAX_INSTANCES]
    return search.chain(goal, steps, then=search.directly)


def _solutions(goal: Goal) -> Iterator[Term]:
    scope = goal.scope
    for fact in scope.known:
        if fact.op == "relation" and fact.data == "=" and fact.free & goal.formula.free:
            poly = scope.value(fact.args[0])
            for x in (atom for atom in reversed(poly.atoms) if atom.op == "symbol"):
                found = [root for root in roots(scope, poly, x) if x not in root.free]
                yield from (Eq(x, to_term(root)) for root in found)


@tactic(27)
def solve_equation(search: Search, goal: Goal) -> Proof | None:
    """An assumption such as 1/p + 1/q = 1 eliminates a symbol once it is solved for it."""
    for equation in _solutions(goal):
        if equation not in search.used and goal.scope.establishes(equation):
            return search.after(equation).apply(goal, "have", equation)
    return None
