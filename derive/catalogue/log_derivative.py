"""The log-derivative trick, for an abstract density and an abstract function."""

from typing import Any

from derive import (
    Bernoulli,
    Chain,
    Density,
    Derivation,
    E,
    Exponential,
    Formula,
    Function,
    Grad,
    Integral,
    Normal,
    Sample,
    Sum,
    Term,
    Uniform,
    between,
    dominated,
    half,
    integer,
    log,
    point,
    real,
)
from derive.catalogue.references import KINGMA_WELLING, REZENDE

z, phi = point("z"), real("phi")
draw, L = integer("l"), integer("L")
f = Function("f")
q = Density("q", z, parameters=[phi])

regular = [q.is_positive(), q.is_smooth_in(phi)]
hypotheses = [*regular, dominated(E(q, f(z)), phi)]

score = (
    Chain(
        Grad(E(q, f(z)), phi),
        given=hypotheses,
        title="The gradient of an expectation",
        note="The integral runs over a fixed space, on all of which q is positive: the support "
        "does not move with φ. For a discrete z it is a sum. For a vector φ, apply the result "
        "to each coordinate.",
    )
    .eq(Grad(Integral(q(z) * f(z), z), phi), "definition of expectation")
    .eq(Integral(f(z) * Grad(q(z), phi), z), "differentiate under the integral")
    .eq(Integral(f(z) * q(z) * Grad(log(q(z)), phi), z), "∇q = q ∇log q")
    .eq(E(q, f(z) * Grad(log(q(z)), phi)), "read the integral as an expectation")
)

zs = Sample(q, L)
estimate = f(zs[draw]) * Grad(log(q(zs[draw])), phi)

unbiased = (
    Chain(
        E(zs, 1 / L * Sum(estimate, (draw, 1, L))),
        given=[*hypotheses, L >= 1],
        title="The score estimator is unbiased",
    )
    .eq(1 / L * Sum(E(zs, estimate), (draw, 1, L)), "linearity")
    .eq(E(q, f(z) * Grad(log(q(z)), phi)), "each draw has the law q")
    .eq(Grad(E(q, f(z)), phi), "the gradient of an expectation", using=score)
)

zero_mean = (
    Chain(
        E(q, Grad(log(q(z)), phi)),
        given=[*regular, dominated(Integral(q(z), z), phi)],
        title="The score has mean zero",
    )
    .eq(Integral(Grad(q(z), phi), z), "q ∇log q = ∇q")
    .eq(Grad(Integral(q(z), z), phi), "differentiate under the integral")
    .eq(0, "a density integrates to 1 for every φ")
)

x = real("x")
moving = Uniform(x, 0, phi, name="u")

moving_support = (
    Chain(
        Grad(E(moving, x), phi),
        given=[phi > 0],
        title="Counterexample: a support that moves",
        note="The score misses the mass that crosses the moving end, and here even has the "
        "wrong sign.",
    )
    .eq(Grad(phi / 2, phi), "the mean of a uniform law")
    .eq(half, "differentiate")
    .gt(-half, "so the two sides differ")
    .eq(E(moving, -x / phi), "the mean again")
    .eq(E(moving, x * Grad(log(moving(x)), phi)), "inside the support, ∇log u = −1/φ")
)

mu, sigma, rate, p = real("mu"), real("sigma"), real("rate", r"\lambda"), real("p")
normal = Normal(x, mu, sd=sigma, name="q")
exponential = Exponential(x, rate, name="q")
coin = Bernoulli(x, p, name="q")

c = real("c")


def example(title: str, law: Any, value: Term, parameter: Term, given: Term) -> Chain:
    """The first step of each example. Its last is the gradient in closed form."""
    start = Chain(E(law, value * Grad(log(law(x)), parameter)), [given], f"Example: {title}")
    return start.eq(Grad(E(law, value), parameter), "the gradient of an expectation", using=score)


normal_case = example("a Gaussian", normal, x**3, mu, sigma > 0).eq(
    3 * (mu**2 + sigma**2), "Gaussian moments"
)
exponential_case = example("an exponential law", exponential, x**2, rate, rate > 0).eq(
    -4 / rate**3, "the Gamma integral"
)
bernoulli_case = example("a Bernoulli law", coin, (x - c) ** 2, p, between(0, p, 1)).eq(
    1 - 2 * c, "sum over the two outcomes"
)

derivation = Derivation(
    name="log-derivative",
    title="The log-derivative trick",
    motivation="When the parameter sits in the distribution, the gradient of an expectation is "
    "not itself an expectation, so it cannot be sampled. Writing ∇q as q ∇log q makes it one. "
    "The resulting estimator needs no derivative of f and works for discrete variables.",
    chains=[
        score,
        unbiased,
        zero_mean,
        moving_support,
        normal_case,
        exponential_case,
        bernoulli_case,
    ],
    formulas=[
        Formula(
            "score_gradient_normal",
            [mu, sigma],
            normal_case,
            "Gradient in mu of E[x^3] for x ~ N(mu, sigma^2).",
            points=[(0, 1), (1.5, 0.5), (-2, 3)],
        ),
        Formula(
            "score_gradient_exponential",
            [rate],
            exponential_case,
            "Gradient in the rate of E[x^2] for an exponential x.",
            points=[(0.25,), (1,), (3,)],
        ),
        Formula(
            "score_gradient_bernoulli",
            [p, c],
            bernoulli_case,
            "Gradient in p of E[(x - c)^2] for x ~ Bernoulli(p).",
            points=[(0.5, 0.45), (0.1, 2), (0.9, -1)],
        ),
    ],
    references=[KINGMA_WELLING, REZENDE],
)
