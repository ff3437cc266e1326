"""Means and variances of vectors, with the matrices that are not random outside them."""

from collections.abc import Sequence

from derive.documents.terms.arithmetic import multiplied
from derive.language.distributions import Distribution
from derive.language.matrices import trace
from derive.language.probability import E, Var
from derive.language.terms import Term, total


def _is_fixed(term: Term, laws: Sequence[Distribution]) -> bool:
    return term.free.isdisjoint(law.variable for law in laws)


def _flanked(term: Term, laws: Sequence[Distribution]) -> tuple[list[Term], Term, list[Term]]:
    """A, U and B, of a product AUB in which U holds all that is random."""
    factors, pending = list[Term](), [term]
    while pending:
        part = pending.pop()
        if part.op == "matmul":
            pending += reversed(part.args)
        elif part.op == "transpose" and part.args[0].op == "matmul":
            pending += (factor.T for factor in part.args[0].args)
        else:
            factors.append(part)
    places = [place for place, factor in enumerate(factors) if not _is_fixed(factor, laws)]
    if not places or not (middle := multiplied(factors[places[0] : places[-1] + 1])).shape:
        return [], term, []
    return factors[: places[0]], middle, factors[places[-1] + 1 :]


def _opened(term: Term) -> Term:
    """A defined name, as its formula."""
    is_formula = term.op == "named" and term.args[0].op == "add"
    is_formula |= term.op == "named" and any(a.op == "named" for a in term.args[0].args)
    return term.args[0] if is_formula else term


def mean_of(laws: Sequence[Distribution], term: Term) -> Term:
    term = _opened(term) if term.shape else term
    if term.op == "trace" and any(_flanked(term.args[0], laws)[::2]):
        return trace(mean_of(laws, term.args[0]))
    if not term.shape:
        return E(laws, term)
    if term.op == "add" and not _is_fixed(term, laws):
        return total([a if _is_fixed(a, laws) else mean_of(laws, a) for a in term.args])
    left, middle, right = _flanked(term, laws)
    return multiplied([*left, mean_of(laws, middle), *right]) if left or right else E(laws, term)


def variance_of(laws: Sequence[Distribution], term: Term) -> Term:
    term = _opened(term) if term.shape else term
    random = [part for part in term.args if not _is_fixed(part, laws)]
    if term.op == "add" and term.shape and len(random) == 1:
        return variance_of(laws, random[0])
    left, middle, right = _flanked(term, laws)
    if not left or right:
        return Var(laws, term)
    return multiplied([*left, variance_of(laws, middle), *(part.T for part in left[::-1])])
