"""Derivatives as formulas that are defined only where the term is smooth.

Where a term and its formula are both defined, the term is differentiable and the formula is right.
So nothing here is simplified away: `0 * u` is how a formula asks that `u` be defined.
"""

from collections.abc import Callable
from functools import lru_cache

from derive.evaluation.balls import Undecided
from derive.language import functions as fn
from derive.language.binding import instantiate, substitute, subterms
from derive.language.logic import Eq, Ne, is_integer
from derive.language.terms import ONE, ZERO, Term, call, infinity_sign, number, pi, product, total

_MOST_TERMS = 8  # of a maximum that is written out
_SLOPES: dict[str, Callable[[Term], Term]] = {
    "neg": lambda u: number(-1),
    "exp": fn.exp,
    "log": lambda u: 1 / u,
    "sin": fn.cos,
    "cos": lambda u: -fn.sin(u),
    "tan": lambda u: 1 + fn.tan(u) ** 2,
    "asin": lambda u: 1 / fn.sqrt(1 - u**2),
    "acos": lambda u: -1 / fn.sqrt(1 - u**2),
    "atan": lambda u: 1 / (1 + u**2),
    "sinh": fn.cosh,
    "cosh": fn.sinh,
    "tanh": lambda u: 1 - fn.tanh(u) ** 2,
    "asinh": lambda u: 1 / fn.sqrt(u**2 + 1),
    "acosh": lambda u: 1 / fn.sqrt(u**2 - 1),
    "atanh": lambda u: 1 / (1 - u**2),
    "erf": lambda u: 2 / fn.sqrt(pi) * fn.exp(-(u**2)),
    "erfc": lambda u: -2 / fn.sqrt(pi) * fn.exp(-(u**2)),
    "gamma": lambda u: fn.gamma(u) * fn.digamma(u),
    "factorial": lambda u: fn.factorial(u) * fn.digamma(u + 1),
    "loggamma": fn.digamma,
    "abs": lambda u: fn.provided(fn.sign(u), Ne(u, 0)),
    "sign": lambda u: fn.provided(0, Ne(u, 0)),
    "floor": lambda u: fn.provided(0, ~is_integer(u)),
    "ceiling": lambda u: fn.provided(0, ~is_integer(u)),
    "group": lambda u: ONE,
    "radicand": lambda u: ONE,
}


def _times(*factors: Term) -> Term:
    return product([factor for factor in factors if factor is not ONE])


@lru_cache(maxsize=8192)
def differentiate(term: Term, x: Term) -> Term:
    """Under an integral or a series, it is right only if `needs_neighbourhood` is heeded."""
    if x not in term.free:
        return ZERO
    if term is x:
        return ONE
    if term.op in _SLOPES:
        return _times(_SLOPES[term.op](term.args[0]), differentiate(term.args[0], x))
    if term.op in _RULES:
        return _RULES[term.op](term, x)
    raise Undecided


def formula_for(derivative: Term) -> Term:
    """A `derivative` term without its binder. It may be undefined where the derivative is not."""
    body, x, at = derivative.args
    return substitute(differentiate(body, x) + ZERO * body, {x: at})


def needs_neighbourhood(body: Term) -> bool:
    """Whether the formula swaps two limits, which a uniform bound near the point must justify."""
    return any(
        part.op == "integral"
        or (part.op in ("sum", "product") and any(map(infinity_sign, part.args[2:])))
        for part in subterms(body)
    )


def _product(term: Term, x: Term) -> Term:
    args = term.args
    return total(
        [
            _times(*args[:i], differentiate(factor, x), *args[i + 1 :])
            for i, factor in enumerate(args)
            if x in factor.free
        ]
    )


def _quotient(term: Term, x: Term) -> Term:
    above, below = term.args
    if x not in below.free:
        return differentiate(above, x) / below
    return (differentiate(above, x) - _times(term, differentiate(below, x))) / below


def _power(term: Term, x: Term) -> Term:
    base, exponent = term.args
    slope = differentiate(base, x)
    if x in exponent.free:
        return term * (differentiate(exponent, x) * fn.log(base) + exponent * slope / base)
    if exponent is ZERO:
        return ZERO * slope
    if exponent.op == "number" and exponent.data.denominator == 1:
        return _times(exponent, base ** number(exponent.data - 1), slope)
    inside = is_integer(exponent) | (base > 0)
    return fn.provided(_times(exponent, base ** (exponent - 1), slope), inside)


def _steady(condition: Term, x: Term) -> Term:
    """The same condition, but defined only where it keeps its truth value as x moves a little."""
    if x not in condition.free:
        return condition
    if condition.op in ("and", "or", "not", "implies"):
        return Term(condition.op, tuple(_steady(part, x) for part in condition.args))
    if condition.op == "finite":
        return Eq(ZERO * condition.args[0] * differentiate(condition.args[0], x), 0)
    if condition.op != "relation":
        raise Undecided
    left, right = condition.args
    continuous = ZERO * differentiate(left - right, x)
    return Eq(fn.provided(continuous, Ne(left, right)), 0) & condition


def _piecewise(term: Term, x: Term) -> Term:
    return fn.Piecewise(*((differentiate(v, x), _steady(c, x)) for v, c in fn.cases_of(term)))


def _extremum(term: Term, x: Term) -> Term:
    first, *others = term.args
    if not others:
        return differentiate(first, x)
    rest = others[0] if len(others) == 1 else Term(term.op, tuple(others))
    wins = first < rest if term.op == "min" else first > rest
    return _piecewise(fn.Piecewise((first, wins), (rest, True)), x)


def _greatest(term: Term, x: Term) -> Term:
    first, last = term.args[2:]
    if not (first.op == last.op == "number" and 0 <= last.data - first.data < _MOST_TERMS):
        raise Undecided
    places = (number(first.data + k) for k in range(int(last.data - first.data) + 1))
    return _extremum(Term("max", tuple(instantiate(term, place) for place in places)), x)


def _polygamma(term: Term, x: Term) -> Term:
    order, u = term.args
    if order.op != "number":
        raise Undecided
    return _times(call("polygamma", order.data + 1, u), differentiate(u, x))


def gamma_quotient(term: Term) -> Term:
    """A binomial coefficient or a Beta function, where the Gamma functions are defined."""
    a, b = term.args
    if term.op == "beta":
        return fn.provided(fn.gamma(a) * fn.gamma(b) / fn.gamma(a + b), (a > 0) & (b > 0))
    return fn.gamma(a + 1) / (fn.gamma(b + 1) * fn.gamma(a - b + 1))


def _inside(binder: Term, x: Term) -> Term:
    body, variable = binder.args[:2]
    return ZERO if variable is x else differentiate(body, x)


def _sum(term: Term, x: Term) -> Term:
    body, index, first, last = term.args
    if x in first.free | last.free:
        raise Undecided
    if term.op == "sum":
        return Term("sum", (_inside(term, x), index, first, last))
    return term * Term("sum", (_inside(term, x) / body, index, first, last))


def _leibniz(term: Term, x: Term) -> Term:
    _, variable, lower, upper = term.args
    parts = [Term("integral", (_inside(term, x), variable, lower, upper))]
    for end, sign in ((upper, 1), (lower, -1)):
        if x in end.free:
            parts.append(sign * instantiate(term, end) * differentiate(end, x))
    return total(parts)


def _second(term: Term, x: Term) -> Term:
    body, variable, at = term.args
    if needs_neighbourhood(body) and not (variable is x is at):
        raise Undecided
    return differentiate(formula_for(term), x)


_RULES: dict[str, Callable[[Term, Term], Term]] = {
    "add": lambda term, x: total([differentiate(u, x) for u in term.args if x in u.free]),
    "mul": _product,
    "div": _quotient,
    "pow": _power,
    "min": _extremum,
    "max": _extremum,
    "greatest": _greatest,
    "piecewise": _piecewise,
    "provided": lambda term, x: _piecewise(Term("piecewise", term.args), x),
    "polygamma": _polygamma,
    "binomial": lambda term, x: differentiate(gamma_quotient(term), x),
    "beta": lambda term, x: differentiate(gamma_quotient(term), x),
    "sum": _sum,
    "product": _sum,
    "integral": _leibniz,
    "derivative": _second,
}
