"""The table of sums.

Every polynomial weight is a combination of the binomial coefficients of j = k − m, so an entry has
one of those. The sequence g grows by the factor x at each step, and h falls by the factor y. They
stand for powers, which they can do even where x or y is 0.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.language.calculus import Sum
from derive.language.functions import (
    Piecewise,
    binomial,
    cos,
    cosh,
    digamma,
    exp,
    factorial,
    gamma,
    log,
    polygamma,
    sin,
    sinh,
)
from derive.language.logic import Eq, ForAll, Ne
from derive.language.symbols import indexed, integer, real
from derive.language.terms import ONE, Term, oo
from derive.theories.statements import Entry, tabulate

c, d, i, k, m, n, t = map(integer, "cdikmnt")
a, s, u, v, x, y = map(real, "asuvxy")
g, h = indexed("g"), indexed("h")
j, each, onwards = k - m, (k, m, n), (k, m, oo)

grows = ForAll(Eq(g[k + 1], x * g[k]), onwards)
both = [
    m <= n,
    ForAll(Eq(g[k + 1], x * g[k]), (k, m, n - 1)),
    ForAll(Eq(h[k], y * h[k + 1]), (k, m, n - 1)),
]
small = [x < 1, x > -1]

CONSTANT = tabulate("Sum of a constant", Eq(Sum(ONE, each), n - m + 1), given=[m <= n])
POLYNOMIAL = tabulate(
    "Sum of a polynomial",
    Eq(Sum(binomial(j, i), each), binomial(n - m + 1, i + 1)),
    given=[i >= 0, m <= n],
    orders=[i],
)
GEOMETRIC_SERIES = tabulate(
    "Geometric series",
    Eq(Sum(binomial(j, i) * g[k], onwards), g[m] * x**i / (1 - x) ** (i + 1)),
    given=[i >= 0, grows, *small],
    orders=[i],
)
beyond = Sum(binomial(n - m + 1, i - t) * x**t / (y - x) ** (t + 1), (t, 0, i))
GEOMETRIC_SUM = tabulate(
    "Finite geometric sum",
    Eq(
        Sum(binomial(j, i) * g[k] * h[k], each),
        y * g[m] * h[m] * x**i / (y - x) ** (i + 1) - x * g[n] * h[n] * beyond,
    ),
    given=[i >= 0, *both, Ne(x, y)],
    orders=[i],
)


class PowerSeries(NamedTuple):
    coefficient: Callable[[Term], Term]
    whole: Entry
    tail: Entry  # without its first c terms


def power_series(
    name: str, coefficient: Callable[[Term], Term], value: Term, given: Sequence[Term] = ()
) -> PowerSeries:
    """`value` is the sum over j ≥ 0 of binomial(j, i) · coefficient(j) · x**j."""

    def term(place: Term) -> Term:
        return binomial(place, i) * coefficient(place)

    head, given = Sum(term(t) * x**t, (t, 0, c - 1)), [i >= 0, grows, *given]
    rest = Piecewise((term(c), Eq(x, 0)), ((value - head) / x**c, True))
    whole = tabulate(name, Eq(Sum(term(j) * g[k], onwards), g[m] * value), given, orders=[i])
    tail = tabulate(
        f"{name}, without its first terms",
        Eq(Sum(term(j + c) * g[k], onwards), g[m] * rest),
        given=[c >= 1, *given],
        orders=[i, c],
    )
    return PowerSeries(coefficient, whole, tail)


EXPONENTIAL = power_series(
    "Exponential series", lambda j: 1 / factorial(j), x**i * exp(x) / factorial(i)
)
BINOMIAL = power_series(
    "Binomial series", lambda j: binomial(a, j), binomial(a, i) * x**i * (1 + x) ** (a - i), small
)
NEGATIVE_BINOMIAL = power_series(
    "Negative binomial series",
    lambda j: gamma(a + j) / factorial(j),
    gamma(a + i) / factorial(i) * x**i / (1 - x) ** (a + i),
    given=[a > 0, *small],
)


def _binomial_moment(size: Term) -> Term:
    value = binomial(size, i) * x**i * (x + y) ** (size - i)
    return Piecewise((value, Ne(x + y, 0) | (size >= i)), (0, True))


BINOMIAL_THEOREM = tabulate(
    "Binomial theorem",
    Eq(
        Sum(binomial(j, i) * binomial(n - m, j) * g[k] * h[k], each),
        g[m] * h[n] * _binomial_moment(n - m),
    ),
    given=[i >= 0, *both],
    orders=[i],
)
size = n - m + c + d


def _weight(place: Term) -> Term:
    return binomial(place, i) * binomial(size, place)


missing = Sum(_weight(t) * x**t * y ** (size - t), (t, 0, c - 1)) + Sum(
    _weight(size - t) * x ** (size - t) * y**t, (t, 0, d - 1)
)
PART_OF_BINOMIAL_THEOREM = tabulate(
    "Binomial theorem, without its first or last terms",
    Eq(
        Sum(_weight(j + c) * g[k] * h[k], each),
        Piecewise(
            (_weight(c) * g[m] * h[m], (c > 0) & Eq(x, 0)),
            (_weight(size - d) * g[n] * h[n], (d > 0) & Eq(y, 0)),
            (g[m] * h[n] * (_binomial_moment(size) - missing) / (x**c * y**d), True),
        ),
    ),
    given=[i >= 0, c >= 0, d >= 0, *both],
    orders=[i, c, d],
)

# By whether the terms alternate, and whether they are the odd ones.
EVERY_OTHER = {
    (alternates, odd): tabulate(
        f"Series of the {name}",
        Eq(
            Sum(g[k] / factorial(2 * j + 1 if odd else 2 * j), onwards),
            g[m] * (Piecewise((1, Eq(x, 0)), (function(x) / x, True)) if odd else function(x)),
        ),
        given=[ForAll(Eq(g[k + 1], (-(x**2) if alternates else x**2) * g[k]), onwards)],
    )
    for name, function, alternates, odd in (
        ("cosine", cos, True, False),
        ("sine", sin, True, True),
        ("hyperbolic cosine", cosh, False, False),
        ("hyperbolic sine", sinh, False, True),
    )
}

logarithm = (-log(1 - x) - Sum(x**t / t, (t, 1, c - 1))) / x**c
LOGARITHMIC = tabulate(
    "Logarithmic series",
    Eq(Sum(g[k] / (j + c), onwards), g[m] * Piecewise((1 / c, Eq(x, 0)), (logarithm, True))),
    given=[c >= 1, grows, *small],
    orders=[c],
)


def _zeta(start: Term) -> Term:
    return (-1) ** i * polygamma(i - 1, start) / factorial(i - 1)


def _between(start: Term, end: Term) -> Term:
    return digamma(end) - digamma(start)


# By whether the terms alternate.
ONE_POLE = {
    alternates: tabulate(name, Eq(Sum(sign / (j + u) ** i, onwards), value), [i >= 2, u > 0], [i])
    for alternates, name, sign, value in (
        (False, "Series of a negative power", ONE, _zeta(u)),
        (
            True,
            "Alternating series of a negative power",
            (-1) ** j,
            (_zeta(u / 2) - _zeta((u + 1) / 2)) / 2**i,
        ),
    )
}
TWO_POLES = {
    alternates: tabulate(
        name, Eq(Sum(sign / ((j + u) * (j + v)), onwards), value / (v - u)), [u > 0, v > 0]
    )
    for alternates, name, sign, value in (
        (False, "Series of the digamma function", ONE, _between(u, v)),
        (
            True,
            "Alternating series of the digamma function",
            (-1) ** j,
            (_between(u / 2, v / 2) - _between((u + 1) / 2, (v + 1) / 2)) / 2,
        ),
    )
}

# By whether the terms fall.
LOGARITHMS = {
    falls: tabulate(
        f"Logarithm of a {'falling' if falls else 'rising'} factorial",
        Eq(
            Sum(log(s * ((n - k if falls else j) + u)), each),
            (n - m + 1) * log(s) + log(gamma(u + n - m + 1) / gamma(u)),
        ),
        given=[m <= n, s > 0, u > 0],
    )
    for falls in (False, True)
}
