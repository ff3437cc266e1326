"""Traversal and capture-free substitution."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain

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
    return [x for x in dict.fromkeys(chain(*map(_symbols, roots))) if x in free]


def all_symbols(*roots: Term) -> frozenset[Term]:
    """Free or bound. A symbol that is none of these can be captured by no binder in the terms."""
    return frozenset(chain(*map(_symbols, roots)))


@lru_cache(maxsize=1 << 11)  # the same sides and facts are asked about again and again
def _symbols(root: Term) -> tuple[Term, ...]:
    return tuple(part for part in subterms(root) if part.op == "symbol")


def closed_parts(*roots: Term) -> list[Term]:
    """The subterms that use no variable bound around them."""
    return [part for root in roots for part in subterms(root) if part.free <= root.free]


def contains(term: Term, *ops: str) -> bool:
    return not term.ops.isdisjoint(ops)


def transform(term: Term, change: Callable[[Term], Term], ops: Collection[str] = ()) -> Term:
    """Apply `change`, children first, to the subterms of these operators, or else to all.

    It must not add free symbols.
    """
    return _transformed(term, change, ops, {})


# An inner function that calls itself would leave a cycle for the garbage collector at each use.
def _transformed(
    term: Term, change: Callable[[Term], Term], ops: Collection[str], done: dict[Term, Term]
) -> Term:
    if ops and term.ops.isdisjoint(ops):
        return term
    if term not in done:
        new = term.with_args(tuple([_transformed(arg, change, ops, done) for arg in term.args]))
        done[term] = change(new) if not ops or term.op in ops else new
    return done[term]


def like(name: str, term: Term) -> Term:
    """A real symbol of the term's shape."""
    return Term("symbol", term.shape or (), Variable(name, "matrix" if term.shape else "real"))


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
        renamed = variable.with_args(tuple(map(self.of, variable.args)))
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
    hole = fresh(like("hole", old), all_symbols(term))
    holed = transform(term, lambda part: hole if part is old else part, [old.op])
    return substitute(holed, {hole: new})
