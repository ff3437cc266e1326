"""The special functions in simpler ones, for a limit at which Taylor's theorem does not serve."""

from derive.language.functions import (
    asin,
    atan,
    beta_function,
    binomial,
    digamma,
    erf,
    erfc,
    exp,
    factorial,
    gamma,
    log,
    loggamma,
    polygamma,
    sqrt,
)
from derive.language.symbols import integer, real
from derive.language.terms import half, pi
from derive.theories.statements import expand

u, v, n = real("u"), real("v"), integer("n")

expand("Inverse sine by the half angle", asin(u), 2 * atan(u / (1 + sqrt(1 - u**2))))
expand("Inverse tangent near ∞", atan(u), pi / 2 - atan(1 / u), [u > 0], at="∞")
expand("Inverse tangent near −∞", atan(u), -pi / 2 - atan(1 / u), [u < 0], at="−∞")

tail, error = exp(-(u**2)) / (u * sqrt(pi)) * (1 - 1 / (2 * u**2)), exp(-(u**2)) / u**5
expand("Error function by its complement", erf(u), 1 - erfc(u))
expand("Gaussian tail", erfc(u), tail, [u > 0], at="∞", error=error)
expand("Gaussian tail near −∞", erfc(u), 2 + tail, [u < 0], at="−∞", error=-error)

stirling = (u - half) * log(u) - u + log(2 * pi) / 2 + 1 / (12 * u)
expand("Stirling's series", loggamma(u), stirling, [u > 0], at="∞", error=1 / (360 * u**3))
expand("Logarithm of the Gamma function", loggamma(u), log(gamma(u)), [u > 0])
expand("Gamma function near ∞", gamma(u), exp(loggamma(u)), at="∞")
expand("Gamma function near 0", gamma(u), gamma(u + 1) / u, at="0")
expand(
    "Beta function by Gamma functions",
    beta_function(u, v),
    exp(loggamma(u) + loggamma(v) - loggamma(u + v)),
)
expand(
    "Binomial coefficient by Gamma functions",
    binomial(u, v),
    gamma(u + 1) / (gamma(v + 1) * gamma(u - v + 1)),
    given=[u > -1, v > -1, u - v > -1],
)

step = (-1) ** (n + 1) * factorial(n) / u ** (n + 1)
expand("Digamma function near ∞", digamma(u), log(u) - 1 / (2 * u), at="∞", error=1 / (12 * u**2))
expand(
    "Polygamma functions near ∞",
    polygamma(n, u),
    step * (u / n + half),
    given=[n >= 1, u > 0],
    at="∞",
    error=factorial(n + 1) / (12 * u ** (n + 2)),
)
expand("Polygamma functions near 0", polygamma(n, u), polygamma(n, u + 1) + step, [n >= 0], at="0")
