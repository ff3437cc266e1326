"""Scalar functions. Each builds a term whose operator is the function's name."""

from collections.abc import Callable

from derive.errors import InputError
from derive.language.logic import as_formula, rebind
from derive.language.symbols import as_symbol
from derive.language.terms import Operand, Term, as_term, call, half, infinity_sign


def _unary(op: str, doc: str) -> Callable[[Operand], Term]:
    def function(x: Operand) -> Term:
        return call(op, x)

    function.__name__ = function.__qualname__ = op
    function.__doc__ = doc
    return function


exp = _unary("exp", "The exponential function.")
log = _unary("log", "The natural logarithm, defined for x > 0.")
sign = _unary("sign", "The sign of x: -1, 0 or 1.")
floor = _unary("floor", "The greatest integer that is at most x.")
ceiling = _unary("ceiling", "The least integer that is at least x.")
sin = _unary("sin", "The sine of an angle in radians.")
cos = _unary("cos", "The cosine of an angle in radians.")
tan = _unary("tan", "The tangent of an angle in radians, defined where its cosine is not 0.")
asin = _unary("asin", "The inverse sine, defined from -1 to 1.")
acos = _unary("acos", "The inverse cosine, defined from -1 to 1.")
atan = _unary("atan", "The inverse tangent.")
sinh = _unary("sinh", "The hyperbolic sine.")
cosh = _unary("cosh", "The hyperbolic cosine.")
tanh = _unary("tanh", "The hyperbolic tangent.")
asinh = _unary("asinh", "The inverse hyperbolic sine.")
acosh = _unary("acosh", "The inverse hyperbolic cosine, defined for x ≥ 1.")
atanh = _unary("atanh", "The inverse hyperbolic tangent, defined for -1 < x < 1.")
gamma = _unary("gamma", "The gamma function Γ(x). `Gamma` is the distribution.")
loggamma = _unary("loggamma", "The logarithm of Γ(x), defined for x > 0.")
factorial = _unary("factorial", "The factorial x!, which is Γ(x + 1).")
erf = _unary("erf", "The error function.")
erfc = _unary("erfc", "The complementary error function, 1 - erf(x).")


def sqrt(x: Operand) -> Term:
    """The square root, defined for x ≥ 0."""
    return as_term(x) ** half


def polygamma(order: Operand, x: Operand) -> Term:
    """The derivative of digamma of this order, which is a number from 0 to 24."""
    return call("polygamma", order, x)


def digamma(x: Operand) -> Term:
    """The digamma function ψ(x), which is the derivative of log Γ(x)."""
    return polygamma(0, x)


def binomial(n: Operand, k: Operand) -> Term:
    """The binomial coefficient, n choose k. `Binomial` is the distribution."""
    return call("binomial", n, k)


def beta_function(a: Operand, b: Operand) -> Term:
    """The beta function Γ(a)Γ(b)/Γ(a + b), defined for a > 0 and b > 0."""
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
