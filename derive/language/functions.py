"""Scalar functions. Each builds a term whose operator is the function's name."""

from collections.abc import Callable

from derive.errors import InputError
from derive.language.logic import as_formula, rebind
from derive.language.symbols import as_symbol
from derive.language.terms import Operand, Term, as_term, call, half, infinity_sign


def _unary(op: str) -> Callable[[Operand], Term]:
    def function(x: Operand) -> Term:
        return call(op, x)

    function.__name__ = function.__qualname__ = op
    return function


exp, log, sign = _unary("exp"), _unary("log"), _unary("sign")
floor, ceiling = _unary("floor"), _unary("ceiling")
sin, cos, tan = _unary("sin"), _unary("cos"), _unary("tan")
asin, acos, atan = _unary("asin"), _unary("acos"), _unary("atan")
sinh, cosh, tanh = _unary("sinh"), _unary("cosh"), _unary("tanh")
asinh, acosh, atanh = _unary("asinh"), _unary("acosh"), _unary("atanh")
gamma, loggamma, factorial = _unary("gamma"), _unary("loggamma"), _unary("factorial")
erf, erfc = _unary("erf"), _unary("erfc")


def sqrt(x: Operand) -> Term:
    return as_term(x) ** half


def polygamma(order: Operand, x: Operand) -> Term:
    return call("polygamma", order, x)


def digamma(x: Operand) -> Term:
    return polygamma(0, x)


def binomial(n: Operand, k: Operand) -> Term:
    return call("binomial", n, k)


def beta_function(a: Operand, b: Operand) -> Term:
    return call("beta", a, b)


def stop_gradient(x: Operand) -> Term:
    """The value of x, which every derivative takes for a constant."""
    return call("stop_gradient", x)


def finite_range(op: str, name: str, body: Operand, limits: Operand) -> Term:
    """A binder over the integers of (index, first, last), for the function called `name`."""
    if not isinstance(limits, tuple) or len(limits) != 3:
        raise InputError(f"{name} takes its limits as (index, first, last)")
    term, (first, last) = as_term(body), map(as_term, limits[1:])
    if infinity_sign(first) or infinity_sign(last):
        raise InputError(f"{name} takes a finite range")
    if term.shape:
        raise InputError(f"{name} with limits takes a scalar such as v[j], but `{term}` is not one")
    return Term(op, (*rebind(term, as_symbol(limits[0]), "integer"), first, last))


def Min(first: Operand, second: Operand, *others: Operand) -> Term:
    """The least of its arguments or, as `Min(u[j], (j, 1, K))`, of a term over a range."""
    if isinstance(second, tuple) and not others:
        return finite_range("least", "Min", first, second)
    return call("min", first, second, *others)


def Max(first: Operand, second: Operand, *others: Operand) -> Term:
    """The greatest of its arguments or, as `Max(u[j], (j, 1, K))`, of a term over a range."""
    if isinstance(second, tuple) and not others:
        return finite_range("greatest", "Max", first, second)
    return call("max", first, second, *others)


def Piecewise(*cases: tuple[Operand, Operand]) -> Term:
    """The value of the first (value, condition) whose condition holds; undefined if none does."""
    if not cases:
        raise InputError("Piecewise needs at least one (value, condition) pair")
    pairs = [(as_term(value), as_formula(condition)) for value, condition in cases]
    return Term("piecewise", tuple(part for pair in pairs for part in pair))


def cases_of(piecewise: Term) -> list[tuple[Term, Term]]:
    return list(zip(piecewise.args[::2], piecewise.args[1::2], strict=True))


def provided(value: Operand, condition: Term) -> Term:
    """`value`, but defined only where `condition` holds."""
    return call("provided", value, condition)
