"""Accurate code in each dtype at many points at once, operation for operation as it would run."""

from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np

from derive.codegen.helpers import eager, scalars
from derive.evaluation.floats import FOLDS, OPERATIONS, Array, Floats
from derive.language.functions import cases_of
from derive.language.terms import Term


class Simulation(Floats):
    """The first `singles` points are in single precision, and the others in double.

    Single precision is double precision rounded after each operation, which is the same on every
    machine. With `is_native`, `exp` and `log` are this machine's own. The caller silences NumPy's
    warnings.
    """

    def __init__(
        self, points: Mapping[Term, Array], count: int, singles: int = 0, is_native: bool = False
    ) -> None:
        super().__init__(points, count)
        self._singles, self._is_native = singles, is_native
        self._spills: dict[Term, Array] = {}

    def compute(self, term: Term) -> Array:
        return self._rounded(self._unrounded(term))

    def spills(self, term: Term) -> Array:
        """Where something on the way to `term` is not finite, which would spoil a gradient."""
        if (found := self._spills.get(term)) is None:
            if term.op == "piecewise":
                cases = cases_of(term)
                taken = [self.spills(value) for value, _ in cases]
                found = np.select([self(condition) for _, condition in cases], taken, False)
            elif term.op == "solved":
                found = self.spills(term.args[0])
            else:
                inner = [self.spills(arg) for arg in term.args if arg.args and arg.free]
                found = reduce(np.logical_or, inner, ~np.isfinite(self(term)))
            self._spills[term] = found
        return found

    def _rounded(self, values: Array) -> Array:
        if self._singles and values.dtype.kind == "f":
            values[: self._singles] = values[: self._singles].astype(np.float32)
        return values

    def _unrounded(self, term: Term) -> Array:
        op = term.op
        if not term.free and term.args and self._singles:  # constants are found in double precision
            return np.full(self.count, Simulation({}, 1)(term)[0])
        if op in ("solved", "kept"):
            return self(term.args[0])
        args = [self(arg) for arg in term.args]
        if op in FOLDS:
            return reduce(lambda a, b: self._rounded(FOLDS[op](a, b)), args)
        match op:
            case "exp" | "log" if self._singles:
                return self._sloppy(OPERATIONS[op], *args)
            case "expm1" | "log1p" | "hypot" | "logaddexp":
                return getattr(np, op)(*args)
            case "series":
                return self._polynomial(args[0], term.data.coefficients)
            case "scaled":
                return self._scaled(args, term.data)
            case "erfcx" | "loggamma_tail" | "digamma_tail":
                return _special(op, *args)
        return super().compute(term)

    def _sloppy(self, function: Callable[..., Any], argument: Array) -> Array:
        """Vectorised single-precision `exp` and `log` are off by an ulp or two, and so is this."""
        own, values = slice(self._singles), function(argument)
        if self._is_native:
            values[own] = function(argument[own].astype(np.float32))
            return values
        last_bits = argument[own].astype(np.float32).view(np.int32) & 1
        is_inexact = np.abs(argument[own]) > 2**-6
        values[own] *= 1 + is_inexact * (2 * last_bits - 1) * 2.0**-23
        return values

    def _polynomial(self, x: Array, coefficients: tuple[float, ...]) -> Array:
        total = np.zeros(self.count)
        for coefficient in reversed(coefficients):
            total = self._rounded(self._rounded(total * x) + coefficient)
        return total

    def _scaled(self, factors: list[Array], above: int) -> Any:
        value, exponent = np.frexp(factors[0])
        for place, (fraction, power) in enumerate(map(np.frexp, factors[1:]), start=1):
            value = self._rounded(value * fraction if place < above else value / fraction)
            exponent = exponent + (power if place < above else -power)
        return np.ldexp(value, exponent)


def _special(op: str, x: Array) -> Array:
    from scipy import special  # slow to load

    return special.erfcx(x) if op == "erfcx" else _helpers()[f"_{op}"](x)


@cache
def _helpers() -> dict[str, Any]:
    """Emitted code's own, in double precision."""
    namespace = {"np": np}
    exec(f"from __future__ import annotations\n{scalars.TEXT}{eager.TEXT}", namespace)
    return namespace
