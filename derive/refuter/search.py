"""The search for a counterexample."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from derive import budget as work
from derive.errors import TooLargeError
from derive.language.claims import Claim, facts_about
from derive.language.terms import ZERO, Term
from derive.language.unfold import unfold
from derive.refuter.budget import BITS, Budget
from derive.refuter.descent import descend, margin, simplified
from derive.refuter.display import assignment, both_values
from derive.refuter.nowhere import why_nowhere_defined
from derive.refuter.points import Sampler
from derive.refuter.problems import (
    Problem,
    at_irrationals,
    examples_of,
    is_abstract,
    problem_of,
    solved,
    with_exact_zeros_at,
)
from derive.refuter.trials import FIFTY_DIGITS, Point, Status, Trial, is_modest, trial
from derive.verdicts import Witness


@dataclass
class Finding:
    witness: Witness | None = None  # certified: the facts hold, both sides exist, the claim fails
    nowhere_defined: str = ""  # why a side has a value at no allowed point
    undefined_at: tuple[tuple[Term, Term], ...] | None = None  # an allowed point without a value
    agreed: int = 0  # probes at which the relation held, within `precision`
    doubtful: int = 0  # probes that speak against the claim, short of a certificate
    error: float = 0.0  # the largest at any of the agreements

    @property
    def precision(self) -> str:
        if self.error <= FIFTY_DIGITS:
            return "to 50 digits"
        return f"to within 1e{math.ceil(math.log10(self.error))}"


@dataclass(frozen=True)
class Effort:
    points: int  # in all
    examples: int  # choices of sizes and of abstract functions
    steps: int
    most_bits: int
    second_looks: int  # at points left open, with more digits and exact zeros
    close_looks: int = 0  # later probes rise in precision only while they lack 50 digits
    descents: int = 0  # tries in each descent
    reserve: int = 0  # further steps until the claim has held twice, as one tail may need them all


EffortName = Literal["quick", "brief", "full"]
_EFFORTS = {
    "quick": Effort(24, examples=2, steps=1200, most_bits=1024, second_looks=1, reserve=12000),
    "brief": Effort(
        96,
        examples=5,
        steps=6000,
        most_bits=1024,
        second_looks=2,
        close_looks=2,
        descents=40,
        reserve=12000,
    ),
    "full": Effort(
        320, examples=10, steps=40000, most_bits=4096, second_looks=10, close_looks=12, descents=100
    ),
}


def probe(claim: Claim, deadline: float, effort: EffortName = "full") -> Finding:
    """Seek a point where the claim fails, until `deadline` on `time.monotonic` at the latest."""
    search = _Search(_EFFORTS[effort], deadline)
    found = search.found
    with suppress(TooLargeError, TimeoutError):
        facts = [unfold(fact) for fact in claim.facts]
        whole = problem_of(unfold(claim.lhs), claim.relation, unfold(claim.rhs), facts)
        for problem, count in search.problems(whole):
            search.run(problem, count)
            if found.witness is not None:
                break
        if found.witness is None and found.undefined_at is not None and not found.agreed:
            found.nowhere_defined = why_nowhere_defined(whole, search.undefined_side, deadline)
    return found


def find_model(
    facts: Sequence[Term], deadline: float, effort: EffortName = "full"
) -> Mapping[Term, Term] | None:
    """Values at which all the facts, and their symbols' declarations, certainly hold."""
    search = _Search(_EFFORTS[effort], deadline)
    with suppress(TooLargeError, TimeoutError):
        stated = [unfold(fact) for fact in facts_about((), tuple(facts))]
        for problem, count in search.problems(problem_of(ZERO, "=", ZERO, stated)):
            for point in Sampler(problem, search.budget, count).points():
                if search.budget.is_spent:
                    return None
                if trial(problem, point, search.budget, [BITS]).status is Status.AGREES:
                    return dict(assignment(problem, point))
    return None


class _Search:
    def __init__(self, effort: Effort, deadline: float) -> None:
        self.effort, self.budget = effort, Budget(deadline, effort.steps + effort.reserve)
        self.found, self.undefined_side = Finding(), ""
        self._second_looks = effort.second_looks
        self._seen: dict[tuple[object, ...], Trial] = {}

    def problems(self, whole: Problem) -> Iterator[tuple[Problem, int]]:
        """Each concrete problem, with its share of the points."""
        count, concrete = self.effort.points, iter([whole])
        if is_abstract(whole):
            concrete = examples_of(whole, self.effort.examples, self.budget)
            count = max(4, count // (2 * self.effort.examples))
        for problem in concrete:
            reduced = solved(problem)
            yield reduced, count
            if reduced is not problem:  # solving keeps only one branch of the solutions
                yield problem, count // 2
            if self.effort.close_looks and problem.unknowns and not problem.has_binders:
                yield from ((pinned, 3) for pinned in islice(at_irrationals(reduced), 6))

    def run(self, problem: Problem, count: int) -> None:
        work.count(work.Cost.PART * len(problem.parts))
        self.budget.longest_sum = 300 if problem.unknowns else 20000
        held = []
        for point in Sampler(problem, self.budget, count).points():
            if self.budget.is_spent:
                return
            outcome = self._attempt(problem, point)
            if self.found.witness is not None:
                return
            if outcome.status is Status.AGREES:
                held.append((point, outcome))
        tries = self.effort.descents * count // self.effort.points
        if problem.relation != "=" and problem.unknowns and tries:
            self._descend(problem, held, tries)

    def _descend(self, problem: Problem, held: list[tuple[Point, Trial]], tries: int) -> None:
        # Far out, the sides often meet for ever without crossing, so modest points lead too.
        modest = [pair for pair in held if is_modest(pair[0])]
        starts = [(modest, False), (held, True), (held[:1], False), (modest, True)]
        for pairs, is_relative in starts:
            if pairs and self.found.witness is None and not self.budget.is_spent:
                start = min(pairs, key=lambda pair: margin(pair[1], is_relative))[0]
                descend(start, lambda point: self._attempt(problem, point), is_relative, tries)

    def _trial(self, problem: Problem, point: Point) -> Trial:
        """A first look, and a closer one if that is cheap or among the first few."""
        outcome = trial(problem, point, self.budget, [BITS])
        if problem.has_binders:
            return self._second_look(problem, point, outcome)
        is_early = self.found.agreed < self.effort.close_looks
        if outcome.is_open or outcome.error > (0 if is_early else FIFTY_DIGITS):
            outcome = trial(problem, point, self.budget, [self.effort.most_bits])
        if outcome.is_open and is_modest(point):
            return self._second_look(problem, point, outcome)
        return outcome

    def _second_look(self, problem: Problem, point: Point, outcome: Trial) -> Trial:
        """It is dear, so it is kept for the first agreement and a few open points."""
        is_first = outcome.error > 0 and not self.found.agreed and self.effort.close_looks > 0
        if not self._second_looks or not (outcome.is_open or is_first):
            return outcome
        self._second_looks -= 1
        allowance = replace(self.budget, steps=min(self.budget.steps, self.effort.steps // 2))
        if outcome.is_open:
            problem = with_exact_zeros_at(point, problem, allowance)
        before = allowance.steps
        closer = trial(problem, point, allowance, [2 * BITS])
        self.budget.steps -= (before - allowance.steps) // 2
        return outcome if closer.status in (Status.UNDECIDED, Status.EXCLUDED) else closer

    def _attempt(self, problem: Problem, point: Point) -> Trial:
        key = (problem, *((point[x].p, point[x].q) for x in problem.unknowns))
        if self.budget.is_spent:
            return Trial(Status.UNDECIDED)
        if (outcome := self._seen.get(key)) is None:
            outcome = self._seen[key] = self._trial(problem, point)
            self._record(problem, point, outcome)
        return outcome

    def _record(self, problem: Problem, point: Point, outcome: Trial) -> None:
        if outcome.status is Status.AGREES:
            self.found.agreed += 1
            self.budget.steps -= self.effort.reserve if self.found.agreed == 2 else 0
            self.found.error = max(self.found.error, outcome.error)
        elif outcome.status is Status.DOUBTFUL:
            self.found.doubtful += 1
        elif outcome.status is Status.UNDEFINED and self.found.undefined_at is None:
            point, outcome = self._simplest(problem, point, outcome)
            self.found.undefined_at, self.undefined_side = assignment(problem, point), outcome.side
        elif outcome.status is Status.FAILS and self.found.witness is None:
            point, outcome = self._simplest(problem, point, outcome)
            values = both_values(outcome.lhs, outcome.rhs)
            self.found.witness = Witness(assignment(problem, point), *values)

    def _simplest(self, problem: Problem, point: Point, outcome: Trial) -> tuple[Point, Trial]:
        latest = outcome
        budget = Budget(self.budget.deadline, 10000)

        def is_alike(candidate: Point) -> bool:
            nonlocal latest
            if budget.is_spent:
                return False
            precisions = [BITS, 2 * BITS if problem.has_binders else self.effort.most_bits]
            found = trial(problem, candidate, budget, precisions)
            latest = found if found.status is outcome.status else latest
            return found is latest

        return simplified(point, is_alike, 9 if problem.has_binders else 24), latest
