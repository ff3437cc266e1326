"""The table of integrals. Linearity and changes of variable reduce others to these."""

from collections.abc import Callable

from derive.language.calculus import Integral, Sum
from derive.language.functions import (
    Max,
    Piecewise,
    cos,
    erf,
    exp,
    factorial,
    floor,
    gamma,
    sin,
    sqrt,
)
from derive.language.logic import Eq, Ne
from derive.language.symbols import integer, real
from derive.language.terms import Term, infinity_sign, oo, pi
from derive.theories.statements import tabulate

a, b, c, k, p, q, r, s, x = map(real, "abckpqrsx")
j, n = integer("j"), integer("n")
bell, height = exp(b * x - a * x**2), sqrt(pi / a) * exp(b**2 / (4 * a))
mean = b / (2 * a)

# By whether its lower and its upper end are infinite: a range, and how a name tells it apart.
RANGES = {
    (False, False): ((p, q), ""),
    (False, True): ((p, oo), " up to ∞"),
    (True, False): ((-oo, q), " from −∞"),
}


def rise(antiderivative: Callable[[Term], Term], lower: Term, upper: Term) -> Term:
    """Of an antiderivative that vanishes at an infinite end."""
    if infinity_sign(lower) or infinity_sign(upper):
        return antiderivative(upper) if infinity_sign(lower) else -antiderivative(lower)
    return antiderivative(upper) - antiderivative(lower)


def decay(lower: Term, upper: Term) -> list[Term]:
    """That exp(b·x) vanishes at an infinite end."""
    return [b > 0] if infinity_sign(lower) else [-b > 0] if infinity_sign(upper) else []


of_power = (q ** (n + 1) - p ** (n + 1)) / (n + 1)
POWER = tabulate(
    "Integral of a power", Eq(Integral(x**n, (x, p, q)), of_power), given=[n >= 0], orders=[n]
)

ways = factorial(n) / (factorial(j) * factorial(n - 2 * j) * (4 * a) ** j)
moment = Sum(ways * mean ** (n - 2 * j), (j, 0, floor(n / 2)))
GAUSSIAN = tabulate(
    "Gaussian integral",
    Eq(Integral(x**n * bell, x), height * moment),
    given=[n >= 0, a > 0],
    orders=[n],
)
FOURIER = tabulate(
    "Fourier transform of a Gaussian",
    Eq(Integral(bell * cos(k * x + c), x), height * exp(-(k**2) / (4 * a)) * cos(k * mean + c)),
    given=[a > 0],
    parameters=[b],
)
PROBIT = tabulate(
    "Gaussian average of the error function",
    Eq(Integral(bell * erf(k * x + c), x), height * erf((k * mean + c) / sqrt(1 + k**2 / a))),
    given=[a > 0],
    parameters=[b],
)

GAMMA = tabulate(
    "Gamma integral",
    Eq(
        Integral(x ** (s - 1) * exp(-b * x**c), (x, 0, oo)),
        gamma(s / c) * b ** (-s / c) / abs(c),
    ),
    given=[b > 0, s / c > 0],
    parameters=[s],
)
BETA = tabulate(
    "Beta integral",
    Eq(
        Integral(x ** (s - 1) * (a - a * x**c) ** r, (x, 0, 1)),
        a**r / c * gamma(s / c) * gamma(r + 1) / gamma(s / c + r + 1),
    ),
    given=[c > 0, a > 0, s > 0, r + 1 > 0],
    parameters=[s, r],
)
BETA_PRIME = tabulate(
    "Beta integral up to ∞",
    Eq(
        Integral(x ** (s - 1) * (a + b * x**c) ** r, (x, 0, oo)),
        a**r / c * (a / b) ** (s / c) * gamma(s / c) * gamma(-r - s / c) / gamma(-r),
    ),
    given=[c > 0, a > 0, b > 0, s > 0, -r * c - s > 0],
    parameters=[s, r],
)


def _area(end: Term) -> Term | int:
    return infinity_sign(end) or erf(sqrt(a) * (end - mean))


INCOMPLETE_GAUSSIAN = {
    key: tabulate(
        f"Incomplete Gaussian integral{suffix}",
        Eq(Integral(bell, (x, *ends)), height / 2 * (_area(ends[1]) - _area(ends[0]))),
        given=[a > 0],
    )
    for key, (ends, suffix) in RANGES.items()
}
GAUSSIAN_BY_PARTS = {
    key: tabulate(
        f"Incomplete Gaussian moment{suffix}",
        Eq(
            Integral(x ** (n + 1) * bell, (x, *ends)),
            (
                Integral((b * x**n + n * x ** Max(n - 1, 0)) * bell, (x, *ends))
                - rise(lambda t: t**n * exp(b * t - a * t**2), *ends)
            )
            / (2 * a),
        ),
        given=[n >= 0, a > 0],
        orders=[n],
    )
    for key, (ends, suffix) in RANGES.items()
}


def _of_exponential(t: Term) -> Term:
    term = (-1) ** j * factorial(n) * t ** (n - j) / (factorial(n - j) * b ** (j + 1))
    return exp(b * t) * Sum(term, (j, 0, n))


EXPONENTIAL = {
    key: tabulate(
        f"Integral of an exponential{suffix}",
        Eq(
            Integral(x**n * exp(b * x), (x, *ends)),
            value if suffix else Piecewise((value, Ne(b, 0)), (of_power, True)),
        ),
        given=[n >= 0, *decay(*ends)],
        orders=[n],
    )
    for key, (ends, suffix) in RANGES.items()
    for value in [rise(_of_exponential, *ends)]
}


def _of_damped_wave(t: Term) -> Term:
    return exp(b * t) * (b * cos(k * t + c) + k * sin(k * t + c))


DAMPED_WAVE = {
    key: tabulate(
        f"Integral of a damped wave{suffix}",
        Eq(
            Integral(exp(b * x) * cos(k * x + c), (x, *ends)),
            rise(_of_damped_wave, *ends) / (b**2 + k**2),
        ),
        given=decay(*ends) or [b**2 + k**2 > 0],
        parameters=[b],
    )
    for key, (ends, suffix) in RANGES.items()
}


def _of_wave(t: Term) -> Term:
    scale = factorial(n) * t ** (n - j) / (factorial(n - j) * k ** (j + 1))
    return Sum(scale * sin(k * t + c + j * pi / 2), (j, 0, n))


WAVE = tabulate(
    "Integral of a wave",
    Eq(
        Integral(x**n * cos(k * x + c), (x, p, q)),
        Piecewise((rise(_of_wave, p, q), Ne(k, 0)), (cos(c) * of_power, True)),
    ),
    given=[n >= 0],
    orders=[n],
)
