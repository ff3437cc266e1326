"""The named families. Each is defined as a user would define one: by density and support."""

from derive.errors import InputError
from derive.language.distributions import Distribution, Family
from derive.language.functions import exp, sqrt
from derive.language.logic import between
from derive.language.symbols import integer, real
from derive.language.terms import Operand, as_term, oo, pi

_x, _k = real("x"), integer("k")
_mean, _variance, _rate, _p = real("mean"), real("variance"), real("rate"), real("p")
_lower, _upper = real("lower"), real("upper")

_NORMAL = Family(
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
    """The scale is a keyword, so that σ cannot be taken for σ²."""
    if (sd is None) == (variance is None):
        raise InputError("Normal takes exactly one of sd= and variance=")
    return _NORMAL(variable, mean, as_term(sd) ** 2 if variance is None else variance, name=name)


Exponential = Family(
    "Exponential", _x, [_rate], _rate * exp(-_rate * _x), support=(0, oo), requires=[_rate > 0]
)
Uniform = Family(
    "Uniform",
    _x,
    [_lower, _upper],
    1 / (_upper - _lower),
    support=(_lower, _upper),
    requires=[_lower < _upper],
)
Bernoulli = Family(
    "Bernoulli",
    _k,
    [_p],
    _p**_k * (1 - _p) ** (1 - _k),
    support=(0, 1),
    requires=[between(0, _p, 1)],
    discrete=True,
)
