"""Case splits: on min, max, abs, sign and piecewise, as written or as left in the normal form."""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel.algebra.poly import to_term
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.language.binding import subterms
from derive.language.functions import cases_of
from derive.language.logic import Eq, finite, negate
from derive.language.terms import Term
from derive.prover.search import RELATIONS, Search, difference, tactic


def _conditions(scope: Scope, term: Term) -> Iterator[Term]:
    match term:
        case Term("min" | "max", values):
            yield from (one >= other for one, other in combinations(values, 2))
        case Term("abs", (value,)):
            yield value >= 0
        case Term("sign", (value,)):
            yield from (Eq(value, 0), value > 0)
        case Term("binomial", (n, k)):
            yield from (Eq(k, 0), k > 0, Eq(n, k), n > k)
        case Term("piecewise"):
            yield from (condition for _, condition in cases_of(term))
        case Term("pow", (base, exponent)) if exponent.op != "number":
            yield from (Eq(base, 0), base > 0)
            if scope.establishes(Eq(base, 0)):
                yield Eq(exponent, 0)


def _is_undecided(scope: Scope, condition: Term) -> bool:
    if not scope.establishes(finite(condition)):
        return False
    return not scope.holds(condition) and not scope.holds(negate(condition))


def _sources(goal: Goal) -> Iterator[Term]:
    scope, formula = goal.scope, goal.formula
    yield formula
    if formula.op == "relation" and not scope.gaps(formula):
        yield to_term(difference(goal))
    yield from (fact for fact in scope.facts if fact.free & formula.free or not formula.free)


@tactic(19, RELATIONS)
def split_stated_cases(search: Search, goal: Goal) -> Proof | None:
    """A side that is given by cases is proved by those cases."""
    is_by_cases = any(side.op == "piecewise" for side in goal.formula.args)
    return split_cases(search, goal) if is_by_cases else None


@tactic(30)
def split_cases(search: Search, goal: Goal) -> Proof | None:
    for source in _sources(goal):
        for part in sorted(subterms(source), key=lambda part: part.depth):
            for condition in _conditions(goal.scope, part) if part.free <= source.free else ():
                if condition not in search.used and _is_undecided(goal.scope, condition):
                    return search.after(condition).apply(goal, "cases", condition)
    return None
