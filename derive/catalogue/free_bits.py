"""The global optimum of the linear β-VAE when the first C nats of KL are free."""

from derive import (
    Chain,
    Derivation,
    Eq,
    Formula,
    Max,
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
from derive.catalogue import beta_vae
from derive.catalogue.linear_vae import (
    MSE,
    MeanKL,
    a,
    b,
    beta,
    lam,
    model,
    r,
    s,
    search_box,
    sigma2,
    t,
    weights,
)
from derive.catalogue.references import JEFXIONG, KINGMA_FREE_BITS

C, rho = real("c", "C"), real("rho")
given = [*model, C >= 0]

objective = define("F_C", [a, b, s], -MSE(a, b, s) / (2 * sigma2) - beta * Max(MeanKL(a, s), C))
G = define("G", [rho], -lam * exp(-2 * rho) / (2 * sigma2) - beta * Max(rho, C))
R = named("R", -half * log(t))
best_rate = Max(C, half * log(lam / (beta * sigma2)), 0)
R_star = named("R*", best_rate, r"R^\star")
a_star, b_star, s_star = weights(exp(-2 * R_star))

unit_scale = (
    Chain(
        objective(a, b, s),
        given=[*given, s > 0],
        title="Scaling the code to r = 1 loses nothing",
    )
    .le(
        -MSE(a, b, s) / (2 * sigma2) - beta * Max(R, C),
        "the KL is at least R, and max is monotone",
        using=beta_vae.best_scale,
    )
    .eq(
        objective(a / sqrt(r), b * sqrt(r), s / sqrt(r)),
        "rescaling keeps the error and t, and makes the KL equal to R",
    )
)

rate_range = Chain(R, given=[lam > 0, s > 0], title="The rate is nonnegative").ge(
    0, "t ≤ 1", using=beta_vae.share_range
)

upper_bound = (
    Chain(objective(a, b, s), given=[*given, s > 0], title="The global maximum")
    .le(
        -lam * t / (2 * sigma2) - beta * Max(R, C),
        "the best decoder and the best scale",
        using=[beta_vae.best_decoder, beta_vae.best_scale],
    )
    .eq(G(R), "t = exp(−2R)")
    .le(
        G(R_star),
        "below C only the error moves; above it, exp lies over its tangent at R*",
        using=rate_range,
    )
)

unique = Chain(G(rho), given=[*given, rho >= 0, Ne(rho, R_star)], title="The rate is unique").lt(
    G(R_star), "the same bounds, which are strict away from R*", using=upper_bound
)

attained = Chain(
    objective(a_star, b_star, s_star), given=given, title="The maximum is attained"
).eq(
    G(R_star),
    "there r = 1, R = R* and b = aλ/r",
    using=[beta_vae.best_decoder, beta_vae.best_scale],
)

best_divergence = Chain(MeanKL(a_star, s_star), given=given, title="The KL at the optimum").eq(
    best_rate, "r = 1, so the KL is the rate", using=beta_vae.best_scale
)

best_error = Chain(MSE(a_star, b_star, s_star), given=given, title="The error at the optimum").eq(
    lam * exp(-2 * R_star), "the best decoder", using=beta_vae.best_decoder
)

best_weight = Chain(a_star, given=given, title="The encoder's weight at the optimum").eq(
    sqrt(1 - exp(-2 * R_star)) / sqrt(lam), "both factors are nonnegative"
)

no_free_bits = Chain(
    exp(-2 * R_star), given=[*model, Eq(C, 0)], title="C = 0 gives back the β-VAE"
).eq(Min(beta * sigma2 / lam, 1), "exp(−2R) is decreasing")

# The KL at the kink, above it, and on the border between the two; then with nothing free,
# on the border of collapse and collapsed.
regimes = [
    (1, 4, 0.25, 0.05),
    (0.25, 4, 0.25, 0.2),
    (4, 1, 0.25, 0.2),
    (4, 4, 0.25, log(2)),
    (1, 4, 0.25, 0),
    (0.25, 4, 0.25, 0),
]


def at_maximum(name: str, chain: Chain, summary: str, observed: Term | None) -> Formula:
    maximum = Maximum(objective(a, b, s), search_box, observed)
    return Formula(name, [lam, beta, sigma2, C], chain, summary, regimes, maximum)


derivation = Derivation(
    name="free-bits",
    title="Free bits",
    motivation="Replacing the data-averaged KL by max(KL, C) stops the penalty from pushing it "
    "below C nats. In the linear model this keeps a dimension alive that would have collapsed, "
    "at a rate of exactly C, and changes nothing for a dimension that already carries more.",
    chains=[
        unit_scale,
        rate_range,
        upper_bound,
        unique,
        attained,
        best_divergence,
        best_error,
        best_weight,
        no_free_bits,
    ],
    headline=upper_bound,
    formulas=[
        at_maximum("free_bits_objective", attained, "The greatest value of the objective.", None),
        at_maximum("free_bits_rate", best_divergence, "Averaged KL at the optimum.", MeanKL(a, s)),
        at_maximum("free_bits_mse", best_error, "Error at the optimum.", MSE(a, b, s)),
        at_maximum("free_bits_a", best_weight, "Encoder's weight at the optimum, >= 0.", abs(a)),
    ],
    references=[KINGMA_FREE_BITS, JEFXIONG],
)
