"""Exponentials and Gaussians, multiplied by waves or by an error function."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

from derive.kernel.lemmas import lemma
from derive.kernel.operators.base_integrals import between, moment_of, with_derivatives
from derive.kernel.operators.integrands import positivity
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.poly import Poly, constant, read, single, to_term
from derive.language.binding import substitute
from derive.language.functions import Piecewise, cos, erf, exp, provided, sin, sqrt
from derive.language.logic import Ne
from derive.language.terms import ZERO, Term, infinity_sign, pi, total

WAVE = lemma(
    "Integral of a damped wave",
    r"\int e^{bx} \cos(kx + c) \, \mathrm{d}x"
    r" = e^{bx} \, \frac{b \cos(kx + c) + k \sin(kx + c)}{b^2 + k^2}",
    "For b and k not both 0. Each derivative in b brings a factor x.",
)
FOURIER = lemma(
    "Fourier transform of a Gaussian",
    r"\int_{-\infty}^\infty e^{-x^2/(2v)} \cos(kx + c) \, \mathrm{d}x"
    r" = \sqrt{2\pi v} \, e^{-vk^2/2} \cos c",
    "For v > 0. x may be shifted, and each derivative in the shift brings a factor x.",
)
PROBIT = lemma(
    "Gaussian average of the error function",
    r"\int_{-\infty}^\infty e^{-x^2/(2v)} \operatorname{erf}(kx + c) \, \mathrm{d}x"
    r" = \sqrt{2\pi v} \, \operatorname{erf} \frac{c}{\sqrt{1 + 2vk^2}}",
    "For v > 0. x may be shifted, and each derivative in the shift brings a factor x.",
)
_MAX_MOMENT = 4
_MAX_FACTORS = 24  # the square of the largest multiple of an angle that is expanded
_MAX_WAVES = 256


def _apart(piece: Piece, *ops: str) -> tuple[list[Term], int, dict[int, Term]] | None:
    """The factors with these operators and linear arguments, and the moment that is left."""
    chosen = frozenset(pair for pair in piece.monomial if pair[0].op in ops)
    moment = moment_of(replace(piece, monomial=piece.monomial - chosen)) if chosen else None
    if moment is None or moment[0] > _MAX_MOMENT:
        return None
    powers, factors = dict(chosen), []
    for atom in single(chosen).atoms:
        line = read(atom.args[0]).coefficients(piece.variable)
        if line is None or max(line) != 1 or not 0 < powers[atom] <= _MAX_FACTORS:
            return None
        factors += [atom] * int(powers[atom])
    waves = math.prod(power + 1 for power in powers.values())
    return (factors, *moment) if len(factors) <= _MAX_FACTORS and waves <= _MAX_WAVES else None


def _line(poly: Poly, x: Term) -> tuple[Term, Term]:
    """The slope and the intercept."""
    parts = poly.split(x)
    slope, start = (parts.get(key, constant(0)) for key in (frozenset({(x, 1)}), frozenset()))
    return to_term(slope), to_term(start)


def _waves(factors: list[Term], x: Term) -> list[tuple[Fraction, Term, Term]]:
    """Triples (w, k, c) such that the product is the sum of the w·cos(k·x + c)."""
    first, *others = (read(f.args[0]) - read(pi / 2) * (f.op == "sin") for f in factors)
    counts = Counter([to_term(first)])
    for other in others:
        before, counts = counts, Counter()
        for phase, count in before.items():
            for sign in (1, -1):
                counts[to_term(read(phase) + other * sign)] += count
    return [(Fraction(n, 2 ** len(others)), *_line(read(phase), x)) for phase, n in counts.items()]


def _under_gaussian(piece: Piece, n: int, exponent: dict[int, Term], average: Term) -> Term:
    """`average` is that of the other factor, in terms of the variable as the Gaussian's mean."""
    x, variance = piece.variable, -1 / (2 * exponent[2])
    tilted = substitute(average, {x: variance * x})
    value = sqrt(2 * pi * variance) * exp(variance * x**2 / 2) * tilted
    value = with_derivatives(value, {x: (read(exponent.get(1, ZERO)), n)})
    return provided(value, positivity(piece.scope, -read(exponent[2])))


def _fourier(piece: Piece) -> Term | None:
    found = _apart(piece, "sin", "cos") if piece.is_whole_space else None
    if found is None or found[2].keys() - {1} != {2}:
        return None
    (factors, n, exponent), x = found, piece.variable
    waves = [w * exp(k**2 / (4 * exponent[2])) * cos(k * x + c) for w, k, c in _waves(factors, x)]
    return _under_gaussian(piece, n, exponent, total(waves))


def _probit(piece: Piece) -> Term | None:
    found = _apart(piece, "erf") if piece.is_whole_space else None
    if found is None or found[2].keys() - {1} != {2} or len(found[0]) != 1:
        return None
    [factor], n, exponent = found
    k, _ = _line(read(factor.args[0]), piece.variable)
    return _under_gaussian(piece, n, exponent, erf(factor.args[0] / sqrt(1 - k**2 / exponent[2])))


def _damped(piece: Piece) -> Term | None:
    found = None if piece.is_whole_space else _apart(piece, "sin", "cos")
    if found is None or found[2].keys() - {1}:
        return None
    (factors, n, exponent), x = found, piece.variable
    rate, side = exponent.get(1, ZERO), sum(map(infinity_sign, piece.ends))
    parts = []
    for weight, k, c in _waves(factors, x):
        ends = [
            sign * exp(x * end) * (x * cos(k * end + c) + k * sin(k * end + c))
            for sign, end in zip((-1, 1), piece.ends, strict=True)
            if not infinity_sign(end)
        ]
        value = with_derivatives(total(ends) / (x**2 + k**2), {x: (read(rate), n)})
        if not side:
            flat = cos(c) * between(n, *piece.ends)
            moves = Ne(k if rate is ZERO else rate**2 + k**2, 0)
            value = Piecewise((value, moves), (flat, True))
        parts.append(weight * value)
    mean = total(parts)
    return provided(mean, positivity(piece.scope, read(rate) * -side)) if side else mean


CLOSED_FORMS["integral"] += [(WAVE, _damped), (FOURIER, _fourier), (PROBIT, _probit)]
