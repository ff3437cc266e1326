"""Recognising polynomial weights on geometric, exponential and binomial terms."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product as pairs_of

from derive.kernel.algebra.factors import canonical, exponent_of, exponential_part, inverse
from derive.kernel.algebra.poly import Poly, multiply_all, of, read, single, slope_of, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint, RejectedError
from derive.language.binding import substitute
from derive.language.functions import binomial, exp, factorial, sqrt
from derive.language.logic import Eq, Ne
from derive.language.terms import ONE, ZERO, Operand, Term, infinity_sign, product, total
from derive.prover.hints.entries import Finder, infinite_ends, part, table
from derive.theories import Entry, Lambda, sums
from derive.theories.sums import PowerSeries

MAX_DEGREE = 24  # of a polynomial weight
MAX_SKIPPED = 40  # terms before the first, or after the last
_FACTORIALS = ("gamma", "binomial")


@dataclass(frozen=True)
class Shape:
    """A piece as weight × rising × falling. A step multiplies rising by x, divides falling by y."""

    piece: Piece
    weight: Poly
    rising: Term
    falling: Term
    x: Term
    y: Term

    def at(self, term: Term, index: Term) -> Term:
        return substitute(term, {self.piece.variable: index})

    @property
    def is_series(self) -> bool:
        return bool(infinity_sign(self.piece.ends[1]))

    @property
    def values(self) -> dict[str, Term | Lambda]:
        """Of the variables that the entries of the table share."""
        (first, last), k = self.piece.ends, (self.piece.variable,)
        powers = {"g": Lambda(k, self.rising), "h": Lambda(k, self.falling)}
        return {"m": first, "n": last, "x": self.x, "y": self.y, **powers}


def shape_of(piece: Piece) -> Shape | None:
    if infinity_sign(piece.ends[0]) or any(a.op in ("index", "apply") for a, _ in piece.monomial):
        return None
    return piece.scope.remember(("shape", piece.atom, piece.variable), lambda: _shape(piece))


def _shape(piece: Piece) -> Shape | None:
    k, whole = piece.variable, single(piece.monomial)
    rising, falling, xs, ys = (list[Term]() for _ in range(4))
    rest = piece.monomial - exponential_part(piece.monomial)
    if exponent := exponent_of(piece.monomial):
        if (slope := slope_of(exponent, k)) is None:
            return None
        rising.append(exp(to_term(exponent)))
        xs.append(exp(to_term(slope)))
    for atom in (atom for atom in whole.atoms if atom.op == "pow"):
        base, power = atom.args[0], dict(piece.monomial)[atom]
        if k in base.free or (slope := slope_of(read(atom.args[1]), k)) is None:
            return None
        if power < 0 and not piece.scope.holds(Ne(base, 0)):
            return None
        rest -= {(atom, power)}
        step = slope * power
        falls = (step.rational or 0) < 0 < power and not infinity_sign(piece.ends[1])
        (falling if falls else rising).append(to_term(of(atom, power)))
        (ys if falls else xs).append(base ** to_term(-step if falls else step))
    if piece.scope.gaps_of([*xs, *ys]):
        return None
    x, y = (argument(piece.scope, product(ratios)) for ratios in (xs, ys))
    return Shape(piece, single(rest), product(rising), product(falling), x, y)


def _by_differences(
    shape: Shape, entry: Entry, weight: Poly, start: Term, scale: Term = ONE, **values: Operand
) -> Iterator[Hint]:
    """The weight at start + j, if it is a polynomial, as a combination of the binomial(j, i)."""
    degrees = weight.coefficients(shape.piece.variable)
    if not degrees or max(degrees) > MAX_DEGREE:
        return
    row = [shape.at(to_term(weight), start + j) for j in range(max(degrees) + 1)]
    differences = [
        total([(-1) ** (i - j) * math.comb(i, j) * row[j] for j in range(i + 1)])
        for i in range(len(row))
    ]
    values = shape.values | values
    yield table(*(part(entry, scale * d, i=i, **values) for i, d in enumerate(differences)))


def _polynomial(piece: Piece) -> Iterator[Hint]:
    first, last = piece.ends
    if not piece.monomial and not any(infinite_ends(piece)):
        yield table(part(sums.CONSTANT, m=first, n=last))
    elif (
        (shape := shape_of(piece))
        and not shape.is_series
        and piece.scope.holds(Eq(shape.x, shape.y))
    ):
        scale = shape.at(shape.rising * shape.falling, first)
        yield from _by_differences(shape, sums.POLYNOMIAL, shape.weight, first, scale)


def _geometric(piece: Piece) -> Iterator[Hint]:
    if (shape := shape_of(piece)) is not None and shape.x is not shape.y:
        entry = sums.GEOMETRIC_SERIES if shape.is_series else sums.GEOMETRIC_SUM
        yield from _by_differences(shape, entry, shape.weight, piece.ends[0])


def _factorial_arguments(shape: Shape) -> Iterator[Term]:
    for atom in (atom for atom in shape.weight.atoms if atom.op in _FACTORIALS):
        yield atom.args[-1]


def _skipped(shape: Shape, end: Term) -> list[int]:
    """Guesses at how many terms of the full sum lie beyond this end."""
    values = [
        shape.piece.scope.value(shape.at(inner, end)).rational
        for inner in _factorial_arguments(shape)
        if shape.piece.variable in inner.free
    ]
    near = {int(value) + step for value in values if value is not None for step in (-1, 0, 1)}
    return sorted(count for count in near if 0 <= count <= MAX_SKIPPED)


def _against(
    shape: Shape, entry: Entry, coefficient: Callable[[Term], Term], c: int, **values: Operand
) -> Iterator[Hint]:
    """If the weight is a polynomial times coefficient(j), where j = k - first + c."""
    piece, origin = shape.piece, shape.piece.ends[0] - c
    template = coefficient(piece.variable - origin)
    try:
        if piece.inside.gaps(template):
            return
        weight = canonical(shape.weight * inverse(piece.inside.value(template)))
    except RejectedError:
        return
    yield from _by_differences(shape, entry, weight, origin, c=c, **values)


def _power_series(shape: Shape, series: PowerSeries, c: int, a: Term = ZERO) -> Iterator[Hint]:
    def coefficient(j: Term) -> Term:
        return substitute(series.coefficient(sums.k), {sums.k: j, sums.a: a})

    return _against(shape, series.tail if c else series.whole, coefficient, c, a=a)


def _exponential(piece: Piece) -> Iterator[Hint]:
    if (shape := shape_of(piece)) is not None and shape.is_series:
        for before in _skipped(shape, piece.ends[0]):
            yield from _power_series(shape, sums.EXPONENTIAL, before)


def _every_other(piece: Piece) -> Iterator[Hint]:
    """The even or the odd terms of the exponential series, with or without alternating signs."""
    if (shape := shape_of(piece)) is None or not shape.is_series:
        return
    scope, (first, _), k = piece.scope, piece.ends, piece.variable
    for odd in (False, True) if any(atom.op == "gamma" for atom in shape.weight.atoms) else ():
        ratio = canonical(shape.weight * piece.inside.value(factorial(2 * (k - first) + int(odd))))
        for sign in (1, -1) if ratio.rational is not None else ():
            if scope.holds(sign * shape.x >= 0):
                values = shape.values | {"x": _either_root(scope.value(sqrt(sign * shape.x)))}
                yield table(part(sums.EVERY_OTHER[sign < 0, odd], ratio, "", **values))


def _either_root(size: Poly) -> Term:
    """A square root without the magnitudes in it, for use in an even function."""
    if len(size.terms) != 1:
        return to_term(size)
    [(monomial, value)] = size.terms.items()
    factors = (read(a.args[0]) ** int(p) if a.op == "abs" else of(a, p) for a, p in monomial)
    return to_term(multiply_all(factors) * value)


def _binomial_theorem(piece: Piece) -> Iterator[Hint]:
    if (shape := shape_of(piece)) is None or shape.is_series:
        return
    for before, after in pairs_of(*(_skipped(shape, end) for end in piece.ends)):
        size = argument(piece.scope, piece.ends[1] - piece.ends[0] + before + after)
        entry = sums.PART_OF_BINOMIAL_THEOREM if before or after else sums.BINOMIAL_THEOREM
        yield from _against(shape, entry, partial(binomial, size), before, d=after)


def _binomial_series(piece: Piece) -> Iterator[Hint]:
    if (shape := shape_of(piece)) is None or not shape.is_series:
        return
    for before, atom in pairs_of(_skipped(shape, piece.ends[0]), shape.weight.atoms):
        if atom.op not in _FACTORIALS:
            continue
        top = argument(piece.scope, shape.at(atom.args[0], piece.ends[0] - before))
        if piece.variable not in atom.args[0].free:
            yield from _power_series(shape, sums.BINOMIAL, before, top)
            continue
        for a in (top - step for step in (0, 1, 2) if piece.scope.holds(top - step > 0)):
            yield from _power_series(shape, sums.NEGATIVE_BINOMIAL, before, a)


FINDERS: list[Finder] = [
    _polynomial,
    _geometric,
    _exponential,
    _every_other,
    _binomial_theorem,
    _binomial_series,
]
