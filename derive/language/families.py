"""The named families. Each is defined as a user would define one: by density and support."""

from collections.abc import Sequence
from dataclasses import replace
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
    sqrt,
)
from derive.language.logic import Eq, ForAll, between, is_integer
from derive.language.symbols import as_symbol, indexed, integer, real
from derive.language.terms import Operand, Term, as_term, oo, pi, total

_x, _k = real("x"), integer("k")
_mean, _variance, _rate, _p = real("mean"), real("variance"), real("rate"), real("p")
_lower, _upper = real("lower"), real("upper")
_shape, _scale, _location = real("shape"), real("scale"), real("location")
_a, _b, _n = real("a"), real("b"), real("n")


class _Known(Family):
    """A family that the tests prove to be normalised, so that no claim has to."""

    def __init__(self, *arguments: Any, may_vanish: bool = False, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.law = replace(self.law, is_unchecked=False, may_vanish=may_vanish)


def _variance_of(family: str, sd: Operand, variance: Operand) -> Operand:
    if (sd is None) == (variance is None):
        raise InputError(f"{family} takes exactly one of sd= and variance=")
    return as_term(sd) ** 2 if variance is None else variance


_NORMAL = _Known(
    "Normal",
    _x,
    [_mean, _variance],
    exp(-((_x - _mean) ** 2) / (2 * _variance)) / sqrt(2 * pi * _variance),
    requires=[_variance > 0],
    latex=r"\mathcal{N}",
)


def Normal(
    variable: Operand,
    mean: Operand,
    *,
    sd: Operand = None,
    variance: Operand = None,
    name: str | None = None,
) -> Distribution:
    """The normal distribution. Give `sd=` or `variance=`, so that σ cannot be taken for σ²."""
    return _NORMAL(variable, mean, _variance_of("Normal", sd, variance), name=name)


Exponential = _Known(
    "Exponential", _x, [_rate], _rate * exp(-_rate * _x), support=(0, oo), requires=[_rate > 0]
)
Exponential.__doc__ = "The exponential distribution, as `Exponential(x, rate)`."
Uniform = _Known(
    "Uniform",
    _x,
    [_lower, _upper],
    1 / (_upper - _lower),
    support=(_lower, _upper),
    requires=[_lower < _upper],
)
Uniform.__doc__ = "The uniform distribution on an interval, as `Uniform(x, lower, upper)`."
Bernoulli = _Known(
    "Bernoulli",
    _k,
    [_p],
    _p**_k * (1 - _p) ** (1 - _k),
    support=(0, 1),
    requires=[between(0, _p, 1)],
    discrete=True,
)
Bernoulli.__doc__ = "The distribution on 0 and 1 with mean p, as `Bernoulli(k, p)`."
Laplace = _Known(
    "Laplace",
    _x,
    [_location, _scale],
    exp(-abs(_x - _location) / _scale) / (2 * _scale),
    requires=[_scale > 0],
)
Laplace.__doc__ = "The Laplace distribution, as `Laplace(x, location, scale)`."
Beta = _Known(
    "Beta",
    _x,
    [_a, _b],
    _x ** (_a - 1) * (1 - _x) ** (_b - 1) / beta_function(_a, _b),
    support=(0, 1),
    requires=[_a > 0, _b > 0],
)
Beta.__doc__ = "The beta distribution on (0, 1), as `Beta(x, a, b)`."
Binomial = _Known(
    "Binomial",
    _k,
    [_n, _p],
    binomial(_n, _k) * _p**_k * (1 - _p) ** (_n - _k),
    support=(0, _n),
    requires=[is_integer(_n), _n >= 0, between(0, _p, 1)],
    discrete=True,
)
Binomial.__doc__ = "The distribution of successes in n trials, as `Binomial(k, n, p)`."
Poisson = _Known(
    "Poisson",
    _k,
    [_rate],
    _rate**_k * exp(-_rate) / factorial(_k),
    support=(0, oo),
    requires=[_rate > 0],
    discrete=True,
)
Poisson.__doc__ = "The Poisson distribution, as `Poisson(k, rate)`."

_LOG_NORMAL = _Known(
    "LogNormal",
    _x,
    [_mean, _variance],
    exp(-((log(_x) - _mean) ** 2) / (2 * _variance)) / (_x * sqrt(2 * pi * _variance)),
    support=(0, oo),
    requires=[_variance > 0],
)


def LogNormal(
    variable: Operand,
    mean: Operand,
    *,
    sd: Operand = None,
    variance: Operand = None,
    name: str | None = None,
) -> Distribution:
    """The log-normal distribution, with the parameters of the variable's logarithm."""
    return _LOG_NORMAL(variable, mean, _variance_of("LogNormal", sd, variance), name=name)


_GAMMA = _Known(
    "Gamma",
    _x,
    [_shape, _rate],
    _rate**_shape * _x ** (_shape - 1) * exp(-_rate * _x) / gamma(_shape),
    support=(0, oo),
    requires=[_shape > 0, _rate > 0],
)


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
    return _GAMMA(variable, shape, 1 / as_term(scale) if rate is None else rate, name=name)


_GEOMETRIC = {
    counts: _Known(
        name,
        _k,
        [_p],
        _p * (1 - _p) ** failures,
        support=(first, oo),
        requires=[between(0, _p, 1)],
        discrete=True,
    )
    for counts, name, first, failures in (
        ("failures", "Geometric0", 0, _k),
        ("trials", "Geometric1", 1, _k - 1),
    )
}


def Geometric(
    variable: Operand, p: Operand, *, counts: str | None = None, name: str | None = None
) -> Distribution:
    """The geometric distribution, of the "trials" to a success or the "failures" before it."""
    if counts not in _GEOMETRIC:
        raise InputError('Geometric takes counts="trials" or counts="failures"')
    return _GEOMETRIC[counts](variable, p, name=name)


def _categorical(parameters: Sequence[Term], mass: Term, size: Term, *requires: Term) -> Family:
    return _Known(
        "Categorical",
        _k,
        parameters,
        mass,
        support=(1, size),
        requires=requires,
        discrete=True,
        may_vanish=True,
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
