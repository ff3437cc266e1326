"""Where an assumption does not say that the sums and integrals in it converge absolutely."""

from __future__ import annotations

from typing import TYPE_CHECKING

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


def is_concrete(binder: Term) -> bool:
    """Whether its body varies without any abstract function or indexed symbol."""
    body, x = binder.args[:2]
    return not any(part.op in ("apply", "index") and x in part.free for part in subterms(body))


def hides_divergence(scope: Scope, term: Term) -> bool:
    """Whether it rests on a concrete series or integral that is not known to converge.

    A true assumption can mention one that does not, as in Σ (-1)ᵏ/k < 0 or Σ 1/k > 0.
    """
    if not improper_parts(term):
        return False
    try:
        # The normal form shows what definitions make concrete, but not what equations eliminate.
        roots = [*scope.value(term).atoms, *scope.solved]
    except RejectedError:
        roots = [term]
    return any(is_concrete(b) and not scope.establishes(finite(b)) for b in improper_parts(*roots))


def improper_parts(*roots: Term) -> list[Term]:
    return [
        part
        for part in subterms(*roots)
        if part.op == "integral" or (part.op == "sum" and any(map(infinity_sign, part.args[2:])))
    ]
