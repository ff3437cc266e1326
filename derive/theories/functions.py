"""The named functions of one real number: where each is defined, its slope, and what it means."""

from dataclasses import dataclass
from typing import Literal

from derive.language.functions import (
    asin,
    cos,
    cosh,
    digamma,
    erf,
    exp,
    factorial,
    floor,
    gamma,
    log,
    provided,
    sign,
    sin,
    sinh,
    sqrt,
    tanh,
)
from derive.language.logic import Ne, is_integer
from derive.language.symbols import real
from derive.language.terms import TRUE, Term, pi

u = real("u")


@dataclass(frozen=True)
class Elementary:
    """Each part is written in u."""

    slope: Term  # undefined wherever the function is defined but not differentiable
    domain: Term = TRUE  # exactly where it is defined
    meaning: Term | None = None  # in other functions; with the same domain, unless `expand`ed
    continuous_on: Literal["open", "closed", ""] = "open"  # its domain, if it is continuous
    increases: bool = False  # strictly, on its whole domain
    is_odd: bool = False


def off_poles(value: Term) -> Term:
    """That it is none of 0, −1, −2, ..."""
    return (value > 0) | ~is_integer(value)


unit_interval, flat = (u >= -1) & (u <= 1), provided(0, ~is_integer(u))
bell = 2 * exp(-(u**2)) / sqrt(pi)

FUNCTIONS = {
    "exp": Elementary(exp(u)),
    "log": Elementary(1 / u, u > 0, increases=True),
    "abs": Elementary(provided(sign(u), Ne(u, 0))),
    "sign": Elementary(provided(0, Ne(u, 0)), continuous_on=""),
    "floor": Elementary(flat, continuous_on=""),
    "ceiling": Elementary(flat, meaning=-floor(-u), continuous_on=""),
    "sin": Elementary(cos(u)),
    "cos": Elementary(-sin(u)),
    "tan": Elementary(1 / cos(u) ** 2, Ne(cos(u), 0), sin(u) / cos(u)),
    "asin": Elementary(1 / sqrt(1 - u**2), unit_interval, continuous_on="closed", increases=True),
    "acos": Elementary(-1 / sqrt(1 - u**2), unit_interval, pi / 2 - asin(u), "closed"),
    "atan": Elementary(1 / (1 + u**2), increases=True),
    "sinh": Elementary(cosh(u), meaning=(exp(u) - exp(-u)) / 2),
    "cosh": Elementary(sinh(u), meaning=(exp(u) + exp(-u)) / 2),
    "tanh": Elementary(1 - tanh(u) ** 2, meaning=1 - 2 / (exp(2 * u) + 1)),
    "asinh": Elementary(1 / sqrt(u**2 + 1), meaning=log(u + sqrt(u**2 + 1)), is_odd=True),
    "acosh": Elementary(1 / sqrt(u**2 - 1), u >= 1, log(u + sqrt(u**2 - 1)), "closed"),
    "atanh": Elementary(1 / (1 - u**2), (u > -1) & (u < 1), log((1 + u) / (1 - u)) / 2),
    "erf": Elementary(bell, increases=True, is_odd=True),
    "erfc": Elementary(-bell, meaning=1 - erf(u)),
    "gamma": Elementary(gamma(u) * digamma(u), off_poles(u)),
    "loggamma": Elementary(digamma(u), u > 0, log(gamma(u))),
    "factorial": Elementary(factorial(u) * digamma(u + 1), off_poles(u + 1), gamma(u + 1)),
}
