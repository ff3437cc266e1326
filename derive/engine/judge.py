"""From a claim to its verdict: the kernel's word for it, or the refuter's against it."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from derive.budget import SECOND, OutOfWorkError, at_most, backstop
from derive.engine.workers.limits import before
from derive.errors import InputError, InternalError, TooLargeError, explain
from derive.kernel import Theorem
from derive.kernel.proofs import RejectedError
from derive.kernel.verify import plain
from derive.language.binding import contains
from derive.language.claims import Claim
from derive.language.logic import finite
from derive.language.terms import ZERO, Term
from derive.prover import NoProofError, certify, find_proof
from derive.prover.convergence import heavy_tails
from derive.refuter import Finding, find_model, probe
from derive.refuter.families import require_densities
from derive.refuter.search import EffortName
from derive.results import Result, Verdict

_PROVER_SHARE = 0.7  # of the time; the refuter has the rest
_SECOND_LOOK = 0.1  # of the time, to refute what is proved under conditions
_SYMPY = 1  # seconds more before a search is interrupted, as SymPy is slow to load
_OVERRUN = 0.1  # seconds that the prover has to notice its deadline, before it is interrupted


class Budgets(NamedTuple):
    """The budget for each part of the work, within the claim's timeout."""

    screen: float = math.inf  # the first probes
    hopeful: float = math.inf  # the search for a proof, once the claim has held at some of them
    blind: float = math.inf  # and if they told nothing
    probes: float = math.inf  # each later search for a point
    aside: float = math.inf  # a proof that is not expected, as of a contradiction
    nowhere: float = math.inf  # a proof that a side, undefined at every probe, is so everywhere
    effort: EffortName = "full"


_THOROUGH = Budgets(screen=2.5 * SECOND)  # a longer timeout is for the proof
# A page asks about many readings, most of them false, and nearly every proof is found at once.
_GLANCE = Budgets(
    screen=30_000,
    hopeful=400_000,
    blind=100_000,
    probes=80_000,
    aside=10_000,
    nowhere=10_000,
    effort="brief",
)
_LOOK = Budgets(
    screen=350_000,
    hopeful=800_000,
    blind=300_000,
    probes=350_000,
    aside=100_000,
    nowhere=800_000,
    effort="brief",
)


def glance(claim: Claim, timeout: float) -> Result:
    return judge(claim, timeout, _GLANCE)


def look(claim: Claim, timeout: float) -> Result:
    return judge(claim, timeout, _LOOK)


def judge(claim: Claim, timeout: float, budgets: Budgets = _THOROUGH) -> Result:
    """This runs in a worker, which is killed if it overruns. `dispatch` is the way in."""
    start = time.monotonic()
    deadline, early = start + timeout, start + timeout / 4
    require_densities(claim, early)
    with at_most(budgets.screen):
        finding = probe(claim, early, effort="quick")
    if finding.witness is not None:
        if budgets is not _GLANCE:  # a refutation is looked at again before it is reported
            _confirm_unprovable(claim, early, budgets.aside)
        return Result(claim, Verdict.REFUTED, witness=finding.witness)
    if not finding.agreed and budgets is _THOROUGH:
        _require_consistent(claim, early, budgets.probes)
    is_unchecked = not finding.agreed and (budgets is not _THOROUGH or time.monotonic() > early)
    try:
        allowed = budgets.hopeful if finding.agreed else budgets.blind
        search_ends = start + _PROVER_SHARE * timeout
        with at_most(allowed):
            search = partial(find_proof, claim, search_ends)
            proof = before(search_ends + _OVERRUN, search, backstop(allowed) + _SYMPY)
        theorem = before(deadline, lambda: certify(claim, proof))
    except OutOfWorkError:
        missing = "the search for a proof reached its limit of work"
    except TimeoutError:
        missing = "the time ran out before a proof was found"
    except (NoProofError, RejectedError, TooLargeError) as error:
        missing = str(error)
    except RecursionError:
        missing = "it is nested too deeply for the kernel"
    except (InputError, InternalError, MemoryError):
        raise
    except Exception as error:
        if (refuted := _refutation(claim, _probe(claim, deadline, budgets))) is not None:
            return refuted
        return Result(claim, Verdict.UNKNOWN, f"the prover failed with {explain(error)}")
    else:
        if proof.rule == "contradiction":
            raise _contradictory(claim)
        if is_unchecked:
            _require_consistent(claim, (time.monotonic() + deadline) / 2, budgets.probes)
        if not theorem.conditions:
            _confirm_defined(claim, finding)
            return _accepted(theorem)
        # The conditions may exclude points at which the claim is defined, and false.
        if budgets is not _GLANCE or not finding.agreed:
            soon = min(deadline, time.monotonic() + _SECOND_LOOK * timeout)
            finding = _probe(claim, soon, budgets)
        if _refutation(claim, finding) is None and _can_hold(theorem, finding, deadline, budgets):
            return _accepted(theorem)
        conditions = " and ".join(str(plain(condition)) for condition in theorem.conditions)
        missing = f"found no point at which {conditions}"
        return _unproved(claim, finding, missing, deadline, budgets)
    if finding.agreed or budgets is not _GLANCE:
        finding = _probe(claim, deadline, budgets)
    return _unproved(claim, finding, missing, deadline, budgets)


def _probe(claim: Claim, deadline: float, budgets: Budgets) -> Finding:
    with at_most(budgets.probes):
        return probe(claim, deadline, effort=budgets.effort)


def _require_consistent(claim: Claim, deadline: float, work: float) -> None:
    if _is_impossible(claim.facts, deadline, work):
        raise _contradictory(claim)


def _contradictory(claim: Claim) -> InputError:
    return InputError(f"the assumptions contradict each other: {', '.join(map(str, claim.facts))}")


def _accepted(theorem: Theorem) -> Result:
    return Result(
        theorem.claim,
        Verdict.CONDITIONAL if theorem.conditions else Verdict.PROVED,
        conditions=tuple(map(plain, theorem.conditions)),
        rules=theorem.rules,
        lemmas=theorem.lemmas,
        proof=replace(theorem.proof, hints={}),  # too many to send from the worker
    )


def _refutation(claim: Claim, finding: Finding) -> Result | None:
    if finding.witness is None and not finding.nowhere_defined:
        return None
    return Result(claim, Verdict.REFUTED, finding.nowhere_defined, witness=finding.witness)


def _unproved(
    claim: Claim, finding: Finding, missing: str, deadline: float, budgets: Budgets
) -> Result:
    if (refuted := _refutation(claim, finding)) is not None:
        return refuted
    if finding.undefined_at is not None:
        for name, side in (("left", claim.lhs), ("right", claim.rhs)):
            facts = [*claim.facts, finite(side)]
            if not finding.agreed and _is_impossible(facts, deadline, budgets.nowhere):
                return Result(claim, Verdict.REFUTED, f"the {name} side is defined nowhere")
        point = ", ".join(f"{symbol} = {value}" for symbol, value in finding.undefined_at)
        where = f" at {point}" if point else ""
        return Result(claim, Verdict.UNKNOWN, f"a side is undefined{where}; {missing}")
    if finding.agreed and not finding.doubtful:
        probes = f"{finding.agreed} probe{'s' * (finding.agreed > 1)}"
        return Result(claim, Verdict.TESTED, f"held at {probes}, {finding.precision}; {missing}")
    doubt = "uncertified numerics speak against it; " if finding.doubtful else ""
    return Result(claim, Verdict.UNKNOWN, doubt + missing)


def _is_proved(claim: Claim, deadline: float, work: float, depth: int) -> bool:
    with suppress(NoProofError, RejectedError, TooLargeError, TimeoutError, RecursionError):
        with at_most(work):
            proof = before(deadline + _OVERRUN, lambda: find_proof(claim, deadline, depth))
        return not before(deadline + _OVERRUN, lambda: certify(claim, proof)).conditions
    return False


def _is_impossible(facts: Iterable[Term], deadline: float, work: float) -> bool:
    given = tuple(facts)
    return bool(given) and _is_proved(Claim(ZERO, "<", ZERO, given), deadline, work, depth=3)


def _can_hold(theorem: Theorem, finding: Finding, deadline: float, budgets: Budgets) -> bool:
    """There is an example; or, among abstract hypotheses, one of the conditions and no clash."""

    def has_model(facts: list[Term]) -> bool:
        with at_most(budgets.hopeful):
            return find_model(facts, deadline, budgets.effort) is not None

    conditions = [plain(condition) for condition in theorem.conditions]
    soon = (time.monotonic() + deadline) / 2
    tails = (tail for c in conditions for tail in heavy_tails(theorem.claim, c))
    if any(_is_proved(tail, soon, budgets.aside, depth=0) for tail in tails):
        return False
    if finding.agreed:  # the sides had values for some example of the abstract functions
        conditions = [c for c in conditions if not (contains(c, "finite") and contains(c, "apply"))]
    elif budgets is not _THOROUGH:
        conditions = [c for c in conditions if not _is_finite_mean(c)]
    if not conditions:
        return True
    facts = [*theorem.claim.facts, *conditions]
    if has_model(facts):
        return True
    sought = [condition for condition in conditions if not _has_no_examples(condition)]
    is_abstract = any(contains(fact, "apply", "smooth", "distribution") for fact in facts)
    if (not is_abstract and sought == conditions) or (sought and not has_model(sought)):
        return False
    return not _is_impossible(facts, deadline, budgets.probes)


def _has_no_examples(condition: Term) -> bool:
    """The refuter builds no endless sequence, of numbers or of integrands, that must converge."""
    is_family = condition.op == "forall" and contains(condition, "apply")
    return contains(condition, "finite") and (is_family or contains(condition, "index"))


def _is_finite_mean(condition: Term) -> bool:
    """Under an arbitrary density, whose tails may be as light as need be."""
    match condition:
        case Term("finite", (Term("integral" | "measure", (body, *_)),)):
            while body.op in ("supported", "piecewise"):  # 0 where the density is
                body = body.args[0]
            factors = body.args if body.op == "mul" else ()
            return any(factor.op == "apply" and factor.data.is_density for factor in factors)
    return False


def _confirm_unprovable(claim: Claim, deadline: float, work: float) -> None:
    if _is_proved(claim, deadline, work, depth=0):
        raise InternalError(f"the kernel proves `{claim.formula}`, yet it has a counterexample")


def _confirm_defined(claim: Claim, finding: Finding) -> None:
    if finding.undefined_at is not None or finding.nowhere_defined:
        raise InternalError(f"the kernel proves `{claim.formula}`, yet a side of it is undefined")
