"""Standard normals in blocks. A piece of a stream gives the same numbers whoever draws it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.estimates import Floats

BLOCK = 2**14  # rows at most: an integrand's temporaries stay in the cache
KEPT_COLUMNS = 16
_BLOCK_ENTRIES = 2**16
_FEWEST_ROWS = 2**6
_PIECES = 16  # at least, if there are blocks enough, so that a short run too is spread
_LONGEST_PIECE = 64  # blocks
_BITS = 52  # of a Sobol coordinate: a float64's whole fraction
_SOBOL_DIGITS = 32  # SciPy cannot skip ahead in a sequence with more
_ONE = np.float64(1).view(np.uint64)

Digits: TypeAlias = NDArray[np.uint64]
Seed: TypeAlias = tuple[int, ...]  # the user's, and then the numbers of a stream under it


@dataclass(frozen=True)
class RandomPiece:
    dim: int
    seed: Seed
    count: int

    def blocks(self) -> Iterator[Floats]:
        random, rows = _generator(self.seed), _rows(self.dim)
        for start in range(0, self.count, rows):
            # Transposed, so that each coordinate is contiguous.
            yield random.standard_normal((self.dim, min(rows, self.count - start))).T


@dataclass(frozen=True)
class SobolPiece:
    """Point i is the shift, XOR the direction numbers that the binary digits of i select."""

    directions: Digits
    seed: Seed  # of the scramble
    start: int
    count: int

    def blocks(self) -> Iterator[Floats]:
        from scipy.special import ndtri

        directions, shift = _scrambled(self.directions, _generator(self.seed))
        rows = min(_rows(len(shift)), self.count)
        first = np.zeros((len(shift), rows), np.uint64)
        for digit in range(rows.bit_length() - 1):
            half = 1 << digit
            np.bitwise_xor(first[:, :half], directions[:, digit, None], first[:, half : 2 * half])
        for start in range(self.start, self.start + self.count, rows):
            chosen = [digit for digit in range(start.bit_length()) if start >> digit & 1]
            offset = np.bitwise_xor.reduce(directions[:, chosen], axis=1) ^ shift
            points = (first ^ (offset | _ONE)[:, None]).view(np.float64)  # 1 + the coordinate
            # The centre of each cell is never 0, whose quantile is infinite.
            points -= 1 - 2.0 ** -(_BITS + 1)
            yield ndtri(points, out=points).T


@dataclass(frozen=True)
class KeptSobolPiece:
    """All the scrambles at once, from coordinates that are kept for the next integrand."""

    dim: int
    each: int
    scrambles: int
    seed: Seed

    def blocks(self) -> Iterator[Floats]:
        columns = [_column(j, self.each, self.scrambles, self.seed) for j in range(self.dim)]
        rows = min(_rows(self.dim), self.each)
        for start in range(0, self.each * self.scrambles, rows):
            yield np.array([column[start : start + rows] for column in columns]).T


Piece: TypeAlias = RandomPiece | SobolPiece | KeptSobolPiece


def random_pieces(dim: int, samples: int, seed: Seed) -> Iterator[Piece]:
    length = _piece_length(dim, samples)
    for index, start in enumerate(range(0, samples, length)):
        yield RandomPiece(dim, (*seed, index), min(length, samples - start))


def sobol_pieces(dim: int, each: int, scrambles: int, seed: Seed) -> Iterator[Piece]:
    """One scramble after another, of `each` points, which is a power of two."""
    directions = _directions(dim, each.bit_length() - 1)
    length = min(each, _piece_length(dim, each * scrambles))
    for scramble in range(scrambles):
        for start in range(0, each, length):
            yield SobolPiece(directions, (*seed, scramble), start, length)


def power_of_two_below(number: int) -> int:
    """The largest that is at most `number`, or else 1."""
    return 1 << max(number.bit_length() - 1, 0)


def _rows(dim: int) -> int:
    return min(BLOCK, max(_FEWEST_ROWS, power_of_two_below(_BLOCK_ENTRIES // dim)))


def _piece_length(dim: int, samples: int) -> int:
    rows = _rows(dim)
    return rows * min(_LONGEST_PIECE, power_of_two_below(samples // (rows * _PIECES)))


def _generator(seed: Seed) -> np.random.Generator:
    sequence = np.random.SeedSequence(seed[0], spawn_key=seed[1:])
    return np.random.Generator(np.random.SFC64(sequence))


@lru_cache(maxsize=KEPT_COLUMNS)
def _column(coordinate: int, each: int, scrambles: int, seed: Seed) -> Floats:
    row = _directions(coordinate + 1, each.bit_length() - 1)[coordinate:]
    pieces = (SobolPiece(row, (*seed, coordinate, run), 0, each) for run in range(scrambles))
    return np.concatenate([block[:, 0] for piece in pieces for block in piece.blocks()])


@lru_cache(maxsize=16)
def _directions(dim: int, digits: int) -> Digits:
    """The direction numbers of SciPy's first 2**digits points, a row for each coordinate.

    With them a piece can start anywhere. SciPy's engine takes a step for each point that it skips.
    """
    from scipy.stats import qmc

    if dim > qmc.Sobol.MAXDIM:
        raise ValueError(f"dim must be at most {qmc.Sobol.MAXDIM} for 'rqmc', not {dim}")
    if digits > _SOBOL_DIGITS:
        raise ValueError(f"samples must be at most 2**{_SOBOL_DIGITS} for each scramble")
    engine = qmc.Sobol(dim, scramble=False, bits=_SOBOL_DIGITS)
    directions = np.empty((dim, digits), np.uint64)
    for digit in range(digits):
        # In Gray's order, point 2**(digit + 1) - 1 is that direction number alone.
        engine.fast_forward((2 << digit) - 1 - engine.num_generated)
        directions[:, digit] = engine.random(1)[0] * 2.0**_BITS
    return directions


def _scrambled(directions: Digits, random: np.random.Generator) -> tuple[Digits, Digits]:
    """Matoušek's scramble: a random unit triangular matrix over GF(2), and a random shift."""
    dim, digits = directions.shape
    places = np.arange(_BITS - 1, _BITS - 1 - digits, -1).astype(np.uint64)
    noise = random.integers(1 << _BITS, size=(dim, digits + 1), dtype=np.uint64)
    diagonal = np.uint64(1) << places
    columns = diagonal | (noise[:, 1:] & (diagonal - np.uint64(1)))
    selected = (directions[:, :, None] >> places & np.uint64(1)) * columns[:, None, :]
    return np.bitwise_xor.reduce(selected, axis=2), noise[:, 0]
