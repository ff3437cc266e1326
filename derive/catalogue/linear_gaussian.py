"""The linear Gaussian model, where the evidence, the ELBO and the gap all have closed forms."""

from derive import (
    KL,
    Chain,
    Derivation,
    E,
    Formula,
    Grad,
    Integral,
    MultivariateNormal,
    Sum,
    Var,
    det,
    diag,
    exp,
    half,
    identity,
    inverse,
    log,
    matrix,
    named,
    pi,
    squared_norm,
    trace,
    vector,
)
from derive.catalogue.experiments.linear_gaussian import experiment
from derive.catalogue.linear_model import (
    MODEL,
    MODEL_POINTS,
    POINTS,
    D,
    K,
    P,
    W,
    b,
    ell,
    j,
    likelihood,
    m,
    mu,
    posterior,
    prior,
    q,
    s,
    sigma2,
    x,
    z,
)
from derive.catalogue.references import JEFXIONG, KINGMA_WELLING

marginal = MultivariateNormal(x, b, W @ W.T + sigma2 * identity(D), name="p_x")
joint = prior(z) * likelihood(x)
error = squared_norm(x - W @ z - b)
Z = named("Z", (2 * pi) ** (K / 2) * (2 * pi * sigma2) ** (D / 2))
Q = named("Q", squared_norm(x - b) / sigma2 - mu.T @ P @ mu)

factorised = (
    Chain(
        joint,
        title="The joint density, factorised the other way",
        note="The exponent of prior times likelihood is a quadratic in z, with the matrix P.",
    )
    .eq(exp(-(squared_norm(z) + error / sigma2) / 2) / Z, "the two densities")
    .eq(exp(-((z - mu).T @ P @ (z - mu) + Q) / 2) / Z, "complete the square in z")
    .eq(posterior(z) * marginal(x), "Woodbury's identity for Q, and Sylvester's for det P")
)

marginalised = (
    Chain(Integral(joint, z), title="The marginal")
    .eq(marginal(x) * Integral(posterior(z), z), "factorise", using=factorised)
    .eq(marginal(x), "a density integrates to 1")
)

conditioned = (
    Chain(joint / Integral(joint, z), title="The posterior")
    .eq(joint / marginal(x), "the marginal", using=marginalised)
    .eq(posterior(z), "factorise", using=factorised)
)

posterior_mean = (
    Chain(Integral(z * joint, z) / Integral(joint, z), title="The posterior's mean")
    .eq(E(posterior, z), "the posterior", using=conditioned)
    .eq(mu, "the mean of a normal")
)

posterior_covariance = (
    Chain(
        Integral((z - mu) @ (z - mu).T * joint, z) / Integral(joint, z),
        title="The posterior's covariance",
        note="It does not depend on x.",
    )
    .eq(Var(posterior, z), "the posterior", using=conditioned)
    .eq(inverse(P), "the covariance of a normal")
)

normaliser = D * log(2 * pi * sigma2) / 2
evidence = (
    Chain(
        log(Integral(joint, z)),
        title="The evidence, log p(x)",
        note="The last line needs only matrices of size K, however large D is.",
    )
    .eq(log(marginal(x)), "the marginal", using=marginalised)
    .eq(-normaliser - (log(det(P)) + Q) / 2, "Sylvester's and Woodbury's identities")
)

residual = x - W @ m - b
spread = trace(W.T @ W @ diag(s**2))
squared_error = (
    Chain(E(q, error), title="The expected squared error")
    .eq(
        squared_norm(residual) - 2 * residual.T @ W @ E(q, z - m) + E(q, squared_norm(W @ (z - m))),
        "expand around z = m",
    )
    .eq(squared_norm(residual) + spread, "z − m has mean 0 and covariance diag s²")
)

fit = E(q, log(likelihood(x)))
closed_fit = -normaliser - (squared_norm(residual) + spread) / (2 * sigma2)
reconstruction = (
    Chain(fit, title="The reconstruction term")
    .eq(-normaliser - E(q, error) / (2 * sigma2), "the logarithm of the density")
    .eq(closed_fit, "the expected squared error", using=squared_error)
)

m1, m2 = vector("m_1", K), vector("m_2", K)
S1 = matrix("S_1", K, K, "positive_definite", latex=r"\Sigma_1")
S2 = matrix("S_2", K, K, "positive_definite", latex=r"\Sigma_2")
first, second = MultivariateNormal(z, m1, S1, name="q_1"), MultivariateNormal(z, m2, S2, name="q_2")
log_ratio = log(det(S2)) - log(det(S1))
two_normals = (
    Chain(KL(first, second), title="The KL of two multivariate normals")
    .eq(
        half
        * E(
            first,
            log_ratio - (z - m1).T @ inverse(S1) @ (z - m1) + (z - m2).T @ inverse(S2) @ (z - m2),
        ),
        "the logarithm of the two densities",
    )
    .eq(
        half * (log_ratio - K + trace(inverse(S2) @ S1) + (m1 - m2).T @ inverse(S2) @ (m1 - m2)),
        "the mean of a quadratic form",
    )
)

to_prior = Chain(KL(q, prior), title="The KL to the prior").eq(
    half * Sum(m[j] ** 2 + s[j] ** 2 - 1 - log(s[j] ** 2), (j, 1, K)),
    "two normals, both diagonal",
    using=two_normals,
)

log_volumes = log(det(P)) + Sum(log(s[j] ** 2), (j, 1, K))
to_posterior = Chain(KL(q, posterior), title="The KL to the posterior").eq(
    half * (trace(P @ diag(s**2)) + (m - mu).T @ P @ (m - mu) - K - log_volumes),
    "two normals",
    using=two_normals,
)

R = named("R", closed_fit)
KL_prior = named("KL_prior", to_prior.end, r"\mathrm{KL}_{\mathrm{prior}}")
KL_post = named("KL_post", to_posterior.end, r"\mathrm{KL}_{\mathrm{post}}")
elbo = E(q, log(joint / q(z)))
bound = (
    Chain(elbo, title="The ELBO")
    .eq(fit - KL(q, prior), "split the logarithm")
    .eq(R - KL_prior, "their closed forms", using=[reconstruction, to_prior])
)

gap = (
    Chain(elbo + KL(q, posterior), title="The ELBO and the gap add up to the evidence")
    .eq(R - KL_prior + KL_post, "their closed forms", using=[bound, to_posterior])
    .eq(evidence.end, "every term in m or s cancels")
    .eq(log(marginal(x)), "the evidence", using=evidence)
)

gradient_in_mean = (
    Chain(Grad(fit, m), title="The reconstruction gradient in m")
    .eq(Grad(-squared_norm(residual) / (2 * sigma2), m), "the terms in m", using=reconstruction)
    .eq(W.T @ residual / sigma2, "differentiate")
)

gradient_in_log_scale = (
    Chain(
        Grad(E(MultivariateNormal(z, m, diag(exp(2 * ell))), log(likelihood(x))), ell),
        title="The reconstruction gradient in log s",
        note="With ℓ = log s, exp(2ℓ) is s². No entry is positive: left alone, the "
        "reconstruction term would shrink q to a point.",
    )
    .eq(
        Grad(-trace(W.T @ W @ diag(exp(2 * ell))) / (2 * sigma2), ell),
        "the terms in s",
        using=reconstruction,
    )
    .eq(-exp(2 * ell) * diag(W.T @ W) / sigma2, "differentiate")
)

one_sample = Chain(log(likelihood(x)), title="What one sample of z gives").eq(
    -normaliser - error / (2 * sigma2), "the logarithm of the density"
)

weight = Chain(
    log(joint / q(z)),
    title="The log weight of one sample",
    note="The importance-weighted bounds average these weights.",
).eq(
    one_sample.end
    + half * Sum((z[j] - m[j]) ** 2 / s[j] ** 2 + log(s[j] ** 2) - z[j] ** 2, (j, 1, K)),
    "the logarithms of the three densities",
)

scaled_gram = W.T @ W @ diag(s**2)
noise = (
    Chain(
        Var(q, log(likelihood(x))),
        title="The variance of the one-sample ELBO",
        note="The KL to the prior is taken in closed form, so only the reconstruction term varies.",
    )
    .eq(Var(q, error) / (4 * sigma2**2), "constants do not vary", using=one_sample)
    .eq(
        (squared_norm(s * (W.T @ residual)) + trace(scaled_gram @ scaled_gram) / 2) / sigma2**2,
        "the variance of a quadratic form",
    )
)

_WITH_Q = [*MODEL, m, s]
derivation = Derivation(
    name="linear-gaussian",
    title="The linear Gaussian model",
    motivation="Let a code z of K entries be standard normal, and the data x, of D entries, be "
    "Wz + b plus noise of variance σ². This is a variational autoencoder with a linear decoder, "
    "and everything that is out of reach in a deep one can be written down: the posterior, the "
    "evidence, and the gap that an encoder q = N(m, diag s²) leaves. That makes it the model on "
    "which to test an implementation.",
    chains=[
        factorised,
        marginalised,
        conditioned,
        posterior_mean,
        posterior_covariance,
        evidence,
        squared_error,
        reconstruction,
        two_normals,
        to_prior,
        to_posterior,
        bound,
        gap,
        gradient_in_mean,
        gradient_in_log_scale,
        one_sample,
        weight,
        noise,
    ],
    headline=gap,
    formulas=[
        Formula("linear_gaussian_evidence", MODEL, evidence, "log p(x).", MODEL_POINTS),
        *(
            Formula(
                f"linear_gaussian_posterior_{name}",
                MODEL,
                chain,
                f"The {name} of p(z|x).",
                MODEL_POINTS[:1],
            )
            for name, chain in [("mean", posterior_mean), ("covariance", posterior_covariance)]
        ),
        *(
            Formula(f"linear_gaussian_{name}", _WITH_Q, chain, summary, points)
            for name, chain, summary, points in [
                ("elbo", bound, "The ELBO of q = N(m, diag(s^2)).", POINTS),
                ("reconstruction", reconstruction, "The mean of log p(x|z) under q.", POINTS[:1]),
                ("kl_to_prior", to_prior, "The KL from q to N(0, I).", POINTS[1:]),
                ("gap", to_posterior, "The KL from q to the posterior.", POINTS),
                ("gradient_m", gradient_in_mean, "The reconstruction gradient in m.", POINTS[:1]),
                ("elbo_variance", noise, "The variance of log p(x|z) under q.", POINTS[:1]),
            ]
        ),
        Formula(
            "linear_gaussian_gradient_log_s",
            [*MODEL, m, ell],
            gradient_in_log_scale,
            "The reconstruction gradient in log s.",
            POINTS[:1],
        ),
        Formula(
            "linear_gaussian_log_likelihood",
            [*MODEL, z],
            one_sample,
            "log p(x|z).",
            [point[:-1] for point in POINTS],
        ),
        Formula(
            "linear_gaussian_log_weight",
            [*_WITH_Q, z],
            weight,
            "log p(x, z) - log q(z).",
            [(*POINTS[0], [1.2, 0.3]), (*POINTS[1], [-0.5, 0.4, 0.9])],
        ),
        Formula(
            "kl_multivariate_normal",
            [m1, S1, m2, S2],
            two_normals,
            "KL from N(m_1, S_1) to N(m_2, S_2).",
            [([0.3, -1], [[2, 0.6], [0.6, 0.5]], [1, 0.4], [[0.8, -0.3], [-0.3, 1.5]])],
        ),
    ],
    references=[JEFXIONG, KINGMA_WELLING],
    experiments=[experiment],
)
