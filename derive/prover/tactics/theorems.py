"""Apply the lemmas of `derive.theories`."""

from collections.abc import Iterable
from itertools import islice

from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.prover.matching import step, triggered
from derive.prover.search import RELATIONS, Search, Step, Then, tactic
from derive.theories import STATEMENTS

_MAX_INSTANCES = 6


def by_theorems(
    search: Search, goal: Goal, steps: Iterable[Step], then: Then | None = None
) -> Proof | None:
    """Add the conclusion of each step whose hypotheses soon follow, until the goal does too."""
    choices = ([step] for step in islice(steps, _MAX_INSTANCES))
    return search.gather(goal, choices, search.within(2).after(apply_theorems).solve, then)


@tactic(12, RELATIONS, once="a branch")
def apply_theorems(search: Search, goal: Goal) -> Proof | None:
    steps = (
        step(statement, **values)
        for statement in STATEMENTS.values()
        for values in triggered(statement, goal.formula)
    )
    return by_theorems(search, goal, steps)
