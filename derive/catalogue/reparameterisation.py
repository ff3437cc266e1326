"""The reparameterisation trick: write the sample as a function of noise, and differentiate that."""

from derive import (
    Chain,
    Density,
    Derivation,
    Derivative,
    E,
    Eq,
    ForAll,
    Formula,
    Function,
    Grad,
    Integral,
    Limit,
    Normal,
    Piecewise,
    Sample,
    Sum,
    Term,
    define,
    dominated,
    exp,
    finite,
    integer,
    log,
    named,
    oo,
    pi,
    real,
    smooth,
    sqrt,
)
from derive.catalogue import composed_samplers, samplers
from derive.catalogue.references import KINGMA_WELLING, REZENDE
from derive.catalogue.samplers import eps, f, mu, normal_noise, sigma, z

phi, theta = real("phi"), real("theta")
g = Function("g")
q, noise = Density("q", z, parameters=[phi]), Density("p", eps)
path = g(eps, phi)
stretch = Derivative(path, eps)

has_law_q = [
    smooth(path, eps),
    ForAll(stretch > 0, eps),
    Eq(Limit(path, eps, -oo), -oo),
    Eq(Limit(path, eps, oo), oo),
    ForAll(Eq(noise(eps), q(path) * stretch), eps),
]

change_of_variables = (
    Chain(
        E(q, f(z)),
        given=[*has_law_q, finite(E(q, f(z))), finite(E(noise, f(path)))],
        title="Change of variables",
        note="The map g rises from −∞ to ∞, and the relation between p and q says that "
        "z = g(ε, φ) has the density q. The law of the noise is free of φ.",
    )
    .eq(Integral(q(path) * stretch * f(path), eps), "substitute z = g(ε, φ)")
    .eq(E(noise, f(path)), "the weight is the density of the noise")
)

pathwise = (
    Chain(
        Grad(E(noise, f(path)), phi),
        given=[smooth(f(z), z), smooth(path, phi), dominated(E(noise, f(path)), phi)],
        title="The pathwise gradient",
        note="By the change of variables, the left side is the gradient of the mean of f under q.",
    )
    .eq(E(noise, Grad(f(path), phi)), "differentiate under the integral")
    .eq(E(noise, Derivative(f(z), z, path) * Grad(path, phi)), "the chain rule")
)

step = define("H", [z], Piecewise((1, z > 0), (0, True)))(mu + eps)
step_function = (
    Chain(
        Grad(E(normal_noise, step), mu),
        title="Counterexample: a step function",
        note="Moving μ carries mass across the jump, but no single sample notices. The score "
        "estimator has no such trouble.",
    )
    .eq(exp(-(mu**2) / 2) / sqrt(2 * pi), "the density at the jump")
    .gt(0, "so the two sides differ")
    .eq(E(normal_noise, Grad(step, mu)), "the step is flat except at one point")
)

ell = real("log_sigma", r"\ell")
in_location = Chain(Derivative(mu + sigma * eps, mu), title="The path z = μ + σε, in μ").eq(
    1, "the noise is held fixed"
)
in_scale = Chain(Derivative(mu + sigma * eps, sigma), title="The same in σ").eq(
    eps, "the noise is held fixed"
)
in_log_scale = (
    Chain(Derivative(mu + exp(ell) * eps, ell), [Eq(sigma, exp(ell))], "The same in ℓ = log σ")
    .eq(exp(ell) * eps, "differentiate")
    .eq(sigma * eps, "σ = exp ℓ")
)

gaussian = Normal(z, mu, sd=sigma)
example = (
    Chain(Grad(E(gaussian, z**4), sigma), given=[sigma > 0], title="Example: a Gaussian")
    .eq(E(normal_noise, 4 * (mu + sigma * eps) ** 3 * eps), "f′(z) times ε", using=pathwise)
    .eq(12 * sigma * (mu**2 + sigma**2), "Gaussian moments")
)

h = Function("h")
log_weight = define("w", [z], h(z, theta) - log(q(z)))
elbo = E(q, log_weight(z))
elbo_by_noise = named("ELBO", E(noise, log_weight(path)), r"\mathcal{L}")
smooth_in_phi = [
    q.is_positive(),
    q.is_smooth_in(z, phi),
    smooth(h(z, theta), z),
    smooth(path, phi),
]

moved_elbo = Chain(
    elbo,
    given=[*has_law_q, q.is_positive(), finite(elbo), finite(elbo_by_noise)],
    title="The ELBO as a mean over noise",
    note="Here h(z, θ) is log p(x, z) at the observed x, for a decoder with the parameter θ.",
).eq(elbo_by_noise, "change variables", using=change_of_variables)

twice = Chain(
    Grad(log_weight(path), phi),
    given=smooth_in_phi,
    title="It depends on φ twice",
    note="The first term comes through the sample, and the second through −log q at a fixed z.",
).eq(
    Derivative(log_weight(z), z, path) * Grad(path, phi)
    - define("S", [z], Grad(log(q(z)), phi))(path),
    "the chain rule",
)

draw, L = integer("l"), integer("L")
noises = Sample(noise, L)


def unbiased(parameter: Term, title: str, regular: list[Term]) -> Chain:
    estimate = Grad(log_weight(g(noises[draw], phi)), parameter)
    return (
        Chain(
            E(noises, 1 / L * Sum(estimate, (draw, 1, L))),
            given=[*regular, dominated(E(noise, log_weight(path)), parameter), L >= 1],
            title=title,
        )
        .eq(E(noise, Grad(log_weight(path), parameter)), "each draw has the law of the noise")
        .eq(Grad(elbo_by_noise, parameter), "differentiate under the integral", using=moved_elbo)
    )


smooth_in_theta = [q.is_positive(), smooth(h(z, theta), theta)]
sgvb_encoder = unbiased(phi, "The SGVB estimator is unbiased in φ", smooth_in_phi)
sgvb_decoder = unbiased(theta, "It is unbiased in θ", smooth_in_theta)

fixed_for_decoder = (
    Chain(
        Grad(elbo, theta),
        given=[*smooth_in_theta, dominated(elbo, theta)],
        title="For θ, the samples may be held fixed",
    )
    .eq(E(q, Grad(log_weight(z), theta)), "q is free of θ")
    .eq(E(q, Grad(h(z, theta), theta)), "and so is log q")
)

x = real("x")
encoder = Normal(z, mu, variance=1, name="q")
prior, decoder = Normal(z, 0, variance=1, name="p_z"), Normal(x, z, variance=1, name="p_x")
gaussian_weight = log(prior(z) * decoder(x) / encoder(z))

fixed_for_encoder = (
    Chain(
        Grad(E(encoder, gaussian_weight), mu),
        given=[x > 2 * mu],
        title="Counterexample: for φ they may not",
        note="With the samples held fixed only the score is left. Its mean is zero wherever μ "
        "is, so the encoder would never learn.",
    )
    .eq(x - 2 * mu, "the ELBO is −μ²/2 − (x − μ)²/2 plus a constant")
    .gt(0, "μ is below the posterior's mean x/2")
    .eq(E(encoder, mu - z), "z has mean μ")
    .eq(E(encoder, Grad(gaussian_weight, mu)), "at a fixed z, only −log q depends on μ")
)

derivation = Derivation(
    name="reparameterisation",
    title="Reparameterisation",
    motivation="Write a sample as z = g(ε, φ), where the law of the noise ε is free of φ. The "
    "parameter then sits inside the expectation, where the chain rule reaches it. This needs a "
    "smooth f and a sampler of that form. There are three ways to build one: invert the "
    "distribution function F at a uniform u, shift and stretch a standard law, or compose other "
    "samplers.",
    chains=[
        change_of_variables,
        pathwise,
        step_function,
        in_location,
        in_scale,
        in_log_scale,
        example,
        moved_elbo,
        twice,
        sgvb_encoder,
        sgvb_decoder,
        fixed_for_decoder,
        fixed_for_encoder,
        *samplers.chains,
        *composed_samplers.chains,
    ],
    headline=pathwise,
    formulas=[
        Formula(
            "pathwise_gradient_normal",
            [mu, sigma],
            example,
            "Gradient in sigma of E[z^4] for z ~ N(mu, sigma^2).",
            points=[(1.5, 0.5), (-0.4, 2)],
        ),
        *samplers.formulas,
        *composed_samplers.formulas,
    ],
    references=[KINGMA_WELLING, REZENDE],
)
