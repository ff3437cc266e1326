"""Inputs that the formula allows. Each has so few bits that every dtype holds it exactly."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random

import numpy as np

from derive.auditing.names import LOG_SD, LOG_VARIANCE, meanings
from derive.auditing.reference import Point, Reference, exact, holds, with_entry
from derive.auditing.scalars import Argument
from derive.errors import InputError
from derive.language.terms import Term

_SIMPLE = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, -0.5, 0.25, 0.75)
_SCALES = [2.0**power for size in range(0, 41, 2) for power in dict.fromkeys((size, -size))]
_GENERIC, _SIMPLEST, _WIDE = 48, 32, 64  # how many points of each sort
_DRAWS = 20_000
# How far an input goes in training. Logits pass 88.7, where exp overflows in float32.
_LOGITS = 90.0
_REACH: dict[str | None, float] = {LOG_VARIANCE: 30.0, LOG_SD: 15.0}


class Points:
    """`generic` and `simple` are ordinary: up to 2 in size. `wide` goes four times as far."""

    def __init__(self, reference: Reference) -> None:
        self._reference, self._random = reference, Random(0)
        self._arguments = reference.formula.arguments
        self._scales = {x: self._scale(x) for x in reference.symbols}
        roles = meanings([each.name for each in self._arguments])
        self._reach = {
            x: _REACH.get(meaning.role, _LOGITS) * self._scales[x]
            for each, meaning in zip(self._arguments, roles, strict=True)
            for x in each.entries
        }

        self.generic = self._valid(self._drawn(wide=False), _GENERIC)
        if not self.generic:
            raise InputError(
                "no input was found that the formula allows and at which it has a value"
            )
        self.simple = self._valid(self._simple(), _SIMPLEST)
        self.wide = sorted(self._valid(self._drawn(wide=True), _WIDE), key=intricacy)
        self.ordinary = list(dict.fromkeys([*self.simple, *sorted(self.generic, key=intricacy)]))

    def is_moderate(self, point: Point) -> bool:
        """No entry is over 64 in size, nor under 1/64 where 0 is not allowed."""
        return all(
            abs(value) <= 64 * self._scales[x]
            and (abs(value) >= self._scales[x] / 64 or self._allowed(x, [0.0]))
            for x, value in zip(self._reference.symbols, point, strict=True)
        )

    def is_realistic(self, point: Point) -> bool:
        """Training may get here: no entry is past its reach, nor tiny where 0 is not allowed."""
        return all(
            abs(value) <= self._reach[x]
            and (abs(value) >= self._scales[x] / 2**10 or self._allowed(x, [0.0]))
            for x, value in zip(self._reference.symbols, point, strict=True)
        )

    @cached_property
    def far(self) -> list[Point]:
        """One entry at the end of its reach, beside others that are not 0 and so cannot hide it."""
        starts = sorted(self.generic, key=lambda point: point.count(0))[:2]
        chosen = {x for each in self._arguments if not each.is_integer for x in each.entries[:2]}
        moved = (
            with_entry(start, i, sign * share * self._reach[x])
            for share in (1 / 4, 1)
            for start in starts
            for i, x in enumerate(self._reference.symbols)
            if x in chosen
            for sign in (1, -1)
        )
        return self._valid(moved, _DRAWS)

    def _valid(self, points: Iterator[Point], count: int) -> list[Point]:
        found: dict[Point, None] = {}
        failures = 0
        for point in islice(points, _DRAWS):
            if point in found or self._reference.allows(point):
                if point not in found and np.all(np.abs(self._reference.value(point)) < 1e30):
                    found[point] = None
                else:
                    failures += 1
                if len(found) == count or failures > 20 * count:
                    break
        return list(found)

    def _allowed(self, symbol: Term, values: Sequence[float]) -> list[float]:
        facts = [fact for fact in self._reference.formula.facts if fact.free == {symbol}]
        if symbol.data.kind == "integer":
            values = [value for value in values if value % 1 == 0]
        return [value for value in values if holds(facts, {symbol: exact(value)})]

    def _scale(self, symbol: Term) -> float:
        """1, unless the facts leave too little of the ordinary range."""
        counts = []
        for scale in _SCALES:
            counts.append(len(self._grid(symbol, scale, wide=False)))
            if counts[-1] >= (5 if symbol.data.kind == "integer" else 16):
                return scale
        return _SCALES[counts.index(max(counts))]

    def _grid(self, symbol: Term, scale: float, wide: bool) -> list[float]:
        values = [k * scale / 32 for k in range(-63, 64)]
        least = 0 if self._allowed(symbol, [0.0]) else scale / 4
        values = [value for value in values if abs(value) >= least]
        if wide:
            values += [value * factor for value in values for factor in (4, 1 / 4)]
        return self._allowed(symbol, values)

    def _drawn(self, wide: bool) -> Iterator[Point]:
        grids = {x: self._grid(x, scale, wide) for x, scale in self._scales.items()}
        while all(grids.values()):
            yield tuple(
                value
                for each in self._arguments
                for value in self._styled(
                    each, [self._random.choice(grids[x]) for x in each.entries]
                )
            )

    def _styled(self, argument: Argument, values: list[float]) -> list[float]:
        """Chance alone would never give probabilities, or a positive definite matrix."""
        own = set(argument.entries)
        facts = [fact for fact in self._reference.formula.facts if fact.free <= own]
        if not argument.shape or not facts:
            return values
        cuts = sorted(self._random.sample(range(1, 32), min(len(values) - 1, 31)))
        styles = [values, (np.diff([0, *cuts, 32]) / 32).tolist()]
        if len(argument.shape) == 2 and len(set(argument.shape)) == 1:
            upper = np.triu(np.reshape(values, argument.shape))
            symmetric = upper + np.triu(upper, 1).T
            dominant = np.round(symmetric * 8) / 32 + 2 * np.eye(len(upper))
            styles += [symmetric.ravel().tolist(), dominant.ravel().tolist()]
        fitting = (
            style
            for style in styles
            if holds(facts, dict(zip(argument.entries, map(exact, style), strict=False)))
        )
        return next(fitting, values)

    def _simple(self) -> Iterator[Point]:
        """By the sum of their entries' places in the list of simple numbers."""
        choices = [
            self._allowed(x, [value * self._scales[x] for value in (*_SIMPLE, 1.5)])
            for x in self._reference.symbols
        ]

        def costing(cost: int, start: int) -> Iterator[Point]:
            if start == len(choices):
                yield from [()] if cost == 0 else []
                return
            for place, value in enumerate(choices[start][: cost + 1]):
                yield from ((value, *rest) for rest in costing(cost - place, start + 1))

        if all(choices):
            tried = (p for cost in range(sum(map(len, choices)) + 1) for p in costing(cost, 0))
            yield from islice(tried, 1000)


def intricacy(point: Point) -> tuple[int, float]:
    """Fewer digits first, and then nearer to 1 in size."""
    digits = sum(len(f"{value:.15e}".partition("e")[0].strip("-0.")) for value in point)
    return digits, sum(abs(math.log(abs(value))) for value in point if value)
