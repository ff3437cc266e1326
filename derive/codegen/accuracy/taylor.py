"""Truncated Taylor series of a function of one symbol, each with a rigorous bound on the rest.

A function is held as t**order times a function h that is analytic on the interval. Arb encloses
h's Taylor coefficients at 0, and at every point of each of a few pieces of the interval. The
latter bound Lagrange's remainder.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, arb_series, ctx, fmpq, fmpq_poly, fmpz_poly

from derive.codegen.accuracy.algebra import literal, tidy
from derive.codegen.accuracy.operations import FUNCTIONS, Polynomial, constant_of, replaced
from derive.evaluation.balls import enclose, precision
from derive.language.functions import exp, gamma, log
from derive.language.symbols import real
from derive.language.terms import Term

STEP = real("t")  # the distance from the centre, or the reciprocal if that is at infinity
MOST_TERMS = 30
_LENGTH, _BITS, _PIECES = 72, 320, 8
_SINGLE, _DOUBLE = 27, 55  # the relative remainder is under 2 to minus this
_IN_OTHERS: dict[str, Callable[..., Term]] = {
    "sinh": lambda u: (exp(u) - exp(-u)) / 2,
    "cosh": lambda u: (exp(u) + exp(-u)) / 2,
    "tanh": lambda u: 1 - 2 / (exp(2 * u) + 1),
    "asinh": lambda u: log(u + (u**2 + 1) ** Fraction(1, 2)),
    "atanh": lambda u: (log(1 + u) - log(1 - u)) / 2,
    "factorial": lambda u: gamma(u + 1),
}


class _NotAnalyticError(ArithmeticError):
    """Or not shown to be."""


@dataclass(frozen=True)
class _Germ:
    order: int
    jets: list[Any]  # h at 0, then on the pieces to the right of 0, then on those to the left


@dataclass(frozen=True)
class Truncation:
    """t**order times a polynomial in t**stride, for |t| < radius."""

    radius: Fraction
    order: int
    stride: int
    polynomial: Polynomial
    # Each (f, k) says that f/t**k tends to 0. Arb could not tell, so the kernel has to.
    vanishing: tuple[tuple[Term, int], ...]

    def at(self, t: Term) -> Term:
        value = Term("series", (t if self.stride == 1 else t**2,), self.polynomial)
        for _ in range(abs(self.order)):
            value = value * t if self.order > 0 else value / t
        return value


@contextmanager
def _series_arithmetic() -> Iterator[None]:
    with precision(_BITS):
        cap, ctx.cap = ctx.cap, _LENGTH
        try:
            yield
        finally:
            ctx.cap = cap


def _coefficients(jet: Any) -> list[Any]:
    return [*jet.coeffs(), *[arb(0)] * jet.prec][: jet.prec]


class _Expansion:
    def __init__(self, radius: Fraction | None) -> None:
        width = arb(fmpq(radius.numerator, radius.denominator)) / _PIECES if radius else None
        right = (
            [] if width is None else [(k * width).union((k + 1) * width) for k in range(_PIECES)]
        )
        self._steps = [arb_series([at, 1], _LENGTH) for at in (0, *right, *(-x for x in right))]
        self._done: dict[Term, _Germ] = {}
        self.vanishing: dict[Term, int] = {}

    def __call__(self, term: Term) -> _Germ:
        if term not in self._done:
            try:
                germ = self._germ(term)
            except (ValueError, ZeroDivisionError) as error:
                raise _NotAnalyticError from error
            if not all(
                jet.prec > MOST_TERMS and jet[0].is_finite() and jet[1].is_finite()
                for jet in germ.jets
            ):
                raise _NotAnalyticError
            self._done[term] = germ
        return self._done[term]

    def _germ(self, term: Term) -> _Germ:
        op, args = term.op, term.args
        if not term.free or term is STEP:
            value = 1 if term is STEP else enclose(term, _BITS)
            return _Germ(int(term is STEP), [arb_series([value], _LENGTH) for _ in self._steps])
        if op in _IN_OTHERS:
            return self(_IN_OTHERS[op](*args))
        match op:
            case "neg":
                return _Germ(self(args[0]).order, [-jet for jet in self(args[0]).jets])
            case "add":
                order = min(self(arg).order for arg in args)
                columns = zip(*(self._lowered(self(arg), order) for arg in args), strict=True)
                return _Germ(order, [sum(own[1:], own[0]) for own in columns])
            case "mul":
                return reduce(_times, map(self, args))
            case "div":
                return _times(self(args[0]), self._power(args[1], -1))
            case "pow" if (n := constant_of(args[1])) is not None and n in range(-16, 17):
                return self._power(args[0], int(n))
            case "pow":
                return self(exp(args[1] * log(args[0])))
        inner = self(args[-1]) if self(args[-1]).order >= 0 else self.leading(args[-1])
        if inner.order < 0:
            raise _NotAnalyticError
        jets = self._lowered(inner, 0)
        if op in FUNCTIONS and hasattr(arb_series, op):
            return _Germ(0, [getattr(jet, op)() for jet in jets])
        if op in ("loggamma", "polygamma") and all(jet[0] > 0 for jet in jets):
            times = 0 if op == "loggamma" else int(constant_of(args[0]) or 0) + 1
            return _Germ(0, [_loggamma(jet, times) for jet in jets])
        raise _NotAnalyticError

    def _lowered(self, germ: _Germ, order: int) -> list[Any]:
        jets = germ.jets
        for _ in range(germ.order - order):
            jets = [jet * step for jet, step in zip(jets, self._steps, strict=True)]
        return jets

    def _power(self, base: Term, exponent: int) -> _Germ:
        germ = self(base)
        if exponent < 0:
            germ = self.leading(base)
            if any(jet[0].contains(0) for jet in germ.jets):
                raise _NotAnalyticError
            germ = _Germ(-germ.order, [1 / jet for jet in germ.jets])
        return reduce(_times, [germ] * abs(exponent), self(literal(1)))

    def leading(self, term: Term) -> _Germ:
        """The same function with h(0) ≠ 0.

        If h vanishes to order k at 0, the n-th coefficient of h/t**k at a point is a mean of the
        (n + k)-th coefficient of h between 0 and that point.
        """
        germ = self(term)
        centre = _coefficients(germ.jets[0])
        zeros = next((k for k, c in enumerate(centre[:12]) if not c.contains(0)), None)
        if zeros is None:
            raise _NotAnalyticError
        if not zeros:
            return germ
        if not all(c.is_zero() for c in centre[:zeros]):
            self.vanishing[term] = germ.order + zeros - 1
        rows = [_coefficients(jet)[zeros:] for jet in germ.jets]
        for place in range(1, len(rows)):
            inner = rows[0 if place == _PIECES + 1 else place - 1]
            rows[place] = [a.union(b) for a, b in zip(rows[place], inner, strict=False)]
        return _Germ(germ.order + zeros, [arb_series(row, len(row)) for row in rows])


def _times(a: _Germ, b: _Germ) -> _Germ:
    return _Germ(a.order + b.order, [x * y for x, y in zip(a.jets, b.jets, strict=True)])


def _loggamma(jet: Any, derivatives: int) -> Any:
    if not derivatives:
        return jet.lgamma()
    outer = arb_series([jet[0], 1], _LENGTH).lgamma()
    for _ in range(derivatives):
        outer = outer.derivative()
    return outer(arb_series([0, *_coefficients(jet)[1:]], jet.prec))


def about(term: Term, symbol: Term, centre: Fraction | None) -> Term:
    """`term` as a function of `STEP`. The centre None is infinity."""
    return replaced(term, {symbol: 1 / STEP if centre is None else tidy(literal(centre) + STEP)})


def estimates(function: Term, radii: Sequence[Fraction]) -> list[Truncation]:
    """For each radius at which it looks short enough, the series with an estimated remainder."""
    with _series_arithmetic():
        expansion = _Expansion(None)
        found = [_truncation(expansion, function, radius) for radius in radii]
    return [one for one in found if one is not None]


def certified(function: Term, radius: Fraction) -> Truncation | None:
    """The series, if its remainder can be bounded on the whole interval."""
    with _series_arithmetic():
        return _truncation(_Expansion(radius), function, radius)


def _truncation(expansion: _Expansion, function: Term, radius: Fraction) -> Truncation | None:
    try:
        germ = expansion.leading(function)
    except _NotAnalyticError:
        return None
    centre, reach = _coefficients(germ.jets[0]), arb(fmpq(radius.numerator, radius.denominator))
    last = min(jet.prec for jet in germ.jets) - 1
    sizes = [c.abs_upper() * reach**n for n, c in enumerate(centre[:last])]
    beyond = reduce(arb.union, (jet[last] for jet in germ.jets)).abs_upper() * reach**last
    # Two lower bounds on |h|: from its own series, and from the pieces.
    least = centre[0].abs_lower() - sum(sizes[1:]) - beyond
    least = least.max(reduce(arb.min, (jet[0].abs_lower() for jet in germ.jets)))
    stride = 2 if all(c.contains(0) for c in centre[1:last:2]) else 1
    # A coefficient that cannot be told from 0 is written as 0, and counts as left out.
    beyond += sum(bound for bound, c in zip(sizes, centre, strict=False) if c.contains(0))
    rests = [sum(sizes[n * stride :: stride], beyond) / least for n in range(MOST_TERMS + 1)]
    count = next((n for n, rest in enumerate(rests) if rest < arb(2) ** -_DOUBLE), 0)
    values = tuple(0.0 if c.contains(0) else float(c) for c in centre[::stride][:count])
    if not (least > 0 and count and all(abs(c) < 1e30 for c in values)):
        return None
    note = (
        f"Taylor coefficients, and fewer for single precision (Chebyshev's economisation). Within "
        f"{radius} of the centre they miss under 2**-{_DOUBLE} and 2**-{_SINGLE} of the value."
    )
    single = _economised(values, stride, radius, least * (arb(2) ** -_SINGLE - rests[count]))
    polynomial = Polynomial(values, single, note)
    return Truncation(radius, germ.order, stride, polynomial, tuple(expansion.vanishing.items()))


def _economised(
    values: Sequence[float], stride: int, radius: Fraction, allowed: Any
) -> tuple[float, ...]:
    """A shorter polynomial, which is within `allowed` of this one for |t| < radius.

    The highest term is cancelled by a multiple of a Chebyshev polynomial, which never exceeds 1.
    """
    unit = fmpq_poly([0, fmpq(radius.denominator, radius.numerator)])
    rest = fmpq_poly([fmpq(*c.as_integer_ratio()) for c in values])(fmpq_poly([0, 1]) ** stride)
    while (degree := rest.degree()) > stride:  # the helpers need a term that is not constant
        wave = fmpq_poly(fmpz_poly.chebyshev_t(degree))(unit)
        multiple = rest[degree] / wave[degree]
        if not (allowed := allowed - abs(multiple)) > 0:
            break
        rest -= multiple * wave
    return tuple(int(c.p) / int(c.q) for c in rest.coeffs()[::stride])
