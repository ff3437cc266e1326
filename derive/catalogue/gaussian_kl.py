"""The KL divergence between two Gaussians, from its integral."""

from derive import (
    KL,
    Chain,
    Derivation,
    Derivative,
    E,
    Eq,
    ForAll,
    Formula,
    Independent,
    Integral,
    Ne,
    Normal,
    Sum,
    exp,
    half,
    indexed,
    integer,
    log,
    real,
)
from derive.catalogue.references import KINGMA_WELLING, REZENDE

z = real("z")
mu_q, sigma_q = real("mu_q", r"\mu_1"), real("sigma_q", r"\sigma_1")
mu_p, sigma_p = real("mu_p", r"\mu_2"), real("sigma_p", r"\sigma_2")
q = Normal(z, mu_q, sd=sigma_q, name="q")
p = Normal(z, mu_p, sd=sigma_p, name="p")
log_ratio = log(sigma_p / sigma_q)

general = (
    Chain(KL(q, p), given=[sigma_q > 0, sigma_p > 0], title="Two Gaussians")
    .eq(Integral(q(z) * log(q(z) / p(z)), z), "definition of KL")
    .eq(
        E(q, log_ratio - (z - mu_q) ** 2 / (2 * sigma_q**2) + (z - mu_p) ** 2 / (2 * sigma_p**2)),
        "take the logarithm of the two densities",
    )
    .eq(
        log_ratio
        - E(q, (z - mu_q) ** 2) / (2 * sigma_q**2)
        + E(q, (z - mu_p) ** 2) / (2 * sigma_p**2),
        "linearity",
    )
    .eq(
        log_ratio + (sigma_q**2 + (mu_q - mu_p) ** 2) / (2 * sigma_p**2) - half,
        "Gaussian second moments",
    )
)

mu, s = real("mu"), real("s")
logvar, ell = real("logvar", "v"), real("log_s", r"\ell")
prior = Normal(z, 0, variance=1)
to_prior = KL(Normal(z, mu, sd=s), prior)
closed_form = half * (mu**2 + s**2 - 1 - log(s**2))

standard = (
    Chain(to_prior, given=[s > 0], title="Against the standard normal")
    .eq(log(1 / s) + (s**2 + mu**2) / 2 - half, "two Gaussians, the second standard", using=general)
    .eq(closed_form, "log s = ½ log s²")
)

in_logvar = (
    Chain(
        KL(Normal(z, mu, variance=exp(logvar)), prior),
        title="In the log-variance",
        note="Encoders output v = log s², which needs no constraint.",
    )
    .eq(
        half * (mu**2 + exp(logvar) - 1 - log(exp(logvar))),
        "against the standard normal",
        using=standard,
    )
    .eq(half * (mu**2 + exp(logvar) - 1 - logvar), "log undoes exp")
)

j, K = integer("j"), integer("K")
means, scales = indexed("mu"), indexed("s")
coordinate = Normal(z, means[j], sd=scales[j], name="q_j")
diagonal_q = Independent(coordinate, (j, 1, K), name="q")
diagonal_p = Independent(Normal(z, 0, variance=1, name="p_j"), (j, 1, K), name="p")
zs = diagonal_q.variable

diagonal = (
    Chain(
        KL(diagonal_q, diagonal_p),
        given=[K >= 1, ForAll(scales[j] > 0, (j, 1, K))],
        title="A diagonal Gaussian in K dimensions",
    )
    .eq(
        E(diagonal_q, Sum(log(coordinate(zs[j]) / prior(zs[j])), (j, 1, K))),
        "the log of a product of densities",
    )
    .eq(Sum(KL(coordinate, prior), (j, 1, K)), "each term sees one coordinate")
    .eq(
        half * Sum(means[j] ** 2 + scales[j] ** 2 - 1 - log(scales[j] ** 2), (j, 1, K)),
        "against the standard normal",
        using=standard,
    )
)

gradient_in_mean = (
    Chain(Derivative(to_prior, mu), given=[s > 0], title="The gradient in the mean")
    .eq(Derivative(closed_form, mu), "against the standard normal", using=standard)
    .eq(mu, "differentiate")
)

gradient_in_log_scale = (
    Chain(
        Derivative(KL(Normal(z, mu, sd=exp(ell)), prior), ell),
        title="The gradient in the log-scale",
        note="With ℓ = log s, this is s² − 1.",
    )
    .eq(
        Derivative(half * (mu**2 + exp(2 * ell) - 1) - ell, ell),
        "against the standard normal",
        using=standard,
    )
    .eq(exp(2 * ell) - 1, "differentiate")
)

nonnegative = (
    Chain(to_prior, given=[s > 0], title="It is nonnegative")
    .eq(closed_form, "against the standard normal", using=standard)
    .ge(half * mu**2, "log u ≤ u − 1")
    .ge(0, "a square")
)

zero_at_prior = Chain(to_prior, given=[Eq(mu, 0), Eq(s, 1)], title="It is zero at the prior").eq(
    0, "substitute"
)

positive_elsewhere = (
    Chain(to_prior, given=[s > 0, Ne(mu, 0) | Ne(s, 1)], title="It is zero nowhere else")
    .eq(closed_form, "against the standard normal", using=standard)
    .gt(0, "log u < u − 1 unless u = 1")
)

derivation = Derivation(
    name="gaussian-kl",
    title="The KL divergence between Gaussians",
    motivation="The regulariser of a variational autoencoder is the divergence from a Gaussian "
    "encoder to a Gaussian prior. The logarithm of the ratio of two such densities is a "
    "quadratic, so the integral needs only second moments.",
    chains=[
        general,
        standard,
        in_logvar,
        diagonal,
        gradient_in_mean,
        gradient_in_log_scale,
        nonnegative,
        zero_at_prior,
        positive_elsewhere,
    ],
    formulas=[
        Formula(
            "kl_normal",
            [mu_q, sigma_q, mu_p, sigma_p],
            general,
            "KL(q || p) for two Gaussians, given by their means and standard deviations.",
            points=[(0.5, 0.8, -1, 2), (-1, 2, 0.5, 0.8), (200, 0.01, 199, 3), (1, 1.5, 1, 1.5)],
        ),
        Formula(
            "kl_standard_normal",
            [mu, logvar],
            in_logvar,
            "KL from N(mu, exp(logvar)) to N(0, 1), elementwise.",
            points=[(0, 0), (0.7, -1.2), (-2, 1.5), (0.01, -0.02)],
        ),
        Formula(
            "kl_diagonal_normal",
            [means, scales],
            diagonal,
            "KL from N(mu, diag(s^2)) to N(0, I), summed over the last axis.",
            points=[([0.3, -1.1], [0.5, 1.7]), ([0.2, 0.7, 1.6], [0.5, 0.3, 2])],
        ),
        Formula(
            "kl_gradient_mu",
            [mu, s],
            gradient_in_mean,
            "Gradient in mu of the KL from N(mu, s^2) to N(0, 1).",
            points=[(0, 1), (0.7, 0.4), (-2, 3)],
        ),
        Formula(
            "kl_gradient_log_s",
            [mu, ell],
            gradient_in_log_scale,
            "Gradient in log s of the KL from N(mu, s^2) to N(0, 1).",
            points=[(0, 0), (0.7, -0.9), (-2, 1.1)],
        ),
    ],
    references=[KINGMA_WELLING, REZENDE],
)
