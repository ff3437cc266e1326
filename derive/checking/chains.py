"""The verdict on each located step, and the row to blame for each that is refuted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

from derive.checking.sources import LocatedChain, Place, Problem, Source
from derive.engine.dispatch import decide_all
from derive.errors import InputError
from derive.language.chains import Chain
from derive.language.claims import Claim
from derive.results import ChainResult, Result, Verdict

Outcomes: TypeAlias = Mapping[Claim, Result | InputError]


@dataclass(frozen=True)
class CheckedStep:
    place: Place
    reason: str  # the author's
    result: Result
    suspect: Place | None = None  # of a refuted step: the row to blame
    is_silenced = False  # only a document's step can be

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict


@dataclass(frozen=True)
class CheckedFile:
    source: Source  # with the problems of deciding its steps too
    steps: tuple[CheckedStep, ...]  # in source order
    results: Mapping[Chain, ChainResult]


def check(
    sources: Sequence[Source], timeout: float, progress: Callable[[int, int], None]
) -> list[CheckedFile]:
    chains = [located.chain for source in sources for located in source.chains]
    claims = [claim for chain in chains for claim in chain.claims]
    outcomes = dict(zip(claims, decide_all(claims, timeout, progress), strict=True))
    bridges = [bridge for chain in chains for bridge in _bridges(chain, outcomes).values()]
    outcomes |= zip(bridges, decide_all(bridges, timeout), strict=True)
    return [_file(source, outcomes) for source in sources]


def _is_refuted(outcome: Result | InputError) -> bool:
    return isinstance(outcome, Result) and outcome.verdict is Verdict.REFUTED


def _bridges(chain: Chain, outcomes: Outcomes) -> dict[int, Claim]:
    """For a refuted step that follows another: the claim that leaves out the row between them."""
    bridges = {}
    for position, (first, then) in enumerate(pairwise(chain.claims), start=1):
        if _is_refuted(outcomes[first]) and _is_refuted(outcomes[then]):
            relation = replace(chain, steps=chain.steps[position - 1 : position + 1]).relation
            bridges[position] = Claim(first.lhs, relation, then.rhs, chain.given)
    return bridges


def _file(source: Source, outcomes: Outcomes) -> CheckedFile:
    steps: dict[tuple[Place, Claim], CheckedStep] = {}  # chains may share their first steps
    problems, results = list(source.problems), {}
    for located in source.chains:
        chain, checked = located.chain, list(_steps(located, outcomes))
        results[chain] = ChainResult(chain, tuple(step.result for step in checked))
        steps |= {(step.place, step.result.claim): step for step in checked}
        errors: dict[str, Place] = {}
        for claim, place in zip(chain.claims, located.places, strict=True):
            if isinstance(outcomes[claim], InputError):
                errors.setdefault(str(outcomes[claim]), place)
        problems += [Problem(message, place) for message, place in errors.items()]
    ordered = sorted(steps.values(), key=lambda step: step.place)
    source = replace(source, problems=tuple(dict.fromkeys(problems)))
    return CheckedFile(source, tuple(ordered), results)


def _steps(located: LocatedChain, outcomes: Outcomes) -> Iterator[CheckedStep]:
    chain, places = located.chain, located.places
    bridges = _bridges(chain, outcomes)
    blamed = None
    for position, (claim, step) in enumerate(zip(chain.claims, chain.steps, strict=True)):
        result = outcomes[claim]
        if isinstance(result, InputError):
            result = Result(claim, Verdict.UNKNOWN, str(result))
        # A wrong row breaks the step into it and the step out of it, but not the bridge over it.
        if result.verdict is not Verdict.REFUTED:
            blamed = None
        elif blamed != position - 1 or _is_refuted(outcomes[bridges[position]]):
            blamed = position
        suspect = None if blamed is None else places[blamed]
        yield CheckedStep(places[position], step.reason, result, suspect)
