"""Closed forms of sums in the reciprocals and the logarithms of linear terms."""

import math

from derive.kernel.lemmas import lemma
from derive.kernel.operators.gammas import POLYGAMMA_SERIES, RECURRENCE
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.operators.series import MAX_DEGREE, MAX_SKIPPED, Shape, shape_of, slope_of
from derive.kernel.poly import MINUS_ONE, Poly, of, read, scaled, single, to_term
from derive.language.binding import substitute
from derive.language.functions import Piecewise, gamma, log, polygamma, provided
from derive.language.logic import Eq
from derive.language.terms import ONE, Term, infinity_sign, number, total

LOGARITHMIC = lemma(
    "Logarithmic series", r"\sum_{k=1}^{\infty} \frac{x^k}{k} = -\log(1 - x)", "For |x| < 1."
)
PARTIAL_FRACTIONS = lemma(
    "Partial fractions",
    r"\frac{1}{u v} = \frac{1}{v - u} \left(\frac{1}{u} - \frac{1}{v}\right)",
    "For distinct nonzero u and v. Where v - u is constant, the series telescopes.",
)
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


def _one_pole(piece: Piece) -> tuple[Shape, Term, Term, int] | None:
    """A series as scale × the sum of x**j / (start + j)**order, from j = 0."""
    shape = shape_of(piece)
    if shape is None or not shape.is_series or len(poles := _poles(shape) or []) != 1:
        return None
    [(slope, monic, order)] = poles
    start = shape.at(to_term(monic), piece.ends[0])
    return shape, shape.scale / to_term(slope) ** order, start, order


def _logarithmic(piece: Piece) -> Term | None:
    if (found := _one_pole(piece)) is None:
        return None
    shape, scale, start, order = found
    x, first = shape.x, piece.scope.value(start).rational
    if order != 1 or first is None or first not in range(1, MAX_SKIPPED):
        return None
    head = total([x**j / j for j in range(1, int(first))])
    value = Piecewise((1 / start, Eq(x, 0)), ((-log(1 - x) - head) / x ** number(first), True))
    return shape.converging(scale * value)


def _hurwitz(piece: Piece) -> Term | None:
    if (found := _one_pole(piece)) is None:
        return None
    shape, scale, start, order = found

    def zeta(u: Term) -> Term:
        return MINUS_ONE**order * polygamma(order - 1, u) / math.factorial(order - 1)

    if order == 1 or shape.x not in (ONE, MINUS_ONE):
        return None
    value = zeta(start) if shape.x is ONE else (zeta(start / 2) - zeta((start + 1) / 2)) / 2**order
    return provided(scale * value, start > 0)


def _partial_fractions(piece: Piece) -> Term | None:
    shape, k = shape_of(piece), piece.variable
    poles = [] if shape is None else _poles(shape) or []
    degree = sum(order for _, _, order in poles)
    if shape is None or len(poles) < 2 or degree > _MAX_POLES:
        return None
    u, v = poles[0][1], poles[1][1]
    whole, distance = single(piece.monomial), to_term(v - u)
    if degree == 2 and shape.is_series and shape.x in (ONE, MINUS_ONE):
        # Each fraction by itself would not converge absolutely.
        a, b = (shape.at(to_term(monic), piece.ends[0]) for monic in (u, v))

        def between(a: Term, b: Term) -> Term:
            return polygamma(0, b) - polygamma(0, a)

        alternating = (between(a / 2, b / 2) - between((a + 1) / 2, (b + 1) / 2)) / 2
        value = between(a, b) if shape.x is ONE else alternating
        scale = shape.scale / to_term(poles[0][0] * poles[1][0])
        return provided(scale * value / distance, (a > 0) & (b > 0))
    if piece.scope.gaps(1 / distance):
        return None
    parts = [
        Term("sum", (to_term(scaled(whole, {atom: 1})), k, *piece.ends)) / to_term(slope)
        for atom, (slope, _, _) in zip(shape.weight.atoms[:2], poles, strict=False)
    ]
    return (parts[1] - parts[0]) / distance


def _logarithms(piece: Piece) -> Term | None:
    """The sum of log(slope × k + offset), which is the logarithm of a rising factorial."""
    atom, k = to_term(single(piece.monomial)), piece.variable
    if atom.op != "log" or any(map(infinity_sign, piece.ends)):
        return None
    slope = slope_of(read(atom.args[0]), k)
    if slope is None or not slope.rational:
        return None
    size, (first, last) = number(abs(slope.offset)), piece.ends
    least = substitute(atom.args[0], {k: first if slope.offset > 0 else last}) / size
    count = last - first + 1
    return provided(count * log(size) + log(gamma(least + count) / gamma(least)), least > 0)


CLOSED_FORMS["sum"] += [
    (POLYGAMMA_SERIES, _hurwitz),
    (LOGARITHMIC, _logarithmic),
    (PARTIAL_FRACTIONS, _partial_fractions),
    (RECURRENCE, _logarithms),
]
