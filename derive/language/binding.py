"""Traversal and capture-free substitution."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from derive.language.terms import BINDERS, Term, Variable


def subterms(*roots: Term) -> Iterator[Term]:
    """Every distinct subterm, parents first, in the order written."""
    seen: set[Term] = set()
    pending = list(reversed(roots))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending += term.args[::-1]


def free_symbols(*roots: Term) -> list[Term]:
    """The free symbols, in the order written."""
    free = frozenset().union(*(root.free for root in roots))
    return [term for term in subterms(*roots) if term in free]


def closed_parts(*roots: Term) -> list[Term]:
    """The subterms that use no variable bound around them."""
    return [part for root in roots for part in subterms(root) if part.free <= root.free]


def contains(term: Term, *ops: str) -> bool:
    return not term.ops.isdisjoint(ops)


def transform(term: Term, change: Callable[[Term], Term]) -> Term:
    """Apply `change` to every subterm, children first. It must not add free symbols."""
    return _transformed(term, change, {})


# An inner function that calls itself would leave a cycle for the garbage collector at each use.
def _transformed(term: Term, change: Callable[[Term], Term], done: dict[Term, Term]) -> Term:
    if term not in done:
        args = tuple([_transformed(arg, change, done) for arg in term.args])
        done[term] = change(term if args == term.args else Term(term.op, args, term.data))
    return done[term]


def fresh(variable: Term, taken: frozenset[Term]) -> Term:
    """A copy of `variable`, without its declarations, that is none of `taken`."""
    return numbered(variable, 1 + max([0, *(symbol.data.serial for symbol in taken)]))


@lru_cache(maxsize=1 << 10)
def numbered(variable: Term, serial: int) -> Term:
    """The copy of `variable`, without its declarations, that has this serial number."""
    label = replace(variable.data, declared=(), bounds=(), assumed=(), serial=serial)
    return Term("symbol", variable.args, label)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free symbols, all at once, renaming a bound variable that would capture one."""
    return _Substitution(values).of(term)


class _Substitution:
    def __init__(self, values: Mapping[Term, Term]) -> None:
        self.values, self.done, self.replaced = values, dict(values), frozenset(values)

    def of(self, term: Term) -> Term:
        if (result := self.done.get(term)) is None:
            if self.replaced.isdisjoint(term.free):
                return term
            args = self._bound(term) if term.op in BINDERS else tuple(map(self.of, term.args))
            result = self.done[term] = Term(term.op, args, term.data)
        return result

    def _bound(self, binder: Term) -> tuple[Term, ...]:
        body, variable, *rest = binder.args
        inner = {x: new for x, new in self.values.items() if x in body.free and x is not variable}
        incoming = frozenset().union(*(new.free for new in inner.values()))
        renamed = Term("symbol", tuple(map(self.of, variable.args)), variable.data)
        if renamed in incoming | (body.free - {variable}):
            renamed = fresh(renamed, incoming | body.free)
        if renamed is not variable:
            inner[variable] = renamed
        return (substitute(body, inner), renamed, *map(self.of, rest))


@lru_cache(maxsize=1 << 13)
def instantiate(binder: Term, value: Term) -> Term:
    """The body of a binder with `value` for its variable."""
    return substitute(binder.args[0], {binder.args[1]: value})


def replaced(term: Term, old: Term, new: Term) -> Term:
    """`old` may use no symbol that `term` binds. A binder that would capture `new` is renamed."""
    like = Term("symbol", old.shape or (), Variable("hole", "matrix" if old.shape else "real"))
    hole = fresh(like, frozenset(part for part in subterms(term) if part.op == "symbol"))
    return substitute(transform(term, lambda part: hole if part is old else part), {hole: new})
