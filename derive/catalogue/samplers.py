"""Samplers by inversion and by location and scale, with their laws, for `reparameterisation`."""

from derive import (
    Chain,
    E,
    Family,
    Formula,
    Function,
    Integral,
    Laplace,
    Normal,
    Piecewise,
    Term,
    Uniform,
    atan,
    between,
    define,
    exp,
    finite,
    gamma,
    half,
    log,
    oo,
    pi,
    real,
    sqrt,
    tan,
)

z, t, u, eps = real("z"), real("t"), real("u"), real("eps", r"\varepsilon")
mu, sigma, rate = real("mu"), real("sigma"), real("rate", r"\lambda")
k, nu = real("k"), real("nu")
f = Function("f")
uniform, standard = Uniform(u, 0, 1), (z - mu) / sigma

logistic_density = exp(-standard) / (sigma * (1 + exp(-standard)) ** 2)
Logistic = Family("Logistic", z, [mu, sigma], logistic_density, requires=[sigma > 0])
Student = Family(
    "Student",
    z,
    [nu, mu, sigma],
    gamma((nu + 1) / 2)
    / (gamma(nu / 2) * sqrt(nu * pi) * sigma)
    * (1 + standard**2 / nu) ** (-(nu + 1) / 2),
    requires=[nu > 0, sigma > 0],
)

chains: list[Chain] = []
formulas: list[Formula] = []


at_most_t = define("at_most_t", [z], Piecewise((1, z <= t), (0, True)), r"\mathbf{1}_{\le t}")


def by_inversion(
    title: str, example: dict[Term, float], lower: Term | int, density: Term, cdf: Term, draw: Term
) -> None:
    """The density is in z > lower, the CDF in t and the draw in u. `example` has the parameters."""
    given = [parameter > 0 for parameter in example if parameter is not mu]
    g, q = define("g", [u], draw), define("q", [z], density)
    has_law = (
        Chain(
            E(uniform, at_most_t(g(u))),
            given=given if lower is -oo else [*given, t > lower],
            title=f"Inverse CDF: {title}",
        )
        .eq(Integral(q(z), (z, lower, t)), "g(u) ≤ t exactly when u ≤ F(t)")
        .eq(cdf, f"F(t), for the {title} density q")
    )
    sampler = Chain(g(u), [*given, between(0, u, 1)], f"The {title} sampler").eq(
        draw, "solve F(z) = u for z", using=has_law
    )
    chains.extend([has_law, sampler])
    name, values = title.lower(), example.values()
    drawn = f"A draw from the {title} law, for a uniform u."
    chance = f"The chance that sample_{name} gives at most t."
    formulas.append(Formula(f"cdf_{name}", [t, *example], has_law, chance, [(1.9, *values)]))
    formulas.append(Formula(f"sample_{name}", [u, *example], sampler, drawn, [(0.3, *values)]))


place, placed, shaped = (t - mu) / sigma, {mu: 0.4, sigma: 2.5}, {k: 2.5, sigma: 1.5}
by_inversion(
    "exponential",
    {rate: 0.6},
    lower=0,
    density=rate * exp(-rate * z),
    cdf=1 - exp(-rate * t),
    draw=-log(1 - u) / rate,
)
by_inversion(
    "Cauchy",
    placed,
    lower=-oo,
    density=1 / (pi * sigma * (1 + standard**2)),
    cdf=half + atan(place) / pi,
    draw=mu + sigma * tan(pi * (u - half)),
)
by_inversion(
    "logistic",
    placed,
    lower=-oo,
    density=logistic_density,
    cdf=1 / (1 + exp(-place)),
    draw=mu + sigma * log(u / (1 - u)),
)
by_inversion(
    "Rayleigh",
    {sigma: 1.8},
    lower=0,
    density=z / sigma**2 * exp(-(z**2) / (2 * sigma**2)),
    cdf=1 - exp(-(t**2) / (2 * sigma**2)),
    draw=sigma * sqrt(-2 * log(1 - u)),
)
by_inversion(
    "Pareto",
    shaped,
    lower=sigma,
    density=k * sigma**k / z ** (k + 1),
    cdf=1 - (sigma / t) ** k,
    draw=sigma * (1 - u) ** (-1 / k),
)
by_inversion(
    "Weibull",
    shaped,
    lower=0,
    density=k / sigma * (z / sigma) ** (k - 1) * exp(-((z / sigma) ** k)),
    cdf=1 - exp(-((t / sigma) ** k)),
    draw=sigma * (-log(1 - u)) ** (1 / k),
)
by_inversion(
    "Gumbel",
    placed,
    lower=-oo,
    density=exp(-standard - exp(-standard)) / sigma,
    cdf=exp(-exp(-place)),
    draw=mu - sigma * log(-log(u)),
)

shifted = define("g", [eps], mu + sigma * eps)
shift = Chain(
    shifted(eps),
    title="The location and scale sampler",
    note="The noise ε has the family's standard law, with μ = 0 and σ = 1. Two laws are equal if "
    "they give the same mean to every f, as is shown below for five families.",
).eq(mu + sigma * eps, "stretch, then shift")
chains.append(shift)

normal_noise = Normal(eps, 0, variance=1)
# Each has a title, a name, the laws of ε and z, and the mean of z².
for title, name, noise, law, moment in (
    ("normal", "normal", normal_noise, Normal(z, mu, sd=sigma), mu**2 + sigma**2),
    ("Laplace", "laplace", Laplace(eps, 0, 1), Laplace(z, mu, sigma), mu**2 + 2 * sigma**2),
    (
        "logistic",
        "shifted_logistic",
        Logistic(eps, 0, 1),
        Logistic(z, mu, sigma),
        mu**2 + pi**2 * sigma**2 / 3,
    ),
    (
        "Student's t",
        "student",
        Student(eps, nu, 0, 1),
        Student(z, nu, mu, sigma),
        mu**2 + sigma**2 * nu / (nu - 2),
    ),
    (
        "uniform",
        "uniform",
        Uniform(eps, 0, 1),
        Uniform(z, mu, mu + sigma),
        mu**2 + mu * sigma + sigma**2 / 3,
    ),
):
    shape = {nu: 9} if name == "student" else {}
    has_law = Chain(
        E(noise, f(shifted(eps))),
        given=[sigma > 0, *(degrees > 0 for degrees in shape), finite(E(law, f(z)))],
        title=f"Location and scale: {title}",
    ).eq(E(law, f(z)), "substitute z = μ + σε")
    squared = Chain(
        E(noise, shifted(eps) ** 2),
        given=[degrees > 2 for degrees in shape],
        title=f"Example: the second moment, {title}",
    ).eq(moment, "the first two moments of ε")
    chains += [has_law, squared]
    drawn = f"A {title} draw of location mu and scale sigma, for a standard one eps."
    mean = f"The mean square of sample_{name}."
    example = placed | shape
    formulas += [
        Formula(f"sample_{name}", [eps, mu, sigma], shift, drawn, [(-0.7, 0.4, 2.5)]),
        Formula(f"mean_square_{name}", [*example], squared, mean, [[*example.values()]]),
    ]
