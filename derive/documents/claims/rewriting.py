"""Putting what a name stands for in its place."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from derive.language.binding import contains, substitute, subterms
from derive.language.terms import BINDERS, ZERO, Term, total

_TRANSPARENT = {"add", "neg", "mul", "div", "pow", "log", "exp", "sum", "product", "named"}
_TRANSPARENT |= {"matmul", "transpose", "inverse", "trace", "det", "scalar"}
_LAST = frozenset("nNKMTDL")
_NOTHING = ("zeros", "derivative", "limit")  # may well be 0, and wipe out a factor


def head_of(term: Term) -> object:
    """What all uses of one name share, or None if the term is no name."""
    if term.op == "symbol":
        return term
    if term.op == "index":
        return term.args[0]
    return term.data if term.op == "apply" and not any(term.data.orders) else None


def names_in(*terms: Term) -> dict[object, Term]:
    """The free symbols and abstract functions, each with its first use. Sizes do not count."""
    free = frozenset().union(*(term.free for term in terms))
    found: dict[object, Term] = {}
    for head, use in chain.from_iterable(_uses(term).items() for term in terms):
        if not isinstance(head, Term) or head in free:
            found.setdefault(head, use)
    return found


@lru_cache(maxsize=1 << 14)
def _uses(term: Term) -> dict[object, Term]:
    """The first of each name, bound or free."""
    found = {} if (head := head_of(term)) is None else {head: term}
    if term.op == "apply" and not found:  # f′ is a use of f
        found[replace(term.data, orders=(0,) * len(term.data.orders))] = term
    for part in () if term.op in ("symbol", "identity", "zeros", "ones") else term.args:
        found |= {name: use for name, use in _uses(part).items() if name not in found}
    return found


def occurs(part: Term, *terms: Term) -> bool:
    return any(part in _parts(term) for term in terms if part.ops <= term.ops)


@lru_cache(maxsize=256)
def _parts(term: Term) -> frozenset[Term]:
    return frozenset(subterms(term))


def parts_with(op: str, *terms: Term) -> Iterator[Term]:
    """The subterms that have this operator."""
    return (part for part in subterms(*(t for t in terms if op in t.ops)) if part.op == op)


def count_of(use: Term, *terms: Term) -> int:
    """How often the name stands there."""

    @cache
    def count(part: Term) -> int:
        return (head_of(part) == head_of(use)) or sum(map(count, part.args))

    return sum(map(count, terms))


def _may_vanish(term: Term) -> bool:
    is_sum = term.op in ("sum", "integral", "measure", "expectation")
    return term.op in _NOTHING or (is_sum and contains(term, *_NOTHING))


def stands_alone(name: object, *terms: Term) -> bool:
    """Whether the name occurs once, under operators whose value nearly always varies with it."""

    @cache
    def count(part: Term) -> int:
        if head_of(part) == name:
            return 1
        if part.op == "symbol":
            return 0
        found = sum(map(count, part.args[:1] if part.op == "named" else part.args))
        is_plain = part.op in _TRANSPARENT and not any(map(_may_vanish, part.args))
        return found if is_plain and ZERO not in part.args else 2 * found

    return sum(map(count, terms)) == 1


class Rule(NamedTuple):
    old: Term
    new: Term
    is_general: bool  # y[i] stands for y at any index
    is_definition: bool  # so it holds wherever the name stands, whatever is bound there


def _lacks(term: Term, old: Term) -> bool:
    return old.op not in term.ops or (old.op == "symbol" and old not in term.free)


def rewrite(term: Term, rule: Rule) -> Term:
    """As the author would: `new` may mention variables that are bound where `old` stands."""
    old, new = rule.old, rule.new
    if _lacks(term, old):
        return term
    done: dict[tuple[Term, frozenset[Term]], Term] = {}
    # x_n = 1 speaks of the last member alone.
    places = [place for place in old.args[1:] if old.op == "index" and place.op == "symbol"]
    is_single = any(place.data.name in _LAST and place not in new.free for place in places)

    def visit(part: Term, bound: frozenset[Term]) -> Term:
        if _lacks(part, old):
            return part
        if (part, bound) not in done:
            done[part, bound] = change(part, bound)
        return done[part, bound]

    def change(part: Term, bound: frozenset[Term]) -> Term:
        is_captured = not bound.isdisjoint(old.free if rule.is_definition else old.free | new.free)
        if part is old and (not is_captured or (old.op in ("index", "apply") and rule.is_general)):
            return new
        if part.op == "symbol" or (part.op == "partial" and head_of(part.args[1]) == head_of(old)):
            return part
        if part.op in BINDERS:
            body, variable, *rest = part.args
            args = (visit(body, bound | {variable}), variable, *(visit(a, bound) for a in rest))
        else:
            kept = part.op == "index"
            args = (*part.args[:kept], *(visit(arg, bound) for arg in part.args[kept:]))
        rebuilt = Term(part.op, args, part.data)
        values = matched(old, rebuilt) if rule.is_general and not is_single else None
        return rebuilt if values is None or head_of(old) in bound else substitute(new, values)

    return visit(term, frozenset())


def matched(pattern: Term, term: Term) -> dict[Term, Term] | None:
    """y[i + 1] stands for y at any index, and f(x) for f at any argument."""
    is_alike = pattern.op == term.op and head_of(pattern) == head_of(term)
    if pattern.op not in ("index", "apply") or not is_alike:
        return None
    values: dict[Term, Term] = {}
    for slot, argument in list(zip(pattern.args, term.args, strict=True))[term.op == "index" :]:
        if term.op == "index" and slot.op == "add" and not total(list(slot.args[1:])).free:
            if not argument.free:
                return None
            slot, argument = slot.args[0], argument - total(list(slot.args[1:]))
        fits = slot.op == "symbol" and slot.shape == argument.shape
        if (values.setdefault(slot, argument) if fits else slot) is not argument:
            return None
    return values


def unwrapped(term: Term) -> Term:
    """An unknown function, without the notation that it is shown as."""
    return term.args[0] if term.op == "named" and term.args[0].op == "apply" else term
