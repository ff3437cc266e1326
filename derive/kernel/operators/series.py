"""Closed forms of sums: polynomial weights on geometric, exponential and binomial terms."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product as pairs_of

from derive.kernel.factors import canonical, exponent_of, exponential_part, inverse
from derive.kernel.lemmas import lemma
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.operators.ring import argument
from derive.kernel.poly import Poly, multiply_all, of, read, single, to_term
from derive.kernel.proofs import RejectedError
from derive.language.binding import substitute
from derive.language.functions import (
    Piecewise,
    binomial,
    cos,
    cosh,
    exp,
    factorial,
    gamma,
    provided,
    sin,
    sinh,
    sqrt,
)
from derive.language.logic import Eq, Ne
from derive.language.terms import ZERO, Term, infinity_sign, number, product, total

POLYNOMIAL = lemma(
    "Sum of a polynomial",
    r"\sum_{k=0}^{n} \binom{k}{m} = \binom{n+1}{m+1}",
    "For whole m, n ≥ 0. Every polynomial in k is a combination of these terms.",
)
GEOMETRIC = lemma(
    "Geometric series",
    r"\sum_{k=0}^{\infty} \binom{k}{m} x^k = \frac{x^m}{(1-x)^{m+1}}",
    "For |x| < 1 and whole m ≥ 0. A finite sum is the difference of two tails, for any x ≠ 1.",
)
EXPONENTIAL = lemma(
    "Exponential series",
    r"\sum_{k=0}^{\infty} \frac{x^k}{k!} = e^x",
    "For real x. It may be differentiated term by term.",
)
TRIGONOMETRIC = lemma(
    "Series of the cosine and the sine",
    r"\cos x = \sum_{k=0}^{\infty} \frac{(-1)^k x^{2k}}{(2k)!}, \quad"
    r" \sin x = \sum_{k=0}^{\infty} \frac{(-1)^k x^{2k+1}}{(2k+1)!}",
    "For real x; without the signs, they give cosh and sinh.",
)
BINOMIAL_THEOREM = lemma(
    "Binomial theorem",
    r"\sum_{k=0}^{n} \binom{n}{k} x^k y^{n-k} = (x+y)^n",
    "For whole n ≥ 0. It may be differentiated term by term.",
)
BINOMIAL_SERIES = lemma(
    "Binomial series",
    r"\sum_{k=0}^{\infty} \binom{a}{k} x^k = (1+x)^a",
    "For real a and |x| < 1. It may be differentiated term by term.",
)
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
    def scale(self) -> Term:
        """The piece is weight × scale × x**(k - first) × y**(last - k)."""
        first, last = self.piece.ends
        return self.at(self.rising, first) * self.at(self.falling, last)

    @property
    def is_series(self) -> bool:
        return bool(infinity_sign(self.piece.ends[1]))

    def converging(self, value: Term) -> Term:
        return provided(value, (self.x < 1) & (self.x > -1))


def slope_of(poly: Poly, k: Term) -> Poly | None:
    """The coefficient of k, if it is linear in k."""
    degrees = poly.coefficients(k)
    return degrees[1] if degrees is not None and degrees.keys() - {0} == {1} else None


def shape_of(piece: Piece) -> Shape | None:
    return piece.scope.remember(("shape", piece.atom, piece.variable), lambda: _shape(piece))


def _shape(piece: Piece) -> Shape | None:
    k, whole = piece.variable, single(piece.monomial)
    if infinity_sign(piece.ends[0]) or any(a.op in ("index", "apply") for a in whole.atoms):
        return None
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


def _differences(shape: Shape, weight: Poly, start: Term) -> list[Term] | None:
    """The d[m] for which the weight at start + j is the sum of d[m] × binomial(j, m)."""
    degrees = weight.coefficients(shape.piece.variable)
    if not degrees or max(degrees) > MAX_DEGREE:
        return None
    values = [shape.at(to_term(weight), start + j) for j in range(max(degrees) + 1)]
    return [
        total([(-1) ** (m - j) * math.comb(m, j) * values[j] for j in range(m + 1)])
        for m in range(len(values))
    ]


def _choose(top: Term, m: int) -> Term:
    return product([top - j for j in range(m)]) / math.factorial(m)


def _polynomial(piece: Piece) -> Term | None:
    shape, (first, last) = shape_of(piece), piece.ends
    if shape is None or shape.is_series or not piece.scope.holds(Eq(shape.x, shape.y)):
        return None
    if (differences := _differences(shape, shape.weight, first)) is None:
        return None
    sums = [d * _choose(last - first + 1, m + 1) for m, d in enumerate(differences)]
    return shape.at(shape.rising * shape.falling, first) * total(sums)


def _geometric(piece: Piece) -> Term | None:
    shape, (first, last) = shape_of(piece), piece.ends
    if shape is None or shape.x is shape.y:
        return None
    x, y, powers = shape.x, shape.y, shape.rising * shape.falling

    def tail(start: Term) -> Term | None:
        if (differences := _differences(shape, shape.weight, start)) is None:
            return None
        return total([d * x**m / (y - x) ** (m + 1) for m, d in enumerate(differences)])

    if (whole := tail(first)) is None:
        return None
    whole = y * shape.at(powers, first) * whole
    if shape.is_series or (unwanted := tail(last + 1)) is None:
        return shape.converging(whole)
    return provided(whole - x * shape.at(powers, last) * unwanted, Ne(x, y))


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
    shape: Shape,
    template: Callable[[Term], Term],
    moment: Callable[[int], Term],
    before: int,
    after: int = 0,
) -> Term | None:
    """The piece, if its weight is a polynomial times template(j), where j = k - first + before.

    moment(m) is the sum over all j of binomial(j, m) × template(j) × x**j × y**(n - j).
    """
    piece, x, y = shape.piece, shape.x, shape.y
    (first, last), k = piece.ends, piece.variable
    origin = first - before
    try:
        if piece.inside.gaps(template(k - origin)):
            return None
        weight = canonical(shape.weight * inverse(piece.inside.value(template(k - origin))))
    except RejectedError:
        return None
    if (differences := _differences(shape, weight, origin)) is None:
        return None
    n = ZERO if shape.is_series else last - origin + after
    skipped = [*map(number, range(before)), *(n - j for j in range(after))]
    extra = [
        shape.at(to_term(weight), origin + j) * template(j) * x**j * y ** (n - j) for j in skipped
    ]
    full = total([d * moment(m) for m, d in enumerate(differences)])
    value = shape.scale * (full - total(extra)) / (x**before * y**after)
    term = to_term(single(piece.monomial))
    alone = [(shape.at(term, first), Eq(x, 0))] if before else []
    alone += [(shape.at(term, last), Eq(y, 0))] if after else []
    return Piecewise(*alone, (value, True)) if alone else value


def _exponential(piece: Piece) -> Term | None:
    if (shape := shape_of(piece)) is None or not shape.is_series:
        return None
    x = shape.x
    for before in _skipped(shape, piece.ends[0]):
        value = _against(
            shape, lambda j: 1 / factorial(j), lambda m: x**m * exp(x) / math.factorial(m), before
        )
        if value is not None:
            return value
    return None


def _every_other(piece: Piece) -> Term | None:
    """The even or the odd terms of the exponential series, with or without alternating signs."""
    if (shape := shape_of(piece)) is None or not shape.is_series:
        return None
    scope, (first, _), k = piece.scope, piece.ends, piece.variable
    for odd in (0, 1) if any(atom.op == "gamma" for atom in shape.weight.atoms) else ():
        ratio = canonical(shape.weight * piece.inside.value(factorial(2 * (k - first) + odd)))
        for sign, functions in ((1, (cosh, sinh)), (-1, (cos, sin))):
            if ratio.rational is None or not scope.holds(sign * shape.x >= 0):
                continue
            root = _either_root(scope.value(sqrt(sign * shape.x)))
            value = functions[odd](root)
            value = Piecewise((1, Eq(root, 0)), (value / root, True)) if odd else value
            return shape.scale * to_term(ratio) * value
    return None


def _either_root(size: Poly) -> Term:
    """A square root without the magnitudes in it, for use in an even function."""
    if len(size.terms) != 1:
        return to_term(size)
    [(monomial, value)] = size.terms.items()
    factors = (read(a.args[0]) ** int(p) if a.op == "abs" else of(a, p) for a, p in monomial)
    return to_term(multiply_all(factors) * value)


def _binomial_theorem(piece: Piece) -> Term | None:
    if (shape := shape_of(piece)) is None or shape.is_series:
        return None
    for before, after in pairs_of(*(_skipped(shape, end) for end in piece.ends)):
        if (value := _binomial_sum(shape, before, after)) is not None:
            return value
    return None


def _binomial_sum(shape: Shape, before: int, after: int) -> Term | None:
    scope, (first, last) = shape.piece.scope, shape.piece.ends
    n, base = argument(scope, last - first + before + after), shape.x + shape.y

    def moment(m: int) -> Term:
        value = _choose(n, m) * shape.x**m * base ** (n - m)
        return value if scope.holds(Ne(base, 0)) else Piecewise((value, n >= m), (0, True))

    return _against(shape, lambda j: binomial(n, j), moment, before, after)


def _binomial_series(piece: Piece) -> Term | None:
    if (shape := shape_of(piece)) is None or not shape.is_series:
        return None
    for before, atom in pairs_of(_skipped(shape, piece.ends[0]), shape.weight.atoms):
        if atom.op not in _FACTORIALS:
            continue
        top = argument(piece.scope, shape.at(atom.args[0], piece.ends[0] - before))
        if piece.variable not in atom.args[0].free:
            values: Iterable[Term | None] = [_newton(shape, top, before)]
        else:
            values = (_negative_newton(shape, top - step, before) for step in (0, 1, 2))
        for value in values:
            if value is not None:
                return shape.converging(value)
    return None


def _newton(shape: Shape, a: Term, before: int) -> Term | None:
    def moment(m: int) -> Term:
        return _choose(a, m) * shape.x**m * (1 + shape.x) ** (a - m)

    return _against(shape, lambda j: binomial(a, j), moment, before)


def _negative_newton(shape: Shape, s: Term, before: int) -> Term | None:
    """The same series at a = -s and -x, as it is written with positive coefficients."""

    def moment(m: int) -> Term:
        return gamma(s + m) / math.factorial(m) * shape.x**m / (1 - shape.x) ** (s + m)

    if not shape.piece.scope.holds(s > 0):
        return None
    return _against(shape, lambda j: gamma(s + j) / factorial(j), moment, before)


CLOSED_FORMS["sum"] += [
    (POLYNOMIAL, _polynomial),
    (GEOMETRIC, _geometric),
    (EXPONENTIAL, _exponential),
    (TRIGONOMETRIC, _every_other),
    (BINOMIAL_THEOREM, _binomial_theorem),
    (BINOMIAL_SERIES, _binomial_series),
]
