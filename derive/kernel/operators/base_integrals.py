"""The table of base integrals, to which linearity and substitution reduce the others."""

import math
from collections.abc import Callable
from typing import TypeAlias

from derive.kernel.factors import canonical, exponent_of, exponential_part, inverse, is_zero
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.operators.derivatives import derivative
from derive.kernel.operators.integrands import Shape, degree_of, positivity, shape_of, sign_in
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.poly import UNIT, Poly, constant, multiply_all, read, single, to_term
from derive.language.binding import fresh, substitute
from derive.language.functions import Piecewise, erf, exp, gamma, provided, sqrt
from derive.language.logic import Ne, all_of
from derive.language.terms import ONE, ZERO, Term, infinity_sign, number, oo, pi, total

GAUSSIAN = lemma(
    "Gaussian integral",
    r"\int_{-\infty}^{\infty} x^{2k} e^{-x^2/(2v)} \, \mathrm{d}x = (2k-1)!! \, v^k \sqrt{2\pi v}",
    "For v > 0 and whole k ≥ 0. Odd moments vanish, and x may be shifted.",
)
ERROR_FUNCTION = lemma(
    "Incomplete Gaussian integral",
    r"\int_0^t e^{-x^2} \, \mathrm{d}x = \frac{\sqrt{\pi}}{2} \operatorname{erf} t",
    "Higher moments follow by parts, and x may be shifted and scaled.",
)
EXPONENTIAL = lemma(
    "Integral of an exponential",
    r"\int x^n e^{bx} \, \mathrm{d}x"
    r" = e^{bx} \sum_{k=0}^n \frac{(-1)^k \, n! \, x^{n-k}}{(n-k)! \, b^{k+1}}",
    "For b ≠ 0 and whole n ≥ 0. The right side vanishes at an infinite end where bx → -∞.",
)
GAMMA = lemma(
    "Gamma integral",
    r"\int_0^\infty x^{s-1} e^{-bx^c} \, \mathrm{d}x = \frac{\Gamma(s/c)}{|c| \, b^{s/c}}",
    "For b > 0 and s/c > 0. Each derivative in s brings a factor log x.",
)
BETA = lemma(
    "Beta integral",
    r"\int_0^1 x^{p-1} (1-x)^{q-1} \, \mathrm{d}x"
    r" = \int_0^\infty \frac{x^{p-1}}{(1+x)^{p+q}} \, \mathrm{d}x"
    r" = \frac{\Gamma(p) \Gamma(q)}{\Gamma(p+q)}",
    "For p > 0 and q > 0. Derivatives in p and q bring logs, and a power may stand for x.",
)
POWER = lemma(
    "Integral of a power",
    r"\int_a^b x^n \, \mathrm{d}x = \frac{b^{n+1} - a^{n+1}}{n+1}",
    "For whole n ≥ 0.",
)
_MAX_MOMENT, _MAX_LOGS = 64, 4

Entry: TypeAlias = tuple[Lemma, Callable[[Piece], Term | None]]


def moment_of(piece: Piece) -> tuple[int, dict[int, Term]] | None:
    """For x**n · exp(a polynomial in x): n, and that polynomial's coefficients by degree."""
    rest = single(piece.monomial - exponential_part(piece.monomial))
    degrees = rest.coefficients(piece.variable)
    exponent = exponent_of(piece.monomial).coefficients(piece.variable)
    if degrees is None or exponent is None or max(degrees) > _MAX_MOMENT:
        return None
    simplest = {degree: canonical(value) for degree, value in exponent.items()}
    return max(degrees), {degree: to_term(value) for degree, value in simplest.items() if value}


def _normal(piece: Piece) -> tuple[int, Term, Term, Term, Term] | None:
    """For x**n · height · exp(-(x - mean)²/(2·variance)): those four, and that it decays."""
    shape = moment_of(piece)
    if shape is None or shape[1].keys() - {1} != {2}:
        return None
    n, exponent = shape
    variance = -1 / (2 * exponent[2])
    mean = exponent.get(1, ZERO) * variance
    decays = positivity(piece.scope, -read(exponent[2]))
    return n, exp(exponent.get(1, ZERO) * mean / 2), mean, variance, decays


def _gaussian(piece: Piece) -> Term | None:
    if not piece.is_whole_space or (normal := _normal(piece)) is None:
        return None
    n, height, mean, variance, decays = normal
    moment = [
        math.comb(n, k) * math.prod(range(1, k, 2)) * mean ** (n - k) * variance ** (k // 2)
        for k in range(0, n + 1, 2)
    ]
    return provided(sqrt(2 * pi * variance) * height * total(moment), decays)


def _incomplete_gaussian(piece: Piece) -> Term | None:
    if piece.is_whole_space or (normal := _normal(piece)) is None:
        return None
    n, height, mean, variance, decays = normal

    def primitive(end: Term) -> Term:
        side, t = infinity_sign(end), end - mean
        area = sqrt(pi * variance / 2) * (number(side) if side else erf(t / sqrt(2 * variance)))
        edge = ZERO if side else -variance * exp(-(t**2) / (2 * variance))
        central = [area, edge]
        for k in range(2, n + 1):
            boundary = ZERO if side else t ** (k - 1) * edge
            central.append(boundary + (k - 1) * variance * central[k - 2])
        return total([math.comb(n, k) * mean ** (n - k) * central[k] for k in range(n + 1)])

    return provided(height * (primitive(piece.ends[1]) - primitive(piece.ends[0])), decays)


def _exponential(piece: Piece) -> Term | None:
    shape = moment_of(piece)
    if shape is None or piece.is_whole_space or shape[1].keys() != {1}:
        return None
    n, rate = shape[0], shape[1][1]

    def primitive(end: Term) -> Term:
        if infinity_sign(end):
            return ZERO
        parts = [(-1) ** k * math.perm(n, k) * end ** (n - k) / rate**k for k in range(n + 1)]
        return exp(rate * end) * total(parts) / rate

    value = primitive(piece.ends[1]) - primitive(piece.ends[0])
    if side := sum(map(infinity_sign, piece.ends)):
        return provided(value, positivity(piece.scope, read(rate) * -side))
    return Piecewise((value, Ne(rate, 0)), (between(n, *piece.ends), True))


def between(n: int, lower: Term, upper: Term) -> Term:
    return (upper ** (n + 1) - lower ** (n + 1)) / (n + 1)


def _power(piece: Piece) -> Term | None:
    shape = moment_of(piece)
    if shape is None or shape[1] or any(map(infinity_sign, piece.ends)):
        return None
    return between(shape[0], *piece.ends)


def with_derivatives(value: Term, exponents: dict[Term, tuple[Poly, int]]) -> Term:
    """Differentiate so many times in each symbol, and then fill in its value."""
    for exponent, (_, count) in exponents.items():
        for _ in range(count):
            value = derivative(value, exponent)
    return substitute(value, {name: to_term(poly) for name, (poly, _) in exponents.items()})


def _from_zero(piece: Piece) -> tuple[Shape, Poly, int] | None:
    """For x**(s - 1) · log(x)**k · a rest, on a range that starts at 0: the rest, s and k."""
    if piece.ends[0] is not ZERO:
        return None
    x, shape = read(piece.variable), shape_of(piece.inside, piece.monomial, piece.variable)
    if shape is None or sum(shape.logs.values()) > _MAX_LOGS:
        return None
    return shape, shape.powers.pop(x, constant(0)) + 1, shape.logs.pop(x, 0)


def _gamma(piece: Piece) -> Term | None:
    if piece.ends[1] is not oo or (found := _from_zero(piece)) is None:
        return None
    (rest, s, logs), scope, x = found, piece.scope, piece.variable
    if rest.powers or rest.logs or len(rest.exponent) != 1:
        return None
    [(moving, rate)] = rest.exponent.items()
    c = degree_of(piece.inside, moving, x)
    if c is None or not (side := sign_in(scope, c)):
        return None
    ratio = x / to_term(c)
    value = rest.sign * gamma(ratio) * to_term(-rate) ** -ratio / to_term(c * side)
    converges = all_of([positivity(scope, -rate), positivity(scope, s * side)])
    return provided(with_derivatives(value, {x: (s, logs)}), converges)


def _binomial(rest: Shape) -> tuple[Poly, Poly, int] | None:
    """For base**r · log(base)**k: those three. The base may have been factored."""
    bases = [*dict.fromkeys([*rest.powers, *rest.logs])]
    if rest.exponent or not bases or (rest.logs and len(bases) > 1):
        return None
    first, *others = (rest.powers.get(base, constant(0)) for base in bases)
    if not all(is_zero(other - first) for other in others):
        return None
    return multiply_all(bases), first, sum(rest.logs.values())


def _beta(piece: Piece) -> Term | None:
    """x**(s - 1) · (a + b·x**c)**r, up to 1 where a + b = 0, or else up to ∞."""
    if piece.ends[1] not in (ONE, oo) or (found := _from_zero(piece)) is None:
        return None
    (rest, s, logs), scope, x = found, piece.scope, piece.variable
    if (binomial := _binomial(rest)) is None:
        return None
    base, r, base_logs = binomial
    parts = base.split(x)
    if len(parts) != 2 or UNIT not in parts:
        return None
    a, [(moving, b)] = parts.pop(UNIT), parts.items()
    c = degree_of(piece.inside, moving, x)
    if c is None or not scope.has_sign(c, ">"):
        return None
    y = fresh(x, piece.atom.free | {x})
    p, value = x / to_term(c), rest.sign * to_term(a) ** y / to_term(c)
    if piece.ends[1] is oo:
        value *= to_term(a * inverse(b)) ** p * gamma(p) * gamma(-y - p) / gamma(-y)
        positive = [a, b, s, -r * c - s]
    elif is_zero(a + b):
        value *= gamma(p) * gamma(y + 1) / gamma(p + y + 1)
        positive = [a, s, r + 1]
    else:
        return None
    converges = all_of(positivity(scope, poly) for poly in positive)
    return provided(with_derivatives(value, {x: (s, logs), y: (r, base_logs)}), converges)


BASE_INTEGRALS: list[Entry] = [
    (GAUSSIAN, _gaussian),
    (POWER, _power),
    (EXPONENTIAL, _exponential),
    (ERROR_FUNCTION, _incomplete_gaussian),
    (GAMMA, _gamma),
    (BETA, _beta),
]
CLOSED_FORMS["integral"] += BASE_INTEGRALS
