"""A part of a formula as a problem in plain symbols, and its true values at fresh points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from derive.codegen.accuracy.operations import FOLDS, is_elementwise, leaves, replaced
from derive.codegen.accuracy.outcomes import LENGTHS
from derive.codegen.accuracy.reference import Reference
from derive.codegen.accuracy.sampling import draw
from derive.errors import InputError
from derive.evaluation.floats import Array
from derive.kernel.proofs import RejectedError
from derive.language.binding import contains, free_symbols, substitute, subterms, transform
from derive.language.logic import conjuncts, within
from derive.language.symbols import integer, real
from derive.language.terms import ONE, ZERO, Term, number
from derive.language.unfold import unfold
from derive.prover import scope_of

_FRESH_POINTS = 400  # in each dtype
_LONG_POINTS = 150  # likewise, where each point is a long array


@dataclass(frozen=True)
class Problem:
    """An elementwise term, with a plain symbol for each thing that it is computed from."""

    term: Term
    facts: tuple[Term, ...]
    sources: tuple[tuple[Term, Term], ...]  # each symbol, and what it stands for
    length: int = 0  # of each axis, along which two entries take turns; 0 if there is no axis


def problem_of(
    term: Term,
    assumptions: Sequence[Term],
    ranges: Sequence[Term] = (),
    bounds: Sequence[Term] = (),
) -> Problem:
    """`ranges` are the sums and products that the term stands in. `bounds` are on its leaves."""
    plain = unnamed(term)
    symbols = {
        leaf: (integer if leaf.op == "symbol" and leaf.data.kind == "integer" else real)(f"x{k}")
        for k, leaf in enumerate(leaves(plain))
    }
    stated = [part for fact in assumptions for part in conjuncts(unnamed(fact))]
    facts = [f for f in stated if _is_simple(f)]
    facts += [leaf <= 0 for leaf in symbols if leaf.op == "centred"]
    others = {x: real(f"y{k}") for k, x in enumerate(free_symbols(*facts)) if x not in symbols}
    for leaf in symbols:
        if not bounds and (leaf.op in ("index", "entry") or any(leaf is x.args[1] for x in ranges)):
            facts += _bounds(leaf, tuple(assumptions), tuple(ranges))
    return Problem(
        replaced(plain, symbols),
        tuple(replaced(fact, symbols | others) for fact in dict.fromkeys([*facts, *bounds])),
        tuple((symbol, leaf) for leaf, symbol in symbols.items()),
    )


def _is_simple(fact: Term) -> bool:
    """Whether a sample can meet it. To drop a fact only makes a proof harder."""
    is_plain = all(x.op == "symbol" and not x.shape for x in leaves(fact))
    is_thin = fact.op == "is_integer" or (fact.op == "relation" and fact.data == "=")
    return is_plain and not is_thin and not contains(fact, "infinity")


def _bounds(leaf: Term, assumptions: tuple[Term, ...], ranges: tuple[Term, ...]) -> list[Term]:
    try:
        scope = scope_of(map(unfold, assumptions))
        for _, index, first, last in (one.args for one in ranges):
            if any(index in fact.free for fact in assumptions):
                return []
            scope = scope.about(index, within(index, first, last, "<="))
        sides = ((leaf > 0, leaf >= 0), (leaf < 0, leaf < 1, leaf <= 1))
        found = [next((f for f in own if scope.establishes(unfold(f))), None) for own in sides]
    except (RejectedError, InputError):
        return []
    return [fact for fact in found if fact is not None]


def unnamed(term: Term) -> Term:
    """Without the names and marks round its elementwise parts."""
    if term.op in ("named", "group", "radicand") and not term.shape:
        return unnamed(term.args[0])
    if term.op == "density" and not term.args[1].shape:
        return unnamed(transform(unfold(term), lambda t: t.args[0] if t.op == "provided" else t))
    return (
        Term(term.op, tuple(map(unnamed, term.args)), term.data) if is_elementwise(term) else term
    )


@lru_cache(maxsize=8)
def fresh_reference(problem: Problem) -> Reference:
    """At points that the search has not seen."""
    symbols = free_symbols(problem.term, *problem.facts)
    count = _FRESH_POINTS * (2 if len(symbols) == 1 else 1)
    count = _LONG_POINTS if problem.length > 2 else count
    return Reference(problem.term, draw(problem.term, symbols, problem.facts, count, seed=1))


def arrays_at(problem: Problem, argument: Term, places: Array) -> Array:
    """An argument of a whole formula at these points of the fresh sample. If unused, it is 1."""
    sample = fresh_reference(problem).sample
    columns = {leaf: sample.columns[x][places] for x, leaf in problem.sources}
    ones = np.ones(len(places))
    if not argument.data.indices:
        return columns.get(argument, ones)
    entries = {x.args[1].data: own for x, own in columns.items() if x.args[:1] == (argument,)}
    pair = np.stack([entries[place] for place in sorted(entries)] or [ones] * 2, axis=-1)
    return np.tile(pair, max(problem.length // 2, 1))


def whole_problems(value: Term, assumptions: Sequence[Term]) -> list[Problem]:
    """A formula of scalars, or one of sums over an axis at each length. Nothing for any other."""
    entries = axis_entries(value)
    if not all(entries.values()):
        return []
    # Where the index itself is used, no two terms are alike.
    is_counted = any(
        one.args[1] in replaced(one.args[0], dict.fromkeys(own, ONE)).free
        for one, own in entries.items()
    )
    lengths = (LENGTHS[:1] if is_counted else LENGTHS) if entries else (0,)
    plain = _unrolled(value, 2)
    arrays = [x.args[0] if x.op == "index" else x for x in leaves(plain)]
    is_plain = all(x.op == "symbol" and not x.shape for x in arrays)
    if not arrays or not is_plain or contains(plain, "infinity"):
        return []
    bounds = [
        substitute(fact, {one.args[1]: place})
        for one, own in entries.items()
        for entry in own
        for fact in _bounds(entry, tuple(assumptions), (one,))
        for place in _places(one)
    ]
    return [
        replace(problem_of(_unrolled(value, length), assumptions, bounds=bounds), length=length)
        for length in lengths
    ]


def axis_entries(value: Term) -> dict[Term, list[Term]]:
    """For each sum or product, the entries of arrays that it runs over."""
    return {
        one: [x for x in subterms(one.args[0]) if x.op == "index" and x.args[1:] == one.args[1:2]]
        for one in subterms(value)
        if one.op in FOLDS
    }


def _unrolled(term: Term, length: int) -> Term:
    """With each axis, 1..K or 0..K-1, made of its first two entries over and over."""

    def unroll(part: Term) -> Term:
        if part.op not in FOLDS:
            return part
        each = (substitute(part.args[0], {part.args[1]: place}) for place in _places(part))
        pair, count = Term(FOLDS[part.op], tuple(each)), length // 2
        if count == 1 or pair.op in ("max", "min"):
            return pair
        return count * pair if part.op == "sum" else pair**count

    lengths = [x for part in subterms(term) if part.op in FOLDS for x in part.args[3].free]
    return unnamed(replaced(transform(term, unroll), dict.fromkeys(lengths, number(length))))


def _places(one: Term) -> tuple[Term, Term]:
    return (ONE, number(2)) if one.args[2] is ONE else (ZERO, ONE)
