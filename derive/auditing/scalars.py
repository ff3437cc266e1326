"""A target in scalar symbols alone: its arrays get small sizes, and its sums are written out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import cycle

from derive.auditing.findings import listed
from derive.auditing.targets import Role, Target
from derive.errors import InputError
from derive.language.binding import free_symbols, instantiate, substitute, subterms, transform
from derive.language.entrywise import NotConcreteError, Writer, constant_of, count
from derive.language.functions import Max, provided
from derive.language.logic import all_of, conjuncts
from derive.language.stopping import released
from derive.language.symbols import integer, real
from derive.language.terms import FALSE, ONE, Term, number, product, total
from derive.language.unfold import unfold, unfold_part
from derive.refuter.hypotheses import bounded_range

_SIZES = (3, 2, 4)  # distinct, so that a transpose shows
_LONGEST = 64  # terms of a sum that is written out
_FOLDS: dict[str, Callable[[list[Term]], Term]] = {
    "sum": total,
    "product": product,
    "greatest": lambda parts: reduce(Max, parts) if parts else provided(0, FALSE),
}


@dataclass(frozen=True)
class Argument:
    name: str
    entries: tuple[Term, ...]  # its symbols, row by row
    shape: tuple[int, ...] = ()

    @property
    def is_integer(self) -> bool:
        return bool(self.entries[0].data.kind == "integer")


@dataclass(frozen=True)
class Scalars:
    arguments: tuple[Argument, ...]
    values: tuple[Term, ...]
    shape: tuple[int, ...]  # of the result
    facts: tuple[Term, ...]
    free_sizes: tuple[int, ...] = ()  # lengths of axes that stand for any length
    role: Role = "other"
    stopped: tuple[Term, ...] = ()  # the values with their stop_gradients, if they have any

    @property
    def has_arrays(self) -> bool:
        return any(each.shape for each in self.arguments)


def argument(name: str, shape: tuple[int, ...] = (), is_integer: bool = False) -> Argument:
    names = [f"{name}.{place}" for place in range(math.prod(shape))] if shape else [name]
    return Argument(name, tuple(map(integer if is_integer else real, names)), shape)


def in_scalars(target: Target) -> Scalars:
    value, facts = unfold_part(target.value), [unfold(fact) for fact in target.facts]
    if not any(symbol.shape or symbol.data.indices for symbol in target.arguments):
        arguments = tuple(Argument(x.data.name, (x,)) for x in target.arguments)
        found = Scalars(arguments, (value,), (), tuple(facts))
    else:
        try:
            found = _summand(target, value, facts) or _written_out(target, value, facts)
        except NotConcreteError:
            raise InputError(f"{target.name} cannot be written out entry by entry") from None
    found = _for_each_entry(found, dict(target.members)) if target.members else found
    known = {entry for each in found.arguments for entry in each.entries}
    if loose := [x for x in free_symbols(*found.values) if x not in known]:
        raise InputError(f"{target.name} depends on {listed(loose)}, which is not an argument")
    parts = [part for fact in found.facts for part in conjuncts(fact) if part.free <= known]
    values = tuple(map(released, found.values))
    stopped = () if values == found.values else found.values
    return replace(found, values=values, facts=tuple(parts), role=target.role, stopped=stopped)


def _for_each_entry(formula: Scalars, members: dict[str, str]) -> Scalars:
    """A formula for entry i, such as exp(x_i)/Σ exp(x_j), gives the whole vector."""
    named = {each.name: each for each in formula.arguments}
    shape, *others = {named[whole].shape for whole in members.values()}
    if others or len(shape) != 1 or formula.shape:
        raise InputError(f"{listed(members)} must be entries of vectors of one length")
    places = [
        {named[x].entries[0]: named[whole].entries[i] for x, whole in members.items()}
        for i in range(shape[0])
    ]
    return replace(
        formula,
        arguments=tuple(each for each in formula.arguments if each.name not in members),
        values=tuple(substitute(formula.values[0], place) for place in places),
        shape=shape,
        facts=tuple(dict.fromkeys(substitute(x, at) for x in formula.facts for at in places)),
    )


def _summand(target: Target, value: Term, facts: list[Term]) -> Scalars | None:
    """c·Σ f(x[j]) is c·f(x) with a reduction, and the function is free to choose another."""
    factors = value.args if value.op == "mul" else (value,)
    sums = [factor for factor in factors if factor.free]
    if len(sums) != 1 or sums[0].op != "sum" or target.is_written:  # a page means its sum
        return None
    if any(x.data.indices != 1 or x.data.kind != "real" for x in target.arguments):
        return None
    arguments = tuple(argument(x.data.name) for x in target.arguments)
    symbols = {x: each.entries[0] for x, each in zip(target.arguments, arguments, strict=True)}

    def entry(body: Term, index: Term) -> Term:
        members = {x[index]: symbol for x, symbol in symbols.items()}
        return transform(body, lambda part: members.get(part, part))

    term = product([entry(*part.args[:2]) if part.free else part for part in factors])
    pointwise = []
    for fact in facts:
        if fact.free.isdisjoint(symbols):
            continue
        if fact.op != "forall":
            return None
        ranged = bounded_range(fact)
        pointwise.append(entry(ranged[0] if ranged else fact.args[0], fact.args[1]))
    if not set(free_symbols(term, *pointwise)) <= set(symbols.values()):
        return None
    return Scalars(arguments, (term,), (), tuple(pointwise))


def _written_out(target: Target, value: Term, facts: list[Term]) -> Scalars:
    free = free_symbols(*target.arguments, value)
    loose = [x for x in free if x not in target.arguments and x.data.kind == "integer"]
    sizes = dict(zip(loose, map(number, cycle(_SIZES)), strict=False))
    ends = [part.args[3] for part in subterms(value) if part.op in _FOLDS]
    fixed = {*ends, *(size for x in target.arguments for size in x.shape or ())}
    free_sizes = tuple(dict.fromkeys(count(n) for n in sizes.values() if n not in fixed))
    value, *facts = (_unrolled(substitute(term, sizes)) for term in (value, *facts))
    arguments, matrices, members = [], {}, dict[Term, Term]()
    for symbol in (substitute(x, sizes) for x in target.arguments):
        name, is_integer = symbol.data.name, symbol.data.kind == "integer"
        if symbol.shape:
            each, columns = argument(name, _shape(symbol)), count(symbol.shape[1])
            starts = range(0, len(each.entries), columns)
            matrices[symbol] = [list(each.entries[i : i + columns]) for i in starts]
        elif symbol.data.indices:
            read = [x for x in subterms(value) if x.op == "index" and x.args[0] is symbol]
            if symbol.data.indices > 1 or not read or any(x.args[1].op != "number" for x in read):
                raise NotConcreteError
            each = argument(name, (len(read),), is_integer)
            members |= zip(sorted(read, key=lambda x: x.args[1].data), each.entries, strict=True)
        else:
            each = Argument(name, (symbol,))
        arguments.append(each)
    writer = Writer(matrices)

    def scalar(term: Term) -> Term:
        return writer.scalar(transform(term, lambda part: members.get(part, part)))

    values = [x for row in writer.rows(value) for x in row] if value.shape else [scalar(value)]
    facts = [scalar(part) for fact in facts for part in conjuncts(fact)]
    return Scalars(tuple(arguments), tuple(values), _shape(value), tuple(facts), free_sizes)


def _shape(term: Term) -> tuple[int, ...]:
    return tuple(count(size) for size in term.shape or () if size is not ONE)


def _unrolled(term: Term) -> Term:
    """Sums, products and `for all` over known ranges, term by term."""
    ranged = None
    if term.op in _FOLDS:
        ranged = term.args[0], term.args[2], term.args[3]
    elif term.op == "forall" and term.args[1].data.kind == "integer":
        ranged = bounded_range(term)
    if ranged is not None:
        first, last = map(constant_of, ranged[1:])
        if first is not None and last is not None and last - first < _LONGEST:
            binder = Term("forall", (ranged[0], term.args[1])) if term.op == "forall" else term
            places = range(int(first), int(last) + 1)
            parts = [_unrolled(instantiate(binder, number(k))) for k in places]
            return all_of(parts) if term.op == "forall" else _FOLDS[term.op](parts)
    if term.op == "index" and (place := constant_of(term.args[1])) is not None:
        return Term("index", (term.args[0], number(place), *term.args[2:]))
    return Term(term.op, tuple(map(_unrolled, term.args)), term.data)
