"""SymPy's NumPy printer, made to keep the author's order and to format as ruff does."""

import ast
from collections.abc import Mapping
from functools import cache
from typing import Any

import sympy
from sympy.printing.numpy import SciPyPrinter

from derive.codegen.layout import as_tuple
from derive.language.operators import spellings

# SymPy has no nodes for these, and would fold the first three into products.
Quotient, Negative, Power = (sympy.Function(name) for name in ("Quotient", "Negative", "Power"))

# Nodes that print as one call, by the function's full name.
CALLS = {
    **spellings("array"),
    "sqrt": "numpy.sqrt",
    "and": "numpy.logical_and",
    "or": "numpy.logical_or",
    "not": "numpy.logical_not",
    "binomial": "_binomial",
    "digamma": "scipy.special.digamma",
    "expm1": "numpy.expm1",
    "log1p": "numpy.log1p",
    "hypot": "numpy.hypot",
    "erfcx": "scipy.special.erfcx",
    "logaddexp": "_logaddexp",
    "loggamma_tail": "_loggamma_tail",
    "digamma_tail": "_digamma_tail",
}
# Calls that stand for no one operator. One in `helpers` goes by its own name.
_TEMPLATES = {
    "float": "float({})",
    "where": "np.where({}, {}, {})",
    "inv": "np.linalg.inv({})",
    "det": "np.linalg.det({})",
    "solve": "np.linalg.solve({}, {})",
    "matrix_power": "np.linalg.matrix_power({}, {})",
    "identity": "np.identity({}, {}.dtype)",
    "ones": "np.ones({}, {}.dtype)",
    "zeros": "np.zeros({}, {}.dtype)",
    "arange": "np.arange({}, {}, dtype={}.dtype)",
    "down": "np.expand_dims({}, -1)",
    "across": "np.expand_dims({}, -2)",
    "everywhere": "np.expand_dims({}, (-2, -1))",
    "diagonal": "np.diagonal({}, axis1=-2, axis2=-1)",
    "product": "np.prod({}, axis=-1)",
    "greatest": "np.amax({}, axis=-1)",
    "least": "np.amin({}, axis=-1)",
    "square": "np.square({})",
}

_COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(6)
_BINDINGS = {"Add": _SUM, "Mul": _PRODUCT, "Quotient": _PRODUCT, "Negative": _SIGN, "Power": _POWER}
_function = cache(sympy.Function)  # each is a new class, which is slow to make


def call(name: str, *arguments: Any) -> Any:
    return _function(name)(*arguments)


class ArrayPrinter(SciPyPrinter):  # type: ignore[misc]
    """Prints an unevaluated tree, operation for operation."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        super().__init__({"order": "none", "strict": True})
        self._templates = {**_TEMPLATES, **templates}

    def _module_format(self, fqn: str, register: bool = True) -> str:
        return fqn.replace("numpy.", "np.").replace("scipy.special.", "special.")

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, sympy.core.function.AppliedUndef):
            if expr.name in self._templates:
                return self._templates[expr.name].format(*map(self._print, expr.args))
            function = expr.name if expr.name.startswith("_") else CALLS.get(expr.name)
            if function is None:
                return str(getattr(self, f"_print_{expr.name}")(expr))
            arguments = ", ".join(map(self._print, expr.args))
            return f"{self._module_format(function)}({arguments})"
        return str(super()._print(expr, **settings))

    def _operand(self, expr: Any, least: int) -> str:
        text = self._print(expr)
        return text if _binding(expr) >= least else f"({text})"

    def _print_Pi(self, expr: Any) -> str:
        return "np.pi"

    def _print_Add(self, expr: Any) -> str:
        text = self._operand(expr.args[0], _SUM)
        for part in expr.args[1:]:
            sign, operand = ("-", part.args[0]) if part.func == Negative else ("+", part)
            text += f" {sign} {self._operand(operand, _PRODUCT)}"
        return text

    def _print_Mul(self, expr: Any) -> str:
        rest = (self._operand(factor, _SIGN) for factor in expr.args[1:])
        return " * ".join([self._operand(expr.args[0], _PRODUCT), *rest])

    def _print_Quotient(self, expr: Any) -> str:
        return f"{self._operand(expr.args[0], _PRODUCT)} / {self._operand(expr.args[1], _SIGN)}"

    def _print_Negative(self, expr: Any) -> str:
        operand = self._operand(expr.args[0], _ATOM if expr.args[0].func == Negative else _POWER)
        return f"-({operand})" if expr.args[0].func == Power else f"-{operand}"

    def _print_Power(self, expr: Any) -> str:
        base, exponent = (self._operand(part, _ATOM) for part in expr.args)
        if expr.args[1].func == Negative and expr.args[1].args[0].is_Atom:
            exponent = self._print(expr.args[1])
        return ("**" if _simple(base) and _simple(exponent) else " ** ").join([base, exponent])

    def _print_Relational(self, expr: Any) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"

    def _print_tupled(self, expr: Any) -> str:
        return as_tuple(map(self._print, expr.args))

    def _print_listed(self, expr: Any) -> str:
        return f"[{', '.join(map(self._print, expr.args))}]"

    def _print_transpose(self, expr: Any) -> str:
        return f"{self._operand(expr.args[0], _ATOM)}.mT"

    def _print_entry(self, expr: Any) -> str:
        return f"{self._operand(expr.args[0], _ATOM)}[..., {expr.args[1]}]"


def _binding(expr: Any) -> int:
    return _COMPARISON if expr.is_Relational else _BINDINGS.get(expr.func.__name__, _ATOM)


def _simple(code: str) -> bool:
    """Formatters leave no space round ** between names and numbers."""
    node = ast.parse(code, mode="eval").body
    operand = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(operand, ast.Name | ast.Constant | ast.Attribute)
