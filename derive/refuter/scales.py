"""Rates of growth as t → ∞, with bounds that hold from a given t onwards."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from flint import arb, fmpq

from derive.evaluation.balls import Number, Undecided, satisfies

Exact: TypeAlias = int | Fraction
# (p, q) stands for t^p (log t)^q, except that (0, 0) stands for log log t.
Rank: TypeAlias = tuple[Exact, Exact]
POWER: Rank = (0, 1)
LOG_POWER: Rank = (0, 0)
_NEGLIGIBLE = -(2**20)  # exp is bounded there, as Arb gives up on far smaller arguments


def to_exact(x: Number) -> Exact:
    return int(x.p) if x.q == 1 else Fraction(int(x.p), int(x.q))


def to_number(x: Exact) -> Number:
    return fmpq(x.numerator, x.denominator)


@dataclass(frozen=True, eq=False)
class Atom:
    """An inexact coefficient. It has an identity, so that it cancels against itself."""

    ball: Any


class Scale(frozenset[tuple[tuple[Rank, Atom | None], Exact]]):
    """The positive function exp(Σ multiple · atom · rank), where no atom means 1."""

    @staticmethod
    def of(parts: dict[tuple[Rank, Atom | None], Exact]) -> Scale:
        return Scale(item for item in parts.items() if item[1])

    @staticmethod
    def power(p: Exact, q: Exact = 0) -> Scale:
        """t^p (log t)^q."""
        return Scale.of({(POWER, None): p, (LOG_POWER, None): q})

    def __mul__(self, other: Scale) -> Scale:
        if not self or not other:
            return self or other
        parts = dict(self)
        for key, multiple in other:
            parts[key] = parts.get(key, 0) + multiple
        return Scale.of(parts)

    def __pow__(self, exponent: Exact) -> Scale:
        return Scale.of({key: multiple * exponent for key, multiple in self})

    def __truediv__(self, other: Scale) -> Scale:
        return self * other**-1

    @cached_property
    def logarithm(self) -> dict[Rank, Number]:
        """The coefficient of each rank, the fastest first."""
        found: dict[Rank, Number] = {}
        for (rank, atom), multiple in sorted(self, key=lambda part: part[0][0], reverse=True):
            found[rank] = found.get(rank, 0) + to_number(multiple) * (atom.ball if atom else 1)
        return found

    @cached_property
    def trend(self) -> int:
        """1 if it tends to ∞, -1 if to 0, and 0 if it is constant."""
        for leading in self.logarithm.values():
            if satisfies(leading, "="):
                raise Undecided
            return 1 if satisfies(leading, ">") else -1
        return 0

    def as_rank(self) -> Rank | None:
        """(p, q) if it is exactly t^p (log t)^q."""
        parts = dict(self)
        rank = parts.pop((POWER, None), 0), parts.pop((LOG_POWER, None), 0)
        return None if parts else rank


UNIT = Scale()


class Horizon:
    """Bounds on decaying scales for all t ≥ start, where start ≥ 3."""

    def __init__(self, start: int) -> None:
        self.start, self._log = arb(start), arb(start).log()
        self._ranges: dict[Scale, Any] = {UNIT: fmpq(1)}

    def _at_start(self, p: Exact, q: Exact) -> Any:
        return self.start ** to_number(p) * self._log ** to_number(q)

    def _decay(self, scale: Scale) -> tuple[Any, Rank]:
        """κ > 0 and (p, q) such that t · d/dt log(scale) ≤ -κ t^p (log t)^q."""
        slope: dict[Rank, Number] = {}
        for (p, q), c in scale.logarithm.items():
            pairs = [((p, q), p), ((p, q - 1), q)] if (p, q) != LOG_POWER else [((0, -1), 1)]
            for rank, factor in pairs:
                if factor:
                    slope[rank] = slope.get(rank, 0) + c * to_number(factor)
        if not slope:
            raise Undecided
        top = max(slope)
        relative = arb(slope.pop(top))
        for (p, q), c in slope.items():
            if not c <= 0:
                if not self._never_rises(p - top[0], q - top[1]):
                    raise Undecided
                relative += arb(c).abs_upper() * self._at_start(p - top[0], q - top[1])
        if not relative < 0:
            raise Undecided
        return (-relative).lower(), top

    def _never_rises(self, p: Exact, q: Exact) -> bool:
        return p <= 0 and bool(self._log * to_number(p) + to_number(q) <= 0)

    def range_of(self, scale: Scale) -> Number:
        """A ball around every value of a scale that does not grow."""
        if scale not in self._ranges:
            self._decay(scale)  # so it is greatest at the start
            exponent = sum(
                c * (self._log.log() if rank == LOG_POWER else self._at_start(*rank))
                for rank, c in scale.logarithm.items()
            )
            greatest = arb(exponent).upper().max(arb(_NEGLIGIBLE)).exp()
            self._ranges[scale] = greatest.union(0).nonnegative_part()
        return self._ranges[scale]

    def integral(self, scale: Scale) -> Any:
        """The integral from the start to ∞."""
        ranks = scale.logarithm
        if ranks.keys() <= {POWER, LOG_POWER} and ranks.get(POWER, 0) < -1:
            rate, order = -arb(ranks[POWER] + 1), arb(ranks.get(LOG_POWER, 0) + 1)
            found = (rate * self._log).gamma_upper(order) / rate**order
            if found.is_finite():
                return found
        return self._bound_on_integral(scale)

    def series(self, scale: Scale) -> Any:
        """The sum over the integers above the start."""
        ranks = scale.logarithm
        if ranks.keys() == {POWER} and -1000 < ranks[POWER] < -1:
            return arb(-ranks[POWER]).zeta(self.start + 1)
        return self._bound_on_integral(scale)

    def _bound_on_integral(self, scale: Scale) -> Any:
        """By comparison with the power of t that falls as fast as the scale does at the start."""
        rate, (p, q) = self._decay(scale)
        excess = rate * self._at_start(p, q) - 1
        if not (self._never_rises(-p, -q) and excess > 0):
            raise Undecided
        return self.range_of(scale) * self.start / excess
