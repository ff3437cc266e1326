"""Identities of the special functions that the normal form does not apply by itself."""

from derive.language.functions import binomial, cos, digamma, gamma, log, polygamma, sin
from derive.language.logic import Eq, between
from derive.language.symbols import integer, real
from derive.language.terms import pi
from derive.theories.ranges import compares_as
from derive.theories.statements import state

u, k = real("u"), integer("k")
this, before = binomial(u, k), binomial(u - 1, k - 1)

PASCAL = state(
    "Recurrences of binomial coefficients",
    Eq(this, binomial(u - 1, k) + before)
    & Eq(k * this, u * before)
    & Eq(k * this, (u - k + 1) * binomial(u, k - 1)),
)
DIGAMMA_BOUNDS = state(
    "Bounds on the digamma function",
    (digamma(u) > log(u) - 1 / u) & (digamma(u) < log(u) - 1 / (2 * u)),
    given=[u > 0],
)
# By the order of the polygamma function, with -1 for Γ itself.
REFLECTION = {
    -1: state("Euler's reflection formula", Eq(gamma(u) * gamma(1 - u) * sin(pi * u), pi)),
    0: state(
        "Reflection of the digamma function",
        Eq((digamma(1 - u) - digamma(u)) * sin(pi * u), pi * cos(pi * u)),
    ),
    1: state(
        "Reflection of the trigamma function",
        Eq((polygamma(1, u) + polygamma(1, 1 - u)) * sin(pi * u) ** 2, pi**2),
    ),
}
SMALL_ANGLE = state(
    "Sine of a small angle", compares_as(sin(u), 0, u, 0, where=between(-pi, u, pi))
)
