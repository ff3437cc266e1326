"""What is left of two sides once all that they visibly share is struck out."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from derive.errors import InputError
from derive.language.binding import fresh, substitute, subterms, transform
from derive.language.logic import within
from derive.language.terms import BINDERS, Term, Variable, product, total

_CONGRUENT = ("neg", "div", "exp", "log", "apply")
Layer = tuple[Term, Term, list[Term]]  # two sides, and what is given
Factors = frozenset[tuple[Term, int]]  # each with its exponent


@lru_cache(maxsize=256)  # each reason not to refute a step asks again
def uncancelled(lhs: Term, rhs: Term) -> tuple[list[Term], list[Term]]:
    """The factors of the terms that differ. Only these can bear on whether the sides are equal."""
    left, right = _terms(lhs), _terms(rhs)
    ours = [term for term in left if left[term] != right.get(term, 0)]
    theirs = [term for term in right if right[term] != left.get(term, 0)]
    shared = frozenset.intersection(*ours, *theirs) if ours and theirs else frozenset()
    one, other = ([f for term in side for f in term - shared] for side in (ours, theirs))
    is_single = len(one) == len(other) == len(ours) == len(theirs) == 1
    is_matched = is_single and (one[0][1], left[ours[0]]) == (other[0][1], right[theirs[0]])
    if is_matched and (inner := _apart(one[0][0], other[0][0])):
        return uncancelled(*inner)
    return _in_order(one), _in_order(other)


def differing(lhs: Term, rhs: Term) -> list[Term]:
    """What is left of both sides, together."""
    left, right = uncancelled(lhs, rhs)
    return [*left, *right]


def layers(lhs: Term, sign: str, rhs: Term, given: list[Term]) -> Iterator[Layer]:
    """Ever smaller claims, each of which implies the relation wherever both sides are defined."""
    while (inner := _inside(lhs, sign, rhs, given)) is not None:
        yield inner
        lhs, rhs, given = inner
    shared = set(subterms(lhs)) & set(subterms(rhs))
    inverses = [p for p in subterms(lhs) if p.op == "inverse" and p in shared and p.depth > 3]
    symbols = {
        part: Term("symbol", part.shape or (), Variable(str(part), "matrix"))
        for part in inverses
        if part.free.isdisjoint(p.args[1] for p in subterms(lhs, rhs) if p.op in BINDERS)
    }
    if symbols:  # it may hold whatever they are, and that is far quicker to show
        lhs, rhs = (transform(side, lambda part: symbols.get(part, part)) for side in (lhs, rhs))
        yield lhs, rhs, given


def _inside(lhs: Term, sign: str, rhs: Term, given: list[Term]) -> Layer | None:
    for op, join in (("add", total), ("mul", product))[: 1 + (sign == "=")]:
        left, right = (Counter(side.args if side.op == op else [side]) for side in (lhs, rhs))
        is_plain = not any(part.shape for part in left + right)
        if left & right and left - right and right - left and is_plain:
            return join([*(left - right).elements()]), join([*(right - left).elements()]), given
    if lhs.op == rhs.op == "named":
        return lhs.args[0], rhs.args[0], given
    if (lhs.op, lhs.data, len(lhs.args)) != (rhs.op, rhs.data, len(rhs.args)):
        return None
    pairs = [(a, b) for a, b in zip(lhs.args, rhs.args, strict=True) if a is not b]
    if lhs.op in _CONGRUENT and sign == "=" and len(pairs) == 1:
        return (*pairs[0], given) if pairs[0][0].shape == pairs[0][1].shape else None
    if lhs.op not in ("sum", "expectation", "measure") or lhs.args[2:] != rhs.args[2:]:
        return None
    if sign in "<>" or lhs.args[1].data.kind != rhs.args[1].data.kind:
        return None
    index = fresh(lhs.args[1], frozenset().union(*(term.free for term in (lhs, rhs, *given))))
    one, other = (substitute(whole.args[0], {whole.args[1]: index}) for whole in (lhs, rhs))
    inside = [within(index, lhs.args[2], lhs.args[3], "<=")] if lhs.op == "sum" else []
    return one, other, [*given, *inside]


def is_multiple(one: tuple[Term, ...], other: tuple[Term, ...]) -> bool:
    """Whether two equations say the same, but for a number and the sides that terms stand on."""
    with suppress(InputError):
        ours, theirs = (_terms(Term("add", (lhs, -rhs))) for lhs, rhs in (one, other))
        if ours and ours.keys() == theirs.keys():
            return len({weight / theirs[term] for term, weight in ours.items()}) == 1
    return set(one) == set(other)


def _in_order(factors: list[tuple[Term, int]]) -> list[Term]:
    distinct = {factor for factor, _ in factors}
    return sorted(distinct, key=repr) if len(distinct) > 1 else list(distinct)  # repr is slow


def _apart(one: Term, other: Term) -> tuple[Term, Term] | None:
    """The first arguments of two uses of one operator, if they differ in nothing else."""
    is_alike = (one.op, one.data, one.args[1:]) == (other.op, other.data, other.args[1:])
    is_entered = one.op in ("exp", "log", "pow") or one.op in BINDERS
    if one.op == other.op == "add":
        return one, other
    return (one.args[0], other.args[0]) if is_alike and is_entered else None


def _terms(side: Term) -> dict[Factors, Fraction]:
    found: dict[Factors, Fraction] = {}
    for factors, weight in _weighted(side, Fraction(1)):
        found[factors] = found.get(factors, Fraction(0)) + weight
    return {factors: weight for factors, weight in found.items() if weight}


def _weighted(term: Term, weight: Fraction) -> Iterator[tuple[Factors, Fraction]]:
    powers: Counter[Term] = Counter()
    for factor, exponent in _factors(term, 1):
        if factor.op in ("number", "decimal") and (factor.data or exponent > 0):
            weight *= factor.data**exponent
        else:
            powers[factor] += exponent
    factors = frozenset((factor, power) for factor, power in powers.items() if power)
    match list(factors):
        case [(Term("add", summands), 1)]:
            for summand in summands:
                yield from _weighted(summand, weight)
        case _:
            yield factors, weight


def _factors(term: Term, exponent: int) -> Iterator[tuple[Term, int]]:
    if term.op == "neg":
        yield Term("number", (), Fraction(-1)), 1
    if term.op in ("mul", "div", "neg"):
        for place, arg in enumerate(term.args):
            yield from _factors(arg, -exponent if term.op == "div" and place else exponent)
    else:
        yield term, exponent
