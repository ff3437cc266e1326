"""Finite sums of scales with a remainder, and their arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import factorial
from typing import NamedTuple

from derive.kernel.algebra.factors import inverse, is_zero
from derive.kernel.algebra.poly import Poly, Rational, constant
from derive.kernel.algebra.powers import exponential, logarithm
from derive.kernel.calculus.asymptotics.scales import (
    CONSTANT,
    Scale,
    UnknownSignError,
    compare,
    exp_of,
    leading,
    log_of,
    power,
    sign_of,
    times,
)
from derive.kernel.scope import Scope

_MAX_TERMS = 60


class NoExpansionError(Exception):
    """The term has no expansion that these rules can find."""


class ImpreciseError(Exception):
    """The remainder hides the answer. More terms may show it."""


class Remainder(NamedTuple):
    scale: Scale
    little: bool = False  # o(scale), not merely O(scale)


class Series:
    """For all large t, a function is defined and is the sum of the terms and the remainders.

    That holds at each point of the scope, where every coefficient is defined. Nothing is uniform.
    """

    def __init__(
        self, scope: Scope, terms: Mapping[Scale, Poly], remainders: Iterable[Remainder] = ()
    ) -> None:
        self.scope = scope
        self.remainders: list[Remainder] = []
        for new in remainders:
            if not any(self._absorbs(old, new) for old in self.remainders):
                kept = [old for old in self.remainders if not self._absorbs(new, old)]
                self.remainders = [*kept, new]
        self.terms = {
            scale: value
            for scale, value in terms.items()
            if not is_zero(value)
            and not any(self._absorbs(old, Remainder(scale)) for old in self.remainders)
        }
        if len(self.terms) + len(self.remainders) > _MAX_TERMS:
            raise NoExpansionError

    def _absorbs(self, large: Remainder, small: Remainder) -> bool:
        with suppress(UnknownSignError):
            order = compare(self.scope, large.scale, small.scale)
            return order > 0 or (order == 0 and (small.little or not large.little))
        return False

    def like(self, value: Poly | Rational, scale: Scale = CONSTANT) -> Series:
        return Series(self.scope, {scale: value if isinstance(value, Poly) else constant(value)})

    def __add__(self, other: Series | Poly | Rational) -> Series:
        other = other if isinstance(other, Series) else self.like(other)
        terms = dict(self.terms)
        for scale, value in other.terms.items():
            terms[scale] = terms[scale] + value if scale in terms else value
        return Series(self.scope, terms, self.remainders + other.remainders)

    def __sub__(self, other: Series | Poly | Rational) -> Series:
        return self + other * -1

    def __mul__(self, other: Series | Poly | Rational) -> Series:
        other = other if isinstance(other, Series) else self.like(other)
        terms: dict[Scale, Poly] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                scale = times(left, right)
                terms[scale] = terms[scale] + a * b if scale in terms else a * b
        remainders = [
            Remainder(times(rest.scale, size.scale), rest.little or size.little)
            for one, factor in ((self, other), (other, self))
            for rest in one.remainders
            for size in factor.sizes
        ]
        return Series(self.scope, terms, remainders)

    @property
    def sizes(self) -> list[Remainder]:
        return [*map(Remainder, self.terms), *self.remainders]

    def bound(self, exponent: int = 1, little: bool = False) -> Series:
        """Any function that is O, or o, of a positive power of this one."""
        sizes = (Remainder(power(s.scale, exponent), little or s.little) for s in self.sizes)
        return Series(self.scope, {}, sizes)

    def is_below(self, scale: Scale, sizes: Iterable[Remainder]) -> bool:
        return all(compare(self.scope, size.scale, scale) < size.little for size in sizes)

    def lead(self) -> tuple[Scale, Poly] | None:
        """What it is asymptotic to, or None if it is 0 for all large t."""
        lead = leading(self.scope, self.terms)
        if self.remainders and (lead is None or not self.is_below(lead[0], self.remainders)):
            raise ImpreciseError
        return lead

    def sign(self) -> int:
        """For all large t."""
        lead = self.lead()
        return 0 if lead is None else sign_of(self.scope, lead[1])

    def parts(self) -> tuple[dict[Scale, Poly], Poly, Series]:
        """The terms whose scales grow, the constant, and a rest that tends to 0."""
        if not self.is_below(CONSTANT, self.remainders):
            raise ImpreciseError
        by_growth: dict[int, dict[Scale, Poly]] = {1: {}, 0: {}, -1: {}}
        for scale, value in self.terms.items():
            by_growth[compare(self.scope, scale)][scale] = value
        level = sum(by_growth[0].values(), constant(0))
        return by_growth[1], level, Series(self.scope, by_growth[-1], self.remainders)

    def escape(self) -> int:
        """1 or -1 if it tends to that infinity. 0 if its terms stay bounded."""
        growing = {s: value for s, value in self.terms.items() if compare(self.scope, s) > 0}
        return 0 if leading(self.scope, growing) is None else self.sign()

    def polynomial(self, coefficients: Sequence[Poly | Rational], rest: Series) -> Series:
        """The sum of coefficients[k]·self**k, and `rest`. This series must tend to 0."""
        result, term = rest + coefficients[0], self.like(1)
        for coefficient in coefficients[1:]:
            term = term * self + rest
            result += term * coefficient
        return result

    def _factored(self) -> tuple[Scale, Poly, Series]:
        """(s, c, h) such that it is c·s·(1 + h), with c ≠ 0 and h → 0."""
        if (lead := self.lead()) is None:
            raise NoExpansionError
        scale, value = lead
        lower = {s: c for s, c in self.terms.items() if compare(self.scope, s, scale) < 0}
        rest = Series(self.scope, lower, self.remainders)
        return scale, value, rest * self.like(inverse(value), power(scale, -1))

    def reciprocal(self, order: int) -> Series:
        scale, value, h = self._factored()
        geometric = h.polynomial([(-1) ** k for k in range(order + 1)], h.bound(order + 1))
        return geometric * self.like(inverse(value), power(scale, -1))

    def log(self, order: int) -> Series:
        scale, value, h = self._factored()
        if sign_of(self.scope, value) < 0:
            raise NoExpansionError
        coefficients = [Fraction(0), *(Fraction((-1) ** k, k + 1) for k in range(order))]
        small = h.polynomial(coefficients, h.bound(order + 1))
        return small + logarithm(self.scope, value) + Series(self.scope, log_of(scale))

    def exp(self, order: int) -> Series:
        try:
            growing, level, h = self.parts()
        except ImpreciseError:
            return self._rough_exp()
        coefficients = [Fraction(1, factorial(k)) for k in range(order + 1)]
        small = h.polynomial(coefficients, h.bound(order + 1))
        return small * self.like(exponential(level), exp_of(growing))

    def _rough_exp(self) -> Series:
        """If it tends to -∞, it stays below half its leading term."""
        lead = self.lead()
        if lead is None or self.escape() >= 0:
            raise ImpreciseError
        return self.like(1, exp_of({lead[0]: lead[1] * Fraction(1, 2)})).bound()
