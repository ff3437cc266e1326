"""Softmax and its kin as sums over an axis, which the search shifts and masks like any other."""

from functools import lru_cache

from derive.language.activations import (
    SHARES,
    entries,
    log_softmax,
    name_of,
    partition,
    softplus,
)
from derive.language.binding import subterms, transform
from derive.language.functions import log
from derive.language.shapes import ELEMENTWISE, is_vector
from derive.language.terms import Term


@lru_cache(maxsize=256)
def as_sums(value: Term) -> Term:
    """Only a softmax that is wanted as a whole vector keeps its name, and has a helper."""
    return transform(value, _as_sum)


def _has_shares(term: Term) -> bool:
    return any(name_of(part) in SHARES for part in subterms(term))


def _as_sum(term: Term) -> Term:
    match term:
        case Term("named", (meaning, logits, *_)) if name_of(term) in SHARES and not term.shape:
            if logits.shape:
                return log(_partition(logits))
            return meaning.args[0] if meaning.op == "provided" else meaning
        case Term("log", (inner,)) if term.shape and name_of(inner) == "softmax":
            return log_softmax(inner.args[1])
        case Term("log", (inner,)) if term.shape and name_of(inner) == "sigmoid":
            return -softplus(-inner.args[1])
        case Term("entry", (vector, i, j)) if is_vector(vector) and _has_shares(vector):
            return _entry(vector, i, j)
        case Term("scalar", (Term("matmul", (row, column)),)) if _has_shares(term):
            _, i, one, size = entries(column, row).args
            return Term("sum", (_entry(row, one, i) * _entry(column, i, one), i, one, size))
    return term


def _entry(vector: Term, i: Term, j: Term) -> Term:
    """An entry, computed from the entries of what the vector is made of."""
    if not vector.shape:
        return vector
    if (name := name_of(vector)) in SHARES:
        return SHARES[name](_entry(vector.args[1], i, j), _partition(vector.args[1]))
    if vector.op == "transpose":
        return _entry(vector.args[0], j, i)
    if vector.op in (*ELEMENTWISE, "neg", "stop_gradient"):
        return Term(vector.op, tuple(_entry(arg, i, j) for arg in vector.args))
    return Term("entry", (vector, i, j))


def _partition(logits: Term) -> Term:
    """The sum of exp over a vector, in the same entries as its shares."""
    entry, *limits = entries(logits).args
    return partition(Term("sum", (_entry(*entry.args), *limits)))
