"""Where an assumption does not say that the sums and integrals in it converge absolutely."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from derive.kernel.instances import head_of, heads_in
from derive.kernel.proofs import RejectedError
from derive.language.binding import subterms
from derive.language.logic import ALLOWED_SIGNS, finite
from derive.language.terms import BINDERS, Term, infinity_sign, oo

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

_ABSTRACT = ("apply", "index")


def allows_infinity(fact: Term) -> bool:
    """Whether it lets a side equal ∞, and so does not say that its parts converge."""

    def is_infinite(term: Term) -> bool:
        return term is oo or (term.op not in BINDERS and any(map(is_infinite, term.args)))

    return fact.op == "relation" and 0 in ALLOWED_SIGNS[fact.data] and is_infinite(fact)


def is_concrete(binder: Term, determined: frozenset[object]) -> bool:
    """Whether its body varies without any function or indexed symbol that is left abstract."""
    return _varying_heads(subterms(binder.args[0]), binder.args[1]) <= determined


def determined_heads(facts: Iterable[Term]) -> frozenset[object]:
    """The functions and indexed symbols that universal equations may leave no freedom.

    It reads every fact, under any premise, so that their order cannot change what a mention
    vouches for.
    """
    equations: dict[Term, set[object]] = {}
    for law in (fact for fact in subterms(*facts) if fact.op == "forall"):
        for part in subterms(law.args[0]):
            if part.op == "relation" and part.data in ("=", "!="):
                # A total, as in ∫ q(z | x) dz = 1, fixes no single value.
                values = (term for term in subterms(part) if term.free <= part.free)
                equations.setdefault(part, set()).update(_varying_heads(values, law.args[1]))
    uses = Counter(head for heads in equations.values() for head in heads)
    determined: set[object] = set()
    for equation, heads in equations.items():
        # To give an expression a name that no other equation uses does not restrict it.
        names = [head for head in _named_heads(equation) if uses[head] == 1]
        determined.update(names[:1] or heads)
    return frozenset(determined)


def _named_heads(equation: Term) -> Iterator[object]:
    """The y of y[i] = ..., either way round, if the other side is free of y."""
    for name, meaning in (equation.args, equation.args[::-1]):
        is_plain = name.op in _ABSTRACT and all(slot.op == "symbol" for slot in name.args)
        if is_plain and head_of(name) not in heads_in(meaning):
            yield head_of(name)


def _varying_heads(parts: Iterable[Term], x: Term) -> frozenset[object]:
    return frozenset(head_of(p) for p in parts if p.op in _ABSTRACT and x in p.free)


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
