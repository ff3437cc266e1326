"""Where an assumption does not say that the sums and integrals in it converge absolutely."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from derive.kernel.instances import head_of, targets_in
from derive.kernel.proofs import RejectedError
from derive.language.binding import subterms
from derive.language.logic import ALLOWED_SIGNS, finite
from derive.language.terms import BINDERS, Term, infinity_sign, oo

if TYPE_CHECKING:
    from derive.kernel.scope import Scope


def allows_infinity(fact: Term) -> bool:
    """Whether it lets a side equal ∞, and so does not say that its parts converge."""

    def is_infinite(term: Term) -> bool:
        return term is oo or (term.op not in BINDERS and any(map(is_infinite, term.args)))

    return fact.op == "relation" and 0 in ALLOWED_SIGNS[fact.data] and is_infinite(fact)


def is_concrete(binder: Term, determined: frozenset[object]) -> bool:
    """Whether its body varies without any function or indexed symbol that is left abstract."""
    return _varying_heads(subterms(binder.args[0]), binder.args[1]) <= determined


def determined_heads(facts: Iterable[Term]) -> frozenset[object]:
    """The functions and indexed symbols that some universal equation ties to concrete terms.

    It reads every fact, under any premise, so that their order cannot change what a mention
    vouches for.
    """
    equations = [
        (_varying_heads(subterms(part), law.args[1]), _varying_heads(targets_in(part), law.args[1]))
        for law in subterms(*facts)
        if law.op == "forall"
        for part in subterms(law.args[0])
        if part.op == "relation" and part.data == "="
    ]
    determined: frozenset[object] = frozenset()
    while True:
        # A head that stands only under a binder, as in ∫ q(z | x) dz = 1, is still free.
        unknowns = ((heads - determined, bare) for heads, bare in equations)
        found = [left for left, bare in unknowns if len(left) == 1 and left <= bare]
        if not found:
            return determined
        determined = determined.union(*found)


def _varying_heads(parts: Iterable[Term], x: Term) -> frozenset[object]:
    return frozenset(head_of(p) for p in parts if p.op in ("apply", "index") and x in p.free)


def hides_divergence(scope: Scope, term: Term) -> bool:
    """Whether it rests on a concrete series or integral that is not known to converge.

    A true assumption can mention one that does not, as in Σ (-1)ᵏ/k < 0 or Σ 1/k > 0.
    """
    if not _improper_parts(term):
        return False
    try:
        # The normal form shows what definitions make concrete, but not what equations eliminate.
        roots = [*scope.value(term).atoms, *scope.solved]
    except RejectedError:
        roots = [term]
    return any(
        is_concrete(part, scope.determined) and not scope.establishes(finite(part))
        for part in _improper_parts(*roots)
    )


def _improper_parts(*roots: Term) -> list[Term]:
    return [
        part
        for part in subterms(*roots)
        if part.op == "integral" or (part.op == "sum" and any(map(infinity_sign, part.args[2:])))
    ]
