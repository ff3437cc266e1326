"""Apply the lemmas of `derive.theories`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

from derive.errors import TooLargeError
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.kernel.verify import subgoals
from derive.prover.matching import step, triggered
from derive.prover.search import Search, tactic
from derive.theories import STATEMENTS

_MAX_INSTANCES = 6


def by_theorems(
    search: Search,
    goal: Goal,
    steps: Iterable[tuple[object, ...]],
    then: Callable[[Goal], Proof | None] | None = None,
) -> Proof | None:
    """Add the conclusion of each step whose hypotheses soon follow, until the goal does too."""
    brief, taken, proof = replace(search, depth=min(search.depth, 2)), [], None
    for rule, *arguments in islice(steps, _MAX_INSTANCES):
        try:
            hypotheses, rest = subgoals(goal, str(rule), *arguments)
        except (RejectedError, TooLargeError):
            continue
        if (shown := brief.after("theorems").solve(hypotheses)) is not None:
            taken.append(Proof(str(rule), tuple(arguments), (shown,)))
            if (proof := search.directly(goal := rest)) is not None:
                break
    if proof is None and taken and then is not None:
        proof = then(goal)
    for earlier in reversed(taken):
        proof = proof and replace(earlier, premises=(*earlier.premises, proof))
    return proof


@tactic(12)
def apply_theorems(search: Search, goal: Goal) -> Proof | None:
    if goal.formula.op != "relation" or "theorems" in search.used:
        return None
    steps = (
        step(statement, **values)
        for statement in STATEMENTS.values()
        for values in triggered(statement, goal.formula)
    )
    return by_theorems(search, goal, steps)
