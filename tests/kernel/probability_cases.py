"""Claims about probability: each true one with a near miss for its right-hand side."""

from derive import (
    KL,
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Cov,
    CrossEntropy,
    Density,
    E,
    Entropy,
    Eq,
    Exponential,
    ForAll,
    Function,
    Gamma,
    Geometric,
    Independent,
    Integral,
    Joint,
    Laplace,
    LogNormal,
    Max,
    Normal,
    Piecewise,
    Poisson,
    RandomSequence,
    Sample,
    Sum,
    Uniform,
    Var,
    between,
    exp,
    finite,
    half,
    independent,
    indexed,
    integer,
    log,
    pi,
    point,
    positive,
    random_variable,
    real,
    sqrt,
)
from derive.language.functions import beta_function, digamma, gamma

a, b, c, d, s, t = map(positive, "abcdst")
mu, nu, u, v, y, r, rr = map(real, ["mu", "nu", "u", "v", "y", "r", "r2"])
i, j, k, n = map(integer, "ijkn")
x, z, w = point("x"), point("z"), point("w")
f, g = Function("f"), Function("g")
unit = [between(0, r, 1), between(0, rr, 1)]

table, other = indexed("p"), indexed("q", sign="positive")
simplex = [n >= 1, ForAll(table[i] >= 0, (i, 1, n)), Eq(Sum(table[i], (i, 1, n)), 1)]
simplices = [*simplex, Eq(Sum(other[i], (i, 1, n)), 1)]
cat, dog = Categorical(k, table, n), Categorical(k, other, n)
ga, be, la, ln = Gamma(y, a, rate=b), Beta(y, a, b), Laplace(y, mu, b), LogNormal(y, mu, sd=s)
trials, failures = (Geometric(k, r, counts=counts) for counts in ("trials", "failures"))
pair = [Normal(u, mu, sd=s), Normal(v, nu, sd=t)]

# name: (lhs, relation, rhs, near miss, given). A relation in place of the near miss replaces it.
FAMILIES = {
    "gamma mean": (E(ga, y), "=", a / b, a * b, []),
    "gamma by scale": (Var(Gamma(y, a, scale=b), y), "=", a * b**2, a / b**2, []),
    "gamma entropy": (
        Entropy(ga),
        "=",
        a - log(b) + log(gamma(a)) + (1 - a) * digamma(a),
        a - log(b),
        [],
    ),
    "gamma kl": (
        KL(ga, Gamma(y, c, rate=d)),
        "=",
        (a - c) * digamma(a) - log(gamma(a) / gamma(c)) + c * log(b / d) + a * (d - b) / b,
        0,
        [],
    ),
    "beta variance": (
        Var(be, y),
        "=",
        a * b / ((a + b) ** 2 * (a + b + 1)),
        a * b / (a + b) ** 3,
        [],
    ),
    "beta entropy": (
        Entropy(be),
        "=",
        log(beta_function(a, b))
        - (a - 1) * digamma(a)
        - (b - 1) * digamma(b)
        + (a + b - 2) * digamma(a + b),
        0,
        [],
    ),
    "beta kl": (
        KL(be, Beta(y, c, d)),
        "=",
        log(beta_function(c, d) / beta_function(a, b))
        + (a - c) * digamma(a)
        + (b - d) * digamma(b)
        + (c + d - a - b) * digamma(a + b),
        0,
        [],
    ),
    "laplace variance": (Var(la, y), "=", 2 * b**2, b**2, []),
    "laplace entropy": (Entropy(la), "=", 1 + log(2 * b), log(2 * b), []),
    "laplace kl": (
        KL(la, Laplace(y, nu, d)),
        "=",
        log(d / b) + (abs(mu - nu) + b * exp(-abs(mu - nu) / b)) / d - 1,
        log(d / b),
        [],
    ),
    "log-normal variance": (Var(ln, y), "=", (exp(s**2) - 1) * exp(2 * mu + s**2), s**2, []),
    "log-normal entropy": (Entropy(ln), "=", mu + half * log(2 * pi * s**2) + half, mu, []),
    "log-normal kl": (
        KL(ln, LogNormal(y, nu, sd=t)),
        "=",
        KL(Normal(y, mu, sd=s), Normal(y, nu, sd=t)),
        0,
        [],
    ),
    "binomial variance": (Var(Binomial(k, n, r), k), "=", n * r * (1 - r), n * r, [*unit, n >= 0]),
    "binomial kl": (
        KL(Binomial(k, n, r), Binomial(k, n, rr)),
        "=",
        n * KL(Bernoulli(k, r), Bernoulli(k, rr)),
        0,
        [*unit, n >= 0],
    ),
    "poisson variance": (Var(Poisson(k, a), k), "=", a, a**2, []),
    "poisson kl": (
        KL(Poisson(k, a), Poisson(k, b)),
        "=",
        a * log(a / b) + b - a,
        a * log(a / b),
        [],
    ),
    "trials": (E(trials, k), "=", 1 / r, (1 - r) / r, unit),
    "failures": (E(failures, k), "=", (1 - r) / r, 1 / r, unit),
    "geometric entropy": (Entropy(trials), "=", -log(r) - (1 - r) / r * log(1 - r), -log(r), unit),
    "geometric kl": (
        KL(failures, Geometric(k, rr, counts="failures")),
        "=",
        log(r / rr) + (1 - r) / r * log((1 - r) / (1 - rr)),
        log(r / rr),
        unit,
    ),
    "uniform entropy": (Entropy(Uniform(y, 0, a)), "=", log(a), a, []),
    "cross-entropy": (
        CrossEntropy(Exponential(y, a), Exponential(y, b)),
        "=",
        b / a - log(b),
        a / b - log(a),
        [],
    ),
    "categorical mean": (E(cat, k + 1), "=", Sum(i * table[i], (i, 1, n)) + 1, n, simplex),
    "categorical kl": (
        KL(dog, Categorical(k, table, n)),
        "=",
        Sum(other[i] * log(other[i] / table[i]), (i, 1, n)),
        0,
        [*simplices, ForAll(table[i] > 0, (i, 1, n))],
    ),
    "categorical gibbs": (KL(cat, dog), ">=", 0, ">", simplices),
    "categorical with a zero": (Entropy(Categorical(k, [half, 0, half])), "=", log(2), log(3), []),
    "two normals": (
        Var(pair, a * u + b * v),
        "=",
        a**2 * s**2 + b**2 * t**2,
        a * s**2 + b * t**2,
        [],
    ),
    "diagonal entropy": (
        Entropy(Independent(Normal(y, 0, sd=s), (i, 1, n))),
        "=",
        n * Entropy(Normal(y, 0, sd=s)),
        0,
        [n >= 1],
    ),
}

X, Y, Xs = random_variable("X"), random_variable("Y"), RandomSequence("X")
squares = [finite(Var(X)), finite(Var(Y))]
each = [n >= 1, ForAll(finite(Var(Xs[i])), (i, 1, n))]
alike = [
    ForAll(finite(Var(Xs[i])), (i, 1, n)),
    n >= 1,
    independent(Xs),
    ForAll(Eq(E(Xs[i]), mu) & Eq(Var(Xs[i]), s**2), (i, 1, n)),
]
whole = Sum(Xs[i], (i, 1, n))
is_above, is_below = (Piecewise((1, case), (0, True)) for case in (u <= X, u > X))
MOMENTS = {
    "linearity": (E(u * X + v * Y + 1), "=", u * E(X) + v * E(Y) + 1, u * E(X) + v * E(Y), squares),
    "centred": (E((X - E(X)) ** 2), "=", Var(X), E(X**2), [finite(E(X**2))]),
    "square of a product": (
        E(X * Y) ** 2,
        "<=",
        E(X**2 * Y**2),
        E(X**2 * Y**2) / 2,
        [finite(E(X**2 * Y**2))],
    ),
    "complement": (
        E(is_above),
        "=",
        1 - E(is_below),
        1 - E(is_below) / 2,
        [finite(E(is_above)), finite(E(is_below))],
    ),
    "weighted sum": (
        Var(u * X + v * Y),
        "=",
        u**2 * Var(X) + v**2 * Var(Y) + 2 * u * v * Cov(X, Y),
        u**2 * Var(X) + v**2 * Var(Y),
        squares,
    ),
    "independent sum": (
        Var(X - Y),
        "=",
        Var(X) + Var(Y),
        Var(X) - Var(Y),
        [*squares, independent(X, Y)],
    ),
    "given moments": (
        E((X - u) ** 2),
        "=",
        s**2 + (mu - u) ** 2,
        s**2,
        [finite(Var(X)), Eq(E(X), mu), Eq(Var(X), s**2)],
    ),
    "variance is not negative": (Var(X + Y), ">=", 0, ">", squares),
    "correlation": (Cov(X, Y) ** 2, "<=", Var(X) * Var(Y), "<", squares),
    "third from fourth": (E(X**3 + X), "=", E(X**3) + E(X), E(X) ** 3 + E(X), [finite(E(X**4))]),
    "absolute value": (abs(E(X)), "<=", E(abs(X)), ">=", [finite(E(X))]),
    "exponential": (exp(E(X)), "<=", E(exp(X)), ">=", [finite(E(X)), finite(E(exp(X)))]),
    "reciprocal": (E(1 / X), ">=", 1 / E(X), "<=", [X > 0, finite(E(X)), finite(E(1 / X))]),
    "root": (E(sqrt(X)), "<=", sqrt(E(X)), ">=", [X >= 0, finite(E(X))]),
    "monotone": (E(X), "<=", E(Y), "<", [X <= Y, *squares]),
    "strictly monotone": (E(X), "<", u, u - 1, [u > X, finite(E(X))]),
    "mean of a sum": (E(whole), "=", Sum(E(Xs[i]), (i, 1, n)), n * E(Xs[1]), each),
    "variance of a sum": (
        Var(whole),
        "=",
        Sum(Sum(Cov(Xs[i], Xs[j]), (j, 1, n)), (i, 1, n)),
        Sum(Var(Xs[i]), (i, 1, n)),
        each,
    ),
    "variance of a mean": (Var(whole / n), "=", s**2 / n, s**2, alike),
}

p, q, prior = Joint("p", x, z), Density("q", z), Density("r", z)
posterior = p.law(z, given=x)
elbo = E(q, log(p(x, z) / q(z)))
regular = [p.is_positive(), q.is_positive(), finite(elbo)]
likelihood = E(q, log(p(x, given=z)))
nested = [p.law(x), posterior]
three = Joint("p", x, z, w)
real_q, real_p = Density("q", y), Density("p", y)
average_kl = E(p.law(x), KL(posterior, prior))
DENSITIES = {
    "bayes": (p(z, given=x), "=", p(x, given=z) * p(z) / p(x), p(x, given=z), [p.is_positive()]),
    "marginal": (Integral(p(x, given=z) * p(z), z), "=", p(x), 1, [p.is_positive()]),
    "chain rule": (
        three(w, x, z),
        "=",
        three(w, given=[x, z]) * three(z, given=x) * three(x),
        three(w, given=z) * three(z, x),
        [three.is_positive()],
    ),
    "importance": (E(q, p(x, z) / q(z)), "=", p(x), 1, regular[:2]),
    "elbo": (log(p(x)), ">=", elbo, "<=", regular),
    "elbo by jensen": (log(E(q, p(x, z) / q(z))), ">=", elbo, "<=", regular),
    "elbo where q vanishes": (log(p(x)), ">=", elbo, "<=", [p.is_positive(), finite(elbo)]),
    "gap": (
        log(p(x)),
        "=",
        elbo + KL(q, posterior),
        elbo - KL(q, posterior),
        [p.is_positive(), finite(elbo)],
    ),
    "two parts": (
        elbo,
        "=",
        likelihood - KL(q, p.law(z)),
        likelihood,
        [*regular, finite(likelihood)],
    ),
    "two parts bound": (
        likelihood - KL(q, p.law(z)),
        "<=",
        log(p(x)),
        ">=",
        [*regular, finite(likelihood)],
    ),
    "gibbs": (KL(q, prior), ">=", 0, ">", [finite(KL(q, prior))]),
    "gibbs on the line": (KL(real_q, real_p), ">=", 0, ">", [finite(KL(real_q, real_p))]),
    "equality in gibbs": (
        Integral(abs(q(z) - prior(z)), z),
        "=",
        0,
        1,
        [finite(KL(q, prior)), Eq(KL(q, prior), 0)],
    ),
    "no divergence from itself": (KL(q, q), "=", 0, 1, []),
    "cross-entropy": (
        CrossEntropy(q, prior),
        "=",
        Entropy(q) + KL(q, prior),
        KL(q, prior),
        [finite(Entropy(q)), finite(KL(q, prior)), prior.is_positive()],
    ),
    "free bits": (E(q, Max(f(z), u)), ">=", Max(E(q, f(z)), u), "<=", [finite(E(q, f(z)))]),
    "total expectation": (
        E(nested, f(z)),
        "=",
        E(p.law(z), f(z)),
        E(posterior, f(z)),
        [
            p.is_positive(),
            finite(E(p.law(z), f(z))),
            ForAll(finite(E(posterior, f(z))), x),
            finite(E(posterior, f(z))),
        ],
    ),
    "total variance": (
        Var(p.law(z), f(z)),
        "=",
        E(p.law(x), Var(posterior, f(z))) + Var(p.law(x), E(posterior, f(z))),
        E(p.law(x), Var(posterior, f(z))),
        [
            p.is_positive(),
            finite(Var(p.law(z), f(z))),
            ForAll(finite(Var(posterior, f(z))), x),
            finite(E(p.law(x), E(posterior, f(z)) ** 2)),
        ],
    ),
    "information is not negative": (
        p.information(x, z),
        ">=",
        0,
        "<=",
        [p.is_positive(), finite(p.information(x, z))],
    ),
    "aggregate": (
        average_kl,
        "=",
        p.information(x, z) + KL(p.law(z), prior),
        KL(p.law(z), prior),
        [
            p.is_positive(),
            prior.is_positive(),
            finite(average_kl),
            finite(p.information(x, z)),
            finite(KL(p.law(z), prior)),
        ],
    ),
}

zs, more = Sample(q, n), Sample(q, n + 1)
mean_f = Sum(f(zs[j]), (j, 1, n)) / n
second = [n >= 2, finite(Var(q, f(z))), finite(Var(q, g(z)))]


def weight(draw):
    return p(x, z, at={z: draw}) / q(draw)


def bound(size):
    draws = Sample(q, size)
    return E(draws, log(Sum(weight(draws[j]), (j, 1, size)) / size))


left_out = log((Sum(weight(more[j]), (j, 1, n + 1)) - weight(more[i])) / n)
bounds = [n >= 1, *regular[:2], finite(bound(n)), finite(bound(n + 1))]
SAMPLES = {
    "variance of a mean": (Var(zs, mean_f), "=", Var(q, f(z)) / n, Var(q, f(z)) / n**2, second),
    "sample variance": (
        E(zs, Sum((f(zs[i]) - mean_f) ** 2, (i, 1, n)) / (n - 1)),
        "=",
        Var(q, f(z)),
        (1 - 1 / n) * Var(q, f(z)),
        second,
    ),
    "same-sample baseline": (
        E(zs, Sum((f(zs[i]) - mean_f) * g(zs[i]), (i, 1, n)) / n),
        "=",
        (1 - 1 / n) * Cov(q, f(z), g(z)),
        Cov(q, f(z), g(z)),
        second,
    ),
    "leave one out": (
        E(zs, Sum((f(zs[i]) - (n * mean_f - f(zs[i])) / (n - 1)) * g(zs[i]), (i, 1, n)) / n),
        "=",
        Cov(q, f(z), g(z)),
        (1 - 1 / n) * Cov(q, f(z), g(z)),
        second,
    ),
    "fourth moment": (
        E(Sample(Normal(y, 0, sd=1), n), Sum(Sample(Normal(y, 0, sd=1), n)[i], (i, 1, n)) ** 4),
        "=",
        3 * n**2,
        3 * n,
        [n >= 1],
    ),
    "two draws that may be one": (
        E(zs, f(zs[i]) * f(zs[j])),
        "=",
        Piecewise((E(q, f(z) ** 2), Eq(i, j)), (E(q, f(z)) ** 2, True)),
        E(q, f(z)) ** 2,
        [*second, i >= 1, j >= 1, i <= n, j <= n],
    ),
    "one weight": (bound(1), "=", elbo, log(p(x)), regular),
    "mean of log weights": (
        E(zs, Sum(log(weight(zs[j])), (j, 1, n)) / n),
        "=",
        elbo,
        log(p(x)),
        [*regular, n >= 1],
    ),
    "lower bound": (bound(n), "<=", log(p(x)), ">=", bounds),
    "unused draw": (
        E(more, log(Sum(weight(more[j]), (j, 1, n)) / n)),
        "=",
        bound(n),
        bound(n + 1),
        bounds,
    ),
    "exchange": (
        E(more, Sum(left_out, (i, 1, n + 1)) / (n + 1)),
        "=",
        bound(n),
        bound(n + 1),
        bounds,
    ),
    "mean of means": (
        bound(n + 1),
        ">=",
        E(more, Sum(left_out, (i, 1, n + 1)) / (n + 1)),
        "<=",
        bounds,
    ),
}


def near_miss(lhs, relation, rhs, miss, given):
    return (lhs, miss, rhs, given) if isinstance(miss, str) else (lhs, relation, miss, given)
