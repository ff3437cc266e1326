"""The formula's true values and slopes, in ball arithmetic. No emitted code takes part."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from derive.auditing.scalars import Argument, Scalars
from derive.evaluation.balls import Undecided, Undefined, precision
from derive.language.binding import substitute, transform
from derive.language.terms import Term, number
from derive.refuter.budget import Budget
from derive.refuter.evaluator import Evaluator
from derive.refuter.germs import Divergent

Floats: TypeAlias = NDArray[np.float64]
Point: TypeAlias = tuple[float, ...]  # every entry of every argument, in order

_T = TypeVar("_T")
_BITS = (192, 1024, 4096)
_STEPS = 20_000  # for the sums and integrals at one point
_STEP = fmpq(1, 2**70)  # of a difference quotient, relative to the entry
_NEGLIGIBLE = arb(2) ** -1200  # far below the least float


class Reference:
    def __init__(self, formula: Scalars) -> None:
        self.formula = formula
        self.symbols = [entry for each in formula.arguments for entry in each.entries]
        self.layout: list[tuple[Argument, slice]] = []  # where each argument lies in a point
        start = 0
        for each in formula.arguments:
            self.layout.append((each, slice(start, start + len(each.entries))))
            start += len(each.entries)
        self._values: dict[Point, Floats] = {}
        self._slopes: dict[Point, Floats] = {}

    def allows(self, point: Point) -> bool:
        return all(map(math.isfinite, point)) and holds(self.formula.facts, self._scope(point))

    def value(self, point: Point) -> Floats:
        """Each entry of the result, to the last bit; NaN where it has no known value."""
        if point not in self._values:
            scope = self._scope(point)
            self._values[point] = np.array([value_of(x, scope) for x in self.formula.values])
        return self._values[point]

    def slopes(self, point: Point) -> Floats:
        """The gradient of the sum of the result's entries; NaN at a kink or an edge."""
        if point not in self._slopes:
            self._slopes[point] = np.array([self._slope(point, x) for x in self.symbols])
        return self._slopes[point]

    def split(self, points: Floats) -> Iterator[tuple[Argument, Floats]]:
        """Each argument with its values. The last axis of `points` runs over a point's entries."""
        for each, columns in self.layout:
            yield each, points[..., columns].reshape(points.shape[:-1] + each.shape)

    def with_integers(self, point: Sequence[float], other: Point) -> Point:
        """The point, with the integer entries of the other."""
        triples = zip(self.symbols, point, other, strict=True)
        return tuple(theirs if x.data.kind == "integer" else own for x, own, theirs in triples)

    def _scope(self, point: Point) -> dict[Term, Any]:
        return {x: exact(entry) for x, entry in zip(self.symbols, point, strict=True)}

    def _slope(self, point: Point, symbol: Term) -> float:
        if symbol.data.kind == "integer":
            return 0.0
        scope = self._scope(point)
        step = (abs(scope[symbol]) or _STEP) * _STEP
        scopes = [scope | {symbol: scope[symbol] + side * step} for side in (-1, 0, 1)]
        at = {symbol: number(Fraction(point[self.symbols.index(symbol)]))}

        def held(part: Term) -> Term:
            return substitute(part.args[0], at) if part.op == "stop_gradient" else part

        values = [transform(x, held) for x in self.formula.stopped] or self.formula.values
        for bits in _BITS:
            with precision(bits):
                try:
                    low, mid, high = (
                        sum(arb(_evaluator(each)(x)) for x in values) for each in scopes
                    )
                except (Undefined, Undecided, Divergent):
                    continue
                left, right = arb(mid - low) / step, arb(high - mid) / step
                if (left.rad() + right.rad()) * 2**30 <= abs(left.mid()) + _NEGLIGIBLE:
                    gap = abs(float(left - right))
                    is_smooth = gap <= 1e-6 * abs(float(left)) + 1e-15
                    is_level = float(left) * float(right) < 0  # at a minimum or a maximum
                    slope = 0.0 if is_level else float((left + right) / 2)
                    return slope if is_smooth else math.nan
        return math.nan


def with_entry(entries: tuple[_T, ...], place: int, value: _T) -> tuple[_T, ...]:
    """A point or a shape, with one entry changed."""
    return (*entries[:place], value, *entries[place + 1 :])


def exact(entry: float) -> Any:
    return fmpq(*float(entry).as_integer_ratio())


def holds(facts: Sequence[Term], scope: Mapping[Term, Any]) -> bool:
    with precision(_BITS[0]):
        try:
            return all(map(_evaluator(scope), facts))
        except (Undefined, Undecided, Divergent):
            return False


def value_of(term: Term, scope: Mapping[Term, Any]) -> float:
    for bits in _BITS:
        with precision(bits):
            try:
                ball = arb(_evaluator(scope)(term))
            except (Undefined, Divergent):
                break
            except Undecided:
                continue
            if ball.rel_accuracy_bits() >= 56 or ball.abs_upper() < _NEGLIGIBLE:
                return 0.0 if ball.contains(0) else float(ball)
    return math.nan


def _evaluator(scope: Mapping[Term, Any]) -> Evaluator:
    return Evaluator(scope, Budget(math.inf, _STEPS))
