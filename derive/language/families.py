"""The named families. Each is defined as a user would define one: by density and support."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

from derive.errors import InputError
from derive.language.calculus import Sum
from derive.language.distributions import Distribution, Family
from derive.language.functions import (
    Piecewise,
    beta_function,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    provided,
    sqrt,
)
from derive.language.logic import Eq, ForAll, between, is_integer
from derive.language.symbols import as_symbol, indexed, integer, real
from derive.language.terms import Operand, Term, as_term, oo, pi, total

_k, _n, _p, _a, _b = integer("k"), real("n"), real("p"), real("a"), real("b")
_variance, _rate, _shape, _scale = real("variance"), real("rate"), real("shape"), real("scale")
_lower, _upper = real("lower"), real("upper")


class _Known(Family):
    """A family that the tests prove to be normalised, so that no claim has to."""

    def __init__(
        self, name: str, x: Term, *formula: Any, may_vanish: bool = False, **options: Any
    ) -> None:
        super().__init__(name, x, *formula, discrete=x is _k, **options)
        self.law = replace(self.law, is_unchecked=False, may_vanish=may_vanish)


def _family(*requires: Term, **options: Any) -> Callable[[Callable[..., Term]], Family]:
    """The family with a function's name and formula. Its first parameter is x, or a count k."""

    def declare(density: Callable[..., Term]) -> Family:
        x, *parameters = (_k if s == "k" else real(s) for s in signature(density).parameters)
        name = density.__name__.removeprefix("_")
        family = _Known(name, x, parameters, density(x, *parameters), requires=requires, **options)
        family.__doc__ = density.__doc__
        return family

    return declare


def _variance_of(family: str, sd: Operand, variance: Operand) -> Operand:
    if (sd is None) == (variance is None):
        raise InputError(f"{family} takes exactly one of sd= and variance=")
    if sd is None:
        return variance
    spread = as_term(sd)
    return spread**2 if _is_positive(spread) else provided(spread**2, spread > 0)


def _is_positive(term: Term) -> bool:
    """By its form alone."""
    symbol = term.args[0] if term.op == "index" else term
    if symbol.op == "symbol":
        return "positive" in symbol.data.declared
    return term.op == "exp" or (term.op in ("number", "decimal") and term.data > 0)


@_family(_variance > 0, latex=r"\mathcal{N}")
def _Normal(x: Term, mean: Term, variance: Term) -> Term:
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def Normal(
    variable: Operand,
    mean: Operand,
    *,
    sd: Operand = None,
    variance: Operand = None,
    name: str | None = None,
) -> Distribution:
    """The normal distribution. Give `sd=` or `variance=`, so that σ cannot be taken for σ²."""
    return _Normal(variable, mean, _variance_of("Normal", sd, variance), name=name)


@_family(_rate > 0, support=(0, oo))
def Exponential(x: Term, rate: Term) -> Term:
    """The exponential distribution, as `Exponential(x, rate)`."""
    return rate * exp(-rate * x)


@_family(_lower < _upper, support=(_lower, _upper))
def Uniform(x: Term, lower: Term, upper: Term) -> Term:
    """The uniform distribution on an interval, as `Uniform(x, lower, upper)`."""
    return 1 / (upper - lower)


@_family(between(0, _p, 1), support=(0, 1))
def Bernoulli(k: Term, p: Term) -> Term:
    """The distribution on 0 and 1 with mean p, as `Bernoulli(k, p)`."""
    return p**k * (1 - p) ** (1 - k)


@_family(_scale > 0)
def Laplace(x: Term, location: Term, scale: Term) -> Term:
    """The Laplace distribution, as `Laplace(x, location, scale)`."""
    return exp(-abs(x - location) / scale) / (2 * scale)


@_family(_a > 0, _b > 0, support=(0, 1))
def Beta(x: Term, a: Term, b: Term) -> Term:
    """The beta distribution on (0, 1), as `Beta(x, a, b)`."""
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta_function(a, b)


@_family(is_integer(_n), _n >= 0, between(0, _p, 1), support=(0, _n))
def Binomial(k: Term, n: Term, p: Term) -> Term:
    """The distribution of successes in n trials, as `Binomial(k, n, p)`."""
    return binomial(n, k) * p**k * (1 - p) ** (n - k)


@_family(_rate > 0, support=(0, oo))
def Poisson(k: Term, rate: Term) -> Term:
    """The Poisson distribution, as `Poisson(k, rate)`."""
    return rate**k * exp(-rate) / factorial(k)


@_family(_variance > 0, support=(0, oo))
def _LogNormal(x: Term, mean: Term, variance: Term) -> Term:
    return exp(-((log(x) - mean) ** 2) / (2 * variance)) / (x * sqrt(2 * pi * variance))


def LogNormal(
    variable: Operand,
    mean: Operand,
    *,
    sd: Operand = None,
    variance: Operand = None,
    name: str | None = None,
) -> Distribution:
    """The log-normal distribution, with the parameters of the variable's logarithm."""
    return _LogNormal(variable, mean, _variance_of("LogNormal", sd, variance), name=name)


@_family(_shape > 0, _rate > 0, support=(0, oo))
def _Gamma(x: Term, shape: Term, rate: Term) -> Term:
    return rate**shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape)


def Gamma(
    variable: Operand,
    shape: Operand,
    *,
    rate: Operand = None,
    scale: Operand = None,
    name: str | None = None,
) -> Distribution:
    """The gamma distribution. Give `rate=` or `scale=`; it prints with its rate."""
    if (rate is None) == (scale is None):
        raise InputError("Gamma takes exactly one of rate= and scale=")
    return _Gamma(variable, shape, 1 / as_term(scale) if rate is None else rate, name=name)


@_family(between(0, _p, 1), support=(0, oo))
def _Geometric0(k: Term, p: Term) -> Term:
    return p * (1 - p) ** k


@_family(between(0, _p, 1), support=(1, oo))
def _Geometric1(k: Term, p: Term) -> Term:
    return p * (1 - p) ** (k - 1)


_GEOMETRIC = {"failures": _Geometric0, "trials": _Geometric1}


def Geometric(
    variable: Operand, p: Operand, *, counts: str | None = None, name: str | None = None
) -> Distribution:
    """The geometric distribution, of the "trials" to a success or the "failures" before it."""
    if counts not in _GEOMETRIC:
        raise InputError('Geometric takes counts="trials" or counts="failures"')
    return _GEOMETRIC[counts](variable, p, name=name)


def _categorical(parameters: Sequence[Term], mass: Term, size: Term, *requires: Term) -> Family:
    return _Known(
        "Categorical", _k, parameters, mass, support=(1, size), requires=requires, may_vanish=True
    )


_table = indexed("p")
_CATEGORICAL = _categorical(
    [_table, _n],
    _table[_k],
    _n,
    is_integer(_n) & (_n >= 1),
    ForAll(_table[_k] >= 0, (_k, 1, _n)),
    Eq(Sum(_table[_k], (_k, 1, _n)), 1),
)


def Categorical(
    variable: Operand, probabilities: Operand, size: Operand = None, *, name: str | None = None
) -> Distribution:
    """The distribution on 1, ..., size whose probabilities are an indexed symbol or a list."""
    if not isinstance(probabilities, list | tuple):
        if size is None or as_symbol(probabilities).data.indices != 1:
            raise InputError("Categorical takes a list, or a symbol with one index and a size")
        return _CATEGORICAL(variable, probabilities, size, name=name)
    if not probabilities or size is not None:
        raise InputError("Categorical takes a list that is not empty, and then no size")
    entries = [real(f"p_{place + 1}") for place in range(len(probabilities))]
    mass = Piecewise(*((entry, Eq(_k, place)) for place, entry in enumerate(entries, start=1)))
    requires = [*(entry >= 0 for entry in entries), Eq(total(entries), 1)]
    family = _categorical(entries, mass, as_term(len(entries)), *requires)
    return family(variable, *probabilities, name=name)
