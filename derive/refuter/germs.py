"""Asymptotic expansions whose error is part of the expansion.

A germ {scale: coefficient} says that, at every t past the horizon, the function is the sum of the
scales, each times some number in its coefficient's ball. That number may vary with t. The empty
germ is exactly zero.
"""

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from typing import TypeAlias

from flint import arb, fmpq

from derive.evaluation.balls import OPERATIONS, Number, Undecided, Undefined, satisfies, settle
from derive.refuter.scales import LOG_POWER, UNIT, Atom, Exact, Horizon, Rank, Scale, to_exact

Germ: TypeAlias = dict[Scale, Number]  # the fastest-growing scale comes first
LENGTH = 6


class Divergent(Undefined):
    """A limit, series or integral has no finite value. `direction` is ±1 for ±∞, or else 0."""

    def __init__(self, direction: int) -> None:
        super().__init__("it diverges")
        self.direction = direction


def constant(x: Number) -> Germ:
    return {} if x == 0 else {UNIT: x}


def _compare(a: Scale, b: Scale) -> int:
    """Only for ordering: a scale is never absorbed into another without a certified bound."""
    first, second = a.logarithm, b.logarithm
    for rank in sorted(first.keys() | second.keys(), reverse=True):
        difference = first.get(rank, 0) - second.get(rank, 0)
        if difference != 0:
            return -1 if difference > 0 else 1
    return 0


class Algebra(Horizon):
    """Arithmetic on the germs of one horizon."""

    def collect(self, terms: Iterable[tuple[Scale, Number]], length: int = LENGTH) -> Germ:
        merged: Germ = {}
        for scale, c in terms:
            merged[scale] = merged[scale] + c if scale in merged else c
        scales = sorted((s for s, c in merged.items() if not c == 0), key=cmp_to_key(_compare))  # noqa: SIM201
        for small in scales[length:]:
            last = scales[length - 1]
            merged[last] += merged[small] * self.range_of(small / last)
        return {scale: settle(merged[scale]) for scale in scales[:length]}

    def add(self, *germs: Germ) -> Germ:
        return self.collect(item for germ in germs for item in germ.items())

    def multiply(self, a: Germ, b: Germ) -> Germ:
        return self.collect((s * r, c * d) for s, c in a.items() for r, d in b.items())

    def leading(self, germ: Germ) -> tuple[Scale, Number]:
        """The germ as a single term. Its coefficient bears the function's sign."""
        return next(iter(self.collect(germ.items(), 1).items()), (UNIT, fmpq(0)))

    def taylor(self, coefficient: Callable[[int, Number], Number], germ: Germ) -> Germ:
        """f(germ) for a bounded germ, where coefficient(k, x) is f⁽ᵏ⁾(x)/k!."""
        centre = germ.get(UNIT, fmpq(0))
        small = {scale: c for scale, c in germ.items() if scale != UNIT}
        if not small:
            return constant(settle(coefficient(0, centre)))
        between = centre + sum(c * self.range_of(scale) for scale, c in small.items())
        result = constant(settle(coefficient(LENGTH - 1, between)))  # Lagrange's remainder
        for k in reversed(range(LENGTH - 1)):
            result = self.add(self.multiply(result, small), constant(coefficient(k, centre)))
        return result

    def _factored(self, germ: Germ) -> tuple[Scale, Number, Germ]:
        """scale · c · rest, where rest is near 1."""
        if not germ:
            raise Undecided
        (scale, c), *others = germ.items()
        if not satisfies(c, "!="):
            raise Undecided
        return scale, c, {UNIT: fmpq(1)} | {s / scale: d / c for s, d in others}

    def power(self, germ: Germ, exponent: Number) -> Germ:
        """To a rational exponent."""
        if exponent.q == 1 and 0 <= exponent <= 4:
            result = constant(fmpq(1))
            for _ in range(int(exponent.p)):
                result = self.multiply(result, germ)
            return result
        scale, c, rest = self._factored(germ)
        power, binomial = OPERATIONS["pow"], OPERATIONS["binomial"]

        def coefficient(k: int, x: Number) -> Number:
            return binomial(exponent, fmpq(k)) * power(_positive(x), exponent - k)

        factor = {scale ** to_exact(exponent): settle(power(c, exponent))}
        return self.multiply(factor, self.taylor(coefficient, rest))

    def log(self, germ: Germ) -> Germ:
        scale, c, rest = self._factored(germ)
        if LOG_POWER in scale.logarithm:
            raise Undecided

        def coefficient(k: int, x: Number) -> Number:
            return -((-1 / _positive(x)) ** k) / k if k else fmpq(0)

        growing = {Scale.power(*rank): d for rank, d in scale.logarithm.items()}
        return self.add(growing, constant(OPERATIONS["log"](c)), self.taylor(coefficient, rest))

    def exp(self, germ: Germ, factor: Atom | None = None) -> Germ:
        """exp(factor · germ)."""
        weight = factor.ball if factor else fmpq(1)
        parts: dict[tuple[Rank, Atom | None], Exact] = {}
        bounded: Germ = {}
        for scale, c in germ.items():
            if scale.trend <= 0:
                bounded[scale] = c * weight
            elif (rank := scale.as_rank()) is None:
                return self._double_exponential(self.multiply(germ, constant(weight)))
            elif type(c) is fmpq:
                parts[rank, factor] = to_exact(c)
            else:
                parts[rank, Atom(c * weight)] = 1

        def coefficient(k: int, x: Number) -> Number:
            return settle(arb(x).exp()) / OPERATIONS["factorial"](fmpq(k))

        return self.multiply({Scale.of(parts): fmpq(1)}, self.taylor(coefficient, bounded))

    def _double_exponential(self, exponent: Germ) -> Germ:
        """It lies between 0 and exp(-t), if the exponent is below -t."""
        scale, c = self.leading(exponent)
        if not c + self.range_of(Scale.power(1) / scale) < 0:
            raise Undecided
        return {Scale.of({((1, 0), None): -1}): arb(1).union(0).nonnegative_part()}


def _positive(x: Number) -> Number:
    if not x > 0:
        raise Undecided
    return x
