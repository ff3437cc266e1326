"""The global optimum of a linear β-VAE, and when its latent dimension collapses."""

from derive import (
    Chain,
    Derivation,
    Derivative,
    E,
    Eq,
    Formula,
    Maximum,
    Min,
    Ne,
    Term,
    define,
    exp,
    half,
    log,
    named,
    real,
    sqrt,
)
from derive.catalogue import gaussian_kl
from derive.catalogue.linear_vae import (
    MSE,
    MeanKL,
    a,
    b,
    beta,
    data,
    divergence_definition,
    error_definition,
    lam,
    model,
    r,
    s,
    search_box,
    sigma2,
    t,
    weights,
    x,
)
from derive.catalogue.references import HIGGINS, JEFXIONG, KINGMA_WELLING

u, ell = real("u"), real("log_s", r"\ell")
objective = define("F", [a, b, s], -MSE(a, b, s) / (2 * sigma2) - beta * MeanKL(a, s))
J = define("J", [u], -lam * u / (2 * sigma2) + beta / 2 * log(u))
best_share = Min(beta * sigma2 / lam, 1)
t_star = named("t*", best_share, r"t^\star")
a_star, b_star, s_star = weights(t_star)

error = (
    Chain(error_definition, given=[lam > 0, s > 0], title="The reconstruction error")
    .eq(E(data, (x - a * b * x) ** 2 + b**2 * s**2), "average over the code")
    .eq(lam * (1 - a * b) ** 2 + b**2 * s**2, "average over the data")
)

divergence = (
    Chain(divergence_definition, given=[lam > 0, s > 0], title="The data-averaged KL")
    .eq(
        E(data, half * (a**2 * x**2 + s**2 - 1 - log(s**2))),
        "the Gaussian KL",
        using=gaussian_kl.standard,
    )
    .eq(half * (a**2 * lam + s**2 - 1 - log(s**2)), "average over the data")
)

best_decoder = (
    Chain(
        MSE(a, b, s),
        given=[lam > 0, s > 0],
        title="The best decoder",
        note="Here r is the variance of the code, and t is the share of it that is noise. "
        "Equality holds exactly at b = aλ/r.",
    )
    .eq(lam * t + r * (b - a * lam / r) ** 2, "complete the square in b", using=error)
    .ge(lam * t, "a square")
)

best_scale = (
    Chain(
        MeanKL(a, s),
        given=[lam > 0, s > 0],
        title="The best scale of the code",
        note="Equality holds exactly at r = 1.",
    )
    .eq(half * (r - 1 - log(r) - log(t)), "s² = rt", using=divergence)
    .ge(-half * log(t), "log r ≤ r − 1")
)

share_range = (
    Chain(0, given=[lam > 0, s > 0], title="The range of t")
    .lt(t, "both s² and r are positive")
    .le(1, "r ≥ s²")
)

concave = (
    Chain(
        Derivative(Derivative(J(u), u), u),
        given=[*model, u > 0],
        title="The reduced objective is strictly concave",
    )
    .eq(-beta / (2 * u**2), "differentiate twice")
    .lt(0, "β is positive")
)

unique = Chain(
    J(u),
    given=[*model, u > 0, u <= 1, Ne(u, t_star)],
    title="Its maximiser on (0, 1] is unique",
).lt(J(t_star), "log lies strictly below its tangent at t*")

upper_bound = (
    Chain(
        objective(a, b, s),
        given=[*model, s > 0],
        title="The global maximum",
        note="The bound covers every (a, b, s), in both regimes and on their border. A vanishing "
        "gradient would not be enough: a = b = 0, s = 1 is always stationary.",
    )
    .le(-lam * t / (2 * sigma2) - beta * MeanKL(a, s), "the best decoder", using=best_decoder)
    .le(J(t), "the best scale", using=best_scale)
    .le(J(t_star), "log lies below its tangent at t*, and t ≤ 1", using=[share_range, unique])
)

attained = (
    Chain(objective(a_star, b_star, s_star), given=model, title="The maximum is attained")
    .eq(objective(-a_star, -b_star, s_star), "negating both a and b changes nothing")
    .eq(J(t_star), "there r = 1, t = t* and b = aλ/r", using=[best_decoder, best_scale])
)

best_t = Chain(
    s_star**2 / (a_star**2 * lam + s_star**2), given=model, title="The noise share at the optimum"
).eq(best_share, "the denominator is 1")

best_error = (
    Chain(MSE(a_star, b_star, s_star), given=model, title="The error at the optimum")
    .eq(lam * t_star, "the best decoder", using=best_decoder)
    .eq(Min(beta * sigma2, lam), "λ is positive")
)

best_divergence = Chain(MeanKL(a_star, s_star), given=model, title="The KL at the optimum").eq(
    -half * log(t_star), "the best scale", using=best_scale
)

collapsed = (
    Chain(MeanKL(a_star, s_star), given=[*model, beta >= lam / sigma2], title="Collapse")
    .eq(MeanKL(0, 1), "t* = 1")
    .eq(0, "the encoder is the prior", using=gaussian_kl.zero_at_prior)
)

alive = (
    Chain(
        MeanKL(a_star, s_star),
        given=[*model, beta < lam / sigma2],
        title="No collapse below the threshold",
    )
    .eq(log(sqrt(lam / (beta * sigma2))), "t* = βσ²/λ", using=best_divergence)
    .gt(0, "the ratio exceeds 1")
)

gradient_a = Chain(
    Derivative(objective(a, b, s), a), given=[*model, s > 0], title="The gradient in a"
).eq(
    lam * b * (1 - a * b) / sigma2 - beta * lam * a,
    "differentiate the two closed forms",
    using=[error, divergence],
)

gradient_b = Chain(
    Derivative(objective(a, b, s), b), given=[*model, s > 0], title="The gradient in b"
).eq((lam * a * (1 - a * b) - b * s**2) / sigma2, "only the error depends on b", using=error)

gradient_log_s = Chain(
    Derivative(objective(a, b, exp(ell)), ell), given=model, title="The gradient in ℓ = log s"
).eq(
    beta - (b**2 / sigma2 + beta) * exp(2 * ell),
    "differentiate the two closed forms",
    using=[error, divergence],
)

stationary = (
    Chain(
        Derivative(objective(a, b, s), a),
        given=[*model, Eq(a, 0), Eq(b, 0), Eq(s, 1)],
        title="The collapsed point is always stationary",
    )
    .eq(Derivative(objective(a, b, s), b), "both vanish", using=[gradient_a, gradient_b])
    .eq(Derivative(objective(a, b, s), s), "so does this", using=gradient_log_s)
    .eq(0, "substitute")
)

parameters = [lam, beta, sigma2]
# Alive twice, on the border, and collapsed.
regimes = [(4, 0.5, 0.25), (1, 2, 0.25), (1, 4, 0.25), (0.0625, 2, 0.25)]
anywhere = [(0.6, 1.1, 0.7, 2, 1.5, 0.25), (-1.2, 0.4, 1.6, 0.5, 4, 2)]


def at_maximum(name: str, chain: Chain, summary: str, observed: Term | None) -> Formula:
    maximum = Maximum(objective(a, b, s), search_box, observed)
    return Formula(name, parameters, chain, summary, regimes, maximum)


derivation = Derivation(
    name="beta-vae",
    title="The optimum of a linear β-VAE",
    motivation="Data x of variance λ is encoded as z = ax plus noise of scale s, and decoded as "
    "b·z with variance σ². Weighting the KL by β trades reconstruction for compression. The "
    "model is small enough to solve exactly, and it shows when a latent dimension collapses to "
    "the prior: exactly when β ≥ λ/σ².",
    chains=[
        error,
        divergence,
        best_decoder,
        best_scale,
        share_range,
        concave,
        unique,
        upper_bound,
        attained,
        best_t,
        best_error,
        best_divergence,
        collapsed,
        alive,
        gradient_a,
        gradient_b,
        gradient_log_s,
        stationary,
    ],
    headline=upper_bound,
    formulas=[
        Formula(
            "linear_vae_mse",
            [a, b, s, lam],
            error,
            "Mean squared reconstruction error of the linear autoencoder.",
            points=[(0.6, 1.1, 0.7, 2), (-1.2, 0.4, 1.6, 0.5)],
        ),
        Formula(
            "linear_vae_kl",
            [a, s, lam],
            divergence,
            "Data-averaged KL from the linear encoder to the prior.",
            points=[(0.6, 0.7, 2), (-1.2, 1.6, 0.5)],
        ),
        at_maximum("beta_vae_objective", attained, "The greatest value of the objective.", None),
        at_maximum("beta_vae_t", best_t, "Share of the optimal code's variance that is noise.", t),
        at_maximum("beta_vae_mse", best_error, "Error at the optimum.", MSE(a, b, s)),
        at_maximum("beta_vae_kl", best_divergence, "Averaged KL at the optimum.", MeanKL(a, s)),
        Formula(
            "beta_vae_gradient_a",
            [a, b, s, *parameters],
            gradient_a,
            "Gradient of the objective in the encoder's weight.",
            anywhere,
        ),
        Formula(
            "beta_vae_gradient_b",
            [a, b, s, *parameters],
            gradient_b,
            "Gradient of the objective in the decoder's weight.",
            anywhere,
        ),
        Formula(
            "beta_vae_gradient_log_s",
            [a, b, ell, *parameters],
            gradient_log_s,
            "Gradient of the objective in the logarithm of the encoder's scale.",
            [(0.6, 1.1, -0.4, 2, 1.5, 0.25), (-1.2, 0.4, 0.5, 0.5, 4, 2)],
        ),
    ],
    references=[KINGMA_WELLING, HIGGINS, JEFXIONG],
)
