"""No entry or lemma of the kernel can be wrong without a disagreement or a failed check."""

import time
from contextlib import suppress
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import pytest

from derive import Derivative
from derive.engine.judge import judge
from derive.errors import InternalError, TooLargeError
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.proofs import RejectedError
from derive.language.claims import Claim
from derive.language.unfold import unfold
from derive.prover import certify, find_proof
from derive.prover.hints.samples import Samples
from derive.refuter import probe
from tests.claims import PATIENCE, closed_form
from tests.corruption.examples import CLAIMS, DIFFERENTIABLE, PROVED, inside, x
from tests.corruption.faults import FAULTS, GROSS, SPOILERS, corrupted

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def examples():
    """Each claim with its proof and the faults that could touch it, the simplest first."""
    found = []
    for claim, proof in [
        *((c, find_proof(c, time.monotonic() + PATIENCE)) for c in CLAIMS),
        *PROVED,
    ]:
        with corrupted() as reached:
            certify(claim, proof)
        found.append((claim, proof, reached))
    return sorted(found, key=lambda example: len(example[2]))


def is_accepted(claim, proof):
    with suppress(RejectedError, TooLargeError, RecursionError):
        return certify(claim, proof) is not None
    return False


def near_misses(claim):
    if not claim.lhs.shape:
        yield replace(claim, relation=">" if "<" in claim.relation else "<")
    if claim.given:
        yield replace(claim, given=())


def check_slope(function):
    """What the refuter says of the kernel's rule of differentiation."""
    claim = Claim.of(Derivative(function, x), "=", derivative(unfold(function), x), inside)
    return probe(claim, time.monotonic() + PATIENCE, effort="quick")


# By fault, a function whose outermost rule it spoils.
SLOPES = {f"DERIVATIVES: {unfold(function).op}": function for function in DIFFERENTIABLE}


@pytest.mark.parametrize("fault", SLOPES)
def test_the_refuter_contradicts_a_wrong_slope(fault):
    sound = check_slope(SLOPES[fault])
    assert sound.agreed and sound.witness is None
    with corrupted(fault):
        assert check_slope(SLOPES[fault]).witness is not None


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault not in SLOPES])
def test_a_fault_fails_a_check(fault, examples):
    """A proof is rejected, or passes for a claim that is denied or has lost its assumptions."""
    touched = [(claim, proof) for claim, proof, reached in examples if fault in reached]
    assert touched, "no example leans on this: add one to examples.py"
    for (claim, proof), spoilers in product(touched, (SPOILERS, GROSS)):
        # The kernel's samples would turn a false claim away before the fault had its say.
        with corrupted(fault, spoilers), patch.object(Samples, "satisfy", return_value=False):
            if not is_accepted(claim, proof):
                return
            passed = [other for other in near_misses(claim) if is_accepted(other, proof)]
        if not all(is_accepted(other, proof) for other in passed):
            return
    pytest.fail("no example notices this: add one to examples.py")


def is_loud(claim):
    try:
        judge(claim, PATIENCE)
    except InternalError as error:
        return "yet it has a counterexample" in str(error)
    return False


# The other ways only rearrange terms, so the refuter may have no value to hold against theirs.
FORMULAS = [f"CLOSED_FORMS: {way}" for way in ("table", "substitution", "partial fractions")]


@pytest.mark.parametrize("fault", FORMULAS)
def test_the_refuter_contradicts_a_wrong_formula(fault, examples):
    for claim, _, reached in examples:
        if fault in reached and claim.relation == "=" and not claim.lhs.shape:
            right = closed_form(claim.lhs, claim.facts)
            with corrupted(fault):
                wrong = closed_form(claim.lhs, claim.facts)
                if wrong not in (None, right) and is_loud(replace(claim, rhs=wrong)):
                    return
    pytest.fail("no example ends in a disagreement")
