"""Verdicts on claims, chains and derivations. Workers do the deciding, so that limits hold."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Real
from typing import Literal

from derive.engine.workers import Crew, WorkerError
from derive.errors import InputError, TooLargeError
from derive.language.binding import subterms
from derive.language.chains import Chain
from derive.language.claims import Claim
from derive.language.derivations import Derivation
from derive.language.foreign import foreign_names
from derive.language.recording import announce
from derive.language.terms import MAX_PARTS, Operand
from derive.results import ChainResult, DerivationResult, Result, Verdict

Manner = Literal["judge", "look", "glance"]  # from the largest budgets to the smallest

_JUDGE = "derive.engine.judge"  # which only a worker imports
TIMEOUT = 10  # seconds for one claim
_LONGEST_TIMEOUT = 10**6  # the system's timers overflow on much more
_LONGEST_RUN = 8  # steps of one chain that stay on one worker


def prove(
    lhs: Operand,
    relation: str,
    rhs: Operand,
    given: Iterable[Operand] = (),
    timeout: float = TIMEOUT,
) -> Result:
    """Decide `lhs relation rhs` for all values that `given` and the symbols' declarations allow."""
    start = time.monotonic()
    claim = Claim.of(lhs, relation, rhs, given)
    announce(claim)
    return _decide(Crew(), claim, as_timeout(timeout), start)


def check_chain(chain: Chain, timeout: float = TIMEOUT) -> ChainResult:
    """Decide each step of a chain. `timeout` is for one step."""
    _require(chain, Chain)
    return _chain_result(chain, iter(decide_all(chain.claims, timeout)))


def check_derivation(derivation: Derivation, timeout: float = TIMEOUT) -> DerivationResult:
    """Decide each step of each chain in a derivation. `timeout` is for one step."""
    return check_derivations([derivation], timeout)[0]


def check_derivations(
    derivations: Sequence[Derivation], timeout: float = TIMEOUT
) -> list[DerivationResult]:
    chains = [chain for derivation in derivations for chain in chains_of(derivation)]
    outcomes = iter(decide_all([claim for chain in chains for claim in chain.claims], timeout))
    return [
        DerivationResult(whole, tuple(_chain_result(chain, outcomes) for chain in whole.chains))
        for whole in derivations
    ]


def chains_of(derivation: Derivation) -> Sequence[Chain]:
    _require(derivation, Derivation)
    _require(derivation.chains, Sequence)
    for chain in derivation.chains:
        _require(chain, Chain)
    return derivation.chains


def decide_all(
    claims: Iterable[Claim],
    timeout: float = TIMEOUT,
    progress: Callable[[int, int], None] = lambda done, total: None,
    workers: int | None = None,
) -> list[Result | InputError]:
    """Decide the claims on every core. One that cannot be judged has its error in its place.

    Each has the whole `timeout` from when a worker takes it up, however many workers there are.
    """
    listed, seconds, crew = list(claims), as_timeout(timeout), Crew(workers)
    distinct = list(dict.fromkeys(listed))

    def attempt(claim: Claim) -> Result | InputError:
        try:
            return _decide(crew, claim, seconds, None)
        except InputError as error:
            return error

    outcomes: dict[Claim, Result | InputError] = {}
    for found in crew.map(lambda run: {one: attempt(one) for one in run}, _runs(distinct)):
        outcomes |= found
        progress(len(outcomes), len(distinct))
    return [outcomes[claim] for claim in listed]


def _runs(claims: Sequence[Claim]) -> list[list[Claim]]:
    """Consecutive steps of a chain share a line, and so much of a worker's caches."""
    runs: list[list[Claim]] = []
    for claim in claims:
        if runs and runs[-1][-1].rhs is claim.lhs and len(runs[-1]) < _LONGEST_RUN:
            runs[-1].append(claim)
        else:
            runs.append([claim])
    return runs


def _decide(crew: Crew, claim: Claim, timeout: float, since: float | None) -> Result:
    try:
        return ask(crew, claim, timeout, since)
    except WorkerError as error:
        return Result(claim, Verdict.UNKNOWN, str(error))


def ask(
    crew: Crew, claim: Claim, timeout: float, since: float | None = None, manner: Manner = "judge"
) -> Result:
    """Raises `WorkerError` where the worker failed, which says nothing of the claim."""
    if any(True for _ in islice(subterms(claim.formula, *claim.given), MAX_PARTS, None)):
        raise TooLargeError(f"the claim has more than {MAX_PARTS:,} parts")
    if names := dict.fromkeys(foreign_names(claim.formula, *claim.given)):
        return Result(claim, Verdict.UNKNOWN, f"derive does not know SymPy's {', '.join(names)}")
    try:
        result: Result = crew.call(f"{_JUDGE}:{manner}", claim, timeout=timeout, since=since)
    except TimeoutError:
        return Result(claim, Verdict.UNKNOWN, f"no answer within {timeout:g} s")
    except TooLargeError as error:
        return Result(claim, Verdict.UNKNOWN, str(error))
    return result


def _chain_result(chain: Chain, outcomes: Iterator[Result | InputError]) -> ChainResult:
    steps = []
    for outcome in islice(outcomes, len(chain.steps)):
        if isinstance(outcome, InputError):
            raise InputError(f"in {chain.title!r}, {outcome}") if chain.title else outcome
        steps.append(outcome)
    return ChainResult(chain, tuple(steps))


def as_timeout(timeout: object) -> float:
    if not isinstance(timeout, Real) or not 0 < float(timeout) < math.inf:
        raise InputError(f"timeout is a positive number of seconds, not {timeout!r}")
    return min(float(timeout), _LONGEST_TIMEOUT)


def _require(value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise InputError(f"expected a {kind.__name__}, not a {type(value).__name__}")
