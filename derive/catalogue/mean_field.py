"""The best diagonal Gaussian for a correlated posterior."""

from fractions import Fraction

from derive import (
    KL,
    Chain,
    Derivation,
    Formula,
    Matrix,
    MultivariateNormal,
    Ne,
    Product,
    Sum,
    det,
    diag,
    half,
    inverse,
    log,
    matrix,
    named,
    trace,
    vector,
)
from derive.catalogue.experiments.mean_field import experiment
from derive.catalogue.linear_gaussian import two_normals
from derive.catalogue.linear_model import K, j, m, q, s, z
from derive.catalogue.references import JEFXIONG

P, mu = matrix("P", K, K, "positive_definite"), vector("mu", K)
target = MultivariateNormal(z, mu, inverse(P), name="p")
every = (j, 1, K)

G = named("G", half * log(Product(P[j, j], every) / det(P)))
off_centre = half * ((m - mu).T @ P @ (m - mu))
mismatch = half * Sum(P[j, j] * s[j] ** 2 - 1 - log(P[j, j] * s[j] ** 2), every)

three_parts = (
    Chain(
        KL(q, target),
        title="The gap has three parts",
        note="The first is the price of a wrong mean, and the second that of wrong variances. No "
        "choice of m or s touches the third.",
    )
    .eq(
        off_centre + half * (trace(P @ diag(s**2)) - K - log(det(P)) - log(det(diag(s**2)))),
        "the KL of two normals",
        using=two_normals,
    )
    .eq(off_centre + mismatch + G, "add and subtract ½ Σ log Pⱼⱼ")
)

least = (
    Chain(KL(q, target), title="No diagonal q leaves less than G")
    .eq(off_centre + mismatch + G, "the three parts", using=three_parts)
    .ge(mismatch + G, "P is positive definite")
    .ge(G, "log u ≤ u − 1")
)

attained = (
    Chain(
        KL(MultivariateNormal(z, mu, diag(1 / diag(P))), target),
        title="The posterior's mean and the variances 1/Pⱼⱼ leave exactly G",
    )
    .eq(G, "the first two parts vanish", using=three_parts)
    .eq(half * (Sum(log(P[j, j]), every) - log(det(P))), "the logarithm of a product")
)

other_mean = (
    Chain(KL(q, target), given=[Ne(m, mu)], title="Any other mean leaves more")
    .eq(off_centre + mismatch + G, "the three parts", using=three_parts)
    .gt(mismatch + G, "P is positive definite")
    .ge(G, "log u ≤ u − 1")
)

other_variance = Chain(
    P[j, j] * s[j] ** 2 - 1 - log(P[j, j] * s[j] ** 2),
    given=[j >= 1, j <= K, Ne(P[j, j] * s[j] ** 2, 1)],
    title="Any other variance adds to the second part",
).gt(0, "log u < u − 1 unless u = 1", using=three_parts)

nonnegative = Chain(
    G, title="G is not negative", note="It measures how far P is from being diagonal."
).ge(0, "Hadamard's inequality")

marginal_variances = diag(inverse(P))
with_marginals = Chain(
    KL(MultivariateNormal(z, mu, diag(marginal_variances)), target),
    title="The gap with the posterior's own variances",
).eq(
    half * (Sum(P[j, j] * inverse(P)[j, j] - 1 - log(inverse(P)[j, j]), every) - log(det(P))),
    "the KL of two normals",
    using=two_normals,
)

narrower = Chain(
    1 / P[j, j],
    given=[j >= 1, j <= K],
    title="The best variances are at most the posterior's",
    note="1/Pⱼⱼ is the variance of one coordinate when all the others are known.",
).le(inverse(P)[j, j], "the Cauchy–Schwarz inequality")

pair, correlated = vector("z", 2), named("C", Matrix([[2, 1], [1, 2]]))
example = MultivariateNormal(pair, 0, inverse(correlated), name="p_C")
marginals_lose = (
    Chain(
        KL(MultivariateNormal(pair, 0, diag(diag(inverse(correlated)))), example),
        title="Counterexample: the posterior's own variances are not the best",
    )
    .eq(Fraction(1, 3) - half * log(Fraction(4, 3)), "both variances are 2/3", using=with_marginals)
    .gt(half * log(Fraction(4, 3)), "log u < u − 1 at u = 4/3")
    .eq(
        KL(MultivariateNormal(pair, 0, diag(1 / diag(correlated))), example),
        "both variances are 1/2",
        using=attained,
    )
)

POINTS = [
    ([0.4, -1], [[2, 0.9], [0.9, 0.7]]),
    ([1, 0, -0.5], [[2, 0.8, -0.4], [0.8, 1, 0.2], [-0.4, 0.2, 0.7]]),
]
derivation = Derivation(
    name="mean-field",
    title="The best diagonal approximation",
    motivation="An encoder with a diagonal covariance cannot express the correlations of a "
    "posterior N(μ, P⁻¹), such as that of the linear Gaussian model. One might expect the best "
    "such q to copy the posterior's variances. It does not: the KL from q punishes mass where "
    "the posterior has little, so q is narrower, and a gap remains that no training closes.",
    chains=[
        three_parts,
        least,
        attained,
        other_mean,
        other_variance,
        nonnegative,
        with_marginals,
        narrower,
        marginals_lose,
    ],
    headline=least,
    formulas=[
        Formula(
            "mean_field_gap",
            [mu, P],
            attained,
            "The least KL from a diagonal Gaussian to N(mu, P^-1).",
            POINTS,
        ),
        Formula(
            "marginal_variances_gap",
            [mu, P],
            with_marginals,
            "The KL to N(mu, P^-1) from the diagonal Gaussian with its mean and variances.",
            POINTS,
        ),
    ],
    references=[JEFXIONG],
    experiments=[experiment],
)
