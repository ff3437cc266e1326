"""A term in float64 at many points at once, for trying explanations and for sizing tolerances."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from derive.auditing.reference import Floats, exact, value_of
from derive.language.operators import OPERATORS
from derive.language.symbols import real
from derive.language.terms import BINDERS, Term

_NUDGE = 1e-8
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{op: one.on_floats for op, one in OPERATORS.items() if str(one.array).startswith("numpy")},
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "min": lambda *parts: reduce(np.minimum, parts),
    "max": lambda *parts: reduce(np.maximum, parts),
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
}
_WHOLE = BINDERS | {"piecewise", "provided"}  # their arguments are not all numbers


class Rough:
    """`scope` holds a column of `count` values for each symbol."""

    def __init__(self, scope: Mapping[Term, Floats], count: int) -> None:
        self._scope, self._count = scope, count
        self._values = dict(scope)
        self._sizes: dict[Term, Floats] = {}
        self._others: dict[tuple[tuple[Term, Term], ...], Rough] = {(): self}

    def where(self, values: Mapping[Term, Term]) -> "Rough":
        """At the same points, with these terms in the places of these symbols."""
        key = tuple(values.items())
        if key not in self._others:
            columns = {x: self.value(value) for x, value in values.items()}
            self._others[key] = Rough({**self._scope, **columns}, self._count)
        return self._others[key]

    def value(self, term: Term) -> Floats:
        if term not in self._values:
            if not term.free:
                found = np.full(self._count, _slowly(term, (), ()))
            elif term.op in _WHOLE:
                symbols = tuple(x for x in self._scope if x in term.free)
                found = _each(term, symbols, [self._scope[x] for x in symbols])
            else:
                found = _apply(term, [self.value(arg) for arg in term.args])
            self._values[term] = found
        return self._values[term]

    def size(self, term: Term) -> Floats:
        """Evaluating `term` as written loses about this, times the unit of rounding."""
        if term not in self._sizes:
            value = self.value(term)
            size = np.abs(value)
            if term.free and term not in self._scope and term.op not in _WHOLE:
                for place, arg in enumerate(term.args):
                    if arg.free:
                        values = [self.value(each) for each in term.args]
                        values[place] = values[place] + _NUDGE * self.size(arg)
                        size = size + np.nan_to_num(np.abs(_apply(term, values) - value)) / _NUDGE
            self._sizes[term] = size
        return self._sizes[term]


def _apply(term: Term, values: list[Floats]) -> Floats:
    if term.op in _FUNCTIONS:
        return np.asarray(_FUNCTIONS[term.op](*values))
    symbols = tuple(real(f"x{place}") for place in range(len(values)))
    return _each(Term(term.op, symbols, term.data), symbols, values)


def _each(term: Term, symbols: tuple[Term, ...], columns: list[Floats]) -> Floats:
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return np.array([_slowly(term, symbols, row) for row in rows])


@lru_cache(maxsize=1 << 14)
def _slowly(term: Term, symbols: tuple[Term, ...], numbers: tuple[float, ...]) -> float:
    if not all(map(math.isfinite, numbers)):
        return math.nan
    return value_of(term, dict(zip(symbols, map(exact, numbers), strict=True)))
