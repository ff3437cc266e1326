"""True claims that, between them, lean on every table entry and lemma of the kernel."""

import derive as d
from derive import (
    Derivative,
    E,
    Eq,
    ForAll,
    Integral,
    Limit,
    Piecewise,
    Product,
    Sum,
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atanh,
    binomial,
    cos,
    cosh,
    digamma,
    erf,
    erfc,
    exp,
    factorial,
    finite,
    gamma,
    half,
    log,
    oo,
    pi,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
)
from derive.catalogue import CATALOGUE
from derive.evidence import Proof
from derive.language.binding import contains, substitute
from derive.language.claims import Claim
from derive.language.terms import as_term, call
from tests.kernel.probability_cases import DENSITIES, MOMENTS, SAMPLES
from tests.matrices.cases import CASES
from tests.theories.probability_cases import TRUE as CONDITIONING
from tests.theories.test_statements import log_mean, mean_log, weights

x, y, t, r = map(d.real, "xytr")
a, b = map(d.positive, "ab")
i, j, k, n = map(d.integer, "ijkn")
u, v, table = d.indexed("u"), d.indexed("v"), d.indexed("w", indices=2)
f, z, w = d.Function("f"), d.point("z"), d.point("w")
bell, inside = exp(-(x**2)), [d.between(0, x, 1)]

# A function of x, and its slope for 0 < x < 1.
SLOPES = [
    (exp(x), exp(x)),
    (log(x), 1 / x),
    (sqrt(1 + x), 1 / (2 * sqrt(1 + x))),
    (call("group", 1 + x), 1),
    (call("radicand", 1 + x), 1),
    (sin(x), cos(x)),
    (cos(x), -sin(x)),
    (tan(x), 1 / cos(x) ** 2),
    (asin(x), 1 / sqrt(1 - x**2)),
    (acos(x), -1 / sqrt(1 - x**2)),
    (atan(x), 1 / (1 + x**2)),
    (sinh(x), cosh(x)),
    (cosh(x), sinh(x)),
    (tanh(x), 1 / cosh(x) ** 2),
    (asinh(x), 1 / sqrt(1 + x**2)),
    (acosh(x + 1), 1 / sqrt(x**2 + 2 * x)),
    (atanh(x), 1 / (1 - x**2)),
    (erf(x), 2 * bell / sqrt(pi)),
    (erfc(x), -2 * bell / sqrt(pi)),
    (gamma(x), gamma(x) * digamma(x)),
    (factorial(x), gamma(x + 1) * digamma(x + 1)),
    (d.loggamma(x), digamma(x)),
    (digamma(x), d.polygamma(1, x)),
    (d.beta_function(x, 1), -1 / x**2),
    (binomial(x + 2, 2), x + 3 * half),
    (abs(x + 1), 1),
    (x * d.sign(x), 1),
    (x + d.floor(x), 1),
    (x * d.ceiling(x), 1),
    (d.Min(x, 2), 1),
    (d.Max(x, -1), 1),
    (Piecewise((x, x > 0), (0, True)), 1),
    (Product(x + k, (k, 0, 1)), 2 * x + 1),
    (d.Exponential(y, x)(1), (1 - x) * exp(-x)),
]

# Some rules of differentiation seldom decide a proof, so each is also checked alone.
DIFFERENTIABLE = [
    *(function for function, _ in SLOPES),
    *(step(x) for step in (d.sign, d.floor, d.ceiling)),
    Derivative(x**3, x),
    Integral(x * t, (t, 0, 2)),
    Sum(x * k, (k, 1, 3)),
]

# Sums, integrals and limits with no symbols, and their values.
VALUES = [
    (Integral(bell, x), sqrt(pi)),
    (Integral(bell, (x, 0, 1)), sqrt(pi) / 2 * erf(1)),
    (Integral(x**2, (x, 0, 3)), 9),
    (Integral(x * exp(-x), (x, 0, oo)), 1),
    (Integral(sqrt(x) * exp(-x), (x, 0, oo)), sqrt(pi) / 2),
    (Integral(sqrt(x * (1 - x)), (x, 0, 1)), pi / 8),
    (Integral(sqrt(x * (2 - x)), (x, 0, 2)), pi / 2),
    (Integral(sqrt(x - 1) * exp(-x), (x, 1, oo)), sqrt(pi) / 2 / exp(1)),
    (Limit(1 / (1 + x + sqrt(x)) + Integral(1 / (1 + x) ** 2, (t, 0, 1)), x, 1), as_term(7) / 12),
    (Integral(sin(x), (x, 0, pi)), 2),
    (Integral(bell * cos(2 * x), x), sqrt(pi) * exp(-1)),
    (Integral(bell * erf(x + 1), x), sqrt(pi) * erf(1 / sqrt(2))),
    (Integral(1 / (4 + x**2), x), pi / 2),
    (Sum(1 / (k * (k + 1) * (k + 2)), (k, 1, oo)), half / 2),
    (Integral(x**-3, (x, 1, oo)), half),
    (Integral(sqrt(x - 1), (x, 1, 2)), as_term(2) / 3),
    (Integral(1 / (1 + exp(-x)), (x, 0, 1)), log((1 + exp(1)) / 2)),
    (Integral(1 / (1 + x**2), (x, 0, 1)), pi / 4),
    (Integral(erfc(x), (x, 0, oo)), 1 / sqrt(pi)),
    (Sum(half**k, (k, 0, oo)), 2),
    (Sum(1 / factorial(k), (k, 0, oo)), exp(1)),
    (Sum(1 / factorial(2 * k), (k, 0, oo)), cosh(1)),
    (Sum(1 / (2 * k + 1) ** 2, (k, 0, oo)), pi**2 / 8),
    (Sum(half**k / k, (k, 1, oo)), log(2)),
    (Sum(1 / (k * (k + 1)), (k, 1, oo)), 1),
    (Sum(k / (k**4 + k**2 + 1), (k, 1, oo)), half),
    (Limit(x * gamma(x), x, 0), 1),
    (Limit(x * exp(x**2) * erfc(x), x, oo), 1 / sqrt(pi)),
    (Limit(gamma(x + half) / (gamma(x) * sqrt(x)), x, oo), 1),
    (Limit(Sum(k, (k, 1, n)) / n**2, n, oo), half),
    (Limit(Integral(bell, (x, 0, t)) / t, t, 0), 1),
    (Limit(1 / x**2, x, 0), oo),
]


def total(body, index=i):
    return Sum(body, (index, 1, n))


def given_finite(lhs, relation, rhs, *others):
    return lhs, relation, rhs, [*map(finite, (lhs, rhs)), *others]


standard, counts, line = d.Normal(x, 0, sd=1), d.Joint("p", j, k), d.Joint("p", x, y)
q, s = d.Density("q", z), d.Density("s", w)
ramp = d.Family("Ramp", x, [], 2 * x, support=(0, 1))
X, Y = d.random_variable("X"), d.random_variable("Y")
draws = d.Sample(d.Exponential(x, 1), n)
spread = E(draws, sqrt(total(f(draws[i]) ** 2)))
A, shares = d.matrix("A", n, n), Product(u[i], (i, 1, n))
field = d.VectorFunction("g", n)
outer = field(z) @ field(z).T
OTHERS = [
    (acos(0), "=", pi / 2),
    (sinh(asinh(x)), "=", x),
    (tanh(atanh(x)), "=", x, inside),
    (acosh(cosh(x)), "=", abs(x)),
    (asin(sin(x)), "=", pi - x, [x >= 2, x <= 4]),
    (atan(x) + atan(1 / x), "=", -pi / 2, [x < 0]),
    (asin(x / 2), "<", asin(x), inside),
    (atan(x), "<", atan(x + 1)),
    (erf(x), "<", erf(x + 1)),
    (erfc(x), "<", 2),
    (d.Max(u[i] + x, (i, 1, n)), "=", d.Max(u[k], (k, 1, n)) + x, [n >= 1]),
    (tanh(a), "<", a),
    (sin(x), ">=", 2 * x / pi, [x >= 0, x <= pi / 2]),
    (sin(2 * x), "=", 2 * sin(x) * cos(x)),
    (cos(x), "<=", 1),
    ((1 + 1 / a) ** a, "<", exp(1)),
    (x**a + 1 + y**2, ">", y, [x >= 0]),
    (x**a, ">=", 0, [x >= 0]),
    ((x**n) ** 2, ">", 0, [d.Ne(x, 0)]),
    *((n, ">", -1, [part < 2]) for part in (gamma(n), factorial(n), digamma(n), binomial(n, half))),
    ((log(a) - log(b)) * (a - b), ">=", 0),
    (abs(x) + abs(y), ">=", abs(x + y)),
    (abs(x) + y**2 + 1, ">", x + y),
    (binomial(n, k) + y**2 + 1, ">", y, [n >= 0]),
    (binomial(n, k), ">", 0, [k >= 0, k <= n]),
    *(
        (size + y**2 + 1, ">", y, [n >= 1, d.positive_definite(A), finite(size)])
        for size in (spread, d.det(A), d.trace(A), A[1, 1], E(q, f(z) ** 2), Integral(f(x) ** 2, x))
    ),
    (shares + y**2 + 1, ">", y, [n >= 1, ForAll(u[i] >= 0, i)]),
    (abs(shares), "=", shares, [n >= 1, ForAll(u[i] >= 0, i)]),
    (total((u[i] - v[i]) ** 2), ">=", 0, [n >= 1]),
    (log(Product(u[i], (i, 1, n))), "=", total(log(u[i])), [n >= 1]),
    (Product(u[i] ** 2 + 1, (i, 1, n)), ">", 0, [n >= 1]),
    (
        Derivative(E(q, log(q(z) * exp(f(z, t)))), t),
        "=",
        E(q, Derivative(log(q(z) * exp(f(z, t))), t)),
        [q.is_positive(), d.smooth(f(z, t), t), d.dominated(E(q, log(q(z) * exp(f(z, t)))), t)],
    ),
    (d.det(d.Matrix([[0]])), "=", 0),
    (Derivative(abs(x), x), "=", d.sign(x), [d.Ne(x, 0)]),
    (Derivative(f(2 * x), x), "=", 2 * Derivative(f(y), y, at=2 * x), [d.smooth(f(x), x)]),
    (Derivative(Sum(x * k, (k, 1, n)), x), "=", n * (n + 1) / 2, [n >= 1]),
    (Derivative(Integral(x * t, (t, 0, 2)), x), "=", 2),
    (Integral(line(x), x), "=", 1),
    (E(q, A @ field(z)), "=", A @ E(q, field(z)), [finite(E(q, field(z)))]),
    (E(q, 2 * outer), "=", 2 * E(q, outer), [finite(E(q, outer))]),
    given_finite(
        Integral(f(x), (x, 0, 2)), "=", Integral(f(x), (x, 0, 1)) + Integral(f(x), (x, 1, 2))
    ),
    (0 * Integral(f(x), (x, 0, 1)), "=", 0, [finite(Integral(f(x), x))]),
    (log(a), "<=", a - 1),
    (exp(x), ">=", 1 + x),
    (digamma(a), "<", log(a)),
    (d.loggamma(a + 1) - d.loggamma(a), "=", log(a)),
    (gamma(a) * gamma(1 - a), "=", pi / sin(pi * a), [a < 1]),
    (binomial(n, k) + binomial(n, k - 1), "=", binomial(n + 1, k), [n >= 0]),
    (x**4 + y**4 + t**4 + a**4, ">=", 4 * x * y * t * a),
    (d.floor(x + y), ">=", d.floor(x) + d.floor(y)),
    (d.floor(n / 2) + d.ceiling(n / 2), "=", n),
    (d.Max(x, y) + d.Min(x, y), "=", x + y),
    (0.25 * x, "=", x / 4),
    (Limit(1 / (1 + exp(-r * t)), t, oo), "=", (1 + d.sign(r)) / 2),
    (Integral(Piecewise((1, tan(pi * x / 2) < a), (0, True)), (x, 0, 1)), "=", 2 * atan(a) / pi),
    (Integral(x**-a, (x, 1, oo)), "=", 1 / (a - 1), [a > 1]),
    (
        Derivative(Integral(exp(t * x**3), (x, 0, 1)), t),
        "=",
        Integral(x**3 * exp(t * x**3), (x, 0, 1)),
    ),
    given_finite(Integral(f(exp(y)) * exp(y), y), "=", Integral(f(x), (x, 0, oo))),
    given_finite(
        Integral(Integral(f(x * y), (y, 0, oo)), (x, 1, 2)),
        "=",
        Integral(Integral(f(y) / x, (y, 0, oo)), (x, 1, 2)),
    ),
    given_finite(E(standard, abs(x) + f(x)), "=", sqrt(2 / pi) + E(standard, f(x))),
    given_finite(E(q, E(s, f(z, w))), "=", E(s, E(q, f(z, w))), finite(E(q, E(s, abs(f(z, w)))))),
    (E(q, f(z, y + 1)), "<=", r, [ForAll(finite(E(q, f(z, t))) & (E(q, f(z, t)) <= r), t)]),
    (
        Derivative(E(q, log(q(z)) * f(t)), t),
        "=",
        E(q, log(q(z)) * Derivative(f(t), t)),
        [finite(d.Entropy(q)), d.smooth(f(t), t)],
    ),
    (
        Derivative(E(q, f(z, t)), t),
        "=",
        E(q, Derivative(f(z, t), t)),
        [d.smooth(f(z, t), t), d.dominated(E(q, f(z, t)), t)],
    ),
    (Derivative(Derivative(x**3, x), x), "=", 6 * x),
    given_finite(
        Integral(total(f(x, i)), x),
        "=",
        total(Integral(f(x, i), x)),
        n >= 1,
        ForAll(finite(Integral(f(x, i), x)), i),
    ),
    given_finite(
        Sum(total(f(k, i)), (k, 0, oo)),
        "=",
        total(Sum(f(k, i), (k, 0, oo))),
        n >= 1,
        ForAll(finite(Sum(f(k, i), (k, 0, oo))), i),
    ),
    (Integral(line(x, y), y), "=", line(x)),
    (Sum(counts(j, k), (k, -oo, oo)), "=", counts(j)),
    (Sum(counts(j), (j, -oo, oo)), "=", 1),
    (3 * E(ramp(x), x), "=", 2),
    (E(draws, Product(2 * draws[j], (j, 1, n))), "=", 2**n, [n >= 1]),
    (Sum(binomial(a, k) * x**k, (k, 0, oo)), "=", (1 + x) ** a, inside),
    (total(i), "=", n * (n + 1) / 2, [n >= 1]),
    (total(1 / (i * (i + 1))), "=", n / (n + 1), [n >= 1]),
    (total(log(2 * i)), "=", log(2**n * factorial(n)), [n >= 1]),
    (total(binomial(n, i)), "=", 2**n - 1, [n >= 1]),
    (total(1 / i**2), "<=", 2 - 1 / n, [n >= 1]),
    (total(u[i] * v[i]), "<=", sqrt(total(u[i] ** 2)) * sqrt(total(v[i] ** 2)), [n >= 1]),
    (total(total(table[i, j], j)), "=", total(total(table[i, j]), j), [n >= 1]),
    (Derivative(total(u[i] ** 2), u[k]), "=", 2 * u[k], [k >= 1, k <= n]),
    (total(u[i] * log(u[i])), "<=", 0, [n >= 1, ForAll(u[i] > 0, i), Eq(total(u[i]), 1)]),
    (
        log(abs(Product(u[i], (i, 1, n)))),
        "=",
        total(log(abs(u[i]))),
        [n >= 1, ForAll(d.Ne(u[i], 0), i)],
    ),
    (0 * Sum(u[k] / (1 + u[k] ** 2), (k, 1, oo)), "=", 0, [finite(Sum(u[k], (k, 1, oo)))]),
]
BORROWED = [
    (
        MOMENTS,
        [
            "variance is not negative",
            "independent sum",
            "monotone",
            "mean of a sum",
            "absolute value",
        ],
    ),
    (
        DENSITIES,
        [
            "elbo",
            "gibbs on the line",
            "total expectation",
            "no divergence from itself",
            "information is not negative",
        ],
    ),
    (SAMPLES, ["one weight", "exchange", "lower bound"]),
    (
        CASES,
        [
            "algebra: determinant lemma",
            "algebra: orthogonal determinant",
            "algebra: rotation",
            "entries: a product with one more factor",
            "gaussians: numbers for sizes",
            "gradients: gaussian likelihood",
            "gradients: trace",
            "linear gaussian: gradient in the log scale",
            "linear gaussian: marginal",
            "linear gaussian: mean field for any precision",
            "linear gaussian: mean field is narrower",
            "linear gaussian: gradient of the kl",
            "signs: definite form",
            "signs: hadamard",
            "signs: log det",
            "signs: trace of a product",
        ],
    ),
]


def _claims():
    for function, slope in SLOPES:
        yield Claim.of(Derivative(function, x), "=", slope, inside)
        at_half = substitute(function, {x: half})
        yield Claim.of(Limit(function, x, half), "=", at_half)
    yield from (Claim.of(term, "=", value) for term, value in VALUES)
    yield from (Claim.of(*claim) for claim in OTHERS)
    for cases, names in BORROWED:
        for lhs, relation, rhs, _, given in map(cases.get, names):
            yield Claim.of(lhs, relation, rhs, given)
    yield Claim.of(Integral(Derivative(f(x), x), (x, 0, 1)), "=", f(1) - f(0), [d.smooth(f(x), x)])
    for name in ("tower", "known factor", "independent of the given", "martingale", "marginal"):
        yield Claim.of(*CONDITIONING[name])
    yield Claim.of(*CONDITIONING["one step of a marginal"])
    yield Claim.of(*CONDITIONING["sum along a path"])
    yield Claim.of(mean_log, "<=", log_mean, weights)
    for name in ("log-derivative", "reparameterisation"):  # derivatives under abstract integrals
        steps = (claim for chain in CATALOGUE[name].chains for claim in chain.claims)
        yield from (c for c in steps if any(contains(fact, "dominated") for fact in c.given))


CLAIMS = list(_claims())


def by(rule, *arguments, premises=1):
    return Proof(rule, arguments, (Proof("arithmetic"),) * premises)


def having(fact, proof, given=()):
    return Claim.of(x, "=", x, given), Proof("have", (fact,), (proof, Proof("arithmetic")))


# What the search seldom needs comes with its proof.
PROVED = [
    (Claim.of(x, "=", 1, [x < 0, x > 0]), by("contradiction")),
    (Claim.of(a + 2, ">", 0), by("transitivity", a, premises=2)),
    having(ramp.is_normalised(), by("normalisation", premises=3)),
    having(d.Implies(a > 1, finite(1 / a)), Proof("arithmetic")),
    having(d.independent(X, Y), Proof("arithmetic"), [d.independent(X, Y, d.random_variable("Z"))]),
    having(d.smooth(f(x), x), Proof("arithmetic"), [d.smooth(f(x), x, 2)]),
    having((a > 0) & (b > 0), by("introduce", premises=2), [a > 0, b > 0]),
    (
        Claim.of(a + 1, ">", 1),
        by("generalise", ForAll(d.Implies(x > 0, x + 1 > 1), x), a, premises=2),
    ),
]
