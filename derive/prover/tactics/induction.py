"""Induction on an integer that bounds a sum, or stands in an exponent, a factorial or an index."""

from collections.abc import Iterator
from functools import partial

from derive.kernel.instances import head_of, outside_binders
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import contains, free_symbols, subterms
from derive.language.logic import relation
from derive.language.terms import Term, number
from derive.prover.search import RELATIONS, Search, tactic

_LOWEST, _HIGHEST = -1, 12  # of a numeric base
_RECURSIVE = {"sum": 2, "product": 2, "pow": 1, "index": 1} | dict.fromkeys(
    ("factorial", "gamma", "binomial", "apply"), 0
)  # the first argument in which an operator obeys a recurrence


def _counters(goal: Goal) -> list[Term]:
    has_laws = any(fact.op == "forall" for fact in goal.scope.facts)
    places = [
        arg
        for part in subterms(goal.formula)
        if part.op in _RECURSIVE and (has_laws or part.op not in ("index", "apply"))
        for arg in reversed(part.args[_RECURSIVE[part.op] :])
    ]
    # What the facts say of a sum up to n tells nothing of a shorter one.
    sums = [part for part in outside_binders(*goal.scope.known) if part.op in ("sum", "product")]
    fixed = frozenset().union(*(end.free for part in sums for end in part.args[2:]))
    return [
        symbol
        for symbol in free_symbols(*places)
        if symbol in goal.formula.free - fixed
        if symbol.data.kind == "integer" and not symbol.data.indices
    ]


def _bases(goal: Goal, n: Term) -> Iterator[Term]:
    scope = goal.scope
    for fact in scope.facts:
        if fact.op == "relation" and fact.data in ("<=", ">=", "<", ">"):
            lower, upper = fact.args if "<" in fact.data else reversed(fact.args)
            if upper is n and lower.free and n not in lower.free:
                yield lower if "=" in fact.data else lower + 1
    base = _LOWEST
    if scope.holds(n >= base):
        while base < _HIGHEST and scope.holds(n >= base + 1):
            base += 1
        yield number(base)


@tactic(23, ("=",))
def induct_early(search: Search, goal: Goal) -> Proof | None:
    """Little else helps with a recurrence, or with a sum over a triangle."""
    bounds = (b for part in subterms(goal.formula) if part.op == "sum" for b in part.args[2:])
    is_triangular = any(not bound.free <= goal.formula.free for bound in bounds)
    has_recurrence = any(_is_recurrence(fact) for _, fact in goal.scope.universals)
    return induct(search, goal) if is_triangular or has_recurrence else None


@tactic(10, RELATIONS)
def solve_recurrence(search: Search, goal: Goal) -> Proof | None:
    """A late member against a power, a sum or a product that runs up to its index."""
    formula = goal.formula
    if not goal.scope.universals:
        return None
    parts = list(subterms(formula))
    ends = (p.args[-1] for p in parts if p.op in ("pow", "sum", "product"))
    counted = frozenset().union(*(end.free for end in ends)) & formula.free
    late = {
        p.args[0]
        for p in parts
        if p.op == "index" and p.free <= formula.free
        if any(not counted.isdisjoint(index.free) for index in p.args[1:])
    }
    laws = (fact for _, fact in goal.scope.universals if not late.isdisjoint(fact.free))
    has_recurrence = any(_is_recurrence(law, ("=", "<=", ">=")) for law in laws)
    return induct(search, goal) if has_recurrence else None


def _is_recurrence(fact: Term, signs: tuple[str, ...] = ("=",)) -> bool:
    equations = (part for part in subterms(fact) if part.op == "relation" and part.data in signs)
    members = [part for part in subterms(*equations) if part.op in ("index", "apply")]
    return len(set(map(head_of, members))) < len(members)


@tactic(70, RELATIONS, once="a branch")
def induct(search: Search, goal: Goal) -> Proof | None:
    for n in _counters(goal)[:2]:
        for base in () if goal.scope.gaps(goal.formula) else _bases(goal, n):
            then = partial(_step, search)
            if proof := search.apply(goal, "induction", n, base, side=search.solve, then=then):
                return proof
    return None


def _step(search: Search, case: Goal) -> Proof | None:
    """An inequality often lasts because the margin between its sides does not shrink."""
    (lhs, rhs), sign, before = case.formula.args, case.formula.data, case.scope.facts[-1]
    if sign in ("=", "!=") or before.op != "relation" or not contains(before, "sum"):
        return search.solve(case)
    growth = relation(lhs - before.args[0], sign[0] + "=", rhs - before.args[1])
    return search.apply(case, "have", growth) or search.solve(case)
