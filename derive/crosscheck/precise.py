"""A lowered definition as a function of numbers, with its integrals done by quadrature."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import mpmath
import sympy
from sympy.printing.pycode import MpmathPrinter

from derive.crosscheck.nesting import MAX_DEGREE, evaluations, exact_order, untangled
from derive.crosscheck.nodes import INTEGRALS, Expression, is_line, landmarks, opened, switches
from derive.errors import TooLargeError
from numeric import quadrature

MAX_EVALUATIONS = 10**7
_FUNCTIONS = {"polygamma": "mpmath.psi", "binomial": "mpmath.binomial"}  # that SymPy cannot print
_EXP_LIMIT = mpmath.mpf(2) ** 200  # past it, mpmath would spend for ever on the result's exponent


def bounded_exp(x: Any) -> Any:
    if abs(x) > _EXP_LIMIT:
        return mpmath.inf if x > 0 else mpmath.mpf(0)
    return mpmath.exp(x)


@lru_cache(maxsize=MAX_DEGREE + 1)
def _float_rule(order: int) -> list[tuple[float, float]]:
    return [(float(node), float(weight)) for node, weight in quadrature.hermite_rule(order, 53)]


def _float_mean(polynomial: Callable[[float], float], order: int) -> float:
    return sum([weight * polynomial(node) for node, weight in _float_rule(order)])


_PRECISE = {
    "mpmath": SimpleNamespace(**vars(mpmath) | {"exp": bounded_exp}),
    **{name: getattr(quadrature, name) for name in ("integrate", "add_up", "differentiate")},
    "normal_mean": quadrature.normal_mean,
    "limit": quadrature.limit,
    "number": lambda *parts: mpmath.mpf(parts),
}
# The same code in floats, for the many evaluations of a search.
_ROUGH = _PRECISE | {
    "mpmath": SimpleNamespace(
        **vars(mpmath)
        | {"mpf": float, "pi": math.pi, "e": math.e}
        | {name: getattr(math, name) for name in ("exp", "log", "sqrt")}
    ),
    "normal_mean": _float_mean,
    "number": lru_cache(maxsize=4096)(lambda *parts: float(mpmath.mpf(parts))),
}


class _Printer(MpmathPrinter):  # type: ignore[misc]
    """With `kinks`, a maximum outside every integral and branch is a call of `larger`."""

    def __init__(self, kinks: bool) -> None:
        super().__init__({"order": "none", "strict": True, "user_functions": _FUNCTIONS})
        self._inner = _Printer(False) if kinks else self
        self._serials: dict[object, int] = {}
        self._variable: Expression | None = None  # of the integrand that is being printed

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, sympy.core.function.AppliedUndef):
            code = str(getattr(self._inner, f"_print_{expr.name}")(expr))
            if expr.func not in INTEGRALS:
                return code
            alike = expr.xreplace({opened(expr.args[0])[0]: sympy.Symbol("bound")})
            return self._inner._remembered(alike, code)
        if isinstance(expr, sympy.Piecewise) and self._inner is not self:
            return self._inner._print(expr)
        if isinstance(expr, sympy.Min | sympy.Max | sympy.Abs):
            return self._extreme(expr)
        if self._variable is not None and isinstance(expr, sympy.Add | sympy.Mul):
            # An integrand would compute its constants again at every node.
            fixed, moving = expr.as_independent(self._variable, as_Add=expr.is_Add)
            if not (fixed.is_Integer or fixed.is_Symbol):
                constant = self._remembered(fixed, self._within(None, fixed), "mpmath.mp.prec")
                return f"({constant} {'+' if expr.is_Add else '*'} ({self._print(moving)}))"
        return str(super()._print(expr, **settings))

    def _within(self, variable: Expression | None, body: Expression) -> str:
        outer, self._variable = self._variable, variable
        code = self._print(body)
        self._variable = outer
        return code

    def _remembered(self, expr: Expression, code: str, *others: str) -> str:
        serial = self._serials.setdefault((expr, others), len(self._serials))
        inputs = ", ".join([*sorted(map(str, expr.free_symbols)), *others])
        return f"recall(known, {serial}, [{inputs}], lambda: {code})"

    def _extreme(self, expr: Expression) -> str:
        larger = "max" if self._inner is self else "larger"
        if expr.func == sympy.Abs:
            return f"(lambda u: {larger}(u, -u))({self._print(expr.args[0])})"
        sign = "-" if expr.func == sympy.Min else ""
        text, *others = (f"{sign}({self._print(arg)})" for arg in expr.args)
        for other in others:
            text = f"{larger}({text}, {other})"
        return f"({sign}{text})"

    def _function(self, x: Expression, body: Expression) -> str:
        return f"lambda {x}: {self._within(None, body)}"

    def _integral(self, x: Expression, body: Expression, *ends: Expression) -> str:
        marks = "".join(f"lambda: {self._print(mark)}, " for mark in landmarks(body, x))
        lower, upper = map(self._print, ends)
        curves = "".join(
            f"{self._function(x, gap)}, " for gap in switches(body, x) if not is_line(gap, x)
        )
        function = f"lambda {x}: {self._within(x, body)}"
        return f"integrate({function}, {lower}, {upper}, defined({marks}), [{curves}])"

    def _print_NormalMean(self, expr: Expression) -> str:
        x, body = opened(expr.args[0])
        if (order := exact_order(expr)) is not None:
            return f"normal_mean({self._function(x, body)}, {order})"
        weight = sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)
        return self._integral(x, weight * body, -sympy.oo, sympy.oo)

    def _print_Area(self, expr: Expression) -> str:
        x, weight = opened(expr.args[0])
        return self._integral(x, weight * expr.args[1].expr, *expr.args[2:])

    def _print_Series(self, expr: Expression) -> str:
        k, weight = opened(expr.args[0])
        first, last = map(self._print, expr.args[2:])
        return f"add_up({self._function(k, weight * expr.args[1].expr)}, {first}, {last})"

    def _print_Slope(self, expr: Expression) -> str:
        function, at = expr.args
        return f"differentiate({self._function(*opened(function))}, {self._print(at)})"

    def _print_Approach(self, expr: Expression) -> str:
        return f"limit({self._function(*opened(expr.args[0]))})"

    def _print_Float(self, expr: Expression) -> str:
        return f"number{tuple(map(int, expr._mpf_))}"


def _defined(*marks: Callable[[], Any]) -> list[Any]:
    """The landmarks that exist at these parameters: a line of slope 0 has no root."""
    values = []
    for mark in marks:
        with suppress(ZeroDivisionError):
            values.append(mark())
    return values


def _recall(known: dict[int, Any], serial: int, inputs: list[Any], work: Callable[[], Any]) -> Any:
    """The last value of an integral or a constant, while its inputs stay the same."""
    if serial not in known or known[serial][0] != inputs:
        known[serial] = inputs, work()
    return known[serial][1]


class Reference:
    """`expr` as a function of `symbols`: precise in mpmath numbers, or rough in floats."""

    def __init__(self, expr: Expression, symbols: Sequence[Expression]) -> None:
        expr = untangled(expr)
        if evaluations(expr) > MAX_EVALUATIONS:
            raise TooLargeError(
                f"the nested integrals would take more than {MAX_EVALUATIONS:,} evaluations"
            )
        parameters = "".join(f"{symbol}, " for symbol in symbols)
        code = f"lambda known, larger, {parameters}: {_Printer(kinks=True).doprint(expr)}"
        self.is_costly = "integrate(" in code or "add_up(" in code
        compiled = compile(code, "<definition>", "eval")
        self._precise, self._rough = (
            eval(compiled, {**namespace, "defined": _defined, "recall": _recall})
            for namespace in (_PRECISE, _ROUGH)
        )

    def precise(self, values: Sequence[Any], larger: Callable[[Any, Any], Any] = max) -> Any:
        return as_real(self._precise({}, larger, *values))

    def rough(self, values: Sequence[float], larger: Callable[[Any, Any], Any] = max) -> float:
        value = self._rough({}, larger, *values)
        return value if type(value) is float else float(as_real(value))


def as_real(value: Any) -> Any:
    """An mpmath real: NaN where the value is not real."""
    number = mpmath.mpmathify(value)
    return mpmath.mpf(number.real) if number.imag == 0 else mpmath.nan
