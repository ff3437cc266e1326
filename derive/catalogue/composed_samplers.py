"""Samplers that are built from other samplers, with their laws, for `reparameterisation`."""

from derive import (
    Beta,
    Chain,
    E,
    ForAll,
    Formula,
    Gamma,
    Integral,
    LogNormal,
    Product,
    Sample,
    Sum,
    between,
    define,
    exp,
    finite,
    gamma,
    integer,
    log,
    named,
    oo,
    real,
)
from derive.catalogue.samplers import eps, f, mu, normal_noise, rate, sigma, t, u, uniform, z

raised, log_normal = define("g", [eps], exp(mu + sigma * eps)), LogNormal(z, mu, sd=sigma)
log_normal_law = Chain(
    E(normal_noise, f(raised(eps))),
    given=[sigma > 0, finite(E(log_normal, f(z)))],
    title="Composition: log-normal",
).eq(E(log_normal, f(z)), "substitute z = exp(μ + σε)")
log_normal_sampler = Chain(raised(eps), title="The log-normal sampler").eq(
    exp(mu + sigma * eps), "the exponential of a normal draw"
)
log_normal_mean = (
    Chain(E(normal_noise, raised(eps)), [sigma > 0], "Example: the log-normal mean")
    .eq(E(log_normal, z), "take f(z) = z", using=log_normal_law)
    .eq(exp(mu + sigma**2 / 2), "complete the square")
)

x, y, v, a, b = real("x"), real("y"), real("v"), real("a"), real("b")
gammas = [Gamma(x, a, rate=rate), Gamma(y, b, rate=rate)]
weight = define(
    "w",
    [x, v],
    rate ** (a + b)
    * x ** (a + b - 1)
    * (1 - v) ** (b - 1)
    * exp(-rate * x / v)
    / (gamma(a) * gamma(b) * v ** (b + 1)),
)
lines = [
    E(gammas, f(x + y, x / (x + y))),
    Integral(Integral(weight(x, v) * f(x / v, v), (v, 0, 1)), (x, 0, oo)),
    Integral(Integral(weight(x, v) * f(x / v, v), (x, 0, oo)), (v, 0, 1)),
    E([Beta(v, a, b), Gamma(t, a + b, rate=rate)], f(t, v)),
]
beta_gamma = (
    Chain(
        lines[0],
        given=[a > 0, b > 0, rate > 0, ForAll(ForAll(f(t, v) >= 0, t), v), *map(finite, lines)],
        title="Composition: the sum and the share of two Gammas",
        note="The share x/(x + y) is Beta(a, b), the sum is Gamma of shape a + b, and the two are "
        "independent. The four integrals are finite for every bounded f.",
    )
    .eq(lines[1], "at each x, substitute y = x(1 − v)/v")
    .eq(lines[2], "Tonelli's theorem")
    .eq(lines[3], "at each v, substitute x = tv; the weight splits into two densities")
)
share = define("g", [x, y], x / (x + y))
beta_sampler = Chain(share(x, y), [x > 0, y > 0], "The Beta sampler").eq(
    x / (x + y), "the share of the first of two Gamma draws", using=beta_gamma
)

draw, n = integer("l"), integer("n")
us, draws = Sample(uniform, n), (draw, 1, n)
waiting = -Sum(log(1 - us[draw]), draws) / rate
total_wait = named("g", waiting)
gamma_law = (
    Chain(
        E(us, exp(-t * total_wait)),
        given=[n >= 1, rate > 0, t > 0],
        title="Composition: Gamma of integer shape",
        note="The sum g of n exponential draws has the Laplace transform of Gamma(n, λ), and that "
        "determines a law. The sum of two Gammas, with b = 1, gives the same by induction.",
    )
    .eq(Product(E(uniform, (1 - u) ** (t / rate)), draws), "the draws are independent")
    .eq(E(Gamma(z, n, rate=rate), exp(-t * z)), "each factor is λ/(λ + t); the Gamma integral")
    .eq((rate / (rate + t)) ** n, "the common value")
)
gamma_sampler = Chain(
    total_wait,
    given=[n >= 1, rate > 0, ForAll(between(0, us[draw], 1), draws)],
    title="The Gamma sampler",
).eq(Sum(-log(1 - us[draw]) / rate, draws), "a sum of exponential draws")

chains = [
    log_normal_law,
    log_normal_sampler,
    log_normal_mean,
    beta_gamma,
    beta_sampler,
    gamma_law,
    gamma_sampler,
]
formulas = [
    Formula(
        "mean_log_normal",
        [mu, sigma],
        log_normal_mean,
        "The mean of sample_log_normal.",
        [(0.4, 0.7)],
    ),
    Formula(
        "sample_log_normal",
        [eps, mu, sigma],
        log_normal_sampler,
        "A log-normal draw, for a standard normal eps.",
        [(-0.7, 0.4, 2.5)],
    ),
    Formula(
        "sample_beta",
        [x, y],
        beta_sampler,
        "A Beta(a, b) draw, for independent Gamma draws x and y of shapes a and b and one rate.",
        [(0.7, 2.4)],
    ),
    Formula(
        "sample_gamma",
        [us.variable, rate],
        gamma_sampler,
        "A Gamma draw of shape n, for n independent uniform u along the last axis.",
        [([0.3, 0.85, 0.6], 1.8)],
    ),
    Formula(
        "laplace_transform_gamma",
        [t, n, rate],
        gamma_law,
        "The mean of exp(-t z) for a draw z of sample_gamma.",
        [(0.7, 2, 1.8)],
    ),
]
