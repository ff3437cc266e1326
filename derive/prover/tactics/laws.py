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
from derive.prover.hints.instances import matches, targets_in
from derive.prover.search import ORIENTATION, Search, Step, tactic

_MAX_TRIES = 8


def _hidden_instances(goal: Goal) -> Iterator[Step]:
    targets = [part for part in subterms(goal.formula) if part.op in ("apply", "index")]
    for _, fact in goal.scope.universals:
        variables, body = prenex(fact)
        if any(not part.free.isdisjoint(variables) for part in targets_in(body)):
            continue
        for found in islice(matches(variables, body, targets, {}), _MAX_TRIES):
            values = [found[variable] for variable in variables]
            is_new = substitute(body, found) not in goal.scope.facts
            if is_new and all(value.free <= goal.formula.free for value in values):
                yield ("instance", fact, *values)


@tactic(8)
def look_inside_integrals(search: Search, goal: Goal) -> Proof | None:
    """As for `forall a: E[f(z, a)] <= c`, where the variable occurs only under a binder."""
    if not goal.scope.universals or goal.formula.op not in ("relation", "finite"):
        return None
    if is_about_paths(goal.formula):  # every index of a draw would be tried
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
