"""The emitted source, run as it stands and run again on mpmath's numbers.

A truncated series cannot give thirty digits. So where one is taken, the precise run computes the
exact branch that lies under it as well, requires the two to agree, and goes on with the exact one.
"""

import ast
import math
import operator
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import mpmath
import numpy as np

from derive.codegen.modules import load
from derive.crosscheck.precise import as_real, bounded_exp
from derive.language.operators import OPERATORS, spellings

# These only move, select, add and multiply entries, so they keep mpmath's numbers as they are.
_STRUCTURAL = (
    "where sum prod square expand_dims broadcast_arrays broadcast_to broadcast_shapes errstate "
    "nan inf newaxis array asarray stack concatenate reshape squeeze shape ndim transpose swapaxes "
    "matrix_transpose eye identity zeros ones zeros_like ones_like diag diagonal trace matmul dot "
    "add vecdot outer einsum amax amin logical_and logical_or logical_not"
)
_SERIES_TOLERANCE = 2.0**-48  # its remainder, and the rounding of its coefficients


def load_precise(source: str, exp: Callable[[Any], Any] = bounded_exp) -> dict[str, Any]:
    """The same functions, over arrays of mpmath numbers and at mpmath's working precision."""
    namespace = load(ast.fix_missing_locations(_ExactLiterals(source).visit(ast.parse(source))))
    numpy = {name: getattr(np, name) for name in _STRUCTURAL.split()}
    numpy |= {name: _lift(getattr(mpmath, name)) for name in ("expm1", "log1p", "sqrt", "hypot")}
    special = {"digamma": _lift(mpmath.digamma)}
    for op, own in spellings("mpmath").items():
        if call := OPERATORS[op].array:
            module, _, name = call.rpartition(".")
            (numpy if module == "numpy" else special)[name] = _lift(getattr(mpmath, own))
    numpy |= {"minimum": _lift(min), "maximum": _lift(max), "arange": _arange, "linalg": _LINALG}
    numpy |= {"exp": _lift(exp), "pi": mpmath.pi, "e": mpmath.e, "euler_gamma": mpmath.euler}
    special["erfcx"] = _lift(lambda x: mpmath.exp(x * x) * mpmath.erfc(x))
    namespace.update(_HELPERS)
    namespace.update(
        np=SimpleNamespace(**numpy),
        special=SimpleNamespace(**special),
        float=lambda value: value,
        _floats=lambda *values: (_objects(values), object),
        _blockwise=lambda compute, *values: _lift(as_real)(compute(*_objects(values))),
        _result=lambda value, *_, **__: _lift(as_real)(value),
        _decimal=mpmath.mpf,
        _Div=_lift(operator.truediv),
        _Pow=_lift(operator.pow),
    )
    return namespace


def _objects(values: Sequence[Any]) -> list[Any]:
    return [np.array(value, dtype=object) for value in values]


def _cases(inputs: Sequence[Any], *cases: tuple[Any, Any]) -> Any:
    exact = [case for case in cases if "_series" not in case[1].__code__.co_names]
    value = _select(inputs, exact)
    return value if len(exact) == len(cases) else _agreed(_select(inputs, cases), value)


def _select(inputs: Sequence[Any], cases: Sequence[tuple[Any, Any]]) -> Any:
    value = np.full(np.broadcast(*inputs).shape, mpmath.nan, dtype=object)
    for condition, branch in reversed(cases):
        if np.any(condition):
            value = np.where(condition, branch(*inputs), value)
    return value


def _agreed(by_series: Any, exact: Any) -> Any:
    def element(near: Any, value: Any) -> Any:
        if mpmath.isnan(value):  # the centre itself, where the series gives the limit
            return near
        # The exact branch cancels, so beside the centre it is itself right to a few roundings only.
        if abs(near - value) > _SERIES_TOLERANCE * abs(near) + 16 * mpmath.eps:
            raise ArithmeticError(f"a series gives {float(near)!r} in place of {float(value)!r}")
        return value

    return np.frompyfunc(element, 2, 1)(by_series, exact)


def _loggamma_tail(x: Any) -> Any:
    return mpmath.loggamma(x) - (x - 0.5) * mpmath.log(x) + x - mpmath.log(2 * mpmath.pi) / 2


def _logsumexp(x: Any) -> Any:
    largest = np.max(x, axis=-1)
    shares = _lift(bounded_exp)(x - np.expand_dims(largest, -1))
    return largest + _lift(mpmath.log)(np.sum(shares, axis=-1))


def _arange(start: Any, stop: Any, dtype: object) -> Any:
    return np.array(mpmath.arange(start, stop), dtype=object)


def _matrix(array: Any) -> Any:
    return mpmath.matrix(np.asarray(array, dtype=object).tolist())


def _det(matrix: Any) -> Any:
    return mpmath.mpf(mpmath.det(_matrix(matrix)))


def _inv(matrix: Any) -> Any:
    return np.array(mpmath.inverse(_matrix(matrix)).tolist(), object)


# `numpy.linalg`, for one matrix at a time.
_LINALG = SimpleNamespace(
    det=_det,
    inv=_inv,
    solve=lambda matrix, right: _inv(matrix) @ right,
    slogdet=lambda matrix: (mpmath.sign(_det(matrix)), mpmath.log(abs(_det(matrix)))),
    matrix_power=lambda x, n: np.linalg.matrix_power(x if n >= 0 else _inv(x), abs(n)),
)


def _lift(function: Callable[..., Any]) -> Callable[..., Any]:
    """An elementwise function that gives NaN outside its domain, and passes a NaN on."""

    def element(*arguments: Any) -> Any:
        numbers = [mpmath.mpf(argument) for argument in arguments]
        try:
            return mpmath.nan if any(map(mpmath.isnan, numbers)) else as_real(function(*numbers))
        except (ArithmeticError, ValueError):
            return mpmath.nan

    def lifted(*arrays: Any) -> Any:
        known: dict[Any, Any] = {}  # a long axis is measured with two entries that take turns

        def recalled(*arguments: Any) -> Any:
            if (key := tuple([getattr(x, "_mpf_", x) for x in arguments])) not in known:
                known[key] = element(*arguments)
            return known[key]

        return np.frompyfunc(recalled, len(arrays), 1)(*arrays)

    return lifted


# What the helpers mean. Their own code works on the bits of floats, and runs in the float64 check.
_HELPERS: dict[str, Callable[..., Any]] = {
    "_cases": _cases,
    "_like": lambda value, like: np.array(value, dtype=object),
    "_series": lambda x, terms, single: _lift(lambda at: mpmath.polyval(terms[::-1], at))(x),
    "_product": lambda above, below: _lift(operator.truediv)(math.prod(above), math.prod(below)),
    "_logaddexp": _lift(lambda a, b: mpmath.log(mpmath.exp(a) + mpmath.exp(b))),
    "_sum": lambda x: np.sum(x, axis=-1),
    "_mean": lambda x, count: _lift(operator.truediv)(np.sum(x, axis=-1), count),
    "_matmul": operator.matmul,
    "_binomial": _lift(mpmath.binomial),
    "_largest": lambda x: np.max(x, axis=-1),
    "_logsumexp": _logsumexp,
    "_loggamma_tail": _lift(_loggamma_tail),
    "_digamma_tail": _lift(lambda x: mpmath.log(x) - 1 / (2 * x) - mpmath.digamma(x)),
    # mpmath's numbers have no limit of range, so they stand for the wide ones as they are.
    **dict.fromkeys(("_wide", "_narrow"), lambda x: x),
    **{f"_wide_{name}": _lift(getattr(operator, name)) for name in ("neg", "abs", "mul", "pow")},
    **{f"_wide_{name}": _lift(getattr(mpmath, name)) for name in ("gamma", "sign", "log", "log1p")},
    "_wide_exp": _lift(bounded_exp),
    "_wide_div": _lift(operator.truediv),
    "_wide_join": lambda operation, a, b: operation(a, b),
    "_wide_down": lambda x: np.expand_dims(x, -1),
    "_wide_product": lambda x: np.prod(x, axis=-1),
    "_wide_det": _det,
}


class _ExactLiterals(ast.NodeTransformer):
    """Python would round 1 / 3 and 0.1 to float64 before mpmath saw them."""

    def __init__(self, source: str) -> None:
        self._lines = source.encode().splitlines()

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div | ast.Pow):
            return node
        return _call(f"_{type(node.op).__name__}", node.left, node.right)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, float):
            return node
        digits = self._lines[node.lineno - 1][node.col_offset : node.end_col_offset]
        return _call("_decimal", ast.Constant(digits.decode()))


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
