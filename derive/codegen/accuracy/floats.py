"""Terms in floating point at many points at once, operation for operation as the code would."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from derive.codegen.accuracy.operations import constant_of
from derive.language.functions import cases_of
from derive.language.operators import OPERATORS, spellings
from derive.language.terms import Term, half

Array: TypeAlias = Any  # a NumPy array with an entry for each point

_NUMPY: dict[str, Callable[..., Any]] = {
    **{op: OPERATORS[op].on_floats for op in spellings("array") if OPERATORS[op].arity == 1},
    **{name: getattr(np, name) for name in ("expm1", "log1p", "hypot", "logaddexp")},
    "neg": np.negative,
    "div": np.divide,
    "not": np.logical_not,
    "implies": lambda premise, conclusion: ~premise | conclusion,
    "is_integer": lambda x: x == np.floor(x),
    "kept": lambda x: x,
}
_FOLDED = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}
_FOLDED |= {"and": np.logical_and, "or": np.logical_or}
_RELATIONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_RELATIONS |= {"=": np.equal, "!=": np.not_equal}
_STIRLING_FROM = 8


class Floats:
    """The first `singles` points are in single precision, and the others in double.

    Single precision is double precision rounded after each operation, which is the same on every
    machine. With `is_native`, `exp` and `log` are this machine's own. The caller silences NumPy's
    warnings.
    """

    def __init__(
        self, points: Mapping[Term, Array], count: int, singles: int = 0, is_native: bool = False
    ) -> None:
        self._is_native = is_native
        self._values, self._count, self._singles = dict(points), count, singles
        self._spills: dict[Term, Array] = {}

    def __call__(self, term: Term) -> Array:
        if (found := self._values.get(term)) is None:
            found = self._values[term] = self._rounded(self._compute(term))
        return found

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

    def _compute(self, term: Term) -> Any:
        op = term.op
        if not term.free and term.args and self._singles:  # constants are found in double precision
            return np.full(self._count, Floats({}, 1)(term)[0])
        if op == "solved":
            return self(term.args[0])
        args = [self(arg) for arg in term.args]
        if op in ("exp", "log") and self._singles:
            return self._sloppy(_NUMPY[op], *args)
        if op in _NUMPY:
            return _NUMPY[op](*args)
        if op in _FOLDED:
            return reduce(lambda a, b: self._rounded(_FOLDED[op](a, b)), args)
        match op:
            case "number" | "decimal":
                huge = abs(term.data) >= 2**1024 - 2**970
                return np.full(self._count, np.inf if huge else float(term.data))
            case "constant":
                return np.full(self._count, getattr(np, term.data))
            case "truth":
                return np.full(self._count, term.data)
            case "pow" if term.args[1] is half:
                return np.sqrt(args[0])
            case "pow":
                return np.square(args[0]) if constant_of(term.args[1]) == 2 else np.power(*args)
            case "relation":
                return _RELATIONS[term.data](*args)
            case "piecewise":
                return np.select(args[1::2], args[::2], np.nan)
            case "series":
                return self._polynomial(args[0], term.data.coefficients)
            case "scaled":
                return self._scaled(args, term.data)
        return _special(op, args)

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
        total = np.zeros(self._count)
        for coefficient in reversed(coefficients):
            total = self._rounded(self._rounded(total * x) + coefficient)
        return total

    def _scaled(self, factors: list[Array], above: int) -> Any:
        value, exponent = np.frexp(factors[0])
        for place, (fraction, power) in enumerate(map(np.frexp, factors[1:]), start=1):
            value = self._rounded(value * fraction if place < above else value / fraction)
            exponent = exponent + (power if place < above else -power)
        return np.ldexp(value, exponent)


def _special(op: str, args: list[Array]) -> Any:
    from scipy import special

    x = args[0]
    if op == "factorial":
        return special.gamma(x + 1)
    if op == "binomial":
        k = args[1]
        is_whole = k == np.floor(k)
        mirrored = np.where(k % 2 == 1, -1, 1) * special.binom(k - x - 1, k)
        return np.select(
            [is_whole & (k < 0), is_whole & (x < 0)], [0, mirrored], special.binom(x, k)
        )
    if op == "polygamma":
        near = np.where(args[1] < -1e4, np.nan, args[1])  # SciPy takes a step for each unit below 0
        return special.polygamma(x, near) if x.any() else special.digamma(args[1])
    if op not in ("loggamma_tail", "digamma_tail"):
        return getattr(special, op)(*args)
    total, is_log = np.zeros_like(x), op == "loggamma_tail"
    for _ in range(_STIRLING_FROM):
        ratio = np.log1p(1 / x)
        step = (x + 0.5) * ratio - 1 if is_log else (1 / x + 1 / (x + 1)) / 2 - ratio
        total += np.where(x < _STIRLING_FROM, step, 0)
        x = np.where(x < _STIRLING_FROM, x + 1, x)
    orders = np.arange(2, 30, 2)
    terms = special.bernoulli(28)[2::2] / orders / (orders - 1 if is_log else 1)
    tail = np.polynomial.polynomial.polyval((1 / x) ** 2, terms) / x
    return total + (tail if is_log else tail / x)
