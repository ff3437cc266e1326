"""A formula's points, as numbers and as the scope in which its definition is lowered."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from derive.codegen.axes import axes_of
from derive.crosscheck.nodes import Expression
from derive.errors import InputError
from derive.language.derivations import Formula, Point
from derive.language.symbols import as_symbol
from derive.language.terms import Term, as_term
from derive.language.to_sympy import to_sympy


def _is_vector(value: Any) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray)


def describe(point: Point) -> tuple[str, ...]:
    def text(value: Any) -> str:
        return f"[{', '.join(map(text, value))}]" if _is_vector(value) else str(value)

    return tuple(map(text, point))


class Setting:
    """One point of one formula. Real values stay symbolic in `scope`; integers and sizes do not."""

    def __init__(self, formula: Formula, point: Point) -> None:
        arguments = [as_symbol(argument) for argument in formula.arguments]
        if len(point) != len(arguments):
            raise InputError(f"the point has {len(point)} values for {len(arguments)} arguments")
        self.scope: dict[Term, Any] = {}
        self.values: dict[Expression, Expression] = {}  # exact, for each symbol of `scope`
        self._arguments: list[Any] = []
        axes = axes_of(formula.chain.start + formula.chain.end, arguments)
        for argument, value in zip(arguments, point, strict=True):
            if _is_vector(value) != bool(argument.data.indices):
                wanted = "a sequence" if argument.data.indices else "one number"
                raise InputError(f"the point must give {wanted} for {argument}")
            if not argument.data.indices:
                self._arguments.append(_exact(value))
                self.scope[argument] = self._stand_in(argument, self._arguments[-1])
                continue
            self._arguments.append([_exact(entry) for entry in value])
            axis, size = axes.get(argument), sympy.Integer(len(value))
            entries = enumerate(self._arguments[-1], axis.first if axis else 1)
            self.scope[argument] = {j: self._stand_in(argument, entry) for j, entry in entries}
            if axis and self.scope.setdefault(axis.length, size) != size:
                raise InputError(f"the sequences of length {axis.length} differ in length")

    @property
    def shape(self) -> tuple[Any, ...]:
        """Equal for two points at which a definition lowers to the same expression."""
        return tuple(
            (symbol, tuple(value.items()) if isinstance(value, dict) else value)
            for symbol, value in self.scope.items()
        )

    def numbers(self, convert: Callable[[Expression], Any]) -> list[Any]:
        """The value of each symbol of `values`."""
        return [convert(value) for value in self.values.values()]

    def arguments(self, convert: Callable[[Expression], Any]) -> Sequence[Any]:
        """What to call the emitted function with."""
        return [
            [convert(entry) for entry in value] if isinstance(value, list) else convert(value)
            for value in self._arguments
        ]

    def _stand_in(self, argument: Term, value: Expression) -> Expression:
        if argument.data.kind == "integer":
            if not value.is_Integer:
                raise InputError(f"the point must give an integer for {argument}, not {value}")
            return value
        symbol = sympy.Symbol(f"argument{len(self.values)}", real=True)
        self.values[symbol] = value
        return symbol


def _exact(value: Any) -> Expression:
    exact = to_sympy(as_term(value))
    if not (exact.is_number and exact.is_real):
        raise InputError(f"a point holds real numbers, not `{value}`")
    return exact
