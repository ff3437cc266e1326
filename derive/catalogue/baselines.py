"""Baselines: lower the variance of the score estimator and leave its mean alone."""

from derive import (
    Chain,
    Density,
    Derivation,
    E,
    Eq,
    ForAll,
    Formula,
    Function,
    Grad,
    Integral,
    Maximum,
    Normal,
    Sample,
    Sum,
    Term,
    Var,
    define,
    dominated,
    finite,
    integer,
    log,
    named,
    point,
    real,
    smooth,
    sqrt,
)
from derive.catalogue.references import REZENDE

z, phi, c = point("z"), real("phi"), real("c")
i, j, draw, n, K = integer("i"), integer("j"), integer("l"), integer("n"), integer("K")
f = Function("f")
q = Density("q", z, parameters=[phi])
score = Grad(log(q(z)), phi)
regular = [q.is_positive(), q.is_smooth_in(phi)]

moving = f(z, phi)
moving_integrand = (
    Chain(
        Grad(E(q, moving), phi),
        given=[
            *regular,
            smooth(moving, phi),
            dominated(E(q, moving), phi),
            finite(E(q, Grad(moving, phi))),
        ],
        title="An integrand that depends on φ",
        note="Here φ is any one coordinate of the parameter.",
    )
    .eq(Integral(Grad(q(z) * moving, phi), z), "differentiate under the integral")
    .eq(E(q, moving * score) + E(q, Grad(moving, phi)), "the product rule, and ∇q = q ∇log q")
)

w = point("w")
elsewhere, baseline = Density("r", w), Function("c")(w)
swappable = [*regular, dominated(E(q, f(z)), phi), dominated(Integral(q(z), z), phi)]

unbiased = (
    Chain(E(q, (f(z) - c) * score), swappable, "A baseline adds no bias")
    .eq(E(q, f(z) * score) - c * E(q, score), "linearity")
    .eq(E(q, f(z) * score), "the score has mean zero")
    .eq(Grad(E(q, f(z)), phi), "the log-derivative trick")
)

random_baseline = (
    Chain(
        E([elsewhere, q], (f(z) - baseline) * score),
        given=swappable,
        title="Nor does one that is independent of the sample",
        note="The baseline may depend on anything w that is drawn apart from z, such as earlier "
        "batches.",
    )
    .eq(E(elsewhere, Grad(E(q, f(z)), phi)), "at each w it is a constant", using=unbiased)
    .eq(Grad(E(q, f(z)), phi), "r integrates to 1")
)

S = Function("S")
coordinates = (j, 1, K)
centred = ForAll(Eq(E(q, S(z, j)), 0), coordinates)
square_integrable = [
    K >= 1,
    ForAll(finite(Var(q, S(z, j))), coordinates),
    ForAll(finite(Var(q, f(z) * S(z, j))), coordinates),
    ForAll(finite(E(q, f(z) * S(z, j) ** 2)), coordinates),
]
norm = Sum(S(z, j) ** 2, coordinates)
size, pull = E(q, norm), E(q, f(z) * norm)
total_variance = define("T", [c], Sum(Var(q, (f(z) - c) * S(z, j)), coordinates))
best = named("c_best", pull / size, "c^{*}")

parabola = (
    Chain(
        total_variance(c),
        given=[*square_integrable, centred],
        title="The total variance is a parabola in the baseline",
        note="From here on S(z, j) is the coordinate j of the score ∇log q, for a parameter with "
        "K coordinates. All that matters is that its mean is zero.",
    )
    .eq(
        Sum(E(q, (f(z) - c) ** 2 * S(z, j) ** 2) - E(q, f(z) * S(z, j)) ** 2, coordinates),
        "the mean is free of c",
        using=unbiased,
    )
    .eq(total_variance(0) - 2 * c * pull + c**2 * size, "expand the square")
)

least = (
    Chain(
        total_variance(c),
        given=[*parabola.given, size > 0],
        title="The best baseline",
        note="It is E[f ‖S‖²]/E[‖S‖²], a mean of f that is weighted by the squared length of the "
        "score. In general it is not E[f].",
    )
    .eq(total_variance(best) + (c - best) ** 2 * size, "complete the square", using=parabola)
    .ge(total_variance(best), "a square is nonnegative")
)

zs = Sample(q, n)
whole = Sum(f(zs[draw]), (draw, 1, n))
gradient = E(q, f(z) * S(z, j))
mean_score = E(q, S(z, j))
one_coordinate = [finite(E(q, f(z))), finite(gradient), finite(mean_score), Eq(mean_score, 0)]


def with_baseline(level: Term) -> Term:
    return E(zs, 1 / n * Sum((f(zs[i]) - level) * S(zs[i], j), (i, 1, n)))


same_sample = (
    Chain(
        with_baseline(whole / n),
        given=[*one_coordinate, n >= 1],
        title="The mean of the same samples is a biased baseline",
        note="Each draw is a part of its own baseline. At n = 1 the estimate is always zero.",
    )
    .eq(
        gradient - (gradient + (n - 1) * E(q, f(z)) * E(q, S(z, j))) / n,
        "one term has l = i; in the other n − 1 the draws are independent",
    )
    .eq((1 - 1 / n) * gradient, "the score has mean zero")
)

leave_one_out = (
    Chain(
        with_baseline((whole - f(zs[i])) / (n - 1)),
        given=[*one_coordinate, n >= 2],
        title="The mean of the other samples is not",
    )
    .eq(gradient - E(q, f(z)) * E(q, S(z, j)), "the other draws are independent of this one")
    .eq(gradient, "the score has mean zero")
)

h = Function("h")
estimate = 1 / n * Sum(h(zs[i], j), (i, 1, n))
spread = named("trV", Sum(Var(q, h(z, j)), coordinates), r"\operatorname{tr} V")
length = named("G", Sum(E(q, h(z, j)) ** 2, coordinates), r"\lVert g \rVert^2")
has_variance = [K >= 1, n >= 1, ForAll(finite(Var(q, h(z, j))), coordinates)]

squared_error = (
    Chain(
        E(zs, Sum((estimate - E(q, h(z, j))) ** 2, coordinates)),
        given=has_variance,
        title="The error of a mean of n samples",
        note="Let h be a one-sample estimator, such as (f − c) S, with the mean g and the "
        "covariance matrix V.",
    )
    .eq(Sum(Var(zs, estimate), coordinates), "each coordinate is unbiased")
    .eq(spread / n, "the variances of independent draws add")
)

eps = real("epsilon")
samples_needed = Chain(
    n,
    given=[*has_variance, length > 0, eps > 0, Eq(sqrt(squared_error.end / length), eps)],
    title="The samples needed for a relative RMS error ε",
    note="Half the error takes four times the samples. A baseline that halves the total "
    "variance saves half of them.",
).eq(spread / (eps**2 * length), "square, and solve for n", using=squared_error)

x, mu, sigma = real("z"), real("mu"), real("sigma")
normal = Normal(x, mu, sd=sigma, name="q")
scores = [(x - mu) / sigma**2, ((x - mu) ** 2 - sigma**2) / sigma**3]
in_mean, in_scale = scores
gaussian_norm = in_mean**2 + in_scale**2

gaussian_variance = Chain(
    Var(normal, (x**2 - c) * in_mean) + Var(normal, (x**2 - c) * in_scale),
    given=[sigma > 0],
    title="Example: the total variance for a Gaussian",
    note="Let f = z² and q = N(μ, σ²). The score has one coordinate for μ and one for σ.",
).eq(
    3 * (c - mu**2 - 13 * sigma**2 / 3) ** 2 / sigma**2 + 48 * mu**2 + 98 * sigma**2 / 3,
    "Gaussian moments",
)

gaussian_best = Chain(
    E(normal, x**2 * gaussian_norm) / E(normal, gaussian_norm),
    given=[sigma > 0],
    title="Example: its best baseline",
    note="The mean of f is only μ² + σ².",
).eq(mu**2 + 13 * sigma**2 / 3, "Gaussian moments", using=least)

xs = Sample(normal, n)
mean_square = Sum(xs[draw] ** 2, (draw, 1, n)) / n
gaussian_bias = Chain(
    E(xs, 1 / n * Sum((xs[i] ** 2 - mean_square) * (xs[i] - mu) / sigma**2, (i, 1, n))),
    given=[sigma > 0, n >= 1],
    title="Example: its gradient in μ, with the same samples as baseline",
).eq((1 - 1 / n) * 2 * mu, "the true gradient is 2μ", using=same_sample)

derivation = Derivation(
    name="baselines",
    title="Baselines",
    motivation="The score estimator f S, with S = ∇log q, is unbiased but noisy: adding a "
    "constant to f leaves the gradient alone, yet can make the variance as large as you like. "
    "A baseline c turns this to use. Since S has mean zero, (f − c) S has the same mean for "
    "every c, and c can be chosen for the least variance.",
    chains=[
        moving_integrand,
        unbiased,
        random_baseline,
        parabola,
        least,
        same_sample,
        leave_one_out,
        squared_error,
        samples_needed,
        gaussian_variance,
        gaussian_best,
        gaussian_bias,
    ],
    headline=least,
    formulas=[
        Formula(
            "baseline_variance_normal",
            [mu, sigma, c],
            gaussian_variance,
            "Total variance of the score estimator of E[z^2] in (mu, sigma), with the baseline c.",
            points=[(1.5, 0.5, 0), (-0.4, 2, 9)],
        ),
        Formula(
            "best_baseline_normal",
            [mu, sigma],
            gaussian_best,
            "The baseline of least total variance for E[z^2], z ~ N(mu, sigma^2).",
            points=[(1.5, 0.5), (-0.4, 2)],
            maximum=Maximum(-gaussian_variance.start, {c: (-5, 5)}, observed=c),
        ),
        Formula(
            "same_sample_gradient_normal",
            [mu, sigma, n],
            gaussian_bias,
            "Mean of the score estimator of E[z^2] in mu, if n samples are their own baseline.",
            points=[(1.5, 0.5, 2), (-2, 1.25, 3)],
        ),
    ],
    references=[REZENDE],
)
