"""The exact variances of the pathwise and score estimators of a gradient."""

from derive import (
    Chain,
    Derivation,
    E,
    Formula,
    Grad,
    MultivariateNormal,
    Normal,
    Term,
    Var,
    cos,
    define,
    diag,
    exp,
    half,
    identity,
    log,
    matrix,
    named,
    pi,
    real,
    sin,
    squared_norm,
    trace,
    vector,
)
from derive.catalogue.experiments.gradient_variance import estimators, reversal
from derive.catalogue.linear_model import D, K, W, b, ell, likelihood, m, q, s, sigma2, x, z
from derive.catalogue.references import JEFXIONG, KINGMA_WELLING, REZENDE

residual = x - W @ m - b
model_f0 = -D * log(2 * pi * sigma2) / 2 - squared_norm(residual) / (2 * sigma2)
is_quadratic = Chain(
    log(likelihood(x)),
    title="The reconstruction term is a quadratic in z",
    note="So it is the f of all that follows, with f₀ the first two terms, g = Wᵀ(x − Wm − b)/σ² "
    "and A = WᵀW/σ². If W has unit columns, only f₀ grows with D. At m = 0 it is "
    "−(D/2) log 2πσ² − ‖x − b‖²/(2σ²).",
).eq(
    model_f0
    + (W.T @ residual / sigma2).T @ (z - m)
    - half * ((z - m).T @ (W.T @ W / sigma2) @ (z - m)),
    "expand around z = m",
)

f0, c, g, A = real("f_0"), real("c"), vector("g", K), matrix("A", K, K, "symmetric")
eps, delta = vector("epsilon", K), vector("delta", K)
noise = MultivariateNormal(eps, 0, identity(K), name="n")
f = define("f", [delta], f0 + g.T @ delta - half * (delta.T @ A @ delta))
drawn = f(s * eps)

a = named("a", s**2 * diag(A))
t = named("t", trace(A @ diag(s**2)))
u = named("u", squared_norm(s * g))
v = named("v", trace(A @ diag(s**2) @ A))
w = named("w", trace(A @ diag(s**2) @ A @ diag(s**2)))
F, V = named("F", f0 - t / 2), named("V", u + w / 2)


def total_variance(in_mean: Term, in_log_scale: Term) -> Term:
    return trace(Var(noise, in_mean)) + trace(Var(noise, in_log_scale))


mean = Chain(
    E(noise, drawn),
    title="The mean of f",
    note="Write f as a function of δ = z − m. Under q = N(m, diag s²), δ is s ⊙ ε for a standard "
    "normal ε.",
).eq(F, "the mean of a quadratic form")

slope = g - A @ (s * eps)
pathwise_in_mean = Chain(
    Grad(f(z - m), z),
    title="The pathwise estimator in m",
    note="It is the slope of f at the sample z = m + s ⊙ ε, since z moves one for one with m.",
).eq(g - A @ (z - m), "differentiate")
pathwise_in_log_scale = Chain(
    Grad(f(exp(ell) * eps), ell), title="The pathwise estimator in ℓ = log s"
).eq(exp(ell) * eps * (g - A @ (exp(ell) * eps)), "the chain rule")

pathwise = (
    Chain(
        total_variance(slope, s * eps * slope),
        title="The total variance of the pathwise estimator",
        note="The total variance adds up those of all 2K entries. It does not depend on f₀.",
    )
    .eq(
        E(noise, squared_norm(slope) + squared_norm(s * eps * slope))
        - squared_norm(g)
        - squared_norm(a),
        "the two parts have the means g and −a",
        using=[pathwise_in_mean, pathwise_in_log_scale],
    )
    .eq(v + u + w + squared_norm(a), "Gaussian moments up to the fourth")
)

score_in_mean = Chain(
    Grad(log(q(z)), m), title="The score in m", note="At the sample, this is ε/s."
).eq((z - m) / s**2, "differentiate")
score_in_log_scale = Chain(
    Grad(log(MultivariateNormal(z, m, diag(exp(2 * ell)))(z)), ell),
    title="The score in ℓ",
    note="At the sample, this is ε² − 1.",
).eq((z - m) ** 2 / exp(2 * ell) - 1, "differentiate")

unbiased_in_mean = Chain(
    E(noise, (drawn - c) * eps / s),
    title="The score estimator's mean in m",
    note="The estimator is the score times f − c, for a constant baseline c.",
).eq(g, "only the linear term survives", using=score_in_mean)
unbiased_in_log_scale = Chain(
    E(noise, (drawn - c) * (eps**2 - 1)), title="The score estimator's mean in ℓ"
).eq(-a, "only the quadratic term survives", using=score_in_log_scale)

square = (F - c) ** 2 + V
moment_in_mean = Chain(
    E(noise, (drawn - c) ** 2 * squared_norm(eps / s)), title="Its mean square in m"
).eq(
    square * squared_norm(1 / s) - 2 * (F - c) * trace(A) + 2 * squared_norm(g) + 2 * v,
    "Gaussian moments up to the sixth",
)
moment_in_log_scale = Chain(
    E(noise, (drawn - c) ** 2 * squared_norm(eps**2 - 1)), title="Its mean square in ℓ"
).eq(
    2 * K * square - 8 * (F - c) * t + 8 * (u + w) + 6 * squared_norm(a),
    "Gaussian moments up to the eighth",
)

N, M = named("N", squared_norm(1 / s) + 2 * K), named("M", trace(A) + 4 * t)
B = named("B", N * V + squared_norm(g) + 2 * v + 8 * (u + w) + 5 * squared_norm(a))
S_m, S_ell = named("S_m", eps / s), named("S_l", eps**2 - 1, r"S_\ell")
score_norm = named("R", squared_norm(S_m) + squared_norm(S_ell))
T = define(
    "T",
    [c],
    E(noise, (drawn - c) ** 2 * score_norm)
    - squared_norm(E(noise, (drawn - c) * S_m))
    - squared_norm(E(noise, (drawn - c) * S_ell)),
)
parabola = N * (F - c) ** 2 - 2 * M * (F - c) + B

score = Chain(
    T(c),
    title="The total variance of the score estimator",
    note="T(c) is the mean square less the squared mean. The plain estimator has c = 0, so its "
    "variance grows as F², and F grows as D.",
).eq(
    parabola,
    "collect the four moments",
    using=[moment_in_mean, moment_in_log_scale, unbiased_in_mean, unbiased_in_log_scale],
)

with_mean = Chain(
    T(F), title="With E[f] as the baseline", note="f₀ is gone, and with it the growth in D."
).eq(B, "put c = F", using=[score, mean])

best_baseline = Chain(
    E(noise, drawn * score_norm) / E(noise, score_norm),
    title="The best baseline",
    note="It is the mean of f, weighted by the squared norm of the score.",
).eq(F - M / N, "Gaussian moments up to the sixth")

least = (
    Chain(T(c), title="No constant baseline does better")
    .eq(
        N * (F - M / N - c) ** 2 + B - M**2 / N, "complete the square", using=[score, best_baseline]
    )
    .ge(B - M**2 / N, "a square, which is 0 at the best baseline")
)

y = real("z")
standard = Normal(y, 0, sd=1, name="q_0")
wave_pathwise = named("G_path", 10 * cos(10 * y), r"G_{\mathrm{path}}")
wave_score = named("G_score", y * sin(10 * y), r"G_{\mathrm{score}}")

same_mean = (
    Chain(
        E(standard, wave_pathwise),
        title="A fast wave: the two estimators have the same mean",
        note="Let f = sin 10z and q = N(m, 1), at m = 0. The pathwise estimator is the slope of "
        "f, and the score is z.",
    )
    .eq(E(standard, wave_score), "integrate by parts")
    .eq(10 * exp(-50), "the Fourier transform of a Gaussian")
)
wave_pathwise_variance = (
    Chain(Var(standard, wave_pathwise), title="The pathwise variance is about 50")
    .eq(
        50 * E(standard, 1 + cos(20 * y)) - 100 * exp(-100),
        "2 cos² u = 1 + cos 2u",
        using=same_mean,
    )
    .eq(50 * (1 - exp(-100)) ** 2, "the Fourier transform of a Gaussian")
)
wave_score_variance = (
    Chain(Var(standard, wave_score), title="The score variance is about ½")
    .eq(
        half * E(standard, y**2 * (1 - cos(20 * y))) - 100 * exp(-100),
        "2 sin² u = 1 − cos 2u",
        using=same_mean,
    )
    .eq(half * (1 + 399 * exp(-200)) - 100 * exp(-100), "the Fourier transform of a Gaussian")
)
reversed_order = (
    Chain(Var(standard, wave_pathwise), title="Counterexample: pathwise is not always better")
    .eq(wave_pathwise_variance.end, "its variance", using=wave_pathwise_variance)
    .gt(wave_score_variance.end, "about 50 against about ½")
    .eq(Var(standard, wave_score), "its variance", using=wave_score_variance)
)

_QUADRATIC = [f0, g, A, s]
_POINT = (-1.5, [0.8, -1.3], [[1.4, 0.6], [0.6, 0.9]], [0.7, 1.2])
derivation = Derivation(
    name="gradient-variance",
    title="The variance of gradient estimators",
    motivation="The pathwise and score estimators have the same mean, so the choice between them "
    "is one of variance. In the linear Gaussian model both are polynomials in the noise, and "
    "their variances can be derived instead of sampled. The score estimator multiplies the "
    "value of log p(x|z), which holds a constant that grows with the size D of the data. The "
    "pathwise estimator sees only the slope. A baseline removes the constant.",
    chains=[
        is_quadratic,
        mean,
        pathwise_in_mean,
        pathwise_in_log_scale,
        pathwise,
        score_in_mean,
        score_in_log_scale,
        unbiased_in_mean,
        unbiased_in_log_scale,
        moment_in_mean,
        moment_in_log_scale,
        score,
        with_mean,
        best_baseline,
        least,
        same_mean,
        wave_pathwise_variance,
        wave_score_variance,
        reversed_order,
    ],
    headline=score,
    formulas=[
        Formula(
            "quadratic_mean",
            _QUADRATIC,
            mean,
            "Mean of f = f_0 + g'd - d'Ad/2, for d ~ N(0, diag(s^2)).",
            [_POINT],
        ),
        Formula(
            "pathwise_variance",
            _QUADRATIC[1:],
            pathwise,
            "Total variance in (m, log s) of the pathwise gradient of a quadratic.",
            [_POINT[1:]],
        ),
        Formula(
            "score_variance",
            [*_QUADRATIC, c],
            score,
            "Total variance in (m, log s) of the score gradient of a quadratic, with baseline c.",
            [(*_POINT, 0), (*_POINT, -4)],
        ),
        Formula(
            "best_score_baseline",
            _QUADRATIC,
            best_baseline,
            "The constant baseline that makes score_variance least.",
            [_POINT],
        ),
        Formula(
            "wave_pathwise_variance",
            [],
            wave_pathwise_variance,
            "Variance of the pathwise gradient of E[sin 10z] under N(m, 1), at m = 0.",
            [()],
        ),
        Formula(
            "wave_score_variance",
            [],
            wave_score_variance,
            "Variance of the score gradient of E[sin 10z] under N(m, 1), at m = 0.",
            [()],
        ),
    ],
    references=[JEFXIONG, KINGMA_WELLING, REZENDE],
    experiments=[estimators, reversal],
)
