"""The rules of differentiation. Each carries the conditions under which it applies."""

from functools import lru_cache

from derive.kernel.algebra.functions import at_argument
from derive.kernel.tables import DERIVATIVES
from derive.language.binding import fresh, instantiate, substitute
from derive.language.functions import (
    Piecewise,
    cases_of,
    factorial,
    log,
    loggamma,
    polygamma,
    provided,
)
from derive.language.logic import Ne, all_of, finite, is_integer
from derive.language.terms import FALSE, ONE, TRUE, ZERO, Term, half, number, product, total
from derive.theories.functions import FUNCTIONS

NO_RULE = provided(ZERO, FALSE)


@lru_cache(maxsize=1 << 13)
def derivative(term: Term, x: Term) -> Term:
    """Where both it and `term` are defined, `term` is defined nearby and has this derivative."""
    if x not in term.free:
        return ZERO
    if term is x:
        return ONE
    return DERIVATIVES[term.op](term, x) if term.op in DERIVATIVES else NO_RULE


def derivative_at(body: Term, x: Term, at: Term) -> Term:
    """Defined only where `body` is differentiable at `at`, and equal to its derivative there."""
    return substitute(provided(derivative(body, x), finite(body)), {x: at})


@DERIVATIVES.on(*FUNCTIONS)
def _chain_rule(term: Term, x: Term) -> Term:
    return at_argument(FUNCTIONS[term.op].slope, term) * derivative(term.args[0], x)


DERIVATIVES.on("neg")(lambda term, x: -derivative(term.args[0], x))
DERIVATIVES.on("group", "radicand")(lambda term, x: derivative(term.args[0], x))


@DERIVATIVES.on("add")
def _sum_rule(term: Term, x: Term) -> Term:
    return total([derivative(part, x) for part in term.args if x in part.free])


@DERIVATIVES.on("mul")
def _product_rule(term: Term, x: Term) -> Term:
    return total(
        [
            product([*term.args[:place], derivative(factor, x), *term.args[place + 1 :]])
            for place, factor in enumerate(term.args)
            if x in factor.free
        ]
    )


@DERIVATIVES.on("div")
def _quotient_rule(term: Term, x: Term) -> Term:
    above, below = term.args
    first = derivative(above, x) / below
    return first - above * derivative(below, x) / below**2 if x in below.free else first


@DERIVATIVES.on("pow")
def _power_rule(term: Term, x: Term) -> Term:
    base, exponent = term.args
    inner = derivative(base, x)
    if x in exponent.free:
        return term * (derivative(exponent, x) * log(base) + exponent * inner / base)
    if exponent.op in ("number", "decimal"):
        slope = exponent * base ** number(exponent.data - 1) * inner if exponent.data else 0 * inner
        return slope if exponent.data.denominator == 1 else provided(slope, base > 0)
    return provided(exponent * base ** (exponent - 1) * inner, (base > 0) | is_integer(exponent))


@DERIVATIVES.on("min", "max")
def _extreme_rule(term: Term, x: Term) -> Term:
    first, *others = term.args
    rest = Term(term.op, tuple(others)) if len(others) > 1 else others[0]
    distance = abs(first - rest) if term.op == "max" else -abs(first - rest)
    return derivative(half * (first + rest + distance), x)


def steady(formula: Term, x: Term) -> Term:
    """Where this holds, `formula` is defined nearby and its truth does not change."""
    if x not in formula.free:
        return TRUE
    match formula:
        case Term("relation", sides):
            return all_of([*(finite(derivative(side, x)) for side in sides), Ne(*sides)])
        case Term("finite", (value,)):
            return formula & finite(derivative(value, x))
        case Term("and" | "or" | "not" | "implies", parts):
            return all_of(steady(part, x) for part in parts)
    return FALSE


@DERIVATIVES.on("provided")
def _provided_rule(term: Term, x: Term) -> Term:
    return provided(derivative(term.args[0], x), steady(term.args[1], x))


@DERIVATIVES.on("piecewise")
def _piecewise_rule(term: Term, x: Term) -> Term:
    cases, settled = [], []
    for value, condition in cases_of(term):
        settled.append(steady(condition, x))
        cases.append((provided(derivative(value, x), all_of(settled)), condition))
    return Piecewise(*cases)


@DERIVATIVES.on("derivative")
def _higher_rule(term: Term, x: Term) -> Term:
    y = fresh(term.args[1], term.free)
    inner = derivative_at(instantiate(term, y), y, term.args[2])
    return provided(derivative(inner, x), finite(inner))


@DERIVATIVES.on("polygamma")
def _polygamma_rule(term: Term, x: Term) -> Term:
    order, u = term.args
    return (
        polygamma(number(order.data + 1), u) * derivative(u, x) if order.op == "number" else NO_RULE
    )


@DERIVATIVES.on("beta")
def _beta_rule(term: Term, x: Term) -> Term:
    a, b = term.args
    return term * derivative(loggamma(a) + loggamma(b) - loggamma(a + b), x)


@DERIVATIVES.on("binomial")
def _binomial_rule(term: Term, x: Term) -> Term:
    n, k = term.args
    quotient = factorial(n) / factorial(k) / factorial(n - k)
    return provided(derivative(quotient, x), finite(quotient))
