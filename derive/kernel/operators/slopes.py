"""Derivatives and continuity of the named functions."""

from derive.kernel.operators.derivatives import NO_RULE, chain_rule, derivative
from derive.kernel.operators.gammas import order_of
from derive.kernel.operators.neighbourhoods import CONTINUOUS
from derive.kernel.tables import DERIVATIVES
from derive.language import functions as fn
from derive.language.logic import finite, is_integer
from derive.language.terms import Term, pi

CONTINUOUS.update(
    {"sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh", "atanh", "erf", "erfc"},
    {"gamma", "loggamma", "factorial", "beta", "polygamma"},
)

chain_rule("sin")(fn.cos)
chain_rule("cos")(lambda u: -fn.sin(u))
chain_rule("tan")(lambda u: 1 / fn.cos(u) ** 2)
chain_rule("asin")(lambda u: 1 / fn.sqrt(1 - u**2))
chain_rule("acos")(lambda u: -1 / fn.sqrt(1 - u**2))
chain_rule("atan")(lambda u: 1 / (1 + u**2))
chain_rule("sinh")(fn.cosh)
chain_rule("cosh")(fn.sinh)
chain_rule("tanh")(lambda u: 1 - fn.tanh(u) ** 2)
chain_rule("asinh")(lambda u: 1 / fn.sqrt(u**2 + 1))
chain_rule("acosh")(lambda u: 1 / fn.sqrt(u**2 - 1))
chain_rule("atanh")(lambda u: 1 / (1 - u**2))
chain_rule("erf")(lambda u: 2 * fn.exp(-(u**2)) / fn.sqrt(pi))
chain_rule("erfc")(lambda u: -2 * fn.exp(-(u**2)) / fn.sqrt(pi))
chain_rule("gamma")(lambda u: fn.gamma(u) * fn.digamma(u))
chain_rule("factorial")(lambda u: fn.factorial(u) * fn.digamma(u + 1))
chain_rule("loggamma")(fn.digamma)
chain_rule("floor", "ceiling")(lambda u: fn.provided(0, ~is_integer(u)))


@DERIVATIVES.on("polygamma")
def _polygamma_rule(term: Term, x: Term) -> Term:
    order, u = term.args
    if order.op != "number":
        return NO_RULE
    return fn.polygamma(order_of(term) + 1, u) * derivative(u, x)


@DERIVATIVES.on("beta")
def _beta_rule(term: Term, x: Term) -> Term:
    a, b = term.args
    return term * derivative(fn.loggamma(a) + fn.loggamma(b) - fn.loggamma(a + b), x)


@DERIVATIVES.on("binomial")
def _binomial_rule(term: Term, x: Term) -> Term:
    n, k = term.args
    quotient = fn.factorial(n) / fn.factorial(k) / fn.factorial(n - k)
    return fn.provided(derivative(quotient, x), finite(quotient))
