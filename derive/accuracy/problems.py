"""A part of a formula as a problem in plain symbols, and its true values at fresh points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from derive.accuracy.operations import (
    is_elementwise,
    leaves,
    replaced,
)
from derive.accuracy.reference import Reference
from derive.accuracy.sampling import draw
from derive.errors import InputError, TooLargeError
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.language.binding import contains, free_symbols, subterms, transform
from derive.language.logic import conjuncts, within
from derive.language.symbols import integer, real
from derive.language.terms import ONE, Term
from derive.language.unfold import unfold

_FRESH_POINTS = 300  # in each dtype


@dataclass(frozen=True)
class Problem:
    """An elementwise term, with a plain symbol for each thing that it is computed from."""

    term: Term
    facts: tuple[Term, ...]
    sources: tuple[tuple[Term, Term], ...]  # each symbol, and what it stands for


def problem_of(term: Term, assumptions: Sequence[Term], ranges: Sequence[Term] = ()) -> Problem:
    """`ranges` are the sums and products that the term stands in."""
    plain = unnamed(term)
    symbols = {
        leaf: (integer if leaf.op == "symbol" and leaf.data.kind == "integer" else real)(f"x{k}")
        for k, leaf in enumerate(leaves(plain))
    }
    stated = [part for fact in assumptions for part in conjuncts(unnamed(fact))]
    facts = [f for f in stated if _is_simple(f)]
    others = {x: real(f"y{k}") for k, x in enumerate(free_symbols(*facts)) if x not in symbols}
    for leaf in symbols:
        if leaf.op in ("index", "entry") or any(leaf is one.args[1] for one in ranges):
            facts += _bounds(leaf, tuple(assumptions), tuple(ranges))
    return Problem(
        replaced(plain, symbols),
        tuple(replaced(fact, symbols | others) for fact in facts),
        tuple((symbol, leaf) for leaf, symbol in symbols.items()),
    )


def _is_simple(fact: Term) -> bool:
    """Whether a sample can meet it. To drop a fact only makes a proof harder."""
    is_plain = all(x.op == "symbol" and not x.shape for x in leaves(fact))
    is_thin = fact.op == "is_integer" or (fact.op == "relation" and fact.data == "=")
    return is_plain and not is_thin and not contains(fact, "infinity")


def _bounds(leaf: Term, assumptions: tuple[Term, ...], ranges: tuple[Term, ...]) -> list[Term]:
    try:
        scope = Scope.of(map(unfold, assumptions))
        for _, index, first, last in (one.args for one in ranges):
            if any(index in fact.free for fact in assumptions):
                return []
            scope = scope.about(index, within(index, first, last, "<="))
        sides = ((leaf > 0, leaf >= 0), (leaf < 0, leaf < 1, leaf <= 1))
        found = [next((f for f in own if scope.establishes(unfold(f))), None) for own in sides]
    except (RejectedError, TooLargeError, InputError):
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


@lru_cache(maxsize=4)
def fresh_reference(problem: Problem) -> Reference:
    """At points that the search has not seen."""
    symbols = free_symbols(problem.term, *problem.facts)
    count = _FRESH_POINTS * (2 if len(symbols) == 1 else 1)
    return Reference(problem.term, draw(problem.term, symbols, problem.facts, count, seed=1))


def whole_problem(value: Term, assumptions: Sequence[Term]) -> Problem | None:
    """A formula of scalars, or one of sums with one term in each. None for any other."""
    ranges = [part for part in subterms(value) if part.op in ("sum", "product")]
    single = transform(value, lambda part: part.args[0] if part.op in ("sum", "product") else part)
    # The range is 1..K or 0..K-1, and K is 1.
    single = replaced(single, {length: ONE for one in ranges for length in one.args[3].free})
    plain, indices = unnamed(single), {one.args[1] for one in ranges}
    arrays = [x.args[0] if x.op == "index" else x for x in leaves(plain)]
    is_plain = all(x.op == "symbol" and not x.shape and x not in indices for x in arrays)
    if not is_plain or not 0 < len(arrays) == len(set(arrays)) or contains(plain, "infinity"):
        return None
    return problem_of(single, assumptions, ranges)
