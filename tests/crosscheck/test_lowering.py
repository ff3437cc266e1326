"""Each kind of definition, by both routes, against its true value and against a near miss."""

import pytest

from derive import (
    KL,
    Bernoulli,
    Density,
    E,
    Exponential,
    Family,
    Grad,
    Integral,
    Max,
    Normal,
    Piecewise,
    Sample,
    Sum,
    Uniform,
    exp,
    half,
    integer,
    log,
    oo,
    pi,
    real,
    sqrt,
)
from derive.language.functions import digamma, erf, erfc, factorial, gamma

x, y, a, b, j, k, n = *map(real, "xyab"), *map(integer, "jkn")
Gamma = Family("Gamma", x, [a], x ** (a - 1) * exp(-x) / gamma(a), support=(0, oo))
Laplace = Family("Laplace", x, [a, b], exp(-abs(x - a) / b) / (2 * b))
Cauchy = Family("Cauchy", x, [a], 1 / (pi * (1 + (x - a) ** 2)))
Poisson = Family("Poisson", k, [a], a**k * exp(-a) / factorial(k), support=(0, oo), discrete=True)
Doubled = Family("Doubled", x, [a], 2 * exp(-((x - a) ** 2) / 2) / sqrt(2 * pi))
q, standard = Normal(x, a, sd=b), Normal(x, 0, sd=1)
draws = Sample(q, n)

CASES = {
    "a singular density": (E(Gamma(x, a), log(x)), digamma(a), {a: 0.3}),
    "a kink in the density": (
        KL(Laplace(x, a, b), Laplace(x, 0, 1)),
        abs(a) + b * exp(-abs(a) / b) - log(b) - 1,
        {a: 1, b: 0.5},
    ),
    "an infinite sum": (KL(Poisson(k, a), Poisson(k, b)), a * log(a / b) + b - a, {a: 9, b: 4}),
    "a support that moves": (Grad(E(Uniform(x, 0, a), x), a), half, {a: 2}),
    "a jump under a derivative": (
        Grad(E(q, Piecewise((1, x > 0), (0, True))), a),
        exp(-(a**2) / (2 * b**2)) / (b * sqrt(2 * pi)),
        {a: 0.3, b: 2},
    ),
    "a narrow far peak": (
        Integral(q(x) * log(q(x) / standard(x)), x),
        (a**2 + b**2 - 1) / 2 - log(b),
        {a: 200, b: 0.01},
    ),
    "a law that depends on a draw": (
        E([Bernoulli(k, a), Exponential(y, 1 + k)], y),
        1 - a / 2,
        {a: 0.3},
    ),
    "a maximum of an inner mean": (
        E(standard, Max(KL(Normal(y, x, sd=1), Normal(y, 0, sd=1)), a)),
        a * erf(sqrt(a)) + erfc(sqrt(a)) / 2 + sqrt(a / pi) * exp(-a),
        {a: 0.3},
    ),
    "a square of a mean": (E(q, x**2) - E(q, x) ** 2, b**2, {a: 1, b: 2}),
    "one inner mean in two factors": (
        E(standard, E(Normal(y, x, sd=1), y) * (1 + E(Normal(y, x, sd=1), y)) + a),
        1 + a,
        {a: 1},
    ),
    "a sample": (E(draws, (Sum(draws[j], (j, 1, n)) / n - a) ** 2), b**2 / n, {a: 1, b: 2, n: 4}),
    "a bell that is not normalised": (E(Doubled(x, a), x), 2 * a, {a: 3}),
}


@pytest.mark.parametrize(("definition", "value", "point"), CASES.values(), ids=list(CASES))
def test_the_true_value_passes_and_a_near_miss_fails(checks_of, definition, value, point):
    assert [check.failure for check in checks_of(definition, value, point)] == ["", ""]
    wrong = checks_of(definition, value * 1.1, point)
    assert [(check.passed, bool(check.measured)) for check in wrong] == [(False, True)] * 2


def test_a_mean_that_does_not_exist_is_not_confirmed_by_symmetry(checks_of):
    assert "diverges" in checks_of(E(Cauchy(x, a), x), a, {a: 0})[-1].failure


def test_an_infinite_divergence_fails(checks_of):
    checks = checks_of(KL(Uniform(x, 0, a), Uniform(x, 0, 1)), -log(a), {a: 2})
    assert [check.passed for check in checks] == [False, False]


def test_an_abstract_density_cannot_be_checked(checks_of):
    assert all("abstract" in c.failure for c in checks_of(E(Density("p", x), a), a, {a: 1}))


def test_too_deep_a_nest_is_refused_by_quadrature(checks_of):
    square = (Sum(draws[j], (j, 1, n)) / n - a) ** 2
    sampled, precise = checks_of(E(draws, square), b**2 / n, {a: 0, b: 1, n: 25})
    assert sampled.passed and "evaluations" in precise.failure
