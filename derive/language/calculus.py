"""Derivatives, integrals, sums, products and limits."""

from derive.errors import InputError
from derive.language.logic import rebind
from derive.language.symbols import as_symbol
from derive.language.terms import Kind, Operand, Term, as_term, infinity_sign, oo


def _over_range(op: str, kind: Kind, body: Operand, limits: Operand) -> Term:
    if not isinstance(limits, tuple) or len(limits) != 3:
        raise InputError(f"a {op} takes its limits as (variable, lower, upper)")
    inner, variable = rebind(as_term(body), as_symbol(limits[0]), kind)
    return Term(op, (inner, variable, as_term(limits[1]), as_term(limits[2])))


def Sum(body: Operand, limits: Operand) -> Term:
    """The sum over the integers of (index, first, last). It is 0 when last = first - 1."""
    return _over_range("sum", "integer", body, limits)


def Product(body: Operand, limits: Operand) -> Term:
    """The product over the integers of (index, first, last). It is 1 when last = first - 1."""
    return _over_range("product", "integer", body, limits)


def Integral(body: Operand, limits: Operand) -> Term:
    """The integral over (x, lower, upper) or, given a symbol alone, over its whole space."""
    if isinstance(limits, tuple):
        return _over_range("integral", "real", body, limits)
    variable = as_symbol(limits)
    if variable.shape:
        return Term("volume", (as_term(body), variable))
    if variable.data.kind == "point":
        return Term("measure", (as_term(body), variable))
    whole = (variable, -oo, oo)
    return Sum(body, whole) if variable.data.kind == "integer" else Integral(body, whole)


def Derivative(body: Operand, variable: Operand, at: Operand = None) -> Term:
    """The two-sided derivative in `variable`, there or at the point `at`."""
    return _derivative(body, variable, at, "d")


def Grad(body: Operand, variable: Operand, at: Operand = None) -> Term:
    """A derivative that prints as ∇."""
    return _derivative(body, variable, at, "nabla")


def _derivative(body: Operand, variable: Operand, at: Operand, style: str) -> Term:
    symbol = as_symbol(variable)
    if symbol.data.kind not in ("real", "matrix"):
        raise InputError(f"cannot differentiate in `{symbol}`: it is not a real variable")
    return Term("derivative", (as_term(body), symbol, symbol if at is None else as_term(at)), style)


def Limit(body: Operand, variable: Operand, target: Operand, side: str = "+-") -> Term:
    """The limit from above ("+"), below ("-") or both. An integer variable gives a sequence."""
    if side not in ("+", "-", "+-"):
        raise InputError(f"the side of a limit is '+', '-' or '+-', not {side!r}")
    inner, symbol, end = as_term(body), as_symbol(variable), as_term(target)
    if infinity_sign(end):
        side = "-" if infinity_sign(end) > 0 else "+"
    else:
        inner, symbol = rebind(inner, symbol, "real")
    return Term("limit", (inner, symbol, end), side)


def dominated(integral: Operand, parameter: Operand) -> Term:
    """The hypothesis of Leibniz's rule for an integral or an expectation.

    Near the parameter's value the integral is finite, its range is fixed, and the derivative of
    its integrand exists and is bounded by one integrable function.
    """
    return Term("dominated", (Derivative(integral, parameter),))
