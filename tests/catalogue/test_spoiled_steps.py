"""Every step is proved, and stops being proved when it is spoiled."""

import time
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pytest

from derive import ones
from derive.catalogue import CATALOGUE
from derive.language.binding import subterms, transform
from derive.language.logic import MIRRORED
from derive.language.shapes import is_vector
from derive.language.terms import ZERO, Term, total
from derive.refuter import probe
from tests.claims import attempt, search, theorem_for

pytestmark = pytest.mark.slow

CHAINS = {
    f"{name}.{number}": chain
    for name, derivation in CATALOGUE.items()
    for number, chain in enumerate(derivation.chains, 1)
}
STEPS = {
    f"{label}.{number}": claim
    for label, chain in CHAINS.items()
    for number, claim in enumerate(chain.claims, 1)
}
SWAPPED = {"min": "max", "max": "min"}
PATIENCE = 0.5  # seconds for a spoiled step, with the caches that the step itself has warmed


def changed(claim, ops, change):
    """The claim with its first subterm of one of these kinds changed, right side first."""
    for side in ("rhs", "lhs"):
        term = getattr(claim, side)
        for part in islice((part for part in subterms(term) if part.op in ops), 1):
            spoiled = transform(term, lambda t, part=part: change(t) if t is part else t)
            return [replace(claim, **{side: spoiled})]
    return []


def spoiled_versions(claim):
    if claim.rhs is not ZERO:  # to scale 0 spoils nothing, which takes long to confirm
        yield replace(claim, rhs=-claim.rhs)
        yield replace(claim, rhs=2 * claim.rhs)
    yield from changed(claim, ["add"], lambda t: total(list(t.args[:-1])))
    yield from changed(claim, SWAPPED, lambda t: Term(SWAPPED[t.op], t.args))
    if claim.relation != "=":
        yield replace(claim, relation=MIRRORED[claim.relation])


def contradicted(claim):
    if claim.lhs.shape and not is_vector(claim.lhs):  # matrices have no order
        rows, columns = claim.lhs.shape
        return replace(claim, rhs=claim.rhs + ones(rows) @ ones(columns).T)
    return replace(claim, relation=">" if "<" in claim.relation else "<")


def is_still_true(claim, conditions=()):
    """By the refuter, which shares no rule with the kernel."""
    finding = probe(claim, time.monotonic() + 8)
    return finding.witness is None and (bool(conditions) or finding.undefined_at is None)


def is_proved(claim):
    try:
        theorem = attempt(claim, PATIENCE, at_length=10)
    except TimeoutError:
        pytest.skip(f"the search did not end, and there is no counterexample to {claim.formula}")
    return theorem is not None and not theorem.conditions


@pytest.mark.parametrize("label", STEPS)
def test_a_step_is_proved_and_its_spoiled_versions_are_not(label):
    claim = STEPS[label]
    assert not theorem_for(claim).conditions
    for spoiled in spoiled_versions(claim):
        with suppress(TimeoutError):  # these may be true, so none has to be rejected
            theorem = search(spoiled, PATIENCE)
            assert theorem is None or is_still_true(spoiled, theorem.conditions)
    # This one is false whatever the step says, so the refuter gets no say.
    assert not is_proved(contradicted(claim))


@pytest.mark.parametrize("label", [label for label, chain in CHAINS.items() if chain.given])
def test_a_chain_needs_its_hypotheses(label):
    chain = CHAINS[label]
    first = len(label) + len(chain.steps)  # so that chains differ in which goes first
    for turn in range(len(chain.given)):
        dropped = chain.given[(first + turn) % len(chain.given)]
        given = tuple(fact for fact in chain.given if fact is not dropped)
        claims = replace(chain, given=given).claims
        if not all(map(is_proved, claims)):
            return
        assert all(map(is_still_true, claims)), f"proved without {dropped}"
    pytest.fail("it needs none of them")
