"""Use universal facts at values that arithmetic does not try by itself."""

from collections.abc import Iterator
from itertools import islice

from derive.kernel.instances import prenex
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.verify import subgoals
from derive.language.binding import substitute, subterms
from derive.language.processes import is_about_paths
from derive.language.terms import Term
from derive.prover.hints.instances import targets_in, values_in
from derive.prover.search import ORIENTATION, RELATIONS, Search, Step, tactic

_MAX_TRIES = 8


def _hidden_instances(goal: Goal) -> Iterator[Step]:
    for _, fact in goal.scope.universals:
        variables, body = prenex(fact)
        if any(not part.free.isdisjoint(variables) for part in targets_in(body)):
            continue
        for values in values_in(goal.formula, fact, "apply", "index"):
            if substitute(body, dict(zip(variables, values, strict=True))) not in goal.scope.facts:
                yield "instance", fact, *values


@tactic(8, RELATIONS | {"finite"})
def look_inside_integrals(search: Search, goal: Goal) -> Proof | None:
    """As for `forall a: E[f(z, a)] <= c`, where the variable occurs only under a binder."""
    # On a path, every index of a draw would be tried.
    if not goal.scope.universals or is_about_paths(goal.formula):
        return None
    return search.chain(goal, islice(_hidden_instances(goal), _MAX_TRIES), then=search.directly)


def _larger_first(inequality: Term) -> tuple[Term, ...] | None:
    if inequality.op != "relation" or inequality.data not in ORIENTATION:
        return None
    return inequality.args[:: ORIENTATION[inequality.data]]


@tactic(8)
def meet_a_premise(search: Search, goal: Goal) -> Proof | None:
    """From `forall u: P(u) implies a <= u`, as for a supremum, take the u that gives the goal."""
    if (wanted := _larger_first(goal.formula)) is None:
        return None
    for _, fact in goal.scope.universals:
        variables, body = prenex(fact)
        if len(variables) != 1 or body.op != "implies" or ("premise", fact) in search.used:
            continue
        [u], sides = variables, _larger_first(body.args[1])
        if sides is None or u not in sides or u.data.kind != "real":
            continue
        other = sides[sides[0] is u]
        if u in other.free or other not in set(subterms(goal.formula)):
            continue
        slack = wanted[0] - wanted[1]
        value = other + slack if sides[0] is u else other - slack
        premise = substitute(body.args[0], {u: value})
        side, rest = subgoals(goal, "have", premise)
        closing = search.apply(rest, "instance", fact, value, then=search.directly)
        if closing and (shown := search.after(("premise", fact)).solve(side)):
            return Proof("have", (premise,), (shown, closing))
    return None
