"""A formula's points, as numbers and as the scope in which its definition is lowered."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from derive.codegen.axes import axes_of
from derive.crosscheck.nodes import Expression
from derive.crosscheck.routes import is_sequence
from derive.crosscheck.scalar_arrays import hashable
from derive.crosscheck.settings import CLOSED_FORM_DIGITS
from derive.errors import InputError
from derive.language.derivations import Formula, Point
from derive.language.shapes import shape
from derive.language.symbols import as_symbol
from derive.language.terms import ONE, Term, as_term, call
from derive.language.to_sympy import to_sympy

_WANTED = ("one number", "a sequence", "a list of rows of one length")


class Setting:
    """One point of one formula.

    Real values stay symbolic in `scope`, so that a definition is compiled once for all points.
    Beside matrices they are numbers, since a symbolic inverse would be huge.
    """

    def __init__(self, formula: Formula, point: Point) -> None:
        arguments = [as_symbol(argument) for argument in formula.arguments]
        if len(point) != len(arguments):
            raise InputError(f"the point has {len(point)} values for {len(arguments)} arguments")
        self.scope: dict[Term, Any] = {}
        self.values: dict[Expression, Expression] = {}  # exact, for each symbol of `scope`
        self._is_numeric = any(argument.shape for argument in arguments)
        self._arguments = list(map(_array, arguments, point))
        axes = axes_of(call("add", formula.chain.start, formula.chain.end), arguments)
        sizes: list[tuple[Term, int]] = []
        for argument, array in zip(arguments, self._arguments, strict=True):
            entries = [self._stand_in(argument, entry) for entry in array.flat]
            if argument.shape:
                rows = 1 if shape(argument)[0] is ONE else len(array)
                self.scope[argument] = np.array(entries, dtype=object).reshape(rows, -1)
                sizes += zip(argument.shape, self.scope[argument].shape, strict=True)
            elif argument.data.indices:
                axis = axes.get(argument)
                self.scope[argument] = dict(enumerate(entries, axis.first if axis else 1))
                sizes += [(axis.length, len(entries))] if axis else []
            else:
                (self.scope[argument],) = entries
        self._fix(sizes)

    @property
    def shape(self) -> tuple[Any, ...]:
        """Equal for two points at which a definition lowers to the same expression."""
        return tuple((symbol, hashable(value)) for symbol, value in self.scope.items())

    def numbers(self, convert: Callable[[Expression], Any]) -> list[Any]:
        """The value of each symbol of `values`."""
        return [convert(value) for value in self.values.values()]

    def arguments(self, convert: Callable[[Expression], Any]) -> Sequence[Any]:
        """What to call the emitted function with."""
        arrays = (np.frompyfunc(convert, 1, 1)(array) for array in self._arguments)
        return [np.asarray(array, dtype=object).tolist() for array in arrays]

    def _fix(self, sizes: list[tuple[Term, int]]) -> None:
        for size, count in sizes:
            if size.op == "symbol":
                self.scope.setdefault(size, sympy.Integer(count))
        for size, count in sizes:
            if to_sympy(size, dict(self.scope)) != count:
                raise InputError(f"the sequences of length {size} differ in length")

    def _stand_in(self, argument: Term, value: Expression) -> Expression:
        if argument.data.kind == "integer":
            if not value.is_Integer:
                raise InputError(f"the point must give an integer for {argument}, not {value}")
            return value
        if self._is_numeric:
            return value.evalf(CLOSED_FORM_DIGITS) if value else value
        symbol = sympy.Symbol(f"argument{len(self.values)}", real=True)
        self.values[symbol] = value
        return symbol


def _array(argument: Term, value: Any) -> Any:
    """The exact value, in an array of as many dimensions as the emitted function takes."""

    def nested(part: Any) -> Any:
        return list(map(nested, part)) if is_sequence(part) else _exact(part)

    array = np.array(nested(value), dtype=object)
    wanted = 1 + (ONE not in argument.shape) if argument.shape else min(argument.data.indices, 1)
    if array.ndim != wanted or any(map(is_sequence, array.flat)):
        raise InputError(f"the point must give {_WANTED[wanted]} for {argument}")
    return array


def _exact(value: Any) -> Expression:
    exact = to_sympy(as_term(value))
    if not (exact.is_number and exact.is_real):
        raise InputError(f"a point holds real numbers, not `{value}`")
    return exact
