"""Statistics, the named families, samples, series and limits as first lines."""

import pytest

from derive import (
    KL,
    Bernoulli,
    Beta,
    Categorical,
    Cov,
    Derivative,
    E,
    Entropy,
    Exponential,
    Gamma,
    Geometric,
    Limit,
    LogNormal,
    Normal,
    Piecewise,
    Sample,
    Sum,
    Var,
    digamma,
    exp,
    half,
    indexed,
    integer,
    log,
    oo,
    pi,
    real,
    sign,
    sin,
)
from derive.catalogue import CATALOGUE
from derive.codegen import module_source
from derive.crosscheck import cross_check

x, a, b, j, k, n, K = *map(real, "xab"), *map(integer, "jknK")
p, r = indexed("p"), indexed("r")
waiting, coin = Exponential(x, a), Bernoulli(k, a)
waits, coins = Sample(waiting, n), Sample(coin, n)
total = Sum(waits[j], (j, 1, n))

SAMPLED = {
    "a variance": (Var(Gamma(x, a, rate=b), x), a / b**2, {a: 2.5, b: 2}),
    "a covariance": (Cov(Normal(x, a, sd=b), x, x**2), 2 * a * b**2, {a: 1, b: 2}),
    "an entropy": (
        Entropy(LogNormal(x, a, sd=b)),
        a + half + log(2 * pi * b**2) / 2,
        {a: 0.3, b: 0.5},
    ),
    "a bounded law": (E(Beta(x, a, b), log(x)), digamma(a) - digamma(a + b), {a: 0.7, b: 2}),
    "a geometric law": (E(Geometric(k, a, counts="trials"), k), 1 / a, {a: 0.3}),
    "a table of any size": (
        KL(Categorical(k, p, K), Categorical(k, r, K)),
        Sum(p[j] * log(p[j] / r[j]), (j, 1, K)),
        {p: [0.2, 0.7, 0.1], r: [0.5, 0.25, 0.25]},
    ),
    "an outcome that never occurs": (
        Entropy(Categorical(k, p, K)),
        -Sum(Piecewise((p[j] * log(p[j]), p[j] > 0), (0, True)), (j, 1, K)),
        {p: [0.3, 0, 0.7]},
    ),
    "a series": (Sum(k * a**k, (k, 0, oo)), a / (1 - a) ** 2, {a: 0.6}),
    "an indicator": (E(waiting, Piecewise((1, x > b), (0, True))), exp(-a * b), {a: 2, b: 0.4}),
    "a sample that is not normal": (Var(waits, total / n), 1 / (n * a**2), {a: 2, n: 4}),
    "a transform of a sum": (E(waits, exp(-b * total)), (a / (a + b)) ** n, {a: 2, b: 1, n: 5}),
    "a discrete sample": (
        E(coins, Sum(coins[j], (j, 1, n)) ** 2),
        n * a * (1 - a + n * a),
        {a: 0.3, n: 4},
    ),
    "importance weights": (
        E(coins, Sum(1 / coin(coins[j]), (j, 1, n)) ** 2),
        4 * n * (n - 1) + n / (a * (1 - a)),
        {a: 0.3, n: 3},
    ),
    "a power of an inner mean": (E(waiting, (x - E(waiting, x)) ** 2), 1 / a**2, {a: 2}),
    "a logarithm of an inner sum": (E(waiting, x * log(E(coin, k))), log(a) / a, {a: 0.3}),
}
EVALUATED = {
    "a limit at a point": (Limit(sin(a * x) / x, x, 0), a, {a: 3}),
    "a sequence": (Limit((1 + a / n) ** n, n, oo), exp(a), {a: 0.7}),
    "a limit from one side": (Limit(a * sign(x), x, 0, "-"), -a, {a: 2}),
    "a count": (
        Sum(Piecewise((1, p[j] > a), (0, True)), (j, 1, K)),
        K - Sum(Piecewise((1, p[j] <= a), (0, True)), (j, 1, K)),
        {p: [4, 1, 0.25, 2], a: 1},
    ),
    "a derivative in one member": (
        Derivative(Sum(p[j] ** 2, (j, 1, K)), p[1]) + Sum(p[j], (j, 1, K)),
        Sum(p[j] * Piecewise((3, j < 2), (1, True)), (j, 1, K)),
        {p: [4, 1, 0.25]},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SAMPLED, *EVALUATED])
def test_the_true_value_passes_and_a_near_miss_fails(checks_of, name):
    definition, value, point = (SAMPLED | EVALUATED)[name]
    routes = ["sampling", "quadrature"] if name in SAMPLED else ["evaluation"]
    checks = checks_of(definition, value, point)
    assert [(check.route, check.failure) for check in checks] == [(route, "") for route in routes]
    wrong = checks_of(definition, value * 1.3, point)
    assert all(check.measured and not check.passed for check in wrong)


@pytest.mark.parametrize("body", [a + sign(x), a + sin(1 / x), a + 1 / x**2])
def test_a_limit_that_does_not_exist_is_not_confirmed(checks_of, body):
    (check,) = checks_of(Limit(body, x, 0), a, {a: 1})
    assert not check.passed


def test_a_check_that_takes_too_long_fails(checks_of, monkeypatch):
    monkeypatch.setattr("derive.crosscheck.run.TIMEOUT", 0.01)
    (check,) = checks_of(a, a, {a: 1}, edit=lambda source: source + "while True: pass")
    assert check.failure == "no answer within 0.01 s"


@pytest.mark.slow
def test_the_number_of_workers_changes_nothing(as_proved, monkeypatch):
    results = [as_proved(CATALOGUE["gaussian-kl"])]
    source = module_source(results)
    together = cross_check(results, source)
    monkeypatch.setattr("derive.engine.workers.pool.cores", lambda: 1)
    assert cross_check(results, source) == together
