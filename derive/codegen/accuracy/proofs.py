"""What the search asks of the kernel. A form that it does not accept is not used."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from derive.codegen.accuracy.operations import meaning
from derive.errors import InputError
from derive.kernel.proofs import RejectedError
from derive.language.calculus import Limit
from derive.language.claims import Claim
from derive.language.logic import finite
from derive.language.terms import Term
from derive.prover import NoProofError, certify, find_proof

_DEPTH, _TRIES = 3, 24  # of tactics, and of rules; it is these that bound the work
_BACKSTOP = 20  # seconds, against a runaway


@lru_cache(maxsize=1 << 12)
def is_proved(claim: Claim, depth: int = _DEPTH) -> bool:
    """Whether the kernel accepts it with no further condition."""

    with suppress(NoProofError, RejectedError, InputError, TimeoutError, RecursionError):
        proof = find_proof(claim, time.monotonic() + _BACKSTOP, depth, _TRIES)
        return not certify(claim, proof).conditions
    return False


def is_same(form: Term, term: Term, facts: Sequence[Term]) -> bool:
    """Whether `form` is defined and equals `term` wherever that is defined and the facts hold."""
    plain = meaning(form)
    return plain is term or is_proved(Claim(plain, "=", term, (*map(meaning, facts), finite(term))))


def follows(fact: Term, facts: Sequence[Term]) -> bool:
    return is_proved(Claim(fact.args[0], fact.data, fact.args[1], tuple(facts)), 0)


def tends_to(
    term: Term, symbol: Term, at: Term, side: str, value: Term, facts: Sequence[Term]
) -> bool:
    return is_proved(Claim(Limit(term, symbol, at, side), "=", value, tuple(facts)))


def is_defined(part: Term, term: Term, facts: Sequence[Term]) -> bool:
    """Whether `part` has a value wherever `term` has one and the facts hold."""
    plain = meaning(part)
    return not plain.args or is_proved(
        Claim(plain, "=", plain, (*map(meaning, facts), finite(term)))
    )
