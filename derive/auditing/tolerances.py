"""A formula in float64, for trying explanations, and the size of the rounding that it may have."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from derive.auditing.reference import Reference, exact, value_of
from derive.evaluation.floats import KNOWN, Array, Floats, evaluate_node
from derive.language.terms import Term

_NUDGE = 1e-8
_IN_FLOATS = KNOWN - {"piecewise"}  # rounding must not choose the case


class Sized(Floats):
    """Constants, cases, sums and integrals are left to ball arithmetic."""

    def __init__(self, columns: Mapping[Term, Array], count: int) -> None:
        super().__init__(columns, count)
        self._sizes: dict[Term, Array] = {}
        self._others: dict[tuple[tuple[Term, Term], ...], Sized] = {(): self}

    @staticmethod
    def at(reference: Reference, points: Sequence[Sequence[float]]) -> "Sized":
        columns = np.array(points, float).reshape(len(points), -1).T
        return Sized(dict(zip(reference.symbols, columns, strict=True)), len(points))

    def where(self, values: Mapping[Term, Term]) -> "Sized":
        """At the same points, with these terms in the places of these symbols."""
        key = tuple(values.items())
        if key not in self._others:
            columns = {x: self(value) for x, value in values.items()}
            self._others[key] = Sized({**self.columns, **columns}, self.count)
        return self._others[key]

    def compute(self, term: Term) -> Array:
        if not term.free:
            return np.full(self.count, _in_balls(term, (), ()))
        if term.op in _IN_FLOATS:
            return super().compute(term)
        symbols = tuple(x for x in self.columns if x in term.free)
        rows = zip(*(self.columns[x].tolist() for x in symbols), strict=True)
        return np.array([_in_balls(term, symbols, row) for row in rows])

    def size(self, term: Term) -> Array:
        """Evaluating `term` as written loses about this, times the unit of rounding."""
        if term not in self._sizes:
            size = np.abs(self(term))
            for place, arg in enumerate(term.args if term.op in _IN_FLOATS else ()):
                if arg.free:
                    values = [self(each) for each in term.args]
                    values[place] = values[place] + _NUDGE * self.size(arg)
                    change = np.abs(evaluate_node(term, values) - self(term))
                    size = size + np.nan_to_num(change) / _NUDGE
            self._sizes[term] = size
        return self._sizes[term]


@lru_cache(maxsize=1 << 14)
def _in_balls(term: Term, symbols: tuple[Term, ...], numbers: tuple[float, ...]) -> float:
    if not all(map(math.isfinite, numbers)):
        return math.nan
    return value_of(term, dict(zip(symbols, map(exact, numbers), strict=True)))
