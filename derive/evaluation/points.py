"""Seeded points at which some facts hold. The facts are tested in floats, which proves nothing."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from derive.evaluation.floats import KNOWN, Array, Floats
from derive.language.binding import subterms
from derive.language.terms import Term

TRIES = 6  # proposals for each coordinate of a point
LARGEST_INTEGER = 4  # that is ordinary, unless a fact bounds it
_FARTHEST = 40  # an ordinary point is not sought beside a bound that is larger

# Given a symbol, the earlier coordinates and the facts that it must meet, gives TRIES proposals for
# each point, one round after another. NaN proposes nothing.
Proposer: TypeAlias = Callable[[Term, Floats, list[Term]], Array]


def draw_columns(
    symbols: Sequence[Term],
    facts: Sequence[Term],
    count: int,
    propose: Proposer,
    floats: type[Floats] = Floats,
) -> dict[Term, Array]:
    """Up to `count` points. Each coordinate in turn is its first proposal that the facts allow."""
    columns: dict[Term, Array] = {}
    is_kept = np.ones(count, bool)
    for symbol in symbols:
        earlier = {x: np.tile(column, TRIES) for x, column in columns.items()}
        own = [fact for fact in facts if symbol in fact.free and fact.free <= {symbol, *columns}]
        proposals = propose(symbol, floats(earlier, TRIES * count), own)
        tests = map(floats(earlier | {symbol: proposals}, TRIES * count), own)
        allowed = np.logical_and.reduce([np.isfinite(proposals), *tests]).reshape(TRIES, count)
        columns[symbol] = proposals.reshape(TRIES, count)[allowed.argmax(0), np.arange(count)]
        is_kept &= allowed.any(0)
    return {x: column[is_kept] for x, column in columns.items()}


def bounds_on(symbol: Term, earlier: Floats, facts: Sequence[Term]) -> list[Array]:
    """The values that the facts compare it with."""
    sides = [fact.args for fact in facts if fact.op == "relation" and symbol in fact.args]
    return [earlier(side) for pair in sides for side in pair if symbol not in side.free]


def ordinary_points(
    unknowns: Sequence[Term], facts: Sequence[Term], count: int, denominator: int, seed: int = 0
) -> list[dict[Term, Fraction]]:
    """Up to `count` points of modest fractions, for symbols and for members such as x[1].

    They meet the inequalities between plain symbols. Any other fact is for the caller to test.
    """
    columns = ordinary_numerators(unknowns, facts, count, denominator, seed)
    exact = [[Fraction(n, denominator) for n in column] for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*exact, strict=True)]


def ordinary_numerators(
    unknowns: Sequence[Term], facts: Sequence[Term], count: int, denominator: int, seed: int = 0
) -> dict[Term, list[int]]:
    """The same points as columns of numerators, for a caller that will use few of them."""
    rng, size = np.random.default_rng(seed), TRIES * count

    def propose(x: Term, earlier: Floats, own: list[Term]) -> Array:
        is_integer = (x.args[0] if x.op == "index" else x).data.kind == "integer"
        wholes, reals = rng.integers(1, LARGEST_INTEGER + 1, size), 2 ** rng.uniform(-3, 2.5, size)
        values = rng.choice([1, 1, -1], size) * (wholes if is_integer else reals)
        # The last proposals start from a bound, so that a narrow region is met too.
        is_late, offsets = np.arange(size) >= size // 2, values * rng.random(size) ** 2
        for bound in bounds_on(x, earlier, own):
            is_moved = is_late & (np.abs(bound) <= _FARTHEST) & (rng.random(size) < 0.5)
            values = np.where(is_moved, bound + offsets, values)
        return np.round(values) if is_integer else np.round(values * denominator) / denominator

    with np.errstate(all="ignore"):
        columns = draw_columns(unknowns, list(filter(_is_plain, facts)), count, propose)
    return {x: np.rint(own * denominator).astype(int).tolist() for x, own in columns.items()}


def _is_plain(fact: Term) -> bool:
    """Whether floats can test it, and chance can meet it."""
    return all(
        (part.op in KNOWN or part.op == "symbol")
        and not part.shape
        and part.op != "is_integer"
        and (part.op, part.data) != ("relation", "=")
        for part in subterms(fact)
    )
