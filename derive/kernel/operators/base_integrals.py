"""The table of base integrals, to which linearity reduces the others."""

import math

from derive.kernel.factors import canonical, exponent_of, exponential_part
from derive.kernel.lemmas import lemma
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.poly import single, to_term
from derive.language.functions import exp, provided, sqrt
from derive.language.terms import ZERO, Term, infinity_sign, oo, pi, total

GAUSSIAN = lemma(
    "Gaussian integral",
    r"\int_{-\infty}^{\infty} x^{2k} e^{-x^2/(2v)} \, \mathrm{d}x = (2k-1)!! \, v^k \sqrt{2\pi v}",
    "For v > 0 and whole k ≥ 0. Odd moments vanish, and x may be shifted.",
)
GAMMA = lemma(
    "Gamma integral",
    r"\int_0^\infty x^n e^{-bx} \, \mathrm{d}x = \frac{n!}{b^{n+1}}",
    "For b > 0 and whole n ≥ 0.",
)
POWER = lemma(
    "Integral of a power",
    r"\int_a^b x^n \, \mathrm{d}x = \frac{b^{n+1} - a^{n+1}}{n+1}",
    "For whole n ≥ 0.",
)
_MAX_MOMENT = 64


def _shape(piece: Piece) -> tuple[int, dict[int, Term]] | None:
    """For x**n · exp(a polynomial in x): n, and that polynomial's coefficients by degree."""
    rest = single(piece.monomial - exponential_part(piece.monomial))
    degrees = rest.coefficients(piece.variable)
    exponent = exponent_of(piece.monomial).coefficients(piece.variable)
    if degrees is None or exponent is None or max(degrees) > _MAX_MOMENT:
        return None
    simplest = {degree: canonical(value) for degree, value in exponent.items()}
    return max(degrees), {degree: to_term(value) for degree, value in simplest.items() if value}


def _gaussian(piece: Piece) -> Term | None:
    shape = _shape(piece)
    if shape is None or not piece.is_whole_space or shape[1].keys() - {1} != {2}:
        return None
    n, exponent = shape
    variance = -1 / (2 * exponent[2])
    mean = exponent.get(1, ZERO) * variance
    moment = [
        math.comb(n, k) * math.prod(range(1, k, 2)) * mean ** (n - k) * variance ** (k // 2)
        for k in range(0, n + 1, 2)
    ]
    mass = sqrt(2 * pi * variance) * exp(exponent.get(1, ZERO) * mean / 2)
    return provided(mass * total(moment), exponent[2] < 0)


def _gamma(piece: Piece) -> Term | None:
    shape = _shape(piece)
    if shape is None or piece.ends != (ZERO, oo) or shape[1].keys() != {1}:
        return None
    n, exponent = shape
    return provided(math.factorial(n) / (-exponent[1]) ** (n + 1), exponent[1] < 0)


def _power(piece: Piece) -> Term | None:
    shape = _shape(piece)
    if shape is None or shape[1] or any(map(infinity_sign, piece.ends)):
        return None
    (lower, upper), n = piece.ends, shape[0]
    return (upper ** (n + 1) - lower ** (n + 1)) / (n + 1)


CLOSED_FORMS["integral"] += [(GAUSSIAN, _gaussian), (GAMMA, _gamma), (POWER, _power)]
