"""Assertions about single claims. They ask the kernel first, as the refuter could hide a fault."""

import time

from derive import prove
from derive.errors import TooLargeError
from derive.kernel.algebra.factors import canonical
from derive.kernel.algebra.poly import to_term
from derive.kernel.assumptions import admit
from derive.kernel.proofs import RejectedError
from derive.kernel.verify import goal_of, plain
from derive.language.binding import contains
from derive.language.claims import Claim
from derive.language.terms import BINDERS
from derive.language.unfold import unfold
from derive.prover import NoProofError, certify, find_proof, scope_of
from derive.prover.hints.explorer import Explorer
from derive.refuter import probe

PATIENCE = 120  # seconds; no test should depend on the machine's speed


def goal_for(claim):
    return goal_of(claim, Explorer())


def theorem_for(claim, patience=PATIENCE):
    return certify(claim, find_proof(claim, time.monotonic() + patience))


def search(claim, patience):
    """The kernel's theorem, or None if the search ended by itself. Otherwise `TimeoutError`."""
    deadline = time.monotonic() + patience
    try:
        return certify(claim, find_proof(claim, deadline))
    except (NoProofError, RejectedError, TooLargeError, RecursionError):  # as for the judge
        if time.monotonic() > deadline:  # a tactic may have given up for want of time
            raise TimeoutError from None
        return None


def has_counterexample(claim):
    finding = probe(claim, time.monotonic() + PATIENCE)
    return finding.witness is not None or finding.undefined_at is not None


def attempt(claim, patience=PATIENCE, at_length=PATIENCE):
    """The kernel's theorem, or None for a rejection, which a time-out is not.

    A search that outlasts `patience` is excused by a certified counterexample. Without one, it
    must end by itself within `at_length`.
    """
    try:
        return search(claim, patience)
    except TimeoutError:
        return None if has_counterexample(claim) else search(claim, at_length)


def closed_form(term, facts=()):
    """What the kernel makes of a term, if it is defined and no binder is left."""
    try:
        scope, meaning = admit(scope_of(), facts)[0], unfold(term)
        if scope.gaps(meaning):
            return None
        result = to_term(canonical(scope.value(meaning)))
    except (RejectedError, TooLargeError, RecursionError):
        return None
    return None if contains(result, *BINDERS) else plain(result)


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
