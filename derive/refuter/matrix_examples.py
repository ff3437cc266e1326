"""Small rational matrices of several kinds. Nothing here is trusted: the facts are checked."""

from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import TypeAlias

Numbers: TypeAlias = list[list[Fraction]]
Style: TypeAlias = Callable[[Random, int, int], Numbers]


def _table(rows: int, columns: int, at: Callable[[int, int], int | Fraction]) -> Numbers:
    return [[Fraction(at(i, j)) for j in range(columns)] for i in range(rows)]


def _drawn_from(*values: int | Fraction) -> Style:
    return lambda random, rows, columns: _table(rows, columns, lambda i, j: random.choice(values))


def _gram(factor: Numbers, rows: int, columns: int, ridge: int = 0) -> Numbers:
    def at(i: int, j: int) -> int | Fraction:
        return sum(a * b for a, b in zip(factor[i], factor[j], strict=True)) + ridge * (i == j)

    return _table(rows, columns, at)


_generic = _drawn_from(-3, -2, -1, 1, 2, 3, 4, 5)
_small = _drawn_from(-2, -1, 1, 2)


def _symmetric(random: Random, rows: int, columns: int) -> Numbers:
    upper = _generic(random, max(rows, columns), max(rows, columns))
    return _table(rows, columns, lambda i, j: upper[min(i, j)][max(i, j)])


def _definite(random: Random, rows: int, columns: int) -> Numbers:
    return _gram(_small(random, max(rows, columns), rows), rows, columns, ridge=1)


def _rank_one(random: Random, rows: int, columns: int) -> Numbers:
    return _gram(_small(random, max(rows, columns), 1), rows, columns)


def _projection(random: Random, rows: int, columns: int) -> Numbers:
    v = _generic(random, max(rows, columns), 1)
    gram, length = _gram(v, rows, columns), sum(x * x for [x] in v)
    return _table(rows, columns, lambda i, j: gram[i][j] / length)


def _orthonormal(random: Random, rows: int, columns: int) -> Numbers:
    """Part of a reflection, with its rows shifted so that it is not symmetric."""
    size = max(rows, columns)
    onto, shift = _projection(random, size, size), random.randrange(2)
    return _table(rows, columns, lambda i, j: ((k := (i + shift) % size) == j) - 2 * onto[k][j])


def _skew(random: Random, rows: int, columns: int) -> Numbers:
    both = _symmetric(random, rows, columns)
    return _table(rows, columns, lambda i, j: both[i][j] * ((i < j) - (i > j)))


def _multiple_of_identity(scale: int) -> Style:
    return lambda random, rows, columns: _table(rows, columns, lambda i, j: scale * (i == j))


# The most generic first.
STYLES: list[Style] = [
    _generic,
    _drawn_from(1, 2, 3, 4, Fraction(1, 2)),
    _symmetric,
    _definite,
    _drawn_from(*(Fraction(k, 7) for k in range(1, 7))),
    _drawn_from(-1, -2, -3),
    _orthonormal,
    _rank_one,
    _projection,
    _skew,
    *map(_multiple_of_identity, (0, 1, -1)),
]
SCALES = (Fraction(1), Fraction(1), Fraction(1, 10), Fraction(10))
