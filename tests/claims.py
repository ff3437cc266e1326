"""Assertions about single claims. All but the last bypass the refuter, which could hide a fault."""

import time

from derive import prove
from derive.errors import TooLargeError
from derive.kernel import verify
from derive.kernel.proofs import RejectedError
from derive.language.claims import Claim
from derive.prover import NoProofError, find_proof

PATIENCE = 120  # seconds; no test should depend on the machine's speed


def theorem_for(claim, patience=PATIENCE):
    return verify(claim, find_proof(claim, time.monotonic() + patience))


def attempt(claim, patience=PATIENCE):
    """The kernel's theorem, or None."""
    try:
        return theorem_for(claim, patience)
    except (NoProofError, RejectedError, TooLargeError, TimeoutError):
        return None


def assert_proved(lhs, relation, rhs, given=()):
    theorem = theorem_for(Claim.of(lhs, relation, rhs, given))
    assert not theorem.conditions, f"proved only if {theorem.conditions}"
    return theorem


def assert_conditional(lhs, relation, rhs, given=()):
    """Returns the conditions."""
    theorem = theorem_for(Claim.of(lhs, relation, rhs, given))
    assert theorem.conditions, "proved outright"
    return theorem.conditions


def assert_not_accepted(lhs, relation, rhs, given=()):
    theorem = attempt(Claim.of(lhs, relation, rhs, given), patience=5)
    assert theorem is None, f"accepted, with conditions {theorem.conditions}"


def assert_refuted(lhs, relation, rhs, given=()):
    result = prove(lhs, relation, rhs, given=given, timeout=PATIENCE)
    assert result.verdict == "refuted", result
    return result
