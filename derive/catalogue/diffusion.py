"""Denoising diffusion: the forward process, its posterior, the variational bound and Tweedie."""

from derive import (
    KL,
    Chain,
    Density,
    Derivation,
    E,
    Eq,
    ForAll,
    Formula,
    Grad,
    Integral,
    Normal,
    Process,
    Product,
    Sum,
    Term,
    WithDensity,
    between,
    define,
    dominated,
    finite,
    half,
    indexed,
    integer,
    log,
    named,
    point,
    positive,
    real,
    sequence,
    sqrt,
)
from derive.catalogue.references import HO

s, t, T, j, D = map(integer, "stTjD")
u, v, x0 = real("u"), real("v"), real("x0", "x_0")
x, beta = sequence(u, "x"), indexed("beta")
schedule = ForAll(between(0, beta[s], 1), s)
kept = define("alpha_bar", [t], Product(1 - beta[s], (s, 1, t)), r"\bar\alpha")


def noised(earlier: Term | int, share: Term, later: Term | int) -> Term:
    """The density of `later`, where it keeps this share of the variance of `earlier`."""
    return Normal(real("w"), sqrt(share) * earlier, variance=1 - share)(later)


def step(earlier: Term, rate: Term, later: Term | int) -> Term:
    return Normal(real("w"), sqrt(1 - rate) * earlier, variance=rate)(later)


forward = Process("q", [step(x0, beta[1], x[1])], [step(x[t - 1], beta[t], x[t])], (t, 2, T))

marginal = Chain(
    forward.law(x[t], u)(v),
    given=[schedule, t >= 1],
    title="Any step of the forward process, straight from the data",
    note="This is the density of x_t at v, where each step scales the last value by √(1 − β_t) and "
    "adds noise of variance β_t. Coordinates are noised independently, so one stands for all.",
).eq(noised(x0, kept(t), v), "induction on t: each step integrates a product of two Gaussians")

variance_t = named("beta_tilde", beta[t] * (1 - kept(t - 1)) / (1 - kept(t)), r"\tilde\beta_t")
mean_t = named(
    "mu_tilde",
    (sqrt(kept(t - 1)) * beta[t] * x0 + sqrt(1 - beta[t]) * (1 - kept(t - 1)) * v) / (1 - kept(t)),
    r"\tilde\mu_t",
)
joint_t = step(u, beta[t], v) * noised(x0, kept(t - 1), u)

posterior = Chain(
    joint_t / noised(x0, kept(t), v),
    given=[schedule, t >= 2],
    title="The step back is Gaussian, given the data",
    note="By Bayes' rule and the marginals above, this is the density of x_(t−1) at u, given "
    "x_t = v and x_0.",
).eq(Normal(u, mean_t, variance=variance_t)(u), "complete the square in u", using=marginal)

# The same step in the two numbers that it depends on, which is how code calls it.
rate, before = real("beta"), real("alpha_bar_prev", r"\bar\alpha_{t-1}")
xt, within_one = real("xt", "x_t"), [between(0, rate, 1), between(0, before, 1)]
now = (1 - rate) * before
bayes = step(u, rate, xt) * noised(x0, before, u) / noised(x0, now, xt)
centre = (sqrt(before) * rate * x0 + sqrt(1 - rate) * (1 - before) * xt) / (1 - now)
spread = rate * (1 - before) / (1 - now)

posterior_mean = Chain(Integral(u * bayes, u), within_one, "The mean of the step back").eq(
    centre, "the step back is Gaussian", using=posterior
)
at_zero = step(u, rate, 0) * noised(0, before, u) / noised(0, now, 0)
posterior_variance = Chain(
    Integral(u**2 * at_zero, u),
    within_one,
    "The variance of the step back",
    "It depends on neither x_0 nor x_t, so both are 0 here.",
).eq(spread, "the step back is Gaussian", using=posterior)

# The bound holds of any Markov chain, on any space.
z, datum = point("z"), point("x0", "x_0")
state, y, steps = sequence(z, "x"), point("y", space=z), (t, 2, T)
encode, decode = (Density(name, z, given=[y, t]) for name in "qp")
first, prior = Density("q_1", z, given=[datum]), Density("p_T", z)
observe = Density("p_0", datum, given=[y])
onwards, back = encode(state[t], [state[t - 1], t]), decode(state[t - 1], [state[t], t])
q = Process("q", [first(state[1])], [onwards], steps)
last, recovered = prior(state[T]), observe(datum, [state[1]])

reverse = q.posterior(state[t - 1], z, state[t], name="r")
bound = E(q, log(q.density / (last * Product(back, steps) * recovered)))
at_the_end = log(q.law(state[T], z)(state[T]) / last)
on_the_way = log(reverse(state[t - 1]) / back)
divergence = KL(q.posterior(state[t - 1], z, y, name="r"), decode)
expected_divergence = E(q.law(state[t], y), divergence)
prior_term, reconstruction = KL(q.law(state[T], z), prior), E(q, log(recovered))
densities = (encode, decode, first, prior, observe)

variational_bound = (
    Chain(
        bound,
        given=[
            T >= 2,
            *(density.is_positive() for density in densities),
            ForAll(ForAll(ForAll(q.law(state[t], z)(z) > 0, z), datum), t),
            *(finite(mean) for mean in (bound, E(q, at_the_end), reconstruction)),
            ForAll(finite(E(q, on_the_way)), steps),
            ForAll(ForAll(finite(divergence), y), steps),
        ],
        title="The variational bound, term by term",
        note="The chain q starts from x_0, and the model p runs back from x_T. Each depends on t. "
        "The law r is that of x_(t−1) given x_t and x_0, by Bayes' rule.",
    )
    .eq(
        E(q, log(first(state[1]) / last) + Sum(log(onwards / back), steps) - log(recovered)),
        "both densities factorise",
    )
    .eq(
        E(q, at_the_end + Sum(on_the_way, steps) - log(recovered)),
        "Bayes' rule reverses each step, and the marginals telescope",
    )
    .eq(E(q, at_the_end) + Sum(E(q, on_the_way), steps) - reconstruction, "linearity")
    .eq(prior_term + Sum(E(q, on_the_way), steps) - reconstruction, "the first term uses x_T alone")
    .eq(
        prior_term + Sum(expected_divergence, steps) - reconstruction,
        "each of the others uses two neighbours",
    )
)

sigma2, coordinates = positive("sigma2", r"\sigma_t^2"), (j, 1, D)
noisy, noise = indexed("xt", "x_t"), indexed("eps", r"\varepsilon")
guess, eps = indexed("eps_theta", r"\hat\varepsilon"), real("eps", r"\varepsilon")


def mean_from(value: Term, error: Term, share: Term) -> Term:
    return (value - rate / sqrt(1 - share) * error) / sqrt(1 - rate)


mean_in_noise = Chain(
    centre,
    given=[*within_one, Eq(xt, sqrt(now) * x0 + sqrt(1 - now) * eps)],
    title="The mean of the step back, in terms of the noise",
).eq(mean_from(xt, eps, now), "eliminate x_0")

total, true_variance = real("alpha_bar", r"\bar\alpha_t"), positive("beta_tilde", r"\tilde\beta_t")
true_mean, model_mean = (mean_from(noisy[j], error[j], total) for error in (noise, guess))
true_step = Normal(u, true_mean, variance=true_variance)
model_step = Normal(u, model_mean, variance=sigma2)
constant = D * half * (true_variance / sigma2 - 1 - log(true_variance / sigma2))
weight = rate**2 / (2 * sigma2 * (1 - rate) * (1 - total))

in_noise = (
    Chain(
        Sum(KL(true_step, model_step), coordinates),
        given=[between(0, rate, 1), between(0, total, 1), D >= 1],
        title="Each KL is a weighted error in the noise",
        note="The coordinates are independent, so their KLs add. The model's mean is the true one "
        "with its guess in the place of ε. The last term is free of the guess.",
    )
    .eq(
        Sum((true_mean - model_mean) ** 2, coordinates) / (2 * sigma2) + constant,
        "the KL between Gaussians",
    )
    .eq(
        weight * Sum((noise[j] - guess[j]) ** 2, coordinates) + constant,
        "the means differ by a multiple of the error",
    )
)

clean, seen, sigma = real("x"), real("y"), positive("sigma")
source = Density("p", clean)
likelihood = Normal(u, clean, sd=sigma)(seen)
evidence = named("p_y", Integral(source(clean) * likelihood, clean), "p(y)")
denoised = WithDensity("posterior", clean, source(clean) * likelihood / evidence, r"p(x \mid y)")

tweedie = (
    Chain(
        seen + sigma**2 * Grad(log(evidence), seen),
        given=[dominated(evidence, seen)],
        title="Tweedie's formula",
        note="For y = x + σε with standard normal ε, and any density of x.",
    )
    .eq(
        seen + sigma**2 * Integral(source(clean) * Grad(likelihood, seen), clean) / evidence,
        "differentiate under the integral",
    )
    .eq(
        seen + Integral((clean - seen) * source(clean) * likelihood, clean) / evidence,
        "the score of a Gaussian",
    )
    .eq(E(denoised, clean), "Bayes' rule")
)

STEP_POINTS = [(0.02, 0.9, 1.5, 0.7), (0.3, 0.5, -1, 2), (0.0001, 0.9999, 0.2, 0.25)]

derivation = Derivation(
    name="diffusion",
    title="Denoising diffusion",
    motivation="A diffusion model adds Gaussian noise in many small steps and learns to undo "
    "them. Any step can be sampled straight from the data, and the step back is Gaussian once the "
    "data are known. So the variational bound is a sum of squared errors in the noise.",
    chains=[
        marginal,
        posterior,
        posterior_mean,
        posterior_variance,
        variational_bound,
        mean_in_noise,
        in_noise,
        tweedie,
    ],
    formulas=[
        Formula(
            "diffusion_posterior_mean",
            [rate, before, x0, xt],
            posterior_mean,
            "Mean of x_(t-1) given x_t and x_0, from beta_t and the product of 1 - beta before t.",
            points=STEP_POINTS,
        ),
        Formula(
            "diffusion_posterior_variance",
            [rate, before],
            posterior_variance,
            "Variance of x_(t-1) given x_t and x_0, which depends on neither.",
            points=[values[:2] for values in STEP_POINTS],
        ),
        Formula(
            "diffusion_step_kl",
            [rate, total, true_variance, sigma2, noisy, noise, guess],
            in_noise,
            "KL from the true step back to the model's, summed over the last axis.",
            points=[
                (0.02, 0.88, 0.017, 0.02, [1.5, -0.3], [0.4, -1], [0.1, -0.8]),
                (0.3, 0.35, 0.23, 0.3, [0.2, 0.7, -1], [1, 0, -2], [0.5, 0.3, -2]),
            ],
        ),
    ],
    references=[HO],
)
