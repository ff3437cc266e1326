"""Name the place at which a maximum is attained, and bound a sum from below by one of its terms."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from derive.kernel.integrals.ranges import range_of
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import closed_parts, contains, free_symbols, substitute
from derive.language.logic import MIRRORED
from derive.language.terms import ONE, Term, product
from derive.prover.matching import step
from derive.prover.search import INEQUALITIES, RELATIONS, Search, Step, Then, tactic
from derive.prover.tactics.comparing import exponentiate
from derive.prover.tactics.induction import induct
from derive.prover.tactics.rearranging import NO_SUMS
from derive.prover.tactics.theorems import by_theorems
from derive.theories import Lambda
from derive.theories.extremes import ATTAINED, BOUNDED_TERMS

_DEPTH = 3  # of the search once the sums are bounded


def _outermost(op: str, *terms: Term) -> Iterator[Term]:
    return (part for part in closed_parts(*terms) if part.op == op)


@tactic(11, RELATIONS - {"!="})
def attain_maximum(search: Search, goal: Goal) -> Proof | None:
    formula = goal.formula
    stated = (fact for fact in goal.scope.facts if fact.op == "relation")
    found = _outermost("greatest", formula, *stated)
    if (greatest := next((one for one in found if one not in search.used), None)) is None:
        return None
    is_mirrored = formula.data not in ATTAINED
    a, b = formula.args[:: -1 if is_mirrored else 1]
    lemma = ATTAINED[MIRRORED[formula.data] if is_mirrored else formula.data]
    body, index, first, last = greatest.args
    chosen = step(lemma, a=a, b=b, u=Lambda((index,), body), m=first, n=last)
    inner = search.after(greatest).after(induct)
    return search.apply(goal, *chosen, then=inner.apart(partial(_at_the_place, inner)))


def _at_the_place(search: Search, goal: Goal) -> Proof | None:
    """A sum may be bounded by its term at the maximum."""
    is_least = any(one.args[0].op == "neg" for one in _outermost("greatest", goal.formula))
    placed = ((one, place) for one, place in _terms(goal) if place.data.serial)
    steps = (each for one, place in placed for each in _bounds(one, place, is_least))
    return (
        search.directly(goal)
        or by_theorems(search, goal, chain(steps, _single_terms(goal)), then=_without_sums(search))
        or search.solve(goal)
    )


def _bounds(one: Term, place: Term, is_least: bool) -> Iterator[Step]:
    """By the term at that place, or by one factor there, with the others for weights."""
    body, index, first, last = one.args
    factors = body.args if body.op == "mul" else ()
    splits = [(product([*factors[:k], *factors[k + 1 :]]), u) for k, u in enumerate(factors)]
    for weight, factor in [*reversed(splits), (ONE, body)]:
        u = -factor if is_least else factor  # the least term is the greatest of the negatives
        functions = {"w": Lambda((index,), weight), "u": Lambda((index,), u)}
        yield step(BOUNDED_TERMS, a=substitute(u, {index: place}), m=first, n=last, **functions)


def _terms(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Each sum of the goal, with each index in its range that the goal or the facts name."""
    for one in _outermost("sum", goal.formula):
        for x in free_symbols(goal.formula, *goal.scope.facts):
            is_index = x.data.kind == "integer" and not x.data.indices and x not in one.free
            if is_index and goal.scope.holds(range_of(one, x)):
                yield one, x


def _single_terms(goal: Goal) -> Iterator[Step]:
    for one, place in _terms(goal) if contains(goal.formula, "exp") else ():
        if one.args[0].op == "exp":
            yield "term of a sum", one, place


def _without_sums(search: Search) -> Then:
    brief = search.within(_DEPTH).after(NO_SUMS)
    return lambda goal: exponentiate(brief, goal) or brief.solve(goal)


@tactic(21, INEQUALITIES)
def bound_by_a_term(search: Search, goal: Goal) -> Proof | None:
    """A sum of exponentials is at least any one of them."""
    if NO_SUMS in search.used:
        return None
    return by_theorems(search, goal, _single_terms(goal), then=_without_sums(search))
