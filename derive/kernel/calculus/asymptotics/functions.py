"""The special functions, where their argument has no finite limit or meets a pole."""

from contextlib import suppress
from fractions import Fraction
from math import factorial

from derive.kernel.algebra.functions import at_argument
from derive.kernel.calculus.asymptotics.expansion import SERIES, Approach
from derive.kernel.calculus.asymptotics.series import ImpreciseError, NoExpansionError, Series
from derive.kernel.lemmas import lemma
from derive.language.functions import (
    atan,
    erf,
    erfc,
    exp,
    gamma,
    log,
    loggamma,
    sqrt,
)
from derive.language.logic import is_integer
from derive.language.terms import Term, half, pi
from derive.theories.functions import FUNCTIONS

STIRLING = lemma(
    "Stirling's series",
    r"\log \Gamma(t) = \left(t - \tfrac12\right) \log t - t + \tfrac12 \log 2\pi"
    r" + \frac{1}{12 t} + O(t^{-3})",
    "As t → ∞. It may be differentiated term by term.",
)
GAUSSIAN_TAIL = lemma(
    "Gaussian tail",
    r"\operatorname{erfc} t = \frac{e^{-t^2}}{t \sqrt{\pi}}"
    r" \left(1 - \frac{1}{2t^2} + O(t^{-4})\right)",
    "As t → ∞.",
)


@SERIES.on(*(op for op, f in FUNCTIONS.items() if f.meaning is not None and op != "erfc"))
def _by_meaning(near: Approach, term: Term) -> Series:
    meaning = FUNCTIONS[term.op].meaning
    assert meaning is not None
    return near(at_argument(meaning, term))


@SERIES.on("asin")
def _arcsine(near: Approach, term: Term) -> Series:
    u = term.args[0]
    return near(2 * atan(u / (1 + sqrt(1 - u**2))))


SERIES.on("erf")(lambda near, term: near(1 - erfc(term.args[0])))


@SERIES.on("sin", "cos")
def _circular(near: Approach, term: Term) -> Series:
    inner = near(term.args[0])
    with suppress(ImpreciseError):
        if not inner.escape():
            return near.by_general_rules(term)
    if near.x.data.kind == "integer":  # the argument may be a multiple of π
        with suppress(NoExpansionError):
            return near.normalised(term)
    return near.bounded()


@SERIES.on("atan")
def _arctangent(near: Approach, term: Term) -> Series:
    u = term.args[0]
    side = near(u).escape()
    return near(side * pi / 2 - atan(1 / u)) if side else near.by_general_rules(term)


@SERIES.on("erfc")
def _tail(near: Approach, term: Term) -> Series:
    u = term.args[0]
    if not (side := near(u).escape()):
        y = near.real_variable(term)
        return near.taylor(1 - erf(y), y, near(u))
    near.scope.uses(GAUSSIAN_TAIL)
    correction = near(1 - 1 / (2 * u**2)) + near(1 / u).bound(4)
    return near(exp(-(u**2)) / (u * sqrt(pi))) * correction + (1 - side)


@SERIES.on("floor")
def _floor(near: Approach, term: Term) -> Series:
    inner = near(term.args[0])
    if near.scope.establishes(is_integer(term.args[0])):
        return inner
    with suppress(ImpreciseError):
        if not inner.escape() and (level := inner.parts()[1].rational) is not None:
            is_short = level.denominator == 1 and (inner - level).sign() < 0
            return near.zero + (level // 1 - is_short)
    return inner + near.bounded()


@SERIES.on("loggamma")
def _stirling(near: Approach, term: Term) -> Series:
    u = term.args[0]
    if near(u).sign() <= 0:
        raise NoExpansionError
    if not near(u).escape():
        return near(log(gamma(u)))
    near.scope.uses(STIRLING)
    return near((u - half) * log(u) - u + log(2 * pi) / 2 + 1 / (12 * u)) + near(1 / u).bound(3)


@SERIES.on("gamma")
def _gamma(near: Approach, term: Term) -> Series:
    u = term.args[0]
    if side := near(u).escape():
        if side < 0:
            raise NoExpansionError
        return near(exp(loggamma(u)))
    return near.by_general_rules(term) if near(u).parts()[1] else near(gamma(u + 1) / u)


@SERIES.on("binomial", "beta")
def _ratio_of_gammas(near: Approach, term: Term) -> Series:
    a, b = term.args
    if term.op == "beta":
        return near(exp(loggamma(a) + loggamma(b) - loggamma(a + b)))
    if not near.holds((a > -1) & (b > -1) & (a - b > -1)):
        return near.by_general_rules(term)
    return near(gamma(a + 1) / (gamma(b + 1) * gamma(a - b + 1)))


@SERIES.on("polygamma")
def _polygamma(near: Approach, term: Term) -> Series:
    order, u = term.args
    if order.op != "number" or order.data not in range(8):
        raise NoExpansionError
    n, side = int(order.data), near(u).escape()
    if side > 0:
        near.scope.uses(STIRLING)
        first = factorial(n - 1) / u**n if n else -log(u)
        rest = Fraction(factorial(n), 2) / u ** (n + 1)
        return near((-1) ** (n + 1) * (first + rest)) + near(1 / u).bound(n + 2)
    if side or near(u).parts()[1]:
        return near.by_general_rules(term)
    return near(Term("polygamma", (order, u + 1)) - (-1) ** n * factorial(n) / u ** (n + 1))
