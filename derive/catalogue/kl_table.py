"""Entropies, and divergences within a family, each derived from the density."""

from collections.abc import Sequence

from derive import (
    KL,
    Bernoulli,
    Beta,
    Categorical,
    Chain,
    Derivation,
    E,
    Entropy,
    Eq,
    Exponential,
    ForAll,
    Formula,
    Gamma,
    Geometric,
    Laplace,
    LogNormal,
    Piecewise,
    Poisson,
    Sum,
    Term,
    Uniform,
    beta_function,
    between,
    digamma,
    exp,
    half,
    indexed,
    integer,
    log,
    loggamma,
    pi,
    real,
)

x, k, K = real("x"), integer("k"), integer("K")


def three(name: str, latex: str) -> tuple[Term, Term, Term]:
    """A parameter for the entropy, and one for each law of the divergence."""
    return real(name, latex), real(f"{name}1", f"{latex}_1"), real(f"{name}2", f"{latex}_2")


def all_positive(*parameters: Term) -> list[Term]:
    return [parameter > 0 for parameter in parameters]


rate, rate1, rate2 = three("rate", r"\lambda")
a, a1, a2 = three("a", "a")
b, b1, b2 = three("b", "b")
mu, mu1, mu2 = three("mu", r"\mu")
sigma, sigma1, sigma2 = real("sigma"), real("sd1", r"\sigma_1"), real("sd2", r"\sigma_2")
p, p1, p2 = three("p", "p")

law, first = Exponential(x, rate), Exponential(x, rate1)
exponential_entropy = (
    Chain(Entropy(law), given=[rate > 0], title="Exponential: entropy")
    .eq(E(law, rate * x - log(rate)), "the log of the density λ exp(−λx)")
    .eq(1 - log(rate), "the mean is 1/λ")
)
exponential_kl = (
    Chain(KL(first, Exponential(x, rate2)), all_positive(rate1, rate2), "Exponential: KL")
    .eq(E(first, log(rate1 / rate2) + (rate2 - rate1) * x), "the log of the ratio of densities")
    .eq(log(rate1 / rate2) + rate2 / rate1 - 1, "the mean is 1/λ₁")
)

law, first = Gamma(x, a, rate=rate), Gamma(x, a1, rate=rate1)
gamma_log_mean = Chain(
    E(law, log(x)),
    given=all_positive(a, rate),
    title="Gamma: the mean of log x",
    note="The shape is a and the rate is λ. The digamma function ψ is the derivative of log Γ.",
).eq(digamma(a) - log(rate), "differentiate the Gamma integral in a")
gamma_entropy = (
    Chain(Entropy(law), given=all_positive(a, rate), title="Gamma: entropy")
    .eq(
        loggamma(a) - a * log(rate) + E(law, rate * x - (a - 1) * log(x)),
        "the log of the density",
    )
    .eq(a - log(rate) + loggamma(a) + (1 - a) * digamma(a), "the mean is a/λ", using=gamma_log_mean)
)
gamma_constants = loggamma(a2) - loggamma(a1)
gamma_kl = (
    Chain(KL(first, Gamma(x, a2, rate=rate2)), all_positive(a1, rate1, a2, rate2), "Gamma: KL")
    .eq(
        gamma_constants
        + a1 * log(rate1)
        - a2 * log(rate2)
        + E(first, (a1 - a2) * log(x) + (rate2 - rate1) * x),
        "the log of the ratio of densities",
    )
    .eq(
        gamma_constants
        + (a1 - a2) * digamma(a1)
        + a2 * log(rate1 / rate2)
        + a1 * (rate2 / rate1 - 1),
        "the mean is a₁/λ₁",
        using=gamma_log_mean,
    )
)

law, first = Beta(x, a, b), Beta(x, a1, b1)
beta_log_mean = Chain(
    E(law, log(x)),
    given=all_positive(a, b),
    title="Beta: the mean of log x",
    note="For log(1 − x), exchange a and b.",
).eq(digamma(a) - digamma(a + b), "differentiate the Beta integral in a")
beta_entropy = (
    Chain(Entropy(law), given=all_positive(a, b), title="Beta: entropy")
    .eq(
        log(beta_function(a, b)) - E(law, (a - 1) * log(x) + (b - 1) * log(1 - x)),
        "the log of the density",
    )
    .eq(
        loggamma(a)
        + loggamma(b)
        - loggamma(a + b)
        - (a - 1) * digamma(a)
        - (b - 1) * digamma(b)
        + (a + b - 2) * digamma(a + b),
        "the means of the two logs",
        using=beta_log_mean,
    )
)
beta_kl = (
    Chain(KL(first, Beta(x, a2, b2)), given=all_positive(a1, b1, a2, b2), title="Beta: KL")
    .eq(
        log(beta_function(a2, b2) / beta_function(a1, b1))
        + E(first, (a1 - a2) * log(x) + (b1 - b2) * log(1 - x)),
        "the log of the ratio of densities",
    )
    .eq(
        loggamma(a2)
        + loggamma(b2)
        - loggamma(a2 + b2)
        - loggamma(a1)
        - loggamma(b1)
        + loggamma(a1 + b1)
        + (a1 - a2) * (digamma(a1) - digamma(a1 + b1))
        + (b1 - b2) * (digamma(b1) - digamma(a1 + b1)),
        "the means of the two logs",
        using=beta_log_mean,
    )
)

law, first = Laplace(x, mu, b), Laplace(x, mu1, b1)
laplace_entropy = (
    Chain(Entropy(law), given=[b > 0], title="Laplace: entropy")
    .eq(log(2 * b) + E(law, abs(x - mu)) / b, "the log of the density")
    .eq(1 + log(2 * b), "the mean distance from μ is b")
)
apart = abs(mu1 - mu2)
laplace_kl = (
    Chain(KL(first, Laplace(x, mu2, b2)), given=all_positive(b1, b2), title="Laplace: KL")
    .eq(
        log(b2 / b1) + E(first, abs(x - mu2) / b2 - abs(x - mu1) / b1),
        "the log of the ratio of densities",
    )
    .eq(log(b2 / b1) + (apart + b1 * exp(-apart / b1)) / b2 - 1, "cut the line at μ₁ and μ₂")
)

law, first = LogNormal(x, mu, sd=sigma), LogNormal(x, mu1, sd=sigma1)
log_normal_entropy = (
    Chain(Entropy(law), given=[sigma > 0], title="Log-normal: entropy")
    .eq(
        half * log(2 * pi * sigma**2) + E(law, log(x) + (log(x) - mu) ** 2 / (2 * sigma**2)),
        "the log of the density",
    )
    .eq(mu + half + half * log(2 * pi * sigma**2), "log x has mean μ and variance σ²")
)
log_normal_kl = (
    Chain(
        KL(first, LogNormal(x, mu2, sd=sigma2)),
        given=all_positive(sigma1, sigma2),
        title="Log-normal: KL",
        note="This is the KL of the two normal laws of log x. An invertible change of variable "
        "alters an entropy, but not a divergence.",
    )
    .eq(
        log(sigma2 / sigma1)
        + half * E(first, (log(x) - mu2) ** 2 / sigma2**2 - (log(x) - mu1) ** 2 / sigma1**2),
        "the factors 1/x cancel in the ratio",
    )
    .eq(
        log(sigma2 / sigma1) + (sigma1**2 + (mu1 - mu2) ** 2) / (2 * sigma2**2) - half,
        "log x has mean μ₁ and variance σ₁²",
    )
)

law, first = Uniform(x, a, b), Uniform(x, a1, b1)
uniform_entropy = (
    Chain(Entropy(law), given=[a < b], title="Uniform: entropy")
    .eq(-E(law, log(1 / (b - a))), "the density is constant")
    .eq(log(b - a), "the mean of a constant")
)
uniform_kl = (
    Chain(
        KL(first, Uniform(x, a2, b2)),
        given=[a2 <= a1, a1 < b1, b1 <= b2],
        title="Uniform: KL",
        note="The first interval must lie in the second. Otherwise the divergence is infinite.",
    )
    .eq(E(first, log(1 / (b1 - a1)) - log(1 / (b2 - a2))), "both densities are constant there")
    .eq(log((b2 - a2) / (b1 - a1)), "the mean of a constant")
)

chances = [between(0, p1, 1), between(0, p2, 1)]
law, first = Bernoulli(k, p), Bernoulli(k, p1)
bernoulli_entropy = (
    Chain(Entropy(law), given=[between(0, p, 1)], title="Bernoulli: entropy")
    .eq(-E(law, k * log(p) + (1 - k) * log(1 - p)), "the log of the mass function")
    .eq(-p * log(p) - (1 - p) * log(1 - p), "the mean is p")
)
failure = log((1 - p1) / (1 - p2))
bernoulli_kl = (
    Chain(KL(first, Bernoulli(k, p2)), given=chances, title="Bernoulli: KL")
    .eq(E(first, k * log(p1 / p2) + (1 - k) * failure), "the log of the ratio of masses")
    .eq(p1 * log(p1 / p2) + (1 - p1) * failure, "the mean is p₁")
)

u, v, outcomes = indexed("u"), indexed("v"), (k, 1, K)
table = [K >= 1, ForAll(u[k] >= 0, outcomes), Eq(Sum(u[k], outcomes), 1)]
categorical_entropy = Chain(
    Entropy(Categorical(k, u, K)), given=table, title="Categorical: entropy"
).eq(
    -Sum(Piecewise((u[k] * log(u[k]), u[k] > 0), (0, True)), outcomes),
    "sum over the outcomes, with 0·log 0 = 0",
)
categorical_kl = Chain(
    KL(Categorical(k, u, K), Categorical(k, v, K)),
    given=[*table, ForAll(v[k] > 0, outcomes), Eq(Sum(v[k], outcomes), 1)],
    title="Categorical: KL",
).eq(
    Sum(Piecewise((u[k] * log(u[k] / v[k]), u[k] > 0), (0, True)), outcomes),
    "sum over the outcomes, with 0·log 0 = 0",
)

first = Poisson(k, rate1)
poisson_kl = (
    Chain(KL(first, Poisson(k, rate2)), given=all_positive(rate1, rate2), title="Poisson: KL")
    .eq(E(first, k * log(rate1 / rate2) + rate2 - rate1), "the factorials cancel in the ratio")
    .eq(rate1 * log(rate1 / rate2) + rate2 - rate1, "the mean is λ₁")
)

first = Geometric(k, p1, counts="failures")
geometric_kl = (
    Chain(
        KL(first, Geometric(k, p2, counts="failures")),
        given=chances,
        title="Geometric: KL",
        note="Here k counts the failures before the first success. Counting trials shifts both "
        "laws by 1, and gives the same divergence.",
    )
    .eq(E(first, log(p1 / p2) + k * failure), "the log of the ratio of masses")
    .eq(log(p1 / p2) + (1 - p1) / p1 * failure, "the mean is (1 − p₁)/p₁")
)


def entropy(family: str, arguments: list[Term], chain: Chain, *points: Sequence[object]) -> Formula:
    name = family.lower().replace("-", "_")
    return Formula(f"entropy_{name}", arguments, chain, f"{family} law: entropy, in nats.", points)


def kl(family: str, arguments: list[Term], chain: Chain, *points: Sequence[object]) -> Formula:
    name = family.lower().replace("-", "_")
    summary = f"{family} laws: KL(first || second), in nats."
    return Formula(f"kl_{name}", arguments, chain, summary, points)


formulas = [
    entropy("Exponential", [rate], exponential_entropy, (0.4,)),
    kl("Exponential", [rate1, rate2], exponential_kl, (0.4, 2.5)),
    entropy("Gamma", [a, rate], gamma_entropy, (2.5, 0.6)),
    kl("Gamma", [a1, rate1, a2, rate2], gamma_kl, (2.5, 0.6, 0.7, 1.8)),
    entropy("Beta", [a, b], beta_entropy, (2.5, 4.2)),
    kl("Beta", [a1, b1, a2, b2], beta_kl, (2.5, 4.2, 3.3, 0.7)),
    entropy("Laplace", [mu, b], laplace_entropy, (-0.8, 1.7)),
    kl("Laplace", [mu1, b1, mu2, b2], laplace_kl, (-0.8, 1.7, 0.5, 0.6), (1.2, 0.4, 0.3, 2.5)),
    entropy("Log-normal", [mu, sigma], log_normal_entropy, (0.7, 0.6)),
    kl("Log-normal", [mu1, sigma1, mu2, sigma2], log_normal_kl, (0.7, 0.6, -0.4, 1.5)),
    entropy("Uniform", [a, b], uniform_entropy, (-0.5, 2.2)),
    kl("Uniform", [a1, b1, a2, b2], uniform_kl, (-0.5, 2.2, -1.5, 3)),
    entropy("Bernoulli", [p], bernoulli_entropy, (0.2,)),
    kl("Bernoulli", [p1, p2], bernoulli_kl, (0.2, 0.65)),
    entropy("Categorical", [u], categorical_entropy, ([0.2, 0.5, 0, 0.3],)),
    kl("Categorical", [u, v], categorical_kl, ([0.2, 0.5, 0.3], [0.6, 0.15, 0.25])),
    kl("Poisson", [rate1, rate2], poisson_kl, (3.5, 1.2)),
    kl("Geometric", [p1, p2], geometric_kl, (0.4, 0.75)),
]
means = {gamma_entropy: gamma_log_mean, beta_entropy: beta_log_mean}

derivation = Derivation(
    name="kl-table",
    title="A table of entropies and divergences",
    motivation="A KL in closed form takes one source of noise out of the ELBO. Each entry here "
    "comes from the same two moves: take the logarithm of the density, or of the ratio of two, "
    "and then average the few statistics that appear in it, such as x, log x or |x − μ|. All "
    "values are in nats.",
    chains=[
        chain
        for formula in formulas
        for chain in (means.get(formula.chain), formula.chain)
        if chain is not None
    ],
    headline=exponential_kl,
    formulas=formulas,
    remarks=[
        "The entropy of a density depends on the unit of x and may be negative, as it is for a "
        "uniform law on an interval shorter than 1. A divergence is free of units."
    ],
)
