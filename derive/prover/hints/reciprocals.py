"""Recognising sums in the reciprocals and the logarithms of linear terms."""

from collections.abc import Iterator

from derive.kernel.algebra.poly import MINUS_ONE, Poly, of, read, scaled, single, slope_of, to_term
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint
from derive.language.binding import substitute
from derive.language.terms import ONE
from derive.prover.hints.entries import Finder, infinite_ends, part, table
from derive.prover.hints.series import MAX_DEGREE, MAX_SKIPPED, Shape, shape_of
from derive.theories import sums

_MAX_POLES = 8  # counted with their orders


def _poles(shape: Shape) -> list[tuple[Poly, Poly, int]] | None:
    """If the weight is a product of (slope × (k + offset))**-order: each k + offset, too."""
    [monomial], found = shape.weight.terms, []
    for atom in shape.weight.atoms:
        base = read(atom.args[0]) if atom.op == "group" else of(atom)
        slope, order = slope_of(base, shape.piece.variable), -int(dict(monomial)[atom])
        if slope is None or not slope.rational or not 0 < order <= MAX_DEGREE:
            return None
        found.append((slope, base * (1 / slope.offset), order))
    return found


def _one_pole(piece: Piece) -> Iterator[Hint]:
    shape = shape_of(piece)
    if shape is None or not shape.is_series or len(poles := _poles(shape) or []) != 1:
        return
    [(slope, monic, order)], first = poles, piece.ends[0]
    start, scale = shape.at(to_term(monic), first), 1 / to_term(slope) ** order
    if order > 1 and shape.x in (ONE, MINUS_ONE):
        entry = sums.ONE_POLE[shape.x is MINUS_ONE]
        yield table(part(entry, scale * shape.at(shape.rising, first), i=order, m=first, u=start))
    elif order == 1 and (skipped := piece.scope.value(start).rational) in range(1, MAX_SKIPPED):
        yield table(part(sums.LOGARITHMIC, scale, "", c=skipped, **shape.values))


def _partial_fractions(piece: Piece) -> Iterator[Hint]:
    shape, first = shape_of(piece), piece.ends[0]
    poles = [] if shape is None else _poles(shape) or []
    degree = sum(order for _, _, order in poles)
    if shape is None or len(poles) < 2 or degree > _MAX_POLES:
        return
    (a, u, _), (b, v, _) = poles[:2]
    if degree == 2 and shape.is_series and shape.x in (ONE, MINUS_ONE):
        # Each fraction by itself would not converge absolutely.
        starts = {"u": shape.at(to_term(u), first), "v": shape.at(to_term(v), first)}
        scale = shape.at(shape.rising, first) / to_term(a * b)
        yield table(part(sums.TWO_POLES[shape.x is MINUS_ONE], scale, "", m=first, **starts))
    elif not piece.scope.gaps(1 / (distance := to_term(v - u))):
        whole = single(piece.monomial)
        without = (to_term(scaled(whole, {atom: 1})) for atom in shape.weight.atoms[:2])
        scales = (1 / (to_term(slope) * distance) for slope in (-a, b))
        yield "partial fractions", *zip(scales, without, strict=True)


def _logarithms(piece: Piece) -> Iterator[Hint]:
    """The sum of log(slope × k + offset), which is the logarithm of a rising factorial."""
    atom, k, (first, last) = to_term(single(piece.monomial)), piece.variable, piece.ends
    if atom.op != "log" or any(infinite_ends(piece)):
        return
    if (slope := slope_of(read(atom.args[0]), k)) is not None and slope.rational:
        size, falls = abs(slope.offset), slope.offset < 0
        least = substitute(atom.args[0], {k: last if falls else first}) / size
        yield table(part(sums.LOGARITHMS[falls], m=first, n=last, s=size, u=least))


FINDERS: list[Finder] = [_one_pole, _partial_fractions, _logarithms]
