"""Depth-first search over the tactics, after settling where the claim is defined."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Literal, TypeAlias

from derive.budget import at_most, is_exhausted, remaining
from derive.errors import ShapeError, TooLargeError
from derive.kernel.algebra.poly import Poly
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.kernel.signs.entailment import normal
from derive.kernel.verify import context_of, goal_of, independent, plain, subgoals, under_condition
from derive.language.binding import contains
from derive.language.claims import Claim
from derive.language.matrix_meaning import has_matrices
from derive.language.terms import BINDERS, ZERO, Term
from derive.language.unfold import unfold
from derive.prover.convergence import assumable, with_fewest
from derive.prover.hints.explorer import Explorer
from derive.prover.hints.signs import looks_false

_MAX_DEPTH = 8
_MAX_GAPS = 24
_GAP_SHARE = 0.2

ORIENTATION = {">=": 1, ">": 1, "<=": -1, "<": -1}  # the sign of lhs - rhs in an inequality
INEQUALITIES = frozenset(ORIENTATION)
RELATIONS = INEQUALITIES | {"=", "!="}

Step: TypeAlias = tuple[Any, ...]  # a rule and its arguments
Then: TypeAlias = Callable[[Goal], Proof | None]
Tactic: TypeAlias = Callable[["Search", Goal], Proof | None]
_TACTICS: list[tuple[int, Tactic]] = []


class NoProofError(Exception):
    """The message says what was missing."""


def tactic(
    order: int,
    on: Collection[str] = (),
    when: Callable[[Search, Goal], object] | None = None,
    once: Literal["a branch", "a goal", ""] = "",
) -> Callable[[Tactic], Tactic]:
    """Tactics are tried in rising order. One that does not apply should say so quickly.

    It is for goals that pass `when`, and whose relation or else whose operator is in `on`. On each
    branch of the search it may be limited to one use, or to one for each goal.
    """

    def register(function: Tactic) -> Tactic:
        @wraps(function)
        def guarded(search: Search, goal: Goal) -> Proof | None:
            formula = goal.formula
            if on and (formula.data if formula.op == "relation" else formula.op) not in on:
                return None
            mark = (guarded, formula) if once == "a goal" else guarded
            if mark in search.used or (when and not when(search, goal)):
                return None
            return function(search.after(mark) if once else search, goal)

        _TACTICS.append((order, guarded))
        _TACTICS.sort(key=lambda entry: (entry[0], entry[1].__name__))
        return guarded

    return register


def is_defined(search: Search, goal: Goal) -> bool:
    return not goal.scope.gaps(goal.formula)


def mentions(*ops: str) -> Callable[[Search, Goal], bool]:
    return lambda search, goal: contains(goal.formula, *ops)


def difference(goal: Goal) -> Poly:
    """The normal form of lhs - rhs, or of what is to be shown finite."""
    lhs, rhs = (goal.formula.args[0], ZERO) if goal.formula.op == "finite" else goal.formula.args
    return goal.scope.value(lhs) - goal.scope.value(rhs)


def gaps_in(goal: Goal) -> list[Term]:
    return goal.scope.gaps(goal.formula.args[0] if goal.formula.op == "finite" else goal.formula)


@dataclass(frozen=True)
class Search:
    deadline: float  # on time.monotonic
    depth: int = _MAX_DEPTH
    used: frozenset[object] = frozenset()  # what tactics have marked as done on this branch
    steps: Iterator[int] | None = None  # the rules it may still try: a limit that needs no clock

    def solve(self, goal: Goal) -> Proof | None:
        if (proof := self.directly(goal)) is not None or not self.depth or seems_false(goal):
            return proof
        deeper = replace(self, depth=self.depth - 1)
        for _, attempt in _TACTICS:
            try:
                if (proof := attempt(deeper, goal)) is not None:
                    return proof
            except (RejectedError, ShapeError, TooLargeError):
                continue
        return None

    def directly(self, goal: Goal) -> Proof | None:
        return self.apply(goal, "arithmetic")

    def _mind_the_time(self) -> None:
        if time.monotonic() > self.deadline or (self.steps and next(self.steps, None) is None):
            raise TimeoutError

    def after(self, mark: object) -> Search:
        return replace(self, used=self.used | {mark})

    def within(self, depth: int) -> Search:
        return replace(self, depth=min(self.depth, depth))

    def goals_after(self, goal: Goal, step: Step) -> list[Goal] | None:
        """What a step leaves to prove, if the kernel takes it."""
        self._mind_the_time()
        try:
            return subgoals(goal, *step)
        except (RejectedError, TooLargeError):
            return None

    def apply(
        self,
        goal: Goal,
        rule: str,
        *values: Any,
        then: Then | None = None,
        side: Then | None = None,
    ) -> Proof | None:
        """Apply a rule, and prove what it leaves by `then`, or else by the whole search.

        If there is a `side`, that proves all the goals but the last.
        """
        if (remaining := self.goals_after(goal, (rule, *values))) is None:
            return None
        premises = []
        for subgoal in remaining:
            prove = side if side and subgoal is not remaining[-1] else then or self.solve
            if (premise := prove(subgoal)) is None:
                return None
            premises.append(premise)
        return Proof(rule, values, tuple(premises))

    def apart(self, then: Then) -> Then:
        """Takes a compound goal apart, and proves each part by `then`."""

        def prove(goal: Goal) -> Proof | None:
            is_compound = goal.formula.op in ("and", "implies", "forall")
            return self.apply(goal, "introduce", then=prove) if is_compound else then(goal)

        return prove

    def chain(self, goal: Goal, steps: Iterable[Step], then: Then | None = None) -> Proof | None:
        """Apply, in turn, those steps that apply and whose side goals are plain."""
        taken = []
        for step in steps:
            if (outcome := self._take(goal, step, self.directly)) is not None:
                link, goal = outcome
                taken.append(link)
        return _prefixed(taken, (then or self.solve)(goal)) if taken else None

    def _take(self, goal: Goal, step: Step, side: Then) -> tuple[Proof, Goal] | None:
        """The step with a proof of each goal that it leaves but the last, and that last goal."""
        if (remaining := self.goals_after(goal, step)) is None:
            return None
        shown = tuple(filter(None, map(side, remaining[:-1])))
        is_taken = len(shown) == len(remaining) - 1
        return (Proof(step[0], step[1:], shown), remaining[-1]) if is_taken else None

    def gather(
        self,
        goal: Goal,
        choices: Iterable[Iterable[Step]],
        side: Then | None = None,
        then: Then | None = None,
    ) -> Proof | None:
        """Gain one fact from each choice of steps, until the goal follows or `then` must finish.

        The last goal of a step is the old one with the new fact. `side` proves the others.
        """
        taken = []
        for choice in choices:
            outcomes = (self._take(goal, step, side or self.directly) for step in choice)
            if (outcome := next(filter(None, outcomes), None)) is not None:
                link, goal = outcome
                taken.append(link)
                if (proof := self.directly(goal)) is not None:
                    return _prefixed(taken, proof)
        return _prefixed(taken, then(goal)) if taken and then is not None else None


def seems_false(goal: Goal) -> bool:
    """Whether floating-point samples speak against a goal in elementary functions."""
    scope = goal.scope
    try:
        if goal.formula.op not in ("relation", "truth") or scope.gaps(goal.formula):
            return False
        formula = normal(scope, goal.formula)
    except (RejectedError, TooLargeError):
        return False
    # The samples take these for free unknowns, which is all they are to arithmetic alone.
    if scope.universals or any(contains(f, "apply", *BINDERS) for f in (formula, *scope.known)):
        return False
    return not has_matrices(formula, *scope.facts) and looks_false(scope, formula)


def _prefixed(steps: list[Proof], proof: Proof | None) -> Proof | None:
    for step in reversed(steps):
        proof = proof and replace(step, premises=(*step.premises, proof))
    return proof


def _can_be_assumed(gap: Term) -> bool:
    """Whether a concrete integral converges is a matter of fact, not something to assume."""
    if contains(gap, "finite", "dominated"):
        return contains(gap, "apply")
    return bool(gap.free) or contains(gap, "apply", "smooth")


def _closing(search: Search, gap: Goal) -> Proof | None:
    """One that can be assumed must leave time for the claim, where the budget is small."""
    if not _can_be_assumed(gap.formula):
        return search.solve(gap)
    with at_most(remaining() * _GAP_SHARE):
        try:
            return search.solve(gap)
        except TimeoutError:
            if not is_exhausted():
                raise
    return None


def find_proof(claim: Claim, deadline: float, depth: int = _MAX_DEPTH, tries: int = 0) -> Proof:
    """A proof with its hints, perhaps under conditions. Raises `NoProofError` or `TimeoutError`."""
    search = Search(deadline, depth, steps=iter(range(tries)) if tries else None)
    explorer = Explorer()
    scope, wanted = context_of(claim, explorer)
    goal, convergent = Goal(scope, unfold(claim.formula)), assumable(claim, scope, wanted)
    try:
        goal = goal_of(claim, explorer, convergent) if convergent else goal
    except RejectedError:  # they cannot all converge
        convergent = []
    proof = _prove(search, goal)
    if convergent:
        proof = with_fewest(claim, convergent, proof, explorer)
    with at_most(math.inf):  # the proof is found, and only the check's hints are wanted
        independent(scope, claim, _conditions_of(proof))
    return replace(proof, hints=explorer.hints)


def _conditions_of(proof: Proof) -> list[Term]:
    """Those that it starts by assuming."""
    if proof.rule not in ("convergence", "condition", "have"):
        return []
    return [*(proof.arguments if proof.rule != "have" else ()), *_conditions_of(proof.premises[-1])]


def _prove(search: Search, goal: Goal) -> Proof:
    steps: list[Proof] = []
    try:
        while (gaps := goal.scope.gaps(goal.formula)) and len(steps) < _MAX_GAPS:
            gap = gaps[0]
            if gap in goal.scope.facts:
                break
            if (side := _closing(search, Goal(goal.scope, gap))) is not None:
                steps.append(Proof("have", (gap,), (side,)))
                goal = goal.assuming(gap)
            elif _can_be_assumed(gap):
                steps.append(Proof("condition", (gap,)))
                goal = under_condition(goal, gap)
            else:
                break
        missing = f"could not show that {plain(gaps[0])}" if gaps else ""
    except RejectedError as error:
        missing = str(error)
    if (proof := _prefixed(steps, search.solve(goal))) is None:
        raise NoProofError(missing or "both sides are defined, but no proof was found")
    return proof
