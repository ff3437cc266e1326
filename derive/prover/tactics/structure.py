"""Tactics that follow the shape of the goal and of the facts."""

from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.terms import FALSE
from derive.prover.search import Search, gaps_in, tactic


@tactic(10)
def introduce(search: Search, goal: Goal) -> Proof | None:
    return search.apply(goal, "introduce")


@tactic(15)
def close_gap(search: Search, goal: Goal) -> Proof | None:
    """Show first that the goal is defined, where that takes more than arithmetic."""
    gaps = gaps_in(goal)
    if not gaps or gaps[0] in search.used or gaps[0] in (goal.formula, *goal.scope.facts):
        return None
    return search.after(gaps[0]).apply(goal, "have", gaps[0])


@tactic(20, once="a branch")
def differentiate_under_integrals(search: Search, goal: Goal) -> Proof | None:
    steps = [("leibniz", fact.args[0]) for fact in goal.scope.facts if fact.op == "dominated"]
    return search.chain(goal, steps)


@tactic(80)
def rule_out(search: Search, goal: Goal) -> Proof | None:
    """A case that cannot arise needs no proof."""
    if goal.formula is FALSE:
        return None
    return search.apply(goal, "contradiction")


@tactic(90)
def try_harder(search: Search, goal: Goal) -> Proof | None:
    return search.apply(goal, "arithmetic", 10)
