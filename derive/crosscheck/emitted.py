"""The emitted source, run as it stands and run again on mpmath's numbers."""

import ast
import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import mpmath
import numpy as np

from derive.crosscheck import linalg
from derive.crosscheck.precise import as_real

_SAME_NAME = "exp expm1 log log1p sqrt sign floor ceil sin cos tan sinh cosh tanh"
# These only move, add and multiply entries, so they keep mpmath's numbers as they are.
_STRUCTURAL = (
    "abs where sum prod square expand_dims broadcast_arrays broadcast_to broadcast_shapes errstate "
    "nan inf newaxis array asarray stack concatenate reshape squeeze shape ndim transpose swapaxes "
    "matrix_transpose eye identity zeros ones zeros_like ones_like diag diagonal trace matmul dot "
    "vecdot outer einsum"
)
_LOGICAL = "logical_and logical_or logical_not"
_SPECIAL = {"gammaln": "loggamma", "binom": "binomial", "psi": "digamma", "polygamma": "psi"}


def load(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {}
    exec(compile(source, "formulas.py", "exec"), namespace)
    return namespace


def load_precise(source: str) -> dict[str, Any]:
    """The same functions, over arrays of mpmath numbers and at mpmath's working precision."""
    namespace: dict[str, Any] = {}
    tree = ast.fix_missing_locations(_ExactLiterals().visit(ast.parse(source)))
    exec(compile(tree, "formulas.py", "exec"), namespace)
    numpy = {name: getattr(np, name) for name in f"{_STRUCTURAL} {_LOGICAL}".split()}
    numpy |= {name: _lift(getattr(mpmath, name)) for name in _SAME_NAME.split()}
    for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
        numpy[f"arc{name}"] = _lift(getattr(mpmath, f"a{name}"))
    numpy |= {"minimum": _lift(min), "maximum": _lift(max), "arange": _arange, "linalg": linalg}
    numpy |= {"pi": mpmath.pi, "e": mpmath.e, "euler_gamma": mpmath.euler}
    same = {name: name for name in ("gamma", "factorial", "beta", "erf", "erfc")}
    special = {name: _lift(getattr(mpmath, own)) for name, own in (same | _SPECIAL).items()}
    namespace.update(
        np=SimpleNamespace(**numpy),
        special=SimpleNamespace(**special),
        _floats=lambda *values: tuple(np.array(value, dtype=object) for value in values),
        _result=lambda value, *_, **__: _lift(as_real)(value),
        _decimal=mpmath.mpf,
        _Div=_lift(operator.truediv),
        _Pow=_lift(operator.pow),
    )
    return namespace


def _arange(start: Any, stop: Any) -> Any:
    return np.array(mpmath.arange(start, stop), dtype=object)


def _lift(function: Callable[..., Any]) -> Callable[..., Any]:
    """An elementwise function that gives NaN outside its domain, and passes a NaN on."""

    def element(*arguments: Any) -> Any:
        numbers = [mpmath.mpf(argument) for argument in arguments]
        try:
            return mpmath.nan if any(map(mpmath.isnan, numbers)) else as_real(function(*numbers))
        except (ArithmeticError, ValueError):
            return mpmath.nan

    return lambda *arguments: np.frompyfunc(element, len(arguments), 1)(*arguments)


class _ExactLiterals(ast.NodeTransformer):
    """Python would round 1 / 3 and 0.1 to float64 before mpmath saw them."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div | ast.Pow):
            return node
        return _call(f"_{type(node.op).__name__}", node.left, node.right)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        is_float = isinstance(node.value, float)
        return _call("_decimal", ast.Constant(repr(node.value))) if is_float else node


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
