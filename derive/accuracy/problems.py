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
from derive.language.binding import contains, free_symbols, substitute, subterms, transform
from derive.language.logic import conjuncts, within
from derive.language.symbols import integer, real
from derive.language.terms import ONE, ZERO, Term, number
from derive.language.unfold import unfold

_FOLDS = {"sum": "add", "product": "mul"}
_REDUCTIONS = {"logsumexp": "logaddexp", "largest": "max"}
_FRESH_POINTS = 400  # in each dtype


@dataclass(frozen=True)
class Problem:
    """An elementwise term, with a plain symbol for each thing that it is computed from."""

    term: Term
    facts: tuple[Term, ...]
    sources: tuple[tuple[Term, Term], ...]  # each symbol, and what it stands for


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
    """A formula of scalars, or of sums over an axis with two terms in each. None for any other."""
    entries = axis_entries(value)
    if not all(entries.values()):
        return None
    plain = unrolled(value)
    arrays = [x.args[0] if x.op == "index" else x for x in leaves(plain)]
    if (
        not arrays
        or any(x.op != "symbol" or x.shape for x in arrays)
        or contains(plain, "infinity")
    ):
        return None
    bounds = [
        substitute(fact, {one.args[1]: place})
        for one, own in entries.items()
        for entry in own
        for fact in _bounds(entry, tuple(assumptions), (one,))
        for place in _places(one)
    ]
    return problem_of(plain, assumptions, bounds=bounds)


def axis_entries(value: Term) -> dict[Term, list[Term]]:
    """For each sum or product, the entries of arrays that it runs over."""
    return {
        one: [x for x in subterms(one.args[0]) if x.op == "index" and x.args[1:] == one.args[1:2]]
        for one in subterms(value)
        if one.op in _FOLDS
    }


def unrolled(term: Term) -> Term:
    """With each axis of length 2. Its range is 1..K or 0..K-1."""

    def unroll(part: Term) -> Term:
        if part.op in _FOLDS:
            each = (substitute(part.args[0], {part.args[1]: place}) for place in _places(part))
            return Term(_FOLDS[part.op], tuple(each))
        if part.op in _REDUCTIONS:
            return Term(_REDUCTIONS[part.op], part.args[0].args)
        return part.args[0] - part.args[1] if part.op == "centred" else part

    lengths = [x for part in subterms(term) if part.op in _FOLDS for x in part.args[3].free]
    return unnamed(replaced(transform(term, unroll), dict.fromkeys(lengths, number(2))))


def _places(one: Term) -> tuple[Term, Term]:
    return (ONE, number(2)) if one.args[2] is ONE else (ZERO, ONE)
